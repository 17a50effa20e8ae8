/* as=chrome and as=kineto, for traces with accelerators. */
#include "../support/support.h"

#define SLICE(category, name, pid, tid, times, arguments)                                          \
    "{'ph':'X','cat':'" category "','name':'" name "','pid':" #pid ",'tid':" #tid "," times        \
    ",'args':{" arguments "}}"

// clang-format off
static const char *const slices[] = {
    SLICE("user_annotation", "step", 9, 9, "'ts':1000,'dur':100", "'flag':true"),
    SLICE("cpu_op", "mm", 9, 9, "'ts':1010,'dur':5", "'Input Dims':[[2,3],[]],'type':'[1]'"),
    SLICE("cuda_runtime", "cudaLaunchKernel", 9, 9, "'ts':1010,'dur':5", "'correlation':4"),
    SLICE("cuda_runtime", "cudaLaunchKernel", 9, 9, "'ts':1020,'dur':5", "'correlation':5"),
    SLICE("gpu_user_annotation", "step", 0, 7, "'ts':1030,'dur':50", "'id':-1"),
    SLICE("kernel", "gemm", 0, 7, "'ts':1030,'dur':20.5", "'correlation':4,'stream':7,'load':0.25"),
    SLICE("kernel", "add", 0, 7, "'ts':1045,'dur':30", "'correlation':5,'stream':7,'load':2.0"),
    NULL,
};
// clang-format on

static const char *write_profile(void)
{
    g_autofree char *list = g_strjoinv(",", (char **)slices);
    char *text = (char *)format(
        "{'host_name':'n7','distributedInfo':{'backend':'nccl','rank':0},'traceEvents':[%s]}",
        list);
    return write_file(scratch_path("profile.json"), g_strdelimit(text, "'", '"'));
}

/* The events of one phase, with the members `keys`, each on a line. */
static const char *events_with(const char *text, const char *phase, const char *const *keys)
{
    Json *events = json_member(parse_json(text), "traceEvents");
    const char *lines = "";
    for (size_t i = 0; i < json_object_array_length(events); i++) {
        Json *event = json_object_array_get_idx(events, i);
        for (const char *const *key = keys; *key && g_str_equal(cell_text(event, "ph"), phase);
             key++)
            lines = format("%s%s%s", lines,
                           json_object_to_json_string_ext(json_object_object_get(event, *key), 0),
                           key[1] ? " " : "\n");
    }
    return g_strdelimit((char *)format("%s", lines), "\"", '\'');
}

TEST(kineto_has_every_slice_as_the_profiler_wrote_it)
{
    const char *text = cat_view(write_profile(), "as=kineto/rank-0.json");

    assert_contains(text, "\"distributedInfo\":{ \"backend\": \"nccl\", \"rank\": 0 }");
    assert_contains(text, "\"host_name\":\"n7\"");
    assert_text(events_with(text, "X", WORDS("cat", "name", "pid", "tid", "ts", "dur", "args")),
                "'cuda_runtime' 'cudaLaunchKernel' 100000 1 1020.000 5.000 {'correlation':5}\n"
                "'user_annotation' 'step' 100000 1 1000.000 100.000 {'flag':true}\n"
                "'cpu_op' 'mm' 100000 1 1010.000 5.000 {'Input Dims':[[2,3],[]],'type':'[1]'}\n"
                "'cuda_runtime' 'cudaLaunchKernel' 100000 1 1010.000 5.000 {'correlation':4}\n"
                "'gpu_user_annotation' 'step' 0 2 1030.000 50.000 {'id':-1}\n"
                "'kernel' 'gemm' 0 2 1030.000 20.500 {'correlation':4,'stream':7,'load':0.25}\n"
                "'kernel' 'add' 0 2 1045.000 30.000 {'correlation':5,'stream':7,'load':2.0}\n");
}

static const char *const files[] = {"as=kineto/rank-0.json", "as=chrome/trace.json"};

TEST_EACH(read_again_they_give_the_same_devices, G_N_ELEMENTS(files))
{
    const char *source = write_profile();
    const char *again = write_file(scratch_path("again.json"), cat_view(source, files[i]));

    assert_text(cat_view(again, "report/gpu.json"), cat_view(source, "report/gpu.json"));
}

