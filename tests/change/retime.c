/* shift, scale and align. */
#include "../support/support.h"

static const char pair[] = "0: 100 +main; 110 +init; 120 -init; 130 flush 135; 200 -main\n"
                           "1: 105 +main; 140 +init; 150 -init; 190 -main";

static const struct {
    const char *chain, *events, *clock;
} moves[] = {
    {"shift=0", pair, "clock start=100 length=100"},
    {"scale=1.0", pair, "clock start=100 length=100"},
    {"shift=7ns/shift=-7ns", pair, "clock start=100 length=100"},
    {"scale=3/scale=0.333333333333", pair, "clock start=100 length=100"},
    {"shift=-100ns",
     "0: 0 +main; 10 +init; 20 -init; 30 flush 35; 100 -main\n"
     "1: 5 +main; 40 +init; 50 -init; 90 -main",
     "clock start=0 length=100"},
    {"shift=zero",
     "0: 0 +main; 10 +init; 20 -init; 30 flush 35; 100 -main\n"
     "1: 5 +main; 40 +init; 50 -init; 90 -main",
     "clock start=0 length=100"},
    {"shift=10%",
     "0: 110 +main; 120 +init; 130 -init; 140 flush 145; 210 -main\n"
     "1: 115 +main; 150 +init; 160 -init; 200 -main",
     "clock start=110 length=100"},
    {"shift=20ns,locations:thread0.*",
     "0: 120 +main; 130 +init; 140 -init; 150 flush 155; 220 -main\n"
     "1: 105 +main; 140 +init; 150 -init; 190 -main",
     "clock start=105 length=115"},
    {"shift=-125ns,ranks:1",
     "0: 120 +main; 130 +init; 140 -init; 150 flush 155; 220 -main\n"
     "1: 0 +main; 35 +init; 45 -init; 85 -main",
     "clock start=0 length=220"},
    {"scale=2",
     "0: 100 +main; 120 +init; 140 -init; 160 flush 170; 300 -main\n"
     "1: 110 +main; 180 +init; 200 -init; 280 -main",
     "clock start=100 length=200"},
    {"scale=0.1",
     "0: 100 +main; 101 +init; 102 -init; 103 flush 104; 110 -main\n"
     "1: 101 +main; 104 +init; 105 -init; 109 -main",
     "clock start=100 length=10"},
    {"align=init",
     "0: 130 +main; 140 +init; 150 -init; 160 flush 165; 230 -main\n"
     "1: 105 +main; 140 +init; 150 -init; 190 -main",
     "clock start=105 length=125"},
    {"drop=main/align=init", "0: 140 +init; 150 -init; 160 flush 165; 1: 140 +init; 150 -init",
     "clock start=130 length=80"},
};

TEST_EACH(events_and_the_clock_move, G_N_ELEMENTS(moves))
{
    test_note("%s", moves[i].chain);
    assert_definitions(assert_view(pair, moves[i].chain, moves[i].events), "clock", moves[i].clock);
}

TEST(the_date_follows_the_first_event)
{
    const char *source = make_trace(format("clock date=5000; %s", pair));

    assert_contains(definitions_of(export_view(source, "shift=30ns"), "clock"), "date=5030");
    assert_contains(definitions_of(export_view(source, "scale=9"), "clock"), "date=5000");
    assert_contains(definitions_of(export_view(source, "shift=-125ns,ranks:1"), "clock"),
                    "date=4880");
}

TEST(zero_keeps_the_date_and_moves_everything)
{
    const char *source = make_trace(format("clock date=5000; %s", pair));

    assert_definitions(export_view(source, "shift=zero"), "clock",
                       "clock start=0 length=100 date=5000");
    assert_fails(froomfs("export", source, "shift=zero,ranks:1", "out"), 2, "whole clock");
}

TEST(markers_move_with_their_scope)
{
    const char *source =
        make_trace(format("%s; process rank1 node=node1; marker 110 all duration=4\n"
                          "marker 120 own scope=location of=1\n"
                          "marker 130 host scope=node of=node1\n"
                          "marker 140 other scope=location of=0",
                          pair));

    assert_definitions(export_view(source, "shift=5ns,ranks:1"), "marker",
                       "marker 110 duration=4 all; marker 125 own scope=location of=1\n"
                       "marker 135 host scope=node of=node1; marker 140 other scope=location");
    assert_contains(definitions_of(export_view(source, "scale=2"), "marker"),
                    "marker 120 duration=8 all");
}

