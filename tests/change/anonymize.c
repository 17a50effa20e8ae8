/* anonymize. Whatever must not get out has "secret" in it. */
#include "../support/support.h"

static const char confidential[] =
    "archive creator='secret tool' machine=secret_host description='secret run'\n"
    "property MY::SECRET secret; property OTF2::THREAD_LOCK_EVENT_COMPLETE secret\n"
    "property OTF2::MPI_COMMUNICATION_COMPLETE true; property FROOMFS::CHAIN 'drop=secret_old'\n"
    "clock date=1700000000000000000; string secret_unused\n"
    "node secret_node class=secret_class; node_property secret_node secret_key value=secret_value\n"
    "process secret_process node=secret_node; location 0 name=secret_thread "
    "process=secret_process\n"
    "paradigm cuda secret_paradigm; comm secret_comm 0,1; group secret_group members=0\n"
    "region secret_solve canonical=_Z6secret description=secret_note file=/home/secret/a.c\n"
    "region secret_kernel paradigm=cuda; region cudaSecret paradigm=cuda\n"
    "attribute secret_attribute type=string; parameter secret_parameter type=string\n"
    "member secret_metric unit=secret_unit description=secret_count; file /secret/data\n"
    "handle secret_handle file=/secret/data; source secret.c:12; callsite secret.f:3\n"
    "dimension secret_axis 2; topology secret_grid dimensions=secret_axis; window secret_window\n"
    "marker_class secret_kind group=secret_team; marker 15 secret_kind text='a secret'\n"
    "0: 9 program_begin secret_app arguments=--secret; 10 +secret_solve "
    "@secret_attribute=secret_a\n"
    "11 parameter_string secret_parameter secret_p; 12 metric secret_metric 5\n"
    "13 +secret_dropped; 14 -; 15 +MPI_my_secret; 16 -; 17 +'!$omp parallel @secret.c:7'; 18 -\n"
    "19 +secret_kernel; 20 -; 21 +cudaSecret; 22 -; 23 +'!$omp secret @a.c:1'; 24 -\n"
    "25 +MPI_Send; 26 send 1 comm=secret_comm; 27 -; 28 +MPI_Send_secret; 29 -; 30 -\n"
    "31 program_end; 1: 20 +MPI_Recv; 28 recv 0 comm=secret_comm; 29 -";

static void assert_no_file_has(const char *folder, const char *word)
{
    for (const char *const *file = list_files(folder); *file; file++) {
        size_t size, length = strlen(word);
        const char *bytes = read_bytes(format("%s/%s", folder, *file), &size);
        for (size_t at = 0; at + length <= size; at++)
            require(g_ascii_strncasecmp(bytes + at, word, length) != 0, "%s has \"%.40s\"", *file,
                    bytes + at);
    }
}

static const char *const chains[] = {
    "anonymous",
    "drop=secret_dropped/rename=secret_solve,secret_new/anonymize",
    "anonymize=keep:not:*ecret*,file:secret.c",
    "anonymize=keep:secret_misspelt",
    "shift=1ns,locations:secret_thread/anonymize/drop=MPI_Recv/sync",
};

TEST_EACH(no_byte_of_the_view_tells_a_secret, G_N_ELEMENTS(chains))
{
    const char *source = make_trace_in("secret_folder", confidential);
    const char *folder = export_folder(source, chains[i]);
    const char *view = format("%s/traces.otf2", folder);

    test_note("%s", chains[i]);
    assert_well_formed(view);
    assert_no_file_has(folder, "secret");
    assert_no_file_has(export_folder(source, format("%s/report", chains[i])), "secret");
    assert_contains(events_of(view), "+MPI_Send");
    assert_lacks(definitions_of(view, "clock"), "date");
    assert_contains(definitions_of(view, "property"), "OTF2::MPI_COMMUNICATION_COMPLETE true");
}

static const char *const formats[] = {"text", "csv", "chrome", "tau", "calls"};

