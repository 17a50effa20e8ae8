/* Each cause of waiting in a small trace with exact clocks, which check and sync must leave alone.
 */
#include "../support/support.h"

/* clang-format off */
#define CALL(start, name, end, record) #start " +" name ";" #end " " record ";" #end " -;"
#define BARE(start, name, end) #start " +" name ";" #end " -;"
#define SEND(start, end, peer) #start " +MPI_Send;" #start " send " #peer ";" #end " -;"
#define RECV(start, end, peer) CALL(start, "MPI_Recv", end, "recv " #peer)
#define MEET(start, name, end, what) \
    #start " +" name ";" #start " collective_begin;" #end " collective_end " what ";" #end " -;"
#define FENCE(start, end) \
    #start " +MPI_Win_fence;" #start " rma_collective_begin;" \
    #end " rma_collective_end barrier level=3 window=w;" #end " -;"
#define EPOCH(start, name, end, peer) CALL(start, name, end, "rma_group_sync window=w group=" #peer)
#define DATA " sent=8 received=8"
#define TEAM \
    "group threads type=comm_locations paradigm=openmp members=0,0.1;" \
    "group both paradigm=openmp members=0,1; comm team both;" \
    "region bar paradigm=openmp role=implicit_barrier;"

static const struct {
    const char *what, *trace;
    const char *waits; /* rank, cause, time and path; the longest first */
    const char *blamed; /* the rank that is waited for most, or NULL */
} cases[] = {
    {"a receive makes a call of its own before it returns",
     "0: 10 +MPI_Recv; 101 +cuMemcpy; 105 -; 106 recv 1; 107 -; 1:" SEND(100, 101, 0),
     "0 late_sender 90 MPI_Recv\n", "1"},
    {"or has its record in that call",
     "0: 10 +MPI_Recv; 101 +cuMemcpy; 105 recv 1; 106 -; 107 -; 1:" SEND(100, 101, 0),
     "0 late_sender 90 MPI_Recv\n", "1"},
    {"a probe waits in the place of the receive",
     "0:" BARE(10, "MPI_Probe", 101) RECV(102, 103, 1) "1:" SEND(100, 101, 0),
     "0 late_sender 90 MPI_Probe\n", "1"},
    {"so does a matched probe, whose receive has no record",
     "0:" BARE(10, "MPI_Mprobe", 101) BARE(102, "MPI_Mrecv", 103) "1:" SEND(100, 101, 0),
     "0 late_sender 90 MPI_Mprobe\n", "1"},
    {"a send blocks until its receiver's call before the receive",
     "0:" SEND(10, 102, 1) RECV(103, 104, 1) "1:" SEND(100, 101, 0) RECV(103, 105, 0),
     "0 late_receiver 90 MPI_Send\n", "1"},
    {"neighbors leave before a distant rank comes",
     "0:" MEET(10, "MPI_Neighbor_alltoall", 31, "alltoall" DATA)
     "1:" MEET(30, "MPI_Neighbor_alltoall", 91, "alltoall" DATA)
     "2:" MEET(90, "MPI_Neighbor_alltoall", 91, "alltoall" DATA),
     "1 wait_at_neighbors 60 MPI_Neighbor_alltoall\n0 wait_at_neighbors 20 MPI_Neighbor_alltoall\n",
     "2"},
    {"a member leaves an allgatherv before one that gives nothing comes",
     "0:" MEET(10, "MPI_Allgatherv", 12, "allgatherv" DATA)
     "1:" MEET(50, "MPI_Allgatherv", 52, "allgatherv received=8"), "", NULL},
    {"the root leaves a broadcast before the others come",
     "0:" MEET(10, "MPI_Bcast", 12, "bcast root=0 sent=8")
     "1:" MEET(50, "MPI_Bcast", 52, "bcast root=0 received=8"), "", NULL},
    {"a member leaves an empty broadcast before the root comes",
     "0:" MEET(10, "MPI_Bcast", 12, "bcast root=1") MEET(60, "MPI_Allreduce", 61, "allreduce" DATA)
     "1:" MEET(50, "MPI_Bcast", 52, "bcast root=1") MEET(60, "MPI_Allreduce", 61, "allreduce" DATA),
     "", NULL},
    {"a scan waits for lower ranks only",
     "0:" MEET(40, "MPI_Scan", 41, "scan" DATA) "1:" MEET(10, "MPI_Scan", 95, "scan" DATA)
     "2:" MEET(90, "MPI_Scan", 95, "scan" DATA),
     "1 early_scan 30 MPI_Scan\n", "0"},
    {"the others of the root's group take no part",
     "intercomm bridge 0,1 2\n"
     "0:" MEET(40, "MPI_Bcast", 41, "bcast comm=bridge root=0xfffffffe sent=8")
     "1:" MEET(90, "MPI_Bcast", 91, "bcast comm=bridge root=0xfffffffd")
     "2:" MEET(10, "MPI_Bcast", 42, "bcast comm=bridge root=0 received=8"),
     "2 late_broadcast 30 MPI_Bcast\n", "0"},
    {"nor does the root of a reduction wait for them",
     "intercomm bridge 0,1 2\n"
     "0:" MEET(10, "MPI_Reduce", 95, "reduce comm=bridge root=0xfffffffe received=8")
     "1:" MEET(90, "MPI_Reduce", 91, "reduce comm=bridge root=0xfffffffd")
     "2:" MEET(40, "MPI_Reduce", 42, "reduce comm=bridge root=0 sent=8"),
     "0 early_reduce 30 MPI_Reduce\n", "2"},
    {"members sit in a gather until its root comes",
     "0:" MEET(90, "MPI_Gatherv", 92, "gatherv root=0" DATA)
     "1:" MEET(10, "MPI_Gatherv", 91, "gatherv root=0 sent=8")
     "2:" MEET(20, "MPI_Gatherv", 21, "gatherv root=0 sent=8"),
     "1 late_root 80 MPI_Gatherv\n", "0"},
    {"or until another member does, and the root waits for the first and then the last",
     "0:" MEET(10, "MPI_Gatherv", 93, "gatherv root=0" DATA)
     "1:" MEET(90, "MPI_Gatherv", 91, "gatherv root=0 sent=8")
     "2:" MEET(25, "MPI_Gatherv", 92, "gatherv root=0 sent=8"),
     "0 late_root 65 MPI_Gatherv\n2 late_root 65 MPI_Gatherv\n0 early_reduce 15 MPI_Gatherv\n", "1"},
    {"MPI_Finalize has no record",
     "0:" BARE(10, "MPI_Finalize", 60) "1:" BARE(50, "MPI_Finalize", 60),
     "0 wait_at_finalize 40 MPI_Finalize\n", "1"},
    {"a communicator is made",
     "0:" MEET(10, "MPI_Comm_dup", 60, "create_handle") "1:" MEET(50, "MPI_Comm_dup", 60, "create_handle"),
     "0 wait_at_create 40 MPI_Comm_dup\n", "1"},
    {"a fence", "0:" FENCE(10, 60) "1:" FENCE(50, 60), "0 wait_at_fence 40 MPI_Win_fence\n", "1"},
    {"an access epoch starts before the post, and completes after the target waits",
     "0:" EPOCH(10, "MPI_Win_start", 52, 1) EPOCH(80, "MPI_Win_complete", 81, 1)
     "1:" EPOCH(50, "MPI_Win_post", 51, 0) EPOCH(55, "MPI_Win_wait", 82, 0),
     "0 late_post 40 MPI_Win_start\n1 early_wait 25 MPI_Win_wait\n", "1"},
    {"another rank holds a window's lock",
     "0:" CALL(5, "MPI_Win_lock", 6, "rma_request_lock w 0") CALL(50, "MPI_Win_unlock", 51, "rma_release_lock w 0")
     "1:" CALL(10, "MPI_Win_lock", 52, "rma_request_lock w 0") CALL(60, "MPI_Win_unlock", 61, "rma_release_lock w 0"),
     "1 wait_at_window_lock 40 MPI_Win_lock\n", "0"},
    {"a worker waits at a barrier, below the call that forked it",
     TEAM "0: 1 +main; 5 fork 2; 6 team_begin team;" BARE(50, "bar", 52) "53 team_end team; 54 join; 55 -\n"
     "0.1: 7 team_begin team;" BARE(10, "bar", 52) "53 team_end team",
     "0 wait_at_thread_barrier 40 main/bar\n", NULL},
    {"a barrier that only one thread has does not take the place of the next",
     TEAM "region own paradigm=openmp role=barrier\n"
     "0: 5 fork 2; 6 team_begin team;" BARE(8, "own", 9) BARE(50, "bar", 52) "53 team_end team; 54 join\n"
     "0.1: 7 team_begin team;" BARE(10, "bar", 52) "53 team_end team",
     "0 wait_at_thread_barrier 40 bar\n", NULL},
    {"a thread that runs a task in a barrier does not wait",
     TEAM "0: 5 fork 2; 6 team_begin team;" BARE(50, "bar", 52) "53 team_end team; 54 join\n"
     "0.1: 7 team_begin team; 10 +bar; 15 task_switch team 0 1; 15 +task; 40 -task;"
     "40 task_complete team 0 1; 52 -bar; 53 team_end team",
     "0 wait_at_thread_barrier 15 bar\n", NULL},
    {"threads wait for a mutex, a condition and each other",
     "region pthread_mutex_lock paradigm=pthread; region pthread_cond_wait paradigm=pthread;"
     "region pthread_join paradigm=pthread\n"
     "0:" CALL(1, "pthread_mutex_lock", 2, "acquire_lock model=pthread 1 order=1")
     "50 release_lock model=pthread 1 order=1;" BARE(60, "pthread_join", 85)
     "0.1:" CALL(10, "pthread_mutex_lock", 51, "acquire_lock model=pthread 1 order=2")
     "52 release_lock model=pthread 1 order=2;" BARE(53, "pthread_cond_wait", 83),
     "0 lock_contention 40 pthread_mutex_lock\n0 wait_at_condition 30 pthread_cond_wait\n"
     "0 wait_at_join 25 pthread_join\n", NULL},
};
/* clang-format on */

