/* depth, collapse, longer and throttle, against values worked out by hand. */
#include "../support/support.h"

/* The calls last 100 (main), 50, 20, 5, 10 and 0 ns. */
static const char nested[] = "0: 10 +main; 20 +a; 30 +b; 35 +a; 40 -a; 50 -b; 70 -a; 80 +b; 90 -b\n"
                             "95 +c; 95 -c; 110 -main";
static const char two_levels[] = "0: 10 +main; 20 +a; 70 -a; 80 +b; 90 -b; 95 +c; 95 -c; 110 -main";

/* Task 1 is suspended in g while task 2 runs. */
#define TASKS "comm team self\n0: 10 +main; 11 task_switch team 0 1; "
static const char tasks[] =
    TASKS "12 +f; 13 +g; 14 task_switch team 0 2; 15 parameter_int n 1; 16 +g\n"
          "17 parameter_int n 2; 18 -g; 19 task_switch team 0 1; 20 parameter_int n 3; 21 -g\n"
          "22 -f; 23 task_switch team 0 0; 30 -main";

/* A stray Leave, a missed return of b, and a call that never ends. */
static const char broken[] = "0: 5 -x; 10 +main; 20 +a; 21 +b; 22 -a; 30 +c; 31 -c; 40 +d";

/* f lasts 4, 2, 2, 30 and 1 ns, so its mean is 4, 3, 2.67, 9.5 and 7.8. */
#define F2 "0: 10 +f; 14 -f; 20 +f; 22 -f"
#define F3 F2 "; 30 +f; 32 -f"
#define F5 F3 "; 40 +f; 70 -f; 80 +f; 81 -f"

