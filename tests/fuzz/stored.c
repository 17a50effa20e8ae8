/*
 * The targets for what the index folder holds. The input is stored as an entry, with a checksum
 * that fits. Only that vouches for values, so no events are read from what has been loaded.
 */
#include "stored.h"

#include "base/store.h"
#include "sources/source.h"
#include "survey/index.h"

static View *open_source(const char *name)
{
    g_autofree char *folder = g_get_current_dir(), *path = g_build_filename(folder, name, NULL);
    g_autoptr(GError) error = NULL;
    View *view = source_open(path, false, &error);
    if (!view || !view_define(view, &error))
        g_error("%s", error->message);
    return view;
}

typedef struct {
    const uint8_t *input;
    size_t size;
    bool is_same;
} EntryComparison;

static void compare_entry(Visitor *visitor, void *data)
{
    EntryComparison *own = data;
    own->is_same = visitor->mode == VISIT_LOAD && visitor->left == own->size &&
                   !memcmp(visitor->next, own->input, own->size);
}

/* What cannot be loaded is made and stored anew. */
static bool is_still_stored(const char *key, const uint8_t *input, size_t size)
{
    EntryComparison comparison = {input, size, false};
    return store_load(key, &comparison, 0, compare_entry) && comparison.is_same;
}

static bool resumes(View *view, const Index *index, Ref location, const Mark *mark)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Cursor) cursor = cursor_open(view, location, NULL);
    OpenScopes opens = {0};
    Pairing pairing = {0};
    bool ok = index_resume(&index->locations.at[location], mark, cursor, &opens,
                           mark->has_pairing ? &pairing : NULL, &error);
    g_auto(Batch) record = {0};
    for (LogPosition next = mark->logged;
         record_log_next(&index->locations.at[location].log, &next, &record);)
        g_assert(record.events.count == 1);
    g_assert(ok ? !error : error && *error->message);
    state_clear(&opens, sizeof opens, open_scopes_visit);
    state_clear(&pairing, sizeof pairing, pairing_visit);
    return ok;
}

bool fuzz_index(const uint8_t *input, size_t size)
{
    store_set_folder("store");
    vec_forget_all_rooms();
    g_autoptr(View) view = open_source("long");
    g_autoptr(GString) key = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    view_identity(view, key);
    store_save(key->str, (void *)input, size, NULL);
    const Index *index = view_index(view, &error);
    g_assert(index && index->locations.count == view_location_count(view));
    size_t resumed = 0;
    for (Ref location = 0; location < view_location_count(view); location++)
        vec_each (mark, &index->locations.at[location].marks)
            resumed += resumes(view, index, location, mark);
    return resumed && is_still_stored(key->str, input, size);
}

bool fuzz_chrome_entry(int entry, const uint8_t *input, size_t size)
{
    store_set_folder("store");
    vec_forget_all_rooms();
    g_autoptr(GError) error = NULL;
    static char *identity;
    if (!identity) {
        g_autoptr(View) first = open_source("long.json");
        identity = g_strdup(first->identity);
    }
    g_autofree char *key = g_strdup_printf("chrome %s %d", identity, entry);
    store_save(key, (void *)input, size, NULL);
    g_autoptr(View) view = open_source("long.json");
    g_assert(view_timing(view, &error));
    for (Ref location = 0; location < view_location_count(view); location++) {
        uint64_t count;
        g_assert(view_quick_count(view, location, &count, &error));
        g_assert(view_verify(view, location, &error));
    }
    for (Space space = 0; space < SPACE_COUNT; space++)
        vec_each (def, &view->defs->spaces[space])
            g_assert(schema_allows(def_schema(*def), (*def)->count));
    return is_still_stored(key, input, size);
}
