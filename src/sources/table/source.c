/* A table of intervals as a view. A tick is a nanosecond. */
#include "base/file.h"
#include "base/textfile.h"
#include "sources/table/format.h"
#include "sources/table/intervals.h"
#include "trace/cursor.h"

enum { TABLE_LIMIT = 1 << 30, HEADER_LIMIT = 1 << 16 };

typedef struct {
    InputFile file;
    Intervals intervals;
} IntervalTable;

typedef struct {
    size_t entered;
    Words open; /* places in Intervals.all */
} TablePosition;

static bool define(View *view, GError **error)
{
    IntervalTable *table = view->data;
    if (!file_init(&table->file, g_strdup(view->label), error))
        return false;
    g_autofree char *text = textfile_read(view->label, TABLE_LIMIT, error);
    if (!text || !file_verify(&table->file, error) ||
        !intervals_read(&table->intervals, view, text, error))
        return false;
    intervals_place(&table->intervals, view);
    view->defs->resolution = NANOSECONDS;
    view->defs->creator = "table of intervals";

    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(sum, (const uint8_t *)view->label, -1);
    g_checksum_update(sum, (const uint8_t *)&table->file.stamp, sizeof(Stamp));
    g_free(view->identity);
    view->identity = g_strdup_printf("%s@%x%s", g_checksum_get_string(sum), local_zone_hash(),
                                     view->salvaging ? "+" : "");
    return true;
}

static void clear(void *data)
{
    IntervalTable *table = data;
    file_clear(&table->file);
    intervals_clear(&table->intervals);
}

static const Intervals *intervals_of(const View *view)
{
    return &((const IntervalTable *)view->data)->intervals;
}

/* If any time is negative, all move so that the first is 0. */
static uint64_t ticks(const Intervals *intervals, int64_t time)
{
    return (uint64_t)time - (uint64_t)MIN(intervals->first, 0);
}

static bool retime(View *view, Timing *timing, GError **error G_GNUC_UNUSED)
{
    const Intervals *intervals = intervals_of(view);
    timing->start = ticks(intervals, intervals->first);
    timing->end = ticks(intervals, intervals->last);
    if (intervals->dated && intervals->first >= 0)
        timing->date = (uint64_t)intervals->first;
    return true;
}

static void enter(const Intervals *intervals, const IntervalRow *interval, Batch *batch)
{
    const size_t *first = &intervals->first_attributes.at[interval->row];
    Event *event =
        batch_add(batch, EV_ENTER, ticks(intervals, interval->start), 0, first[1] - *first);
    event->slot = region_slot(interval->region);
    for (size_t i = *first; i < first[1]; i++)
        event_attributes(batch, event)[i - *first] = intervals->attributes.at[i];
}

static bool fill(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    const Intervals *intervals = intervals_of(cursor->view);
    const size_t *first = &intervals->first_intervals.at[cursor->location];
    TablePosition *at = cursor->state;
    for (size_t left = CLAMP(cursor->wanted, 1, BATCH_EVENTS); left && !cursor->ended; left--) {
        size_t place = *first + at->entered;
        const IntervalRow *next = place < first[1] ? &intervals->all.at[place] : NULL;
        const IntervalRow *top = at->open.count ? &intervals->all.at[*vec_last(&at->open)] : NULL;
        if (top && !(next && interval_is_open(top, next))) {
            batch_add_call(batch, EV_LEAVE, ticks(intervals, top->end), top->region);
            at->open.count--;
        } else if (next) {
            enter(intervals, next, batch);
            vec_push(&at->open, place);
            at->entered++;
        } else {
            cursor->ended = true;
        }
    }
    return true;
}

static void visit_position(Visitor *visitor, void *position)
{
    visit_vec(visitor, &((TablePosition *)position)->open);
}

static bool count(View *view, Ref location, uint64_t *count, GError **error G_GNUC_UNUSED)
{
    const size_t *first = &intervals_of(view)->first_intervals.at[location];
    *count = 2 * (first[1] - *first);
    return true;
}

static bool verify(View *view, Ref location G_GNUC_UNUSED, GError **error)
{
    return file_verify(&((const IntervalTable *)view->data)->file, error);
}

static const ViewClass table_class = {
    .data_size = sizeof(IntervalTable),
    .clear = clear,
    .define = define,
    .reads_events = true,
    .retime = retime,
    .state_size = sizeof(TablePosition),
    .visit = visit_position,
    .fill = fill,
    .count = count,
    .verify = verify,
};

static bool check_header(const char *path, GError **error)
{
    g_autofree char *start = textfile_read_start(path, HEADER_LIMIT, error);
    g_auto(Header) header = {0};
    if (!start)
        return false;
    if (intervals_find_header(&header, start, error))
        return true;
    g_prefix_error(error, "%s: not a trace: ", path);
    return false;
}

bool table_check_name(const char *path, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return !(g_str_has_suffix(lower, ".csv") || g_str_has_suffix(lower, ".tsv")) ||
           check_header(path, error);
}

static bool claims(const char *path, bool is_folder)
{
    return !is_folder && check_header(path, NULL);
}

static View *open_table(const char *path, GError **error G_GNUC_UNUSED)
{
    return view_new(&table_class, NULL, path);
}

const SourceFormat table_format = {claims, open_table};
