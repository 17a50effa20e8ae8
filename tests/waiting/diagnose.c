/* The step diagnose. */
#include "../support/support.h"

#define ON(time) #time " metric critical_path 1;"
#define OFF(time) #time " metric critical_path 0;"
#define SENDER "1: 10 +work; 100 -; 100 +MPI_Send; 100 send 0; 101 -;"
#define LATE_SENDER "0: 10 +MPI_Recv; 110 recv 1; 110 -;" SENDER

TEST(a_wait_is_a_call_and_the_critical_path_a_metric)
{
    const char *view =
        assert_view(LATE_SENDER, "fixed/diagnosed",
                    "0: 10 +MPI_Recv;" OFF(10) "10 +late_sender;" ON(100) "100 -late_sender;" OFF(
                        110) "110 recv 1; 110 -MPI_Recv\n"
                             "1: 10 +work;" ON(10)
                                 OFF(100) "100 -work; 100 +MPI_Send; 100 send 0; 101 -MPI_Send");
    assert_matches(definitions_of(view, "group"), "Waiting.* members=late_sender");
    assert_events(export_view(view, "diagnose"), events_of(view));
}

/* clang-format off */
static const struct {
    const char *what, *source, *cut, *events; /* of location 0, without the metric */
} cases[] = {
    {"a call within the wait splits it",
     "0: 10 +MPI_Recv; 30 +poll; 40 -; 110 recv 1; 110 -;" SENDER, "source",
     "10 +MPI_Recv; 10 +late_sender; 30 -late_sender; 30 +poll; 30 +late_sender; 40 -late_sender;"
     "40 -poll; 40 +late_sender; 100 -late_sender; 110 recv 1; 110 -MPI_Recv"},
    {"a record does not",
     "0: 10 +MPI_Barrier; 12 collective_begin; 60 collective_end barrier; 61 -;"
     "1: 50 +MPI_Barrier; 52 collective_begin; 60 collective_end barrier; 61 -", "source",
     "10 +MPI_Barrier; 10 +wait_at_barrier; 12 collective_begin; 50 -wait_at_barrier;"
     "60 collective_end barrier; 61 -MPI_Barrier"},
    {"a window has its part, though the send lies outside", LATE_SENDER, "time=20ns..50ns",
     "30 +MPI_Recv; 30 +late_sender; 60 -late_sender; 60 -MPI_Recv"},
    {"so has a rank whose partner is left out", LATE_SENDER, "ranks=0",
     "10 +MPI_Recv; 10 +late_sender; 100 -late_sender; 110 -MPI_Recv"},
    {"a function of the same name stays what it is",
     "0: 5 +late_sender; 10 +MPI_Recv; 110 recv 1; 110 -; 120 -;" SENDER, "source",
     "5 +late_sender; 10 +MPI_Recv; 10 +late_sender; 100 -late_sender; 110 recv 1; 110 -MPI_Recv;"
     "120 -late_sender"},
    {"a thread does not wait while it runs a task",
     "group threads type=comm_locations paradigm=openmp members=0;"
     "group alone paradigm=openmp members=0; comm team alone;"
     "region wait paradigm=openmp role=task_wait;"
     "0: 5 task_create team 0 1; 10 +wait; 20 task_switch team 0 1; 20 +job; 50 -job;"
     "50 task_complete team 0 1; 50 task_switch team 0 0; 70 -wait", "source",
     "5 task_create team 0 1; 10 +wait; 10 +wait_at_taskwait; 20 -wait_at_taskwait;"
     "20 task_switch team 0 1; 20 +job; 50 -job; 50 task_complete team 0 1; 50 task_switch team 0 0;"
     "50 +wait_at_taskwait; 70 -wait_at_taskwait; 70 -wait"},
};
/* clang-format on */

