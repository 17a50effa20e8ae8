/* drop, keep, dropevents, and the named views made of them. */
#include "../support/support.h"

#include <fnmatch.h>

static const char nested[] =
    "0: 10 +main; 20 +solve; 30 +dot; 40 -dot; 50 -solve; 60 +dot; 70 -dot; 80 -main";

static const struct {
    const char *chain, *events;
} selections[] = {
    {"drop=solve", "0: 10 +main; 30 +dot; 40 -dot; 60 +dot; 70 -dot; 80 -main"},
    {"drop=dot", "0: 10 +main; 20 +solve; 50 -solve; 80 -main"},
    {"drop=main,dot", "0: 20 +solve; 50 -solve"},
    {"drop=main/drop=dot", "0: 20 +solve; 50 -solve"},
    {"drop=not:solve", "0: 20 +solve; 50 -solve"},
    {"drop=*", "0:"},
    {"keep=solve", "0: 20 +solve; 50 -solve"},
    {"keep=not:main,dot", "0: 20 +solve; 50 -solve"},
    {"keep=solve,dot/keep=main,solve", "0: 20 +solve; 50 -solve"},
    {"keep=*", nested},
};

TEST_EACH(calls_below_a_removed_call_stay, G_N_ELEMENTS(selections))
{
    test_note("%s", selections[i].chain);
    assert_view(nested, selections[i].chain, selections[i].events);
}

TEST(the_clock_outlasts_the_dropped_calls)
{
    assert_definitions(export_view(make_trace(nested), "keep=solve"), "clock",
                       "clock start=10 length=70");
}

static const struct {
    const char *pattern, *kept;
} patterns[] = {
    {"solve", "solve"},
    {"sol*", "solve solver"},
    {"solve?", "solver"},
    {"[r-t]olve", "solve"},
    {"re:^solver?$", "solve solver"},
    {"re:^a{1%2C3}$", "aa"},
    {"std::sort", "std::sort"},
    {"operator*", "operator* operator+="},
    {"operator%2A", "operator*"},
    {"operator+=", "operator+="},
    {"in%2Fout", "in/out"},
    {"f(a%2C b)", "f(a, b)"},
    {"50%", "50%"},
    {"%252C", "%2C"},
    {"=cmd()", "=cmd()"},
    {"<b>\"x\"", "<b>\"x\""},
    {"two%0Alines", "two\nlines"},
    {"%1B*", "\033[31mred"},
    {"paradigm:mpi", "MPI_Barrier"},
    {"role:barrier", "MPI_Barrier"},
    {"role:kernel", "aaaa"},
    {"file:*.f90", "solver"},
    {"aa,file:*.f90,role:barrier", "solver aa MPI_Barrier"},
};

/* The regions of a view's calls, which do not nest. */
static const char *called(const char *anchor)
{
    g_autoptr(Trace) view = trace_read(anchor);
    const GPtrArray *events = trace_location(view, 0)->events;
    const char *names = "";

    for (unsigned e = 0; e < events->len; e += 2)
        names = format("%s%s%s", names, e ? " " : "",
                       trace_name(view, TYPE_REGION, ((Record *)events->pdata[e])->field[0]));
    return names;
}

TEST_EACH(patterns_select_regions, G_N_ELEMENTS(patterns))
{
    const char *source = make_trace(
        "region solver file='src/solver.f90'; region MPI_Barrier role=barrier\n"
        "region aaaa role=kernel\n"
        "0: +solve; -; +solver; -; +aa; -; +aaaa; -; +std::sort; -; +operator*; -; +'operator+='; "
        "-\n"
        "+'in/out'; -; +'f(a, b)'; -; +'50%'; -; +'%2C'; -; +'=cmd()'; -; +'<b>\"x\"'; -\n"
        "+'two\\nlines'; -; +'\\033[31mred'; -; +MPI_Barrier; -");

    test_note("%s", patterns[i].pattern);
    assert_text(called(export_view(source, format("keep=%s", patterns[i].pattern))),
                patterns[i].kept);
}

static const struct {
    const char *glob, *kept;
} wide_globs[] = {
    {"l?sen", "losen lösen l解sen"}, {"l??sen", "loesen"},
    {"l[äöü]sen", "lösen"},          {"l[!ö]sen", "losen l解sen"},
    {"l[à-ÿ]sen", "lösen"},          {"*?sen", "losen lösen l解sen loesen"},
    {"l%C3%B6se?", "lösen"},         {"l[[:lower:]]sen", "losen"},
};

