#include "tree/copy.h"

#include "base/file.h"
#include "outputs/archive.h"
#include "reports/registry.h"
#include "sources/source.h"
#include "tree/nodes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* With a thread to spare, this many blocks are made while as many are being written. */
enum { BLOCKS_PER_TURN = 8 };
enum { RESERVATION = 8 << 20, FEWEST_LINKED = 1024 };

typedef struct {
    Run run;
    int descriptor;
    const char *name;
    bool is_new_file;
    uint64_t written, reserved;
    Bytes made[BLOCKS_PER_TURN], unwritten[BLOCKS_PER_TURN];
} Copy;

static bool write_block(Copy *copy, Bytes *block, GError **error)
{
    size_t size = block->count;
    block->count = 0;
    /* Space that is reserved in large steps is a third cheaper to write. It is only a hint. */
    if (copy->is_new_file && copy->written >= MAX(copy->reserved, RESERVATION / 8)) {
        copy->reserved = copy->written + RESERVATION;
        (void)fallocate(copy->descriptor, FALLOC_FL_KEEP_SIZE, (off_t)copy->written, RESERVATION);
    }
    copy->written += size;
    return write_fully(copy->descriptor, block->at, size) || fail_errno(error, copy->name);
}

static bool write_turn(Copy *copy, GError **error)
{
    for (size_t i = 0; i < BLOCKS_PER_TURN; i++)
        if (!write_block(copy, &copy->unwritten[i], error))
            return false;
    return true;
}

static bool make_or_write(void *data, size_t half, GError **error)
{
    Copy *copy = data;
    if (half)
        return write_turn(copy, error);
    for (size_t i = 0; i < BLOCKS_PER_TURN && !copy->run.ended; i++)
        if (!run_next(&copy->run, &copy->made[i], error))
            return false;
    return true;
}

static bool take_turn(Copy *copy, GError **error)
{
    /* Alone, it is faster to write each block while it is still in the processor's cache. */
    if (!copy->unwritten[0].count && (!copy->run.block || !pool_has_idle()))
        return run_next(&copy->run, copy->made, error) && write_block(copy, copy->made, error);
    if (!pool_has_idle() && !copy->run.ended)
        return write_turn(copy, error);
    if (!pool_for(NULL, 2, make_or_write, copy, error))
        return false;
    for (size_t i = 0; i < BLOCKS_PER_TURN; i++) {
        Bytes empty = copy->unwritten[i];
        copy->unwritten[i] = copy->made[i];
        copy->made[i] = empty;
    }
    return true;
}

static bool copy_to(const OpenFile *file, int descriptor, const char *name, bool is_new_file,
                    GError **error)
{
    Copy copy = {.descriptor = descriptor, .name = name, .is_new_file = is_new_file};
    Target target = *open_file_target(file);
    if (is_new_file && target.class->exported)
        target.class = target.class->exported;
    run_begin(&copy.run, &target);
    bool ok = true;
    while (ok && !copy.run.ended)
        ok = take_turn(&copy, error);
    ok = ok && write_turn(&copy, error);
    if (ok && copy.reserved && ftruncate(descriptor, (off_t)copy.written) != 0)
        ok = fail_errno(error, name);
    run_end(&copy.run);
    for (size_t i = 0; i < BLOCKS_PER_TURN; i++) {
        vec_free(&copy.made[i]);
        vec_free(&copy.unwritten[i]);
    }
    return ok;
}

bool copy_file(Node *node, int descriptor, const char *name, GError **error)
{
    g_autoptr(OpenFile) file = node_open(node, error);
    return file && copy_to(file, descriptor, name, false, error);
}

bool copy_manual(Tree *tree, int descriptor, const char *name, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    tree_freeze(tree);
    manual_write(tree, NULL, text);
    return write_fully(descriptor, text->str, text->len) || fail_errno(error, name);
}

typedef struct {
    Export *export;
    const char *path; /* of the folder that is being listed, below the exported one */
} CopyPlanning;

static void plan_entry(void *data, const char *name, bool is_folder)
{
    const CopyPlanning *planning = data;
    Export *export = planning->export;
    bool is_archive = node_is_view(export->folder);
    if (is_folder && is_archive && !g_str_equal(name, locations_folder.name))
        return;
    GPtrArray *files = is_archive && *planning->path ? export->per_location : export->others;
    g_ptr_array_add(is_folder ? export->folders : files,
                    g_build_filename(planning->path, name, NULL));
}

static bool plan_folder(Export *export, const char *path, GError **error)
{
    g_autoptr(Node) folder = node_walk(export->folder, path, error);
    return folder && node_list(folder, plan_entry, &(CopyPlanning){export, path}, error);
}

