/* What plugins can do to a view, under each order, and the promises that they are held to. */
#include "install.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { ORDERS = 3 };

static const char CALLS[] = "0: 10 +main; 20 +f; 30 -f; 40 +f; 45 -f; 50 -main\n"
                            "1: 15 +f; 18 -f; 40 +f; 41 -f";
static const char MESSAGE[] = "0: 10 +main; 20 +MPI_Send; 21 send 1 tag=7; 22 -MPI_Send; 50 -main\n"
                              "1: 10 +main; 30 recv 0 tag=7; 50 -main\n2: 10 +main; 50 -main";

static const char *probe(const char *source, const char *step, int order, const char *events)
{
    const char *anchor = export_view(PROBE, make_trace(source), format("%s,order:%d", step, order));
    assert_well_formed(anchor);
    assert_events(anchor, events);
    return anchor;
}

TEST_EACH(state_sees_the_declared_order, ORDERS)
{
    static const int counts[ORDERS][4] = {{1, 2, 1, 2}, {1, 2, 3, 4}, {2, 3, 1, 4}};
    const char *anchor =
        probe(CALLS, "number=f", i,
              format("0: 10 +main; 20 +f; 20 metric n %d; 30 -f; 40 +f; 40 metric n %d; 45 -f;"
                     "50 -main\n1: 15 +f; 15 metric n %d; 18 -f; 40 +f; 40 metric n %d; 41 -f",
                     counts[i][0], counts[i][1], counts[i][2], counts[i][3]));
    assert_contains(read_file(format("%s/README", folder_of(anchor))), "Numbers\\x1b calls.\n");
    if (!i)
        assert_python_reads(anchor);
}

TEST_EACH(intervals_come_before_the_events_of_their_moment, ORDERS)
{
    probe(CALLS, "sound=15ns", i,
          "0: 10 +main; 20 +f; 25 metric d 2; 30 -f; 40 metric d 1; 40 +f; 45 -f; 50 -main\n"
          "1: 15 +f; 18 -f; 25 metric d 0; 40 metric d 0; 40 +f; 41 -f");
    probe("0: 10 +main; 20 send 0; 30 recv 0; 50 -main\n1:", "sound=50%", i,
          "0: 10 +main; 20 send 0; 30 metric d 1; 30 recv 0; 50 metric d 1; 50 -main\n"
          "1: 30 metric d 0; 50 metric d 0");
}

TEST_EACH(events_are_added_and_changed, ORDERS)
{
    probe("0: 10 +f; 20 -f; 30 send 0; 40 recv 0\n1:", "frame=a%2Cb", i,
          "0: 10 +'a,b'; 10 +f; 20 -f; 30 send 0; 40 recv 0; 40 -'a,b'\n1: 10 +'a,b'; 40 -'a,b'");
    probe("0: 10 send 1 tag=7 @size=3\n1: 20 recv 0 tag=7", "retag=MpiSend,MpiRecv", i,
          "0: 10 send 1 tag=107 @size=3; 10 measurement on\n"
          "1: 20 recv 0 tag=107; 20 measurement on");
    probe("member w type=double; parameter p type=string\n"
          "0: 10 +main; 20 +f @size=3; 25 metric w 1.5; 26 parameter_string p x; 30 -f; 50 -main",
          "alter=f", i,
          "0: 10 +main; 21 +other @size=3; 25 metric w 3; 26 parameter_string p secret; 31 -other; "
          "50 -main");
}

TEST_EACH(regions_choose_other_events_by_the_open_call, ORDERS)
{
    probe("0: 10 metric m 1; 20 +f; 21 metric m 2; 22 +g; 23 metric m 3; 24 -g; 30 -f",
          "lose=Metric,in:f", i, "0: 10 metric m 1; 20 +f; 22 +g; 23 metric m 3; 24 -g; 30 -f");
}

/* The step first needs calls, and first touches one, many batches into the location. */
TEST_EACH(calls_are_known_however_late_they_are_needed, ORDERS)
{
    g_autoptr(GString) calls = g_string_new("10 +main; 11 +f");
    for (int k = 0; k < 3000; k++)
        g_string_append(calls, "; +g; -g");
    const char *rest =
        "9000 metric m 1; 9001 -f; 9002 metric m 2; 9003 +f; 9004 metric m 3; 9005 -f";
    const char *kept = "9001 -f; 9002 metric m 2; 9003 +f; 9005 -f";
    const char *source =
        make_trace(format("0: %s; %s; 9100 -main\n1: %s; %s; 9050 +h; 9060 -h; 9100 -main",
                          calls->str, rest, calls->str, rest));
    const char *chain = format("lose=Metric,in:f,order:%d/hide=h,order:%d/drop=g", i, i);
    assert_events(export_view(PROBE, source, chain),
                  format("0: 10 +main; 11 +f; %s; 9100 -main\n1: 10 +main; 11 +f; %s; 9100 -main",
                         kept, kept));
}

