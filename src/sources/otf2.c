/* An OTF2 archive as a view: finding its files, and watching over them. */
#include "sources/otf2.h"
#include "sources/source.h"

#include <inttypes.h>

static const char EXTENSION[] = ".otf2";

enum { SLOW_CHECK_INTERVAL = G_USEC_PER_SEC };
/* The last version of OTF2 whose records event_kinds has. */
enum { KNOWN_MAJOR = 3, KNOWN_MINOR = 1 };
/* How far the search for an anchor goes below a folder. */
enum { DEEPEST_ANCHOR = 3, MOST_NAMES_SEARCHED = 10000 };

static bool init_file(InputFile *file, GChecksum *identity, char *path, GError **error)
{
    if (!file_init(file, path, error))
        return false;
    g_checksum_update(identity, (const uint8_t *)&file->stamp, sizeof file->stamp);
    return true;
}

static bool find_locations(View *view, const char *stem, GChecksum *identity, GError **error)
{
    Archive *archive = view->data;
    vec_pad(&archive->locations, view_location_count(view));
    archive->event_files.chunk_size = archive->event_chunk;
    for (Ref location = 0; location < archive->locations.count; location++) {
        LocationFiles *files = &archive->locations.at[location];
        uint64_t id = defs_word(view->defs, SPACE_LOCATION, location, LOCATION_ID);
        series_add(&archive->event_files, &files->events,
                   g_strdup_printf("%s/%" PRIu64 ".evt", stem, id));
        series_add(&archive->definition_files, &files->definitions,
                   g_strdup_printf("%s/%" PRIu64 ".def", stem, id));
    }
    return series_stamp(&archive->event_files, &archive->anchor, identity, error) &&
           series_stamp(&archive->definition_files, &archive->anchor, identity, error);
}

static void forget_locations(Archive *archive)
{
    series_clear(&archive->event_files);
    series_clear(&archive->definition_files);
    vec_each (files, &archive->locations) {
        once_clear(&files->extent.once);
        if (files->locals)
            locals_free(files->locals);
    }
    vec_free(&archive->locations);
    archive->locals_kept = 0;
}

static bool verify_global_files(const Archive *archive, GError **error)
{
    return file_verify(&archive->anchor, error) && file_verify(&archive->definitions, error);
}

static bool verify_all_files(const Archive *archive, GError **error)
{
    return verify_global_files(archive, error) && file_verify(&archive->markers, error) &&
           series_verify(&archive->event_files, error) &&
           series_verify(&archive->definition_files, error);
}

/*
 * After a check of all files that began at `start`. Each rank of a parallel reader opens the
 * anchor, so a check that is costly is not made each time.
 */
static void plan_full_check(Archive *archive, int64_t start)
{
    enum { MANY_LOCATIONS = 1024, REST_PER_CHECK = 20 };
    int64_t rest = (g_get_monotonic_time() - start) * REST_PER_CHECK;
    if (storage_is_slow(archive->anchor.storage))
        archive->next_full_check = start + MAX(rest, SLOW_CHECK_INTERVAL);
    else if (archive->locations.count > MANY_LOCATIONS)
        archive->next_full_check = start + rest;
}

/* Placeholders change what local ids lead to, and some may be locations. */
static bool salvage(View *view, const char *stem, GChecksum *identity, GError **error)
{
    if (!otf2_salvage(view, error) || !verify_all_files(view->data, error))
        return false;
    forget_locations(view->data);
    return find_locations(view, stem, identity, error);
}

