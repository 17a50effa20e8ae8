#include "survey/index.h"

#include "base/memory.h"
#include "base/store.h"
#include "base/varint.h"
#include "survey/operations.h"

/*
 * Marks are at least this many events apart. They are further apart where they are large, so that
 * they take under 0.3% of the trace, and in long locations, so that their number hardly grows.
 */
enum { MARK_DISTANCE = 1 << 15, EVENTS_PER_SAVED_BYTE = 32, MARKS_PER_DOUBLING = 1024 };

/*
 * Where operations are rare, a request that never completes holds up the pairing for millions of
 * events, and no mark can have it. There the log is cheap. It may begin densely, as programs do.
 */
enum { EVENTS_PER_LOGGED_BYTE = 12, LOG_HEAD_START = 64 * 1024 };

/* An index is worth storing if it is small, in itself or beside the trace. */
enum { ALWAYS_STORED = 64 * 1024, EVENTS_PER_STORED_BYTE = 8 };

typedef struct {
    OpenScopes opens;
    Pairing pairing;
    Key own_thread;
    uint64_t next_mark, next_pairing;
    LogPosition logged;
    bool is_dense;     /* its log has been given up */
    bool has_siblings; /* other threads in its process */
} Indexing;

static void visit_indexing(Visitor *visitor, void *state)
{
    Indexing *indexing = state;
    open_scopes_visit(visitor, &indexing->opens);
    pairing_visit(visitor, &indexing->pairing);
}

static void note_thread(LocationIndex *index, Indexing *indexing, const Batch *batch,
                        const Event *event, EventRef where)
{
    const uint64_t *fields = event_fields(batch, event);
    Key thread = {fields[0], fields[1]};
    /* The end of a detached thread has no sequence number. */
    if (event->kind == EV_THREAD_BEGIN)
        indexing->own_thread = thread;
    else if (event->kind == EV_THREAD_END && thread.b == UINT64_MAX)
        thread = indexing->own_thread;
    vec_push(&index->threads, {thread, where});
}

static void drain(LocationIndex *index, Indexing *indexing)
{
    for (const Operation *op; (op = pairing_next(&indexing->pairing));)
        if (UNLIKELY(op->done.kind == EV_MPI_REQUEST_CANCELLED))
            index->cancels |= indexing->has_siblings && op->post.kind != EV_MPI_IRECV_REQUEST;
}

/* Brings the open scopes up to and past the event at `place`, which closes a scope. */
static void follow_closer(LocationIndex *index, OpenScopes *opens, const Defs *defs,
                          const Batch *batch, size_t place)
{
    open_scopes_update(opens, defs, batch, opens->ordinal - index->events, place);
    size_t open = opens->scopes.count;
    open_scopes_update(opens, defs, batch, place, place + 1);
    if (opens->scopes.count == open) {
        batch_add_copy(&index->strays, batch, &batch->events.at[place]);
        vec_push(&index->stray_ordinals, index->events + place);
    }
}

static void limit_log(LocationIndex *index, Indexing *indexing, size_t allowance)
{
    if (index->log.count > allowance + index->events / EVENTS_PER_LOGGED_BYTE) {
        vec_free(&index->log);
        indexing->is_dense = true;
    }
}

static void follow_batch(LocationIndex *index, Indexing *indexing, const Cursor *cursor,
                         const Layout *layout, const Batch *batch)
{
    pairing_prefetch(&indexing->pairing, batch, cursor->location);
    batch_each (event, batch) {
        if (event->kind <= EV_LEAVE)
            continue;
        uint64_t ordinal = index->events + (uint64_t)(event - batch->events.at);
        if (event_is_paired(event)) {
            pairing_feed(&indexing->pairing, layout, batch, event, cursor->location, ordinal, 0);
            drain(index, indexing);
            index->has_comm = true;
            index->has_remote_completions |= event->kind == EV_RMA_OP_COMPLETE_REMOTE;
            if (!indexing->is_dense)
                record_log_add(&index->log, &indexing->logged, batch, event, ordinal);
        } else if (event->kind >= EV_THREAD_CREATE && event->kind <= EV_THREAD_END) {
            note_thread(index, indexing, batch, event,
                        (EventRef){event->time, ordinal, cursor->location, event->kind});
        } else if (indexing->has_siblings && closer_is_shared(event->kind)) {
            follow_closer(index, &indexing->opens, layout->defs, batch, ordinal - index->events);
        }
    }
    open_scopes_update(&indexing->opens, layout->defs, batch,
                       indexing->opens.ordinal - index->events, batch->events.count);
    /* Requests that other threads complete would pile up for ever. */
    if (indexing->has_siblings && indexing->pairing.pending.count > PAIRING_PATIENCE) {
        pairing_finish(&indexing->pairing);
        drain(index, indexing);
        index->forgets = true;
    }
    index->events += batch->events.count;
    limit_log(index, indexing, LOG_HEAD_START);
    if (batch->events.count)
        index->last_time = vec_last(&batch->events)->time;
}

