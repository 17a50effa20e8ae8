/* The same bytes whatever the cache, the threads and the order of reads; and what the cache saves.
 */
#include "../support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <otf2/otf2.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20, READERS = 4 };

static const char *demo_trace(const char *events)
{
    assert_succeeds(run(build_path("contrib/demo/generate"), "--ranks=4", events, "demo"));
    return "demo/traces.otf2";
}

static const char *long_trace(unsigned seed)
{
    return random_trace((Shape){seed, .ranks = 2, .threads = 2, .actions = 40000, .metrics = true,
                                .attributes = true, .mapped = true, .offsets = true});
}

/* So that the next read reaches froomfs, and not the kernel's copy. */
static void forget_pages(int file)
{
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
}

static size_t read_events(const char *view)
{
    size_t total = 0;

    for (unsigned rank = 0; rank < 4; rank++) {
        const char *path = format("%s/traces/%u.evt", view, rank);
        int file = open(path, O_RDONLY);

        forget_pages(file);
        close(file);
        ck_assert_int_eq(read_errno(path), 0);
        total += file_size(path);
    }
    return total;
}

MOUNT_TEST(a_view_that_fits_is_read_from_the_source_once)
{
    const char *top = mount_trace(demo_trace("--events=1000000"));
    const char *view = format("%s/view/nompi", top);

    read_events(view);
    uint64_t from_source = mount_status(top, "source_bytes_read");
    uint64_t hits = mount_status(top, "cache_hits");
    read_events(view);
    ck_assert_uint_gt(mount_status(top, "cache_hits"), hits);
    read_events(format("%s/filtered/nompi", top));
    read_events(format("%s/view/source/nompi", top));
    ck_assert_uint_eq(mount_status(top, "source_bytes_read"), from_source);
}

MOUNT_TEST(equal_chains_share_a_view)
{
    const char *top = mount_trace(demo_trace("--events=100000"));

    read_events(format("%s/view/drop=main/ranks=0-3", top));
    uint64_t from_source = mount_status(top, "source_bytes_read");
    read_events(format("%s/view/drop=main/source/ranks=0-3", top));
    ck_assert_uint_eq(mount_status(top, "source_bytes_read"), from_source);
}

static bool is_packed(const char *top)
{
    return mount_status(top, "cache_raw_bytes") > 2 * mount_status(top, "cache_bytes");
}

MOUNT_TEST(packed_blocks_take_under_half_the_room)
{
    const uint64_t budget = 16UL * MEGABYTE;
    const char *top = mount_trace("--cache=16M", demo_trace("--events=4000000"));

    ck_assert_uint_gt(read_events(format("%s/view/source", top)), 2 * budget);
    /* Packing may wait until the mount is quiet. */
    for (int waits = 0; waits < 1000 && !is_packed(top); waits++)
        g_usleep(10000);
    require(is_packed(top), "%s", read_file(format("%s/status", top)));
    ck_assert_uint_le(mount_status(top, "cache_bytes"), budget);
}

typedef struct {
    const char *mounted, *exported;
    const char *const *names;
    int seed;
} Reading;

static void read_one_piece(const Reading *reading, GRand *dice)
{
    const char *name =
        reading->names[g_rand_int_range(dice, 0, (int)g_strv_length((char **)reading->names))];
    int ours = open(format("%s/%s", reading->mounted, name), O_RDONLY);
    int theirs = open(format("%s/%s", reading->exported, name), O_RDONLY);
    off_t offset = g_rand_int_range(dice, 0, (int)lseek(theirs, 0, SEEK_END) + 10);
    size_t size = g_rand_int_range(dice, 1, 1 << g_rand_int_range(dice, 1, 20));
    g_autofree char *actual = g_malloc(size);
    g_autofree char *expected = g_malloc(size);
    ssize_t got = pread(theirs, expected, size, offset);

    require(ours >= 0, "%s: %s", name, g_strerror(errno));
    ssize_t served = pread(ours, actual, size, offset);
    require(served >= 0, "%s at %ld: %s", name, (long)offset, g_strerror(errno));
    require(served == got, "%s at %ld gives %zd bytes, not %zd", name, (long)offset, served, got);
    require(memcmp(actual, expected, got) == 0, "%zd bytes at %ld of %s differ", got, (long)offset,
            name);
    forget_pages(ours);
    close(ours);
    close(theirs);
}