static bool define(View *view, GError **error)
{
    Archive *archive = view->data;
    g_autofree char *stem = g_strndup(view->label, strlen(view->label) - strlen(EXTENSION));
    g_autoptr(GChecksum) identity = g_checksum_new(G_CHECKSUM_SHA1);
    g_auto(RawDefs) raw = {.defs = view->defs};
    g_checksum_update(identity, (const uint8_t *)stem, -1);
    if (!init_file(&archive->anchor, identity, g_strdup(view->label), error) ||
        !init_file(&archive->definitions, identity, g_strconcat(stem, ".def", NULL), error) ||
        !init_file(&archive->markers, identity, g_strconcat(stem, ".marker", NULL), error) ||
        !library_read(&raw, &archive->anchor, &archive->definitions, &archive->markers, error) ||
        !verify_global_files(archive, error))
        return false;
    otf2_settle(view, &raw);
    if (!view_location_count(view))
        return fail(error, ERROR_DAMAGED, "%s: defines no location, and readers need at least one",
                    archive->definitions.path);
    archive->event_chunk = raw.event_chunk;
    archive->def_chunk = raw.def_chunk;
    archive->claimed_start = raw.offset;
    archive->claimed_date = raw.date;
    if (!raw.has_resolution)
        view_note(view,
                  "The trace defines no clock resolution; its ticks are taken as nanoseconds.");
    /* Only a pass could tell whether there are any, and a README takes none. */
    if (raw.major > KNOWN_MAJOR || (raw.major == KNOWN_MAJOR && raw.minor > KNOWN_MINOR))
        view_note(view,
                  "Warning: written by OTF2 %d.%d. Records of kinds newer than %d.%d are skipped; "
                  "report/check.txt counts them.",
                  raw.major, raw.minor, KNOWN_MAJOR, KNOWN_MINOR);
    int64_t start = g_get_monotonic_time();
    if (!find_locations(view, stem, identity, error))
        return false;
    plan_full_check(archive, start);
    if (view->salvaging && !salvage(view, stem, identity, error))
        return false;
    view->identity = g_strconcat(g_checksum_get_string(identity), view->salvaging ? "+" : "", NULL);
    return true;
}

static void clear(void *data)
{
    Archive *archive = data;
    file_clear(&archive->anchor);
    file_clear(&archive->definitions);
    file_clear(&archive->markers);
    forget_locations(archive);
    vec_free(&archive->salvaged);
    for (Space space = 0; space < SPACE_COUNT; space++)
        idmap_clear(&archive->ids.spaces[space]);
}

static bool ends(View *view, Ref location, uint64_t *first, uint64_t *last, GError **error)
{
    const Extent *extent = otf2_extent(view, location, error);
    *first = extent && extent->has_events ? extent->first : UINT64_MAX;
    *last = extent && extent->has_events ? extent->last : 0;
    return extent != NULL;
}

typedef struct {
    uint64_t first, last;
} TimeBounds;

typedef struct {
    View *view;
    VEC(TimeBounds) locations;
} Measures;

static bool measure_location(void *data, size_t location, GError **error)
{
    const Measures *measures = data;
    TimeBounds *own = &measures->locations.at[location];
    return ends(measures->view, (Ref)location, &own->first, &own->last, error);
}

static bool find_span(View *view, uint64_t *first, uint64_t *last, GError **error)
{
    Measures measures = {.view = view};
    vec_pad(&measures.locations, view_location_count(view));
    LoopResults results = {measures.locations.at, measures.locations.count, sizeof(TimeBounds),
                           NULL};
    bool ok =
        view_survey(view, "first and last events", &results, measure_location, &measures, error);
    vec_each (own, &measures.locations) {
        *first = MIN(*first, own->first);
        *last = MAX(*last, own->last);
    }
    vec_free(&measures.locations);
    return ok;
}

static bool retime(View *view, Timing *timing, GError **error)
{
    const Archive *archive = view->data;
    uint64_t first = UINT64_MAX, last = 0;
    /* Salvaged times may be stray, so the view that moves those sets the clock. */
    if (!view->salvaging && !find_span(view, &first, &last, error))
        return false;
    timing->start = archive->claimed_start;
    timing->date = archive->claimed_date;
    if (first <= last)
        timing_move_start(timing, first, view->defs->resolution);
    timing->end = first <= last ? last : timing->start;
    vec_each (marker, &view->defs->spaces[SPACE_MARKER])
        vec_push(&timing->markers,
                 {(*marker)->words[MARKER_TIME], (*marker)->words[MARKER_DURATION], false});
    return true;
}

static bool count(View *view, Ref location, uint64_t *count, GError **error)
{
    const Archive *archive = view->data;
    *count = UNKNOWN_COUNT;
    if (view->salvaging || archive->locations.at[location].events.stamp.size > archive->event_chunk)
        return true;
    const Extent *extent = otf2_extent(view, location, error);
    if (extent)
        *count = extent->count;
    return extent != NULL;
}

static bool verify_all(Archive *archive, GError **error)
{
    int64_t start = g_get_monotonic_time();
    bool ok = verify_all_files(archive, error);
    archive->changed = !ok;
    plan_full_check(archive, start);
    return ok;
}