TEST_EACH(an_arrow_goes_with_its_kernel, G_N_ELEMENTS(files))
{
    const char *text = cat_view(write_profile(), format("drop=gemm/%s", files[i]));

    assert_text(events_with(text, "s", WORDS("cat")), "'ac2g'\n");
    assert_text(events_with(text, "f", WORDS("ts")), i ? "45.000\n" : "1045.000\n");
}

static const char scorep[] =
    "location 0.1 name='CUDA[0:7]' type=gpu; location 1.1 name='CUDA[0:7]' type=gpu;"
    "region cuLaunchKernel paradigm=cuda role=wrapper; region k paradigm=cuda;"
    "group all type=comm_locations paradigm=cuda members=0,0.1;"
    "group both paradigm=cuda members=0,1; comm devices both; window copies comm=devices\n"
    "0: 1000 +a; 1100 +cuLaunchKernel; 1200 -; 1300 -a\n"
    "0.1: 2000 +k; 3000 -; 4000 rma_put copies 0 bytes=64; 5000 rma_complete_blocking copies\n"
    "1: 1000 +b; 1100 +cuLaunchKernel; 1200 -; 1300 -b\n"
    "1.1: 2000 +k; 2500 -";

TEST(score_p_s_work_gets_categories_and_correlations)
{
    const char *text = cat_view(make_trace(scorep), "as=kineto/rank-0.json");

    assert_text(events_with(text, "X", WORDS("cat", "name", "args")),
                "'compiler' 'a' null\n"
                "'cuda_runtime' 'cuLaunchKernel' {'correlation':1}\n"
                "'kernel' 'k' {'correlation':1,'stream':2}\n"
                "'gpu_memcpy' 'Memcpy DtoH' {'bytes':64,'stream':2}\n");
}

TEST(kineto_names_the_stream_of_any_producer_s_kernels)
{
    char *text =
        (char *)format("[%s,%s]", slices[2],
                       SLICE("kernel_dispatch", "k", 0, 7, "'ts':1030,'dur':2", "'correlation':4"));
    const char *source = write_file("profile.json", g_strdelimit(text, "'", '"'));

    assert_lines(events_with(cat_view(source, files[0]), "X", WORDS("cat", "args")),
                 "'kernel' {'correlation':4,'stream':2}");
}

TEST(the_devices_of_several_ranks_find_their_hosts_again)
{
    const char *source = make_trace(scorep);
    const char *again = write_file(scratch_path("again.json"), cat_view(source, files[1]));

    assert_text(cat_view(again, "report/gpu.json"), cat_view(source, "report/gpu.json"));
}

TEST(a_message_needs_a_call_at_both_ends)
{
    const char *source =
        make_trace("0: 10 +MPI_Send; 11 send 1; 12 -; 20 +MPI_Ssend; 20 send 1; 30 -\n"
                   "1: 10 +MPI_Recv; 15 recv 0; 15 -; 16 +MPI_Recv; 25 recv 0; 30 -");
    const char *text = cat_view(source, "drop=MPI_Ssend/as=chrome/trace.json");

    assert_text(events_with(text, "s", WORDS("pid", "tid", "ts")), "0 1 0.001\n");
    assert_text(events_with(text, "f", WORDS("pid", "tid", "ts")), "1 1 0.004\n");
}

TEST(work_of_other_categories_is_known_again_by_its_device)
{
    const char *source = make_trace(
        "process gpu0 type=accelerator creator=rank0; location 0.1 type=gpu process=gpu0;"
        "region MEMCPYHtoD role=data_transfer; group Op type=regions members=k,MEMCPYHtoD\n"
        "0: 1000 +k; 2000 -\n"
        "0.1: 2000 +MEMCPYHtoD; 3000 -; 4000 +k; 6000 -");
    const char *text = cat_view(source, files[1]);
    const char *again = write_file(scratch_path("again.json"), text);

    assert_text(events_with(text, "B", WORDS("cat")), "'Op'\n'Op'\n'Op'\n");
    assert_text(report_rows(read_report(again, "report/gpu"), "devices", "compute_ns copy_ns"),
                "2000 1000\n");
}
