/* report/waits.txt */
#include "../support/support.h"

TEST(the_whole_report)
{
    /* Rank 1 waits from 20 to 50 for the send, and rank 0 from 60 to 80 in the barrier. */
    const char *source =
        make_trace("0: 10 +main; 50 +MPI_Send; 51 send 1; 52 -; 60 +MPI_Barrier\n"
                   "   61 collective_begin; 85 collective_end barrier; 86 -; 110 -\n"
                   "1: 10 +main; 15 +halo; 20 +MPI_Recv; 55 recv 0; 56 -; 57 -; 80 +MPI_Barrier\n"
                   "   81 collective_begin; 85 collective_end barrier; 86 -; 110 -");
    assert_text(report_text(source, "report/waits.txt"),
                "Waiting for partners takes 50 ns, which is 25.0% of the ranks' time.\n"
                "The most is lost in main/halo/MPI_Recv: 30 ns (late_sender).\n"
                "\n"
                "By cause\n"
                "cause|waiting|share|calls|longest|meaning\n"
                "late_sender|30 ns|60.0%|1|30 ns|a receive or probe began before its send\n"
                "wait_at_barrier|20 ns|40.0%|1|20 ns|members waited for the last one\n"
                "\n"
                "By call path\n"
                "cause|waiting|calls|longest|call path\n"
                "late_sender|30 ns|1|30 ns|main/halo/MPI_Recv\n"
                "wait_at_barrier|20 ns|1|20 ns|main/MPI_Barrier\n"
                "\n"
                "By rank, from the one that is waited for most\n"
                "rank|others wait for it|it waits|of its time\n"
                "0|30 ns|20 ns|20.0%\n"
                "1|20 ns|30 ns|30.0%\n"
                "\n"
                "The time in MPI\n"
                "part|time|share|meaning\n"
                "waiting|50 ns|71.4%|for a partner that is late\n"
                "transfer|20 ns|28.6%|after all partners have come\n"
                "startup|0 s|0.0%|in MPI_Init and MPI_Finalize\n"
                "unjudged|0 s|0.0%|it may be either\n"
                "\n"
                "Judged from 1 message and 1 collective.\n");
}

#define PATH_KEYS "cause waiting_ns calls longest_ns path"
#define SEND(time, peer) #time "0 +MPI_Send; " #time "1 send " #peer "; " #time "2 -;"
#define MEET(start, end, what)                                                                     \
#start " +MPI_X; " #start " collective_begin; " #end " collective_end " what "; " #end " -;"

