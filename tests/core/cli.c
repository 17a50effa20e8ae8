/* The command line: arguments, exit statuses and messages. */
#include "../support/support.h"

#include <sys/stat.h>
#include <unistd.h>

static const char calls[] = "0: 1 +a; 2 -a; 3 +b; 4 -b";

TEST(help_and_version)
{
    const char *help = assert_succeeds(froomfs("--help"));

    for (const char *const *word =
             WORDS("export", "cat", "--cache", "--threads", "--views", "--plugin", "-f");
         *word; word++)
        assert_contains(help, *word);
    assert_contains(assert_succeeds(froomfs("--version")), PACKAGE_VERSION);
}

static const char *const wrong_usage[] = {
    "",
    "run",
    "export",
    "export run source",
    "cat run",
    "cat --frobnicate run source/README",
    "cat --cache=lots run source/README",
    "cat --cache=-1 run source/README",
    "cat --cache=99999999999999999999G run source/README",
    "cat --threads=0 run source/README",
    "cat --threads=two run source/README",
};

TEST_EACH(wrong_usage_exits_with_2, G_N_ELEMENTS(wrong_usage))
{
    make_trace_in("run", calls);
    const Run *result = run_shell("'%s' %s", froomfs_program(), wrong_usage[i]);

    assert_text(assert_fails(result, 2, "froomfs"), "");
    assert_text(list_folder("."), "run");
}

static const char *const wrong_steps[] = {

    "drop",
    "drop=",
    "drop=re:(",
    "drop=paradigm:nonesuch",
    "time=5",
    "time=2s..1s",
    "time=1x..2x",

    "time=1e999..",
    "ranks=a",
    "ranks=3-1",
    "ranks=",
    "threads=-",
    "dropevents=nonesuch",
    "locations=type:nonesuch",
};

TEST_EACH(a_wrong_step_is_named, G_N_ELEMENTS(wrong_steps))
{
    const char *name = format("%.*s", (int)strcspn(wrong_steps[i], "="), wrong_steps[i]);
    const Run *result = froomfs("export", make_trace_in("run", calls), wrong_steps[i], "view");

    assert_fails(result, 2, name);
    assert_text(list_folder("."), "run");
}

TEST(a_chain_has_at_most_64_steps)
{
    const char *source = make_trace(calls), *chain = "drop=a";

    for (int steps = 1; steps < 64; steps++)
        chain = format("%s/drop=a", chain);
    assert_view(source, chain, "0: 3 +b; 4 -b");
    const Run *result = froomfs("export", source, format("%s/drop=a", chain), "view");
    assert_fails(result, 2, "64");
}

TEST(export_writes_the_archive_and_its_readme)
{
    const char *folder = export_folder(make_trace(calls), "drop=a/ranks=0");
    g_autoptr(Trace) view = trace_read(format("%s/traces.otf2", folder));

    assert_text(list_folder(folder), "README traces traces.def traces.otf2");
    assert_text(list_folder(format("%s/traces", folder)), "0.def 0.evt");
    assert_matches(read_file(format("%s/README", folder)), "(?s)drop=a.*ranks=0");
    assert_contains(trace_definitions_text(view, "archive property"), "drop=a/ranks=0");
}

TEST(a_readme_lists_what_a_step_matched)
{
    const char *readme =
        cat_view(make_trace("0: +solve_x; -; +solve_y; -; +other; -"), "drop=sol*/README");

    assert_contains(readme, "solve_x");
    assert_contains(readme, "solve_y");
    assert_lacks(readme, "other\n");
}

TEST(export_obeys_the_umask)
{
    struct stat status;

    umask(027);
    const char *folder = export_folder(make_trace(calls), "source");
    ck_assert(stat(folder, &status) == 0 && (status.st_mode & 0777) == 0750);
    ck_assert(stat(format("%s/traces/0.evt", folder), &status) == 0 &&
              (status.st_mode & 0777) == 0640);
}

TEST(export_never_overwrites)
{
    const char *source = make_trace_in("run", calls);

    write_file("full/notes", "mine");
    write_file("file", "mine");
    mkdir("empty", 0755);
    for (const char *const *place = WORDS("full", "file", "empty", "run"); *place; place++)
        assert_fails(froomfs("export", source, "source", *place), 1, *place);
    assert_text(list_folder("."), "empty file full run");
    assert_text(list_folder("full"), "notes");
    assert_text(list_folder("empty"), "");
    assert_text(read_file("file"), "mine");
    assert_events(source, calls);
}

TEST(slashes_around_a_chain_or_a_folder_change_nothing)
{
    make_trace_in("run", calls);
    assert_succeeds(froomfs("export", "run/", "drop=a/", "view/"));
    assert_events("view/traces.otf2", "0: 3 +b; 4 -b");
}

TEST(export_of_report_writes_the_reports)
{
    const char *source = make_trace(calls);

    assert_text(read_file(format("%s/profile.txt", export_folder(source, "drop=a/report"))),
                cat_view(source, "drop=a/report/profile.txt"));
}

TEST(cat_prints_the_bytes_that_export_writes)
{
    const char *source = random_trace(random_shape(1));
    const char *folder = export_folder(source, "nompi");

    for (const char *const *name = list_files(folder); *name; name++) {
        const Run *result = froomfs("cat", source, format("nompi/%s", *name));

        write_bytes(format("printed/%s", *name), assert_succeeds(result), result->out_size);
    }
    assert_same_files("printed", folder);
}

