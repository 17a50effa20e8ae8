#include "engine/folder.h"

#include <inttypes.h>

enum { READ_AHEAD_PER_THREAD = 4, READ_AHEAD_SEARCH = 1024 };
/* Whoever reads fewer files of different classes has probably picked them. */
enum { FEWEST_UNLIKE_FILES = 4 };

static void add_file(Listing *listing, char *name, Target target)
{
    if (name)
        vec_push(&listing->files, {name, .stream.target = target});
}

static char *location_file_name(View *view, const FileClass *class, Ref location)
{
    if (class->name_for)
        return class->name_for(view, location);
    return g_strdup_printf(
        "%" PRIu64 "%s", defs_word(view->defs, SPACE_LOCATION, location, LOCATION_ID), class->name);
}

bool listing_compute(View *view, const Memo *memo, void *result, GError **error G_GNUC_UNUSED)
{
    Listing *listing = result;
    listing->folder = (const Folder *)memo;
    for (const FileClass *const *next = listing->folder->classes(); *next; next++) {
        const FileClass *class = *next;
        if (class->applies && !class->applies(view))
            continue;
        if (!class->per_location)
            add_file(listing, g_strdup(class->name), (Target){view, class, ALL_LOCATIONS});
        for (Ref location = 0; class->per_location && location < view_location_count(view);
             location++)
            add_file(listing, location_file_name(view, class, location),
                     (Target){view, class, location});
    }
    listing->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    vec_each (file, &listing->files)
        g_hash_table_insert(listing->by_name, file->name, file);
    return true;
}

void listing_clear(void *result)
{
    Listing *listing = result;
    vec_each (file, &listing->files) {
        stream_clear(&file->stream);
        g_free(file->name);
    }
    vec_free(&listing->files);
    g_hash_table_unref(listing->by_name);
}

Listing *folder_list(const Folder *folder, View *view, GError **error)
{
    return view_define(view, error) ? view_memo(view, &folder->memo, error) : NULL;
}

ListedFile *listing_find(const Listing *listing, const char *name)
{
    return g_hash_table_lookup(listing->by_name, name);
}

const FileClass *folder_certain_class(const Folder *folder, const char *name)
{
    for (const FileClass *const *class = folder->classes(); *class; class ++)
        if (!(*class)->per_location && !(*class)->applies && g_str_equal((*class)->name, name))
            return *class;
    return NULL;
}

static void measure_ahead(void *data)
{
    Stream *stream = data;
    g_autoptr(GError) error = NULL; /* the reader will meet it itself */
    if (once_is_idle(&stream->measured))
        stream_measure(stream, &error);
    view_unref(stream->target.view);
}

static bool is_made_ahead(const Listing *listing, const ListedFile *file)
{
    const FileClass *class = file->stream.target.class;
    return listing->folder->reads_ahead || (class->per_location && class->write);
}

static void start_next(Listing *listing, size_t index)
{
    /* Readers go by id or by name, so only a small window around them is a fair guess. */
    for (size_t step = 1; step <= MIN(listing->files.count, READ_AHEAD_SEARCH); step++) {
        ListedFile *file = &listing->files.at[(index + step) % listing->files.count];
        if (is_made_ahead(listing, file) && once_is_idle(&file->stream.measured) &&
            !atomic_exchange(&file->queued, true)) {
            view_ref(file->stream.target.view);
            pool_background(measure_ahead, &file->stream);
            return;
        }
    }
    listing->started += READ_AHEAD_SEARCH; /* all are done around here, so do not look again soon */
}

void listing_read_ahead(Listing *listing, ListedFile *file)
{
    if (!is_made_ahead(listing, file) || atomic_exchange(&file->asked_for, true))
        return;
    file->queued = true;
    /* The more files a reader has asked for, the likelier it is to want all. */
    size_t asked = ++listing->asked_for;
    size_t lead = MIN(asked - 1, (size_t)READ_AHEAD_PER_THREAD * pool_threads());
    if (listing->folder->reads_ahead && asked < FEWEST_UNLIKE_FILES)
        return;
    for (; pool_threads() > 1 && listing->started + 1 < asked + lead; listing->started++)
        start_next(listing, (size_t)(file - listing->files.at));
}
