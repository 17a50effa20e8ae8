#include "scratch.h"

#include "test.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char *root;
static const char *work;
static int lifeline;
static pid_t janitor;

const char *scratch_path(const char *stem)
{
    static int made;

    return format("%s/%s%d", work, stem, g_atomic_int_add(&made, 1) + 1);
}

const char *folder_of(const char *path)
{
    return test_keep(g_path_get_dirname(path));
}

const char *write_bytes(const char *path, const void *bytes, size_t size)
{
    g_mkdir_with_parents(folder_of(path), 0755);
    FILE *file = fopen(path, "we");
    require(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "writing %s: %s",
            path, g_strerror(errno));
    return path;
}

const char *write_file(const char *path, const char *text)
{
    return write_bytes(path, text, strlen(text));
}

/* Reads until the end, whatever stat says, so that tests can hold one against the other. */
static int read_into(GString *content, const char *path)
{
    char buffer[1 << 16];
    ssize_t got = -1;
    int file = open(path, O_RDONLY | O_CLOEXEC);

    while (file >= 0 && (got = read(file, buffer, sizeof buffer)) > 0)
        g_string_append_len(content, buffer, got);
    int error = got < 0 ? errno : 0;
    if (file >= 0)
        close(file);
    return error;
}

const char *read_bytes(const char *path, size_t *size)
{
    GString *content = g_string_new("");
    int error = read_into(content, path);

    require(!error, "reading %s: %s", path, g_strerror(error));
    *size = content->len;
    return test_keep(g_string_free(content, FALSE));
}

const char *read_file(const char *path)
{
    size_t size;

    return read_bytes(path, &size);
}

int read_errno(const char *path)
{
    g_autoptr(GString) content = g_string_new("");

    return read_into(content, path);
}

bool file_exists(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

size_t file_size(const char *path)
{
    struct stat status;

    require(stat(path, &status) == 0, "stat %s: %s", path, g_strerror(errno));
    return (size_t)status.st_size;
}

static GSList *sorted_names(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) folder = g_dir_open(path, 0, &error);
    GSList *names = NULL;

    require(folder, "%s", error->message);
    for (const char *name; (name = g_dir_read_name(folder));)
        names = g_slist_prepend(names, test_keep(g_strdup(name)));
    return test_keep(g_slist_sort(names, (GCompareFunc)strcmp));
}

const char *list_folder(const char *path)
{
    GString *text = g_string_new("");

    for (GSList *name = sorted_names(path); name; name = name->next)
        g_string_append_printf(text, "%s%s", (char *)name->data, name->next ? " " : "");
    return test_keep(g_string_free(text, FALSE));
}

static void add_files(GPtrArray *files, const char *top, const char *prefix)
{
    for (GSList *name = sorted_names(format("%s/%s", top, prefix)); name; name = name->next) {
        const char *path = format("%s%s", prefix, (char *)name->data);

        if (g_file_test(format("%s/%s", top, path), G_FILE_TEST_IS_DIR))
            add_files(files, top, format("%s/", path));
        else
            g_ptr_array_add(files, (char *)path);
    }
}

const char *const *list_files(const char *folder)
{
    GPtrArray *files = g_ptr_array_new();

    add_files(files, folder, "");
    g_ptr_array_add(files, NULL);
    return test_keep(g_ptr_array_free(files, FALSE));
}

static void unmount_all(void)
{
    FILE *table = setmntent("/proc/self/mounts", "r");
    g_autoptr(GPtrArray) points = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *prefix = g_strconcat(root, "/", NULL);

    for (struct mntent *entry; table && (entry = getmntent(table));)
        if (g_str_has_prefix(entry->mnt_dir, prefix))
            g_ptr_array_add(points, g_strdup(entry->mnt_dir));
    if (table)
        endmntent(table);
    for (unsigned left = points->len; left > 0; left--) {
        char *words[] = {"fusermount3", "-uzq", points->pdata[left - 1], NULL};

        g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
    }
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place)
{
    if (place->level > 0)
        remove(path);
    return 0;
}

void scratch_sweep(void)
{
    unmount_all();
    if (!g_getenv("FROOMFS_KEEP"))
        nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void scratch_open(void)
{
    g_autofree char *made = g_dir_make_tmp("froomfs-test-XXXXXX", NULL);
    int ends[2];

    if (!made || !(root = realpath(made, NULL)) || pipe2(ends, O_CLOEXEC) != 0 ||
        (janitor = fork()) < 0)
        g_error("cannot make a scratch folder: %s", g_strerror(errno));
    if (janitor == 0) {
        char byte;

        /* Out of reach of Ctrl-C; the pipe ends when the program and its tests have. */
        setsid();
        close(ends[1]);
        if (read(ends[0], &byte, 1) <= 0)
            scratch_sweep();
        rmdir(root);
        _exit(0);
    }
    close(ends[0]);
    lifeline = ends[1];
}

void scratch_close(void)
{
    close(lifeline);
    waitpid(janitor, NULL, 0);
}

static const char *make_folder(const char *parent, const char *name)
{
    const char *path = format("%s/%s", parent, name);

    require(g_mkdir_with_parents(path, 0755) == 0, "mkdir %s: %s", path, g_strerror(errno));
    return path;
}

void scratch_enter(void)
{
    const char *own = g_mkdtemp((char *)format("%s/XXXXXX", root));

    require(own, "cannot make a folder in %s", root);
    g_setenv("HOME", make_folder(own, "home"), TRUE);
    g_setenv("XDG_CACHE_HOME", make_folder(own, "cache"), TRUE);
    g_setenv("XDG_CONFIG_HOME", make_folder(own, "config"), TRUE);
    g_setenv("XDG_STATE_HOME", make_folder(own, "state"), TRUE);
    g_setenv("TZ", "UTC", TRUE);
    g_unsetenv("FROOMFS_PLUGINS");
    g_unsetenv("FROOMFS_PLUGINS_PATH");
    work = make_folder(own, "work");
    require(chdir(work) == 0, "cannot enter %s", work);
    if (g_getenv("FROOMFS_KEEP"))
        fprintf(stderr, "kept: %s\n", work);
}
