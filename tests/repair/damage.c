/* Seeded damage to each kind of file gives a clear error or a well-formed view.
 * FROOMFS_DAMAGE_ROUNDS=400 runs thousands of cases in place of the quick slice. */
#include "../core/everything.h"
#include "../support/support.h"

#include <stdlib.h>

enum { CASES_PER_ROUND = 10, MOST_MEMORY = 300 << 20 };

static const char *const victims[] = {"traces.otf2",   "traces.def",   "traces.def",
                                      "traces.marker", "traces/1.def", "traces/1.evt",
                                      "traces/1.evt"};

static int round_count(void)
{
    const char *rounds = getenv("FROOMFS_DAMAGE_ROUNDS");

    return rounds ? (int)strtol(rounds, NULL, 10) : 2 * (int)G_N_ELEMENTS(victims);
}

/* All that the Python bindings can read, which is no inter-communicator. */
static const char *nearly_everything(void)
{
    g_autoptr(GRegex) bridge = g_regex_new("intercomm [^;]*;", 0, 0, NULL);

    return test_keep(g_regex_replace_literal(bridge, everything(false), -1, 0, "", 0, NULL));
}

static const char *make_victim(unsigned seed)
{
    Shape shape = {seed, 3, 2, 20, true, true, true, true};

    if (seed / G_N_ELEMENTS(victims) % 2)
        return make_trace_in("run", seed % 2 ? nearly_everything() : everything(false));
    return make_trace_in("run", format("%s\nmarker 1500 phase scope=location of=1 text=here\n"
                                       "property MY::KEY value",
                                       random_notation(shape)));
}

/* Small numbers and all ones are the likeliest to be taken for a kind, a length or an id. */
static char random_byte(GRand *random, char old)
{
    switch (g_rand_int_range(random, 0, 5)) {
    case 0:
        return (char)(old ^ 1 << g_rand_int_range(random, 0, 8));
    case 1:
        return (char)0xff;
    case 2:
        return (char)g_rand_int(random);
    default:
        return (char)g_rand_int_range(random, 0, 12);
    }
}

static void damage(GRand *random, GString *bytes)
{
    gssize at = g_rand_int_range(random, 0, (int)bytes->len);
    gssize span = g_rand_int_range(random, 1, 40);

    span = MIN(span, (gssize)bytes->len - at);
    switch (g_rand_int_range(random, 0, 10)) {
    case 0:
        g_string_truncate(bytes, (size_t)at);
        break;
    case 1:
        memset(bytes->str + at, random_byte(random, 0), (size_t)span);
        break;
    case 2:
        g_string_erase(bytes, at, span);
        break;
    default:
        for (int left = g_rand_int_range(random, 1, 4); left; left--) {
            at = g_rand_int_range(random, 0, (int)bytes->len);
            bytes->str[at] = random_byte(random, bytes->str[at]);
        }
    }
}

static const Run *run_capped(const char *arguments)
{
    const Run *result =
        run_shell("%s ulimit -t 10; exec '%s' %s", memory_limit(), froomfs_program(), arguments);

    require(result->status <= 1, "%s ends with %d: %s", arguments, result->status, result->err);
    require(result->peak_bytes < MOST_MEMORY, "%s takes %zu bytes", arguments, result->peak_bytes);
    if (result->status)
        assert_matches(result->err, "\\Afroomfs: .*(traces|repair).*\\n\\z");
    else
        assert_matches(result->err, "\\A(froomfs: warning: .* of unknown kind .*\\n)?\\z");
    return result;
}

/* Gives the view's anchor, or NULL after a clear error. */
static const char *try_export(const char *chain, bool with_python)
{
    const char *folder = scratch_path("view"), *anchor = format("%s/traces.otf2", folder);

    if (run_capped(format("export --threads=2 run %s '%s'", chain, folder))->status) {
        ck_assert(!file_exists(folder));
        return NULL;
    }
    assert_well_formed(anchor);
    if (with_python)
        assert_python_reads(anchor);
    return anchor;
}

static void try_damaged(bool is_local, bool with_python)
{
    /* libotf2 leaks when it refuses a file. */
    if (!is_local)
        setenv("LSAN_OPTIONS", "detect_leaks=0", true);
    try_export("source", with_python);
    const char *repaired = try_export("repair", with_python);
    const Run *check = run_capped("cat --threads=2 run source/report/check.txt");

    if (is_local)
        require(repaired && !check->status, "a location's damage has stopped repair or check.txt");
    if (repaired)
        require(
            !g_regex_match_simple(
                "^(Leave|calls|sends with|receives|unpaired|transfers|parts|references).* repair$",
                cat_view(repaired, "source/report/check.txt"), G_REGEX_MULTILINE, 0),
            "not whole: %s", cat_view(repaired, "source/report/check.txt"));
}

