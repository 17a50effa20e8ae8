/* What holds for the reports of any trace: random ones, and the corpus. */
#include "reading.h"

#include <math.h>

static const char *const names[] = {"summary.txt",   "profile.txt", "profile.csv",  "calltree.txt",
                                    "stacks.folded", "mpi.txt",     "matrix.csv",   "openmp.txt",
                                    "gpu.txt",       "io.txt",      "counters.txt", "timeline.svg",
                                    "index.html"};

typedef struct {
    uint64_t calls, inclusive, exclusive;
} Expected;

typedef struct {
    Expected *region;
    uint64_t start;
} Frame;

static Expected *region_of(const Trace *trace, GHashTable *regions, const Record *event)
{
    uint64_t region = event->field[0];
    if (event->kind == KIND_CallingContextEnter || event->kind == KIND_CallingContextLeave)
        region = record_get(trace_find(trace, TYPE_CONTEXT, region), "region");
    char *name =
        (char *)(trace_find(trace, TYPE_REGION, region) ? trace_name(trace, TYPE_REGION, region)
                                                        : "(undefined)");
    if (!g_hash_table_contains(regions, name))
        g_hash_table_insert(regions, name, g_new0(Expected, 1));
    return g_hash_table_lookup(regions, name);
}

/* The depth of the innermost open call of this region, or 0. */
static unsigned find_frame(const GArray *stack, const Expected *region)
{
    unsigned depth = stack->len;
    while (depth && g_array_index(stack, Frame, depth - 1).region != region)
        depth--;
    return depth;
}

static void unwind(GArray *stack, unsigned depth, uint64_t time)
{
    while (stack->len > depth) {
        Frame frame = g_array_index(stack, Frame, stack->len - 1);
        g_array_set_size(stack, stack->len - 1);
        if (!find_frame(stack, frame.region))
            frame.region->inclusive += time - frame.start;
    }
}

static void count_location(const Trace *trace, const Location *location, GHashTable *regions)
{
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Frame));
    uint64_t time = 0;
    for (unsigned e = 0; e < location->events->len; e++) {
        const Record *event = location->events->pdata[e];
        if (stack->len)
            g_array_index(stack, Frame, stack->len - 1).region->exclusive += event->time - time;
        time = event->time;
        if (event->kind == KIND_Enter || event->kind == KIND_CallingContextEnter) {
            Frame frame = {region_of(trace, regions, event), time};
            frame.region->calls++;
            g_array_append_val(stack, frame);
        } else if (event->kind == KIND_Leave || event->kind == KIND_CallingContextLeave) {
            unsigned depth = find_frame(stack, region_of(trace, regions, event));
            if (depth)
                unwind(stack, depth - 1, time);
        }
    }
    unwind(stack, 0, time);
}

/* Compares the profile with one that is made from what libotf2 reads. */
static void assert_profile(const char *anchor, const char *csv)
{
    g_autoptr(Trace) trace = trace_read(anchor);
    g_autoptr(GHashTable) regions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (unsigned l = 0; l < trace->locations->len; l++)
        count_location(trace, trace->locations->pdata[l], regions);
    const Record *clock = trace_first(trace, KIND_ClockProperties);
    double resolution = clock ? (double)record_get(clock, "resolution") : 1e9;
    bool has_tasks =
        trace_count(trace, KIND_ThreadTaskSwitch) + trace_count(trace, KIND_OmpTaskSwitch);
    g_autoptr(GRegex) row = g_regex_new("^\"?'?(.*?)\"?,[a-z_]+,(\\d+),([\\d.]+),([\\d.]+),",
                                        G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    uint64_t calls = 0;
    for (g_regex_match(row, csv, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) cells = g_match_info_fetch_all(match);
        const Expected *expected = g_hash_table_lookup(regions, cells[1]);
        require(expected && expected->calls == g_ascii_strtoull(cells[2], NULL, 10), "calls: %s",
                cells[0]);
        calls += expected->calls;
        require(has_tasks || (fabs(g_ascii_strtod(cells[3], NULL) -
                                   (double)expected->inclusive / resolution) < 1e-9 &&
                              fabs(g_ascii_strtod(cells[4], NULL) -
                                   (double)expected->exclusive / resolution) < 1e-9),
                "times: %s", cells[0]);
    }
    ck_assert_uint_eq(calls, trace_count(trace, KIND_Enter) +
                                 trace_count(trace, KIND_CallingContextEnter));
}

TEST_EACH(a_random_profile_agrees_with_libotf2, 12)
{
    Shape shape = random_shape((unsigned)i);
    shape.actions = i ? shape.actions : 3000;
    const char *anchor = random_trace(shape);
    assert_profile(anchor, cat_view(anchor, "source/report/profile.csv"));
}

TEST_EACH(so_does_one_of_unbalanced_calls, 8)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed((guint32)i);
    g_autoptr(GString) trace = g_string_new(NULL);
    for (int rank = 0; rank < 3; rank++) {
        g_string_append_printf(trace, "\n%d:", rank);
        for (int event = 0, time = 1; event < 2500; event++, time += g_rand_int_range(dice, 0, 4)) {
            char sign = g_rand_int_range(dice, 0, 10) < 3 + i % 6 ? '+' : '-';
            g_string_append_printf(trace, " %d %cf%d;", time, sign, g_rand_int_range(dice, 0, 5));
        }
    }
    const char *anchor = make_trace(trace->str);
    const char *folder = export_folder(anchor, "source/report");
    assert_profile(anchor, cat_view(anchor, "source/report/profile.csv"));
    assert_profile(anchor, read_file(format("%s/profile.csv", folder)));
}

/* A file that is asked for alone comes from another pass than when the folder is. */
TEST_EACH(threads_and_the_order_of_asking_change_nothing, 3)
{
    const char *anchor = random_trace((Shape){(unsigned)i, 6, 2, 400, .metrics = true});
    const char *folder = export_folder("--threads=1", anchor, "source/report");
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++) {
        const char *path = format("%s/%s", folder, names[n]);
        if (file_exists(path))
            assert_text(cat_view("--threads=5", anchor, format("source/report/%s", names[n])),
                        read_file(path));
    }
}

TEST_EACH(real_traces_have_true_and_readable_reports, corpus_count())
{
    const char *anchor = corpus_anchor(i), *folder = export_folder(anchor, "source/report");
    for (size_t n = 0; n < G_N_ELEMENTS(names); n++) {
        const char *path = format("%s/%s", folder, names[n]);
        if (g_str_has_suffix(path, ".txt") && file_exists(path))
            assert_fits_terminal(read_file(path));
    }
    assert_profile(anchor, read_file(format("%s/profile.csv", folder)));
}

MOUNT_TEST(a_mount_serves_any_part_of_a_report)
{
    const char *demo = scratch_path("demo");
    assert_succeeds(run(build_path("contrib/demo/generate"), demo));
    const char *mount = mount_trace("--cache=0", demo);
    for (const char *const *name = WORDS("stacks.folded", "index.html", "matrix.csv"); *name;
         name++) {
        const char *whole = cat_view(demo, format("source/report/%s", *name));
        const char *path = format("%s/view/source/report/%s", mount, *name);
        ck_assert_uint_eq(file_size(path), strlen(whole));
        assert_text(assert_succeeds(run("tail", "-c", "20", path)), whole + strlen(whole) - 20);
        assert_text(read_file(path), whole);
    }
}
