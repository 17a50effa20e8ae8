/* The oracle must be right before it can judge. */
#include "support.h"

static const char events[] =
    "0: 10 +main; 20 +MPI_Send; 21 send 1 tag=7 bytes=64; 22 -MPI_Send; 90 -main\n"
    "0.1: 30 metric cycles+watts 100,1.5; 30 +'a, \\033b' @note=hello @size=3; 40 -'a, \\033b'\n"
    "1: 5 program_begin app arguments=-n,'a b'; 25 recv 0 tag=7 bytes=64; 30 sample main/solve; "
    "95 program_end status=-1\n"
    "2:\n";

TEST_EACH(events_read_back_as_written, 2)
{
    const char *anchor = make_trace(format(
        "archive mapped=%d; attribute note type=string; member watts type=double\n%s", i, events));

    assert_text(events_of(anchor), events);
    assert_well_formed(anchor);
    assert_whole(anchor);
    assert_python_reads(anchor);
}

TEST(otf2_print_sees_what_the_notation_means)
{
    const char *printed = assert_succeeds(run(
        "otf2-print", make_trace("comm pair 2,0; 0: 21 send 0 comm=pair tag=7 bytes=64; 1:; 2:")));

    assert_matches(printed, "^MPI_SEND +0 +21 +Receiver: 0 \\(\"thread2.0\" <2>\\), "
                            "Communicator: \"pair\" <1>, Tag: 7, Length: 64$");
}

TEST(definitions_read_back_as_written)
{
    static const char *const lines[] = {
        "region solve role=loop file=solver.c begin=3",
        "comm alone self",
        "intercomm bridge 0 1",
        "process gpu0 type=accelerator creator=rank0",
        "location 0.1 type=gpu process=gpu0",
        "instance watts@1 node node0",
        "context main/solve source=solver.c:12",
        "marker 15 duration=5 phase scope=location of=1 text='begins here'",
        "clock resolution=1000 start=0 length=50",
        NULL};
    const char *anchor =
        make_trace(format("0:; 1:; %s", (char *)test_keep(g_strjoinv(";", (char **)lines))));

    for (const char *const *line = lines; *line; line++)
        assert_contains(format("\n%s", definitions_of(anchor, NULL)), format("\n%s\n", *line));
    assert_well_formed(anchor);
}

TEST(shorthands_and_offsets)
{
    assert_events(make_trace("0: +a; +b; -; 10 -\n"
                             "1: 600 +a; 1000 -a; offset 1 0 -500; offset 1 1000 -400"),
                  "0: 1 +a; 2 +b; 3 -b; 10 -a; 1: 160 +a; 600 -a");
}

static const struct {
    const char *trace;
    Defect sort;
} broken[] = {
    {"0: +a; +b; -a; -a", UNBALANCED_CALLS},
    {"0: 1 send 1; 1:", UNMATCHED_MESSAGES},
    {"comm c 1,0; 0: 1 send 0 comm=c; 2 send 0 comm=c; 1: 3 recv 1 comm=c", UNMATCHED_MESSAGES},
    {"0: 1 irecv_request 4", UNPAIRED_REQUESTS},
    {"0: 1 collective_begin; 2 collective_end barrier; 1:", PARTIAL_COLLECTIVES},
    {"0: 1 fork 2", UNPAIRED_OTHERS},
};

TEST_EACH(defects_are_found, G_N_ELEMENTS(broken))
{
    g_autoptr(Trace) trace = trace_parse(broken[i].trace);
    Defects found = trace_defects(trace);

    for (Defect sort = 0; sort < DEFECT_SORTS; sort++)
        ck_assert_uint_eq(found.count[sort], sort == broken[i].sort);
}

TEST_EACH(random_traces_are_well_formed_and_whole, 8)
{
    Shape shape = random_shape(i);
    const char *anchor = random_trace(shape);

    assert_well_formed(anchor);
    assert_whole(anchor);
    shape.mapped = !shape.mapped;
    g_autoptr(Trace) one = trace_read(anchor);
    g_autoptr(Trace) other = trace_read(random_trace(shape));
    assert_same_events(one, other);
    assert_keeps_definitions(one, other);
}

TEST(many_actions_fill_several_chunks)
{
    const char *anchor = random_trace((Shape){.ranks = 2, .actions = 30000});

    ck_assert_uint_gt(file_size(archive_file(anchor, 1, "evt")), 2UL * 262144);
}
