/* Many readers, many chains, many locations, and the tools that copy trees. */
#include "common.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const chains[] = {"source",
                                     "nompi",
                                     "time=20%..80%",
                                     "ranks=0-2",
                                     "drop=[a-g]*",
                                     "mpionly/time=10%..",
                                     "ranks=1-3/time=..90%/nompi"};
enum { READERS = 32, READS = 40, RANKS = 3, FILES = G_N_ELEMENTS(chains) * RANKS };

static struct {
    const char *path, *bytes;
    size_t size;
} files[FILES];

/* Gives a file that was read wrongly, or NULL. */
static void *read_at_random(void *seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(GPOINTER_TO_UINT(seed));
    g_autofree char *buffer = g_malloc(300000);
    for (int turn = 0; turn < READS; turn++) {
        int which = g_rand_int_range(random, 0, FILES), file = open(files[which].path, O_RDONLY);
        size_t offset = (size_t)g_rand_int_range(random, 0, (int)files[which].size);
        bool right = file >= 0;
        for (int more = g_rand_int_range(random, 1, 4); more && right; more--) {
            size_t size = (size_t)g_rand_int_range(random, 1, 300000),
                   expected = MIN(size, files[which].size - offset);
            right = pread(file, buffer, size, (off_t)offset) == (ssize_t)expected &&
                    memcmp(buffer, files[which].bytes + offset, expected) == 0;
            offset += expected;
        }
        close(file);
        if (!right)
            return (void *)files[which].path;
    }
    return NULL;
}

MOUNT_TEST(readers_of_many_views_match_export)
{
    const char *source = demo_trace(500000);
    Run *server = mount_foreground("mnt", "--cache=1M", "--threads=4", source);
    for (size_t chain = 0; chain < G_N_ELEMENTS(chains); chain++) {
        const char *folder = export_folder(source, chains[chain]);
        for (size_t rank = 0; rank < RANKS; rank++) {
            size_t at = chain * RANKS + rank;
            files[at].path = format("mnt/view/%s/traces/%zu.evt", chains[chain], rank);
            files[at].bytes =
                read_bytes(format("%s/traces/%zu.evt", folder, rank), &files[at].size);
        }
    }
    pthread_t readers[READERS];
    for (unsigned reader = 0; reader < READERS; reader++)
        pthread_create(&readers[reader], NULL, read_at_random, GUINT_TO_POINTER(reader));
    for (unsigned reader = 0; reader < READERS; reader++) {
        void *wrong;
        pthread_join(readers[reader], &wrong);
        require(!wrong, "%s was read wrongly: %s", (const char *)wrong, mount_errors("mnt"));
    }
    ck_assert_uint_le(mount_status("mnt", "cache_bytes"), 1 << 20);
    unmount("mnt");
    assert_text(run_wait(server)->err, ""); /* where a sanitizer reports */
}

static const char *const analysed[] = {
    "source/report", "time=20%..70%/report", "ranks=0-1/report", "sync", "anonymize", "diagnose",
    "shift=1ms",     "whatif=network:ideal",
};

MOUNT_TEST(readers_of_all_reports_and_of_analysing_steps_match_export)
{
    const char *read_all = "cd mnt/view/$1 && find . -name report -prune -o -type f -print | "
                           "xargs -n 1 -P 4 cat >/dev/null";
    const char *source = random_trace((Shape){
        .seed = 1, .ranks = 4, .threads = 2, .actions = 2000, .metrics = true, .offsets = true});
    Run *server = mount_foreground("mnt", "--threads=4", source);
    Run *readers[G_N_ELEMENTS(analysed)];
    for (size_t chain = 0; chain < G_N_ELEMENTS(analysed); chain++)
        readers[chain] = run_start(WORDS("sh", "-c", read_all, "sh", analysed[chain]));
    for (size_t chain = 0; chain < G_N_ELEMENTS(analysed); chain++) {
        assert_succeeds(run_wait(readers[chain]));
        assert_same_files(format("mnt/view/%s", analysed[chain]),
                          export_folder(source, analysed[chain]));
    }
    unmount("mnt");
    assert_text(run_wait(server)->err, "");
}

