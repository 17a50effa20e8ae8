#include "steps/retime.h"

#include "survey/index.h"

#include <otf2/otf2.h>
#include <pthread.h>

/* Maps. */

__int128 timemap_exact(const TimeMap *map, uint64_t time)
{
    const Sum far_outside = (Sum)1 << 120;
    uint64_t distance = time < map->origin ? map->origin - time : time - map->origin;
    Sum scaled = ((Sum)distance * map->multiplier + map->divisor / 2) / map->divisor;
    __int128 length = (__int128)MIN(scaled, far_outside);
    return map->target + (time < map->origin ? -length : length);
}

static uint64_t nearest_tick(__int128 time)
{
    return (uint64_t)CLAMP(time, 0, LAST_TICK);
}

/* For each kind of event, the index + 1 of its field that is a time. */
static uint8_t time_field_of[EV_LIMIT];

static void find_time_fields(void)
{
    for (EventKind kind = EV_FIRST; kind < EV_LIMIT; kind++)
        time_field_of[kind] = (uint8_t)(kind_find_field(kind, FIELD_TIME, SPACE_NONE) + 1);
}

static const uint8_t *time_fields(void)
{
    static pthread_once_t found = PTHREAD_ONCE_INIT;
    pthread_once(&found, find_time_fields);
    return time_field_of;
}

/* What the loops below have seen; a second loop over all events would cost as much as they do. */
typedef struct {
    size_t moved;
    uint8_t time_fields; /* not 0 if a record holds a time */
} Seen;

static Seen add_ticks(uint64_t ticks, Event *events, size_t count)
{
    const uint8_t *fields = time_fields();
    Seen seen = {ticks ? count : 0, 0};
    for (Event *event = events; event < events + count; event++) {
        event->time += ticks;
        seen.time_fields |= fields[event->kind];
    }
    return seen;
}

/* Multiplying by a reciprocal falls short of the quotient by two at most; the remainder tells. */
static Seen stretch(TimeMap map, Event *events, size_t count)
{
    const uint8_t *fields = time_fields();
    uint64_t whole = map.multiplier / map.divisor, part = map.multiplier % map.divisor;
    uint64_t fraction = (uint64_t)(((Sum)part << 64) / map.divisor);
    Seen seen = {0};
    for (Event *event = events; event < events + count; event++) {
        uint64_t distance = event->time - map.origin;
        uint64_t quotient = (uint64_t)((Sum)distance * fraction >> 64);
        uint64_t rest = distance * part - quotient * map.divisor + map.divisor / 2;
        uint64_t time = (uint64_t)map.target + distance * whole + quotient + (rest >= map.divisor) +
                        (rest >= 2 * map.divisor);
        seen.moved += time != event->time;
        seen.time_fields |= fields[event->kind];
        event->time = time;
    }
    return seen;
}

static Seen map_events(const TimeMap *map, Event *events, size_t count)
{
    bool fits = count && timemap_exact(map, events[0].time) >= 0 &&
                timemap_exact(map, events[count - 1].time) <= LAST_TICK;
    if (fits && map->multiplier == map->divisor)
        return add_ticks((uint64_t)map->target - map->origin, events, count);
    if (fits && events[0].time >= map->origin && map->divisor < UINT64_MAX / 4)
        return stretch(*map, events, count);
    Seen seen = {.time_fields = true};
    for (size_t i = 0; i < count; i++) {
        uint64_t time = nearest_tick(timemap_exact(map, events[i].time));
        seen.moved += time != events[i].time;
        events[i].time = time;
    }
    return seen;
}

/* The maps of clocks. */

/* The map from a knot up to the next one; `passed` counts the knots that are behind. */
static TimeMap piece_after(const Knots *knots, size_t passed)
{
    const Knot *from = &knots->at[passed ? passed - 1 : 0], *to = &knots->at[passed];
    if (!passed || passed == knots->count || to->time == from->time)
        return timemap_shift(from->offset);
    uint64_t length = to->time - from->time;
    return (TimeMap){(__int128)from->time + from->offset, from->time,
                     length + (to->offset - from->offset), length};
}

