#include "survey/operations.h"

#include "trace/timeline.h"

/* A first leap is tried so many events after `first`, and each further one four times as late. */
enum { FIRST_LEAP = 1024, LEAP_BACKOFF = 4 };

typedef struct {
    Timeline timeline;
    Pairing pairing;
    const LocationIndex *marked; /* the one thread that communicates, if its marks can be used */
    Ref location;                /* of that thread */
    LogPosition logged;          /* if that has a log, it takes the place of the timeline */
    Batch record;                /* the latest from there */
    const Mark *landing;         /* for the next leap; NULL if there is none */
    uint64_t entered;            /* the ordinal of an event at `first` or just after it */
    uint64_t leap_after;         /* events since that one; 0 before it */
} ScanPosition;

static void prefetch(void *pairing, const Cursor *cursor, Batch *batch)
{
    pairing_prefetch(pairing, batch, cursor->location);
}

static void reset_timeline(const OperationScan *scan, ScanPosition *position)
{
    Timeline *timeline = &position->timeline;
    timeline_clear(timeline);
    *timeline =
        (Timeline){scan->view, .ticks = true, .sift = prefetch, .sift_data = &position->pairing};
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        timeline->skips[kind] = !event_is_paired(&(Event){.kind = kind});
}

/* With `pairing` unless that is NULL. */
static bool resume(const OperationScan *scan, ScanPosition *position, const Mark *mark,
                   Pairing *pairing, GError **error)
{
    Cursor *cursor = cursor_open(scan->view, position->location, error);
    if (!cursor)
        return false;
    reset_timeline(scan, position);
    timeline_add_cursor(&position->timeline, cursor);
    return index_resume(position->marked, mark, cursor, NULL, pairing, error);
}

/* A mark knows the requests of its own location only, so it helps where one thread communicates. */
static bool start_scan(const OperationScan *scan, ScanPosition *position, GError **error)
{
    const LocationInfo *places = view_layout(scan->view)->places.at;
    Timeline *timeline = &position->timeline;
    reset_timeline(scan, position);
    for (Ref location = scan->process; location != NO_REF; location = places[location].next)
        if (!scan->index || scan->index->locations.at[location].has_comm)
            timeline_add(timeline, location);
    if (!scan->index || timeline->lanes.count != 1)
        return true;
    position->location = timeline->lanes.at->location;
    const LocationIndex *own = &scan->index->locations.at[position->location];
    if (own->forgets)
        return true;
    position->marked = own;
    const Mark *mark = index_find_mark(own, scan->first, true);
    if (own->log.count) {
        position->logged = mark ? mark->logged : (LogPosition){0};
        return index_resume(own, mark, NULL, NULL, &position->pairing, error);
    }
    /* A remote completion may belong to any transfer before it. */
    if (scan->leaps && !(scan->remote_completion && own->has_remote_completions))
        position->landing = index_find_mark(own, scan->last, true);
    return resume(scan, position, mark, &position->pairing, error);
}

static bool next_event(ScanPosition *position, MergedEvent *now, GError **error)
{
    if (!position->marked || !position->marked->log.count)
        return timeline_next(&position->timeline, now, error);
    *now = (MergedEvent){0};
    if (record_log_next(&position->marked->log, &position->logged, &position->record))
        *now = (MergedEvent){position->record.events.at, &position->record, position->location,
                             position->logged.ordinal};
    return job_continues(error);
}

/* The operations in a queue that a scan must not leap over. */
static size_t count_wanted(const OperationScan *scan, const Pairing *pairing)
{
    size_t count = 0;
    for (size_t i = pairing->head; i < pairing->queue.count; i++) {
        const Operation *op = &pairing->queue.at[i];
        count += (op->post.kind ? op->post.time : op->done.time) < scan->first ||
                 (scan->wanted && exclusion_has(scan->wanted, op));
    }
    return count;
}

/* No wanted operation may get its number between the two states, nor leave the queue. */
static bool can_leap(const OperationScan *scan, const Pairing *from, const Pairing *to)
{
    for (int side = 0; side < 2 && scan->wanted; side++)
        table_each (entry, &to->counts[side])
            if (exclusion_meets(scan->wanted, entry->key,
                                table_get(&from->counts[side], entry->key), entry->value))
                return false;
    return count_wanted(scan, from) == count_wanted(scan, to);
}

