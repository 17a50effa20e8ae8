/* The step whatif. */
#include "program.h"

typedef struct {
    const char *chain;
    Variant variant;
} Change;

static const Change changes[] = {
    {"whatif=compute,scale:0.5", {.scale = 0.5}},
    {"whatif=compute,scale:3", {.scale = 3}},
    {"whatif=compute,scale:4,ranks:1", {.scale = 4, .only_rank = 2}},
    {"whatif=compute,balance:all", {.balances_compute = true}},
    {"whatif=compute,work,balance:all", {.balances_compute = true, .balances_work = true}},
    {"whatif=halo,sync:none", {.frees_halo = true}},
    {"whatif=MPI_Barrier,sync:none", {.frees_barrier = true}},
    {"whatif=network:ideal", {.has_ideal_network = true}},
    {"whatif=compute,scale:2/whatif=network:ideal", {.scale = 2, .has_ideal_network = true}},
};

static void assert_no_skew(const char *anchor)
{
    assert_contains(cat_view(anchor, "report/check.txt"), "Nothing is broken.");
}

/* The time of each Enter and Leave, location by location. */
static GArray *call_times(const char *anchor)
{
    GArray *times = g_array_new(FALSE, FALSE, sizeof(double));
    g_auto(GStrv) statements = g_strsplit_set(events_of(anchor), ";:\n", -1);
    for (char **statement = statements; *statement; statement++) {
        char *rest;
        double time = g_ascii_strtod(*statement, &rest);
        if (g_str_has_prefix(rest, " +") || g_str_has_prefix(rest, " -"))
            g_array_append_val(times, time);
    }
    return times;
}

enum { SEEDS = 6 };

TEST_EACH(each_call_is_where_the_changed_program_has_it, G_N_ELEMENTS(changes) * SEEDS)
{
    Change change = changes[i / SEEDS];
    change.variant.seed = (unsigned)i;
    test_note("%s, seed %d", change.chain, i);
    const char *view = export_view(run_program((Variant){.seed = i}).anchor, change.chain);
    ProgramRun truth = run_program(change.variant);
    g_autoptr(GArray) predicted = call_times(view);
    g_autoptr(GArray) real = call_times(truth.anchor);
    ck_assert_uint_eq(predicted->len, real->len);
    ck_assert_uint_gt(real->len, 100);
    /* Only the rounding of a balanced round's factor is allowed for. */
    for (guint call = 0; call < real->len; call++)
        assert_near(g_array_index(predicted, double, call), g_array_index(real, double, call),
                    change.variant.balances_compute ? 10 : 0);
    assert_whole(view);
    assert_no_skew(view);
}

TEST_EACH(a_factor_of_one_changes_nothing, 12)
{
    const char *source = random_trace(random_shape(i));
    assert_text(events_of(export_view(source, "whatif=*,scale:1")), events_of(source));
}

TEST_EACH(nor_does_it_change_a_real_trace, corpus_count())
{
    const char *source = corpus_anchor(i);
    assert_same_files(format("%s/traces", export_folder(source, "whatif=*,scale:1")),
                      format("%s/traces", export_folder(source, "shift=0s")));
}

TEST_EACH(any_prediction_is_whole_and_without_skew, 40)
{
    const char *chain =
        random_chain(i,
                     WORDS("whatif=f{0-7},scale:0.{0-9}", "whatif=f*,scale:{2-9},ranks:{0-1}",
                           "whatif=MPI_*,scale:{0-3}", "whatif=f{0-7},balance:all",
                           "whatif=main,balance:all", "whatif=MPI_Wait,MPI_Bcast,sync:none",
                           "whatif=main,sync:none", "whatif=network:ideal"),
                     2);
    const char *view = export_view(random_trace(random_shape(i)), chain);
    assert_well_formed(view);
    assert_whole(view);
    assert_no_skew(view);
}

#define RECEIVE(enter, leave, from)                                                                \
    " " #enter " +MPI_Recv; " #leave " recv " #from "; " #leave " -MPI_Recv"
#define TEAM                                                                                       \
    "region wait paradigm=openmp role=implicit_barrier; comm team both\n"                          \
    "group threads type=comm_locations paradigm=openmp members=0,0.1\n"                            \
    "group both paradigm=openmp members=0,1\n"
