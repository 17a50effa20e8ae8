/* The operations of NCCL and gloo in PyTorch's profiles. */
#include "../support/report.h"
#include "json.h"

#define GROUP(name, ranks) "'Process Group Name':'" name "','Process Group Ranks':'" ranks "'"
#define ALL GROUP("0", "[0, 1]")
#define SIZES "'In msg nelems':10,'Out msg nelems':20,'dtype':'BFloat16'"

static const char *span(const char *category, const char *name, int tid, int start, int end,
                        const char *arguments)
{
    bool on_device = g_str_equal(category, "kernel");
    return format("{'ph':'X','cat':'%s','name':'%s','pid':%d,'tid':%d,'ts':%d,'dur':%d,"
                  "'args':{%s}},",
                  category, name, on_device ? 0 : 9, tid, start, end - start, arguments);
}

static const char *kernel(const char *operation, int stream, int start, int end, const char *more)
{
    return span("kernel", "ncclDevKernel_Generic(ncclDevComm*)", stream, start, end,
                format("'Collective name':'%s'," SIZES ",%s", operation, more));
}

/* All-reduces on one stream, from pairs of start and end; 0 ends the list. */
static const char *all_reduces(const int *times)
{
    return *times ? format("%s%s", kernel("allreduce", 7, times[0], times[1], ALL),
                           all_reduces(times + 2))
                  : "";
}

static void assert_waiting(const char *chain, const char *cause, double microseconds)
{
    Json *waits = read_report("job", format("%s/report/waits", chain));

    ck_assert_double_eq_tol(report_sum(waits, "causes", "waiting_s", format("cause=%s", cause)) *
                                1e6,
                            microseconds, 1e-3);
}

static void assert_sound(const char *chain)
{
    const char *anchor = export_view("job", chain);

    assert_well_formed(anchor);
    assert_whole(anchor);
    assert_contains(cat_view("job", format("%s/report/check.txt", chain)), "Nothing is broken");
}

static const char *const cuts[] = {"source", "time=25%..60%", "ranks=1", "sync", "repair"};

TEST_EACH(kernels_are_collectives_of_their_group, G_N_ELEMENTS(cuts))
{
    write_rank("0.json", 0, 2,
               format("%s%s", kernel("_allgather_base", 7, 10, 50, ALL),
                      kernel("broadcast", 7, 50, 90, ALL)));
    write_rank("1.json", 1, 2,
               format("%s%s", kernel("_allgather_base", 7, 40, 50, ALL),
                      kernel("broadcast", 8, 75, 90, ALL)));

    assert_sound(cuts[i]);
    if (i)
        return;
    assert_matches(cat_view("job", "as=text/events.txt"),
                   "End .*allgather .*\"nccl 0 \\[0, 1\\]\".* sizeSent=20 sizeReceived=40\n"
                   ".* Leave .*\n.* Enter ");
    assert_waiting("source", "wait_at_nxn", 30);
    assert_waiting("source", "late_broadcast", 25);
    /* Only rank 0's stream waits, and no thread has a call. */
    assert_near(report_fact(read_report("job", "report/waits"), "time_ns"), 80000, 0);
    assert_python_reads(export_view("job", "source"));
}

TEST(groups_do_not_wait_for_each_other)
{
    for (int rank = 0; rank < 4; rank++)
        write_rank(format("%d.json", rank), rank, 4,
                   kernel("allreduce", 7, (int[]){10, 100, 15, 107}[rank], rank % 2 ? 120 : 20,
                          rank % 2 ? GROUP("2", "[1, 3]") : GROUP("1", "[0, 2]")));

    assert_waiting("source", "wait_at_nxn", 5 + 7);
    assert_sound("source");
}

static const struct {
    int first[10], second[10];
    double waiting;
    bool is_partial;
} windows[] = {
    /* One rank begins later, ends earlier, or lacks one in the middle. */
    {{10, 20, 110, 130, 310, 350}, {115, 130, 317, 350}, 5 + 7, true},
    {{10, 20, 110, 130, 310, 350}, {13, 20, 115, 130}, 3 + 5, true},
    {{1000, 2000, 11000, 13000, 31000, 35000, 70000, 71000},
     {1003, 2000, 31007, 35000, 70001, 71000},
     3 + 7 + 1,
     true},
    /* Its clock is ahead by more than the time between two. */
    {{10, 20, 110, 130, 310, 350}, {5020, 5020, 5130, 5130, 5350, 5350}, 10 + 20 + 40, false},
};

TEST_EACH(profiles_need_not_hold_the_same_calls, G_N_ELEMENTS(windows))
{
    write_rank("0.json", 0, 2, all_reduces(windows[i].first));
    write_rank("1.json", 1, 2, all_reduces(windows[i].second));

    assert_waiting("sync", "wait_at_nxn", windows[i].waiting);
    assert_sound("sync");
    ck_assert_int_eq(!!strstr(cat_view("job", "source/README"), "has not recorded: 1"),
                     windows[i].is_partial);
}

