/* Archives as they really come. */
#include "../support/support.h"

#include <errno.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static const char *const wrong_clocks[] = {
    "clock start=0 length=340003000000000", "clock length=5",
    "clock start=340002000000000 length=0", "clock resolution=0",
    "clock start=0; clock start=1",         "without clock",
};

TEST_EACH(the_clock_runs_from_the_first_event_to_the_last, G_N_ELEMENTS(wrong_clocks))
{
    const char *source =
        make_trace(format("%s; 0: 340000000000000 +a; 340003000000000 -a", wrong_clocks[i]));

    assert_definitions(export_view(source, "source"), "clock",
                       "clock start=340000000000000 length=3000000000");
    assert_view(source, "time=1s..2s", "0: 340001000000000 +a; 340002000000000 -a");
}

TEST(a_missing_resolution_is_reported)
{
    assert_contains(cat_view(make_trace("without clock; 0: +a; -"), "source/README"), "nanosecond");
}

TEST(declared_counts_are_not_trusted)
{
    const char *source = make_trace("location 0 events=79; location 1 events=2; 1: +a; +b; -; -");

    assert_view(source, "source", "0:; 1: 1 +a; 2 +b; 3 -b; 4 -a");
    assert_view(source, "drop=a", "0:; 1: 2 +b; 3 -b");
}

TEST(ids_may_be_sparse_and_out_of_order)
{
    const char *source = make_trace(
        "string a id=1600000000; region a id=1599999999; region b id=7; comm c id=4000000000 0\n"
        "node node0 id=900 parent=#800; node top id=800 parent=none; attribute x id=70000\n"
        "0: 1 +b; 2 send 0 comm=c; 3 recv 0 comm=c; 4 -b; 1000000000000: 1 +a @x=1; 2 -a");
    const char *view = assert_view(source, "source",
                                   "0: 1 +b; 2 send 0 comm=c; 3 recv 0 comm=c; 4 -b\n"
                                   "3567587328.232: 1 +a @x=1; 2 -a");

    assert_definitions(view, "node", "node top parent=none; node node0 parent=top");
    assert_python_reads(view);
    assert_succeeds(run_shell("%s '%s' export --threads=1 '%s' drop=a small", memory_limit(),
                              froomfs_program(), source));
}

TEST(a_name_may_be_defined_once_for_each_rank)
{
    assert_view("region f0 name=f; region f1 name=f; 0: +f0; -; +g; -; 1: +f1; -", "drop=f",
                "0: 3 +g; 4 -g; 1:");
}

TEST(a_group_id_may_be_defined_twice)
{
    const char *source = make_trace("without mpi; group all id=0 type=comm_locations members=0,1; "
                                    "group world id=0 members=0,1\n"
                                    "comm world world; 0: 1 send 1; 1: 2 recv 0");
    const char *view = assert_view(source, "source", "0: 1 send 1; 1: 2 recv 0");

    assert_definitions(view, "group comm",
                       "group all type=comm_locations members=0,1; group world members=0,1\n"
                       "comm world world");
    assert_python_reads(view);
    assert_view(source, "ranks=1", "0:");
}

TEST(absent_and_spare_files_draw_no_complaint)
{
    const char *source = make_trace("0: +a; -; 1:");

    remove(archive_file(source, 0, "def"));
    remove(archive_file(source, 1, "def"));
    assert_succeeds(run("cp", archive_file(source, 0, "evt"), archive_file(source, 9, "evt")));
    const Run *result = froomfs("export", source, "source", "view");
    assert_succeeds(result);
    assert_text(result->err, "");
    assert_events("view/traces.otf2", "0: 1 +a; 2 -a; 1:");
    assert_well_formed("view/traces.otf2");
}

TEST(a_trace_may_have_no_events)
{
    const char *source = make_trace("0:; 1:");

    assert_view(source, "nompi", "0:; 1:");
    export_folder(source, "source/report");
}

/* Ways to damage location 1 of the archive in run/. */
static const char damaged[] = "0: 10 +a; 20 -a; 1: 10 +a; 20 send 0 bytes=70000; 30 -a";
static const char *const damages[] = {
    "rm run/traces/1.evt",
    "truncate -s 0 run/traces/1.evt",
    "truncate -s 10 run/traces/1.evt",
    "truncate -s 45 run/traces/1.evt",
    "truncate -s -2 run/traces/1.evt",
    NULL, /* time runs backwards */
};