/* Where several knots share the time, `last` chooses between the first and the last of them. */
static __int128 clock_map_time(const ClockMap *clock_map, uint64_t time, bool last)
{
    if (clock_map->rule)
        return clock_map->rule->time_at(clock_map->rule_data, time, last);
    const Knots *knots = &clock_map->knots;
    size_t passed = vec_bisect(knots, knot, knot->time < time || (last && knot->time == time));
    TimeMap map = knots->count ? piece_after(knots, passed) : clock_map->line;
    return timemap_exact(&map, time);
}

static bool has_passed(const Knot *knot, uint64_t time, Ref location, uint64_t ordinal)
{
    if (knot->time != time)
        return knot->time < time;
    return key_compare((Key){knot->location, knot->ordinal}, (Key){location, ordinal}) <= 0;
}

static Seen bend_events(const Knots *knots, Ref location, uint64_t first, Batch *batch)
{
    Event *events = batch->events.at;
    Seen seen = {0};
    for (size_t start = 0, end; start < batch->events.count; start = end) {
        size_t passed =
            vec_bisect(knots, knot, has_passed(knot, events[start].time, location, first + start));
        end = passed < knots->count ? start + 1 : batch->events.count;
        while (end < batch->events.count &&
               !has_passed(&knots->at[passed], events[end].time, location, first + end))
            end++;
        TimeMap map = piece_after(knots, passed);
        Seen piece = map_events(&map, events + start, end - start);
        seen = (Seen){seen.moved + piece.moved, seen.time_fields | piece.time_fields};
    }
    return seen;
}

/* The step may drop events afterwards, so ordinals are those of its input. */
static Seen follow_rule(const ClockMap *clock_map, const Cursor *cursor, Batch *batch)
{
    size_t count = batch->events.count;
    return (Seen){clock_map->rule->move(clock_map->rule_data, cursor->input->tally.events - count,
                                        batch->events.at, count),
                  add_ticks(0, batch->events.at, count).time_fields};
}

static void clock_map_batch(const ClockMap *clock_map, Cursor *cursor, Batch *batch)
{
    Seen seen = clock_map->rule ? follow_rule(clock_map, cursor, batch)
                : clock_map->knots.count
                    ? bend_events(&clock_map->knots, cursor->location, cursor->tally.events, batch)
                    : map_events(&clock_map->line, batch->events.at, batch->events.count);
    cursor->tally.moved += seen.moved;
    const uint8_t *fields = time_fields();
    for (size_t i = 0; seen.time_fields && i < batch->events.count; i++) {
        const Event *event = &batch->events.at[i];
        uint8_t field = fields[event->kind];
        uint64_t *time = field ? &event_fields(batch, event)[field - 1] : NULL;
        if (time && *time <= LAST_TICK)
            *time = nearest_tick(clock_map_time(clock_map, *time, true));
    }
}

static void clock_map_marker(const ClockMap *clock_map, MarkerTime *marker)
{
    uint64_t end = marker->time + MIN(marker->duration, UINT64_MAX - marker->time);
    marker->time = nearest_tick(clock_map_time(clock_map, marker->time, true));
    marker->duration = nearest_tick(clock_map_time(clock_map, end, true)) - marker->time;
}

void timemap_batch(const TimeMap *map, Cursor *cursor, Batch *batch)
{
    clock_map_batch(&(ClockMap){.line = *map}, cursor, batch);
}

void timemap_marker(const TimeMap *map, MarkerTime *marker)
{
    clock_map_marker(&(ClockMap){.line = *map}, marker);
}

/* The clock. */

typedef struct {
    __int128 start, end;
} RetimedExtent;

static const RetimedExtent NO_EXTENT = {(__int128)1 << 126, -((__int128)1 << 126)};

static void cover(RetimedExtent *extent, __int128 start, __int128 end)
{
    *extent = (RetimedExtent){MIN(extent->start, start), MAX(extent->end, end)};
}

static const ClockMap *clock_of(const Retiming *retiming, Ref location)
{
    return &retiming->clocks.at[location == NO_REF ? 0 : retiming->clock_of.at[location]];
}

/* What the whole clock becomes under any map. It takes no pass, and may be far too wide. */
static RetimedExtent rough_extent(const Retiming *retiming, const Timing *clock)
{
    RetimedExtent extent = NO_EXTENT;
    vec_each (clock_map, &retiming->clocks)
        cover(&extent, clock_map_time(clock_map, clock->start, false),
              clock_map_time(clock_map, clock->end, true));
    return extent;
}

