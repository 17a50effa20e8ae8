/* Makes the fixture and the seeds, and runs each target on them and on seeded mutations. */
#include "../core/everything.h"
#include "../support/support.h"

enum { MUTATIONS = 150 };

static const char SMALL[] =
    "archive mapped=1; offset 0 0 5; offset 0 500 9; offset 0 9000 -4; marker 15 phase\n"
    "region solve file=solver.c; process rank1 node=node1\n"
    "0: 10 +main; 20 +solve @size=3; 21 send 1; 30 +dot; 40 -; 50 -; 60 collective_begin;"
    "   70 collective_end barrier; 3000 -\n"
    "0.1: 25 metric cycles 1; 25 +dot; 35 metric cycles 7; 35 -\n"
    "1: 10 +main; 12 irecv_request 4; 18 irecv 0 request=4; 61 collective_begin;"
    "   71 collective_end barrier; 90 -\n";

static const struct {
    const char *target, *text;
} seeds[] = {
    {"paths", "drop=re:^s.*,file:*.c,role:barrier/keep=not:paradigm:mpi/dropevents=p2p,attributes"},
    {"paths",
     "time=1.5e-8s..90%/ranks=0-1,3-/threads=not:1/locations=type:cpu,node:n%2A/traces.def"},
    {"paths", "collapse=dot/depth=2/longer=5ns/throttle=calls:1,each:1us/fit=1K/"
              "call=main,1..1/filter=in.filt"},
    {"paths", "rename=(s)o,\\1x,of:region/shift=-5ns,locations:*/scale=2.5/align=main/sync/"
              "anonymize/README"},
    {"paths",
     "repair/merge=other,align:start,shift:1us/match=solve,dot,by:size/metrics=in.csv,start:0"},
    {"paths", "queues/distinct/base/as=csv/calls.csv"},
    {"paths", "base/report/steps.txt"},
    {"views", "\xef\xbb\xbf# What it is.\r\nbase\r\n\r\n  time=..50% \nranks=0/depth=1\n"},
    {"saved", "# Saved with ln -s.\nbase/time=..50%25/drop=d*\n"},
    {"filters", "SCOREP_FILE_NAMES_BEGIN # why\n EXCLUDE *.c\\ x\nSCOREP_FILE_NAMES_END\n"
                "SCOREP_REGION_NAMES_BEGIN\nEXCLUDE * INCLUDE MANGLED d?t DEMANGLED "
                "\\#\nSCOREP_REGION_NAMES_END\n"},
    {"filters", "BEGIN_EXCLUDE_LIST\nso#\n\"#t\"\nEND_EXCLUDE_LIST\nBEGIN_FILE_INCLUDE_LIST\n*.c\n"
                "END_FILE_INCLUDE_LIST\nBEGIN_INSTRUMENT_SECTION\nx\nEND_INSTRUMENT_SECTION\n"},
    {"csv", "time,host,power [W]\n0,node0,55.2 W\n0.000001,node1,N/A\n"},
    {"csv", "# A title\r\nTimestamp; index; \"a;b\"\r\n2024/05/01 12:00:00.123; 0; 1,5\r\n"},
    {"csv", "time\tx\n2024-05-01T12:00:00+02:00\t1e3\n"},
    {"csv", "#Time gpu pwr e\n#s Idx W mJ\n 0 0 300 5\n 0 1 100 5\n 2e-6 0 310 9\n 2e-6 1 110"},
    {"csv", ",,a,a,b\ntime,rail,w,w,w\n0,x,1,2,3\n0,y,1,2,3\n1e-6,x,1,2,3\n1e-6,y,4,5,6\n"},
    {"table",
     "rank,thread,location,region,depth,start_ns,end_ns\n0,0,0,b,2,5,5\n0,0,0,\"c,d\",2,5,8\n"
     "0,0,0,a,1,5,9\n1,,7,k,1,2,6\n"},
    {"table",
     "Tasks\r\nname;host;start;duration [ms];rows;skew\r\n#1;a;2024-05-01T12:00:00Z;1500;7;0,5\r\n"
     "map;a;20240501T120001Z;;8;1\r\nmap;b;2024-05-01 12:00:01;20;x;2"},
    {"chrome",
     "{\"baseTimeNanoseconds\":1700000000000000000,\"traceEvents\":[{},"
     "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"p\\u00e9\"}},"
     "{\"ph\":\"X\",\"name\":\"a\",\"cat\":\"c\",\"pid\":1,\"tid\":\"t\",\"ts\":1.5,\"dur\":9,"
     "\"args\":{\"n\":1,\"s\":\"x\",\"o\":{\"d\":[1.5,true,null]}}},"
     "{\"ph\":\"X\",\"name\":\"b\",\"pid\":1,\"tid\":\"t\",\"ts\":\"5\",\"dur\":9e0},"
     "{\"ph\":\"s\",\"id\":7,\"pid\":1,\"tid\":\"t\",\"ts\":2},"
     "{\"ph\":\"f\",\"id\":7,\"bp\":\"e\",\"pid\":2,\"tid\":1,\"ts\":6}]}"},
    {"chrome", "[{\"ph\":\"B\",\"name\":\"a\",\"pid\":1,\"tid\":1,\"ts\":1},{\"ph\":\"E\",\"pid\":"
               "1,\"tid\":1,\"ts\":4},"
               "{\"ph\":\"b\",\"id\":\"0x1\",\"name\":\"q\",\"pid\":1,\"ts\":2},{\"ph\":\"e\","
               "\"id\":\"0x1\",\"name\":\"q\",\"pid\":1,\"ts\":8},"
               "{\"ph\":\"i\",\"name\":\"now\",\"pid\":1,\"ts\":3},{\"ph\":\"C\",\"name\":\"m\","
               "\"pid\":1,\"ts\":3,\"args\":{\"v\":2}},"},
    {"mending", "[,{\"ph\":\"X\",\"name\":\"f(\"a\", d[\"k\"]) C:\\x\\\",\"ts\":1,\"dur\":2,\n"
                "\"args\":{,\"a\":inf,\"b\":,\"c\":[N/A,\"\"x\"\",]}},\n{\"ph\":\"i\",\"ts\":4}]"},
    {"mending",
     "{\"distributedInfo\":{\"rank\":0,\"pg_config\":[{\"pg_name\":\"0\",\"ranks\":[0]}]},"
     "\"stackFrames\":{\"1\":{\"name\":\"m\"}},\"samples\":[{\"tid\":1,\"ts\":2,\"sf\":1}],"
     "\"traceEvents\":[{\"ph\":\"X\",\"name\":\"c10d::allreduce_\",\"tid\":1,\"ts\":1,\"dur\":2},"
     "{\"ph\":\"X\",\"name\":\"gloo:all_reduce\",\"tid\":2,\"ts\":2,\"dur\":900},"
     "{\"ph\":\"X\",\"cat\":\"cuda_runtime\",\"tid\":1,\"ts\":905,\"args\":{\"correlation\":1}},"
     "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"ncclKernel_Reduce\",\"tid\":7,\"ts\":910,"
     "\"dur\":5,\"args\":{\"correlation\":1,\"Process Group Description\": ,\"Seq\":1}}]}"},
};

