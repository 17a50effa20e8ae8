/* What a plugin can ask about the trace, and about where its callback is. */
#include "plugin/host.h"
#include "trace/names.h"

#define IS_CALLBACK(fs) DEMAND(fs, (fs)->phase == IN_CALLBACK, "is for callbacks on a location")
#define MAY_READ(fs)                                                                               \
    DEMAND(fs, (fs)->phase != IN_SETUP || !(fs)->script->is_step, "is not for a step's setup")
#define IS_LOCATION(fs, location)                                                                  \
    DEMAND(fs, (location) < froomfs_location_count(fs), "needs a location of the view")

FroomfsId froomfs_here(Froomfs *fs)
{
    return IS_CALLBACK(fs) ? fs->track->location : 0;
}

uint64_t froomfs_now(Froomfs *fs)
{
    return IS_CALLBACK(fs) ? fs->now : 0;
}

size_t froomfs_depth(Froomfs *fs)
{
    return IS_CALLBACK(fs) ? stack_depth(dispatch_stack(fs), PluginCall) : 0;
}

FroomfsCall froomfs_call(Froomfs *fs, size_t level)
{
    size_t depth = IS_CALLBACK(fs) ? stack_depth(dispatch_stack(fs), PluginCall) : 0;
    if (level >= depth)
        return (FroomfsCall){FROOMFS_NONE, 0};
    const PluginCall *frame = stack_at(&fs->track->calls.stack, PluginCall, depth - level);
    return (FroomfsCall){frame->slot - 1, frame->entered};
}

FroomfsId froomfs_location_count(Froomfs *fs)
{
    return view_location_count(fs->script->view);
}

FroomfsLocation froomfs_location(Froomfs *fs, FroomfsId location)
{
    if (!IS_LOCATION(fs, location))
        return (FroomfsLocation){"", "", 0, FROOMFS_NONE, FROOMFS_NONE};
    const Defs *defs = fs->script->view->defs;
    const uint64_t *words = defs_at(defs, SPACE_LOCATION, location)->words;
    const LocationInfo *place = &view_layout(fs->script->input)->places.at[location];
    return (FroomfsLocation){defs_string(defs, words[DEF_NAME]),
                             defs_name(defs, SPACE_PROCESS, words[LOCATION_PROCESS]),
                             words[LOCATION_ID], place->rank, place->thread};
}

FroomfsId froomfs_region_count(Froomfs *fs)
{
    return defs_count(fs->script->view->defs, SPACE_REGION);
}

FroomfsRegion froomfs_region(Froomfs *fs, FroomfsId region)
{
    if (region == FROOMFS_NONE ||
        !DEMAND(fs, region < froomfs_region_count(fs), "needs a region of the view"))
        return (FroomfsRegion){"", "", "", "", 0};
    const Defs *defs = fs->script->view->defs;
    const uint64_t *words = defs_at(defs, SPACE_REGION, region)->words;
    return (FroomfsRegion){
        defs_string(defs, words[DEF_NAME]), name_of(paradigm_names, region_paradigm(defs, region)),
        name_of(role_names, words[REGION_ROLE]), defs_string(defs, words[REGION_FILE]),
        (uint32_t)words[REGION_BEGIN_LINE]};
}

uint64_t froomfs_resolution(Froomfs *fs)
{
    return fs->script->view->defs->resolution;
}

double froomfs_seconds(Froomfs *fs, uint64_t time)
{
    const Timing *timing = MAY_READ(fs) ? context_timing(fs) : NULL;
    return timing ? (double)((__int128)time - timing->start) / (double)froomfs_resolution(fs) : 0;
}

static bool exhaust(Cursor *cursor, GError **error)
{
    g_auto(Batch) batch = {0};
    while (!cursor->ended)
        if (!cursor_next(cursor, &batch, WANT_ALL, error))
            return false;
    return true;
}

static bool count_dropped(View *view, Ref location, uint64_t *dropped, GError **error)
{
    g_autoptr(Cursor) cursor = cursor_open(view, location, error);
    if (!cursor || !exhaust(cursor, error))
        return false;
    /* A step may stop before its input ends, and then the source has more than was read. */
    Cursor *root = cursor;
    uint64_t offered = 0;
    for (; root->input; root = root->input)
        offered += root->tally.added;
    uint64_t kept = cursor->tally.events;
    if (!exhaust(root, error))
        return false;
    offered += root->tally.events;
    *dropped = offered - MIN(offered, kept);
    return true;
}

uint64_t froomfs_dropped(Froomfs *fs, FroomfsId location)
{
    View *input = fs->script->input;
    uint64_t dropped = 0;
    GError *error = NULL;
    if (MAY_READ(fs) && IS_LOCATION(fs, location) && input->input && !fs->error &&
        (fs->phase != IN_SETUP || context_may_read(fs)) &&
        !count_dropped(input, location, &dropped, &error))
        context_take_error(fs, error);
    return dropped;
}
