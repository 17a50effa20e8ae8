/* as=text, as=csv, as=chrome and as=tau on traces that are small enough to work out by hand. */
#include "../chrome/json.h"
#include "../core/everything.h"

#define CALLS "rank,thread,location,region,depth,start_ns,end_ns\n"
#define MESSAGES "sender,receiver,communicator,tag,bytes,send_ns,receive_ns\n"

/* A tick is half a microsecond. */
static const char pair[] =
    "clock resolution=2000000 date=1700000000000000000; comm back 1,0\n"
    "member watts type=double; member heat type=int64 exponent=-3\n"
    "0: 10 +main; 12 +solve @size=3; 14 +solve; 15 -solve; 16 -solve\n"
    "   20 +MPI_Send; 21 send 0 comm=back tag=7 bytes=64; 22 -MPI_Send; 30 -main\n"
    "1: 11 metric watts+heat 2.5,-1234; 13 +MPI_Recv; 25 recv 1 comm=back tag=7 bytes=64\n"
    "   25 -MPI_Recv; 26 metric watts+heat 0.5,4000";

TEST(text_has_a_line_for_each_event)
{
    const char *folder = export_folder(make_trace(pair), "as=text");

    assert_text(list_folder(folder), "0.txt 1.txt definitions.txt events.txt");
    assert_text(read_file(format("%s/1.txt", folder)),
                json("0.000000500 1 Metric metric=#0 'watts'=2.5 'heat'=-1.234\n"
                     "0.000001500 1 Enter 'MPI_Recv'\n"
                     "0.000007500 1 MpiRecv sender=1 communicator='back' msgTag=7 msgLength=64\n"
                     "0.000007500 1 Leave 'MPI_Recv'\n"
                     "0.000008000 1 Metric metric=#0 'watts'=0.5 'heat'=4\n"));
    assert_contains(read_file(format("%s/events.txt", folder)),
                    json("0.000001000 0 Enter 'solve' @'size'=3\n"
                         "0.000001500 1 Enter 'MPI_Recv'\n"
                         "0.000002000 0 Enter 'solve'\n"));
    assert_contains(read_file(format("%s/definitions.txt", folder)),
                    "Clock ticksPerSecond=2000000 startTick=10 seconds=0.000010000 "
                    "unixTime=1700000000.000000000\n");
}

TEST(text_names_every_kind_of_record)
{
    const char *source = make_trace(everything(true));
    const char *events = cat_view(source, "as=text/events.txt");
    const char *definitions = cat_view(source, "as=text/definitions.txt");
    g_autoptr(Trace) trace = trace_read(export_view(source, "source"));
    g_auto(GStrv) lines = g_strsplit(events, "\n", -1);

    ck_assert_uint_eq(g_strv_length(lines) - 1, trace_count(trace, KIND_COUNT));
#define CHECK_KIND(name, ...) assert_matches(events, "^[0-9.]+ 1 " #name "( |$)");
    EVENT_KINDS(CHECK_KIND)
    assert_contains(events, json(" ProgramBegin programName='gr\303\274n' programArgument="));
    assert_contains(events, " ParameterInt parameter=\"parameter_int\" value=-2");
    assert_matches(definitions, json("^Region #\\d+ name='future' .* role=200 paradigm=201 "));
    assert_matches(definitions, json("^LocationProperty .* name='speed' value=2500000000$"));
    assert_matches(definitions, json("^Marker #0 .* duration=5 .* text='everywhere'$"));
    assert_succeeds(run("python3", "-m", "json.tool",
                        write_file("all.json", cat_view(source, "as=chrome/trace.json")), "out"));
    assert_contains(cat_view(source, "as=tau/profile.0.0.1"), " userevents\n");
}

TEST(csv_has_calls_messages_and_metrics)
{
    const char *source = make_trace(pair);

    assert_text(cat_view(source, "as=csv/calls.csv"), CALLS "0,0,0,solve,3,2000,2500\n"
                                                            "0,0,0,solve,2,1000,3000\n"
                                                            "0,0,0,MPI_Send,2,5000,6000\n"
                                                            "0,0,0,main,1,0,10000\n"
                                                            "1,0,1,MPI_Recv,1,1500,7500\n");
    assert_text(cat_view(source, "as=csv/messages.csv"), MESSAGES "0,1,back,7,64,5500,7500\n");
    assert_text(cat_view(source, "as=csv/metrics.csv"),
                "location,metric,time_ns,value\n"
                "1,watts,500,2.5\n1,heat,500,-1.234\n1,watts,8000,0.5\n1,heat,8000,4\n");
}

