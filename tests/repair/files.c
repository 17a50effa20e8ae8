/* Files that are cut or missing, and definitions that are. */
#include "../support/support.h"

#include <stdio.h>
#include <unistd.h>

TEST(a_file_cut_at_any_byte_keeps_every_complete_record)
{
    /* The header has 18 bytes and a timestamp 9; then come records of 2, 8 + 3, 3 and 2 bytes. */
    static const struct {
        off_t size;
        const char *events;
    } stages[] = {
        {0, "0:"},
        {29, "0: 10 +a; 10 -a"},
        {49, "0: 10 +a; 20 +b @x=1; 20 -b; 20 -a"},
        {61, "0: 10 +a; 20 +b @x=1; 30 -b; 30 -a"},
        {72, "0: 10 +a; 20 +b @x=1; 30 -b; 40 -a"},
    };
    const char *source = make_trace("0: 10 +a; 20 +b @x=1; 30 -b; 40 -a");
    const char *path = archive_file(source, 0, "evt");
    size_t stage = G_N_ELEMENTS(stages) - 1;

    ck_assert_uint_eq(file_size(path), 74);
    for (off_t size = 73; size >= 0; size--) {
        stage -= size < stages[stage].size;
        ck_assert_int_eq(truncate(path, size), 0);
        test_note("cut to %ld bytes", (long)size);
        assert_events(export_view(source, "repair"), stages[stage].events);
    }
}

TEST(a_cut_near_the_end_of_a_chunk_keeps_what_is_before_it)
{
    enum { CHUNK = 262144 };
    const char *source = random_trace((Shape){.ranks = 1, .actions = 20000});
    const char *path = archive_file(source, 0, "evt");
    uint64_t in_chunk;

    memcpy(&in_chunk, read_bytes(path, &(size_t){0}) + 10, sizeof in_chunk);
    for (const int *extra = (const int[]){27, 18, 5, 0, -1}; *extra >= 0; extra++) {
        ck_assert_int_eq(truncate(path, CHUNK + *extra), 0);
        assert_matches(cat_view(source, "repair/report/steps.txt"),
                       format("^source +%d,%03d ", (int)(in_chunk / 1000), (int)(in_chunk % 1000)));
    }
    assert_whole(export_view(source, "repair"));
}

TEST(a_missing_file_is_empty_and_takes_its_messages_along)
{
    const char *source = make_trace("0: 1 +a; 2 send 1; 3 -a; 1: 4 recv 0");

    remove(archive_file(source, 1, "evt"));
    const char *view = assert_view(source, "repair", "0: 1 +a; 3 -a; 1:");
    assert_definitions(view, "clock", "clock start=1 length=2");
    assert_matches(cat_view(source, "repair/README"), "1\\.evt: missing");
    assert_matches(cat_view(source, "source/report/check.txt"), "^sends without a receive +1 ");
}

TEST_EACH(a_killed_job_becomes_whole, 10)
{
    Shape shape = random_shape((unsigned)i);
    const char *source = random_trace(shape);
    g_autoptr(GRand) random = g_rand_new_with_seed((unsigned)i);

    for (unsigned rank = 0; rank < shape.ranks; rank++) {
        const char *path = archive_file(source, rank, "evt");
        int size = (int)file_size(path);
        ck_assert_int_eq(truncate(path, g_rand_int_range(random, size / 2, size)), 0);
    }
    const char *view = export_view(
        source, random_chain((unsigned)i, WORDS("repair", "noomp/repair", "time=10%../repair"), 1));
    assert_well_formed(view);
    assert_whole(view);
}

MOUNT_TEST(a_mount_serves_the_repaired_view_from_a_tiny_cache)
{
    const char *source = random_trace((Shape){1, 2, 2, 20000, .metrics = true});

    ck_assert_int_eq(truncate(archive_file(source, 1, "evt"), 600000), 0);
    const char *top = mount_trace("--cache=0", source);
    assert_same_files(format("%s/fixed/repaired", top), export_folder(source, "repair"));
    assert_contains(read_file(format("%s/view/source/report/check.txt", top)), "1.evt: cut off");
}

