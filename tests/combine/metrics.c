/* Where and when `metrics` puts its samples. csv.c has the forms of the file. */
#include "../support/support.h"

#define TWO_NODES                                                                                  \
    "clock resolution=1000; node a.example.org; node 'node b'\n"                                   \
    "process rank0 node=a.example.org; process rank1 node='node b'\n"                              \
    "0: 1000 +f; 5000 -f; 1: 1000 +f; 5000 -f;"

static const char *view_of(const char *trace, const char *table, const char *chain)
{
    const char *view = export_view(make_trace(trace), write_file("table.csv", table), chain);

    assert_well_formed(view);
    return view;
}

/* Each series as NODE:NAME. */
static const char *series_of(const char *anchor)
{
    g_autoptr(Trace) trace = trace_read(anchor);
    const char *text = "";

    for (unsigned d = 0; d < trace->definitions->len; d++) {
        const Record *recorder = trace->definitions->pdata[d];
        const uint64_t *members;

        if (recorder->kind != KIND_MetricClassRecorder)
            continue;
        uint64_t group = location_process(trace_location(trace, record_get(recorder, "location")));
        record_list(trace_find(trace, TYPE_METRIC, record_get(recorder, "metric")), &members);
        text = format("%s%s%s:%s", text, *text ? ", " : "",
                      trace_name(trace, TYPE_NODE,
                                 record_get(trace_find(trace, TYPE_PROCESS, group), "node")),
                      trace_name(trace, TYPE_MEMBER, members[0]));
    }
    return text;
}

static const char PLAIN[] = "time,w,v\n1,5,6\n", HOSTS[] = "time,Host,w\n1,A,5\n1,b.org,6\n2,c,7\n";

static const struct {
    const char *table, *chain, *series;
} places[] = {
    {PLAIN, "metrics=table", "machine:w, machine:v"},
    {PLAIN, "metrics=table,node:b", "node b:w, node b:v"},
    {PLAIN, "metrics=table/ranks=1", "machine:w, machine:v"},
    {HOSTS, "metrics=table", "a.example.org:w, c:w, node b:w"},
    {HOSTS, "metrics=table,node:b*", "node b:w"},
    {HOSTS, "metrics=table/ranks=1", "c:w, node b:w"},
    {HOSTS, "metrics=table,node:c/metrics=table,node:A", "c:w, a.example.org:w"},
};

TEST_EACH(series_go_to_their_nodes, G_N_ELEMENTS(places))
{
    assert_text(series_of(view_of(TWO_NODES, places[i].table, places[i].chain)), places[i].series);
}

