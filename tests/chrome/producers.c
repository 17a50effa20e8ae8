/* What is particular to each producer. */
#include "json.h"

#define CORRELATION(number) ",'args':{'correlation':" #number "}"
#define ARROW(phase, cat, pid, tid, ts)                                                            \
    "{'ph':'" phase "','cat':'" cat "','id':1,'bp':'e','pid':" #pid ",'tid':" #tid ",'ts':" #ts "},"
#define TASK "/job:localhost/replica:0/task:0"

// clang-format off
static const struct {
    const char *json, *locations, *calls;
} traces[] = {
    /* Kineto: its own events, autograd's arrows, and Python's threads on the pid of a GPU. */
    {SPAN("Trace", "PyTorch Profiler (0)", "Spans", "PyTorch Profiler", 0, 99, "")
     "{'ph':'i','s':'g','name':'Record Window End','pid':'','tid':'','ts':99},"
     SPAN("cpu_op", "mm", 5, 5, 1, 3, "") ARROW("s", "fwdbwd", 5, 5, 1) ARROW("f", "fwdbwd", 5, 5, 2)
     SPAN("python_function", "wait", 0, 0, 1, 8, "") SPAN("kernel", "k", 0, 0, 2, 1, CORRELATION(4))
     SPAN("overhead", "buffer", -1, 0, 3, 1, ""),
     "3 CPU threads, 1 accelerator stream",
     "0: 1000 +mm; 4000 -mm \n0.1: 1000 +wait; 9000 -wait \n0.2: 3000 +buffer; 4000 -buffer\n"
     "1: 2000 +k @correlation=4; 3000 -k"},
    /* Kineto: record_function begins in one Python frame and ends in another. */
    {SPAN("python_function", "enter", 5, 5, 0, 12, "") SPAN("user_annotation", "load", 5, 5, 10, 80, "")
     SPAN("cpu_op", "mm", 5, 5, 20, 5, "") SPAN("python_function", "exit", 5, 5, 85, 8, ""),
     "1 CPU thread",
     "0: 0 +enter; 10000 -enter @overhang_ns=2000; 10000 +load; 20000 +mm; 25000 -mm; "
     "85000 +exit; 90000 -exit @overhang_ns=3000; 90000 -load"},
    /* Kineto: the main thread has not the lowest id, and a correlation is in quotes. */
    {SPAN("cpu_op", "b", 900, 300, 0, 1, "") SPAN("cuda_runtime", "a", 900, 900, 0, 1, CORRELATION("7")),
     "2 CPU threads", "0: 0 +a @correlation=7; 1000 -a \n0.1: 0 +b; 1000 -b"},
    /* Kineto: an annotation on both sides. */
    {SPAN("user_annotation", "s", 5, 5, 0, 9, "") SPAN("gpu_user_annotation", "s", 0, 7, 2, 3, ""),
     "1 CPU thread, 1 accelerator stream", "0: 0 +s; 9000 -s \n1: 2000 +'s (GPU)'; 5000 -'s (GPU)'"},
    /* rocprof. */
    {NAMED("process", 2, 0, "CPU HIP API") NAMED("process", 0, 0, "CPU HSA API")
     NAMED("process", 1, 0, "COPY") NAMED("process", 7, 0, "GPU1")
     SPAN("", "hipLaunchKernel", 2, 9, 0, 4, "") SPAN("", "hsa_init", 0, 10, 0, 1, "")
     ARROW("s", "DataFlow", 2, 9, 2) ARROW("t", "DataFlow", 7, 1, 5) SPAN("", "k", 7, 1, 5, 1, "")
     SPAN("", "CopyHostToDevice", 1, 0, 7, 1, ",'args':{'dev-id':'1'}"),
     "2 CPU threads, 2 accelerator streams",
     "0: 0 +hipLaunchKernel @correlation=1; 4000 -hipLaunchKernel \n0.1: 0 +hsa_init; 1000 -hsa_init\n"
     "1: 5000 +k @correlation=1; 6000 -k\n2: 7000 +CopyHostToDevice @dev-id=1; 8000 -CopyHostToDevice"},
    /* TensorFlow's timeline. */
    {NAMED("process", 1, 0, TASK "/cpu:0 Compute") NAMED("process", 3, 0, TASK "/gpu:0 Compute")
     NAMED("process", 5, 0, "/gpu:0/stream:all Compute") NAMED("process", 7, 0, "/gpu:0/stream:12 Compute")
     SPAN("Op", "Const", 1, 0, 0, 1, "") SPAN("Op", "MatMul", 3, 0, 1, 1, "")
     SPAN("Op", "MatMul", 5, 0, 3, 2, "") SPAN("Op", "MatMul", 7, 0, 3, 2, ""),
     "2 CPU threads, 1 accelerator stream",
     "0: 0 +Const; 1000 -Const \n0.1: 1000 +MatMul; 2000 -MatMul\n"
     "1: 3000 +'MatMul (GPU)'; 5000 -'MatMul (GPU)'"},
    /* The profiler of TensorFlow and JAX. */
    {NAMED("process", 701, 0, "/host:CPU") NAMED("process", 1, 0, "/device:GPU:0")
     NAMED("thread", 1, 14, "Stream #14(Compute)")
     SPAN("", "launch", 701, 2, 0, 1, ",'args':{'correlation_id':'8'}")
     SPAN("", "fusion", 1, 14, 2, 1, ",'args':{'correlation_id':'8'}"),
     "1 CPU thread, 1 accelerator stream",
     "0: 0 +launch @correlation_id=8 @correlation=8; 1000 -launch\n"
     "1: 2000 +fusion @correlation_id=8 @correlation=8; 3000 -fusion"},
};
// clang-format on

