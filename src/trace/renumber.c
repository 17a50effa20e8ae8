#include "trace/renumber.h"

#include "base/table.h"
#include "trace/layout.h"

#include <otf2/otf2.h>

/*
 * Messages of no paradigm, as a Chrome trace's flows are, may end on a stream. ViTE takes a peer's
 * place for the id of a location and crashes if there is none, so such streams follow the ranks.
 */
static void number_peers(Defs *defs, const Layout *layout, uint64_t next_id)
{
    const Def *peers = layout->locations_of[OTF2_PARADIGM_NONE];
    for (size_t i = GROUP_MEMBERS; peers && i < peers->count; i++)
        if (layout->places.at[peers->words[i]].thread == NO_REF)
            defs_edit(defs, SPACE_LOCATION, (Ref)peers->words[i])->words[LOCATION_ID] = next_id++;
}

void renumber_locations(Defs *defs)
{
    Layout *layout = layout_new(defs);
    g_auto(Table) used = {0};
    g_auto(Table) extra_ranks = {0};
    vec_each (place, &layout->places)
        if (place->thread != NO_REF)
            table_add(&used, (Key){place->rank, 0}, 1);
    for (Ref location = 0; location < layout->places.count; location++) {
        const LocationInfo *place = &layout->places.at[location];
        uint64_t rank = place->rank;
        if (rank == NO_REF) {
            Key process = {defs_word(defs, SPACE_LOCATION, location, LOCATION_PROCESS), 0};
            if (!table_get(&extra_ranks, process))
                table_set(&extra_ranks, process, extra_ranks.count + 1);
            rank = layout_rank_count(layout) + table_get(&extra_ranks, process) - 1;
        }
        uint64_t thread =
            place->thread != NO_REF ? place->thread : table_add(&used, (Key){rank, 0}, 1);
        defs_edit(defs, SPACE_LOCATION, location)->words[LOCATION_ID] = thread << 32 | rank;
    }
    number_peers(defs, layout, layout_rank_count(layout) + extra_ranks.count);
    layout_free(layout);
}