static const struct {
    const char *table, *series;
} keys[] = {
    {"time,rank,w\n1,0,5\n1.5,1,6\n2,0,7\n", "machine:w[0], machine:w[1]"},
    {"time,GPU,w\n1,0,5\n1,3,6\n2,3,7\n2,0,7\n", "machine:w[0], machine:w[3]"},
    {"time,host,device,w\n1,b,0,5\n1,b,1,6\n1,c,0,7\n1,c,1,7\n",
     "node b:w[0], node b:w[1], c:w[0], c:w[1]"},
    {"time,rank,gpu,w\n1,4,0,5\n1,4,1,6\n2,4,0,7\n2,4,1,7\n", "machine:w[4,0], machine:w[4,1]"},
    {"time,socket,cpu,w\n1,0,0,5\n1,0,1,5\n1,1,0,5\n2,0,0,5\n2,0,1,5\n2,1,0,5\n",
     "machine:w[0,0], machine:w[0,1], machine:w[1,0]"},
    {"time,rank,cpu\n1,0,9\n1,1,50\n2,0,9\n2,1,50\n", "machine:cpu[0], machine:cpu[1]"},
    /* Whatever else tells rows apart, also where their times differ a little. */
    {"time,pci.bus_id,pstate,w\n1,0:07:00.0,P0,5\n1.001,0:0F:00.0,P0,6\n2,0:07:00.0,P2,7\n",
     "machine:w[0:07:00.0], machine:w[0:0F:00.0]"},
    {"time,uuid,index,w\n1,GPU-b,0,5\n1,GPU-a,1,6\n", "machine:w[0], machine:w[1]"},
    {"time,uuid,w\n1,GPU-a,5\n2,GPU-a,6\n", "machine:w"},
    {"time,gpu,w\n1,0,5\n1.003,1,6\n3,0,7\n3.003,1,8\n", "machine:w[0], machine:w[1]"},
    {"time,gpu,w\n1,0,5\n2,0,5\n3,0,5\n1.5,1,6\n2.5,1,6\n3.5,1,6\n", "machine:w[0], machine:w[1]"},
    {"time,rail,w\n1,a,5\n1.5,b,6\n2,a,5\n2.5,b,6\n3,a,5\n", "machine:w[a], machine:w[b]"},
    {"time,slot,w\n1,4,5.5\n1,7,6\n2,4,5\n2,7,6\n", "machine:w[4], machine:w[7]"},
    {"time,gpu,w\n1,0.0,5\n1,1.0,6\n2,0.0,7\n2,1.0,8\n", "machine:w[0], machine:w[1]"},
    {"time gpu w\ns Idx W\n1 2 5\n", "machine:w[2]"},
    /* Columns of one name. */
    {";S0;S0;S1;S1\ntime;r;w;r;w\n1;5;6;7;8\n;S0;S0;S1;S1\ntime;r;w;r;w\n",
     "machine:S0 r, machine:S0 w, machine:S1 r, machine:S1 w"},
    {"All,S0,,S1\ntime,r,w,r,w\n1,5,6,7,8\n",
     "machine:S0 r, machine:S0 w, machine:S1 r, machine:S1 w"},
    {"time,w,w\n1,5,6\n", "machine:w, machine:w #2"},
    /* Text that only describes a row. */
    {"time,step,w\n1,load,5\n1.5,load,6\n2,run,7\n2.5,run,6\n3,load,5\n", "machine:w"},
    /* Values under the same names. */
    {"time,rank\n1,3\n2,4\n", "machine:rank"},
    {"time,rank,w\n1,0.5,5\n2,1,6\n", "machine:rank, machine:w"},
    {"time,cpu,w\n1,0,5\n2,1,6\n3,0,5\n4,1,6\n", "machine:cpu, machine:w"},
    {"time,cpu,w\n1,37,5\n1,42,6\n2,40,7\n2,37,8\n", "machine:cpu, machine:w"},
    {"time,cpu,w\n1,0,5\n1,0,6\n1,100,6\n2,0,5\n2,100,6\n", "machine:cpu, machine:w"},
    {"time,gpu,w\n1,0,5\n2,0,6\n", "machine:gpu, machine:w"},
    {"time,gpu [%],w\n1,0,5\n1.5,1,6\n2,0,5\n2.5,1,6\n", "machine:gpu, machine:w"},
};

TEST_EACH(keys_split_the_series_and_values_do_not, G_N_ELEMENTS(keys))
{
    test_note("%s", keys[i].table);
    assert_text(series_of(view_of(TWO_NODES, keys[i].table, "metrics=table")), keys[i].series);
}

TEST(energy_is_a_total_unless_it_often_falls)
{
    assert_definitions(
        view_of(TWO_NODES, "time,a [mJ],b (Joules)\n1,5,50\n2,7,48\n3,9,51\n", "metrics=table"),
        "member",
        "member a description=a type=double unit=mJ\n"
        "member b description=b mode=relative_last type=double unit=Joules");
}

TEST(the_notes_say_where_series_go)
{
    const char *source = make_trace(TWO_NODES), *table = write_file("table.csv", PLAIN);

    assert_contains(cat_view(source, table, "metrics=table/README"),
                    "Adds 2 series for the whole machine.");
    assert_contains(cat_view(source, table, "metrics=table,node:b/README"),
                    "Adds 2 series on the node \"b\".");
}

