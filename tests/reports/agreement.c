/* The profile, the call tree, calls.csv, as=chrome and as=tau give the same times. */
#include "../support/support.h"

typedef struct {
    double calls, exclusive;
} Cost;

static GHashTable *costs_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void add_cost(GHashTable *costs, const char *region, double calls, double exclusive)
{
    if (!g_hash_table_contains(costs, region))
        g_hash_table_insert(costs, g_strdup(region), g_new0(Cost, 1));
    Cost *cost = g_hash_table_lookup(costs, region);
    *cost = (Cost){cost->calls + calls, cost->exclusive + exclusive};
}

static GHashTable *costs_of_report(const char *source, const char *path, const char *table)
{
    GHashTable *costs = costs_new();
    for (Json *const *row = report_table(read_report(source, path), table); *row; row++) {
        /* A Chrome source marks the copy that a stream has of a host's region. */
        g_auto(GStrv) name = g_strsplit(cell_text(*row, "region"), " (GPU)", 2);
        add_cost(costs, name[0] ? name[0] : "", cell_number(*row, "calls"),
                 cell_number(*row, "exclusive_s"));
    }
    return costs;
}

/* A call's row follows those of the calls inside it. */
static GHashTable *costs_of_calls(const char *source)
{
    enum { REGION = 3, DEPTH, START, END };
    GHashTable *costs = costs_new();
    g_autoptr(GArray) inner = g_array_new(FALSE, TRUE, sizeof(double)); /* by depth */
    for (char *const *const *row = parse_csv(cat_view(source, "as=csv/calls.csv")) + 1; *row;
         row++) {
        unsigned depth = (unsigned)g_ascii_strtoull((*row)[DEPTH], NULL, 10);
        double length = g_ascii_strtod((*row)[END], NULL) - g_ascii_strtod((*row)[START], NULL);
        g_array_set_size(inner, MAX(inner->len, depth + 1));
        add_cost(costs, (*row)[REGION], 1, (length - g_array_index(inner, double, depth)) / 1e9);
        g_array_index(inner, double, depth) = 0;
        g_array_index(inner, double, depth - 1) += length;
    }
    return costs;
}

static GHashTable *costs_of_tau(const char *source)
{
    GHashTable *costs = costs_new();
    const char *folder = export_folder(source, "as=tau");
    g_autoptr(GRegex) line =
        g_regex_new("^\"(.*)\" (\\d+) \\d+ (\\S+) \\S+ 0 GROUP", G_REGEX_MULTILINE, 0, NULL);
    for (const char *const *name = list_files(folder); *name; name++) {
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(line, read_file(format("%s/%s", folder, *name)), 0, &match);
             g_match_info_matches(match); g_match_info_next(match, NULL)) {
            g_auto(GStrv) cells = g_match_info_fetch_all(match);
            add_cost(costs, cells[1], g_ascii_strtod(cells[2], NULL),
                     g_ascii_strtod(cells[3], NULL) / 1e6);
        }
    }
    return costs;
}

enum { CALLS = 1, TIMES = 2 };

/* Takes `others`. Outputs round each time to a nanosecond. */
static void assert_costs(GHashTable *profile, GHashTable *others, unsigned compared,
                         const char *what)
{
    double rounding = 0;
    GHashTableIter regions;
    g_hash_table_iter_init(&regions, profile);
    for (void *cost; g_hash_table_iter_next(&regions, NULL, &cost);)
        rounding += ((Cost *)cost)->calls > 1000 ? 1e-10 * ((Cost *)cost)->calls : 1e-8;
    g_hash_table_iter_init(&regions, profile);
    for (void *name, *cost; g_hash_table_iter_next(&regions, &name, &cost);) {
        const Cost *own = cost, *other = g_hash_table_lookup(others, name);
        test_note("%s in %s", (char *)name, what);
        require(other, "it is missing");
        if (compared & CALLS)
            assert_near(other->calls, own->calls, 0);
        if (compared & TIMES)
            assert_near(other->exclusive, own->exclusive,
                        g_str_has_prefix(what, "real") ? rounding : 1e-11);
    }
    ck_assert_uint_eq(g_hash_table_size(others), g_hash_table_size(profile));
    g_hash_table_unref(others);
}

static void assert_summary_agrees(const char *source)
{
    Json *summary = read_report(source, "report/summary"),
         *size = read_report(source, "report/size");
    Json *profile = read_report(source, "report/profile");
    assert_near(report_fact(summary, "calls"), report_fact(profile, "calls"), 0);
    for (Json *const *row = report_table(summary, "paradigms"); *row; row++)
        assert_near(cell_number(*row, "calls"),
                    report_sum(profile, "regions", "calls",
                               format("paradigm=%s", cell_text(*row, "paradigm"))),
                    0);
    for (const char *const *key = WORDS("events", "size_bytes"); *key; key++)
        assert_near(report_fact(summary, *key), report_fact(size, *key), 0);
}

static void assert_all_agree(const char *source, const char *kind)
{
    assert_summary_agrees(source);
    g_autoptr(GHashTable) profile = costs_of_report(source, "report/profile", "regions");
    assert_costs(profile, costs_of_report(source, "report/calltree", "paths"), CALLS | TIMES,
                 format("%s calltree of %s", kind, source));
    assert_costs(profile, costs_of_tau(source), CALLS | TIMES,
                 format("%s as=tau of %s", kind, source));
    /* A row of calls.csv includes the time of a task's suspension; a slice of as=chrome does not.
     */
    bool has_tasks = strstr(cat_view(source, "report/summary.txt"), "TaskSwitch");
    assert_costs(profile, costs_of_calls(source), has_tasks ? CALLS : CALLS | TIMES,
                 format("%s calls.csv of %s", kind, source));
    if (has_tasks)
        assert_costs(profile,
                     costs_of_report(format("%s/trace.json", export_folder(source, "as=chrome")),
                                     "report/profile", "regions"),
                     TIMES, format("%s as=chrome of %s", kind, source));
}

TEST_EACH(on_random_traces, 4)
{
    assert_all_agree(random_trace(random_shape((unsigned)i)), "random");
}

TEST_EACH(on_unbalanced_calls_tasks_and_samples, 12)
{
    assert_all_agree(random_calls((unsigned)i), "random");
}

TEST_EACH(on_real_traces, corpus_count())
{
    assert_all_agree(corpus_anchor(i), "real");
}