TEST_EACH(no_other_format_tells_a_secret, G_N_ELEMENTS(formats))
{
    const char *source = make_trace_in("secret_folder", confidential);

    test_note("%s", formats[i]);
    assert_no_file_has(
        export_folder(source, format("drop=secret_dropped/anonymize/as=%s", formats[i])), "secret");
}

MOUNT_TEST(a_mounted_view_tells_no_secret)
{
    const char *mount = mount_trace(make_trace_in("secret_folder", confidential));

    assert_no_file_has(format("%s/public/anonymous", mount), "secret");
    assert_no_file_has(format("%s/view/drop=secret_*/anonymous/mpionly", mount), "secret");
}

TEST(the_clock_starts_at_zero)
{
    const char *source = make_trace("0: 1700000000000000000 +MPI_Init; 1700000000000000000 -\n"
                                    "1: 1700000000000000000 +MPI_Init; 1700000000000000007 -");
    const char *view = export_view(source, "anonymous");

    assert_events(view, "0: 0 +MPI_Init; 0 -MPI_Init; 1: 0 +MPI_Init; 7 -MPI_Init");
    assert_definitions(view, "clock", "clock start=0 length=7");
    assert_well_formed(view);
    assert_python_reads(view);
    assert_no_file_has(export_folder(source, "anonymous/report"), "17000");
}

TEST(a_node_is_called_a_node_whatever_shares_its_name)
{
    const char *source =
        make_trace("node app; process rank0 node=app; region f file=app; 0: +f; -");

    assert_matches(definitions_of(export_view(source, "anonymize"), "process"), "node=node_\\d");
}

TEST(the_bytes_do_not_depend_on_the_secrets)
{
    g_auto(GStrv) parts = g_strsplit(confidential, "secret", -1);
    g_autofree char *other = g_strjoinv("something_else", parts);

    assert_same_files(export_folder(make_trace(confidential), "drop=secret_dropped/anonymize"),
                      export_folder(make_trace(other), "drop=something_else_dropped/anonymize"));
}

static const struct {
    const char *definition, *name;
} regions[] = {
    {"MPI_Allreduce", "MPI_Allreduce"},
    {"mpi_bcast_", "mpi_bcast_"},
    {"MPI_Isend_c", "MPI_Isend_c"},
    {"MPI_Solve", "region_1"},
    {"main", "region_1"},
    {"region_1", "region_2"},
    {"cuMemAlloc_v2 paradigm=cuda", "cuMemAlloc_v2"},
    {"cuFluidSolver paradigm=cuda", "region_1"},
    {"hipMemcpy paradigm=hip", "hipMemcpy"},
    {"clFinish paradigm=opencl", "clFinish"},
    {"pthread_mutex_lock paradigm=pthread", "pthread_mutex_lock"},
    {"shmem_double_put paradigm=shmem", "shmem_double_put"},
    {"read paradigm=none role=file_io", "read"},
    {"read", "region_1"},
    {"select paradigm=cuda", "region_1"},
    {"'!$omp for @a.c:3'", "!$omp for @region_1"},
    {"'!$omp critical (tally) @a.c:3'", "!$omp critical @region_1"},
    {"'!$omp barrier'", "!$omp barrier"},
};

TEST_EACH(only_listed_names_stay, G_N_ELEMENTS(regions))
{
    test_note("%s", regions[i].definition);
    const char *source = make_trace(format("region %s; 0:", regions[i].definition));
    g_autoptr(Trace) trace = trace_read(export_view(source, "anonymize"));

    assert_text(trace_name(trace, TYPE_REGION, 0), regions[i].name);
}

TEST(equal_names_stay_equal_and_others_apart)
{
    const char *source = make_trace("string copy text=f; region f; region g; region h name=copy\n"
                                    "0: +f; +g; +h; -; -; -");
    g_autoptr(Trace) trace = trace_read(export_view(source, "anonymize"));

    assert_text(trace_name(trace, TYPE_REGION, 0), "region_1");
    assert_text(trace_name(trace, TYPE_REGION, 1), "region_2");
    assert_text(trace_name(trace, TYPE_REGION, 2), "region_1");
}

