/* A table of intervals as a source. */
#include "../support/support.h"

static const char *view_of(const char *table)
{
    const char *view = export_view(write_file("tasks.csv", table), "source");

    assert_well_formed(view);
    return view;
}

static const char *const forms[] = {
    "name,start,end\nmap,1,2.5\n#2,3,4\n",
    "Job 7\n\nTask Name;Start [ms];End\n#2;3000;4000\n# late\nmap;1000;2500\n",
    "start_us\tdur\tregion\n1000000\t1500000\tmap\n3000000\t1 s\t#2\n",
    "name,start,elapsed\nmap,0:00:01,0:00:01.5\n#2,0:00:03,0:00:01\nreduce,0:00:0",
};

TEST_EACH(every_form_gives_the_same_calls, G_N_ELEMENTS(forms))
{
    test_note("%s", forms[i]);
    assert_text(cat_view(write_file("tasks.csv", forms[i]), "as=csv/calls.csv"),
                "rank,thread,location,region,depth,start_ns,end_ns\n"
                "0,0,0,map,1,0,1500000000\n0,0,0,#2,1,2000000000,3000000000\n");
}

TEST(rows_go_to_their_hosts_ranks_and_threads)
{
    const char *view = view_of("host,rank,thread,name,start_ns,end_ns\n"
                               "b,10,1,x,5,6\na,2,7,inner,2,3\na,2,7,outer,1,9\na,2,7,across,8,12\n"
                               "a,2,10,y,1,2\n");

    assert_events(view, "0: 1 +outer; 2 +inner; 3 -inner; 9 -outer; 0.1: 8 +across; 12 -across\n"
                        "0.2: 1 +y; 2 -y; 1: 5 +x; 6 -x");
    assert_contains(definitions_of(view, "process"), "node=b");
}

TEST(an_interval_takes_its_children_to_its_lane)
{
    assert_events(view_of("thread,name,start_ns,end_ns\n1,a,1,5\n1,b,3,9\n1,c,4,6\n1,d,7,8\n"),
                  "0: 1 +a; 5 -a; 0.1: 3 +b; 4 +c; 6 -c; 7 +d; 8 -d; 9 -b");
}

TEST(without_threads_no_task_lies_inside_another)
{
    assert_events(view_of("name,start_ns,end_ns\na,1,9\nb,2,3\nc,3,5\nd,4,6\ne,9,10\n"),
                  "0: 1 +a; 9 -a; 9 +e; 10 -e; 0.1: 2 +b; 3 -b; 3 +c; 5 -c; 0.2: 4 +d; 6 -d");
}

TEST(further_columns_are_attributes)
{
    const char *view =
        view_of("name,start_ns,end_ns,rows,skew,state\na,1,2,-7,0.5,ok\nb,3,4,,2,9\n");

    assert_events(view, "0: 1 +a @rows=-7 @skew=0.5 @state=ok; 2 -a; 3 +b @skew=2 @state=9; 4 -b");
}

TEST(a_log_with_dates_joins_a_merge)
{
    const char *trace =
        make_trace("clock resolution=1000 date=1715601600000000000; 0: 1000 +a; 11000 -a");
    const char *spark = write_file("spark.csv", "Task ID,Executor ID,Launch Time,Duration\n"
                                                "t7,1,1715601602000,1500\n");

    assert_contains(
        cat_view(trace, spark, write_file("power.csv", "time,w\n1,5\n"), "merge/as=csv/calls.csv"),
        ",t7,1,2000000000,3500000000\n");
    assert_contains(cat_view(trace, spark, "metrics=spark/report/counters.txt"), "Duration");
}

TEST(rows_without_a_time_get_a_warning)
{
    const char *table =
        write_file("t.csv", "name,start_ns,end_ns\na,1,\nb,Unknown,Unknown\nc,2,5\n");
    const char *warnings = report_sentences(read_report(table, "report/profile"), "warnings");

    assert_contains(warnings, "without a start, which are left out: 1");
    assert_contains(warnings, "without an end, which last as long as the trace: 1");
    assert_events(export_view(table, "source"), "0: 1 +a; 5 -a; 0.1: 2 +c; 5 -c");
}

static const struct {
    const char *text, *warning;
} doubts[] = {
    {"name,start,end\na,45425.50001,45425.50005\n", "a spreadsheet's days"},
    {"name,start,duration\na,1,2\nTotal,1,2\n", "The last row, \"Total\""},
    {"name,start,duration\na,2024-05-13 12:00,1500\n", "taken for seconds"},
    {"name,start,end\n", "no intervals"},
};

TEST_EACH(what_may_be_misread_gets_a_warning, G_N_ELEMENTS(doubts))
{
    Json *report = read_report(write_file("t.csv", doubts[i].text), "report/summary");

    assert_contains(report_sentences(report, "warnings"), doubts[i].warning);
}

TEST_EACH(calls_csv_reads_back, 8)
{
    static const char *const names[] = {"main", "'a, \"b\"'", "'#x'", "c"};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)i);
    g_autoptr(GString) trace = g_string_new("clock start=0; ");
    for (int location = 0; location < 4; location++) {
        g_string_append_printf(trace, "%d.%d: 1 +main; ", location / 2, location % 2);
        for (int step = 0, time = 1, depth = 1; step < 60 || depth; step++) {
            bool enters = step < 60 && (!depth || g_rand_boolean(random));
            time += g_rand_int_range(random, 0, 3) / 2;
            depth += enters ? 1 : -1;
            g_string_append_printf(trace, "%d %s%s; ", time, enters ? "+" : "-",
                                   enters ? names[g_rand_int_range(random, 0, 4)] : "");
        }
    }
    const char *calls = cat_view(make_trace(trace->str), "as=csv/calls.csv");

    assert_text(cat_view(write_file("calls.csv", calls), "as=csv/calls.csv"), calls);
}

static const struct {
    const char *text, *cause;
} faults[] = {
    {"time,power\n1,5\n", "no header has a column called name"},
    {"name,start\na,1\n", "end or duration"},
    {"name,start,end\na,1,2\nb,5,4\n", "line 3: \"4\" ends before its start"},
    {"name,start,duration\na,1,-2\n", "line 2: \"-2\" is a negative duration"},
    {"name,start,duration\na,1,long\n", "line 2: \"long\" is not a duration"},
    {"name,start,end\na,1,2\nb, c,3,4\n", "line 3: the row has 4 cells"},
};

TEST_EACH(a_fault_is_refused_with_its_cause, G_N_ELEMENTS(faults))
{
    assert_fails(froomfs("export", write_file("t.csv", faults[i].text), "source", "out"), 1,
                 "t.csv", faults[i].cause);
}