bool export_plan(Export *export, Node *folder, GError **error)
{
    *export =
        (Export){node_ref(folder), g_ptr_array_new_with_free_func(g_free),
                 g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
    bool ok = plan_folder(export, "", error);
    for (size_t i = 0; ok && i < export->folders->len; i++)
        ok = plan_folder(export, export->folders->pdata[i], error);
    return ok;
}

void export_clear(Export *export)
{
    g_clear_pointer(&export->folder, node_unref);
    g_clear_pointer(&export->folders, g_ptr_array_unref);
    g_clear_pointer(&export->per_location, g_ptr_array_unref);
    g_clear_pointer(&export->others, g_ptr_array_unref);
}

static bool fail_exists(const char *destination, GError **error)
{
    return fail(error, ERROR_INVALID,
                "%s: exists, and an export never overwrites; name a new folder", destination);
}

static bool make_folders(const Export *export, const char *partial, GError **error)
{
    for (size_t i = 0; i < export->folders->len; i++) {
        g_autofree char *path = g_build_filename(partial, export->folders->pdata[i], NULL);
        if (mkdir(path, 0777) != 0)
            return fail_errno(error, path);
    }
    return true;
}

char *export_begin(const Export *export, const char *destination, GError **error)
{
    struct stat status;
    g_autofree char *inside = g_build_filename(destination, ".", NULL);
    g_autofree char *itself = g_path_get_dirname(inside), *parent = g_path_get_dirname(itself);
    g_autofree char *partial = g_build_filename(parent, ".froomfs-partial-XXXXXX", NULL);
    if (source_is_packed(destination)) {
        (void)fail(error, ERROR_USAGE,
                   "%s: an export is a folder; name one and pack it with tar or zip, or end this "
                   "name with \"/\"",
                   destination);
        return NULL;
    }
    if (lstat(itself, &status) == 0) {
        fail_exists(destination, error);
        return NULL;
    }
    if (!g_mkdtemp_full(partial, 0777)) {
        error_from_errno(error, destination);
        return NULL;
    }
    if (!make_folders(export, partial, error) &&
        !export_end(export, partial, destination, false, NULL))
        return NULL;
    return g_steal_pointer(&partial);
}

typedef struct {
    const Export *export;
    const GPtrArray *paths;
    const char *partial;
    _Atomic(const char *) constant; /* the path of the latest such file */
} FileWriting;

/* Making files is most of the work with many locations, and a link is much cheaper. */
static bool link_constant(FileWriting *writing, const char *path)
{
    const char *relative = writing->paths->len >= FEWEST_LINKED ? writing->constant : NULL;
    g_autofree char *original =
        relative ? g_build_filename(writing->partial, relative, NULL) : NULL;
    return original && link(original, path) == 0;
}

static bool write_file(void *data, size_t index, GError **error)
{
    FileWriting *writing = data;
    const char *relative = writing->paths->pdata[index];
    g_autofree char *path = g_build_filename(writing->partial, relative, NULL);
    g_autoptr(Node) node = node_walk(writing->export->folder, relative, error);
    g_autoptr(OpenFile) file = node ? node_open(node, error) : NULL;
    if (!file)
        return false;
    bool is_constant = open_file_target(file)->class->is_constant;
    if (is_constant && link_constant(writing, path))
        return true;
    int descriptor = open_sparingly(path, O_WRONLY | O_CREAT | O_EXCL);
    if (descriptor < 0)
        return fail_errno(error, relative);
    bool ok = copy_to(file, descriptor, relative, true, error);
    ok = close(descriptor) == 0 ? ok : ok && fail_errno(error, relative);
    if (ok && is_constant)
        writing->constant = relative;
    return ok;
}

bool export_write(const Export *export, const GPtrArray *paths, const char *partial, GError **error)
{
    return pool_for("files", paths->len, write_file, &(FileWriting){export, paths, partial, NULL},
                    error);
}

/* Backwards, since a folder is planned before those in it. */
static void remove_all(const char *partial, const GPtrArray *paths)
{
    for (size_t i = paths->len; i--;) {
        g_autofree char *path = g_build_filename(partial, paths->pdata[i], NULL);
        (void)remove(path);
    }
}

/* Not every file system has RENAME_NOREPLACE. But any rename replaces only an empty folder. */
static bool publish(const char *partial, const char *destination, GError **error)
{
    if (mkdir(destination, 0700) != 0)
        return errno == EEXIST ? fail_exists(destination, error) : fail_errno(error, destination);
    if (rename(partial, destination) == 0)
        return true;
    error_from_errno(error, destination);
    rmdir(destination);
    return false;
}

bool export_end(const Export *export, const char *partial, const char *destination, bool complete,
                GError **error)
{
    if (complete && publish(partial, destination, error))
        return true;
    remove_all(partial, export->per_location);
    remove_all(partial, export->others);
    remove_all(partial, export->folders);
    rmdir(partial);
    return false;
}

/* One pass serves all reports, where files that are asked for in turn would take two. */
static bool analyse_for_reports(Node *folder, GError **error)
{
    if (!node_holds_reports(folder))
        return true;
    g_autoptr(View) view = node_pinned_view(folder, error);
    return view && reports_analyse_all(view, error);
}

bool export_folder(Node *folder, const char *destination, GError **error)
{
    g_auto(Export) export = {0};
    g_autofree char *partial =
        export_plan(&export, folder, error) ? export_begin(&export, destination, error) : NULL;
    if (!partial)
        return false;
    bool complete = analyse_for_reports(folder, error) &&
                    export_write(&export, export.per_location, partial, error) &&
                    export_write(&export, export.others, partial, error) && job_continues(error);
    return export_end(&export, partial, destination, complete, error);
}
