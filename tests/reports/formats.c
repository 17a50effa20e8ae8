/* Text, JSON and CSV of every report say the same, and warnings come first. */
#include "../support/support.h"

#include <math.h>
#include <unistd.h>

static const char *squeezed(const char *text)
{
    g_autoptr(GRegex) spaces = g_regex_new("\\s+", 0, 0, NULL);
    return test_keep(g_regex_replace_literal(spaces, text, -1, 0, " ", 0, NULL));
}

static void assert_csv_has_table(const char *csv, Json *report, const char *table)
{
    char *const *const *lines = parse_csv(csv), *const *keys = *lines++;
    for (Json *const *row = report_table(report, table); *row; row++, lines++) {
        require(*lines, "a row is missing");
        ck_assert_uint_eq(g_strv_length((char **)*lines), json_object_object_length(*row));
        for (size_t column = 0; keys[column]; column++) {
            Json *value = json_member(*row, keys[column]);
            const char *cell = (*lines)[column];
            if (json_object_is_type(value, json_type_array))
                assert_text(
                    g_strdelimit((char *)format("%s", cell), ";", '/'),
                    g_strdelimit((char *)format("%s", cell_text(*row, keys[column])), ";", '/'));
            else
                assert_text(cell + (*cell == '\''), value ? json_object_get_string(value) : "");
        }
    }
    require(!*lines, "a row too many");
}

static void assert_text_has_sentences(const char *text, Json *report)
{
    g_autoptr(GString) first = g_string_new(NULL);
    for (const char *const *list = WORDS("warnings", "summary"); *list; list++) {
        Json *sentences = json_member(report, *list);
        for (size_t i = 0; i < json_object_array_length(sentences); i++)
            g_string_append_printf(first, "%s%s ", **list == 'w' ? "Warning: " : "",
                                   json_object_get_string(json_object_array_get_idx(sentences, i)));
    }
    require(g_str_has_prefix(squeezed(text), squeezed(first->str)),
            "no \"%s\" at the start of:\n%s", first->str, text);
    require(g_str_has_suffix(squeezed(text), squeezed(report_sentences(report, "notes"))),
            "the notes are not at the end of:\n%s", text);
}

