/* The summary, the profile and the call tree, against values worked out by hand. */
#include "../support/support.h"

#define HEADER                                                                                     \
    "region,paradigm,calls,inclusive_s,exclusive_s,locations,exclusive_min_s,exclusive_mean_s,"    \
    "exclusive_max_s,max_location\n"

static const char two_ranks[] =
    "0: 10 +main; 20 +solve; 30 +MPI_Send; 31 send 1 bytes=8; 40 -; 70 -; 110 -\n"
    "1: 10 +main; 20 +solve; 30 -; 30 +solve; 40 -; 50 +MPI_Recv; 55 recv 0 bytes=8; 55 -; 110 -";

TEST(the_profile_adds_up_locations)
{
    assert_text(cat_view(make_trace(two_ranks), "report/profile.csv"), HEADER
                "main,compiler,2,0.000000200,0.000000125,2,0.000000050,0.000000063,0.000000075,1\n"
                "solve,compiler,3,0.000000070,0.000000060,2,0.000000020,0.000000030,0.000000040,0\n"
                "MPI_Send,mpi,1,0.000000010,0.000000010,1,0.000000010,0.000000010,0.000000010,0\n"
                "MPI_Recv,mpi,1,0.000000005,0.000000005,1,0.000000005,0.000000005,0.000000005,1\n");
    assert_lines(report_text(two_ranks, "report/profile.txt"),
                 "main takes the most time: 62.5%.\n"
                 "In all, 200 ns in 7 calls on 2 locations.\n\n"
                 "region|calls|inclusive|exclusive|share|min|mean|max|on\n"
                 "main|2|200 ns|125 ns|62.5%|50 ns|62 ns|75 ns|1\n"
                 "solve|3|70 ns|60 ns|30.0%|20 ns|30 ns|40 ns|0\n"
                 "MPI_Send|1|10 ns|10 ns|5.0%|0 s|5 ns|10 ns|0");
    assert_lines(report_text(two_ranks, "report/profile.txt"),
                 "region|shortest|median|longest\nmain|100 ns|100 ns|100 ns\n"
                 "solve|10 ns|10 ns|50 ns");
}

TEST(the_summary_counts_events_and_their_bytes)
{
    const char *text = report_text("0: 10 +main; 20 +MPI_Send; 20 send 0 bytes=8; 30 -; 50 -",
                                   "report/summary.txt");
    /* A timestamp has 9 bytes, a call 2 and its region's id, and this send 7. */
    assert_lines(text, "length|40 ns\nprocesses|1\nlocations|1 CPU thread\nevents|5\nbytes|53 B\n"
                       "calls|2\nregions called|2");
    assert_lines(text, "compiler|1|30 ns|75.0%\nmpi|1|10 ns|25.0%");
    assert_lines(text, "Enter|2|23 B|43.4%\nLeave|2|23 B|43.4%\nMpiSend|1|7 B|13.2%");
}

TEST(the_tree_and_the_stacks_hold_each_path)
{
    assert_text(cat_view(make_trace(two_ranks), "report/stacks.folded"),
                "main 125\nmain;solve 60\nmain;solve;MPI_Send 10\nmain;MPI_Recv 5\n");
    assert_lines(cat_view(make_trace(two_ranks), "report/calltree.txt"),
                 "4 call paths, at most 3 deep, with 200 ns summed over locations.\n\n"
                 " share  inclusive  exclusive  calls    mean     max  on  region\n"
                 "100.0%     200 ns     125 ns      2  100 ns  100 ns   0  main\n"
                 " 35.0%      70 ns      60 ns      3   35 ns   50 ns   0    solve\n"
                 "  5.0%      10 ns      10 ns      1    5 ns   10 ns   0      MPI_Send\n"
                 "  2.5%       5 ns       5 ns      1    2 ns    5 ns   1    MPI_Recv");
}

#define TASKS                                                                                      \
    "group pair paradigm=openmp members=0; group threads type=comm_locations paradigm=openmp "     \
    "members=0; comm team pair\n"

static const struct {
    const char *trace, *row, *stacks;
} shapes[] = {
    /* Recursion, direct and through another region. */
    {"0: 10 +f; 20 +f; 30 +g; 40 +f; 50 -; 60 -; 70 -; 80 -", "f|3|70 ns|50 ns|",
     "f 20\nf;f 20\nf;f;g 20\nf;f;g;f 10\n"},
    /* A Leave that ends nothing, one that ends two calls, and a call that is never left. */
    {"0: 5 -g; 10 +f; 20 -g; 30 -f; 40 -f", "f|1|20 ns|20 ns|", "f 20\n"},
    {"0: 10 +f; 20 +g; 50 -f; 60 -g; 70 +g; 75 -g", "g|2|35 ns|35 ns|", "f 10\nf;g 30\ng 5\n"},
    {"0: 10 +f; 20 +g; 30 -g; 90 send 0; 1: 500 +h; 501 -h", "f|1|80 ns|70 ns|",
     "f 70\nf;g 10\nh 1\n"},
    /* Two regions of one name. */
    {"region a name=f; region b name=f; 0: 10 +a; 20 +b; 30 -b; 40 -a; 1: 10 +b; 15 -b",
     "f|3|35 ns|35 ns|", "f 25\nf;f 10\n"},
    {"0: 10 context_enter main; 20 context_enter main/f; 50 context_leave main/f;"
     "60 context_leave main",
     "main|1|50 ns|20 ns|", "main 20\nmain;f 30\n"},
    /* A task that is suspended under one call and goes on under another. */
    {TASKS "0: 10 +a; 20 task_switch team 0 1; 20 +t; 30 task_switch team 0 2; 30 +u; 35 -u;"
           "35 task_switch team 0 0; 40 -a; 40 +b; 50 task_switch team 0 1; 57 -t;"
           "57 task_switch team 0 0; 60 -b",
     "t|1|17 ns|17 ns|", "a 15\na;t 10\na;u 5\nb 13\nb;t 7\n"},
    /* A task cannot leave the thread's own call. */
    {TASKS "0: 10 +a; 20 task_switch team 0 1; 25 -a; 30 task_switch team 0 0; 40 -a",
     "a|1|30 ns|30 ns|", "a 30\n"},
    /* The sum over locations passes 2^64. */
    {"0: 1 +f; 18000000000000000001 -; 1: 1 +f; 18000000000000000001 -",
     "f|2|36000000000 s|36000000000 s|", "f 36000000000000000000\n"},
};