TEST(messages_pair_by_posting_and_may_lack_an_end)
{
    const char *source =
        make_trace("0: 10 isend 1 bytes=1 request=5; 11 send 1 bytes=2; 12 isend_complete 5\n"
                   "   13 send 1 tag=8 bytes=3; 14 collective_begin; 15 collective_end barrier\n"
                   "1: 10 irecv_request 1; 11 irecv_request 2; 20 irecv 0 bytes=2 request=2\n"
                   "   21 irecv 0 bytes=1 request=1; 22 recv 0 tag=9 bytes=4");
    const char *table = cat_view(source, "as=csv/messages.csv");

    for (const char *const *row = WORDS("0,1,0,11", "0,2,1,10", "8,3,3,", "9,4,,12"); *row; row++)
        assert_contains(table, format("\n0,1,MPI_COMM_WORLD,%s\n", *row));
    assert_matches(table, "\\A(.*\n){5}\\z");
}

TEST(unbalanced_calls_and_tasks_end_where_they_must)
{
    const char *source =
        make_trace("0: 10 -stray; 11 +a; 12 +b; 13 -a; 14 +open; 15 +x; 16 -x\n"
                   "1: 10 +main; 11 omp_task_switch 1; 12 +t; 13 omp_task_switch 2; 14 +lost\n"
                   "   15 omp_task_switch 1; 16 -t; 17 omp_task_switch 0; 18 -main");

    assert_text(cat_view(source, "as=csv/calls.csv"),
                CALLS "0,0,0,b,2,2,3\n0,0,0,a,1,1,3\n0,0,0,x,2,5,6\n0,0,0,open,1,4,6\n"
                      "1,0,1,t,2,2,6\n1,0,1,main,1,0,8\n1,0,1,lost,2,4,8\n");
    write_file("back.json", cat_view(source, "as=chrome/trace.json"));
    assert_text(location_events(export_view("back.json", "source"), "1"),
                "0 +main; 2 +t; 3 -t; 4 +lost; 5 -lost; 5 +t; 6 -t; 8 -main");
}

static const struct {
    const char *resolution, *ticks, *nanoseconds, *seconds;
} lengths[] = {
    {"3", "1", "333333333", "0.333333333"},
    {"3", "2", "666666667", "0.666666667"},
    {"1000000000", "99999999", "99999999", "0.099999999"},
    {"1000000000", "100000000", "100000000", "0.100000000"},
    {"1000000000", "10000000000000001", "10000000000000001", "10000000.000000001"},
    {"1000000000", "18446744073709551000", "18446744073709551000", "18446744073.709551000"},
    {"2400000000", "9000000000000000003", "3750000000000000001", "3750000000.000000001"},
    {"1000000000000", "12345678901500", "12345678902", "12.345678902"},
};

TEST_EACH(times_are_rounded_to_the_nanosecond, G_N_ELEMENTS(lengths))
{
    uint64_t end = g_ascii_strtoull(lengths[i].ticks, NULL, 10) + 1;
    const char *source = make_trace(format("clock resolution=%s\n0: 1 +a; %" G_GUINT64_FORMAT " -a",
                                           lengths[i].resolution, end));

    assert_text(cat_view(source, "as=csv/calls.csv"),
                format(CALLS "0,0,0,a,1,0,%s\n", lengths[i].nanoseconds));
    assert_contains(cat_view(source, "as=text/0.txt"), format("\n%s 0 Leave", lengths[i].seconds));
}

TEST(chrome_has_slices_flows_counters_and_names)
{
    assert_text(
        cat_view(make_trace(pair), "drop=main/depth=1/as=chrome/trace.json"),
        json(
            "{'displayTimeUnit':'ns','baseTimeNanoseconds':1700000000000000000,'traceEvents':[\n"
            "{'ph':'M','name':'process_name','pid':0,'tid':1,'ts':0.000,'args':{'name':'rank0'}},\n"
            "{'ph':'M','name':'thread_name','pid':0,'tid':1,'ts':0.000,'args':{'name':'thread0.0'}}"
            ",\n"
            "{'ph':'B','name':'solve','cat':'compiler','pid':0,'tid':1,'ts':1.000,"
            "'args':{'size':3}},\n"
            "{'ph':'E','pid':0,'tid':1,'ts':3.000},\n"
            "{'ph':'B','name':'MPI_Send','cat':'mpi','pid':0,'tid':1,'ts':5.000},\n"
            "{'ph':'s','name':'message','cat':'mpi','id':1,'pid':0,'tid':1,'ts':5.500,"
            "'args':{'bytes':64,'tag':7}},\n"
            "{'ph':'E','pid':0,'tid':1,'ts':6.000},\n"
            "{'ph':'M','name':'process_name','pid':1,'tid':1,'ts':0.000,'args':{'name':'rank1'}},\n"
            "{'ph':'M','name':'thread_name','pid':1,'tid':1,'ts':0.000,'args':{'name':'thread1.0'}}"
            ",\n"
            "{'ph':'C','name':'watts','pid':1,'tid':1,'ts':0.500,'args':{'value':2.5}},\n"
            "{'ph':'C','name':'heat','pid':1,'tid':1,'ts':0.500,'args':{'value':-1.234}},\n"
            "{'ph':'B','name':'MPI_Recv','cat':'mpi','pid':1,'tid':1,'ts':1.500},\n"
            "{'ph':'f','bp':'e','name':'message','cat':'mpi','id':1,'pid':1,'tid':1,'ts':7.499},\n"
            "{'ph':'E','pid':1,'tid':1,'ts':7.500},\n"
            "{'ph':'C','name':'watts','pid':1,'tid':1,'ts':8.000,'args':{'value':0.5}},\n"
            "{'ph':'C','name':'heat','pid':1,'tid':1,'ts':8.000,'args':{'value':4}}\n"
            "]}\n"));
}

