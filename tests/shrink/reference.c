/* The steps that remove calls, against a plain reference on seeded traces and on the corpus. */
#include "../support/support.h"

typedef struct {
    const char *name;
    unsigned enter, leave; /* the indices of its events */
    uint64_t duration;
    unsigned depth;
    int caller; /* or -1 */
} Call;

typedef bool Rule(const Call *calls, unsigned index);

static bool too_deep(const Call *calls, unsigned index)
{
    return calls[index].depth > 3;
}

static bool below_f1_or_f2(const Call *calls, unsigned index)
{
    for (int above = calls[index].caller; above >= 0; above = calls[above].caller)
        if (g_strv_contains(WORDS("f1", "f2"), calls[above].name))
            return true;
    return false;
}

static bool too_short(const Call *calls, unsigned index)
{
    return calls[index].duration < 40;
}

static int by_leave(const void *a, const void *b)
{
    return (int)((const Call *)a)->leave - (int)((const Call *)b)->leave;
}

static bool throttled(const Call *calls, unsigned index)
{
    g_autoptr(GArray) ended = g_array_new(FALSE, FALSE, sizeof(Call));
    uint64_t time = 0;

    if (calls[index].name[0] != 'f')
        return false;
    for (unsigned c = 0; c < index; c++)
        if (calls[c].leave < calls[index].enter && calls[c].name == calls[index].name)
            g_array_append_val(ended, calls[c]);
    g_array_sort(ended, by_leave);
    for (uint64_t count = 1; count <= ended->len; count++) {
        time += g_array_index(ended, Call, count - 1).duration;
        if (count > 2 && time < 60 * count)
            return true;
    }
    return false;
}

static bool filtered(const Call *calls, unsigned index)
{
    return g_strv_contains(WORDS("f0", "f1", "f3", "main"), calls[index].name);
}

static const char filter[] = "SCOREP_REGION_NAMES_BEGIN EXCLUDE * INCLUDE f? EXCLUDE f[0-3]\n"
                             "INCLUDE f2 SCOREP_REGION_NAMES_END";

static const struct {
    const char *chain;
    Rule *goes;
} rules[] = {
    {"depth=3", too_deep},
    {"collapse=f1,f2", below_f1_or_f2},
    {"longer=40ns", too_short},
    {"filter=rules", filtered},
    {"throttle=calls:2,each:60ns", throttled},
};

enum { RULES = G_N_ELEMENTS(rules) };

/* Lists the calls in the order of their starts, and for each event its call or -1. */
static void list_calls(const Trace *trace, const GPtrArray *events, Call *calls, int *owners)
{
    int count = 0, open = -1;

    for (unsigned e = 0; e < events->len; e++) {
        const Record *event = events->pdata[e];

        if (event->kind == KIND_Enter) {
            calls[count] = (Call){trace_name(trace, TYPE_REGION, event->field[0]), e,
                                  .depth = open < 0 ? 1 : calls[open].depth + 1, .caller = open};
            open = count++;
        }
        bool is_call = event->kind == KIND_Enter || event->kind == KIND_Leave;
        owners[e] = is_call || event->kind == KIND_ParameterInt ? open : -1;
        if (is_call && e && ((Record *)events->pdata[e - 1])->kind == KIND_Metric)
            owners[e - 1] = open;
        if (event->kind == KIND_Leave) {
            calls[open].leave = e;
            calls[open].duration = event->time - ((Record *)events->pdata[calls[open].enter])->time;
            open = calls[open].caller;
        }
    }
}

static void remove_calls(const Trace *trace, GPtrArray *events, Rule *goes)
{
    g_autofree Call *calls = g_new0(Call, events->len);
    g_autofree int *owners = g_new0(int, events->len);

    list_calls(trace, events, calls, owners);
    for (unsigned e = events->len; e--;)
        if (owners[e] >= 0 && goes(calls, (unsigned)owners[e]))
            g_ptr_array_remove_index(events, e);
}

TEST_EACH(a_step_equals_its_plain_reference, 10 * RULES)
{
    Shape shape = random_shape(i / RULES);

    shape.actions *= i < 2 * RULES ? 40 : 3;
    shape.metrics |= i < RULES;
    const char *source = random_trace(shape), *chain = rules[i % RULES].chain;
    g_autoptr(Trace) expected = trace_read(source);
    g_autoptr(Trace) view = trace_read(export_view(source, write_file("rules", filter), chain));
    size_t before = trace_count(expected, KIND_Enter);

    test_note("seed %d, %s", i / RULES, chain);
    for (unsigned l = 0; l < expected->locations->len; l++)
        remove_calls(expected, ((Location *)expected->locations->pdata[l])->events,
                     rules[i % RULES].goes);
    assert_same_events(view, expected);
    ck_assert_uint_lt(trace_count(view, KIND_Enter), before);
}

static const char *const steps[] = {
    "depth={1-5}", "collapse=f{0-7}", "longer={0-200}ns",        "throttle=calls:{0-9}",
    "drop=f{0-7}", "fit=1G",          "time={0-30}%..{60-100}%", NULL};

TEST_EACH(chains_stay_whole, 20)
{
    const char *view = export_view(random_trace(random_shape(i)), random_chain(i, steps, 4));

    assert_well_formed(view);
    assert_whole(view);
}

MOUNT_TEST(the_bytes_are_the_same_without_a_cache)
{
    const char *source = random_trace((Shape){.ranks = 2, .actions = 25000, .metrics = true});
    const char *top = mount_trace("--cache=0", source, write_file("rules", filter));

    for (const char *const *chain = WORDS("depth=4", "collapse=f1", "longer=9ns", "filter=rules",
                                          "throttle=calls:2000", "fit=2M", "call=f1,100..3000");
         *chain; chain++) {
        const char *exported = export_folder("--threads=1", source, "rules", *chain);

        test_note("%s", *chain);
        ck_assert_uint_gt(file_size(format("%s/traces/0.evt", exported)), 2 * 256 * 1024);
        assert_same_files(format("%s/view/%s", top, *chain), exported);
    }
}

TEST_EACH(real_archives_stay_whole, corpus_count())
{
    const char *source = corpus_anchor(i);
    g_autoptr(Trace) trace = trace_read(source);

    assert_stays_whole(trace, export_view(source, "throttle=calls:50/depth=4/longer=2us/fit=1G"));
}