TEST(numbers_of_the_producer_come_before_order)
{
    write_rank("0.json", 0, 2,
               format("%s%s", kernel("allreduce", 7, 10, 20, ALL ",'Seq':4"),
                      kernel("allreduce", 7, 30, 40, ALL ",'Seq':5")));
    write_rank("1.json", 1, 2,
               format("%s%s", kernel("allreduce", 7, 33, 40, ALL ",'Seq':5"),
                      kernel("allreduce", 7, 50, 60, ALL ",'Seq':6")));

    assert_waiting("source", "wait_at_nxn", 3);
}

/* A batch of a send and a receive, which only the host's slices describe. */
static const char *exchange(int peer, int start)
{
    const char *group = GROUP("5", "[0, 2]") "," SIZES;
    return format(
        "%s%s%s%s%s",
        span("cpu_op", "record_param_comms", 9, 1, 2,
             format("'Collective name':'send','Dst Rank':%d,%s", peer, group)),
        span("cpu_op", "record_param_comms", 9, 3, 6, format("'Collective name':'recv',%s", group)),
        span("user_annotation", format("nccl:recv %d<-%d", !peer, peer), 9, 4, 5, ""),
        span("cuda_runtime", "cudaLaunchKernel", 9, 7, 8, "'correlation':3"),
        span("kernel", "ncclDevKernel_SendRecv(x)", 7, start, 50, "'correlation':3"));
}

TEST(a_batch_of_sends_and_receives_is_messages_between_ranks_of_the_job)
{
    write_rank("0.json", 0, 3, exchange(1, 10));
    write_rank("1.json", 1, 3, span("cpu_op", "idle", 9, 1, 2, ""));
    write_rank("2.json", 2, 3, exchange(0, 40));
    const char *messages = cat_view("job", "as=csv/messages.csv");

    assert_matches(messages, "^0,2,.*,40,9000,49000$");
    assert_matches(messages, "^2,0,.*,40,39000,49000$");
    assert_waiting("source", "late_sender", 30);
    assert_sound("source");
}

TEST(a_kernel_s_waiting_is_told_by_the_operator_that_launched_it)
{
    for (int rank = 0; rank < 2; rank++)
        write_rank(format("%d.json", rank), rank, 2,
                   format("%s%s%s", span("cpu_op", "sync_grads", 9, 0, 30, ""),
                          span("cuda_runtime", "cudaLaunchKernel", 9, 10, 20, "'correlation':1"),
                          kernel("allreduce", 7, 30 + 900 * rank, 1000, ALL ",'correlation':1")));

    assert_contains(report_sentences(read_report("job", "report/findings"), "summary"),
                    "the most in sync_grads");
}

/* A step that loads for so long, hands an all-reduce to a thread of gloo's, and waits for it. */
static const char *gloo_step(int load)
{
    return format("%s%s%s%s%s", span("user_annotation", "step", 9, 0, 12000, ""),
                  span("user_annotation", "load", 9, 0, load, ""),
                  span("cpu_op", "c10d::allreduce_", 9, load, load + 10, ""),
                  span("user_annotation", "gloo:all_reduce", 10, load + 20, 10000,
                       "'Input type':['double'],'Input Dims':[[3,5]]"),
                  span("cpu_op", "update", 9, 10010, 11000, ""));
}

TEST_EACH(gloo_waits_on_its_threads_and_the_caller_waits_for_those, G_N_ELEMENTS(cuts))
{
    write_rank("0.json", 0, 2, gloo_step(1000));
    write_rank("1.json", 1, 2, gloo_step(9000));

    assert_sound(cuts[i]);
    if (i)
        return;
    assert_matches(cat_view("job", "as=text/events.txt"), "allreduce .*\"gloo\".* sizeSent=120 ");
    assert_waiting("source", "wait_at_nxn", 9000 - 1020);
    assert_waiting("source", "wait_at_join", 10000 - 1010 + 10000 - 9010);
    assert_contains(cat_view("job", "source/report/causes.txt"), "step/load on rank 1");
    Json *efficiency = read_report("job", "report/efficiency");
    assert_near(report_fact(efficiency, "threads"), 2, 0);
    assert_near(report_sum(efficiency, "ranks", "mpi_s", "rank=0"), (10000 - 1010) * 1e-6, 1e-9);
    assert_contains(report_sentences(efficiency, "summary"), "lowest factor is load balance");
    assert_matches(cat_view("job", "source/report/findings.txt"), "^1. .* load is uneven: rank 1");
    assert_python_reads(export_view("job", "source"));
}

TEST(balancing_a_step_does_not_take_its_waiting_for_work)
{
    write_rank("0.json", 0, 2, gloo_step(1000));
    write_rank("1.json", 1, 2, gloo_step(9000));

    /* The ranks work for 3,010 and 11,010 us, so rank 1 posts at 5.73 ms. After the transfer of
     * 0.99 ms, rank 0 has its last 2,000 us stretched to 4.66 ms. */
    assert_contains(cat_view("job", "whatif=step,balance:all/report/steps.txt"),
                    "12.0 ms would take 11.4 ms");
}

TEST(a_caller_that_works_on_does_not_wait)
{
    for (int rank = 0; rank < 2; rank++)
        write_rank(format("%d.json", rank), rank, 2,
                   format("%s%s", gloo_step(1000), span("cpu_op", "mm", 9, 1020, 10005, "")));

    assert_waiting("source", "wait_at_join", 0);
}