TEST_EACH(placeholders_keep_every_record, 2)
{
    const char *source = make_trace(
        format("archive mapped=%d; region a file=#999; region c id=2; attribute where type=region\n"
               "0: 1 +a @where=#1 @#5=1; 2 +#1; 3 -#1; 4 metric #3 7; 5 send 1 comm=#9\n"
               "6 parameter_uint #4 8; 7 parameter_string #6 text; 8 context_enter #2\n"
               "9 context_leave #2; 10 -a; 1: 6 recv 0 comm=#9",
               i));
    const char *view = export_view(source, "repair");
    g_autoptr(Trace) trace = trace_read(view);

    assert_well_formed(view);
    assert_python_reads(view);
    ck_assert_uint_eq(trace_count(trace, KIND_COUNT), 11);
    assert_contains(events_of(view),
                    "1 +a @where='(undefined region 1)' @'(undefined attribute 5)'=1; "
                    "2 +'(undefined region 1)'");
    assert_contains(events_of(view), "6 recv 0 comm='(undefined communicator 9)'");
    assert_contains(definitions_of(view, "region"), "file='(undefined string 999)'");
    assert_definitions(view, "parameter",
                       "parameter '(undefined parameter 4)' type=uint64\n"
                       "parameter '(undefined parameter 6)' type=string");
}

TEST(placeholders_have_the_types_of_their_values)
{
    g_autoptr(Trace) trace =
        trace_parse("member x type=double; member y type=int64\n"
                    "attribute z type=float; 0: 1 metric x+y 1.5,-2; 1 +a @z=0.5; 2 -a");

    for (unsigned d = trace->definitions->len; d--;) {
        Record *definition = trace->definitions->pdata[d];
        if (definition->kind == KIND_MetricClass || definition->kind == KIND_Attribute)
            definition->field[0] += 50;
    }
    const char *view = export_view(trace_write(trace, "run"), "repair");
    assert_matches(events_of(view),
                   "metric .* 1\\.5,-2; 1 \\+a @'\\(undefined attribute 0\\)'=0\\.5");
    assert_matches(definitions_of(view, "member"), "metric 0\\) 1'.* type=double");
    assert_matches(definitions_of(view, "attribute"), "attribute 0\\)'.* type=float");
    assert_python_reads(view);
}

TEST(a_location_that_only_a_group_knows_is_read)
{
    g_autoptr(Trace) trace = trace_parse("0: 1 send 1; 1: 2 recv 0");
    const char *whole = trace_write(trace, "whole");
    const char *source = make_trace("without mpi; group all type=comm_locations members=0,#1\n"
                                    "comm world 0,1; 0: 1 send 1");

    assert_succeeds(run("cp", archive_file(whole, 1, "evt"), archive_file(source, 1, "evt")));
    assert_view(source, "repair", "0: 1 send 1; 1: 2 recv 0");
}

TEST(a_cut_mapping_table_gives_no_call_a_wrong_name)
{
    const char *source = make_trace("archive mapped=1; offset 0 0 100; offset 0 50 100\n"
                                    "region a; region b; region c; 0: 1 +c; 2 -c; 3 +b; 4 -b");
    const char *path = archive_file(source, 0, "def");

    for (off_t size = (off_t)file_size(path) - 2; size > 0; size--) {
        ck_assert_int_eq(truncate(path, size), 0);
        test_note("cut to %ld bytes", (long)size);
        assert_matches(
            events_of(export_view(source, "repair")),
            "^0: (10)?1 \\+(c|'\\(unmapped region \\d+\\)');.* (10)?3 \\+(b|'\\(unmapped)");
    }
    assert_fails(froomfs("export", source, "source", "view"), 1, "0.def", "repair");
    assert_contains(cat_view(source, "source/report/check.txt"), "0.def");
}