/* On slow storage, a location's own files are left to the check that comes with each read. */
static bool verify_location(Archive *archive, Ref location, GError **error)
{
    const LocationFiles *files = &archive->locations.at[location];
    if (!storage_is_slow(archive->anchor.storage))
        return verify_global_files(archive, error) && file_verify(&files->events, error) &&
               file_verify(&files->definitions, error);
    int64_t now = g_get_monotonic_time();
    if (now < archive->next_check)
        return true;
    archive->next_check = now + SLOW_CHECK_INTERVAL;
    return verify_global_files(archive, error);
}

static bool verify(View *view, Ref location, GError **error)
{
    Archive *archive = view->data;
    bool is_all = location == ALL_LOCATIONS;
    /* Once one file is known to have changed, none is served, until all are as they were. */
    if (archive->changed || (is_all && g_get_monotonic_time() >= archive->next_full_check))
        return verify_all(archive, error);
    bool ok = verify_location(archive, is_all ? 0 : location, error);
    if (!ok)
        archive->changed = true;
    return ok;
}

static const ViewClass otf2_class = {
    .data_size = sizeof(Archive),
    .clear = clear,
    .define = define,
    .retime = retime,
    .state_size = sizeof(EventPosition),
    .open = otf2_open,
    .close = otf2_close,
    .fill = otf2_fill,
    .count = count,
    .ends = ends,
    .verify = verify,
};

const Archive *otf2_archive(const View *source)
{
    return source->class == &otf2_class ? source->data : NULL;
}

static bool claims(const char *path, bool is_folder)
{
    return is_folder || g_str_has_suffix(path, EXTENSION);
}

typedef struct {
    const char *top;
    char *found; /* relative to it */
    size_t names;
} AnchorSearch;

/* Looks below a folder only if it has no anchor itself, and so never into an archive. */
static bool search_folder(AnchorSearch *search, const char *relative, int depth, GError **error)
{
    g_autofree char *folder = g_build_filename(search->top, relative, NULL);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, depth ? NULL : error);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    bool has_anchor = false;
    if (!dir)
        return depth > 0;
    for (const char *name; (name = g_dir_read_name(dir));) {
        /* macOS leaves "._traces.otf2" beside an anchor that it has copied. */
        if (*name == '.')
            continue;
        g_autofree char *path = g_build_filename(relative, name, NULL);
        if (!g_str_has_suffix(name, EXTENSION)) {
            g_ptr_array_add(others, g_steal_pointer(&path));
        } else if (search->found) {
            return fail(error, ERROR_INVALID, "%s: holds several anchors, %s and %s; name one",
                        search->top, search->found, path);
        } else {
            search->found = g_steal_pointer(&path);
            has_anchor = true;
        }
    }
    if (has_anchor || depth == DEEPEST_ANCHOR)
        return true;
    if ((search->names += others->len) > MOST_NAMES_SEARCHED)
        return fail(error, ERROR_INVALID,
                    "%s: holds too many files to search for an OTF2 anchor (NAME.otf2); name it",
                    search->top);
    for (size_t i = 0; i < others->len; i++)
        if (!search_folder(search, others->pdata[i], depth + 1, error))
            return false;
    return true;
}

bool otf2_is_in_folder(const char *folder)
{
    AnchorSearch search = {.top = folder};
    g_autoptr(GError) error = NULL;
    search_folder(&search, "", 0, &error);
    g_autofree char *found = search.found;
    return found != NULL;
}

static char *find_anchor(const char *folder, GError **error)
{
    AnchorSearch search = {.top = folder};
    bool ok = search_folder(&search, "", 0, error) &&
              (search.found ||
               fail(error, ERROR_INVALID, "%s: holds no OTF2 anchor file (NAME.otf2)", folder));
    g_autofree char *found = search.found;
    return ok ? g_build_filename(folder, found, NULL) : NULL;
}

static View *open_archive(const char *path, GError **error)
{
    g_autofree char *anchor =
        g_file_test(path, G_FILE_TEST_IS_DIR) ? find_anchor(path, error) : g_strdup(path);
    if (!anchor)
        return NULL;
    /* A link to an anchor stands for the archive where the anchor really is. */
    g_autofree char *target = realpath(anchor, NULL);
    bool follow = target && g_str_has_suffix(target, EXTENSION);
    return view_new(&otf2_class, NULL, follow ? target : anchor);
}

const SourceFormat otf2_format = {claims, open_archive};