static const char *make_damaged(int way)
{
    const char *source = make_trace_in("run", damaged);

    if (damages[way])
        assert_succeeds(run_shell("%s", damages[way]));
    else
        archive_patch_time(source, 1, 20, 5);
    test_note("%s", damages[way] ? damages[way] : "backward time");
    return source;
}

TEST_EACH(a_damaged_file_leaves_no_export, G_N_ELEMENTS(damages))
{
    const char *source = make_damaged(i);

    for (const char *const *chain = WORDS("source", "nompi", "time=0%..90%"); *chain; chain++)
        assert_fails(froomfs("export", source, *chain, "view"), 1, "1.evt", "repair");
    assert_text(list_folder("."), "run");
}

TEST_EACH(a_damaged_file_gives_eio_and_the_others_read, can_mount() * G_N_ELEMENTS(damages))
{
    const char *top = mount_trace(make_damaged(i));

    ck_assert_int_eq(read_errno(format("%s/view/source/traces/1.evt", top)), EIO);
    assert_matches(mount_errors(top), i < 2 ? "1\\.evt.*repair" : "1\\.evt.*\\d.*repair");
    ck_assert_int_eq(read_errno(format("%s/view/nompi/traces.def", top)), EIO);
    ck_assert_int_eq(read_errno(format("%s/view/source/traces/0.evt", top)), 0);
    ck_assert_int_eq(read_errno(format("%s/view/source/traces.otf2", top)), 0);
}

TEST(a_file_cut_at_any_byte_is_refused)
{
    const char *source = make_trace("0: 10 +a @x=1; 20 metric m 300; 20 send 0 bytes=70000; 30 -a");
    const char *path = archive_file(source, 0, "evt");

    /* The last byte follows the end mark. */
    for (off_t size = (off_t)file_size(path) - 2; size >= 0; size--) {
        ck_assert_int_eq(truncate(path, size), 0);
        test_note("cut to %ld bytes", (long)size);
        assert_fails(froomfs("export", source, "source", "view"), 1, "0.evt");
    }
}

TEST(a_file_cut_between_chunks_is_refused)
{
    const char *source = random_trace((Shape){.ranks = 1, .actions = 20000});

    ck_assert_int_eq(truncate(archive_file(source, 0, "evt"), 262144), 0);
    assert_fails(froomfs("export", source, "source", "view"), 1, "0.evt", "repair");
}

TEST(damaged_definitions_are_named)
{
    const char *source = make_trace_in("run", "archive mapped=1; 0: +a; -");

    assert_succeeds(run("truncate", "-s", "22", "run/traces/0.def"));
    assert_fails(froomfs("export", source, "source", "view"), 1, "0.def");
    assert_succeeds(run("truncate", "-s", "40", "run/traces.def"));
    assert_fails(froomfs("export", source, "source", "view"), 1, "traces.def");
    remove("run/traces.def");
    assert_fails(froomfs("export", source, "source", "view"), 1, "traces.def");
}

TEST_EACH(a_reference_to_nothing_becomes_undefined, 2)
{
    /* Region 1 is a gap, which `c` fills once ids are dense. */
    const char *view = assert_view(
        format("archive mapped=%d; region a file=#999; region c id=2; attribute where type=region\n"
               "0: 1 +a @where=#1 @#5=1; 2 +#1; 3 -#1; 4 metric #3 7; 5 send 0 comm=#9; 6 -a",
               i),
        "source", "0: 1 +a @where=none; 2 +none; 3 -none; 5 send 0 comm=none; 6 -a");

    assert_definitions(view, "region", "region a; region c");
    assert_python_reads(view);
}

MOUNT_TEST(a_record_that_is_left_out_of_an_early_chunk_is_not_counted)
{
    g_autoptr(GString) notation = g_string_new("archive chunk=262144; 0: 1 metric #3 7\n");
    for (int call = 0; call < 15000; call++)
        g_string_append(notation, "+a; -\n");
    const char *source = make_trace(notation->str);
    const char *view = format("%s/view/source", mount_trace(source));

    ck_assert_uint_gt(file_size(archive_file(source, 0, "evt")), 262144);
    assert_well_formed(format("%s/traces.otf2", view));
    assert_same_files(view, export_folder(source, "source"));
}

static const char *const unbalanced[] = {
    "0: 10 -a; 20 +b; 30 -b",
    "0: 10 +a; 20 +b; 30 -b",
    "0: 10 +a; 20 +b; 30 -a",
    "0: 10 task_switch t 0 1; 11 +a; 12 task_switch t 0 0; 0.1: 20 task_switch t 0 1; 21 -a",
};