#define DEVICE                                                                                     \
    "process gpu0 type=accelerator creator=rank0; location 0.1 type=gpu process=gpu0\n"            \
    "attribute correlation type=uint64; region k paradigm=cuda\n"                                  \
    "region cudaLaunchKernel paradigm=cuda role=wrapper\n"                                         \
    "region cudaDeviceSynchronize paradigm=cuda role=wrapper\n"                                    \
    "0: 10 +f; 50 -f; 50 +cudaLaunchKernel @correlation=1; 52 -; 60 +cudaDeviceSynchronize; 158 "  \
    "-\n"                                                                                          \
    "0.1: 55 +k @correlation=1; 155 -k"

static const struct {
    const char *source, *chain, *events;
} cases[] = {
    /* A buffered send does not wait for a receiver that becomes late. */
    {"0: 50 +MPI_Send; 50 send 1; 52 -; 1: 10 +f; 20 -f;" RECEIVE(20, 55, 0), "whatif=f,scale:10",
     "0: 50 +MPI_Send; 50 send 1; 52 -MPI_Send; 1: 10 +f; 110 -f;" RECEIVE(110, 115, 0)},
    /* It does where another send of its size has. */
    {"0: 1 +MPI_Send; 1 send 1; 7 -; 50 +MPI_Send; 50 send 1; 52 -\n"
     "1:" RECEIVE(5, 8, 0) "; 10 +f; 20 -f;" RECEIVE(20, 55, 0),
     "whatif=f,scale:10",
     "0: 1 +MPI_Send; 1 send 1; 7 -MPI_Send; 50 +MPI_Send; 50 send 1; 112 -MPI_Send\n"
     "1:" RECEIVE(5, 8, 0) "; 10 +f; 110 -f;" RECEIVE(110, 115, 0)},
    /* A send's record stays before the wait of its own call. */
    {"0: 20 +MPI_Sendrecv; 21 send 1; 25 recv 1; 26 -\n"
     "1: 10 +f; 20 -f; 20 +MPI_Sendrecv; 21 send 0; 25 recv 0; 26 -",
     "whatif=f,scale:3",
     "0: 20 +MPI_Sendrecv; 21 send 1; 45 recv 1; 46 -MPI_Sendrecv\n"
     "1: 10 +f; 40 -f; 40 +MPI_Sendrecv; 41 send 0; 45 recv 0; 46 -MPI_Sendrecv"},
    /* One that lies late in its call is taken back to its receive. */
    {"0: 10 +f; 20 -f; 20 +MPI_Send; 29 send 1; 30 -; 1:" RECEIVE(40, 42, 0), "whatif=f,scale:5",
     "0: 10 +f; 60 -f; 60 +MPI_Send; 62 send 1; 70 -MPI_Send; 1:" RECEIVE(40, 62, 0)},
    /* A message that would arrive before it is sent is left out. */
    {"0: 50 +MPI_Send; 50 send 1; 52 -; 1:" RECEIVE(20, 55, 0), "whatif=MPI_Recv,sync:none",
     "0: 50 +MPI_Send; 52 -MPI_Send; 1: 20 +MPI_Recv; 25 -MPI_Recv"},
    /* So is a message or collective that happens to be in order, or it would bind again. */
    {"0: 10 +MPI_Send; 10 send 1; 12 -; 1:" RECEIVE(20, 25, 0), "whatif=MPI_Recv,sync:none",
     "0: 10 +MPI_Send; 12 -MPI_Send; 1: 20 +MPI_Recv; 25 -MPI_Recv"},
    {"0: 10 +MPI_Barrier; 10 collective_begin; 12 collective_end barrier; 12 -\n"
     "1: 10 +MPI_Barrier; 10 collective_begin; 12 collective_end barrier; 12 -",
     "whatif=MPI_Barrier,sync:none",
     "0: 10 +MPI_Barrier; 12 -MPI_Barrier; 1: 10 +MPI_Barrier; 12 -MPI_Barrier"},
    /* Balancing goes by the work in a call, and not by its waiting. */
    {"0: 10 +f; 70 +MPI_Send; 70 send 1; 70 -; 70 -f; 1: 10 +f;" RECEIVE(30, 70, 0) "; 70 -f",
     "whatif=f,balance:all",
     "0: 10 +f; 50 +MPI_Send; 50 send 1; 50 -MPI_Send; 50 -f\n"
     "1: 10 +f;" RECEIVE(50, 50, 0) "; 50 -f"},
    /* What MPI calls back is balanced call by call. */
    {"0: 10 +MPI_Reduce; 10 +f; 20 -; 20 -; 20 +MPI_Reduce; 20 +f; 50 -; 50 -\n"
     "1: 10 +MPI_Reduce; 10 +f; 40 -; 40 -; 40 +MPI_Reduce; 40 +f; 50 -; 50 -",
     "whatif=MPI_Reduce,balance:all",
     "0: 10 +MPI_Reduce; 10 +f; 30 -f; 30 -MPI_Reduce\n"
     "30 +MPI_Reduce; 30 +f; 50 -f; 50 -MPI_Reduce\n"
     "1: 10 +MPI_Reduce; 10 +f; 30 -f; 30 -MPI_Reduce\n"
     "30 +MPI_Reduce; 30 +f; 50 -f; 50 -MPI_Reduce"},
    /* A recursion is scaled once, and the time in a record moves too. */
    {"0: 10 +f; 20 +f; 30 -f; 40 -f; 50 flush 60; 70 +g; 80 -g", "whatif=f,scale:2",
     "0: 10 +f; 30 +f; 50 -f; 70 -f; 80 flush 90; 100 +g; 110 -g"},
    /* Metrics go with their rank. */
    {"location 0.1 type=metric; 0: 10 +f; 50 -f; 0.1: 30 metric watts 1; 50 metric watts 2",
     "whatif=f,scale:0.5", "0: 10 +f; 30 -f; 0.1: 20 metric watts 1; 30 metric watts 2"},
    /* A worker starts when it is forked, and the rounds of threads are balanced. */
    {TEAM "0: 10 +f; 90 -f; 100 fork 2; 101 team_begin team; 101 +g; 111 -g; 111 +wait; 153 -wait\n"
          "153 team_end team; 154 join\n"
          "0.1: 101 team_begin team; 101 +g; 151 -g; 151 +wait; 153 -wait; 153 team_end team",
     "whatif=f,scale:0/whatif=g,balance:all",
     "0: 10 +f; 10 -f; 20 fork 2; 21 team_begin team; 21 +g; 51 -g; 51 +wait; 53 -wait\n"
     "53 team_end team; 54 join\n"
     "0.1: 21 team_begin team; 21 +g; 51 -g; 51 +wait; 53 -wait; 53 team_end team"},
    /* The host waits for a kernel, and a kernel for its launch. */
    {DEVICE, "whatif=k,scale:0.5/whatif=f,scale:0.5",
     "0: 10 +f; 30 -f; 30 +cudaLaunchKernel @correlation=1; 32 -cudaLaunchKernel\n"
     "40 +cudaDeviceSynchronize; 88 -cudaDeviceSynchronize; 0.1: 35 +k @correlation=1; 85 -k"},
};