TEST_EACH(each_cause_is_found_and_none_is_skew, G_N_ELEMENTS(cases))
{
    test_note("%s", cases[i].what);
    const char *source = make_trace(cases[i].trace);
    Json *waits = read_report(source, "report/waits");
    assert_text(report_rows(waits, "paths", "rank cause waiting_ns path"), cases[i].waits);
    if (cases[i].blamed)
        assert_text(cell_text(report_table(waits, "ranks")[0], "rank"), cases[i].blamed);
    assert_text(report_sentences(waits, "warnings"), "");
    assert_lacks(cat_view(source, "report/check.txt"), "disagree");
    assert_events(export_view(source, "sync"), events_of(source));
}

/* A member cannot have the data of one that has not begun. */
static const char *const impossible[] = {
    "0:" MEET(10, "MPI_Bcast", 12, "bcast root=1 received=8") "1:" MEET(50, "MPI_Bcast", 52,
                                                                        "bcast root=1 sent=8"),
    "0:" MEET(10, "MPI_Allgatherv", 12, "allgatherv" DATA) "1:" MEET(50, "MPI_Allgatherv", 52,
                                                                     "allgatherv" DATA),
};

TEST_EACH(waits_check_and_sync_see_the_same_skew, G_N_ELEMENTS(impossible))
{
    const char *source = make_trace(impossible[i]), *skew = "The clocks disagree by at least 38 ns";
    assert_contains(report_sentences(read_report(source, "report/waits"), "warnings"), skew);
    assert_contains(cat_view(source, "report/check.txt"), skew);
    assert_matches(location_events(export_view(source, "sync"), "0"), "50 collective_end");
}