TEST(kept_regions_keep_their_names_and_nothing_else)
{
    const char *source = make_trace("region solve canonical=_Z6secret file=secret.c\n"
                                    "0: 1 +solve; 2 +io_read; 3 -; 4 +secret; 5 -; 6 -");
    const char *view = assert_view(source, "anonymize=keep:solve,io_*",
                                   "0: 0 +solve; 1 +io_read; 2 -io_read; 3 +region_2; 4 -region_2\n"
                                   "5 -solve");

    assert_no_file_has(folder_of(view), "secret");
    assert_fails(froomfs("export", source, "anonymize=solve", "out"), 2, "anonymize=keep:solve");
    assert_contains(froomfs("export", source, "anonymize=keep:slove", "out")->err, "No region");
}

static const struct {
    const char *definition, *value, *shown;
} numbers[] = {
    {"buffer type=uint64", "0x7ffd12345678", "1000000000001"},
    {"buffer type=int64", "-0x7ffd12345678", "1000000000001"},
    {"buffer type=uint64", "0x601040", "6295616"},
    {"RESULT_ADDRESS type=uint64", "0x601040", "1000000000001"},
    {"srcPtr type=uint32", "0x601040", "1"},
    {"Addr type=int64", "0", "0"},
    {"addressee type=uint64", "7", "7"},
    {"started type=uint64", "1700000000000000", "1000000000001"},
    {"result type=int64", "-1", "-1"},
    {"Offset type=uint64", "5000000000000", "5000000000000"},
};

TEST_EACH(addresses_are_known_by_name_or_size, G_N_ELEMENTS(numbers))
{
    const char *definition = numbers[i].definition;
    const char *source =
        make_trace(format("attribute %s; 0: 1 +f @%.*s=%s; 2 -", definition,
                          (int)strcspn(definition, " "), definition, numbers[i].value));

    test_note("%s", definition);
    assert_contains(events_of(export_view(source, "anonymize")), format("=%s;", numbers[i].shown));
}

static const char *with_addresses(const char *high)
{
    g_auto(GStrv) parts =
        g_strsplit("attribute p type=uint64; parameter q type=uint64; node_property node0 base "
                   "type=uint64 value=X30\n"
                   "0: 1 +MPI_Isend @p=X20; 2 isend 1 request=X10; 3 parameter_uint q X30\n"
                   "4 isend_complete X10; 5 -; 1: 1 +MPI_Recv @p=X05; 4 recv 0; 5 - @p=X20",
                   "X", -1);
    return make_trace(test_keep(g_strjoinv(high, parts)));
}

TEST(equal_addresses_stay_equal_and_tell_nothing)
{
    const char *view =
        assert_view(with_addresses("0x7ffd123456"), "anonymize",
                    "0: 0 +MPI_Isend @attribute_1=1000000000002; 1 isend 1 request=1000000000003\n"
                    "2 parameter_uint parameter_1 1000000000001; 3 isend_complete 1000000000003\n"
                    "4 -MPI_Isend; 1: 0 +MPI_Recv @attribute_1=1000000000004; 3 recv 0\n"
                    "4 -MPI_Recv @attribute_1=1000000000002");

    assert_whole(view);
    assert_same_files(folder_of(view),
                      export_folder("--threads=1", with_addresses("0x55aa000000"), "anonymize"));
}

/* Ids stay, so the events do to the byte. */
static void assert_events_stay(const char *source)
{
    assert_same_files(format("%s/traces", export_folder(source, "anonymize")),
                      format("%s/traces", export_folder(source, "shift=zero")));
}

TEST_EACH(timing_and_structure_stay, 4)
{
    assert_events_stay(random_trace(random_shape((unsigned)i)));
}