/* A process sets up its errors at the first one, so only a new process can race there. */
TEST(threads_that_fail_together_name_the_first_cause)
{
    const char *source = demo_trace(400000);
    assert_succeeds(run_shell("rm demo/traces/*.evt"));
    for (int turn = 0; turn < 50; turn++)
        assert_fails(froomfs("export", "--threads=4", source, "nompi", "copy"), 1,
                     "demo/traces/0.evt: missing");
}

static void visit_chains(unsigned first, unsigned end)
{
    for (unsigned chain = first; chain < end; chain++) {
        char path[80];
        struct stat status;
        g_snprintf(path, sizeof path, "mnt/view/drop=f%u/%s", chain,
                   chain % 50 ? "." : "traces/0.evt");
        require(stat(path, &status) == 0, "%s: %s", path, mount_errors("mnt"));
    }
}

TEST_EACH(distinct_chains_leave_memory_and_descriptors_flat, can_mount() && !is_sanitized())
{
    Run *server = mount_foreground("mnt", "--cache=1M", demo_trace(4000));
    visit_chains(0, 20000);
    uint64_t kilobytes = process_figure(server->pid, "VmRSS:");
    size_t descriptors = strlen(list_folder(format("/proc/%d/fd", server->pid)));
    visit_chains(20000, 100000);
    ck_assert_uint_le(process_figure(server->pid, "VmRSS:"), kilobytes + 4096);
    ck_assert_uint_eq(strlen(list_folder(format("/proc/%d/fd", server->pid))), descriptors);
}

MOUNT_TEST(interleaved_files_cost_two_passes)
{
    enum { LOCATIONS = 4 };
    const char *top = mount_trace("--cache=2M", demo_trace(3500000));
    int open_files[LOCATIONS];
    size_t source_size = 0;
    for (int rank = 0; rank < LOCATIONS; rank++) {
        open_files[rank] = open(format("%s/view/nompi/traces/%d.evt", top, rank), O_RDONLY);
        source_size += file_size(format("demo/traces/%d.evt", rank));
    }
    static char chunk[256 * 1024];
    for (ssize_t progress = 1; progress > 0;) {
        progress = 0;
        for (int rank = 0; rank < LOCATIONS; rank++)
            progress += read(open_files[rank], chunk, sizeof chunk);
    }
    ck_assert_uint_gt(mount_status(top, "source_bytes_read"), source_size);
    ck_assert_uint_le(mount_status(top, "source_bytes_read"), 2 * source_size);
}

static const char *const copiers[] = {
    "cp -r mnt/view/nompi copy",
    "mkdir copy && tar -C mnt/view/nompi -cf all.tar . && tar -C copy -xf all.tar",
    "if command -v rsync; then rsync -a mnt/view/nompi/ copy; else cp -a mnt/view/nompi copy; fi",
};

TEST_EACH(tools_copy_the_right_bytes, can_mount() * G_N_ELEMENTS(copiers))
{
    const char *source = demo_trace(200000);
    mount_foreground("mnt", source);
    const Run *copier = run_shell("%s && chmod -R u+w copy", copiers[i]);
    assert_succeeds(copier);
    assert_text(copier->err, "");
    assert_same_files("copy", export_folder(source, "nompi"));
    assert_same_files("copy/report", export_folder(source, "nompi/report"));
}

MOUNT_TEST(find_and_du_end)
{
    const char *top = mount_trace(demo_trace(4000));
    assert_contains(assert_succeeds(run("find", top)), "/filtered/nompi/traces/3.evt\n");
    assert_contains(assert_succeeds(run("du", "-a", top)), "/view/source/report/profile.txt\n");
    assert_text(mount_errors(top), "");
}