static const char *first_seed(const char *target)
{
    return read_file(format("seeds/%s/%s", target, list_files(format("seeds/%s", target))[0]));
}

/* Inputs that are large enough to be stored, and their entries without the checksum. */
static void make_stored_seeds(void)
{
    assert_succeeds(
        run(build_path("contrib/demo/generate"), "--ranks=2", "--events=72000", "long"));
    write_file("long.json", format("%s%*s", first_seed("chrome"), 256 << 10, ""));
    assert_succeeds(froomfs("export", "--index=first", "long", "time=50%..51%", "window"));
    assert_succeeds(froomfs("cat", "--index=second", "long.json", "README"));
    assert_succeeds(run_shell("rm -r window && cd seeds && mkdir index chrome-head chrome-part && "
                              "head -c -8 ../first/*.index >index/0 && "
                              "head -c -8 $(grep -l p\u00e9 ../second/*.index) >chrome-head/0 && "
                              "head -c -8 $(grep -L p\u00e9 ../second/*.index) >chrome-part/0"));
}

static void make_fixture(void)
{
    make_trace_in("otf2", everything(false));
    make_trace_in("mapped", SMALL);
    assert_succeeds(froomfs("export", "mapped", "as=calls", "calls"));
    write_file("views/base.view", "dropevents=metric\n");
    for (size_t i = 0; i < G_N_ELEMENTS(seeds); i++)
        write_file(format("seeds/%s/%zu", seeds[i].target, i), seeds[i].text);
    assert_succeeds(
        run_shell("cd seeds && mkdir codec events locals calls names markers && "
                  "cp ../otf2/traces/0.evt codec && cp ../mapped/traces/0.evt events && "
                  "cp ../mapped/traces/0.def locals && cp ../calls/0.calls calls && "
                  "cp ../calls/regions.txt names && cp ../mapped/traces.marker markers"));
    write_file("in.filt", first_seed("filters"));
    write_file("in.csv", first_seed("csv"));
    write_file("views/group/fuzzed.view", "");
    write_file("config/froomfs/views/saved/link.view", "");
    make_stored_seeds();
}