TEST_EACH(what_was_broken_is_not_the_plugins_fault, ORDERS)
{
    probe("0: 10 +main; 20 +f; 30 -f; 40 +g", "hide=f", i, "0: 10 +main; 40 +g");
    probe("0: 10 +f; 20 +g; 30 -f; 40 -h", "hide=f", i, "0: 20 +g; 40 -h");
    probe("0: 10 +f; 20 send 1; 30 -f\n1:", "lose=MpiSend", i, "0: 10 +f; 30 -f\n1:");
}

static const struct {
    const char *step, *words;
} faults[] = {
    {"lose=Leave,in:MPI_Send", "unbalances calls: main is left at tick 50"},
    {"lose=Enter,in:MPI_Send", "unbalances calls: MPI_Send is left at tick 22"},
    {"lose=Leave", "unbalances calls: MPI_Send is entered at tick 20 and never left"},
    {"lose=MpiSend", "a send without its receive"},
    {"retag=MpiSend", "a send without its receive"},
    {"misdo=early", "turns time back, from tick 20 to 16"},
    {"misdo=late", "turns time back, from tick 26 to 22"},
    {"misdo=beyond", "the clock runs from 10 to 50"},
    {"misdo=rank", "receiver of MpiSend cannot be 7"},
    {"misdo=comm", "a communicator that is not defined"},
    {"misdo=tag", "msgTag of MpiSend cannot be"},
    {"misdo=index", "froomfs_event_value finds no such value"},
    {"misdo=unset", "a parameter that is not defined"},
    {"misdo=metric", "a metric that is not defined"},
    {"misdo=enter", "unbalances calls: MPI_Send is left at tick 22"},
    {"misdo=define", "froomfs_define_region is for a step's setup only"},
    {"misdo=read", "froomfs_open is for a report's setup"},
    {"misdo=words", "location 0: no sends today"},
};

TEST_EACH(a_broken_promise_fails_the_file, can_mount() * ORDERS)
{
    const char *mount = mount_trace(PROBE, make_trace(MESSAGE));
    for (size_t k = 0; k < G_N_ELEMENTS(faults); k++) {
        const char *step = format("%s,order:%d", faults[k].step, i);
        test_note("%s", step);
        ck_assert_int_eq(read_errno(format("%s/view/%s/traces/0.evt", mount, step)), EIO);
        const char *errors = mount_errors(mount);
        const char *latest = g_strrstr_len(errors, (gssize)strlen(errors) - 1, "\n");
        assert_contains(latest ? latest : errors, faults[k].words);
        assert_contains(latest ? latest : errors, "/probe.so: ");
    }
    ck_assert_int_eq(read_errno(format("%s/view/misdo=early,order:%d/traces/2.evt", mount, i)), 0);
}

TEST(every_sort_of_pair_stays_whole)
{
    const char *source = random_trace((Shape){.seed = 3, .ranks = 3, .threads = 2, .actions = 300});
    static const char *const cases[][2] = {
        {"lose=MpiIsendComplete", "only one of its two records"},
        {"lose=MpiCollectiveBegin", "only one of its two records"},
        {"lose=ThreadJoin", "a fork, team"},
    };
    for (size_t k = 0; k < G_N_ELEMENTS(cases); k++)
        assert_fails(froomfs("export", PROBE, source, cases[k][0], "out"), 1, cases[k][1]);
    assert_whole(export_view(PROBE, source, "lose=MpiCollectiveBegin,MpiCollectiveEnd"));
    assert_whole(export_view(PROBE, source, "retag=MpiSend,MpiIsend,MpiRecv,MpiIrecv"));

    source = make_trace("0: 10 +f; 11 collective_begin; 12 collective_end barrier; 13 -f\n"
                        "1: 10 +g; 11 collective_begin; 12 collective_end barrier; 13 -g");
    assert_fails(
        froomfs("export", PROBE, source, "lose=MpiCollectiveBegin,MpiCollectiveEnd,in:f", "out"), 1,
        "take no part");
}