typedef struct {
    View *view;
    const Retiming *retiming;
    VEC(RetimedExtent) at; /* by location; one without events ends before it starts */
} LocationEnds;

static bool read_ends(View *view, Ref location, uint64_t *first, uint64_t *last, GError **error)
{
    const Index *index = view_index(view, error);
    g_autoptr(Cursor) cursor = index ? cursor_open(view, location, error) : NULL;
    g_auto(Batch) batch = {0};
    if (!cursor)
        return false;
    while (!cursor->ended && !batch.events.count)
        if (!cursor_next(cursor, &batch, 1, error))
            return false;
    *first = batch.events.count ? batch.events.at[0].time : UINT64_MAX;
    *last = index->locations.at[location].last_time;
    return true;
}

/* A pass is needed only behind a step that edits events otherwise than by moving them. */
static bool find_ends(View *view, Ref location, uint64_t *first, uint64_t *last, GError **error)
{
    while (view->input && !view->class->apply && !view->class->fill && !view->origins.count)
        view = view->input;
    return (view->class->ends ? view->class->ends : read_ends)(view, location, first, last, error);
}

static bool find_span(void *data, size_t location, GError **error)
{
    LocationEnds *spans = data;
    uint64_t first, last;
    if (spans->retiming->firsts.count) {
        first = spans->retiming->firsts.at[location];
        last = spans->retiming->lasts.at[location];
    } else if (!find_ends(spans->view, (Ref)location, &first, &last, error)) {
        return false;
    }
    spans->at.at[location] = (RetimedExtent){first, last};
    return true;
}

/* The new clock leaves as much room before the first event and after the last as the old one. */
static bool exact_extent(View *input, const Retiming *retiming, const Timing *clock,
                         RetimedExtent *extent, GError **error)
{
    *extent = rough_extent(retiming, clock);
    if (retiming->clocks.count == 1)
        return true;
    LocationEnds spans = {.view = input, .retiming = retiming};
    vec_pad(&spans.at, view_location_count(input));
    /* The first one goes alone, so that a pass that it starts has all workers. */
    bool ok = (!spans.at.count || find_span(&spans, 0, error)) &&
              pool_for("first and last events", spans.at.count, find_span, &spans, error);
    RetimedExtent before = NO_EXTENT, after = NO_EXTENT;
    for (Ref location = 0; ok && location < spans.at.count; location++) {
        const ClockMap *clock_map = clock_of(retiming, location);
        RetimedExtent span = spans.at.at[location];
        if (span.start > span.end)
            continue;
        cover(&before, span.start, span.end);
        cover(&after, clock_map_time(clock_map, (uint64_t)span.start, false),
              clock_map_time(clock_map, (uint64_t)span.end, true));
    }
    if (before.start <= before.end)
        *extent = (RetimedExtent){after.start - (before.start - clock->start),
                                  after.end + (clock->end - before.end)};
    vec_free(&spans.at);
    return ok;
}

static bool keep_in_range(View *input, Retiming *retiming, GError **error)
{
    const Timing *clock = view_timing(input, error);
    if (!clock)
        return false;
    RetimedExtent extent = rough_extent(retiming, clock);
    __int128 last = MAX(LAST_TICK, clock->end);
    if ((extent.start < 0 || extent.end > last) &&
        !exact_extent(input, retiming, clock, &extent, error))
        return false;
    __int128 lift = MAX(-extent.start, 0);
    if (extent.end + lift > last || lift > last)
        return fail(error, ERROR_INVALID,
                    "the times would not fit the 64 bits of a timestamp; move them less, or put "
                    "repair first if a stray timestamp has stretched the clock");
    retiming->lift = (uint64_t)lift;
    vec_each (clock_map, &retiming->clocks)
        clock_map->line.target += lift;
    return true;
}

static bool compute_retiming(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                             GError **error)
{
    Retiming *retiming = result;
    vec_pad(&retiming->clock_of, view_location_count(view));
    g_autoptr(GError) failure = NULL;
    if (((const Retimer *)view->data)->plan(view, retiming, &failure) &&
        keep_in_range(view->input, retiming, &failure))
        return true;
    bool own = error_is(failure, ERROR_INVALID);
    g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s%s", own ? view->label : "",
                               own ? ": " : "");
    return false;
}