TEST_EACH(small_cases, G_N_ELEMENTS(cases))
{
    assert_view(cases[i].source, cases[i].chain, cases[i].events);
}

TEST(markers_and_the_clock_move_too)
{
    const char *view =
        assert_view("marker 50 done scope=location of=0; 0: 10 +f; 50 -f; 60 +g; 70 -g",
                    "whatif=f,scale:0.25", "0: 10 +f; 20 -f; 30 +g; 40 -g");
    assert_contains(definitions_of(view, "marker"), "marker 20 done");
    assert_contains(definitions_of(view, "clock"), "length=30");
}

static const struct {
    const char *source, *warning;
} doubts[] = {
    {"0: 10 +MPI_Send; 10 send 1; 50 -MPI_Send; 1: 10 +MPI_Recv; 60 -MPI_Recv",
     "90 ns of communication cannot be replayed"},
    {"0: 70 +MPI_Send; 70 send 1; 70 -MPI_Send; 1:" RECEIVE(10, 60, 0), "The clocks disagree"},
    {"0:" RECEIVE(10, 50, 1) "; 50 +MPI_Send; 50 send 1; 50 -MPI_Send\n"
                             "1:" RECEIVE(10, 50, 0) "; 50 +MPI_Send; 50 send 0; 50 -MPI_Send",
     "in a cycle of dependencies"},
};