/* Is it among the times that a text spells out, to their three digits? */
static bool shows_time(const char *text, double seconds)
{
    g_autoptr(GRegex) time = g_regex_new("([\\d.]+) ([num]?)s\\b", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(time, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        double unit = !parts[2] || !*parts[2] ? 1
                      : *parts[2] == 'm'      ? 1e-3
                      : *parts[2] == 'u'      ? 1e-6
                                              : 1e-9;
        if (fabs(g_ascii_strtod(parts[1], NULL) * unit - seconds) <= MAX(0.0051 * seconds, 0.51e-9))
            return true;
    }
    return false;
}

/* A report, a table and a column of times. */
static const char *const shown_times[][3] = {
    {"profile", "regions", "exclusive_s"}, {"profile", "regions", "median_s"},
    {"calltree", "paths", "inclusive_s"},  {"waits", "causes", "waiting_s"},
    {"waits", "ranks", "caused_s"},        {"mpi", "routines", "time_s"},
    {"openmp", "regions", "time_s"},       {"io", "files", "in_flight_s"},
};

static void assert_formats_agree(const char *source, const char *chain)
{
    const char *folder = export_folder(source, format("%s/report", chain));
    for (const char *const *file = list_files(folder); *file; file++) {
        if (!g_str_has_suffix(*file, ".txt"))
            continue;
        test_note("%s of %s in %s", *file, chain, source);
        const char *name = format("%.*s", (int)strlen(*file) - 4, *file);
        const char *text = read_file(format("%s/%s", folder, *file));
        Json *report = parse_json(read_file(format("%s/%s.json", folder, name)));
        assert_text(cell_text(report, "report"), name);
        json_object_object_foreach (json_member(report, "tables"), table, rows) {
            require(json_object_is_type(rows, json_type_array), "%s is no list", table);
            assert_csv_has_table(read_file(format("%s/csv/%s-%s.csv", folder, name, table)), report,
                                 table);
        }
        /* Its format is Score-P's. */
        if (g_str_equal(name, "filter"))
            continue;
        /* Ranks with their place in the source can take more room. */
        if (!strstr(chain, "ranks"))
            assert_fits_terminal(text);
        assert_text_has_sentences(text, report);
        for (size_t i = 0; i < G_N_ELEMENTS(shown_times); i++) {
            const char *const *times = shown_times[i];
            Json *const *top = g_str_equal(name, times[0]) ? report_table(report, times[1]) : NULL;
            for (int row = 0; top && row < 3 && top[row]; row++)
                require(shows_time(text, cell_number(top[row], times[2])),
                        "%s of %s is not in:\n%s", times[2], json_object_to_json_string(top[row]),
                        text);
        }
    }
}

static const char *const chains[] = {"source", "ranks=1-/time=20%..70%", "drop=nothing/depth=3"};

TEST_EACH(the_formats_of_a_random_trace_agree, G_N_ELEMENTS(chains))
{
    assert_formats_agree(random_trace((Shape){(unsigned)i, 4, 2, 200, .metrics = true}), chains[i]);
}

TEST_EACH(so_do_those_of_a_real_one, corpus_count())
{
    assert_formats_agree(corpus_anchor(i), "source");
}

#define RECEIVER "1: 10 +MPI_Recv; 50 recv 0; 60 -MPI_Recv"

static const struct {
    const char *trace, *chain, *reports, *warning;
} doubts[] = {
    {"0: 90 +MPI_Send; 90 send 1; 95 -;" RECEIVER, "source", "summary mpi waits queues",
     "The clocks disagree by at least 40 ns"},
    {"0: 90 +MPI_Send; 90 send 1; 95 -;" RECEIVER, "ranks=1", "mpi waits queues",
     "The clocks disagree by at least 40 ns"},
    {"0: 20 +MPI_Send; 25 -;" RECEIVER, "source", "summary mpi waits queues",
     "The other end of 1 receive is not in the trace"},
    {"0: 10 +MPI_Barrier; 10 collective_begin; 20 collective_end barrier; 20 -; 1: 10 +f; 20 -",
     "source", "summary mpi waits", "Some member has no record of 1 collective call"},
    {"0: 20 +MPI_Send; 20 send 1; 25 -; 30 +f;" RECEIVER, "source",
     "summary profile calltree mpi waits queues similar size", "Calls are unbalanced"},
    {"0: 20 +#9; 20 send 1; 25 -#9;" RECEIVER, "source", "summary profile calltree mpi waits",
     "undefined references"},
    {"0: 20 +MPI_Send; 20 send 1; 25 -;" RECEIVER, "keep=solve",
     "summary profile calltree mpi waits check steps", "No region matches \"solve\""},
};

TEST_EACH(a_report_says_first_why_it_cannot_be_trusted, G_N_ELEMENTS(doubts))
{
    const char *folder =
        export_folder(make_trace(doubts[i].trace), format("%s/report", doubts[i].chain));
    g_auto(GStrv) names = g_strsplit(doubts[i].reports, " ", -1);
    for (char **name = names; *name; name++) {
        test_note("%s", *name);
        g_auto(GStrv) paragraphs =
            g_strsplit(read_file(format("%s/%s.txt", folder, *name)), "\n\n", 2);
        assert_matches(paragraphs[0], "\\AWarning: ");
        assert_contains(squeezed(paragraphs[0]), doubts[i].warning);
        assert_contains(report_sentences(parse_json(read_file(format("%s/%s.json", folder, *name))),
                                         "warnings"),
                        doubts[i].warning);
    }
    assert_contains(read_file(format("%s/index.html", folder)), "<p class=\"warning\">");
}

TEST(a_sound_trace_has_no_warning)
{
    const char *folder = export_folder(random_trace((Shape){1, 4, 2, .actions = 200}), "report");
    for (const char *const *name = WORDS("summary", "profile", "mpi", "openmp", "queues"); *name;
         name++)
        assert_lacks(read_file(format("%s/%s.txt", folder, *name)), "Warning");
}

TEST(a_damaged_file_gives_no_figures_without_a_word)
{
    const char *source = make_trace("0: 10 +a; 20 -a; 1: 10 +a; 20 +b; 30 -b; 40 -a");
    ck_assert_int_eq(truncate(archive_file(source, 1, "evt"), 45), 0);
    for (const char *const *name = WORDS("profile.txt", "waits.json", "csv/mpi-ranks.csv"); *name;
         name++)
        assert_fails(froomfs("cat", source, format("report/%s", *name)), 1, "1.evt", "repair");
    assert_matches(cat_view(source, "repair/report/profile.txt"),
                   "\\AWarning: The source is damaged: .* 1 location ");
}

/* In the notation, as JSON reads it, and as CSV does. */
static const char *const hostile_names[][3] = {
    {"=cmd()", "=cmd()", "'=cmd()"},
    {"@SUM(1)", "@SUM(1)", "'@SUM(1)"},
    {"a,\"b\"", "a,\"b\"", "a,\"b\""},
    {"\"}], \"x\": [\\\\", "\"}], \"x\": [\\", "\"}], \"x\": [\\"},
    {"x\\ny\\r", "x\ny\r", "x\\x0ay\\x0d"},
    {"\\033[2J", "\033[2J", "\\x1b[2J"},
    {"%s%n", "%s%n", "%s%n"},
    {"</script><b>", "</script><b>", "</script><b>"},
};

TEST_EACH(a_hostile_name_stays_text, G_N_ELEMENTS(hostile_names))
{
    const char *const *name = hostile_names[i];
    const char *folder = export_folder(
        make_trace(format(
            "region r name='%s' paradigm=mpi; file f name='%s'; handle f; member m name='%s'\n"
            "0: 10 metric m 1; 10 +r; 11 io_begin f read; 12 io_complete f; 50 recv 1;"
            "60 metric m 2; 60 -; 1: 40 +MPI_Send; 40 send 0; 41 -",
            name[0], name[0], name[0])),
        "report");
    static const char *const places[][3] = {
        {"profile", "regions", "region"}, {"calltree", "paths", "path"},
        {"waits", "paths", "path"},       {"waits", "paths", "region"},
        {"io", "files", "file"},          {"counters", "counters", "metric"}};
    for (size_t p = 0; p < G_N_ELEMENTS(places); p++) {
        const char *const *place = places[p];
        test_note("%s of %s", place[2], place[0]);
        Json *report = parse_json(read_file(format("%s/%s.json", folder, place[0])));
        assert_text(cell_text(report_table(report, place[1])[0], place[2]), name[1]);
        char *const *const *csv =
            parse_csv(read_file(format("%s/csv/%s-%s.csv", folder, place[0], place[1])));
        size_t column = 0;
        while (!g_str_equal(csv[0][column], place[2]))
            column++;
        assert_text(csv[1][column], name[2]);
    }
    for (const char *const *file = list_files(folder); *file; file++) {
        const char *text = read_file(format("%s/%s", folder, *file));
        test_note("%s", *file);
        require(!strpbrk(text, "\033\r"), "a control character");
        if (g_str_has_suffix(*file, ".json"))
            parse_json(text);
        if (g_str_has_suffix(*file, ".html") || g_str_has_suffix(*file, ".svg"))
            assert_lacks(text, "<b>");
    }
}

TEST(the_folder_of_tables_can_be_exported_alone)
{
    const char *source = random_trace(random_shape(1)),
               *tables = export_folder(source, "report/csv");
    assert_contains(list_folder(tables), "profile-regions.csv");
    assert_same_files(format("%s/csv", export_folder(source, "report")), tables);
    assert_fails(froomfs("cat", source, "report/csv/waits.csv"), 1, "waits-paths.csv");
}

/* 5,000 paths of three calls, whose names need escapes, take several blocks. */
MOUNT_TEST(a_table_of_many_blocks_is_whole_in_each_format)
{
    enum { INNER = 100, OUTER = 50 };
    g_autoptr(GString) trace = g_string_new("region top name='=a,\"b'\n0: 1 +top");
    for (int call = 0; call < OUTER * INNER; call++)
        g_string_append_printf(trace, "; %d +outer%d; %d +inner%d; %d -; %d -", 10 * call + 1,
                               call / INNER, 10 * call + 2, call % INNER, 10 * call + 5,
                               10 * call + 9);
    const char *source = make_trace(format("%s; 60000 -", trace->str));
    const char *folder = export_folder(source, "report");
    const char *csv = read_file(format("%s/csv/calltree-paths.csv", folder));
    Json *report = parse_json(read_file(format("%s/calltree.json", folder)));
    ck_assert_uint_gt(strlen(csv), 2 << 18);
    ck_assert_uint_eq(g_strv_length((char **)report_table(report, "paths")),
                      1 + OUTER + OUTER * INNER);
    assert_contains(csv, ",\"'=a,\"\"b;outer49;inner99\",inner99\n");
    /* The apostrophe is for spreadsheets alone. */
    g_auto(GStrv) parts = g_strsplit(csv, "'", -1);
    assert_csv_has_table(test_keep(g_strjoinv("", parts)), report, "paths");
    assert_same_files(format("%s/view/source/report", mount_trace(source, "--cache=0")), folder);
}
