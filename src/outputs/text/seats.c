#include "outputs/text/seats.h"

#include <otf2/otf2.h>

typedef VEC(Seat) Seats;

static bool compute(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                    GError **error G_GNUC_UNUSED)
{
    const Layout *layout = view_layout(view);
    Seats *seats = result;
    auto_vec Indices taken = {0}; /* by process */
    g_auto(Table) rankless = {0};
    vec_pad(&taken, layout_rank_count(layout) + layout->places.count);
    vec_each (place, &layout->places) {
        Seat seat = {place->rank, place->thread};
        if (seat.process == NO_REF) {
            Key group = {defs_word(view->defs, SPACE_LOCATION, seats->count, LOCATION_PROCESS), 0};
            if (!table_get(&rankless, group))
                table_set(&rankless, group, rankless.count + 1);
            seat = (Seat){layout_rank_count(layout) + (Ref)table_get(&rankless, group) - 1, NO_REF};
        }
        /* A rank may span several groups of threads, as when a process has made another. */
        if (seat.thread != NO_REF && place->party != layout->first_threads.at[seat.process])
            seat.thread = NO_REF;
        taken.at[seat.process] += seat.thread != NO_REF;
        vec_push(seats, seat);
    }
    for (int metrics = 0; metrics <= 1; metrics++) {
        for (Ref location = 0; location < seats->count; location++) {
            Seat *seat = &seats->at[location];
            uint64_t type = defs_word(view->defs, SPACE_LOCATION, location, LOCATION_TYPE);
            if (seat->thread == NO_REF && (type == OTF2_LOCATION_TYPE_METRIC) == metrics)
                seat->thread = taken.at[seat->process]++;
        }
    }
    (void)vec_reserve(seats, 1);
    return true;
}

const Seat *view_seats(View *view, GError **error)
{
    static const Memo memo = {sizeof(Seats), compute, vec_cleanup};
    const Seats *seats = view_memo(view, &memo, error);
    return seats ? seats->at : NULL;
}