TEST(time_that_no_rule_explains_is_shown_as_such)
{
    Json *waits = read_report(
        "0:" BARE(10, "MPI_Win_flush", 70) RECV(70, 100, 1) "1:" SEND(90, 91, 0), "report/waits");
    assert_text(report_rows(waits, "mpi", "part time_ns"),
                "waiting 20\ntransfer 11\nstartup 0\nunjudged 60\n");
    assert_text(report_rows(waits, "unjudged", "region unjudged_ns"), "MPI_Win_flush 60\n");
    assert_near(report_fact(waits, "mpi_ns"), 91, 0);
}

TEST(without_records_of_receives_the_report_leads_with_what_is_unknown)
{
    const char *source = make_trace(
        "0:" SEND(10, 50, 1) MEET(50, "MPI_Barrier", 53, "barrier") "1:" BARE(10, "MPI_Recv", 52)
            MEET(52, "MPI_Barrier", 53, "barrier"));
    const char *text = report_text(source, "report/waits.txt");
    assert_matches(text, "\\AWarning: 82 ns of MPI time could not be judged, which is 95.3%");
    assert_contains(text, "Waiting for partners takes at least 2 ns");
    assert_near(report_fact(read_report(source, "report/waits"), "unjudged_ns"), 82, 0);
}

TEST(a_rank_that_all_wait_for_is_distinct)
{
    g_autoptr(GString) trace = g_string_new(NULL);
    for (int rank = 0; rank < 4; rank++)
        g_string_append_printf(trace,
                               "%d: 1 +work; %d -; +MPI_Barrier; 1000 collective_begin;"
                               "1000 collective_end barrier; 1000 -\n",
                               rank, rank == 2 ? 998 : 980 - rank);
    const char *source = make_trace(trace->str);
    assert_text(report_rows(read_report(source, "report/similar"), "classes", "ranks"),
                "0-1,3\n2\n");
    assert_events(export_view(source, "distinct"), events_of(export_view(source, "ranks=0,2")));
}