static const char *after_line(const char *text, int lines)
{
    while (lines--)
        text = strchr(text, '\n') + 1;
    return text;
}

TEST(tau_has_a_profile_for_each_location)
{
    const char *source = make_trace(pair);
    const char *first = cat_view(source, "as=tau/profile.0.0.0");

    assert_matches(first, "\\A3 templated_functions_MULTI_TIME\n"
                          "# Name Calls Subrs Excl Incl ProfileCalls # <metadata>.*</metadata>\n");
    assert_text(after_line(first, 2), json("'main' 1 2 7.000 10.000 0 GROUP='TAU_DEFAULT' \n"
                                           "'solve' 2 1 2.000 2.000 0 GROUP='TAU_DEFAULT' \n"
                                           "'MPI_Send' 1 0 1.000 1.000 0 GROUP='MPI' \n"
                                           "0 aggregates\n"));
    assert_text(after_line(cat_view(source, "as=tau/profile.1.0.0"), 3),
                json("0 aggregates\n2 userevents\n# eventname numevents max min mean sumsqr\n"
                     "'watts' 2 2.5 0.5 1.5 6.5\n'heat' 2 4 -1.234 1.383 17.522756\n"));
}

TEST(accelerators_follow_the_threads_of_their_rank)
{
    const char *source = make_trace("process gpu0 type=accelerator creator=rank0\n"
                                    "location 0.1 type=gpu process=gpu0\n"
                                    "0: 1 +a; 2 -a\n0.1: 1 +k; 2 -k\n0.2: 1 +b; 2 -b\n1:");

    assert_text(list_folder(export_folder(source, "as=tau")),
                "profile.0.0.0 profile.0.0.1 profile.0.0.2 profile.1.0.0");
    assert_contains(cat_view(source, "as=tau/profile.0.0.2"), "\n\"k\" 1 ");
    assert_contains(cat_view(source, "as=csv/calls.csv"), "\n0,,4294967296,k,1,0,1\n");
}

static const struct {
    const char *notation, *text, *csv, *chrome, *tau;
} names[] = {
    {"=cmd()", "\"=cmd()\"", "'=cmd()", "\"=cmd()\"", "\"=cmd()\""},
    {"</script>", "\"</script>\"", "</script>", "\"\\u003c/script>\"", "\"</script>\""},
    {"a,\"b\"", "\"a,\\\"b\\\"\"", "\"a,\"\"b\"\"\"", "\"a,\\\"b\\\"\"", "\"a,'b'\""},
    {"\\033[2J\\n", "\"\\x1b[2J\\x0a\"", "\\x1b[2J\\x0a", "\"\\u001b[2J\\u000a\"",
     "\"\\x1b[2J\\x0a\""},
};

TEST_EACH(hostile_names_stay_text, G_N_ELEMENTS(names))
{
    const char *name = format("'%s'", names[i].notation);
    const char *source = make_trace(
        format("location 0 name=%s; process rank0 name=%s; comm c 0 name=%s; member m name=%s\n"
               "attribute note type=string name=%s\n"
               "0: 1 metric m 1; 1 +%s @note=%s; 2 send 0 comm=c; 3 -",
               name, name, name, name, name, name, name));

    assert_contains(cat_view(source, "as=text/events.txt"),
                    format("Enter %s @%s=%s\n", names[i].text, names[i].text, names[i].text));
    for (const char *const *file = WORDS("calls", "messages", "metrics"); *file; file++)
        assert_contains(cat_view(source, format("as=csv/%s.csv", *file)),
                        format(",%s,", names[i].csv));
    const char *profile = cat_view(source, "as=tau/profile.0.0.0");
    assert_contains(profile, format("\n%s 1 0 ", names[i].tau));
    assert_lacks(profile, "<value></script>");
    assert_lacks(profile, "\033");
    assert_lacks(cat_view(source, "as=text/definitions.txt"), "\033");
    const char *chrome = cat_view(source, "as=chrome/trace.json");
    assert_contains(chrome, format("\"name\":%s,", names[i].chrome));
    assert_lacks(chrome, "<");
    assert_lacks(chrome, "\033");
    assert_text(cat_view(write_file("back.json", chrome), "as=csv/calls.csv"),
                cat_view(source, "as=csv/calls.csv"));
}