TEST_EACH(nothing_is_predicted_from_what_cannot_be_judged, G_N_ELEMENTS(doubts))
{
    const char *source = make_trace(doubts[i].source);
    assert_text(events_of(export_view(source, "whatif=network:ideal")), events_of(source));
    assert_contains(
        report_sentences(read_report(source, "whatif=network:ideal/report/summary"), "warnings"),
        doubts[i].warning);
    Json *efficiency = read_report(source, "report/efficiency");
    assert_contains(report_sentences(efficiency, "warnings"), doubts[i].warning);
    assert_text(cell_text(json_member(efficiency, "facts"), "ideal_runtime_s"), "-");
    assert_text(cell_text(json_member(efficiency, "facts"), "transfer"), "-");
}

TEST(likely_mistakes_are_warned_of)
{
    const char *source = make_trace("0: 10 +f; 20 -f; 20 +f; 30 -f; 1: 10 +f; 20 -f");
    assert_contains(cat_view(source, "whatif=f,balance:all/report/summary.txt"), "more of these");
    assert_contains(cat_view(source, "whatif=f,scale:2,ranks:7/report/summary.txt"), "No rank");
    assert_contains(cat_view(source, "whatif=g,scale:2/report/summary.txt"), "Warning: whatif=g");
}

TEST(a_window_of_a_long_prediction_is_part_of_it)
{
    const char *source = random_trace((Shape){.seed = 1, .ranks = 2, .actions = 15000});
    const char *chain = "whatif=f[0-3],scale:2/whatif=MPI_Barrier,sync:none";
    assert_text(events_of(export_view(source, format("%s/time=80%%..81%%", chain))),
                events_of(export_view(export_view(source, chain), "time=80%..81%")));
}

static const struct {
    const char *step, *message;
} refusals[] = {
    {"whatif=f", "give one of"},
    {"whatif=f,scale:2,sync:none", "give one of"},
    {"whatif=scale:2", "the regions are missing"},
    {"whatif=f,network:ideal", "takes no regions"},
    {"whatif=f,balance:all,ranks:1", "goes only with"},
    {"whatif=f,sync:all", "write sync:none"},
    {"whatif=f,scale:-1", "not a factor"},
};

TEST_EACH(bad_arguments_are_refused, G_N_ELEMENTS(refusals))
{
    assert_fails(froomfs("export", make_trace("0: 10 +f; 20 -f"), refusals[i].step, "out"), 2,
                 refusals[i].message);
}

TEST(times_that_would_overflow_are_refused)
{
    assert_fails(froomfs("export", make_trace("0: 10 +f; 100000000000000 -f"),
                         "whatif=f,scale:1000000", "out"),
                 1, "64 bits");
}

/* findings plays one script for all its cases, and the step plays its own as it is written. */
TEST_EACH(findings_and_the_step_agree, 4)
{
    const char *source = run_program((Variant){.seed = i}).anchor;
    Json *findings = read_report(source, "report/findings");
    double length = report_fact(read_report(source, "report/critical"), "length_ns");
    unsigned compared = 0;
    for (Json *const *row = report_table(findings, "findings"); *row; row++) {
        const char *step = cell_text(*row, "mended");
        if (!g_str_has_prefix(step, "whatif="))
            continue;
        test_note("%s", step);
        Json *mended = read_report(source, format("%s/report/critical", step));
        assert_near(length - report_fact(mended, "length_ns"), cell_number(*row, "gain_ns"), 1);
        compared++;
    }
    ck_assert_uint_gt(compared, 0);
}

TEST(a_small_cache_gives_the_same_trace)
{
    const char *source = random_trace((Shape){.seed = 2, .ranks = 2, .actions = 15000});
    const char *chain = "whatif=f*,balance:all";
    assert_same_files(format("%s/traces", export_folder("--cache=0", source, chain)),
                      format("%s/traces", export_folder(source, chain)));
}
