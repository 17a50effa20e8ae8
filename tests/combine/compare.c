/* The step compare. */
#include "../support/support.h"

/* Each rank works for so many microseconds, and then all meet. `scale` is ticks per microsecond. */
static const char *run_of(const char *region, unsigned scale, const unsigned *work, size_t ranks)
{
    g_autoptr(GString) text = g_string_new(NULL);
    unsigned longest = 0;
    for (size_t rank = 0; rank < ranks; rank++)
        longest = MAX(longest, work[rank]);
    g_string_printf(text, "clock resolution=%u000000\n", scale);
    for (size_t rank = 0; rank < ranks; rank++) {
        unsigned done = (1 + work[rank]) * scale, end = (1 + longest) * scale;
        g_string_append_printf(text,
                               "%zu: %u +%s; %u -; %u +MPI_Barrier; %u collective_begin; %u "
                               "collective_end barrier; %u -\n",
                               rank, scale, region, done, done, done, end, end);
    }
    return make_trace(text->str);
}

#define RUN(region, scale, ...)                                                                    \
    run_of(region, scale, (const unsigned[]){__VA_ARGS__},                                         \
           sizeof((unsigned[]){__VA_ARGS__}) / sizeof(unsigned))
#define INPUT(name, anchor) format(name "=%s", anchor)

TEST(it_leads_with_the_change_in_length_and_where_that_comes_from)
{
    const char *source = RUN("solve", 1, 200, 800),
               *fixed = INPUT("fixed", RUN("solve", 1000, 500, 500));
    Json *summary = parse_json(cat_view(source, fixed, "compare=fixed/summary.json"));
    assert_text(report_sentences(summary, "summary"),
                "Run \"fixed\" takes 300 us less than the source: 500 us against 800 us (-37.5%).\n"
                "On the critical path: solve takes 300 us less.\n"
                "As a mean over ranks: MPI_Barrier takes 300 us less.\n");
    assert_text(report_rows(summary, "runs", "run length_ns"), "source 800000\nfixed 500000\n");
    assert_text(report_rows(parse_json(cat_view(source, fixed, "compare=fixed/waits.json")),
                            "changes", "run cause change_ns"),
                "fixed wait_at_barrier -300000\n");
    assert_contains(cat_view(source, fixed, "compare=fixed/efficiency.txt"),
                    "parallel efficiency of 100.0%, against 62.5% in the source");
}

TEST(runs_may_differ_in_ranks_regions_and_clock)
{
    const char *source = RUN("old", 1, 400, 400),
               *other = INPUT("other", RUN("new", 7, 100, 100, 100));
    Json *profile = parse_json(cat_view(source, other, "compare=other/profile.json"));
    assert_text(report_rows(profile, "changes", "region source_ns run_ns"),
                "old 400000 0\nnew 0 100000\n");
    assert_text(
        report_rows(profile, "regions", "run region calls exclusive_ns"),
        "source old 2 800000\nsource MPI_Barrier 2 0\nother new 3 300000\nother MPI_Barrier 3 0\n");
    assert_contains(cat_view(source, other, "anonymize/compare=other/profile.txt"),
                    "Warning: anonymize");
}

TEST(the_chain_is_applied_to_each_run)
{
    const char *source = make_trace("0: 10 +f; 20 -; 20 +f; 50 -"),
               *other = INPUT("other", make_trace("0: 10 +f; 80 -; 80 +f; 85 -"));
    assert_text(
        report_rows(parse_json(cat_view(source, other, "call=f,2/compare=other/summary.json")),
                    "runs", "run length_ns"),
        "source 30\nother 5\n");
    assert_text(report_rows(parse_json(cat_view(
                                source, other, "repair/call=f,slowest/compare=other/summary.json")),
                            "runs", "run length_ns"),
                "source 30\nother 70\n");
}

static const struct {
    unsigned work[4]; /* against 800 on one rank */
    const char *limit, *scaling;
    double computation, global;
} studies[] = {
    {{100, 100, 200, 400}, "load_balance", "strong", 1, 0.5},
    {{250, 250, 250, 250}, "computation_scaling", "strong", 0.8, 0.8},
    {{200, 200, 200, 200}, "none", "strong", 1, 1},
    {{1000, 1000, 1000, 1000}, "computation_scaling", "weak", 0.8, 0.8},
};

TEST_EACH(a_scaling_study_names_what_limits_it, G_N_ELEMENTS(studies))
{
    const char *source = run_of("solve", 1, studies[i].work, 4),
               *one = INPUT("one", RUN("solve", 1, 800));
    Json *study = parse_json(cat_view(source, one, "compare=one/efficiency.json"));
    assert_text(cell_text(json_member(study, "facts"), "limit"), studies[i].limit);
    assert_text(cell_text(json_member(study, "facts"), "scaling"), studies[i].scaling);
    Json *largest = report_row(study, "runs", "run=source");
    assert_near(cell_number(largest, "computation_scaling"), studies[i].computation, 1e-9);
    assert_near(cell_number(largest, "global"), studies[i].global, 1e-9);
    assert_matches(cat_view(source, one, "compare=one/summary.txt"), "\\AFrom 1 to 4 ranks, the ");
}

