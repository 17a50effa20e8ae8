/* Reading a view whose files may be damaged, and saying where they are. */
#include "reports/check/check.h"

/* The view's cursors open their input themselves, since even that can meet damage. */
typedef struct {
    Cursor *input;
    GError *damage;
} LenientReader;

static bool define(View *view, GError **error G_GNUC_UNUSED)
{
    vec_pad(&view->origins, view_location_count(view));
    return true;
}

static bool open_cursor(Cursor *cursor, GError **error G_GNUC_UNUSED)
{
    cursor->context = g_new0(LenientReader, 1);
    return true;
}

static void close_cursor(Cursor *cursor)
{
    LenientReader *reading = cursor->context;
    g_clear_pointer(&reading->input, cursor_free);
    g_clear_error(&reading->damage);
    g_free(reading);
}

static bool fill(Cursor *cursor, Batch *batch, GError **error)
{
    LenientReader *reading = cursor->context;
    View *input = cursor->view->input;
    if (!reading->input)
        reading->input = cursor_open(input, cursor->location, &reading->damage);
    if (reading->input && cursor_next(reading->input, batch, cursor->wanted, &reading->damage)) {
        cursor->ended = reading->input->ended;
        return true;
    }
    /* What a source had read by then is good, but no step has seen it. */
    if (input->input)
        batch_reset(batch);
    cursor->ended = error_is(reading->damage, ERROR_DAMAGED);
    if (!cursor->ended)
        g_propagate_error(error, g_steal_pointer(&reading->damage));
    return cursor->ended;
}

View *lenient_view_new(View *input)
{
    static const ViewClass class = {
        .define = define, .open = open_cursor, .close = close_cursor, .fill = fill};
    return view_new(&class, input, NULL);
}

/* One of the tallies of the source behind a lenient cursor. */
static uint64_t source_tally(const Cursor *cursor, Fault fault)
{
    const Cursor *source = ((const LenientReader *)cursor->context)->input;
    while (source && source->input)
        source = source->input;
    if (source && fault == FAULT_UNKNOWN_KIND)
        return source->tally.unknown;
    if (!source || source->view->salvaging)
        return 0;
    return fault == FAULT_UNDEFINED ? source->tally.undefined : source->tally.left_out;
}

/* The time at which a tally first rises, as it is known not to do in `clean` whole batches. */
static bool locate(View *view, Ref location, Fault fault, uint64_t clean, uint64_t *time,
                   GError **error)
{
    g_autoptr(Cursor) cursor = cursor_open(view, location, error);
    g_auto(Batch) batch = {0};
    *time = 0;
    for (uint64_t i = 0; cursor && !cursor->ended && !source_tally(cursor, fault); i++) {
        if (!cursor_next(cursor, &batch, i < clean ? WANT_ALL : 1, error))
            return false;
        if (batch.events.count)
            *time = vec_last(&batch.events)->time;
    }
    return cursor != NULL;
}

typedef struct {
    View *view;
    FaultCounts *counts;
    GPtrArray *damages;
    Lock lock;
} DamageSearch;

static bool search_location(void *data, size_t location, GError **error)
{
    DamageSearch *search = data;
    g_autoptr(Cursor) cursor = cursor_open(search->view, (Ref)location, error);
    g_auto(Batch) batch = {0};
    uint64_t time = 0, clean[FAULT_COUNT] = {0};
    if (!cursor)
        return false;
    while (!cursor->ended) {
        if (!cursor_next(cursor, &batch, WANT_ALL, error))
            return false;
        time = batch.events.count ? vec_last(&batch.events)->time : time;
        for (Fault fault = FAULT_UNDEFINED; fault <= FAULT_UNKNOWN_KIND; fault++)
            clean[fault] += !source_tally(cursor, fault);
    }
    FaultCounts own = {0};
    const GError *damage = ((const LenientReader *)cursor->context)->damage;
    faults_add(&own, FAULT_DAMAGED_FILE, damage != NULL, (Ref)location, time);
    search->damages->pdata[location] = damage ? g_strdup(damage->message) : NULL;
    for (Fault fault = FAULT_UNDEFINED; fault <= FAULT_UNKNOWN_KIND; fault++) {
        uint64_t count = source_tally(cursor, fault);
        if (count && !locate(search->view, (Ref)location, fault, clean[fault], &time, error))
            return false;
        faults_add(&own, fault, count, (Ref)location, time);
    }
    HOLD(&search->lock);
    faults_join(search->counts, &own);
    return true;
}

bool find_damage(View *lenient, FaultCounts *counts, GPtrArray *damages, GError **error)
{
    DamageSearch search = {lenient, counts, .damages = damages};
    return pool_for("damage", damages->len, search_location, &search, error);
}