/* Operations that wait behind a pending one make a mark large, and leave when patience runs out. */
static bool pairing_is_due(const LocationIndex *index, const Indexing *indexing)
{
    size_t backlog = indexing->pairing.finished - MIN(indexing->pairing.finished, BATCH_EVENTS);
    return index->events >= indexing->next_pairing &&
           index->events - indexing->next_pairing >=
               backlog * sizeof(Operation) * EVENTS_PER_SAVED_BYTE;
}

/* Where the next mark may be, after one of this size. */
static uint64_t place_after(const LocationIndex *index, size_t size)
{
    return index->events + MAX(MAX(size * EVENTS_PER_SAVED_BYTE, MARK_DISTANCE),
                               index->events / MARKS_PER_DOUBLING);
}

static bool is_within_budget(const LocationIndex *index)
{
    return index->saved.count * EVENTS_PER_SAVED_BYTE <= index->events;
}

/* Most words of a state are zero or small. So marks can be five times as close for their room. */
static void save_packed(void *state, size_t size, VisitFunc *visit, Bytes *saved)
{
    auto_vec Bytes plain = {0};
    state_save(state, size, visit, &plain);
    size_t words = (plain.count + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    vec_pad(&plain, words * sizeof(uint64_t));
    varint_push(saved, words);
    for (size_t i = 0; i < words; i++)
        varint_push(saved, ((const uint64_t *)plain.at)[i]);
}

static bool load_packed(void *state, size_t size, VisitFunc *visit, const Bytes *saved,
                        size_t offset, GError **error)
{
    auto_vec Words plain = {0};
    uint64_t words = varint_read(saved, &offset);
    vec_extend(&plain, MIN(words, saved->count));
    vec_each (word, &plain)
        *word = varint_read(saved, &offset);
    return state_load(state, size, visit,
                      &(Bytes){(uint8_t *)plain.at, plain.count * sizeof *plain.at, 0}, error);
}

static void set_mark(LocationIndex *index, Indexing *indexing, Cursor *cursor)
{
    Mark mark = {index->last_time, index->events, .cursor = index->saved.count,
                 .logged = indexing->logged};
    if (!cursor_save(cursor, &index->saved)) {
        indexing->next_mark = UINT64_MAX;
        return;
    }
    mark.opens = index->saved.count;
    save_packed(&indexing->opens, sizeof(OpenScopes), open_scopes_visit, &index->saved);
    mark.pairing = index->saved.count;
    /* Half of the budget is left for pairings. */
    indexing->next_mark = place_after(index, 2 * (index->saved.count - mark.cursor));
    if (pairing_is_due(index, indexing)) {
        save_packed(&indexing->pairing, sizeof(Pairing), pairing_visit, &index->saved);
        indexing->next_pairing = place_after(index, index->saved.count - mark.cursor);
        mark.has_pairing = is_within_budget(index);
    }
    if (!mark.has_pairing)
        index->saved.count = mark.pairing;
    if (is_within_budget(index))
        vec_push(&index->marks, mark);
    else
        index->saved.count = mark.cursor;
}

static void take_totals(LocationIndex *index, Indexing *indexing)
{
    pairing_finish(&indexing->pairing);
    drain(index, indexing);
    limit_log(index, indexing, 0);
    memcpy(index->totals, indexing->pairing.counts, sizeof index->totals);
    memset(indexing->pairing.counts, 0, sizeof index->totals);
    index->final = indexing->opens;
    indexing->opens = (OpenScopes){0};
}

typedef struct {
    View *view;
    Index *index;
} Building;

static bool index_location(void *data, size_t location, GError **error)
{
    const Building *building = data;
    LocationIndex *index = &building->index->locations.at[location];
    const Layout *layout = view_layout(building->view);
    g_autoptr(Cursor) cursor = cursor_open(building->view, (Ref)location, error);
    g_auto(Batch) batch = {0};
    Indexing indexing = {.next_mark = MARK_DISTANCE,
                         .has_siblings = layout_has_siblings(layout, (Ref)location)};
    bool ok = cursor != NULL;
    while (ok && !cursor->ended && (ok = cursor_next(cursor, &batch, WANT_ALL, error))) {
        follow_batch(index, &indexing, cursor, layout, &batch);
        if (index->events >= indexing.next_mark && !cursor->ended)
            set_mark(index, &indexing, cursor);
    }
    take_totals(index, &indexing);
    state_clear(&indexing, sizeof indexing, visit_indexing);
    return ok;
}

static void replace_totals(void *data, const Table counts[2], bool at_end)
{
    Table *totals = data;
    for (int side = 0; side < 2 && at_end; side++)
        table_each (entry, &counts[side])
            table_set(&totals[side], entry->key, entry->value);
}

/* No thread can tell alone which sends are cancelled, so such a process is counted as a whole. */
static bool recount_process(void *data, size_t process, GError **error)
{
    const Building *building = data;
    const LocationInfo *places = view_layout(building->view)->places.at;
    LocationIndex *locations = building->index->locations.at;
    size_t with_comm = 0;
    bool cancels = false;
    for (Ref own = (Ref)process; own != NO_REF && places[process].process == process;
         own = places[own].next) {
        with_comm += locations[own].has_comm;
        cancels |= locations[own].cancels;
    }
    if (with_comm < 2 || !cancels)
        return true;
    for (Ref own = (Ref)process; own != NO_REF; own = places[own].next)
        for (int side = 0; side < 2; side++)
            table_clear(&locations[own].totals[side]);
    OperationScan scan = {building->view,
                          building->index,
                          (Ref)process,
                          .last = UINT64_MAX,
                          .data = locations[process].totals,
                          .counts = replace_totals};
    return scan_operations(&scan, error);
}

static void visit_location(Visitor *visitor, void *state)
{
    LocationIndex *index = state;
    visit_vec(visitor, &index->marks);
    visit_vec(visitor, &index->saved);
    visit_vec(visitor, &index->log);
    open_scopes_visit(visitor, &index->final);
    table_visit(visitor, &index->totals[0]);
    table_visit(visitor, &index->totals[1]);
    visit_vec(visitor, &index->threads);
    batch_visit(visitor, &index->strays);
    visit_vec(visitor, &index->stray_ordinals);
}

static void visit_index(Visitor *visitor, void *state)
{
    Index *index = state;
    visit_nested(visitor, &index->locations, visit_location);
}

static void store_index(Index *index, const char *identity)
{
    uint64_t events = 0;
    vec_each (location, &index->locations)
        events += location->events;
    if (state_size(index, sizeof *index, visit_index) <=
        MAX(ALWAYS_STORED, events / EVENTS_PER_STORED_BYTE))
        store_save(identity, index, sizeof *index, visit_index);
}

static bool load_or_build(View *view, Index *result, GError **error)
{
    Building building = {view, result};
    g_autoptr(GString) identity = g_string_new(NULL);
    bool storable = view_identity(view, identity);
    if (storable && store_load(identity->str, result, sizeof *result, visit_index) &&
        result->locations.count == view_location_count(view))
        return true;
    state_clear(result, sizeof *result, visit_index);
    vec_pad(&building.index->locations, view_location_count(view));
    LoopResults results = {building.index->locations.at, view_location_count(view),
                           sizeof(LocationIndex), visit_location};
    if (!view_survey(view, "index", &results, index_location, &building, error) ||
        !pool_for(NULL, results.count, recount_process, &building, error))
        return false;
    if (storable)
        store_index(result, identity->str);
    return true;
}

static bool compute_index(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Index *index = result;
    if (!load_or_build(view, index, error))
        return false;
    index->bytes = state_size(index, sizeof *index, visit_index);
    memory_count(MEMORY_INDEXES, (int64_t)index->bytes);
    return true;
}

static void clear_index(void *index)
{
    memory_count(MEMORY_INDEXES, -(int64_t)((Index *)index)->bytes);
    state_clear(index, sizeof(Index), visit_index);
}

const Index *view_index(View *view, GError **error)
{
    static const Memo memo = {sizeof(Index), compute_index, clear_index};
    return view_memo(view, &memo, error);
}

const Mark *index_find_mark(const LocationIndex *index, uint64_t time, bool with_pairing)
{
    size_t before = vec_bisect(&index->marks, mark, mark->time < time);
    while (with_pairing && before && !index->marks.at[before - 1].has_pairing)
        before--;
    return before ? &index->marks.at[before - 1] : NULL;
}

bool index_resume(const LocationIndex *index, const Mark *mark, Cursor *cursor, OpenScopes *opens,
                  Pairing *pairing, GError **error)
{
    if (!mark)
        return true;
    const Bytes *saved = &index->saved;
    size_t start = MIN(mark->cursor, saved->count);
    const Bytes position = {saved->at + start, saved->count - start, 0};
    return (!cursor || cursor_restore(cursor, &position, error)) &&
           (!opens ||
            load_packed(opens, sizeof *opens, open_scopes_visit, saved, mark->opens, error)) &&
           (!pairing ||
            load_packed(pairing, sizeof *pairing, pairing_visit, saved, mark->pairing, error));
}

bool index_seek(const Index *index, uint64_t time, Cursor *cursor, OpenScopes *opens,
                GError **error)
{
    const LocationIndex *own = &index->locations.at[cursor->location];
    return index_resume(own, index_find_mark(own, time, false), cursor, opens, NULL, error);
}
