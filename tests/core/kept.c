/* Writing in a mount: kept files beside an anchor, and views that are saved as links. */
#include "../support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

static const char calls[] = "0: 1 +a; 2 -a; 3 +b; 4 -b";

static bool is_root(void)
{
    return can_mount() && geteuid() == 0;
}

/* The kernel sends no OPEN to a mount of many small files, so each test runs on both kinds. */
static const char *source_of_kind(int has_many_files, bool has_markers)
{
    assert_succeeds(run(build_path("contrib/demo/generate"),
                        has_many_files ? "--ranks=1024" : "--ranks=2", "--events=50000", "demo"));
    if (has_markers)
        assert_succeeds(run("otf2-marker", "--add-def", "old", "kind", "LOW", "demo/traces.otf2"));
    return "demo/traces.otf2";
}

static const char *in_view(const char *script)
{
    return assert_succeeds(run_shell("set -e; cd mnt/view/nompi; %s", script));
}

static const char *markers(const char *view)
{
    return assert_succeeds(run("otf2-marker", format("%s/traces.otf2", view)));
}

static void add_marker(const char *text)
{
    in_view(format("start=$(otf2-print -G traces.otf2 | sed -n 's/.*Global Offset: //p' | cut -d, "
                   "-f1); otf2-marker --add-def mine %s HIGH traces.otf2; "
                   "otf2-marker --add mine %s $start GLOBAL 'look %s' traces.otf2",
                   text, text, text));
}

TEST_EACH(the_markers_before_a_rewrite_are_kept, can_mount() * 2)
{
    const char *old = "cat \"$XDG_STATE_HOME\"/froomfs/v1/*/traces.marker.old";
    assert_succeeds(froomfs(source_of_kind(i, false), "mnt"));
    in_view("echo first >traces.marker; echo second >traces.marker");
    assert_text(in_view(old), "first\n");
    in_view("echo third >new; mv new traces.marker");
    assert_text(in_view(old), "second\n");
    assert_text(in_view("cat traces.marker"), "third\n");
}

TEST_EACH(a_marker_is_there_after_a_remount, can_mount() * 4)
{
    bool had_markers = i / 2;
    const char *source = source_of_kind(i % 2, had_markers);
    const char *before = export_folder(source, "nompi");
    const char *fingerprint = "find demo -type f | sort | xargs cat | cksum";
    const char *untouched = assert_succeeds(run("sh", "-c", fingerprint));

    assert_succeeds(froomfs(source, "mnt"));
    add_marker("here");
    assert_contains(markers("mnt/filtered/nompi"), "look here");
    unmount("mnt");

    assert_succeeds(froomfs(source, "mnt"));
    assert_contains(markers("mnt/view/nompi"), "look here");
    ck_assert_int_eq(strstr(markers("mnt/view/nompi"), "\"old\"") != NULL, had_markers);
    assert_lacks(markers("mnt/view/source"), "look here");
    assert_text(list_folder("mnt/view/nompi"),
                "README report traces traces.def traces.marker traces.otf2");
    assert_succeeds(run("diff", "-r", before, export_folder(source, "nompi")));
    assert_text(assert_succeeds(run("sh", "-c", fingerprint)), untouched);

    in_view("rm traces.marker");
    ck_assert_int_eq(file_exists("mnt/view/nompi/traces.marker"), had_markers);
    assert_lacks(markers("mnt/view/nompi"), "look here");
}

/* It runs in the mount and in a plain folder, and must say the same in both. */
static const char ordinary_work[] =
    "umask 22; mkdir -p w/deep/er; echo one >w/a; echo two >>w/a; seq 100000 >w/deep/er/big; "
    "truncate -s 300001 w/deep/er/big; printf X | dd of=w/a bs=1 seek=1 conv=notrunc status=none; "
    "exec 3>>w/deep/log 4<w/a; mv w/deep moved; echo late >&3; "
    "echo new >t; mv t w/a; cat <&4; sed -i s/new/newer/ w/a; "
    "exec 5>gone 6<gone; rm gone; echo unlinked >&5; cat <&6; "
    "chmod 640 w/a; touch -d @1000000 w/a; stat -c '%a %Y %s' w/a; sync w/a w; "
    "rmdir w 2>/dev/null || echo not empty; cp -r moved w/copy; rm -r moved; "
    "find w | sort; cat w/a w/copy/log; cksum w/copy/er/big";

TEST_EACH(kept_files_are_ordinary_ones, can_mount() * 2)
{
    assert_succeeds(froomfs(source_of_kind(i, false), "mnt"));
    assert_text(in_view(ordinary_work),
                assert_succeeds(run_shell("set -e; mkdir plain; cd plain; %s", ordinary_work)));

    int file = open("mnt/view/nompi/w/a", O_RDWR);
    char *mapped = mmap(NULL, 6, PROT_WRITE, MAP_SHARED, file, 0);
    ck_assert_ptr_ne(mapped, MAP_FAILED);
    *mapped = 'f';
    ck_assert_int_eq(msync(mapped, 6, MS_SYNC), 0);
    munmap(mapped, 6);
    close(file);
    assert_text(read_file(format("%s/view/nompi/w/a", mount_trace("demo"))), "fewer\n");
    assert_text(mount_errors("mnt"), "");
}