TEST(nothing_else_changes)
{
    const char *view = view_of(TWO_NODES "0.1: 2000 +g; 3000 -g", HOSTS, "metrics=table");

    assert_events(view, "0: 1000 +f; 5000 -f; 0.1: 2000 +g; 3000 -g; "
                        "1: 1000 +f; 5000 -f\n"
                        "2: 2000 metric w 5; 3: 3000 metric w 7; 4: 2000 metric w 6");
    assert_python_reads(view);
}

static const struct {
    const char *trace, *table, *chain, *events;
} clocks[] = {
    {TWO_NODES, "time,w\n0,1\n4,2\n4.001,3\n", "metrics=table", "1000 metric w 1; 5000 metric w 2"},
    {TWO_NODES, "time,w\n1715601602,2\n1715601601,1\n", "metrics=table,start:25%",
     "2000 metric w 1; 3000 metric w 2"},
    {TWO_NODES, "time,w\n70,1\n72,2\n", "metrics=table,start:-1.5s",
     "1000 metric w 1; 1500 metric w 2"},
    /* A level is carried into the trace, and a total interpolated at its ends. */
    {TWO_NODES, "time,w\n-2,1\n-1,2\n9,3\n", "metrics=table", "1000 metric w 2"},
    {TWO_NODES, "time,e [J]\n-1,100\n9,200\n", "metrics=table",
     "1000 metric e 110; 5000 metric e 150"},
    {TWO_NODES, "time,w\n0.5,1\n", "time=2s../metrics=table", "3500 metric w 1"},
    {"0: 1715601600000000000 +f; 1715601609000000000 -f; 1:", "time,w\n1715601601.000000001,1\n",
     "metrics=table", "1715601601000000001 metric w 1"},
};

TEST_EACH(samples_go_to_their_times, G_N_ELEMENTS(clocks))
{
    assert_text(location_events(view_of(clocks[i].trace, clocks[i].table, clocks[i].chain), "2"),
                clocks[i].events);
}

TEST(samples_beyond_the_trace_are_counted)
{
    assert_contains(cat_view(make_trace(TWO_NODES), write_file("t.csv", "time,w\n1,1\n8,2\n9,3\n"),
                             "metrics=t/report/steps.txt"),
                    "1 within the trace, 2 left out");
}

TEST(rows_that_all_miss_show_both_ranges)
{
    const char *dated = make_trace("clock resolution=1 date=1715601600000000000; 0: 1 +f; 5 -f");
    const char *table =
        write_file("t.csv", "time,w\n2024-05-13 14:00:00,1\n2024-05-13 14:00:09,1\n");

    assert_fails(froomfs("export", dated, table, "metrics=t", "out"), 1,
                 "2024-05-13 14:00:00.000 UTC to 2024-05-13 14:00:09.000 UTC",
                 "2024-05-13 12:00:00.000 UTC to 2024-05-13 12:00:04.000 UTC", "start:");
    assert_fails(froomfs("export", make_trace(TWO_NODES), table, "metrics=t", "out"), 1, "no date",
                 "1 s to 5 s");
    assert_fails(froomfs("export", dated, table, "metrics=t,node:x", "out"), 1, "machine, node0");
    assert_fails(froomfs("export", dated, table, "metrics=%2Fetc%2Fhosts", "out"), 2, "t.csv");
}

MOUNT_TEST(an_edit_shows_at_the_next_open_of_the_anchor)
{
    g_autoptr(GString) table = g_string_new("time,w\n");
    const char *source = make_trace(TWO_NODES), *file = write_file("t.csv", "time,w\n1,5\n");
    const char *view = format("%s/view/metrics=t", mount_trace("--cache=0", source, file));

    assert_text(location_events(format("%s/traces.otf2", view), "2"), "2000 metric w 5");
    for (int row = 0; row < 100000; row++)
        g_string_append_printf(table, "%d.%05d,%d\n", row % 4, row, row);
    write_file(file, table->str);
    read_file(format("%s/traces.otf2", view));
    assert_same_files(view, export_folder(source, file, "metrics=t"));
}