TEST_EACH(a_glob_counts_characters, G_N_ELEMENTS(wide_globs))
{
    const char *source = make_trace("0: +losen; -; +'lösen'; -; +'l解sen'; -; +loesen; -");

    test_note("%s", wide_globs[i].glob);
    assert_text(called(export_view(source, format("keep=%s", wide_globs[i].glob))),
                wide_globs[i].kept);
}

static const char *random_text(GRand *random, const char *const *parts, int longest)
{
    const char *text = "";
    for (int left = g_rand_int_range(random, 1, longest + 1); left; left--)
        text = format("%s%s", text,
                      parts[g_rand_int_range(random, 0, (int)g_strv_length((char **)parts))]);
    return text;
}

TEST_EACH(globs_agree_with_fnmatch_on_ascii, 30)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((unsigned)i);
    const char *glob = random_text(random,
                                   WORDS("*", "*", "*", "?", "a", "]", "\\*", "[a-c]", "[!a]",
                                         "[]b]", "[^]-]", "[[:digit:]*]"),
                                   4);
    const char *notation = "0:", *kept = "";
    for (int call = 0; call < 100; call++) {
        const char *name = random_text(random, WORDS("a", "b", "d", "1", "-", "]", "*"), 4);
        notation = format("%s +'%s'; -;", notation, name);
        if (fnmatch(glob, name, 0) == 0)
            kept = format("%s%s%s", kept, *kept ? " " : "", name);
    }

    test_note("%s", glob);
    assert_text(called(export_view(make_trace(notation), format("keep=%s", glob))), kept);
}

TEST(a_call_takes_its_attributes_and_parameters_along)
{
    assert_view("parameter u type=uint64\n"
                "0: 10 +main @a=1; 11 parameter_int n 1; 20 +f @a=2; 21 parameter_int n 2\n"
                "22 +g; 23 parameter_int n 3; 24 -g; 25 parameter_uint u 4; 26 send 0 @a=3\n"
                "27 recv 0; 30 -f @a=4; 31 parameter_int n 5; 40 -main @a=5",
                "drop=f",
                "0: 10 +main @a=1; 11 parameter_int n 1; 22 +g; 23 parameter_int n 3; 24 -g\n"
                "26 send 0 @a=3; 27 recv 0; 31 parameter_int n 5; 40 -main @a=5");
}

TEST(a_sample_belongs_to_the_call_that_follows_it_at_once)
{
    assert_view("metric watts occurrence=asynchronous; metric loose occurrence=synchronous\n"
                "0: 10 metric cycles 1; 10 +main; 20 metric cycles 2; 20 metric loose 3; 20 +f\n"
                "29 metric loose 4; 30 metric watts 5; 30 metric cycles 6; 30 -f\n"
                "30 metric cycles 7; 30 -main",
                "drop=f",
                "0: 10 metric cycles 1; 10 +main; 29 metric loose 4; 30 metric watts 5\n"
                "30 metric cycles 7; 30 -main");
}

TEST(calling_contexts_are_calls)
{
    g_autoptr(Trace) view =
        trace_read(export_view(make_trace("0: 10 context_enter main; 20 context_enter main/f\n"
                                          "30 context_leave main/f; 40 context_leave main"),
                               "drop=f"));

    assert_text(trace_events_text(view), "0: 10 context_enter main; 40 context_leave main\n");
}

/* What drop=f0,f3 means, said plainly. */
static void drop_by_hand(const Trace *trace, GPtrArray *events)
{
    g_autoptr(GByteArray) stack = g_byte_array_new();

    for (unsigned e = 0; e < events->len;) {
        const Record *event = events->pdata[e];
        const Record *call = event->kind == KIND_Metric ? events->pdata[e + 1] : event;
        uint8_t goes = event->kind == KIND_ParameterInt && stack->data[stack->len - 1];

        if (call->kind == KIND_Enter || call->kind == KIND_Leave)
            goes =
                g_strv_contains(WORDS("f0", "f3"), trace_name(trace, TYPE_REGION, call->field[0]));
        if (event->kind == KIND_Enter)
            g_byte_array_append(stack, &goes, 1);
        if (event->kind == KIND_Leave)
            g_byte_array_set_size(stack, stack->len - 1);
        if (goes)
            g_ptr_array_remove_index(events, e);
        else
            e++;
    }
}

TEST_EACH(drop_equals_a_plain_reference, 12)
{
    Shape shape = random_shape(i);

    shape.actions *= i < 2 ? 200 : 1;
    const char *source = random_trace(shape);
    g_autoptr(Trace) expected = trace_read(source);
    g_autoptr(Trace) view = trace_read(export_view(source, "drop=f0,f3"));

    for (unsigned l = 0; l < expected->locations->len; l++)
        drop_by_hand(expected, ((Location *)expected->locations->pdata[l])->events);
    assert_same_events(view, expected);
}