static const struct {
    const char *trace;
    const char *paths; /* cause, waiting, calls, longest, path */
    const char *remark;
} cases[] = {
    /* A send that blocks until the receive is posted, and one that was buffered. */
    {"0: 10 +MPI_Send; 11 send 1; 45 -; 1: 40 +MPI_Recv; 46 recv 0; 47 -",
     "late_receiver 30 1 30 MPI_Send\n", NULL},
    {"0:" SEND(1, 1) "1: 40 +MPI_Recv; 46 recv 0; 47 -", "", NULL},
    {"0: 10 +MPI_Isend; 11 isend 1 request=4; 12 -; 20 +MPI_Wait; 50 isend_complete 4; 51 -\n"
     "1: 45 +MPI_Irecv; 46 irecv_request 1; 47 -; 60 +MPI_Wait; 61 irecv 0 request=1; 62 -",
     "late_receiver 25 1 25 MPI_Wait\n", NULL},
    /* Outside MPI's calls, neither a message nor a collective is charged. */
    {"0: 10 +f; 11 collective_begin; 50 collective_end barrier; 70 recv 1; 71 -\n"
     "1: 10 +f; 45 collective_begin; 50 collective_end barrier; 65 send 0; 71 -",
     "", "Nothing could be judged"},
    /* One call waits for two senders at once. */
    {"0: 1 irecv_request 1; 2 irecv_request 2; 10 +MPI_Waitall; 70 irecv 1 request=1\n"
     "71 irecv 2 request=2; 72 -; 1:" SEND(3, 0) "2:" SEND(6, 0),
     "late_sender 50 1 50 MPI_Waitall\n", "\n2|50 ns|0 s|"},
    /* It waits for a sender until 30, and for a receiver on to 70. */
    {"0: 10 +MPI_Sendrecv; 11 send 2; 75 recv 1; 76 -; 1:" SEND(
         3, 0) "2: 70 +MPI_Recv; 74 recv 0; 75 -",
     "late_receiver 40 1 40 MPI_Sendrecv\nlate_sender 20 1 20 MPI_Sendrecv\n", NULL},
    /* The second request completes first, and belongs to the second send. */
    {"0: 1 irecv_request 1; 2 irecv_request 2; 10 +MPI_Wait; 65 irecv 1 request=2; 66 -\n"
     "67 +MPI_Wait; 68 irecv 1 request=1; 69 -; 1:" SEND(3, 0) SEND(6, 0),
     "late_sender 50 1 50 MPI_Wait\n", NULL},
    /* Another thread completes the request, on a communicator with other ranks. */
    {"comm back 1,0; 0: 1 irecv_request 1; 0.1: 10 +MPI_Wait; 35 irecv 0 comm=back request=1; 36 "
     "-\n"
     "1: 30 +MPI_Send; 31 send 1 comm=back; 32 -",
     "late_sender 20 1 20 MPI_Wait\n", NULL},
    {"0:" MEET(10, 50, "allreduce") "1:" MEET(40, 50, "allreduce") "2:" MEET(25, 50, "allreduce"),
     "wait_at_nxn 45 2 30 MPI_X\n", NULL},
    {"0:" MEET(10, 32, "bcast root=1") "1:" MEET(30, 31, "bcast root=1") "2:" MEET(90, 91,
                                                                                   "bcast root=1"),
     "late_broadcast 20 1 20 MPI_X\n", NULL},
    {"0:" MEET(10, 50, "reduce root=1") "1:" MEET(20, 50, "reduce root=1") "2:" MEET(
         45, 46, "reduce root=1"),
     "late_root 60 2 35 MPI_X\n", NULL},
    {"0:" MEET(10, 12, "scan") "1:" MEET(30, 50, "scan") "2:" MEET(45, 50, "scan"), "", NULL},
    {"comm pair 0,2; comm alone self; 0:" MEET(10, 50, "barrier comm=pair") "1:" MEET(
         5, 6, "barrier comm=alone") "2:" MEET(40, 50, "barrier comm=pair"),
     "wait_at_barrier 30 1 30 MPI_X\n", NULL},
    {"0: 1 icollective_request 1; 20 +MPI_Wait; 50 icollective_complete barrier request=1; 51 -\n"
     "1: 45 +MPI_Ibarrier; 46 icollective_request 1; 47 -; 60 icollective_complete barrier "
     "request=1",
     "wait_at_barrier 25 1 25 MPI_Wait\n", NULL},
    /* A clock that is far ahead cannot make a call wait for longer than it lasts. */
    {"0: 10 +MPI_Recv; 25 recv 1; 26 -; 1:" SEND(900000, 0), "late_sender 15 1 15 MPI_Recv\n",
     "The clocks disagree by"},
    {"0:" MEET(10, 20, "barrier") "1:" MEET(900000, 900001, "barrier"),
     "wait_at_barrier 10 1 10 MPI_X\n", "The clocks disagree by"},
    /* A stray Leave, a call that is never left, and a missed Leave before the call. */
    {"0: 1 -x; 2 +main; 3 +a; 4 +b; 5 -a; 10 +MPI_Recv; 35 recv 1; 1:" SEND(3, 0),
     "late_sender 20 1 20 main/MPI_Recv\n", "Calls are unbalanced"},
    /* Without MPI's regions, nothing says when the receive began. */
    {"0: 1 +main; 35 recv 1; 40 -; 1: 1 +main; 30 send 0; 40 -", "", "Nothing could be judged"},
    {"0:" SEND(1, 1) SEND(2, 1) "1: 5 recv 0 tag=3", "", "end of 2 sends is not"},
    {"0:" MEET(10, 20, "barrier") "1:", "", "no record of 1 collective call."},
    {"0: 1 +'\\033[2J'; 10 +MPI_Recv; 35 recv 1; 1:" SEND(3, 0),
     "late_sender 20 1 20 \033[2J/MPI_Recv\n", "\\x1b[2J/MPI_Recv"},
};

