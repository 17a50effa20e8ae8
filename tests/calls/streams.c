/* as=calls, and its folder as a source. */
#include "workload.h"

#include <stdio.h>
#include <unistd.h>

/* Gives the folder of streams. */
static const char *assert_round_trip(const char *source)
{
    const char *folder = export_folder(source, "as=calls");
    assert_text(calls_of(export_view(folder, "source")), calls_of(source));
    return folder;
}

static const char *assert_read_back(const char *folder, const char *chain, const char *events)
{
    const char *view = export_view(folder, chain);
    test_note("%s", chain);
    assert_well_formed(view);
    assert_events(view, events);
    return view;
}

static size_t stream_size(const char *folder)
{
    return file_size(format("%s/0.calls", folder));
}

TEST(the_folder_is_a_source_with_one_tick_for_each_event)
{
    const char *folder =
        export_folder(make_trace("region solve file=solver.c\n"
                                 "0: 10 +main; 20 +MPI_Send; 21 send 1; 30 -MPI_Send; 90 -main\n"
                                 "0.1: 40 +solve; 50 -solve\n"
                                 "1: 25 recv 0"),
                      "as=calls");
    assert_text(list_folder(folder),
                "0.calls 0.txt 1.calls 1.txt 4294967296.calls 4294967296.txt regions.txt");
    const char *view = assert_read_back(folder, "source",
                                        "0: 0 +main; 1 +MPI_Send; 2 -MPI_Send; 3 -main\n"
                                        "0.1: 0 +solve; 1 -solve\n"
                                        "1:");
    assert_python_reads(view);
    assert_definitions(view, "clock", "clock start=0 length=3");
    assert_read_back(folder, "nompi/ranks=0/keep=not:file:solver.c", "0: 0 +main; 3 -main; 0.1:");
    assert_read_back(folder, "threads=0/ranks=0/time=1ns..",
                     "0: 1 +main; 1 +MPI_Send; 2 -MPI_Send; 3 -main");
}

TEST(ranks_keep_their_order)
{
    const char *source = make_trace("without mpi; group all type=comm_locations members=1,0\n"
                                    "0: 1 +a; 2 -a; 1: 1 +b; 2 -b");
    assert_read_back(export_folder(source, "as=calls"), "ranks=0", "0: 0 +b; 1 -b");
}

static const char *const odd_traces[] = {
    "0:",
    "0: +a; +b; +c",
    "0: 1 -a; 2 -a; 3 +b; 4 -a; 5 -b; 6 -b",
    "0: 1 +a; 2 +b; 3 +c; 4 -a; 5 -b; 6 +a; 7 -a",
    "0: 1 +#77; 2 +a; 3 -a; 4 -#77",
    ("0: +'=cmd()'; -; +'</script>'; -; +'a,\"b\"'; -; +'\\033[2J'; -; +'t\\tn\\nr\\r'; -\n"
     "+'back\\\\x41\\\\'; -; +'gr\\303\\274n'; -; +''; -"),
};

TEST_EACH(unbalanced_calls_and_odd_names_come_back, G_N_ELEMENTS(odd_traces))
{
    const char *folder = assert_round_trip(make_trace(odd_traces[i]));
    assert_lacks(read_file(format("%s/regions.txt", folder)), "\033");
    assert_lacks(read_file(format("%s/0.txt", folder)), "\033");
}

TEST_EACH(random_traces_come_back, 8)
{
    assert_round_trip(random_trace(random_shape(i)));
}

TEST_EACH(real_traces_come_back, corpus_count())
{
    const char *folder = export_folder(corpus_anchor(i), "as=calls");
    assert_text(calls_of(export_view(folder, "source")),
                calls_of(export_view(corpus_anchor(i), "dropevents=metric,mpi,sample")));
}

TEST(a_stream_outlasts_the_limits_of_its_model)
{
    Workload workload = workload_begin(600);
    for (unsigned depth = 0; depth < 140000; depth++)
        workload_enter(&workload, depth % 3);
    for (unsigned depth = 140000; depth--;)
        workload_leave(&workload, depth % 3);
    for (unsigned call = 0; call < 80000; call++)
        workload_call(&workload, workload_roll(&workload, 600));
    assert_round_trip(workload_end(&workload));
}

/* 20,000 choices among 64 hold 15,000 bytes. */
TEST(noise_costs_little_more_than_it_holds)
{
    ck_assert_uint_le(stream_size(assert_round_trip(noisy_trace(20000))), 19000);
}

TEST(nested_loops_cost_next_to_nothing)
{
    Workload workload = workload_begin(4);
    for (unsigned step = 0; step < 100; step++) {
        workload_enter(&workload, 0);
        for (unsigned round = 0; round < 700; round++)
            workload_call(&workload, round % 7 ? 1 : 2);
        workload_leave(&workload, 0);
    }
    ck_assert_uint_le(stream_size(assert_round_trip(workload_end(&workload))), 48);
}

/* 2,000 choices among four hold 500 bytes, however often they are made again. */
TEST(a_repeated_irregular_sequence_is_paid_for_once)
{
    Workload workload = workload_begin(4);
    for (unsigned call = 0; call < 20 * 2000; call++) {
        workload.dice = call % 2000 ? workload.dice : 1;
        workload_call(&workload, workload_roll(&workload, 4));
    }
    ck_assert_uint_le(stream_size(assert_round_trip(workload_end(&workload))), 700);
}