TEST_EACH(unbalanced_calls_pass_through, G_N_ELEMENTS(unbalanced))
{
    const char *source = make_trace(format("comm t self; %s", unbalanced[i]));

    for (const char *const *chain = WORDS("source", "nompi", "ranks=0", "time=0%..100%"); *chain;
         chain++) {
        test_note("%s", *chain);
        assert_view(source, *chain, unbalanced[i]);
    }
    assert_lacks(events_of(export_view(source, "drop=a")), "+a");
    assert_well_formed(export_view(source, "time=25%..75%"));
    export_folder(source, "source/report");
}

TEST(with_task_records_each_task_has_its_own_stack)
{
    assert_view("comm t self; 0: 10 task_switch t 0 1; 11 +a; 12 task_switch t 0 2; 13 +b\n"
                "14 task_switch t 0 1; 15 parameter_int n 1; 16 -a; 17 task_switch t 0 2\n"
                "18 parameter_int n 2; 19 -b",
                "drop=a",
                "0: 10 task_switch t 0 1; 12 task_switch t 0 2; 13 +b; 14 task_switch t 0 1\n"
                "17 task_switch t 0 2; 18 parameter_int n 2; 19 -b");
}

TEST(a_timestamp_near_the_limit_overflows_nothing)
{
    static const char events[] = "0: 10 +a; 18446744073709551610 -a";

    assert_view(events, "source", events);
    assert_view(events, "time=1s..", "0: 1000000010 +a; 18446744073709551610 -a");
    assert_view(events, "time=50%..", "0: 9223372036854775810 +a; 18446744073709551610 -a");
}

TEST(a_metric_may_have_many_members)
{
    static const char events[] = "0: 1 metric a+b+c+d+e+f+g+h+i+j+k+l 1,2,3,4,5,6,7,8,9,10,11,12\n"
                                 "1 +main; 2 -main";

    assert_view(format("%s; 1:", events), "ranks=0", events);
}

TEST(strings_become_valid_utf8)
{
    const char *view =
        export_view(make_trace("0: +'caf\\351 au lait'; -; +'caf\303\251'; -"), "source");

    assert_matches(events_of(view), "^0: 1 \\+'caf.+ au lait'; .* 3 \\+'caf\303\251'");
    assert_well_formed(view);
    assert_python_reads(view);
}

TEST(names_stay_text_in_a_terminal)
{
    const char *source = make_trace("archive creator='\\033[2J'; 0: +'\\033[31mred\\nline'; -");

    for (const char *const *file = WORDS("README", "report/profile.txt", "report/summary.txt");
         *file; file++) {
        const char *text = cat_view(source, format("keep=*red*/%s", *file));

        assert_lacks(text, "\033");
        assert_lacks(text, "red\nline");
    }
}

TEST(any_path_leads_to_the_source)
{
    static const char events[] = "0: 1 +a; 2 -a";

    make_trace_in("my runs/a,b=c", events);
    ck_assert_int_eq(symlink("my runs/a,b=c", "folder"), 0);
    ck_assert_int_eq(symlink("my runs/a,b=c/traces.otf2", "link.otf2"), 0);
    for (const char *const *path = WORDS("my runs/a,b=c/traces.otf2", "./folder/../a,b=c", "folder",
                                         "folder/traces.otf2", "link.otf2");
         *path; path++) {
        assert_events(export_view(*path, "source"), events);
        if (can_mount())
            assert_events(format("%s/view/source/traces.otf2", mount_trace(*path)), events);
    }
}

TEST(there_may_be_more_locations_than_descriptors)
{
    const char *source = random_trace((Shape){.ranks = 200, .actions = 200});
    const char *expected = export_folder(source, "time=10%..90%");

    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}), 0);
    assert_same_files(export_folder(source, "time=10%..90%"), expected);
    if (can_mount())
        assert_same_files(format("%s/view/time=10%%..90%%", mount_trace(source)), expected);
}

TEST(calls_may_be_100000_deep)
{
    g_autoptr(GString) text = g_string_new("0:");

    for (int call = 0; call < 200000; call++)
        g_string_append(text, call < 100000 ? "\n+f" : "\n-f");
    const char *source = make_trace(text->str);
    g_autoptr(Trace) view = trace_read(export_view(source, "time=99990ns..100010ns"));
    ck_assert_uint_eq(trace_count(view, KIND_Enter), 100000);
    ck_assert_uint_eq(trace_count(view, KIND_Leave), 100000);
    assert_matches(cat_view(source, "source/report/profile.txt"), "^f +100,?000 ");
}