/* What is in the way may be near either end, so a later try also aims at an earlier mark. */
static bool try_leap(const OperationScan *scan, ScanPosition *position, uint64_t ordinal,
                     GError **error)
{
    const Mark *landing = g_steal_pointer(&position->landing);
    if (landing->events <= ordinal + BATCH_EVENTS)
        return true;
    Pairing there = {0};
    bool ok = index_resume(position->marked, landing, NULL, NULL, &there, error);
    if (ok && can_leap(scan, &position->pairing, &there)) {
        state_clear(&position->pairing, sizeof there, pairing_visit);
        position->pairing = there;
        return resume(scan, position, landing, NULL, error);
    }
    state_clear(&there, sizeof there, pairing_visit);
    position->landing = index_find_mark(position->marked, landing->time, true);
    return ok;
}

static bool leap_is_due(const OperationScan *scan, ScanPosition *position, const MergedEvent *now)
{
    if (!position->landing || !now->event || now->event->time < scan->first)
        return false;
    if (!position->leap_after) {
        position->entered = now->ordinal;
        position->leap_after = FIRST_LEAP;
    }
    if (now->ordinal - position->entered < position->leap_after)
        return false;
    position->leap_after *= LEAP_BACKOFF;
    return true;
}

static uint64_t tag_for(const OperationScan *scan, const Layout *layout, const MergedEvent *now)
{
    if (!scan->targets || !kind_is_transfer(now->event->kind))
        return 0;
    Ref target = transfer_target(layout, now->batch, now->event, now->location);
    return target == NO_REF || scan->targets[target];
}

/* A collective that has lost its place has no number until it completes, and others need that. */
static uint64_t extend_goal(const OperationScan *scan, const Pairing *pairing, uint64_t goal)
{
    for (size_t i = pairing->head; i < pairing->queue.count; i++) {
        const EventRef *post = &pairing->queue.at[i].post;
        bool is_awaited =
            scan->finishes ? post->kind : event_kinds[post->kind].classes & CLASS_COLLECTIVE;
        if (is_awaited && post->time <= scan->last)
            goal = pairing->first_serial + i + 1;
    }
    return goal;
}

static void report(const OperationScan *scan, const Operation *op)
{
    OperationFunc *hear =
        operation_is_remote_completion(op) ? scan->remote_completion : scan->visit;
    if (hear)
        hear(scan->data, op);
}

static bool run_scan(const OperationScan *scan, ScanPosition *position, GError **error)
{
    const Layout *layout = view_layout(scan->view);
    Pairing *pairing = &position->pairing;
    uint64_t goal = UINT64_MAX;
    pairing->yields_remote_completions = scan->remote_completion != NULL;
    while (pairing_left(pairing) < goal ||
           pairing_left(pairing) < (goal = extend_goal(scan, pairing, goal))) {
        MergedEvent now;
        if (!next_event(position, &now, error))
            return false;
        if (goal == UINT64_MAX && (!now.event || now.event->time > scan->last))
            goal = pairing_posted(pairing);
        if (!now.event)
            pairing_finish(pairing);
        else if (event_is_paired(now.event))
            pairing_feed(pairing, layout, now.batch, now.event, now.location, now.ordinal,
                         tag_for(scan, layout, &now));
        for (const Operation *op; (op = pairing_next(pairing));)
            report(scan, op);
        if (leap_is_due(scan, position, &now) && !try_leap(scan, position, now.ordinal, error))
            return false;
    }
    /* Those that have lost their place are further back in the queue. */
    for (size_t i = pairing->head; i < pairing->queue.count; i++)
        if (pairing->queue.at[i].post.kind && pairing->queue.at[i].post.time <= scan->last)
            report(scan, &pairing->queue.at[i]);
    return true;
}

bool scan_operations(const OperationScan *scan, GError **error)
{
    ScanPosition position = {0};
    bool ok = start_scan(scan, &position, error);
    if (ok && scan->counts)
        scan->counts(scan->data, position.pairing.counts, false);
    ok = ok && run_scan(scan, &position, error);
    if (ok && scan->counts)
        scan->counts(scan->data, position.pairing.counts, true);
    state_clear(&position.pairing, sizeof position.pairing, pairing_visit);
    timeline_clear(&position.timeline);
    batch_clear(&position.record);
    return ok;
}

static int compare_refs(const EventRef *x, const EventRef *y)
{
    int order = ORDER(x->time, y->time);
    return order ? order
                 : key_compare((Key){x->location, x->ordinal}, (Key){y->location, y->ordinal});
}

