/* The GPU activity in a profile of PyTorch. */
#include "json.h"

#define SLICE(cat, name, pid, tid, ts, dur)                                                        \
    "{'ph':'X','cat':'" cat "','name':'" name "','pid':" #pid ",'tid':" #tid ",'ts':" #ts          \
    ",'dur':" #dur "},"
#define FLOW(phase, id, pid, tid, ts)                                                              \
    "{'ph':'" phase "','id':" #id ",'pid':" #pid ",'tid':" #tid ",'ts':" #ts "},"

// clang-format off
static const char profile[] = "["
    SLICE("cpu_op", "load", 50, 50, 0, 100)
    SLICE("cuda_runtime", "cudaLaunchKernel", 60, 60, 10, 5) FLOW("s", 1, 60, 60, 10)
    SLICE("cuda_driver", "cuMemcpy", 60, 61, 20, 5) FLOW("s", 2, 60, 61, 20)
    SLICE("gpu_user_annotation", "step", 0, 7, 25, 40)
    SLICE("kernel", "gemm", 0, 7, 30, 20) FLOW("f", 1, 0, 7, 30)
    SLICE("gpu_memcpy", "Memcpy HtoD", 0, 9, 40, 10) FLOW("f", 2, 0, 9, 40);

static const struct {
    const char *events, *region, *locations;
} spellings[] = {
    {SLICE("Runtime", "cudaLaunchKernel", 5, 5, 1, 1) SLICE("Memset", "k", 5, "stream 7", 2, 1)
     "{'ph':'X','cat':'Kernel','name':'k','pid':5,'tid':'stream 7','ts':4,'args':{'correlation':1}}",
     "role=data_transfer paradigm=cuda", "1 CPU thread, 1 accelerator stream"},
    {SLICE("cuda_runtime", "hipLaunchKernel", 5, 5, 1, 1) SLICE("kernel", "k", 2, 0, 2, 1),
     "role=function paradigm=hip", "1 CPU thread, 1 accelerator stream"},
    {SLICE("gpu_memset", "k", 0, 7, 1, 4) SLICE("kernel", "j", 0, 7, 2, 4),
     "role=data_transfer paradigm=cuda", "1 CPU thread, 2 accelerator streams"},
    {SLICE("kernel", "k", 1, 1, 1, 1) SLICE("runtime", "gc", 1, 2, 1, 1),
     "role=function paradigm=user", "2 CPU threads"},
};
// clang-format on

TEST(streams_are_accelerators_of_the_process_that_drives_them)
{
    const char *source = write_json(profile);
    const char *report = cat_view(source, "ranks=1/report/gpu.txt");

    assert_matches(report, "^cudaLaunchKernel +1 +20.0 us");
    assert_matches(report, "^gemm +1 +20.0 us");
    assert_lacks(cat_view(source, "ranks=0/as=csv/calls.csv"), "gemm");
    assert_text(cat_view(source, "locations=type:gpu/keep=paradigm:cuda/as=csv/calls.csv"),
                "rank,thread,location,region,depth,start_ns,end_ns\n"
                "0,,4294967296,gemm,2,30000,50000\n"
                "0,,4294967296,step,1,25000,65000\n"
                "0,,8589934592,Memcpy HtoD,1,40000,50000\n");
}

TEST(an_arrow_to_a_stream_is_a_launch_and_no_message)
{
    const char *view = export_view(write_json(profile), "source");

    assert_well_formed(view);
    assert_python_reads(view);
    assert_text(location_events(view, "3"),
                "40000 +'Memcpy HtoD' @correlation=2; 50000 -'Memcpy HtoD'");
    assert_contains(location_events(view, "4294967297"), "20000 +cuMemcpy @correlation=2;");
}

TEST_EACH(other_spellings_count_only_in_a_gpu_profile, G_N_ELEMENTS(spellings))
{
    test_note("%s", spellings[i].events);
    const char *source = write_json(format("[%s", spellings[i].events));

    assert_matches(cat_view(source, "as=text/definitions.txt"),
                   format("name=\"k\" .*%s", spellings[i].region));
    assert_matches(cat_view(source, "report/summary.txt"),
                   format("^locations +%s$", spellings[i].locations));
    assert_well_formed(export_view(source, "source"));
}
