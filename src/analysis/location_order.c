#include "analysis/location_order.h"

#include <otf2/otf2.h>

/* Nested teams take a stage for each level. */
enum { STAGE_FIRST_THREAD, STAGE_OTHER_THREAD, STAGE_DEEPEST_TEAM = 7, STAGE_NO_THREAD };

static void find_stages(LocationOrder *order, const Layout *layout)
{
    const Defs *defs = layout->defs;
    vec_each (place, &layout->places)
        vec_push(&order->stages, place->thread == NO_REF ? STAGE_NO_THREAD
                                 : place->thread         ? STAGE_OTHER_THREAD
                                                         : STAGE_FIRST_THREAD);
    for (Ref comm = 0; comm < defs_count(defs, SPACE_COMM); comm++) {
        Ref master = layout_team_master(layout, comm);
        const Def *team = master == NO_REF ? NULL : layout_peer_group(layout, comm, master);
        for (size_t i = 1; team && i < team->count - GROUP_MEMBERS; i++) {
            uint8_t *stage = &order->stages.at[layout_member(layout, team, i)];
            if (*stage != STAGE_FIRST_THREAD)
                *stage = MAX(*stage, MIN(order->stages.at[master] + 1, STAGE_DEEPEST_TEAM));
        }
    }
}

void location_order_find(LocationOrder *order, const Layout *layout)
{
    enum { LOCATION_BITS = 24, STAGE_BITS = 4 };
    G_STATIC_ASSERT(MAX_LOCATIONS <= 1 << LOCATION_BITS);
    auto_vec Words keys = {0};
    find_stages(order, layout);
    for (Ref location = 0; location < layout->places.count; location++) {
        uint64_t rank = layout->places.at[location].rank;
        vec_push(&keys,
                 (rank << STAGE_BITS | order->stages.at[location]) << LOCATION_BITS | location);
    }
    vec_sort(&keys, compare_words);
    vec_pad(&order->places, keys.count);
    Ref previous = NO_REF, place = 0;
    vec_each (key, &keys) {
        Ref location = *key % (1 << LOCATION_BITS), rank = layout->places.at[location].rank;
        place = rank != NO_REF && rank == previous ? place + 1 : 0;
        previous = rank;
        order->places.at[location] = place;
        vec_push(&order->locations, location);
    }
}

void location_order_clear(LocationOrder *order)
{
    vec_free(&order->stages);
    vec_free(&order->locations);
    vec_free(&order->places);
}