TEST_EACH(generated_files_refuse_writes, can_mount() * 2)
{
    const char *source = source_of_kind(i, false);

    assert_succeeds(froomfs(source, "mnt"));
    in_view("echo mine >mine; test -w .; test ! -w traces.def; test ! -w traces");
    for (const char *const *script =
             WORDS(": >traces.def", "/bin/echo x >>traces.otf2", "rm -f traces.def",
                   "mv -f mine traces.otf2", "mv traces.def other", "touch traces/new",
                   "mv mine report/", "chmod 600 traces.def", "rmdir traces", "touch ../new",
                   "mv mine traces/0.evt", "mkdir own && mv -T own drop=a");
         *script; script++)
        assert_fails(run_shell("cd mnt/view/nompi; %s", *script),
                     **script == ':' || (!i && **script == '/') ? 2 : 1, "Read-only");
    assert_succeeds(run("cmp", "mnt/view/nompi/traces.def",
                        format("%s/traces.def", export_folder(source, "nompi"))));
}

MOUNT_TEST(the_layout_is_as_documented)
{
    write_file("views/onlyb.view", "keep=b\n");
    assert_succeeds(froomfs("--keep=keep", "--views=views", make_trace_in("run", calls), "mnt"));
    require(!file_exists("keep"), "the folder was made before any write");
    write_file("mnt/view/onlyb/drop=a/settings", "zoom");

    const char *id = list_folder("keep/v1");
    const char *origin = read_file(format("keep/v1/%s/origin", id));
    assert_matches(origin, "\\Asource /.*/run/traces.otf2\ntrace-id [0-9a-f]{16}\n"
                           "chain keep=b/drop=a\n\\z");
    assert_text(id, format("%.32s", (char *)test_keep(g_compute_checksum_for_string(
                                        G_CHECKSUM_SHA256, origin, -1))));
    assert_text(read_file(format("keep/v1/%s/files/settings", id)), "zoom");
    assert_contains(read_file("mnt/view/onlyb/drop=a/README"), format("/keep/v1/%s/files\n", id));
    assert_text(read_file("mnt/view/keep=b/drop=a/settings"), "zoom");
    require(!file_exists("mnt/view/onlyb/settings"), "another chain has the file");
    assert_text(list_folder(g_getenv("XDG_STATE_HOME")), "");
    assert_fails(froomfs("--keep=other/keep", "run", "other"), 1, "mount elsewhere");
}

MOUNT_TEST(another_run_at_the_same_path_has_its_own_files)
{
    assert_succeeds(froomfs(make_trace_in("run", calls), "mnt"));
    in_view("echo zoom >settings");
    assert_text(list_folder(format("%s/froomfs", g_getenv("XDG_STATE_HOME"))), "v1");
    assert_succeeds(run("rm", "-r", "run"));
    const char *top = mount_trace(make_trace_in("run", "0: 1 +c; 2 -c"));
    assert_lacks(list_folder(format("%s/view/nompi", top)), "settings");
}

MOUNT_TEST(ro_shows_kept_files_and_turns_writing_off)
{
    const char *source = make_trace(calls);

    write_file(format("%s/view/nompi/settings", mount_trace(source)), "zoom");
    assert_succeeds(froomfs("-o", "rw,ro", source, "mnt"));
    assert_text(read_file("mnt/view/nompi/settings"), "zoom");
    ck_assert(open("mnt/view/nompi/settings", O_WRONLY) < 0 && errno == EROFS);
    ck_assert(mkdir("mnt/view/nompi/new", 0755) < 0 && errno == EROFS);
    ck_assert(symlink("nompi", "mnt/view/mine") < 0 && errno == EROFS);
}

static const Run *as_nobody(const char *script)
{
    return run("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "sh", "-c",
               format("cd mnt/view/nompi && %s", script));
}

TEST_EACH(another_user_cannot_write, is_root() * 2)
{
    const char *source = source_of_kind(i, true);

    assert_succeeds(run_shell("chmod -R a+rX . && chmod a+x .. ../.."));
    assert_succeeds(froomfs("-o", "allow_other", source, "mnt"));
    in_view("mkdir all hidden; echo open >all/file; echo shut | tee secret >hidden/file; "
            "chmod -R a+rwX all; chmod 600 secret; chmod 700 hidden");
    assert_text(assert_succeeds(as_nobody("cat all/file")), "open\n");
    for (const char *const *script = WORDS(
             "touch new", "mkdir all/new", "echo x >>all/file", "truncate -s0 all/file",
             "rm -f all/file", "mv all/file all/moved", "chmod 644 secret", ": >traces.marker",
             "ln -s nompi ../theirs", "cat secret", "cat hidden/file", "ls hidden");
         *script; script++) {
        const Run *attempt = as_nobody(*script);
        require(attempt->status, "\"%s\" succeeded", *script);
        assert_contains(attempt->err, "Permission denied");
    }
    assert_text(in_view("ls all; cat all/file"), "file\nopen\n");
}