static void *read_at_random(void *data)
{
    Reading *reading = data;
    g_autoptr(GRand) dice = g_rand_new_with_seed(g_atomic_int_add(&reading->seed, 1));

    for (int pieces = 0; pieces < 60; pieces++)
        read_one_piece(reading, dice);
    return NULL;
}

static const char *const settings[][2] = {
    {"--cache=0", "--threads=1"},
    {"--cache=0", "--threads=16"},
    {"--cache=600K", "--threads=3"},
    {"--cache=1G", "--threads=16"},
};

TEST_EACH(reads_in_any_order_give_the_bytes_of_export, can_mount() * G_N_ELEMENTS(settings))
{
    const char *source = long_trace(i);
    const char *top = mount_trace(settings[i][0], settings[i][1], source);

    for (const char *const *chain =
             WORDS("source", "drop=f1,f2/time=10%..95%/threads=0", "ranks=1");
         *chain; chain++) {
        const char *exported = export_folder(source, *chain);
        Reading reading = {format("%s/view/%s", top, *chain), exported, list_files(exported), i};
        GThread *readers[READERS];

        test_note("%s %s %s", settings[i][0], settings[i][1], *chain);
        for (int r = 0; r < READERS; r++)
            readers[r] = g_thread_new(NULL, read_at_random, &reading);
        for (int r = 0; r < READERS; r++)
            g_thread_join(readers[r]);
        assert_same_files(reading.mounted, exported);
    }
}

TEST(export_gives_the_same_bytes_with_any_settings)
{
    const char *source = long_trace(9), *chain = "drop=f1/time=10%..95%";
    const char *expected = export_folder(source, chain);

    for (unsigned s = 0; s < G_N_ELEMENTS(settings); s++)
        assert_same_files(export_folder(settings[s][0], settings[s][1], source, chain), expected);
}

static OTF2_CallbackCode note_time(OTF2_LocationRef location G_GNUC_UNUSED, OTF2_TimeStamp time,
                                   uint64_t position G_GNUC_UNUSED, void *seen,
                                   OTF2_AttributeList *list G_GNUC_UNUSED,
                                   OTF2_RegionRef region G_GNUC_UNUSED)
{
    *(uint64_t *)seen = time;
    return OTF2_CALLBACK_SUCCESS;
}

static void assert_seeks(const char *anchor)
{
    g_autoptr(Trace) trace = trace_read(anchor);
    const GPtrArray *events = trace_location(trace, 0)->events;
    OTF2_Reader *archive = OTF2_Reader_Open(anchor);
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    uint64_t seen, count;

    OTF2_Reader_SetSerialCollectiveCallbacks(archive);
    OTF2_Reader_SelectLocation(archive, 0);
    OTF2_Reader_OpenEvtFiles(archive);
    OTF2_EvtReader *file = OTF2_Reader_GetEvtReader(archive, 0);
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, note_time);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, note_time);
    OTF2_Reader_RegisterEvtCallbacks(archive, file, callbacks, &seen);
    for (uint64_t jump = 0; jump < 40; jump++) {
        uint64_t index = jump < 2 ? (1 - jump) * (events->len - 1) : jump * 104729 % events->len;

        ck_assert_int_eq(OTF2_EvtReader_Seek(file, index + 1), OTF2_SUCCESS);
        ck_assert_int_eq(OTF2_Reader_ReadLocalEvents(archive, file, 1, &count), OTF2_SUCCESS);
        ck_assert_uint_eq(seen, ((Record *)events->pdata[index])->time);
    }
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    OTF2_Reader_Close(archive);
}

TEST(libotf2_seeks_in_a_view)
{
    const char *source = demo_trace("--events=1200000");

    assert_seeks(export_view(source, "nompi"));
    if (can_mount())
        assert_seeks(format("%s/view/nompi/traces.otf2", mount_trace("--cache=0", source)));
}
