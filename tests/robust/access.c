/* Ways to mount, and what other users may read. These need root, and are skipped without. */
#include "common.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <unistd.h>

static bool is_root(void)
{
    return can_mount() && geteuid() == 0;
}

static const Run *as_nobody(const char *program, const char *path)
{
    return run("setpriv", "--reuid=65534", "--regid=65534", "--groups=4242", program, path);
}

static const struct {
    const char *command;
    bool allowed;
} permissions[] = {
    {"true", true},
    {"chgrp 4242 demo/traces.def && chmod 640 demo/traces.def", true},
    {"chmod 711 demo demo/traces", true},
    {"chmod 600 demo/traces.otf2", false},
    {"chmod 640 demo/traces.def", false},
    {"chgrp 4242 demo/traces.def && chmod 604 demo/traces.def", false},
    {"chmod 600 demo/traces/2.evt", false},
    {"chmod 700 demo/traces", false},
    {"chmod 700 demo", false},
    {"mkdir -m 700 hidden && mv demo/traces/1.evt hidden && ln -s ../../hidden/1.evt demo/traces",
     false},
    {"chmod 600 notes.filt", false},
    {"chmod 600 mine/own/secret.view", false},
};

TEST_EACH(another_user_reads_only_what_the_files_allow, is_root() * G_N_ELEMENTS(permissions))
{
    static const char *const paths[] = {"README", "status", "errors", "view/source/traces/0.evt",
                                        "view/source/traces.def"};
    const char *source = demo_trace(4000);
    write_file("notes.filt", "");
    write_file("mine/own/secret.view", "nompi\n");
    assert_succeeds(
        run_shell("chmod -R a+rX . && chmod a+x .. ../.. && %s", permissions[i].command));
    mount_foreground("mnt", "-o", "allow_other", "--views=mine", source, "notes.filt");
    for (size_t at = 0; at < G_N_ELEMENTS(paths); at++) {
        const char *path = format("mnt/%s", paths[at]);
        ck_assert_int_eq(read_errno(path), 0); /* the kernel now knows the names */
        if (permissions[i].allowed) {
            assert_succeeds(as_nobody("cat", path));
        } else {
            assert_fails(as_nobody("cat", path), 1, "Permission denied");
            assert_fails(as_nobody("stat", path), 1, "Permission denied");
        }
    }
    ck_assert_int_eq(as_nobody("ls", "mnt/view/source")->status == 0, permissions[i].allowed);
}

TEST_EACH(mount_and_fstab_work, is_root() * 2)
{
    g_autofree char *here = g_get_current_dir();
    demo_trace(4000);
    write_file("notes.filt", "");
    write_file(
        "fstab",
        format("%s/demo %s/mnt fuse.froomfs defaults,nofail,cache=1M,input=%s/notes.filt 0 0\n",
               here, here, here));
    /* mount(8) hands its helper no PATH, so the program is named in the source. */
    const char *program = format("%s#%s/demo", froomfs_program(), here);
    assert_succeeds(run("mkdir", "mnt"));
    if (i) {
        assert_succeeds(
            run("sed", "-i", format("s|^[^ ]*|%s|; s|fuse.froomfs|fuse|", program), "fstab"));
        assert_succeeds(run("mount", "--fstab", "fstab", format("%s/mnt", here)));
    } else {
        g_setenv("PATH", format("%s:%s", folder_of(froomfs_program()), g_getenv("PATH")), TRUE);
        assert_succeeds(run("mount.fuse3", "demo", "mnt", "-t", "froomfs", "-o",
                            "rw,cache=1M,input=notes.filt"));
    }
    ck_assert_uint_eq(mount_status("mnt", "cache_budget"), 1 << 20);
    assert_contains(read_file("mnt/README"), "notes.filt");
    assert_matches(read_file("/proc/mounts"), format("%s/mnt fuse.froomfs rw,", here));
}

TEST_EACH(a_device_that_is_mounted_already_is_served, is_root())
{
    const char *source = demo_trace(4000);
    int device = open("/dev/fuse", O_RDWR);
    assert_succeeds(run("mkdir", "mnt"));
    ck_assert_int_eq(mount("given", "mnt", "fuse.froomfs", 0,
                           format("fd=%d,rootmode=40000,user_id=0,group_id=0", device)),
                     0);
    ck_assert_int_eq(system(format("'%s' %s /dev/fd/%d", froomfs_program(), source, device)), 0);
    close(device);
    assert_same_files("mnt/view/nompi", export_folder(source, "nompi"));
}

TEST_EACH(where_fuse_is_refused_the_message_names_export, is_root())
{
    const char *source = demo_trace(4000);
    assert_fails(
        run("unshare", "--mount", "sh", "-c",
            format("mount -t tmpfs none /dev && exec '%s' %s mnt", froomfs_program(), source)),
        1, "froomfs export");
    require(!file_exists("mnt"), "the mountpoint was left behind");
}