TEST_EACH(damage_gives_an_error_or_a_well_formed_view, round_count())
{
    const char *victim = victims[i % G_N_ELEMENTS(victims)];
    const char *path = format("%s/%s", folder_of(make_victim((unsigned)i)), victim);
    g_autoptr(GRand) random = g_rand_new_with_seed((unsigned)i);
    size_t size;
    const char *intact = read_bytes(path, &size);

    for (int number = 0; number < CASES_PER_ROUND; number++) {
        g_autoptr(GString) bytes = g_string_new_len(intact, (gssize)size);

        damage(random, bytes);
        write_bytes(path, bytes->str, bytes->len);
        test_note("round %d, case %d, %s", i, number, victim);
        try_damaged(strchr(victim, '/'), number == 0 && i % 4 == 1);
    }
}

/* In turn, one field of every definition is a number that means nothing; and last, all of them. */
TEST_EACH(any_field_of_a_definition_may_be_nonsense, 8)
{
    g_autoptr(Trace) trace = trace_parse(nearly_everything());

    for (unsigned d = 0; d < trace->definitions->len; d++) {
        Record *record = trace->definitions->pdata[d];
        unsigned first = layout_of(record->kind)->space != TYPE_NONE;

        for (unsigned f = first; f < record->count && record->kind < KIND_Archive; f++)
            if (record->kind != KIND_String && (f - first == (unsigned)i || i == 7))
                record->field[f] = 200;
    }
    trace_write(trace, "run");
    ck_assert(try_export("source", i % 2 == 0));
    ck_assert(try_export("repair", i % 2 == 1));
}

TEST(values_that_do_not_fit_their_definition_are_left_out)
{
    g_autoptr(Trace) trace = trace_parse("0: 1 +a @x=1 @y=2; 2 metric m 7; 2 -a");
    Record *sample = trace_location(trace, 0)->events->pdata[1];
    Record *enter = trace_location(trace, 0)->events->pdata[0];

    enter->attribute[0].type = TYPE_UINT8;
    sample->field[1] = TYPE_REGION;
    const char *source = trace_write(trace, "run");
    assert_python_reads(assert_view(source, "source", "0: 1 +a @y=2; 2 -a"));
    assert_matches(cat_view(source, "source/report/check.txt"), "left out +2 ");
}

/* Headers and the ends of chunks are where counts and the clock are taken from without a pass. */
TEST_EACH(damage_between_chunks_gives_an_error_or_a_well_formed_view, (round_count() + 13) / 14)
{
    enum { CHUNK = 262144 };
    const char *source =
        make_trace_in("run", random_notation((Shape){(unsigned)i, 2, 1, 17000, .offsets = true}));
    const char *path = archive_file(source, 1, "evt");
    g_autoptr(GRand) random = g_rand_new_with_seed((unsigned)i);
    size_t size;
    char *bytes = (char *)read_bytes(path, &size);

    ck_assert_uint_gt(size, CHUNK);
    for (int number = 0; number < CASES_PER_ROUND / 2; number++) {
        size_t at = size / CHUNK * CHUNK + (size_t)g_rand_int_range(random, -20, 30);
        char old = bytes[at];

        bytes[at] = random_byte(random, old);
        write_bytes(path, bytes, size);
        bytes[at] = old;
        test_note("round %d, offset %zu", i, at);
        try_damaged(true, false);
    }
}

TEST_EACH(a_false_end_mark_is_damage, 3)
{
    enum { HEADER = 18, END_MARK = 2 };
    const char *name = WORDS("traces.def", "traces/0.def", "traces/0.evt")[i];
    const char *source = make_trace_in("run", "archive mapped=1; 0: 1 +a; 2 +b; 3 -b; 4 -a");
    size_t size;
    char *bytes = (char *)read_bytes(format("run/%s", name), &size);

    bytes[HEADER] = END_MARK;
    write_bytes(format("run/%s", name), bytes, size);
    assert_fails(froomfs("export", source, "source", "view"), 1, name, "offset 18");
}

TEST(an_archive_without_locations_is_refused)
{
    assert_fails(froomfs("export", make_trace("without mpi; region a"), "source", "view"), 1,
                 "defines no location");
}