TEST(a_small_file_shows_every_flipped_bit_and_every_cut)
{
    const char *folder = export_folder(make_trace("0: +a; +b; -; +b; -; +c; -; -"), "as=calls");
    const char *path = format("%s/0.calls", folder);
    size_t size;
    char *bytes = (char *)read_bytes(path, &size);
    for (size_t bit = 0; bit < 8 * size; bit++) {
        test_note("bit %zu", bit);
        bytes[bit / 8] = (char)(bytes[bit / 8] ^ 1 << bit % 8);
        write_bytes(path, bytes, size);
        assert_fails(froomfs("cat", folder, "as=calls/0.txt"), 1, "0.calls");
        bytes[bit / 8] = (char)(bytes[bit / 8] ^ 1 << bit % 8);
    }
    for (size_t length = 0; length <= size + 1; length++) {
        write_bytes(path, bytes, length);
        if (length != size)
            assert_fails(froomfs("cat", folder, "as=calls/0.txt"), 1, "0.calls", "repair");
    }
}

static const size_t cuts[] = {4096, 8191, 8192, 8193, 9000};

TEST_EACH(repair_keeps_the_calls_before_a_cut, G_N_ELEMENTS(cuts))
{
    const char *source = noisy_trace(16000), *folder = export_folder(source, "as=calls");
    ck_assert_int_eq(truncate(format("%s/0.calls", folder), (off_t)cuts[i]), 0);
    assert_fails(froomfs("cat", folder, "traces/0.evt"), 1, "0.calls", "cut off",
                 cuts[i] < 8192 ? "4096" : "8192");
    const char *kept = calls_of(export_view(folder, "repair"));
    ck_assert_uint_gt(strlen(kept), cuts[i] / 4096 * 30000);
    require(g_str_has_prefix(calls_of(source), kept), "repair has made up calls");
}

TEST(a_missing_stream_spoils_no_other)
{
    const char *folder = export_folder(make_trace("0: +a; -; 1: +b; -"), "as=calls");
    ck_assert_int_eq(unlink(format("%s/1.calls", folder)), 0);
    assert_text(cat_view(folder, "as=calls/0.txt"), "a\n");
    assert_fails(froomfs("cat", folder, "as=calls/1.txt"), 1, "1.calls: missing");
    ck_assert_int_eq(unlink(format("%s/regions.txt", folder)), 0);
    assert_fails(froomfs("cat", folder, "README"), 1, "regions.txt");
}

static const struct {
    const char *edit, *complaint;
} edits[] = {
    {"s/$/\\r/", NULL},
    {"1s/1$/2/", "version 2"},
    {"1d", "line 1"},
    {"$d", "cut off"},
    {"2d", "line 2"},
    {"3d", "lacks"},
    {"/^process/d", "malformed"},
    {"/^location/d", "malformed"},
};

TEST_EACH(faults_in_the_names_are_named, G_N_ELEMENTS(edits))
{
    const char *folder = export_folder(make_trace("0: +a; +b; -; -"), "as=calls");
    assert_succeeds(run("sed", "-i", edits[i].edit, format("%s/regions.txt", folder)));
    const Run *result = froomfs("cat", folder, "as=calls/0.txt");
    if (edits[i].complaint)
        assert_fails(result, 1, "regions.txt", edits[i].complaint);
    else
        assert_text(assert_succeeds(result), "a\n  b\n");
}

/* Reads the end first, so that each piece has to be made again from a checkpoint. */
static void assert_reads_backwards(const char *path, const Run *expected)
{
    char piece[1000];
    assert_succeeds(expected);
    size_t size = expected->out_size;
    ck_assert_uint_eq(file_size(path), size);
    FILE *file = fopen(path, "rbe");
    require(file, "%s does not open", path);
    for (size_t part = 3; part--;) {
        size_t start = (size - sizeof piece) * part / 2;
        ck_assert_int_eq(pread(fileno(file), piece, sizeof piece, (off_t)start), sizeof piece);
        require(!memcmp(piece, expected->out + start, sizeof piece), "%s differs after %zu", path,
                start);
    }
    ck_assert_int_eq(fclose(file), 0);
}

MOUNT_TEST(any_offset_can_be_read_without_a_cache)
{
    Workload workload = workload_begin(8);
    for (unsigned call = 0; call < 750000; call++)
        workload_call(&workload, workload_roll(&workload, 8));
    const char *source = workload_end(&workload), *folder = export_folder(source, "as=calls");
    ck_assert_uint_gt(stream_size(folder), (size_t)256 * 1024);
    const char *mount = mount_trace("--cache=0", source);
    assert_reads_backwards(format("%s/view/as=calls/0.calls", mount),
                           run("cat", format("%s/0.calls", folder)));
    assert_reads_backwards(format("%s/view/as=calls/0.txt", mount),
                           run("cat", format("%s/0.txt", folder)));
    assert_reads_backwards(format("%s/view/source/traces/0.evt", mount_trace("--cache=0", folder)),
                           froomfs("cat", folder, "traces/0.evt"));
}