static const struct {
    const char *name, *events;
} classes[] = {
    {"p2p", "11 send 0; 12 recv 0; 13 irecv_request 1; 14 isend 0 request=2; 15 request_test 1; "
            "16 irecv 0 request=1; 17 isend_complete 2; "},
    {"collective", "21 collective_begin; 22 collective_end barrier; "},
    {"rma", "31 rma_win_create w; 32 rma_put w 0; 33 rma_complete_blocking w; "
            "34 rma_win_destroy w; "},
    {"thread", "41 fork 1; 42 team_begin team; 43 acquire_lock 1; 44 release_lock 1; "
               "45 task_create team 0 1; 46 team_end team; 47 join; "},
    {"io", "51 io_create h; 52 io_begin h read; 53 io_complete h; 54 io_destroy h; "},
    {"metric", "61 metric cycles 5; "},
    {"parameter", "71 parameter_int n -1; 72 parameter_uint u 1; 73 parameter_string s text; "},
    {"sample", "81 sample main; "},
};

static const char *all_classes_but(const char *dropped)
{
    const char *events = "0: 1 +main; ";

    for (unsigned c = 0; c < G_N_ELEMENTS(classes); c++)
        if (!strstr(dropped, classes[c].name))
            events = format("%s%s", events, classes[c].events);
    return format("%s99 -main", events);
}

static void assert_drops(const char *argument, const char *dropped)
{
    test_note("dropevents=%s", argument);
    assert_view(format("comm team self; group gpu type=comm_self paradigm=cuda; comm gpu gpu\n"
                       "window w comm=gpu; parameter u type=uint64; parameter s type=string; %s",
                       all_classes_but("")),
                format("dropevents=%s", argument), all_classes_but(dropped));
}

TEST_EACH(dropevents_removes_one_class, G_N_ELEMENTS(classes))
{
    assert_drops(classes[i].name, classes[i].name);
}

TEST(dropevents_removes_several_classes)
{
    assert_drops("mpi", "p2p collective");
    assert_drops("io,metric", "io metric");
    assert_view("0: 1 +f @a=1; 2 send 0 @a=2; 3 recv 0; 4 -f @a=3", "dropevents=attributes",
                "0: 1 +f; 2 send 0; 3 recv 0; 4 -f");
}

static const char hybrid[] =
    "comm team self; region MPI_Bcast paradigm=user; region mpi_like; region shim paradigm=mpi\n"
    "0: 1 +main; 2 +MPI_Send; 3 send 0; 4 -; 5 +shim; 6 recv 0; 7 -\n"
    "10 +MPI_Bcast; 11 collective_begin; 12 collective_end bcast root=0; 13 -\n"
    "20 fork 1; 21 team_begin team; 22 +'!$omp parallel'; 23 +mpi_like; 24 -; 25 -\n"
    "26 team_end team; 27 join; 30 -main";

TEST(nompi_knows_mpi_by_paradigm_or_name)
{
    assert_view(hybrid, "nompi",
                "0: 1 +main; 20 fork 1; 21 team_begin team; 22 +'!$omp parallel'; 23 +mpi_like\n"
                "24 -mpi_like; 25 -'!$omp parallel'; 26 team_end team; 27 join; 30 -main");
}

TEST(nompi_leaves_no_mpi_record)
{
    assert_view("comm c 0; 0: 1 +main; 2 comm_create c; 3 icollective_request 1\n"
                "4 icollective_complete barrier request=1; 5 irecv_request 2\n"
                "6 request_cancelled 2; 7 comm_destroy c; 7 rma_put w 0; 7 rma_complete_blocking "
                "w; 8 -main",
                "nompi", "0: 1 +main; 8 -main");
}

TEST(mpionly_keeps_mpi_calls_and_their_records)
{
    const char *events = events_of(export_view(make_trace(hybrid), "mpionly"));

    assert_contains(events, "0: 2 +MPI_Send; 3 send 0; 4 -MPI_Send; 5 +shim; 6 recv 0; 7 -shim; "
                            "10 +MPI_Bcast; 11 collective_begin; 12 collective_end bcast root=0; "
                            "13 -MPI_Bcast");
    assert_lacks(events, "omp");
    assert_lacks(events, "mpi_like");
}

TEST(noomp_keeps_the_calls_inside_parallel_regions)
{
    const char *events = events_of(export_view(make_trace(hybrid), "noomp"));

    assert_contains(events, "23 +mpi_like; 24 -mpi_like");
    assert_contains(events, "2 +MPI_Send; 3 send 0");
    assert_lacks(events, "omp");
}
