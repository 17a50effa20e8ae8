/* A cut does not change what happened: its reports are parts of the whole trace's. */
#include "../support/support.h"

/* Rank 1 waits from 20 to 100 for rank 0, and rank 2 from 10 to 104 for rank 1. */
static const char chain[] = "0: 10 +work; 100 -; 100 +MPI_Send; 100 send 1; 110 -\n"
                            "1: 20 +MPI_Recv; 102 recv 0; 102 -; 104 +MPI_Send; 104 send 2; 110 -\n"
                            "2: 10 +MPI_Recv; 110 recv 1; 110 -";

TEST(a_window_without_any_record_has_its_part_of_each_wait)
{
    Json *waits = read_report(chain, "time=5ns..50ns/report/waits");
    assert_text(report_rows(waits, "paths", "rank cause waiting_ns"),
                "2 late_sender 45\n1 late_sender 40\n");
    assert_text(report_sentences(waits, "warnings"), "");
    assert_near(report_fact(waits, "source_start_ns"), 5, 0);
    assert_near(report_fact(waits, "source_end_ns"), 50, 0);
}

TEST(a_rank_waits_for_one_that_is_left_out)
{
    const char *source = make_trace(chain);
    assert_text(report_rows(read_report(source, "ranks=2/report/waits"), "paths",
                            "rank source_rank waiting_ns"),
                "0 2 94\n");
    assert_contains(report_text(source, "ranks=2/report/waits.txt"), "\n0 (2 in the source)|");
    assert_text(report_rows(read_report(source, "ranks=1-2/time=50%../ranks=1/report/waits"),
                            "paths", "rank source_rank waiting_ns"),
                "0 2 44\n");
}

/* With run-time wrapping, Score-P records the I/O that MPI does itself. */
TEST(a_wait_counts_once_and_in_every_window_when_its_call_makes_others)
{
    const char *source = make_trace(
        "region read role=file_io\n"
        "0: 10 +MPI_Sendrecv; 11 send 1; 40 +read; 41 io_begin pipe read; 42 io_complete pipe; 43 "
        "-;"
        "   101 recv 1; 110 -; 120 +MPI_Ssend; 121 send 1; 130 +read; 131 io_begin pipe read;"
        "   132 io_complete pipe; 133 -; 210 -\n"
        "1: 100 +MPI_Sendrecv; 100 send 0; 101 recv 0; 110 -; 200 +MPI_Recv; 201 recv 0; 210 -");
    static const char *const windows[][2] = {
        {"source", "late_sender 90\nlate_receiver 80\n"},
        {"time=5ns..20ns", "late_sender 15\n"},
        {"time=150ns..160ns", "late_receiver 10\n"},
    };
    for (size_t w = 0; w < G_N_ELEMENTS(windows); w++)
        assert_text(report_rows(read_report(source, format("%s/report/waits", windows[w][0])),
                                "causes", "cause waiting_ns"),
                    windows[w][1]);
}

/* Figures that add up: a report, a table, the columns that name a row, and the figure. */
static const struct {
    const char *report, *table, *keys[3], *figure;
    const char *spoilt_by; /* the step whose parts do not add up */
} sums[] = {
    {"waits", "callpaths", {"cause", "path"}, "waiting_s", NULL},
    {"waits", "causes", {"cause"}, "calls", NULL},
    {"waits", "mpi", {"part"}, "time_s", NULL},
    {"profile", "regions", {"region"}, "exclusive_s", NULL},
    {"profile", "regions", {"region"}, "calls", "time"},
    {"calltree", "paths", {"path"}, "exclusive_s", "threads"},
    {"mpi", "sizes", {"region", "flow"}, "count", NULL},
    {"mpi", "sizes", {"region", "flow"}, "total_bytes", NULL},
    {"io", "files", {"file", "operation"}, "total_bytes", NULL},
    {"io", "files", {"file", "operation"}, "in_flight_s", NULL},
};

static void add_rows(GHashTable *balance, const char *folder, size_t sum, double sign)
{
    const char *path = format("%s/%s.json", folder, sums[sum].report);
    if (!file_exists(path))
        return;
    for (Json *const *row = report_table(parse_json(read_file(path)), sums[sum].table); *row;
         row++) {
        const char *name = "";
        for (const char *const *key = sums[sum].keys; *key; key++)
            name = format("%s %s", name, cell_text(*row, *key));
        if (!g_hash_table_contains(balance, name))
            g_hash_table_insert(balance, (char *)name, g_new0(double, 1));
        *(double *)g_hash_table_lookup(balance, name) += sign * cell_number(*row, sums[sum].figure);
    }
}

static void assert_parts_add_up(const char *source, const char *whole, const char *const *cuts)
{
    const char *all = export_folder(source, format("%s/report", whole));
    const char *const *parts = WORDS(NULL);
    for (const char *const *cut = cuts; *cut; cut++)
        parts =
            words_join(parts, WORDS(export_folder(source, format("%s/%s/report", whole, *cut))));
    /* A kernel lies below its launch only in the part that has both. */
    bool has_kernels = strstr(read_file(format("%s/summary.txt", all)), "accelerator stream");
    for (size_t sum = 0; sum < G_N_ELEMENTS(sums); sum++) {
        if (has_kernels && g_str_equal(sums[sum].report, "calltree"))
            continue;
        if (sums[sum].spoilt_by && g_str_has_prefix(*cuts, sums[sum].spoilt_by))
            continue;
        g_autoptr(GHashTable) balance =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
        add_rows(balance, all, sum, -1);
        for (const char *const *part = parts; *part; part++)
            add_rows(balance, *part, sum, 1);
        GHashTableIter rows;
        g_hash_table_iter_init(&rows, balance);
        for (void *name, *excess; g_hash_table_iter_next(&rows, &name, &excess);) {
            test_note("%s of%s in %s; %s/%s of %s", sums[sum].figure, (char *)name,
                      sums[sum].report, whole, *cuts, source);
            assert_near(*(double *)excess, 0, 1e-10);
        }
    }
}

TEST_EACH(random_windows_and_sets_of_ranks_add_up, 12)
{
    const char *source = random_trace(random_shape((unsigned)i));
    const char *whole = i % 4 == 3 ? "drop=f1" : "source";
    int first = 5 + 5 * i % 40, second = first + 1 + 3 * i;
    assert_parts_add_up(source, whole,
                        WORDS(format("time=..%d%%", first),
                              format("time=%d%%..%d%%", first, second),
                              format("time=%d%%..", second)));
    assert_parts_add_up(source, whole, WORDS("ranks=1", "ranks=not:1"));
    if (random_shape((unsigned)i).threads > 1)
        assert_parts_add_up(source, whole, WORDS("threads=0", "threads=1-"));
}

TEST_EACH(real_windows_add_up, corpus_count())
{
    /* Before its first sample, a window does not know where a thread is. */
    if (!strstr(cat_view(corpus_anchor(i), "report/summary.txt"), "CallingContextSample"))
        assert_parts_add_up(corpus_anchor(i), "source",
                            WORDS("time=..61%", "time=61%..83%", "time=83%.."));
}

TEST_EACH(real_sets_of_ranks_add_up, corpus_count())
{
    if (report_fact(read_report(corpus_anchor(i), "report/summary"), "processes") > 1)
        assert_parts_add_up(corpus_anchor(i), "source", WORDS("ranks=0", "ranks=1-"));
}