TEST(cat_fails_in_words)
{
    const char *source = make_trace(calls);

    assert_fails(froomfs("cat", source, "frobnicate/README"), 1, "frobnicate");
    assert_fails(froomfs("cat", source, "nompi/traces/7.evt"), 1, "7.evt");
    assert_fails(froomfs("cat", source, "nompi/report"), 2, "report");
    assert_fails(run_shell("'%s' cat '%s' source/README >/dev/full", froomfs_program(), source), 1,
                 "space");
}

TEST(a_source_that_is_none_is_named)
{
    write_file("notes.otf2", "no trace at all");
    write_file("void.otf2", "");
    mkdir("bare", 0755);
    for (const char *const *path = WORDS("missing.otf2", "notes.otf2", "void.otf2", "bare"); *path;
         path++)
        assert_fails(froomfs("cat", *path, "source/README"), 1, *path);
}

TEST(a_folder_must_hold_exactly_one_anchor)
{
    make_trace_in("run", calls);
    assert_events(export_view("run", "source"), calls);
    assert_succeeds(run("cp", "run/traces.otf2", "run/second.otf2"));
    assert_fails(froomfs("cat", "run", "source/README"), 1, "run");
}

TEST(equal_input_names_are_wrong_usage)
{
    const char *source = make_trace(calls);

    write_file("a/power.csv", "time,watts\n0,1\n");
    write_file("b/power.csv", "time,watts\n0,1\n");
    assert_fails(froomfs("cat", source, "a/power.csv", "b/power.csv", "source/README"), 2, "power",
                 "=");
    assert_succeeds(froomfs("cat", source, "a/power.csv", "other=b/power.csv", "source/README"));
    assert_fails(froomfs("cat", source, "missing.csv", "source/README"), 1, "missing.csv");
}

MOUNT_TEST(a_mountpoint_is_made_but_never_hidden)
{
    make_trace_in("run", calls);
    write_file("full/notes", "mine");
    assert_fails(froomfs("run", "full"), 1, "full", "empty");
    assert_fails(froomfs("missing", "point"), 1, "missing");
    assert_succeeds(froomfs("run", "point"));
    assert_events("point/view/source/traces.otf2", calls);
    unmount("point");
    assert_text(list_folder("point"), "");
}

MOUNT_TEST(options_work_as_fstab_gives_them)
{
    write_file("site/mine/quiet.view", "# Only b\nkeep=b\n");
    write_file("power.csv", "time,watts\n0,1\n");
    assert_succeeds(froomfs(make_trace(calls), "point", "-o",
                            "ro,nosuid,cache=0,threads=1,views=site,input=power.csv"));
    assert_events("point/mine/quiet/traces.otf2", "0: 3 +b; 4 -b");
    assert_contains(read_file("point/README"), "power.csv");
    ck_assert_uint_eq(mount_status("point", "cache_bytes"), 0);
}

MOUNT_TEST(a_foreground_server_ends_with_its_mount)
{
    Run *server = mount_foreground("point", make_trace(calls));

    assert_events("point/view/source/traces.otf2", calls);
    unmount("point");
    assert_succeeds(run_wait(server));
}

TEST(a_folder_with_one_anchor_further_down_is_a_source)
{
    assert_succeeds(run_shell("mkdir -p job/a/b job/logs && cp -r '%s' job/a/b/run",
                              folder_of(make_trace(calls))));
    write_file("job/logs/out.txt", "");
    write_file("job/settings.json", "{\"steps\": [1, 2]}");
    assert_events(export_view("job", "source"), calls);
    assert_succeeds(run("cp", "-r", "job/a/b/run", "job/logs/"));
    assert_fails(froomfs("cat", "job", "README"), 1, "a/b/run/traces.otf2", "logs/run/traces.otf2");
    /* An anchor hides those below it, such as an export's. */
    assert_succeeds(froomfs("export", "job/logs", "drop=a", "job/logs/run/piece"));
    assert_events(export_view("job/logs", "source"), calls);
}

MOUNT_TEST(a_mount_can_lie_in_the_folder_that_is_searched)
{
    assert_succeeds(run_shell("mkdir job && cp -r '%s' job/run", folder_of(make_trace(calls))));
    mount_foreground("job/mnt", "job");
    assert_events("job/mnt/view/repair/traces.otf2", calls);
}

TEST(tar_and_zip_files_are_neither_read_nor_written)
{
    const char *source = make_trace(calls);

    for (const char *const *name = WORDS("run.tar", "run.tar.gz", "run.tgz", "RUN.ZIP"); *name;
         name++) {
        assert_fails(froomfs("export", source, "source", *name), 2, *name, "is a folder");
        ck_assert(!file_exists(*name));
        assert_succeeds(run("tar", "caf", *name, "-C", folder_of(source), "."));
        assert_fails(froomfs("cat", *name, "README"), 1, *name, "unpack");
        assert_fails(froomfs("cat", source, *name, "README"), 1, *name, "unpack");
    }
    assert_succeeds(froomfs("export", source, "source", "folder.zip/"));
    assert_events(export_view("folder.zip", "source"), calls);
}