static int compare_records(const void *a, const void *b)
{
    const ThreadRecord *x = a, *y = b;
    int order = key_compare(x->thread, y->thread);
    return order ? order : compare_refs(&x->where, &y->where);
}

static EventRef *where_for(ThreadLifetime *lifetime, EventKind kind)
{
    return kind == EV_THREAD_CREATE  ? &lifetime->create
           : kind == EV_THREAD_BEGIN ? &lifetime->begin
           : kind == EV_THREAD_END   ? &lifetime->end
                                     : &lifetime->wait;
}

void scan_threads(View *view, const Index *index, Ref process, LifetimeFunc *visit, void *data)
{
    const LocationInfo *places = view_layout(view)->places.at;
    auto_vec VEC(ThreadRecord) records = {0};
    for (Ref location = process; location != NO_REF; location = places[location].next) {
        const LocationIndex *own = &index->locations.at[location];
        vec_append(&records, own->threads.at, own->threads.count);
    }
    vec_sort(&records, compare_records);
    for (size_t i = 0; i < records.count;) {
        ThreadLifetime lifetime = {.thread = records.at[i].thread};
        for (; i < records.count && key_equal(records.at[i].thread, lifetime.thread) &&
               !where_for(&lifetime, records.at[i].where.kind)->kind;
             i++)
            *where_for(&lifetime, records.at[i].where.kind) = records.at[i].where;
        visit(data, &lifetime);
    }
}

static EventKind closer_of(const ScopeEnd *end)
{
    const EventKindInfo *info = &event_kinds[end->where.kind];
    return info->role == ROLE_OPEN ? info->closer : end->where.kind;
}

static int compare_scopes(const ScopeEnd *x, const ScopeEnd *y)
{
    const EventKindInfo *a = &event_kinds[x->where.kind], *b = &event_kinds[y->where.kind];
    int order = ORDER(closer_of(x), closer_of(y));
    for (size_t i = 0; i < a->key_count && !order; i++)
        order = ORDER(event_fields(x->batch, x->event)[a->key_first + i],
                      event_fields(y->batch, y->event)[b->key_first + i]);
    return order;
}

static int compare_ends(const void *a, const void *b)
{
    int order = compare_scopes(a, b);
    return order ? order
                 : compare_refs(&((const ScopeEnd *)a)->where, &((const ScopeEnd *)b)->where);
}

typedef VEC(ScopeEnd) ScopeEnds;

static void add_end(ScopeEnds *ends, const Batch *batch, size_t place, Ref location,
                    uint64_t ordinal)
{
    const Event *event = &batch->events.at[place];
    vec_push(ends, {batch, event, {event->time, ordinal, location, event->kind}});
}

void scan_handovers(View *view, const Index *index, Ref process, HandoverFunc *visit, void *data)
{
    const LocationInfo *places = view_layout(view)->places.at;
    auto_vec ScopeEnds openers = {0}, closers = {0};
    for (Ref location = process; location != NO_REF; location = places[location].next) {
        const LocationIndex *own = &index->locations.at[location];
        vec_each (scope, &own->final.scopes)
            add_end(&openers, &own->final.kept, scope->kept - 1, location, scope->ordinal);
        for (size_t i = 0; i < own->stray_ordinals.count; i++)
            add_end(&closers, &own->strays, i, location, own->stray_ordinals.at[i]);
    }
    vec_sort(&openers, compare_ends);
    vec_sort(&closers, compare_ends);
    for (size_t i = 0, j = 0; i < openers.count && j < closers.count;) {
        int order = compare_scopes(&openers.at[i], &closers.at[j]);
        if (!order)
            visit(data, &openers.at[i], &closers.at[j]);
        i += order <= 0;
        j += order >= 0;
    }
}

void process_totals(View *view, const Index *index, Ref process, Table totals[2])
{
    const LocationInfo *places = view_layout(view)->places.at;
    for (Ref location = process; location != NO_REF; location = places[location].next)
        for (int side = 0; side < 2; side++)
            table_each (entry, &index->locations.at[location].totals[side])
                table_add(&totals[side], entry->key, entry->value);
}

void exclude_unscanned(Exclusion *set, const Table totals[2], const Table counts[2], bool at_end)
{
    for (int side = 0; side < 2; side++) {
        table_each (total, &totals[side]) {
            uint64_t count = table_get(&counts[side], total->key);
            exclusion_add(set, total->key, at_end ? count : 0, at_end ? total->value : count);
        }
    }
}
