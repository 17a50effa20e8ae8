/* A folder of traces is one job. */
#include "json.h"

#define WORK(name) SPAN("cpu_op", name, 7, 7, 10, 5, "")
#define DATED(members, ts)                                                                         \
    "{" members ",'traceEvents':[{'ph':'X','name':'a','ts':" #ts ",'dur':1000}]}"
#define EPOCH "'baseTimeNanoseconds':1700000000000000000"

static const char *calls_of(const char *chain)
{
    return strchr(cat_view("job", format("%s/as=csv/calls.csv", chain)), '\n') + 1;
}

TEST(ranks_are_those_that_the_files_state)
{
    write_rank(
        "a.json", 1, 2,
        WORK("one") SPAN("x", "helper", 3, 3, 11, 1, "") SPAN("cpu_op", "more", 7, 7, 20, 1, "")
            SPAN("Trace", "PyTorch Profiler (0)", "Spans", "PyTorch Profiler", 0, 99, ""));
    write_rank("b.json", 0, 2, WORK("zero") SPAN("kernel", "k", 0, 7, 12, 1, ""));

    assert_text(calls_of("ranks=0"), "0,0,0,zero,1,0,5000\n"
                                     "0,,4294967296,k,1,2000,3000\n");
    assert_matches(calls_of("source"), "^1,0,[0-9]+,helper,.*\n1,1,[0-9]+,one,");
    assert_lacks(calls_of("source"), "Profiler");
    assert_well_formed(export_view("job", "source"));
    assert_python_reads(export_view("job", "source"));
}

TEST(without_stated_ranks_the_names_give_the_order)
{
    write_file("job/w10.json", json("[" SPAN("", "ten", 1, 1, 0, 1, ",'args':{'s':'x'}")));
    write_file("job/w9.json", json("[" SPAN("", "nine", 2, 2, 0, 1, ",'args':{'n':1,'s':'y'}")));
    write_file("job/config.json", json("{'batch':32}"));
    write_file("job/.hidden.json", "[");
    write_file("job/notes.txt", "text");

    assert_events(export_view("job", "source"), "0: 0 +nine @n=1 @s=y; 1000 -nine\n"
                                                "1: 0 +ten @s=x; 1000 -ten");
    assert_contains(cat_view("job", "source/README"), "Skipped config.json");
}

TEST(a_missing_rank_is_named_and_the_others_keep_their_numbers)
{
    write_rank("0.json", 0, 6, WORK("zero"));
    write_rank("2.json", 2, 6, WORK("two"));

    assert_matches(calls_of("source"), "^2,0,2,two,");
    assert_contains(cat_view("job", "source/report/profile.txt"), "No file has ranks 1, 3-5 of");
    assert_well_formed(export_view("job", "source"));
}

TEST(each_file_has_its_host_and_its_epoch)
{
    write_file("job/n1_77.1700000000.pt.trace.json",
               json(DATED(EPOCH ",'distributedInfo':{'rank':0}", 2000)));
    write_file("job/other.json", json(DATED("'baseTimeNanoseconds':1700000000001000000,"
                                            "'host_name':'n2','distributedInfo':{'rank':1}",
                                            1030)));

    assert_text(calls_of("source"), "0,0,0,a,1,0,1000000\n"
                                    "1,0,1,a,1,30000,1030000\n");
    assert_text(calls_of("locations=node:n1"), "0,0,0,a,1,0,1000000\n");
    assert_matches(calls_of("locations=node:n2"), "^0,0,[01],a,1,30000,");
}

static const struct {
    const char *first, *second, *cause;
} misfits[] = {
    {DATED("'distributedInfo':{'rank':1}", 0), DATED("'distributedInfo':{'rank':1}", 0),
     "both claim rank 1"},
    {DATED("'distributedInfo':{'rank':0,'world_size':2}", 0),
     DATED("'distributedInfo':{'rank':1,'world_size':4}", 0), "of 2 and of 4 ranks"},
    {DATED("'distributedInfo':{'rank':0,'backend':'nccl'}", 0),
     DATED("'distributedInfo':{'rank':1,'backend':'gloo'}", 0), "backends differ"},
    {DATED("'distributedInfo':{'rank':0}", 0), DATED("'a':1", 0), "only one of them states"},
    {DATED(EPOCH ",'distributedInfo':{'rank':0}", 0),
     DATED(EPOCH ",'distributedInfo':{'rank':1}", 60001000), "ends 60.0 s before"},
};

TEST_EACH(files_of_two_jobs_are_refused_by_name, G_N_ELEMENTS(misfits))
{
    write_file("job/a.json", json(misfits[i].first));
    write_file("job/b.json", json(misfits[i].second));

    assert_fails(froomfs("cat", "job", "source/README"), 1, "a.json and b.json", misfits[i].cause);
}

TEST(a_broken_file_is_named_and_repair_reads_the_others)
{
    write_rank("0.json", 0, 2, WORK("zero"));
    write_file("job/1.json", json("{'distributedInfo':{'ra"));

    assert_fails(froomfs("cat", "job", "source/README"), 1, "1.json", "cut short");
    assert_text(calls_of("repair"), "0,0,0,zero,1,0,5000\n");
}

TEST(an_archive_beside_json_is_still_an_archive)
{
    make_trace_in("job", "0: 1 +main; 2 -main");
    write_file("job/report.json", "[]");

    assert_contains(calls_of("source"), "main");
}

static void write_long_job(void)
{
    assert_succeeds(
        run_shell("'%s' 3 0.3 job && gunzip job/*", source_path("tests/chrome/generate-job")));
}

TEST(a_stored_job_is_the_same_job)
{
    write_long_job();
    const char *parsed = export_folder("--index=off", "--threads=1", "job", "source");

    assert_same_files(export_folder("--index=store", "job", "source"), parsed);
    assert_same_files(export_folder("--index=store", "job", "source"), parsed);
    for (const char *const *name = list_files("store"); *name; name++) {
        write_file(format("store/%s", *name), "damaged");
        assert_same_files(export_folder("--index=store", "job", "source"), parsed);
    }
    assert_succeeds(run_shell("sed -i s/dataloader/somethings/ job/rank-1*"));
    assert_contains(cat_view("--index=store", "job", "source/report/profile.csv"), "somethings");
}

MOUNT_TEST(a_second_mount_parses_nothing)
{
    write_long_job();
    cat_view("--index=store", "job", "source/README");
    const char *top = mount_trace("--index=store", "job");

    assert_well_formed(format("%s/view/source/traces.otf2", top));
    ck_assert_uint_eq(mount_status(top, "source_bytes_read"), 0);
}
