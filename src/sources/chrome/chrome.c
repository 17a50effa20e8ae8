/* A Chrome trace as a view. A tick is a nanosecond. */
#include "sources/chrome/chrome.h"

#include "base/text.h"
#include "sources/chrome/format.h"
#include "trace/cursor.h"

#include <otf2/otf2.h>

/* Without an epoch, times from September 2001 on are taken for Unix time. */
#define EARLIEST_DATE INT64_C(1000000000000000000)

typedef struct {
    InputFile file;
    Tracks tracks;
    Bytes attributes;
    int64_t first, last;
    int64_t origin; /* the time of tick 0, which is negative only if an event's is */
    uint64_t epoch;
} Chrome;

static void add_notes(View *view, const Collection *collection)
{
    static const char *const remarks[REMARK_COUNT] = {
        [REMARK_NO_PHASE] = "Skipped events without a phase",
        [REMARK_NO_TIME] = "Skipped events without a time",
        [REMARK_NEGATIVE] = "Skipped slices of negative length",
        [REMARK_UNBEGUN] = "Skipped ends of slices that never began",
        [REMARK_LONE_FLOW] = "Skipped flow events without another end",
        [REMARK_NO_NUMBER] = "Skipped counter values that are no numbers",
        [REMARK_METADATA] = "Skipped metadata events",
        [REMARK_ARGUMENT] = "Skipped arguments beyond the 1,024 of one event",
        [REMARK_UNENDED] = "Slices that never end, and so last as long as the trace",
        [REMARK_OVERLAP] = "Slices that overlap others, and so are on extra lanes",
    };
    for (size_t phase = 0; phase < G_N_ELEMENTS(collection->other_phases); phase++)
        if (collection->other_phases[phase])
            view_note(view, "Skipped events of phase \"%c\": %s", (char)phase,
                      show_count(collection->other_phases[phase]).text);
    for (Remark remark = 0; remark < REMARK_COUNT; remark++)
        if (collection->remarks[remark])
            view_note(view, "%s: %s", remarks[remark],
                      show_count(collection->remarks[remark]).text);
}

static bool collect(View *view, Collection *collection, GError **error)
{
    Chrome *chrome = view->data;
    g_autoptr(GError) failure = NULL;
    bool whole = records_read(&chrome->file, collection_add, collection, &chrome->epoch, &failure);
    bool any = collection->first <= collection->last;
    if (!whole && !(view->salvaging && any && error_is(failure, ERROR_DAMAGED))) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (!whole)
        view_note(view, "Read only as far as this: %s", failure->message);
    const uint64_t *remarks = collection->remarks;
    return any || !(remarks[REMARK_NO_PHASE] + remarks[REMARK_NO_TIME]) ||
           fail(error, ERROR_DAMAGED, "%s: not a Chrome trace: no event has a \"ph\" and a \"ts\"",
                view->label);
}

static void measure(Chrome *chrome)
{
    int64_t first = INT64_MAX, last = INT64_MIN;
    vec_each (track, &chrome->tracks) {
        if (track->points.count) {
            first = MIN(first, track->points.at[0].time);
            last = MAX(last, vec_last(&track->points)->time);
        }
        vec_each (slice, &track->slices) {
            first = MIN(first, slice->start);
            last = MAX(last, slice->end);
        }
    }
    chrome->first = first <= last ? first : 0;
    chrome->last = first <= last ? last : 0;
    chrome->origin = MIN(chrome->first, 0);
}

static char *identify(const View *view, const InputFile *file)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(sum, (const uint8_t *)file->path, -1);
    g_checksum_update(sum, (const uint8_t *)&file->stamp, sizeof file->stamp);
    return g_strconcat(g_checksum_get_string(sum), view->salvaging ? "+" : "", NULL);
}

static bool define(View *view, GError **error)
{
    Chrome *chrome = view->data;
    g_auto(Collection)
        collection = {.defs = view->defs, .path = view->label, .attributes = &chrome->attributes};
    collection_begin(&collection);
    if (!file_init(&chrome->file, g_strdup(view->label), error) ||
        !collect(view, &collection, error) || !threads_arrange(&collection, error))
        return false;
    links_resolve(&collection);
    devices_find(&collection);
    locations_define(&collection, &chrome->tracks);
    measure(chrome);
    add_notes(view, &collection);
    view->defs->creator = "Chrome trace";
    g_free(view->identity);
    view->identity = identify(view, &chrome->file);
    return true;
}

static void clear(void *data)
{
    Chrome *chrome = data;
    vec_each (track, &chrome->tracks) {
        vec_free(&track->slices);
        vec_free(&track->points);
    }
    vec_free(&chrome->tracks);
    vec_free(&chrome->attributes);
    file_clear(&chrome->file);
}