static void mutate(GRand *random, GByteArray *input)
{
    for (int edits = g_rand_int_range(random, 1, 4); edits && input->len > 1; edits--) {
        guint at = (guint)g_rand_int_range(random, 0, (int)input->len);
        guint other = (guint)g_rand_int_range(random, 0, (int)input->len);
        switch (g_rand_int_range(random, 0, 8)) {
        case 0:
            g_byte_array_set_size(input, at);
            break;
        case 1:
        case 2:
            g_byte_array_remove_index(input, at);
            break;
        case 3:
        case 4:
            input->data[at] = input->data[other];
            break;
        default:
            input->data[at] ^= (guint8)(1 << other % 8);
        }
    }
}

static const char *const targets[] = {
    "codec", "events", "locals", "paths",   "views", "filters", "chrome",      "mending",    "csv",
    "table", "calls",  "names",  "markers", "saved", "index",   "chrome-head", "chrome-part"};

TEST_EACH(a_target_holds_on_its_seeds_and_their_mutations, G_N_ELEMENTS(targets))
{
    const char *folder = format("seeds/%s", targets[i]);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)i);
    make_fixture();
    for (const char *const *name = list_files(folder); *name; name++) {
        size_t size;
        const uint8_t *seed = (const uint8_t *)read_bytes(format("%s/%s", folder, *name), &size);
        for (int turn = 0; turn < MUTATIONS; turn++) {
            g_autoptr(GByteArray) input =
                g_byte_array_append(g_byte_array_new(), seed, (guint)size);
            mutate(random, input);
            write_bytes(format("mutations/%s-%d", *name, turn), input->data, input->len);
        }
    }
    const char *replay = format("'%s' %s", build_path("tests/fuzz/replay"), targets[i]);
    /* A seed that is refused would test little. */
    assert_lacks(assert_succeeds(run_shell("%s %s/*", replay, folder)), "refused");
    /* Only "repair" takes anything. Elsewhere, a refusal shows that the input is read at all. */
    bool is_repaired = g_str_equal(targets[i], "events") || g_str_equal(targets[i], "locals");
    assert_contains(assert_succeeds(run_shell("%s mutations/*", replay)),
                    is_repaired ? " read" : " refused");
}

/* For the script `run`. */
TEST_EACH(export_the_fixture, g_getenv("FROOMFS_FIXTURE") != NULL)
{
    make_fixture();
    assert_succeeds(run("cp", "-r", ".", g_getenv("FROOMFS_FIXTURE")));
}