TEST(wrong_use_is_refused)
{
    const char *source = make_trace("0: 10 +f; 2000000 -f");
    static const char *const cases[][2] = {
        {"sound=1ms,2ms/README", "\"2ms\" is one argument too many"},
        {"sound=soon/README", "soon"},
        {"sound=0/README", "longer than 0"},
        {"sound=1ns/traces/0.evt", "the limit is 1,000,000"},
        {"lose=Entry/README", "no kind of event \"Entry\""},
        {"hide=paradigm:odd/README", "odd"},
        {"hide=f,order:7/README", "needs an order"},
        {"frame/README", "needs a name"},
        {"report/racy.txt", "froomfs_shared is not for FROOMFS_PARALLEL"},
        {"report/pull.txt", "needs a location of the view"},
    };
    for (size_t k = 0; k < G_N_ELEMENTS(cases); k++)
        assert_fails(froomfs("cat", PROBE, source, cases[k][0]), 1, "probe.so", cases[k][1]);
}

TEST(parallel_callbacks_print_in_the_order_of_locations)
{
    const char *source = make_trace(CALLS), *leaves = "leaves 30@0 45@0 50@0 18@1 41@1 end\n";

    assert_text(cat_view(PROBE, source, "report/leaves.txt"), leaves);
    assert_text(cat_view(PROBE, source, "report/both.txt"), format("10@0 %s", leaves));
}

TEST(an_agent_reads_at_its_own_pace)
{
    assert_text(cat_view(PROBE, make_trace(CALLS), "report/pull.txt"),
                "10@0 15@1 15@1 18@1 20@0 40@1 40@0 41@1 \n30@0 45@0 50@0 18@1 41@1 = 5\n");
}

TEST(dropped_events_are_counted)
{
    const char *source = make_trace(CALLS);
    assert_text(cat_view(PROBE, source, "report/dropped.txt"), "0 0 ");
    assert_text(cat_view(PROBE, source, "number=f/hide=main/report/dropped.txt"), "2 0 ");
    assert_text(cat_view(PROBE, source, "alter=f/ranks=1/drop=other/report/dropped.txt"), "4 ");
    assert_text(cat_view(PROBE, source, "time=7ns..25ns/report/dropped.txt"), "4 3 ");
}

TEST_EACH(dropping_calls_equals_the_step_drop, 2 * ORDERS)
{
    Shape shape = random_shape((unsigned)i);
    shape.actions = 3000;
    shape.metrics = i % 2;
    const char *source = random_trace(shape);
    const char *step = format("hide=f[1-4],MPI_Send,order:%d", i % ORDERS);
    g_autoptr(Trace) actual = trace_read(export_view(PROBE, source, step));
    g_autoptr(Trace) expected = trace_read(export_view(source, "drop=f[1-4],MPI_Send"));
    assert_same_events(actual, expected);
}

TEST_EACH(a_plugin_that_only_watches_changes_nothing, corpus_count())
{
    const char *source = corpus_anchor(i);
    const Run *plain = froomfs("export", source, "source", "plain");
    const Run *watched =
        froomfs("export", PROBE, source, format("watch=order:%d", i % ORDERS), "watched");
    ck_assert_int_eq(watched->status, plain->status);
    if (!plain->status)
        assert_same_files("watched/traces", "plain/traces");
}

static void read_at_random(const char *path, const char *copy, GRand *random)
{
    size_t size;
    const char *expected = read_bytes(copy, &size);
    ck_assert_uint_gt(size, 3 << 18);
    for (int k = 0; k < 12; k++) {
        char part[1000];
        off_t offset = g_rand_int_range(random, 0, (int)(size - sizeof part));
        int file = open(path, O_RDONLY);
        ck_assert_int_eq(pread(file, part, sizeof part, offset), sizeof part);
        ck_assert_mem_eq(part, expected + offset, sizeof part);
        close(file);
    }
}

TEST_EACH(the_bytes_are_the_same_after_eviction, can_mount() * ORDERS)
{
    const char *source =
        random_trace((Shape){.seed = 5, .ranks = 2, .actions = 30000, .metrics = true});
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)i);
    const char *mount = mount_trace("--cache=0", "--threads=4", PROBE, source);
    const char *chains[] = {format("number=f*,order:%d/hide=f1,order:%d/time=5%%..", i, i),
                            format("sound=1%%,order:%d/hide=f2,order:%d", i, i)};
    for (size_t k = 0; k < G_N_ELEMENTS(chains); k++) {
        const char *copy = export_folder("--threads=1", PROBE, source, chains[k]);
        const char *view = format("%s/view/%s", mount, chains[k]);
        read_at_random(format("%s/traces/1.evt", view), format("%s/traces/1.evt", copy), random);
        assert_same_files(view, copy);
    }
    ck_assert_uint_gt(mount_status(mount, "cache_misses"), 0);
}