TEST_EACH(calls_of_any_shape_are_timed, G_N_ELEMENTS(shapes))
{
    test_note("%s", shapes[i].trace);
    assert_contains(report_text(shapes[i].trace, "report/profile.txt"),
                    format("\n%s", shapes[i].row));
    assert_text(cat_view(make_trace(shapes[i].trace), "report/stacks.folded"), shapes[i].stacks);
}

TEST(samples_count_where_they_hit)
{
    assert_lines(
        report_text("0: 10 sample main/f; 20 sample main/g/f; 30 sample main; 40 sample main/f",
                    "report/profile.txt"),
        "region|samples|share\nf|3|75.0%\nmain|1|25.0%");
}

TEST(a_deep_stack_gives_short_reports)
{
    enum { DEPTH = 100000 };
    g_autoptr(GString) trace = g_string_new("0: 1 +f");
    for (int depth = 1; depth < DEPTH; depth++)
        g_string_append(trace, "; +f");
    for (int depth = 0; depth < DEPTH; depth++)
        g_string_append(trace, "; -stray; -f");
    const char *folder = export_folder(make_trace(trace->str), "source/report");
    assert_contains(read_file(format("%s/profile.csv", folder)),
                    "\nf,compiler,100000,0.000299999,0.000299999,");
    const char *tree = read_file(format("%s/calltree.txt", folder));
    assert_fits_terminal(tree);
    assert_contains(tree, "100,000 call paths, at most 100,000 deep");
    assert_contains(tree, "Text shows the 2,000 that");
    assert_contains(tree, "[2000] f\n");
    /* The thousandth frame has the time of those below it. */
    require(g_str_has_suffix(read_file(format("%s/stacks.folded", folder)), ";f 297002\n"), "sum");
}

TEST(minor_calls_among_very_many_paths_share_a_frame)
{
    enum { NAMES = 320 };
    g_autoptr(GString) trace = g_string_new("0: 1000 +main; 1000000000 +work; 3000000000 -");
    for (int outer = 0; outer < NAMES; outer++) {
        g_string_append_printf(trace, "; +f%d", outer);
        for (int inner = 0; inner < NAMES; inner++)
            g_string_append_printf(trace, "; +f%d; -", inner);
        g_string_append(trace, "; -");
    }
    g_string_append(trace, "; 4000001000 -");
    const char *folder = export_folder(make_trace(trace->str), "source/report");
    /* Each of the 320 calls takes 641 ns, and the three lines add up to main's 4 s. */
    assert_text(read_file(format("%s/stacks.folded", folder)),
                "main 1999794880\nmain;work 2000000000\nmain;(minor calls) 205120\n");
    const char *tree = read_file(format("%s/calltree.txt", folder));
    assert_contains(tree, "More than 100,000 call paths, with 4.00 s");
    assert_matches(tree, "205 us +320 .*\\(minor calls\\)$");
}

TEST(names_stay_text)
{
    const char *anchor =
        make_trace("region '\\033[2J' paradigm=mpi; 0: 10 +'=cmd()'; 20 +'a,\"b\"'; 30 +'\\033[2J';"
                   "40 +'x;y\\nz'; 44 -; 45 -; 46 -; 47 -");
    const char *folder = export_folder(anchor, "source/report");
    const char *csv = read_file(format("%s/profile.csv", folder));
    assert_contains(csv, "\n'=cmd(),compiler,1,");
    assert_contains(csv, "\n\"a,\"\"b\"\"\",compiler,1,");
    assert_contains(csv, "\n\\x1b[2J,mpi,1,");
    assert_lines(read_file(format("%s/stacks.folded", folder)),
                 "=cmd();a,\"b\";\\x1b[2J;x:y\\x0az 4");
    for (const char *const *name = list_files(folder); *name; name++)
        assert_lacks(read_file(format("%s/%s", folder, *name)), "\033");
}

TEST(long_names_are_shortened_to_fit)
{
    g_autofree char *name = g_strnfill(5000, 'n');
    const char *trace = format("0: 10 +first%slast; 20 -", name);
    assert_matches(report_text(trace, "report/profile.txt"), "^firstn+\\.\\.\\.n+last\\|1\\|10 ns");
    assert_matches(report_text(trace, "report/calltree.txt"), "\\|0\\|firstn+\\.\\.\\.n+last$");
    assert_contains(cat_view(make_trace(trace), "report/profile.csv"), name);
}

TEST(a_view_without_events_has_its_reports)
{
    const char *folder = export_folder(make_trace("0:; 1:"), "source/report");
    assert_text(read_file(format("%s/profile.txt", folder)), "This view has no calls.\n");
    assert_text(read_file(format("%s/profile.csv", folder)), HEADER);
    assert_text(read_file(format("%s/stacks.folded", folder)), "");
    assert_text(read_file(format("%s/matrix.csv", folder)), "sender,receiver,messages,bytes\n");
}