TEST_EACH(a_process_and_its_devices_are_one_rank, G_N_ELEMENTS(traces))
{
    test_note("%s", traces[i].json);
    const char *source = write_events(traces[i].json);
    const char *anchor = export_view(source, "source");

    assert_matches(cat_view(source, "ranks=0/report/summary.txt"),
                   format("^locations +%s$", traces[i].locations));
    assert_events(anchor, traces[i].calls);
    assert_well_formed(anchor);
}

TEST_EACH(devices_survive_the_way_out, G_N_ELEMENTS(traces))
{
    const char *source = write_events(traces[i].json);
    const char *again = format("%s/trace.json", export_folder(source, "as=chrome"));
    const char *chain = "keep=role:data_transfer,role:artificial/as=csv/calls.csv";

    assert_matches(cat_view(again, "ranks=0/report/summary.txt"),
                   format("^locations +%s$", traces[i].locations));
    assert_text(cat_view(again, chain), cat_view(source, chain));
}

TEST(viztracer_has_its_epoch_among_its_metadata)
{
    const char *source =
        write_json("{'traceEvents':[{'ph':'X','name':'a','ts':30,'dur':1}],"
                   "'viztracer_metadata':{'baseTimeNanoseconds':1700000000001000000}}");

    assert_definitions(export_view(source, "source"), "clock",
                       "clock start=30000 length=1000 date=1700000000001030000");
}

// clang-format off
static const struct {
    const char *json, *warning, *mended;
} lost_times[] = {
    {SPAN("cuda_runtime", "launch", 5, 5, 4000000000, 1, "") SPAN("kernel", "lost", 0, 7, 0, 0, "")
     SPAN("kernel", "k", 0, 7, 4000000002, 1, ""),
     "Slices at time 0", "0,0,0,launch,1,0,1000\n0,,4294967296,k,1,2000,3000\n"},
    {SPAN("cuda_runtime", "launch", 5, 5, 0, 1, "") SPAN("kernel", "long", 0, 7, 10, 3000000, "")
     SPAN("kernel", "k", 0, 7, 20, 30, ""),
     "Kernels that outlast", "0,0,0,launch,1,0,1000\n0,,4294967296,long,1,10000,20000\n0,,4294967296,k,1,20000,50000\n"},
};
// clang-format on

TEST_EACH(lost_times_are_named_by_check_and_mended_by_repair, G_N_ELEMENTS(lost_times))
{
    const char *source = write_events(lost_times[i].json);
    const char *report = cat_view(source, "source/report/check.txt");

    assert_contains(report, lost_times[i].warning);
    assert_lacks(report, "Nothing is broken");
    assert_contains(cat_view(source, "repair/report/check.txt"), "Nothing is broken");
    assert_text(strchr(cat_view(source, "repair/as=csv/calls.csv"), '\n') + 1,
                lost_times[i].mended);
}

TEST(stack_samples_are_samples_of_their_thread)
{
    const char *source =
        write_json("{'traceEvents':[{'ph':'P','pid':3,'tid':4,'ts':1,'sf':2}," SPAN(
            "", "x", 3, 5, 0, 1,
            "") "{}],'stackFrames':{'1':{'name':'main'},'2':{'name':'f','parent':1},"
                "'g':{'name':'g','parent':'1'},'9':{'name':'loop','parent':9}},"
                "'samples':[{'tid':4,'ts':4,'sf':'g'},{'tid':4,'ts':6,'sf':1},{'tid':4,'ts':7,'sf':"
                "9},"
                "{'tid':5,'ts':1,'sf':1}]}");
    const char *calls = cat_view(source, "as=csv/calls.csv");

    assert_contains(calls, "0,0,0,f,2,1000,4000\n0,0,0,g,2,4000,6000\n0,0,0,main,1,1000,6000\n");
    assert_contains(cat_view(source, "as=text/definitions.txt"), "thread 5, samples");
    assert_contains(cat_view(source, "source/README"), "samples without a stack: 1");
    assert_well_formed(export_view(source, "source"));
}

TEST(a_global_instant_is_a_marker)
{
    const char *source =
        write_events(SPAN("", "a", 1, 1, 0, 9, "") "{'ph':'i','s':'g','name':'saved','ts':3}");

    assert_events(export_view(source, "source"), "0: 0 +a; 9000 -a");
    assert_matches(assert_succeeds(run("otf2-marker", export_view(source, "source"))),
                   "Time: 3000,.*saved");
}

TEST(a_category_is_a_pattern)
{
    const char *source = write_events(SPAN("io,net", "a", 1, 1, 0, 9, "") SPAN(
        "cpu", "a", 1, 1, 1, 1, "") SPAN("", "b", 1, 1, 3, 1, ""));

    assert_events(export_view(source, "keep=group:n*"), "0: 0 +a; 9000 -a");
    assert_events(export_view(source, "keep=not:group:io,group:cpu"), "0: 3000 +b; 4000 -b");
    assert_contains(cat_view(source, "drop=group:gpu/README"), "No region matches \"group:gpu\"");
}
