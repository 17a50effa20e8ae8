/* A Chrome trace, or a folder of them, as a view. A tick is a nanosecond. */
#include "base/memory.h"
#include "sources/chrome/format.h"
#include "sources/chrome/trace.h"
#include "sources/otf2.h"
#include "trace/cursor.h"

#include <otf2/otf2.h>

/* Smaller files are parsed about as fast as an index is loaded. */
enum { WORTH_STORING = 256 << 10 };

typedef struct {
    TraceFiles files;
    ChromeTrace trace;
} Chrome;

static bool is_named_json(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_str_has_suffix(lower, ".json") || g_str_has_suffix(lower, ".json.gz");
}

/* Numbers count by their value. strverscmp would put 010 before 9, and collation has a locale. */
static int compare_naturally(const void *a, const void *b)
{
    const char *x = *(char *const *)a, *y = *(char *const *)b;
    while (*x && *y) {
        if (g_ascii_isdigit(*x) && g_ascii_isdigit(*y)) {
            int order = ORDER(g_ascii_strtoull(x, NULL, 10), g_ascii_strtoull(y, NULL, 10));
            if (order)
                return order;
            x += strspn(x, "0123456789");
            y += strspn(y, "0123456789");
        } else if (*x++ != *y++) {
            return ORDER((uint8_t)x[-1], (uint8_t)y[-1]);
        }
    }
    return *x || *y ? ORDER(*x != 0, *y != 0) : strcmp(*(char *const *)a, *(char *const *)b);
}

/* The paths of a folder's traces; none if it holds an OTF2 archive. */
static GPtrArray *list_folder(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        if (g_str_has_suffix(name, ".otf2")) {
            g_ptr_array_set_size(paths, 0);
            break;
        }
        if (*name != '.' && is_named_json(name))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(paths, compare_naturally);
    return paths;
}

static bool open_files(TraceFiles *files, const char *path, GError **error)
{
    files->is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autoptr(GPtrArray) paths = files->is_folder ? list_folder(path) : NULL;
    vec_pad(&files->all, paths ? paths->len : 1);
    for (size_t i = 0; i < files->all.count; i++)
        if (!file_init(&files->all.at[i], g_strdup(paths ? paths->pdata[i] : path), error))
            return false;
    return true;
}

static void measure(ChromeTrace *trace)
{
    int64_t first = INT64_MAX, last = INT64_MIN;
    vec_each (part, &trace->parts) {
        vec_each (track, &part->tracks) {
            if (track->points.count) {
                first = MIN(first, track->points.at[0].time);
                last = MAX(last, vec_last(&track->points)->time);
            }
            vec_each (slice, &track->slices) {
                first = MIN(first, slice->start);
                last = MAX(last, slice->end);
            }
        }
    }
    vec_each (time, &trace->markers) {
        first = MIN(first, *time);
        last = MAX(last, *time);
    }
    trace->first = first <= last ? first : 0;
    trace->last = first <= last ? last : 0;
}

static char *identify(const View *view, const TraceFiles *files)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(sum, (const uint8_t *)view->label, -1);
    vec_each (file, &files->all) {
        g_checksum_update(sum, (const uint8_t *)file->path, -1);
        g_checksum_update(sum, (const uint8_t *)&file->stamp, sizeof file->stamp);
    }
    return g_strconcat(g_checksum_get_string(sum), view->salvaging ? "+" : "", NULL);
}

static bool define(View *view, GError **error)
{
    Chrome *chrome = view->data;
    if (!open_files(&chrome->files, view->label, error))
        return false;
    uint64_t bytes = 0;
    vec_each (file, &chrome->files.all)
        bytes += file->stamp.size;
    view->defs->creator = "Chrome trace";
    g_free(view->identity);
    view->identity = identify(view, &chrome->files);
    if (bytes >= WORTH_STORING && trace_load(view, chrome->files.all.count, &chrome->trace))
        return true;
    if (!job_read(view, &chrome->files, &chrome->trace, error))
        return false;
    measure(&chrome->trace);
    if (bytes >= WORTH_STORING) {
        trace_store(view, &chrome->trace);
        memory_release();
    }
    return true;
}