static const struct {
    const char *chain;
    int status;
    const char *words;
} refusals[] = {
    {"shift=-101ns", 1, "starts 100 ns after zero"},
    {"shift=1s,locations:nobody", 1, "no location is chosen"},
    {"shift=2e10s", 1, "64 bits"},
    {"shift=1e6s/shift=1e6s,ranks:0/scale=1e6", 1, "64 bits"},
    {"shift=soon", 2, "not a time"},
    {"scale=0", 2, "not a factor"},
    {"scale=-2", 2, "not a factor"},
    {"scale=2s", 2, "not a factor"},
    {"align=nothing", 1, "no region matches"},
    {"drop=init/align=init", 1, "no process completes"},
};

TEST_EACH(what_cannot_be_done_is_refused, G_N_ELEMENTS(refusals))
{
    test_note("%s", refusals[i].chain);
    assert_fails(froomfs("export", make_trace(pair), refusals[i].chain, "out"), refusals[i].status,
                 refusals[i].words);
    ck_assert(!file_exists("out"));
}

TEST(align_joins_ranks_that_share_no_epoch)
{
    const char *view = assert_view("0: 10 +init; 20 -init; 30 +f; 40 -f\n"
                                   "1: 18000000000000000005 +init; 18000000000000000020 -init",
                                   "align=init",
                                   "0: 18000000000000000010 +init; 18000000000000000020 -init\n"
                                   "18000000000000000030 +f; 18000000000000000040 -f\n"
                                   "1: 18000000000000000005 +init; 18000000000000000020 -init");

    assert_definitions(view, "clock", "clock start=18000000000000000005 length=35");
}

TEST(align_takes_the_first_call_of_a_process_and_moves_all_of_it)
{
    assert_view(
        "process gpu0 type=accelerator creator=rank0; location 0.2 type=gpu process=gpu0\n"
        "0: 15 +f; 16 -f; 0.1: 10 +f; 11 +f; 12 -f; 20 -f; 21 +f; 22 -f; 0.2: 30 +k; 31 -k\n"
        "1: 40 +f; 50 -f; 2: 5 +g; 6 -g; 7 +f",
        "align=f",
        "0: 45 +f; 46 -f; 0.1: 40 +f; 41 +f; 42 -f; 50 -f; 51 +f; 52 -f; 0.2: 60 +k; 61 -k\n"
        "1: 40 +f; 50 -f; 2: 5 +g; 6 -g; 7 +f");
}

/* The end of the first call of MPI_Barrier, or 0. */
static uint64_t first_barrier(const Trace *trace, const Location *location)
{
    for (unsigned e = 0; e < location->events->len; e++) {
        const Record *event = location->events->pdata[e];
        if (event->kind == KIND_Leave &&
            g_str_equal(trace_name(trace, TYPE_REGION, event->field[0]), "MPI_Barrier"))
            return event->time;
    }
    return 0;
}

TEST_EACH(a_chain_of_moves_equals_plain_arithmetic, 8)
{
    Shape shape = random_shape((unsigned)i);
    shape.actions = i ? 200 : 5000;
    const char *source = random_trace(shape);
    g_autoptr(Trace) expected = trace_read(source);
    uint64_t first, last, thousandths = 1 + (uint64_t)i * 731, ends[8] = {0}, latest = 0;

    ck_assert(trace_span(expected, &first, &last));
    for (unsigned rank = 0; rank < shape.ranks; rank++) {
        ends[rank] = first_barrier(expected, trace_location(expected, rank));
        ends[rank] = first + ((ends[rank] - first) * thousandths + 500) / 1000;
        latest = MAX(latest, ends[rank]);
    }
    for (unsigned l = 0; l < expected->locations->len; l++) {
        const Location *location = expected->locations->pdata[l];
        uint32_t rank = (uint32_t)location->id;
        for (unsigned e = 0; e < location->events->len; e++) {
            Record *event = location->events->pdata[e];
            event->time = first + ((event->time - first) * thousandths + 500) / 1000 + latest -
                          ends[rank] + (rank == 1 ? 17 : 0);
        }
    }
    const char *view = export_view(
        source, format("scale=%ue-3/align=MPI_Barrier/shift=17ns,ranks:1", (unsigned)thousandths));
    g_autoptr(Trace) actual = trace_read(view);

    assert_same_events(actual, expected);
    assert_well_formed(view);
}
