#include "steps/first_calls.h"

typedef struct {
    View *view;
    Bytes chosen;
    VEC(FirstCall) calls;       /* by location */
    _Atomic uint64_t *earliest; /* by rank: a call that starts after this is not the first */
} Search;

/* Follows the first call through a batch; `depth` counts the open calls of its region. */
static void follow(const Search *search, const Batch *batch, FirstCall *call, uint32_t *slot,
                   size_t *depth)
{
    batch_each (event, batch) {
        if (!*depth && event_enters(event) && search->chosen.at[event->slot]) {
            call->start = event->time;
            *slot = event->slot;
        }
        if (!event->slot || event->slot != *slot)
            continue;
        *depth += event_enters(event);
        if (event_leaves(event) && !--*depth) {
            *call = (FirstCall){call->start, event->time, true};
            return;
        }
    }
}

static bool find_call(void *data, size_t location, GError **error)
{
    Search *search = data;
    Ref rank = view_layout(search->view)->places.at[location].rank;
    if (rank == NO_REF)
        return true;
    g_autoptr(Cursor) cursor = cursor_open(search->view, (Ref)location, error);
    g_auto(Batch) batch = {0};
    FirstCall *call = &search->calls.at[location];
    uint32_t slot = 0;
    for (size_t depth = 0; cursor && !cursor->ended && !call->found;) {
        if (!cursor_next(cursor, &batch, MAX(cursor->tally.events, BATCH_EVENTS), error))
            return false;
        if (!depth && batch.events.count && batch.events.at[0].time > search->earliest[rank])
            break;
        follow(search, &batch, call, &slot, &depth);
    }
    if (call->found)
        search->earliest[rank] = call->start;
    return cursor != NULL;
}

bool find_first_calls(View *view, const Patterns *regions, FirstCall *firsts, GError **error)
{
    const Layout *layout = view_layout(view);
    Search search = {view, .earliest = g_new(_Atomic uint64_t, layout_rank_count(layout))};
    for (Ref rank = 0; rank < layout_rank_count(layout); rank++)
        search.earliest[rank] = UINT64_MAX;
    regions_choose(regions, view->defs, &search.chosen);
    search.chosen.at[region_slot(NO_REF)] = false;
    vec_pad(&search.calls, layout->places.count);
    bool ok = pool_for("first calls", search.calls.count, find_call, &search, error);
    for (Ref location = 0; location < search.calls.count; location++) {
        const FirstCall *call = &search.calls.at[location];
        FirstCall *first = call->found ? &firsts[layout->places.at[location].rank] : NULL;
        if (first && (!first->found || call->start < first->start))
            *first = *call;
    }
    vec_free(&search.chosen);
    vec_free(&search.calls);
    g_free((void *)search.earliest);
    return ok;
}