/* The exclusive time of the regions of this name, by libotf2 and a plain stack. */
static double time_in(const Trace *trace, const char *name)
{
    uint64_t ticks = 0;
    for (unsigned l = 0; l < trace->locations->len; l++) {
        const GPtrArray *events = ((Location *)trace->locations->pdata[l])->events;
        for (unsigned e = 0; e < events->len; e++) {
            const Record *event = events->pdata[e];
            if ((event->kind == KIND_Enter || event->kind == KIND_Leave) &&
                g_str_equal(trace_name(trace, TYPE_REGION, event->field[0]), name))
                ticks += event->kind == KIND_Leave ? event->time : -event->time;
        }
    }
    return (double)ticks;
}

static void assert_waits_are_calls(const char *source, const char *cut)
{
    g_autoptr(Trace) trace = trace_read(export_view(source, format("%s/diagnose", cut)));
    Json *waits = read_report(source, format("%s/report/waits", cut));
    for (Json *const *row = report_table(waits, "causes"); *row; row++)
        assert_near(time_in(trace, cell_text(*row, "cause")), cell_number(*row, "waiting_ns"), 0);
}

TEST_EACH(calls_nest, G_N_ELEMENTS(cases))
{
    test_note("%s", cases[i].what);
    const char *source = make_trace(cases[i].source);
    const char *view = export_view(source, format("%s/diagnose/dropevents=metric", cases[i].cut));
    assert_well_formed(view);
    assert_statements_at(__FILE__, __LINE__, location_events(view, "0"), cases[i].events);
    assert_text(report_rows(read_report(view, "report/waits"), "paths", "path cause waiting_ns"),
                report_rows(read_report(export_view(source, cases[i].cut), "report/waits"), "paths",
                            "path cause waiting_ns"));
}

TEST(no_event_is_parted_from_its_sample)
{
    const char *view = export_view(
        make_trace(
            "0: 10 metric cycles 1; 10 +MPI_Recv; 100 recv 1; 100 metric cycles 5; 100 -;" SENDER),
        "diagnose");
    assert_statements_at(
        __FILE__, __LINE__, location_events(view, "0"),
        "10 metric cycles 1; 10 +MPI_Recv;" OFF(10) "10 +late_sender; 100 -late_sender; 100 recv "
                                                    "1; 100 metric cycles 5; 100 -MPI_Recv");
    assert_matches(definitions_of(view, "metric"), "^metric cycles occurrence=synchronous$");
}

TEST(a_trace_of_calling_contexts_gets_no_plain_call)
{
    const char *source = make_trace(
        "0: 10 context_enter main/MPI_Recv unwind=3; 110 recv 1; 110 context_leave main/MPI_Recv;"
        "1: 100 context_enter main/MPI_Send unwind=3; 100 send 0; 101 context_leave main/MPI_Send");
    const char *view = export_view(source, "diagnose");
    assert_well_formed(view);
    assert_whole(view);
    assert_matches(
        location_events(view, "0"),
        "10 context_enter main/MPI_Recv/late_sender.*100 context_leave main/MPI_Recv/late_sender");
    assert_lacks(events_of(view), "+");
}

TEST(the_host_waits_for_its_device)
{
    const char *source = make_trace(
        "process gpu0 type=accelerator creator=rank0; location 0.1 type=gpu process=gpu0;"
        "region kernel paradigm=cuda; region cudaDeviceSynchronize paradigm=cuda role=wrapper;"
        "0: 10 +main; 30 +cudaDeviceSynchronize; 95 -; 100 -; 0.1: 20 +kernel; 90 -");
    const char *view = export_view(source, "diagnose");
    assert_matches(location_events(view, "0"), "30 \\+wait_at_device;.* 90 -wait_at_device");
    assert_contains(location_events(view, "0.1"), ON(20) " " OFF(90));
}

