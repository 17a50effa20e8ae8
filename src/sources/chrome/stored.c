/*
 * A trace that has been read, in the index folder. Each file's part is an entry of its own, so that
 * they load in parallel, and only one is in memory twice at a time on each thread.
 */
#include "base/store.h"
#include "sources/chrome/trace.h"

/* All but the parts. */
typedef struct {
    ChromeTrace trace;
    Words definitions; /* their records, one after the other */
    Bytes notes, warnings;
} StoredHead;

static void visit_track(Visitor *visitor, ChromeTrack *track)
{
    visit_vec(visitor, &track->slices);
    visit_vec(visitor, &track->points);
}

static void visit_part(Visitor *visitor, void *data)
{
    TracePart *part = data;
    visit_nested(visitor, &part->tracks, visit_track);
    visit_vec(visitor, &part->attributes);
    visit_vec(visitor, &part->attribute_refs);
    visit_vec(visitor, &part->string_refs);
}

static void visit_head(Visitor *visitor, void *data)
{
    StoredHead *head = data;
    visit_scratch(visitor, &head->trace.parts);
    visit_vec(visitor, &head->trace.locations);
    visit_vec(visitor, &head->trace.markers);
    visit_vec(visitor, &head->definitions);
    visit_vec(visitor, &head->notes);
    visit_vec(visitor, &head->warnings);
}

void trace_clear(ChromeTrace *trace)
{
    vec_each (part, &trace->parts)
        state_clear(part, sizeof *part, visit_part);
    vec_free(&trace->parts);
    vec_free(&trace->locations);
    vec_free(&trace->markers);
}

/* Entry 0 is the head, and the parts follow. */
static bool load(const View *view, size_t entry, void *state, size_t size, VisitFunc *visit)
{
    g_autofree char *key = g_strdup_printf("chrome %s %zu", view->identity, entry);
    return store_load(key, state, size, visit);
}

static void store(const View *view, size_t entry, void *state, size_t size, VisitFunc *visit)
{
    g_autofree char *key = g_strdup_printf("chrome %s %zu", view->identity, entry);
    store_save(key, state, size, visit);
}

typedef struct {
    const View *view;
    ChromeTrace *trace;
} PartLoop;

static bool load_part(void *data, size_t index, GError **error)
{
    const PartLoop *loop = data;
    return load(loop->view, index + 1, &loop->trace->parts.at[index], sizeof(TracePart),
                visit_part) ||
           fail(error, ERROR_NOT_FOUND, "a part is no longer stored");
}

static bool store_part(void *data, size_t index, GError **error)
{
    const PartLoop *loop = data;
    store(loop->view, index + 1, &loop->trace->parts.at[index], sizeof(TracePart), visit_part);
    return job_continues(error);
}

/* Each is a word with its kind and count, then its own words. Without `defs`, it only checks. */
static bool read_definitions(const Words *all, Defs *defs)
{
    for (size_t at = 0, count; at < all->count; at += count) {
        uint64_t kind = all->at[at] >> 32;
        count = (uint32_t)all->at[at++];
        if (kind >= DEF_KIND_COUNT || count > all->count - at ||
            !schema_allows(&def_kinds[kind].schema, count))
            return false;
        if (defs)
            defs_append(defs, defs_make(defs, (DefKind)kind, all->at + at, count));
    }
    return true;
}

static size_t count_locations(const Words *definitions)
{
    size_t count = 0;
    for (size_t at = 0; at < definitions->count; at += 1 + (uint32_t)definitions->at[at])
        count += definitions->at[at] >> 32 == DEF_LOCATION;
    return count;
}

static bool has_all_tracks(const ChromeTrace *trace)
{
    vec_each (location, &trace->locations)
        if (location->part >= trace->parts.count ||
            location->track >= trace->parts.at[location->part].tracks.count)
            return false;
    return true;
}

bool trace_load(View *view, size_t file_count, ChromeTrace *trace)
{
    StoredHead head = {0};
    g_autoptr(GError) error = NULL;
    if (!load(view, 0, &head, sizeof head, visit_head))
        return false;
    *trace = head.trace;
    head.trace = (ChromeTrace){0};
    vec_pad(&trace->parts, file_count);
    bool ok = pool_for(NULL, file_count, load_part, &(PartLoop){view, trace}, &error) &&
              has_all_tracks(trace) && read_definitions(&head.definitions, NULL) &&
              count_locations(&head.definitions) == trace->locations.count;
    if (ok) {
        read_definitions(&head.definitions, view->defs);
        g_string_append_len(view->notes, (char *)head.notes.at, (gssize)head.notes.count);
        g_string_append_len(view->warnings, (char *)head.warnings.at, (gssize)head.warnings.count);
    } else {
        trace_clear(trace);
        *trace = (ChromeTrace){0};
    }
    state_clear(&head, sizeof head, visit_head);
    return ok;
}

void trace_store(const View *view, ChromeTrace *trace)
{
    StoredHead head = {.trace = *trace};
    g_autoptr(GError) error = NULL;
    size_t size = 0;
    vec_each (part, &trace->parts)
        size += state_size(part, sizeof *part, visit_part);
    /* The parts of a larger one would push each other out. */
    if (!store_has_room_for(size) ||
        !pool_for(NULL, trace->parts.count, store_part, &(PartLoop){view, trace}, &error))
        return;
    for (Space space = 0; space < SPACE_COUNT; space++) {
        vec_each (def, &view->defs->spaces[space]) {
            vec_push(&head.definitions, (uint64_t)(*def)->kind << 32 | (*def)->count);
            vec_append(&head.definitions, (*def)->words, (*def)->count);
        }
    }
    head.notes = (Bytes){(uint8_t *)view->notes->str, view->notes->len, 0};
    head.warnings = (Bytes){(uint8_t *)view->warnings->str, view->warnings->len, 0};
    store(view, 0, &head, sizeof head, visit_head);
    vec_free(&head.definitions);
}