TEST_EACH(a_full_disk_is_an_error_to_the_writer_alone, is_root() * 2)
{
    const char *source = source_of_kind(i, false);

    ck_assert_int_eq(mkdir("disk", 0700), 0);
    ck_assert_int_eq(mount("none", "disk", "tmpfs", 0, "size=64k"), 0);
    assert_succeeds(froomfs("--keep=disk", source, "mnt"));
    add_marker("first");
    in_view("echo zoom >settings");

    assert_fails(run_shell("head -c 1M /dev/zero >mnt/view/nompi/traces.marker"), 1, "No space");
    assert_contains(markers("mnt/view/nompi"), "look first");
    assert_fails(run_shell("head -c 1M /dev/zero >mnt/view/noomp/traces.marker"), 1, "No space");
    require(!file_exists("mnt/view/noomp/traces.marker"), "half a marker file is left");

    assert_fails(run_shell("head -c 1M /dev/zero >mnt/view/nompi/large"), 1, "No space");
    assert_contains(run_shell("cd mnt/view/nompi; otf2-marker --add-def a b LOW traces.otf2")->err,
                    "No space");
    assert_fails(run("touch", "mnt/view/source/settings"), 1, "No space");
    assert_contains(markers("mnt/view/nompi"), "look first");
    assert_text(read_file("mnt/view/nompi/settings"), "zoom\n");
    assert_same_files("mnt/view/source", export_folder(source, "source"));

    in_view("rm large");
    add_marker("second");
    assert_matches(markers("mnt/view/nompi"), "(?s)look first.*look second");
    unmount("mnt");
    umount2("disk", MNT_DETACH);
}

MOUNT_TEST(a_link_saves_a_view)
{
    const char *source = make_trace(calls), *top = mount_trace(source);

    assert_succeeds(run("ln", "-s", "./nompi/drop=a/", format("%s/view/mine", top)));
    assert_events(format("%s/view/mine/traces.otf2", top), "0: 3 +b; 4 -b");
    assert_succeeds(froomfs(source, "mnt"));
    assert_contains(list_folder("mnt/view"), "mine");
    assert_text(assert_succeeds(run("readlink", "mnt/view/mine")), "nompi/drop=a\n");
    assert_events("mnt/saved/mine/traces.otf2", "0: 3 +b; 4 -b");
    assert_events("mnt/view/source/mine/traces.otf2", "0: 3 +b; 4 -b");
    assert_view(source, "mine", "0: 3 +b; 4 -b");

    assert_succeeds(run_shell("ln -sfn \"$(pwd -P)/mnt/filtered/nompi/drop=b\" mnt/view/mine"));
    assert_events("mnt/view/mine/traces.otf2", "0: 1 +a; 2 -a");
    assert_fails(run("ln", "-sfn", "mine/depth=1", "mnt/view/mine"), 1, "Invalid argument");
    assert_contains(mount_errors("mnt"), "names itself");
    assert_text(list_folder("mnt/saved"), "mine");
    assert_events("mnt/view/mine/traces.otf2", "0: 1 +a; 2 -a");
    assert_succeeds(run("rm", "mnt/view/mine"));
    assert_lacks(list_folder("mnt/view"), "mine");
    assert_fails(froomfs("cat", source, "mine/README"), 1, "mine");
}

MOUNT_TEST(a_link_needs_a_right_chain_and_a_free_name)
{
    assert_succeeds(froomfs(make_trace(calls), "mnt"));
    for (const char *const *chain = WORDS("drp=a", "ranks=7", "nompi/report", "../status", ".",
                                          "drop=a\ndrop=b", "drop=a ", "/etc");
         *chain; chain++)
        require(symlink(*chain, "mnt/view/mine") < 0 && errno == EINVAL, "%s was saved", *chain);
    assert_contains(mount_errors("mnt"), "no step or view \"drp\"");
    for (const char *const *name =
             WORDS("nompi", "sync", "report", "a=b", ".hidden", "nompi/inner");
         *name; name++)
        require(symlink("drop=a", format("mnt/view/%s", *name)) < 0, "%s was saved", *name);
    assert_text(list_folder(g_getenv("XDG_CONFIG_HOME")), "");
}

MOUNT_TEST(only_a_saved_view_can_be_removed)
{
    const char *file =
        write_file(format("%s/froomfs/views/saved/typed.view", g_getenv("XDG_CONFIG_HOME")),
                   "# Mine\nnompi\n");

    assert_succeeds(froomfs(make_trace(calls), "mnt"));
    for (const char *const *path = WORDS("mnt/view/typed", "mnt/saved/typed", "mnt/view/nompi");
         *path; path++)
        require(unlink(*path) < 0 && rmdir(*path) < 0, "%s was removed", *path);
    assert_text(read_file(file), "# Mine\nnompi\n");
}