static const struct {
    const char *source, *chain, *events;
} cases[] = {
    {nested, "depth=1", "0: 10 +main; 110 -main"},
    {nested, "depth=2", two_levels},
    {nested, "depth=3",
     "0: 10 +main; 20 +a; 30 +b; 50 -b; 70 -a; 80 +b; 90 -b; 95 +c; 95 -c; 110 -main"},
    {nested, "depth=4", nested},
    {nested, "depth=4294967296", nested},
    {nested, "drop=main/depth=1", "0: 20 +a; 70 -a; 80 +b; 90 -b; 95 +c; 95 -c"},

    {nested, "collapse=main", "0: 10 +main; 110 -main"},
    {nested, "collapse=a", two_levels},
    {nested, "collapse=not:main", two_levels},
    {nested, "collapse=b",
     "0: 10 +main; 20 +a; 30 +b; 50 -b; 70 -a; 80 +b; 90 -b; 95 +c; 95 -c; 110 -main"},
    {nested, "collapse=c,nothing", nested},

    {nested, "longer=0", nested},
    {nested, "longer=0.1ns",
     "0: 10 +main; 20 +a; 30 +b; 35 +a; 40 -a; 50 -b; 70 -a; 80 +b; 90 -b; 110 -main"},
    {nested, "longer=5ns",
     "0: 10 +main; 20 +a; 30 +b; 35 +a; 40 -a; 50 -b; 70 -a; 80 +b; 90 -b; 110 -main"},
    {nested, "longer=6ns", "0: 10 +main; 20 +a; 30 +b; 50 -b; 70 -a; 80 +b; 90 -b; 110 -main"},
    {nested, "longer=10ns", "0: 10 +main; 20 +a; 30 +b; 50 -b; 70 -a; 80 +b; 90 -b; 110 -main"},
    {nested, "longer=11ns", "0: 10 +main; 20 +a; 30 +b; 50 -b; 70 -a; 110 -main"},
    {nested, "longer=20ns", "0: 10 +main; 20 +a; 30 +b; 50 -b; 70 -a; 110 -main"},
    {nested, "longer=21ns", "0: 10 +main; 20 +a; 70 -a; 110 -main"},
    {nested, "longer=50%", "0: 10 +main; 20 +a; 70 -a; 110 -main"},
    {nested, "longer=51%", "0: 10 +main; 110 -main"},
    {nested, "longer=100ns", "0: 10 +main; 110 -main"},
    {nested, "longer=101ns", "0:"},
    {nested, "longer=1000000h", "0:"},
    {nested, "time=25ns..45ns/longer=16ns", "0: 35 +main; 35 +a; 55 -a; 55 -main"},

    {tasks, "depth=2",
     TASKS "12 +f; 14 task_switch team 0 2; 15 parameter_int n 1; 16 +g\n"
           "17 parameter_int n 2; 18 -g; 19 task_switch team 0 1; 22 -f; 23 task_switch team 0 0; "
           "30 -main"},
    {tasks, "collapse=f",
     TASKS "12 +f; 14 task_switch team 0 2; 15 parameter_int n 1; 16 +g\n"
           "17 parameter_int n 2; 18 -g; 19 task_switch team 0 1; 22 -f; 23 task_switch team 0 0; "
           "30 -main"},
    {tasks, "longer=3ns",
     TASKS "12 +f; 13 +g; 14 task_switch team 0 2; 15 parameter_int n 1\n"
           "19 task_switch team 0 1; 20 parameter_int n 3; 21 -g; 22 -f; 23 task_switch team 0 0; "
           "30 -main"},
    {tasks, "keep=main,f",
     TASKS "12 +f; 14 task_switch team 0 2; 15 parameter_int n 1\n"
           "19 task_switch team 0 1; 22 -f; 23 task_switch team 0 0; 30 -main"},
    /* A task's Leave does not end the thread's call of the same region. */
    {TASKS "12 -main; 13 task_switch team 0 0; 14 +f; 15 -f; 16 -main", "depth=1",
     TASKS "12 -main; 13 task_switch team 0 0; 16 -main"},

    {broken, "depth=1", "0: 5 -x; 10 +main"},
    {broken, "depth=2", "0: 5 -x; 10 +main; 20 +a; 22 -a; 30 +c; 31 -c; 40 +d"},
    {broken, "longer=1s", "0: 5 -x; 10 +main; 21 +b; 40 +d"},
    {broken, "keep=c", "0: 30 +c; 31 -c"},
    {"0: 5 -x; 6 +a; 7 parameter_int n 1; 8 -a; 9 parameter_int n 2", "drop=x,a",
     "0: 9 parameter_int n 2"},

    {F5, "throttle", F5},
    {F5, "throttle=calls:0,each:5ns", "0: 10 +f; 14 -f"},
    {F5, "throttle=calls:0,each:4ns", F2},
    {F5, "throttle=calls:1,each:5ns", F2},
    {F5, "throttle=calls:1,each:3.001ns", F2},
    {F5, "throttle=calls:1,each:3ns", F3},
    {F5, "throttle=calls:2,each:2.67ns", F3},
    {F5, "throttle=calls:2,each:2.66ns", F5},
    {F5, "throttle=calls:3,each:9.5ns", F5},
    {F5, "throttle=calls:3,each:9.6ns", F3 "; 40 +f; 70 -f"},
    {F5, "throttle=calls:4", F5},
    {F2 "\n1: 10 +f; 11 -f", "throttle=calls:0", "0: 10 +f; 14 -f\n1: 10 +f; 11 -f"},
    /* The outer f began before the inner one ended; g stays below a call that goes. */
    {"0: 1 +f; 2 +f; 3 -f; 4 +f; 5 +g; 6 -g; 7 -f; 8 -f; 9 +f; 9 -f", "throttle=calls:0",
     "0: 1 +f; 2 +f; 3 -f; 5 +g; 6 -g; 8 -f"},
    {"0: 1 +MPI_Test; 2 -MPI_Test; 3 +MPI_Test; 4 -MPI_Test", "throttle=calls:0",
     "0: 1 +MPI_Test; 2 -MPI_Test; 3 +MPI_Test; 4 -MPI_Test"},

    {"metric watts occurrence=asynchronous\n"
     "0: 1 metric cycles 1; 1 +main; 2 metric cycles 2; 2 metric watts 9; 2 +f @a=1\n"
     "2 parameter_int n 1; 3 metric cycles 3; 3 send 0; 3 recv 0; 3 metric cycles 4; 3 -f\n"
     "3 metric cycles 5; 3 -main",
     "depth=1",
     "0: 1 metric cycles 1; 1 +main; 2 metric watts 9; 3 metric cycles 3; 3 send 0; 3 recv 0\n"
     "3 metric cycles 5; 3 -main"},

    {"0: 1 +a; 2 +b; 1000001 -b; 1000001 -a", "coarse", "0: 1 +a; 1000001 -a"},
    {"0: 1 +a; 2 +b; 3 -b; 4 +c; 6 -c; 2001 -a", "overview", "0: 1 +a; 4 +c; 6 -c; 2001 -a"},
    {"0: 1 +a; 2 +b; 3 +c; 4 +d; 5 -d; 6 -c", "shallow", "0: 1 +a; 2 +b; 3 +c; 6 -c"},
    {"0: 1 metric cycles 1; 1 +a; 2 -a", "nometrics", "0: 1 +a; 2 -a"},
};