static uint64_t ticks(const Chrome *chrome, int64_t time)
{
    return (uint64_t)(time - chrome->origin);
}

static bool retime(View *view, Timing *timing, GError **error G_GNUC_UNUSED)
{
    const Chrome *chrome = view->data;
    timing->start = ticks(chrome, chrome->first);
    timing->end = ticks(chrome, chrome->last);
    if (chrome->epoch ? chrome->first >= -(int64_t)chrome->epoch : chrome->first >= EARLIEST_DATE)
        timing->date = chrome->epoch + (uint64_t)chrome->first;
    return true;
}

typedef struct {
    size_t slice, point; /* the next ones */
    Words open;          /* the slices that have been entered */
} ChromePosition;

static void visit_position(Visitor *visitor, void *position)
{
    visit_vec(visitor, &((ChromePosition *)position)->open);
}

static void emit_point(const Chrome *chrome, const Track *track, const Point *point, Batch *batch)
{
    enum { COMMUNICATOR = 0 };
    uint64_t time = ticks(chrome, point->time);
    if (track->is_metric)
        batch_emit(batch, EV_METRIC, time, point->other, OTF2_TYPE_DOUBLE, point->value);
    else
        batch_emit(batch, point->receives ? EV_MPI_RECV : EV_MPI_SEND, time, point->other,
                   COMMUNICATOR, point->tag, point->value);
}

/* Must the innermost open slice be left before `next` is entered? */
static bool leaves_first(const Track *track, const Words *open, const Slice *next)
{
    if (!next || track->slices.at[*vec_last(open)].end < next->start)
        return true;
    return open->count > next->held &&
           track->slices.at[open->at[open->count - 1 - next->held]].end == next->start;
}

/* A message lies in the slices that start at its time, or else in those that end then. */
static bool emit_next(const View *view, const Track *track, ChromePosition *at, Batch *batch)
{
    const Chrome *chrome = view->data;
    const Slice *next = at->slice < track->slices.count ? &track->slices.at[at->slice] : NULL;
    const Slice *top = at->open.count ? &track->slices.at[*vec_last(&at->open)] : NULL;
    const Point *point = at->point < track->points.count ? &track->points.at[at->point] : NULL;
    if (point && (!next || point->time < next->start) && (!top || point->time <= top->end)) {
        emit_point(chrome, track, point, batch);
        at->point++;
    } else if (top && leaves_first(track, &at->open, next)) {
        attributes_emit(&chrome->attributes, view->defs, top, EV_LEAVE, ticks(chrome, top->end),
                        batch);
        at->open.count--;
    } else if (next) {
        attributes_emit(&chrome->attributes, view->defs, next, EV_ENTER, ticks(chrome, next->start),
                        batch);
        vec_push(&at->open, at->slice++);
    } else {
        return false;
    }
    return true;
}

static bool fill(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    const Chrome *chrome = cursor->view->data;
    const Track *track = &chrome->tracks.at[cursor->location];
    for (size_t left = CLAMP(cursor->wanted, 1, BATCH_EVENTS); left && !cursor->ended; left--)
        cursor->ended = !emit_next(cursor->view, track, cursor->state, batch);
    return true;
}

static bool count(View *view, Ref location, uint64_t *count, GError **error G_GNUC_UNUSED)
{
    const Track *track = &((const Chrome *)view->data)->tracks.at[location];
    *count = 2 * track->slices.count + track->points.count;
    return true;
}

static bool verify(View *view, Ref location G_GNUC_UNUSED, GError **error)
{
    return file_verify(&((const Chrome *)view->data)->file, error);
}

static const ViewClass chrome_class = {
    .data_size = sizeof(Chrome),
    .clear = clear,
    .define = define,
    .reads_events = true,
    .retime = retime,
    .state_size = sizeof(ChromePosition),
    .visit = visit_position,
    .fill = fill,
    .count = count,
    .verify = verify,
};

/* Producers also name their files .trace, .log or nothing at all. */
static bool claims(const char *path, bool is_folder)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    g_auto(InputFile) file = {0};
    return !is_folder && (g_str_has_suffix(lower, ".json") || g_str_has_suffix(lower, ".json.gz") ||
                          (file_init(&file, g_strdup(path), NULL) && elements_look_right(&file)));
}

static View *open_trace(const char *path, GError **error G_GNUC_UNUSED)
{
    return view_new(&chrome_class, NULL, path);
}

const SourceFormat chrome_format = {claims, open_trace};
