#include "survey/walk.h"

#include "trace/timeline.h"

/* A mark knows the requests of its own location only, so it helps where one thread talks. */
static bool start_walk(const Walk *walk, Timeline *timeline, Pairing *pairing, GError **error)
{
    const Place *places = view_layout(walk->view)->places.at;
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        timeline->skips[kind] = !event_is_paired(&(Event){.kind = kind});
    for (Ref location = walk->party; location != NO_REF; location = places[location].next)
        if (!walk->index || walk->index->locations.at[location].talks)
            timeline_add(timeline, location);
    if (!walk->index || timeline->lanes.count != 1)
        return true;
    Cursor *cursor =
        cursor_open(walk->view, timeline->lanes.at[--timeline->lanes.count].location, error);
    if (cursor)
        timeline_add_cursor(timeline, cursor);
    return cursor && index_seek(walk->index, walk->first, cursor, NULL, pairing, error);
}

static bool run_walk(const Walk *walk, Timeline *timeline, Pairing *pairing, GError **error)
{
    const Layout *layout = view_layout(walk->view);
    uint64_t goal = UINT64_MAX;
    while (pairing_left(pairing) < goal) {
        Moment now;
        if (!timeline_next(timeline, &now, error))
            return false;
        if (goal == UINT64_MAX && (!now.event || now.event->time > walk->last))
            goal = pairing_posted(pairing);
        if (!now.event)
            pairing_finish(pairing);
        else if (event_is_paired(now.event))
            pairing_feed(pairing, layout, now.batch, now.event, now.location, now.ordinal, 0);
        for (const Operation *op; (op = pairing_next(pairing));)
            walk->visit(walk->data, op);
    }
    /* Those that have lost their place are further back in the queue. */
    for (size_t i = pairing->head; i < pairing->queue.count; i++)
        if (pairing->queue.at[i].post.kind && pairing->queue.at[i].post.time <= walk->last)
            walk->visit(walk->data, &pairing->queue.at[i]);
    return true;
}

bool walk_operations(const Walk *walk, GError **error)
{
    g_auto(Timeline) timeline = {.view = walk->view, .ticks = true};
    Pairing pairing = {0};
    bool ok = start_walk(walk, &timeline, &pairing, error);
    if (ok && walk->counts)
        walk->counts(walk->data, pairing.counts, false);
    ok = ok && run_walk(walk, &timeline, &pairing, error);
    if (ok && walk->counts)
        walk->counts(walk->data, pairing.counts, true);
    state_clear(&pairing, sizeof pairing, pairing_visit);
    return ok;
}

static int compare_records(const void *a, const void *b)
{
    const ThreadRecord *x = a, *y = b;
    int order = key_compare(x->thread, y->thread);
    order = order ? order : ORDER(x->spot.time, y->spot.time);
    return order ? order
                 : key_compare((Key){x->spot.location, x->spot.ordinal},
                               (Key){y->spot.location, y->spot.ordinal});
}

static Spot *spot_for(Lifetime *lifetime, EventKind kind)
{
    return kind == EV_THREAD_CREATE  ? &lifetime->create
           : kind == EV_THREAD_BEGIN ? &lifetime->begin
           : kind == EV_THREAD_END   ? &lifetime->end
                                     : &lifetime->wait;
}

void walk_threads(View *view, const Index *index, Ref party, LifetimeFunc *visit, void *data)
{
    const Place *places = view_layout(view)->places.at;
    auto_vec VEC(ThreadRecord) records = {0};
    for (Ref location = party; location != NO_REF; location = places[location].next) {
        const LocationIndex *own = &index->locations.at[location];
        vec_append(&records, own->threads.at, own->threads.count);
    }
    vec_sort(&records, compare_records);
    for (size_t i = 0; i < records.count;) {
        Lifetime lifetime = {.thread = records.at[i].thread};
        for (; i < records.count && key_equal(records.at[i].thread, lifetime.thread) &&
               !spot_for(&lifetime, records.at[i].spot.kind)->kind;
             i++)
            *spot_for(&lifetime, records.at[i].spot.kind) = records.at[i].spot;
        visit(data, &lifetime);
    }
}

void party_totals(View *view, const Index *index, Ref party, Table totals[2])
{
    const Place *places = view_layout(view)->places.at;
    for (Ref location = party; location != NO_REF; location = places[location].next)
        for (int side = 0; side < 2; side++)
            table_each (entry, &index->locations.at[location].totals[side])
                table_add(&totals[side], entry->key, entry->value);
}