TEST_EACH(waits_by_call_path, G_N_ELEMENTS(cases))
{
    const char *source = make_trace(cases[i].trace),
               *text = report_text(source, "report/waits.txt");
    test_note("%s", cases[i].trace);
    assert_text(report_rows(read_report(source, "report/waits"), "callpaths", PATH_KEYS),
                cases[i].paths);
    if (cases[i].remark)
        assert_contains(text, cases[i].remark);
    else
        assert_matches(text, *cases[i].paths ? "\\AWaiting for" : "\\ANo call waits for a partner");
}

TEST(many_operations_without_partners_hide_no_wait)
{
    g_autoptr(GString) trace = g_string_new("comm pair 0,1; 0:");
    for (unsigned time = 1; time <= 34000; time++)
        g_string_append_printf(trace, "%u send 1 tag=9; %u collective_end barrier\n", time, time);
    g_string_append(
        trace, "90010 +MPI_Recv; 90035 recv 1; 90036 -;" MEET(90050, 90070, "barrier comm=pair"));
    g_string_append(trace, "1:" SEND(9003, 0) MEET(90060, 90070, "barrier comm=pair"));
    const char *rows = report_text(make_trace(trace->str), "report/waits.txt");
    assert_contains(rows,
                    "\nlate_sender|20 ns|1|20 ns|MPI_Recv\nwait_at_barrier|10 ns|1|10 ns|MPI_X\n");
    assert_contains(rows, "34,000 sends is not");
    assert_contains(rows, "34,000 collective calls");
}

TEST(a_trace_without_mpi_or_threads_has_neither_report)
{
    const char *files = list_folder(export_folder(make_trace("without mpi; 0: +a; -"), "report"));
    assert_lacks(files, "waits.txt");
    assert_lacks(files, "queues.txt");
}

TEST_EACH(real_traces_wait_no_longer_than_they_run, corpus_count())
{
    const char *anchor = corpus_anchor(i), *folder = export_folder(anchor, "report");
    if (!file_exists(format("%s/waits.json", folder))) {
        assert_lacks(definitions_of(anchor, "region"), "MPI_");
        return;
    }
    Json *waits = parse_json(read_file(format("%s/waits.json", folder)));
    double waiting = report_fact(waits, "waiting_s");
    ck_assert_double_le(waiting, report_fact(waits, "time_s"));
    for (const char *const *table = WORDS("causes", "callpaths", "paths", "ranks"); *table; table++)
        assert_near(report_sum(waits, *table, "waiting_s", ""), waiting, 1e-9);
    assert_near(report_sum(waits, "mpi", "time_s", ""), report_fact(waits, "mpi_s"), 1e-9);
    /* No region waits for longer than its calls take. */
    Json *profile = parse_json(read_file(format("%s/profile.json", folder)));
    for (Json *const *row = report_table(waits, "callpaths"); *row; row++) {
        const char *region = format("region=%s", cell_text(*row, "region"));
        ck_assert_double_le(report_sum(waits, "callpaths", "waiting_s", region),
                            report_sum(profile, "regions", "inclusive_s", region) + 1e-9);
    }
    /* From otf2-print: the receives begin 9.02, 10.0 and 11.0 seconds before their sends. */
    if (strstr(anchor, "mpi-ls-barr"))
        assert_contains(report_text(anchor, "report/waits.txt"),
                        "\nlate_sender|30.0 s|3|11.0 s|main/late_sender/MPI_Recv\n"
                        "wait_at_barrier|21.4 s|3|7.84 s|main/barrier/MPI_Barrier\n");
}
