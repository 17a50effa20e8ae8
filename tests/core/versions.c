/* The kernel caches names, sizes and pages, and must never mix two versions of a file. */
#include "../support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { BY_READ, BY_SENDFILE, BY_MMAP, WAY_COUNT } Way;

static void append_rest(GString *content, int file)
{
    char block[16384];

    for (ssize_t got; (got = read(file, block, sizeof block)) > 0;)
        g_string_append_len(content, block, got);
}

static void append_sent(GString *content, int file)
{
    int copy = memfd_create("copy", 0);

    while (sendfile(copy, file, NULL, 50000) > 0)
        continue;
    lseek(copy, 0, SEEK_SET);
    append_rest(content, copy);
    close(copy);
}

static void append_mapped(GString *content, int file)
{
    struct stat status = {0};
    fstat(file, &status);
    size_t size = (size_t)status.st_size;
    char *mapped = mmap(NULL, size, PROT_READ, size <= 1 << 20 ? MAP_SHARED : MAP_PRIVATE, file, 0);

    if (mapped != MAP_FAILED) {
        g_string_append_len(content, mapped, status.st_size);
        munmap(mapped, size);
    }
}

static bool has_content(int file, Way way, const char *const *expected)
{
    g_autoptr(GString) content = g_string_new(NULL);

    (way == BY_READ       ? append_rest
     : way == BY_SENDFILE ? append_sent
                          : append_mapped)(content, file);
    close(file);
    for (; *expected; expected++) {
        g_autofree char *bytes = NULL;
        gsize size = 0;
        if (g_file_get_contents(*expected, &bytes, &size, NULL) && size == content->len &&
            memcmp(bytes, content->str, size) == 0)
            return true;
    }
    return false;
}

/* Small files, large ones, and so many that the mount goes without OPEN. */
static const char *const shapes[][2] = {
    {"--ranks=2", "--events=40000"},
    {"--ranks=2", "--events=400000"},
    {"--ranks=1024", "--events=200000"},
};
static const char *const chains[] = {"nompi", "source"};
static const char *exported[2];

static void choose_version(int version)
{
    require(g_file_set_contents("views/edited.view", chains[version], -1, NULL), "cannot edit");
}

static void mount_shape(int shape)
{
    assert_succeeds(
        run(build_path("contrib/demo/generate"), shapes[shape][0], shapes[shape][1], "demo"));
    for (int version = 0; version < 2; version++)
        exported[version] = export_folder("demo", chains[version]);
    write_file("views/edited.view", chains[0]);
    assert_succeeds(froomfs("--views=views", "demo", "mnt"));
}

static int open_edited(const char *name)
{
    g_autofree char *path = g_strconcat("mnt/view/edited/", name, NULL);

    return open(path, O_RDONLY);
}

TEST_EACH(an_edit_shows_with_the_anchor_and_in_no_open_file, can_mount() * G_N_ELEMENTS(shapes))
{
    mount_shape(i);
    for (int round = 0; round < 2 * WAY_COUNT; round++) {
        int version = round % 2, before = round ? !version : 0,
            earlier = open_edited("traces/1.evt");
        Way way = (Way)(round / 2);

        test_note("round %d", round);
        choose_version(version);
        const char *old_events = format("%s/traces/1.evt", exported[before]);
        require(has_content(open_edited("traces/1.evt"), way, WORDS(old_events)), "too early");
        for (const char *const *name = WORDS("traces.otf2", "traces.def", "traces/1.evt"); *name;
             name++)
            require(has_content(open_edited(*name), way,
                                WORDS(format("%s/%s", exported[version], *name))),
                    "%s is not the new one", *name);
        require(has_content(earlier, way, WORDS(old_events)), "an open file has changed");
    }
}

typedef struct {
    Way way;
    atomic_bool ended;
} Reader;

static void *read_versions(void *data)
{
    static const char *const names[] = {"traces.otf2", "traces/0.evt", "traces.def", "README"};
    Reader *reader = data;
    const char *wrong = NULL;

    for (size_t turn = 0; !wrong && turn < 40 * G_N_ELEMENTS(names); turn++) {
        const char *name = names[turn % G_N_ELEMENTS(names)];
        g_autofree char *one = g_build_filename(exported[0], name, NULL);
        g_autofree char *other = g_build_filename(exported[1], name, NULL);
        wrong = has_content(open_edited(name), reader->way, WORDS(one, other)) ? NULL : name;
    }
    reader->ended = true;
    return (void *)wrong;
}

TEST_EACH(each_reader_gets_one_whole_version_during_edits, can_mount() * G_N_ELEMENTS(shapes))
{
    Reader readers[WAY_COUNT];
    GThread *threads[WAY_COUNT];

    mount_shape(i);
    for (Way way = 0; way < WAY_COUNT; way++) {
        readers[way] = (Reader){way, false};
        threads[way] = g_thread_new(NULL, read_versions, &readers[way]);
    }
    for (Way way = 0; way < WAY_COUNT; way++) {
        for (int version = 0; !readers[way].ended; g_usleep(1000))
            choose_version(version ^= 1);
        const char *wrong = g_thread_join(threads[way]);
        require(!wrong, "way %d gave no version of %s: %s", way, wrong, mount_errors("mnt"));
    }
}

static bool is_in_page_cache(const char *name)
{
    int file = open_edited(name);
    void *mapped = mmap(NULL, 1, PROT_READ, MAP_SHARED, file, 0);
    unsigned char resident = 0;

    mincore(mapped, 1, &resident);
    munmap(mapped, 1);
    close(file);
    return resident & 1;
}

MOUNT_TEST(small_files_are_filled_ahead_and_follow_an_edit)
{
    mount_shape(2);
    require(!is_in_page_cache("traces/1000.evt"), "one file was enough to fill all");
    for (int version = 0; version < 2; version++) {
        choose_version(version);
        read_file("mnt/view/edited/traces.otf2");
        int location = 0;
        while (location < 500 && !is_in_page_cache(format("traces/%d.evt", 1000 - location)))
            file_size(format("mnt/view/edited/traces/%d.evt", location++));
        ck_assert_int_lt(location, 500);
        assert_same_files("mnt/view/edited", exported[version]);
    }
}

MOUNT_TEST(filling_ahead_holds_up_no_unmount)
{
    mount_shape(2);
    assert_succeeds(
        run_shell("cat mnt/view/edited/traces/1?.evt >/dev/null && fusermount3 -u mnt"));
}

MOUNT_TEST(a_large_file_is_whole_without_open_or_cache)
{
    assert_succeeds(
        run(build_path("contrib/demo/generate"), "--ranks=1024", "--events=50000", "demo"));
    const char *top = mount_trace("--cache=0", "demo");
    const char *path = "source/as=text/events.txt";

    assert_text(read_file(format("%s/view/%s", top, path)), cat_view("demo", path));
}