TEST(samples_do_not_change_why_a_device_is_idle)
{
    const char *source = make_trace(
        "process gpu0 type=accelerator creator=rank0; location 0.1 type=gpu process=gpu0;"
        "region kernel paradigm=cuda;"
        "0: 10 +main; 30 +read; 50 metric cycles 1; 50 -; 100 -; 0.1: 20 +kernel; 30 -; 60 "
        "+kernel; 90 -");
    assert_text(report_rows(read_report(source, "diagnose/report/gpu"), "idle", "region idle_ns"),
                "read 20\nmain 10\n");
}

TEST(findings_are_markers_that_follow_later_steps)
{
#define RANK(rank, end)                                                                            \
#rank ": 1000 +solve;" #end " -;" #end " +MPI_Barrier;" #end                                   \
          " collective_begin; 9000 collective_end barrier; 9000 -;"
    const char *source = make_trace("marker 2000 own;" RANK(0, 3000) RANK(1, 9000));
    const char *markers = definitions_of(export_view(source, "diagnose"), "marker");
    assert_contains(markers, "marker 2000 own");
    assert_matches(markers,
                   "^marker 1000 duration=8000 imbalance scope=location of=1 text='Finding 1: "
                   "imbalance in solve. Mending it would gain 3.00 us \\(37.5%\\).'$");
    assert_matches(definitions_of(export_view(source, "diagnose/ranks=1/time=4us.."), "marker"),
                   "^marker 5000 duration=4000 imbalance scope=location text=");
}

static double time_on_path(const Trace *trace)
{
    uint64_t ticks = 0;
    for (unsigned l = 0; l < trace->locations->len; l++) {
        const GPtrArray *events = ((Location *)trace->locations->pdata[l])->events;
        uint64_t is_on = 0;
        for (unsigned e = 0; e < events->len; e++) {
            const Record *event = events->pdata[e];
            ticks += is_on ? event->time - ((Record *)events->pdata[e - 1])->time : 0;
            is_on = event->kind == KIND_Metric ? event->field[2] : is_on;
        }
    }
    return (double)ticks;
}

TEST_EACH(random_traces_stay_whole_and_agree_with_their_reports, 6)
{
    Shape shape = random_shape(i);
    shape.metrics = i == 5;
    const char *source = random_trace(shape), *view = export_view(source, "diagnose");
    assert_well_formed(view);
    assert_whole(view);
    assert_whole(export_view(source, "diagnose/time=30%..60%"));
    assert_waits_are_calls(source,
                           WORDS("source", "time=30%..60%", "ranks=1", "within=MPI_Recv")[i % 4]);
    for (const char *const *name = WORDS("check", "waits", "causes", "efficiency"); *name; name++)
        assert_text(cat_view(view, format("report/%s.json", *name)),
                    cat_view(source, format("report/%s.json", *name)));
    if (shape.metrics)
        return;
    assert_events(export_view(source, "diagnose/dropevents=metric/drop=late_*,early_*,wait_at_*"),
                  events_of(source));
    g_autoptr(Trace) middle = trace_read(export_view(source, "time=30%..60%/diagnose"));
    assert_near(time_on_path(middle),
                report_fact(read_report(source, "time=30%..60%/report/critical"), "length_ns"), 0);
}

MOUNT_TEST(a_mount_makes_the_same_bytes_from_checkpoints)
{
    const char *source = random_trace((Shape){.seed = 1, .ranks = 2, .actions = 20000});
    const char *mount = mount_trace("--cache=0", source);
    assert_same_files(format("%s/fixed/diagnosed", mount), export_folder(source, "diagnosed"));
}

TEST(the_calls_of_waits_hide_no_unjudged_time)
{
    const char *source =
        make_trace("0: 5 +MPI_Wait; 10 -; 10 +MPI_Recv; 110 recv 1; 110 -;" SENDER);
    assert_near(report_fact(read_report(source, "diagnose/report/waits"), "unjudged_ns"), 5, 0);
    assert_near(report_fact(read_report(source, "diagnose/report/efficiency"), "unreplayed_ns"), 5,
                0);
}