TEST_EACH(calls_go_as_worked_out, G_N_ELEMENTS(cases))
{
    const char *events = cases[i].events;

    test_note("case %d, %s", i, cases[i].chain);
    assert_view(cases[i].source, cases[i].chain, strstr(events, "0:"));
}

TEST(throttled_keeps_one_more_than_100000_calls)
{
    g_autoptr(GString) text = g_string_new("0: 1 +main");

    for (unsigned call = 0; call < 100010; call++)
        g_string_append(text, "; +f; -");
    g_autoptr(Trace) view = trace_read(export_view(make_trace(text->str), "throttled"));
    ck_assert_uint_eq(trace_count(view, KIND_Leave), 100001);
}

/* The calls that own the parameters began many batches earlier, one of them in a parked task. */
TEST(a_late_parameter_finds_its_call)
{
    g_autoptr(GString) text = g_string_new(TASKS "12 +f; 13 task_switch team 0 0; 14 +g");
    g_autoptr(GString) chain = g_string_new("drop=f");

    for (unsigned call = 0; call < 5000; call++)
        g_string_append(text, "; +h; -h");
    g_string_append(text, "\n20000 parameter_int n 1; 20001 task_switch team 0 1\n"
                          "20002 parameter_int n 2; 20003 -f; 20004 task_switch team 0 0\n"
                          "20005 -g; 20006 parameter_int n 3; 20007 -main");
    /* Each step catches up through all those before it, which must not multiply. */
    for (unsigned step = 0; step < 60; step++)
        g_string_append(chain, step < 59 ? "/drop=none" : "/keep=main");
    assert_view(text->str, chain->str,
                "0: 10 +main; 11 task_switch team 0 1; 13 task_switch team 0 0\n"
                "20001 task_switch team 0 1; 20004 task_switch team 0 0\n"
                "20006 parameter_int n 3; 20007 -main");
    assert_view(text->str, "drop=f,h,main",
                "0: 11 task_switch team 0 1; 13 task_switch team 0 0; 14 +g\n"
                "20000 parameter_int n 1; 20001 task_switch team 0 1\n"
                "20004 task_switch team 0 0; 20005 -g");
}

TEST(calls_may_be_100000_deep)
{
    g_autoptr(GString) text = g_string_new("0: 1 +f");

    for (unsigned event = 1; event < 200000; event++)
        g_string_append(text, event < 100000 ? "; +f" : "; -f");
    const char *source = make_trace(text->str);
    g_autoptr(Trace) deep = trace_read(export_view(source, "depth=99999"));
    ck_assert_uint_eq(trace_count(deep, KIND_Leave), 99999);
    assert_view(source, "longer=199997ns", "0: 1 +f; 2 +f; 199999 -f; 200000 -f");
}

TEST(wrong_arguments_say_what_is_right)
{
    const char *source = make_trace(nested);

    assert_fails(froomfs("cat", source, "depth=0/README"), 2, "outermost call has depth 1");
    assert_fails(froomfs("cat", source, "longer=-1s/README"), 2, "negative");
    assert_fails(froomfs("cat", source, "throttle=1000/README"), 2, "calls:N");
    assert_fails(froomfs("cat", source, "fit=small/README"), 2, "500M");
}

/* Older Score-P writes no switch back, so the completion itself resumes what was interrupted. */
TEST(a_completed_task_gives_way_to_what_it_interrupted)
{
    const char *trace = make_trace(
        "0: 10 +main; 11 omp_task_switch 1; 12 +outer; 13 omp_task_switch 2; 14 +inner; 15 -inner;"
        "15 omp_task_complete 2; 16 -outer; 16 omp_task_complete 1; 17 +after; 18 -after; 20 "
        "-main");
    assert_whole(assert_view(trace, "depth=1",
                             "0: 10 +main; 11 omp_task_switch 1; 13 omp_task_switch 2;"
                             "15 omp_task_complete 2; 16 omp_task_complete 1; 20 -main"));
    assert_whole(export_view(trace, "time=5ns..8ns"));
    assert_contains(cat_view(trace, "source/report/check.txt"), "Nothing is broken");
}