static void clear_retiming(void *result)
{
    Retiming *retiming = result;
    vec_each (clock_map, &retiming->clocks)
        vec_free(&clock_map->knots);
    vec_free(&retiming->clocks);
    vec_free(&retiming->clock_of);
    vec_free(&retiming->firsts);
    vec_free(&retiming->lasts);
    g_free(retiming->outcome);
}

const Retiming *view_retiming(View *view, GError **error)
{
    static const Memo memo = {sizeof(Retiming), compute_retiming, clear_retiming};
    return view_memo(view, &memo, error);
}

/* Markers. */

/* Fills `firsts` with (space, definition) -> the first location in that process or node, + 1. */
static void find_first_locations(const Defs *defs, Table *firsts)
{
    for (Ref location = defs_count(defs, SPACE_LOCATION); location--;) {
        uint64_t process = defs_word(defs, SPACE_LOCATION, location, LOCATION_PROCESS);
        table_set(firsts, (Key){SPACE_PROCESS, process}, location + 1);
        for (uint64_t node = defs_word(defs, SPACE_PROCESS, process, PROCESS_NODE); node != NO_REF;
             node = defs_word(defs, SPACE_NODE, node, NODE_PARENT))
            table_set(firsts, (Key){SPACE_NODE, node}, location + 1);
    }
}

static Ref first_in_group(View *view, const Def *group)
{
    if (!group || group->count == GROUP_MEMBERS)
        return NO_REF;
    if (schema_space(def_schema(group), group->words, GROUP_MEMBERS) == SPACE_LOCATION)
        return (Ref)group->words[GROUP_MEMBERS];
    return group->words[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_GROUP
               ? layout_member(view_layout(view), group, 0)
               : NO_REF;
}

/* A marker moves with the first location of its scope. */
static Ref marker_location(View *view, const Table *firsts, const Def *marker)
{
    Space space = schema_space(def_schema(marker), marker->words, MARKER_SCOPE);
    uint64_t scope = marker->words[MARKER_SCOPE];
    if (space == SPACE_NONE || scope == NO_REF)
        return NO_REF;
    if (space == SPACE_LOCATION)
        return (Ref)scope;
    if (space == SPACE_PROCESS || space == SPACE_NODE)
        return (Ref)table_get(firsts, (Key){space, scope}) - 1;
    uint64_t group = space == SPACE_COMM ? defs_word(view->defs, space, scope, COMM_GROUP) : scope;
    return first_in_group(view, defs_find(view->defs, SPACE_GROUP, group));
}

static void move_markers(View *view, const Retiming *retiming, Timing *timing)
{
    g_auto(Table) firsts = {0};
    if (timing->markers.count)
        find_first_locations(view->defs, &firsts);
    for (Ref ref = 0; ref < timing->markers.count; ref++) {
        Ref location = marker_location(view, &firsts, defs_at(view->defs, SPACE_MARKER, ref));
        clock_map_marker(clock_of(retiming, location), &timing->markers.at[ref]);
    }
}

/* The parts of a ViewClass. */

bool retime_timing(View *view, Timing *timing, GError **error)
{
    const Retiming *retiming = view_retiming(view, error);
    RetimedExtent extent;
    if (!retiming || !exact_extent(view->input, retiming, timing, &extent, error))
        return false;
    /* The lift changes what a tick means, and not when anything happened. */
    timing->start += retiming->lift;
    timing_move_start(timing, nearest_tick(extent.start), view->defs->resolution);
    timing->end = (uint64_t)MIN(extent.end, UINT64_MAX);
    move_markers(view, retiming, timing);
    return true;
}

bool retime_ends(View *view, Ref location, uint64_t *first, uint64_t *last, GError **error)
{
    const Retiming *retiming = view_retiming(view, error);
    if (!retiming || !find_ends(view->input, location, first, last, error))
        return false;
    if (*first <= *last) {
        *first = nearest_tick(clock_map_time(clock_of(retiming, location), *first, false));
        *last = nearest_tick(clock_map_time(clock_of(retiming, location), *last, true));
    }
    return true;
}

bool retime_open(Cursor *cursor, GError **error)
{
    const Retiming *retiming = view_retiming(cursor->view, error);
    cursor->context = retiming ? (void *)clock_of(retiming, cursor->location) : NULL;
    return retiming != NULL;
}

bool retime_apply(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    clock_map_batch(cursor->context, cursor, batch);
    return true;
}
