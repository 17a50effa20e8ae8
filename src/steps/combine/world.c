#include "steps/combine/world.h"

#include <otf2/otf2.h>

void world_list(const Layout *layout, Words *members)
{
    const Def *world = layout->locations_of[OTF2_PARADIGM_MPI];
    Ref listed = 0;
    for (size_t i = GROUP_MEMBERS; world && i < world->count; i++) {
        vec_push(members, world->words[i]);
        listed = MAX(listed, layout->places.at[world->words[i]].rank + 1);
    }
    for (Ref rank = listed; rank < layout_rank_count(layout); rank++)
        vec_push(members, layout->first_threads.at[rank]);
}