static void clear(void *data)
{
    Chrome *chrome = data;
    trace_clear(&chrome->trace);
    vec_each (file, &chrome->files.all)
        file_clear(file);
    vec_free(&chrome->files.all);
}

static const ChromeTrace *trace_of(const View *view)
{
    return &((const Chrome *)view->data)->trace;
}

/* Tick 0 is time 0, unless an event is earlier. */
static uint64_t ticks(const ChromeTrace *trace, int64_t time)
{
    return (uint64_t)time - (uint64_t)MIN(trace->first, 0);
}

static bool retime(View *view, Timing *timing, GError **error G_GNUC_UNUSED)
{
    const ChromeTrace *trace = trace_of(view);
    timing->start = ticks(trace, trace->first);
    timing->end = ticks(trace, trace->last);
    if (trace->epoch ? (__int128)trace->epoch + trace->first >= 0 : trace->first >= EARLIEST_DATE)
        timing->date = trace->epoch + (uint64_t)trace->first;
    timing->markers.count = 0;
    vec_each (time, &trace->markers)
        vec_push(&timing->markers, {.time = ticks(trace, *time)});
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

static void emit_point(const Point *point, uint64_t time, Batch *batch)
{
    enum { INTERRUPT = 0 };
    switch (point->kind) {
    case EV_METRIC:
        batch_emit(batch, EV_METRIC, time, point->other, OTF2_TYPE_DOUBLE, point->value);
        break;
    case EV_CALLING_CONTEXT_SAMPLE:
        batch_emit(batch, point->kind, time, point->other, point->value, INTERRUPT);
        break;
    case EV_MPI_COLLECTIVE_BEGIN:
        batch_add(batch, point->kind, time, 0, 0);
        break;
    case EV_THREAD_CREATE ... EV_THREAD_END:
        batch_emit(batch, point->kind, time, point->comm, point->value);
        break;
    case EV_NON_BLOCKING_COLLECTIVE_REQUEST:
        batch_emit(batch, point->kind, time, point->tag);
        break;
    case EV_MPI_COLLECTIVE_END:
    case EV_NON_BLOCKING_COLLECTIVE_COMPLETE: {
        const uint64_t fields[] = {point->operation, point->comm,     OTF2_UNDEFINED_UINT32,
                                   point->value,     point->received, point->tag};
        batch_add_fields(batch, point->kind, time, fields,
                         G_N_ELEMENTS(fields) - (point->kind == EV_MPI_COLLECTIVE_END));
        break;
    }
    default:
        batch_emit(batch, point->kind, time, point->other, point->comm, point->tag, point->value);
    }
}

static void emit_call(const View *view, const TracePart *part, const Slice *slice, EventKind kind,
                      Batch *batch)
{
    AttributeList list = attributes_list(&part->attributes, slice, kind);
    uint64_t time = ticks(trace_of(view), kind == EV_ENTER ? slice->start : slice->end);
    Event *event = batch_add(batch, kind, time, 0, list.left);
    event->slot = slice->slot;
    for (size_t i = 0; list.left; i++) {
        Attribute own = attributes_next(&list);
        Ref attribute = part->attribute_refs.at[own.attribute];
        uint32_t type =
            (uint32_t)defs_at(view->defs, SPACE_ATTRIBUTE, attribute)->words[ATTRIBUTE_TYPE];
        event_attributes(batch, event)[i] =
            (Attribute){attribute, type,
                        type == OTF2_TYPE_STRING ? part->string_refs.at[own.value] : own.value};
    }
}

/* Must the innermost open slice be left before `next` is entered? */
static bool leaves_first(const ChromeTrack *track, const Words *open, const Slice *next)
{
    if (!next || track->slices.at[*vec_last(open)].end < next->start)
        return true;
    return open->count > next->held &&
           track->slices.at[open->at[open->count - 1 - next->held]].end == next->start;
}

/* Unless it closes one, a point lies in the slices that start at its time, or else end then. */
static bool emit_next(const View *view, const TracePart *part, const ChromeTrack *track,
                      ChromePosition *at, Batch *batch)
{
    const Slice *next = at->slice < track->slices.count ? &track->slices.at[at->slice] : NULL;
    const Slice *top = at->open.count ? &track->slices.at[*vec_last(&at->open)] : NULL;
    const Point *point = at->point < track->points.count ? &track->points.at[at->point] : NULL;
    if (point && (!next || point->time < next->start + point->closes) &&
        (!top || point->time <= top->end)) {
        emit_point(point, ticks(trace_of(view), point->time), batch);
        at->point++;
    } else if (top && leaves_first(track, &at->open, next)) {
        emit_call(view, part, top, EV_LEAVE, batch);
        at->open.count--;
    } else if (next) {
        emit_call(view, part, next, EV_ENTER, batch);
        vec_push(&at->open, at->slice++);
    } else {
        return false;
    }
    return true;
}

static const TracePart *part_of(const View *view, Ref location)
{
    return &trace_of(view)->parts.at[trace_of(view)->locations.at[location].part];
}

static const ChromeTrack *track_of(const View *view, Ref location)
{
    return &part_of(view, location)->tracks.at[trace_of(view)->locations.at[location].track];
}

static bool fill(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    const TracePart *part = part_of(cursor->view, cursor->location);
    const ChromeTrack *track = track_of(cursor->view, cursor->location);
    for (size_t left = CLAMP(cursor->wanted, 1, BATCH_EVENTS); left && !cursor->ended; left--)
        cursor->ended = !emit_next(cursor->view, part, track, cursor->state, batch);
    return true;
}

static bool count(View *view, Ref location, uint64_t *count, GError **error G_GNUC_UNUSED)
{
    const ChromeTrack *track = track_of(view, location);
    *count = 2 * track->slices.count + track->points.count;
    return true;
}

static bool verify(View *view, Ref location, GError **error)
{
    const Chrome *chrome = view->data;
    if (location != ALL_LOCATIONS)
        return file_verify(&chrome->files.all.at[chrome->trace.locations.at[location].part], error);
    vec_each (file, &chrome->files.all)
        if (!file_verify(file, error))
            return false;
    return true;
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
static bool claims_file(const char *path, bool is_folder)
{
    g_auto(InputFile) file = {0};
    return !is_folder && (is_named_json(path) ||
                          (file_init(&file, g_strdup(path), NULL) && elements_look_right(&file)));
}

static bool is_other_json(const char *path)
{
    g_auto(InputFile) file = {0};
    g_auto(Elements) elements = {.file = &file};
    g_autoptr(GError) error = NULL;
    return file_init(&file, g_strdup(path), &error) &&
           !elements_next(&elements, &(Element){0}, &error) && elements.has_no_events;
}

/* The folder of a run often has its settings as JSON, and its archive further down. */
static bool claims_folder(const char *path, bool is_folder)
{
    g_autoptr(GPtrArray) paths = is_folder ? list_folder(path) : NULL;
    if (!paths || !paths->len)
        return false;
    if (!otf2_is_in_folder(path))
        return true;
    for (size_t i = 0; i < paths->len; i++)
        if (!is_other_json(paths->pdata[i]))
            return true;
    return false;
}

uint64_t chrome_lost_times(const View *view)
{
    return view->class == &chrome_class && !view->salvaging ? trace_of(view)->lost_times : 0;
}

static View *open_trace(const char *path, GError **error G_GNUC_UNUSED)
{
    return view_new(&chrome_class, NULL, path);
}

const SourceFormat chrome_format = {claims_file, open_trace};
const SourceFormat chrome_job_format = {claims_folder, open_trace};