#define TALKS(rank, routine) #rank ": 10 +main; 20 +" routine "; 30 -; 90 -\n"

/* Against two ranks that spend their time in main and MPI_Bcast. */
static const struct {
    const char *trace;
    bool is_study;
} relatives[] = {
    {TALKS(0, "MPI_Bcast") TALKS(1, "MPI_Bcast") TALKS(2, "MPI_Bcast"), true},
    {TALKS(0, "MPI_Alltoall") TALKS(1, "MPI_Alltoall") TALKS(2, "MPI_Alltoall"), false},
    {"0: 10 +main; 20 +alone; 40 -; 90 -", true},
    {"0: 10 +main; 20 +solve; 80 -; 90 -", false},
    {"0: 10 +other; 20 +MPI_Bcast; 30 -; 90 -", false},
};

TEST_EACH(only_runs_of_one_program_are_a_scaling_study, G_N_ELEMENTS(relatives))
{
    const char *source = make_trace(TALKS(0, "MPI_Bcast") TALKS(1, "MPI_Bcast")),
               *other = INPUT("other", make_trace(relatives[i].trace));
    Json *report = parse_json(cat_view(source, other, "compare=other/efficiency.json"));
    assert_matches(cat_view(source, other, "compare=other/summary.txt"),
                   relatives[i].is_study ? "(?m)^From \\d to \\d ranks" : "(?s)\\A(?!.*From )");
    assert_contains(report_sentences(report, "notes"),
                    relatives[i].is_study ? "The scaling is" : "This is no scaling study");
    ck_assert_int_eq(json_member(report_row(report, "runs", "run=other"), "speedup") != NULL,
                     relatives[i].is_study);
}

TEST(threads_that_stay_idle_limit_the_scaling)
{
    const char *source =
        make_trace("0: 100 +serial; 500 -; 500 +shared; 700 -; 0.1: 500 +shared; 700 -");
    const char *one = INPUT("one", make_trace("0: 100 +serial; 500 -; 500 +shared; 900 -"));
    assert_text(report_sentences(parse_json(cat_view(source, one, "compare=one/efficiency.json")),
                                 "summary"),
                "From 1 to 2 threads, the speedup is 1.33 and the global efficiency 66.7%.\n"
                "What limits the scaling most is thread occupancy, which falls from 100.0% to "
                "66.7%: workers idle while one thread runs.\n");
}

TEST(errors_and_warnings_name_their_run)
{
    const char *source = RUN("solve", 1, 100),
               *anchor =
                   make_trace("0: 50 +MPI_Send; 50 send 1; 51 -; 1: 10 +MPI_Recv; 20 recv 0; 21 -");
    const char *other = INPUT("other", anchor);
    assert_contains(cat_view(source, other, "compare=other/summary.txt"),
                    "Warning: other: The clocks disagree");
    assert_fails(froomfs("cat", source, other, "call=solve/compare=other/summary.txt"), 1,
                 "other: call=solve: no region matches");
    assert_fails(froomfs("export", source, other, "compare=other/nompi", "out"), 1, "last step");
    assert_fails(froomfs("export", source, other, "compare=other,other", "out"), 2, "named twice");
    assert_fails(froomfs("export", source, INPUT("source", anchor), "compare=source", "out"), 2,
                 "another name");
}

MOUNT_TEST(a_mount_has_the_folder_that_export_writes)
{
    const char *source = random_trace(random_shape(1)),
               *other = INPUT("other", random_trace(random_shape(2)));
    const char *folder = export_folder(source, other, "compare=other");
    assert_same_files(format("%s/view/compare=other", mount_trace(source, other)), folder);
    assert_contains(read_file(format("%s/index.html", folder)), "<h2>efficiency</h2>");
    for (const char *const *name = WORDS("summary", "profile", "calltree", "waits", "efficiency");
         *name; name++) {
        assert_fits_terminal(read_file(format("%s/%s.txt", folder, *name)));
        assert_text(cell_text(parse_json(read_file(format("%s/%s.json", folder, *name))), "report"),
                    *name);
    }
}

TEST(a_steps_warning_is_given_once_for_each_run)
{
    const char *source = RUN("solve", 1, 100, 200);
    Json *profile = parse_json(
        cat_view(source, INPUT("same", source), "diagnose/diagnose/compare=same/profile.json"));
    assert_text(report_sentences(profile, "warnings"),
                "source: diagnose: Adds nothing, since the trace is diagnosed already.\n"
                "same: diagnose: Adds nothing, since the trace is diagnosed already.\n");
    assert_text(report_sentences(profile, "summary"), "No time differs between the runs.\n");
}
