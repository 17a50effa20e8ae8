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

static const char *make_victim(unsigned seed)
{
    Shape shape = {seed, 3, 2, 20, true, true, true, true};

    if (seed / G_N_ELEMENTS(victims) % 2)
        return make_trace_in("run", format("archive mapped=1\n%s", everything(false)));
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

/* A sanitizer maps terabytes, so there only the peak is checked. */
static const Run *run_capped(const char *arguments)
{
#ifdef __SANITIZE_ADDRESS__
    const bool sanitized = true;
#else
    const bool sanitized = getenv("ASAN_OPTIONS") != NULL;
#endif
    const Run *result =
        run_shell("%s ulimit -t 10; exec '%s' %s", sanitized ? "" : "ulimit -d 1000000;",
                  froomfs_program(), arguments);

    require(result->status <= 1, "%s ends with %d: %s", arguments, result->status, result->err);
    require(result->peak_bytes < MOST_MEMORY, "%s takes %zu bytes", arguments, result->peak_bytes);
    if (result->status)
        assert_matches(result->err, "\\Afroomfs: .*(traces|repair).*\\n\\z");
    else
        assert_text(result->err, "");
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
        try_damaged(strchr(victim, '/'), number == 0 && i % 3 == 2);
    }
}
