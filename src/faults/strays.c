#include "faults/strays.h"

#include "sources/otf2.h"

/* No clock gets this far: such a time is damage, or a negative one that has wrapped round. */
static const uint64_t IMPOSSIBLE = UINT64_MAX - ((uint64_t)1 << 60);

/* However coarse the clock, no gap below this is a leap. */
static const uint64_t LEAST_LEAP = (uint64_t)1 << 48;

/* Lawful timestamps are remembered one by one as long as they are among this many latest. */
enum { RECENT = 1024 };

typedef struct {
    uint64_t time;
    uint64_t place; /* among the lawful timestamps */
} LawfulTime;

/* The timestamps since a step back that are still below the latest lawful one. */
typedef struct {
    uint64_t ordinal, time, highest;
    uint64_t count;     /* 0 if there is no step back to decide on */
    uint64_t displaced; /* the lawful timestamps that would be stray if these were lawful */
} StepBack;

typedef struct {
    Strays *strays;
    uint64_t limit; /* later times are stray in any case */
    VEC(LawfulTime) lawful;
    size_t thinned; /* the samples before this one are far apart */
    StepBack back;
    uint64_t ordinal, previous, stamps;
} StrayScan;

/* The first two stay, so that a leap between them can be seen. */
static void thin_out(StrayScan *scan)
{
    size_t first = MAX(scan->thinned, 2);
    vec_remove(&scan->lawful, first + 1, scan->lawful.count - RECENT - first - 1);
    scan->thinned = first + 1;
}

static inline void accept(StrayScan *scan, uint64_t time, uint64_t count)
{
    const LawfulTime *top = scan->lawful.count ? vec_last(&scan->lawful) : NULL;
    if (top && top->time == time)
        return;
    vec_push(&scan->lawful, {time, (top ? top->place : 0) + count});
    if (UNLIKELY(scan->lawful.count > scan->thinned + 4 * (size_t)RECENT))
        thin_out(scan);
}

static size_t samples_up_to(const StrayScan *scan, uint64_t time)
{
    return vec_bisect(&scan->lawful, sample, sample->time <= time);
}

static void set_ceiling(Strays *strays, uint64_t end, uint64_t time)
{
    strays->ceilings.count = vec_bisect(&strays->ceilings, ceiling, ceiling->time < time);
    vec_push(&strays->ceilings, {end, time});
}

static void accept_step_back(StrayScan *scan)
{
    StepBack *back = &scan->back;
    set_ceiling(scan->strays, back->ordinal, back->time);
    scan->lawful.count = samples_up_to(scan, back->time);
    scan->thinned = MIN(scan->thinned, scan->lawful.count);
    accept(scan, back->time, 1);
    accept(scan, back->highest, back->count - 1);
    back->count = 0;
}

static void step_back(StrayScan *scan, uint64_t time)
{
    StepBack *back = &scan->back;
    size_t below = samples_up_to(scan, time);
    uint64_t displaced =
        vec_last(&scan->lawful)->place - (below ? scan->lawful.at[below - 1].place : 0);
    /* A step back may itself have begun with a stray; this timestamp then makes a better one. */
    if (!back->count || displaced + back->count < back->displaced)
        *back = (StepBack){scan->ordinal, time, time, 0, displaced};
    back->highest = MAX(back->highest, time);
    scan->strays->has_strays = true;
    if (++back->count > back->displaced)
        accept_step_back(scan);
}

static bool scan_batch(void *data, Batch *batch, GError **error G_GNUC_UNUSED)
{
    StrayScan *scan = data;
    for (size_t i = 0; i < batch->events.count; i++, scan->ordinal++) {
        uint64_t time = batch->events.at[i].time;
        if (time == scan->previous && scan->stamps)
            continue;
        scan->previous = time;
        scan->stamps++;
        if (UNLIKELY(time > scan->limit)) {
            scan->strays->has_strays = true;
        } else if (UNLIKELY(scan->lawful.count && time < vec_last(&scan->lawful)->time)) {
            step_back(scan, time);
        } else {
            scan->back.count = 0;
            accept(scan, time, 1);
        }
    }
    return true;
}

/* At the end of the events, a step back is lawful if it is longer than all that came before it. */
static void settle_step_back(StrayScan *scan, uint64_t leap)
{
    const StepBack *back = &scan->back;
    uint64_t first = scan->lawful.at[0].time, step = vec_last(&scan->lawful)->time - back->time;
    if (back->count && back->time >= first && step > back->time - first &&
        (back->count == back->displaced || step > leap))
        accept_step_back(scan);
}

static void conclude(StrayScan *scan, uint64_t resolution)
{
    const __int128 year = (__int128)resolution * 365 * 24 * 3600;
    uint64_t leap = (uint64_t)CLAMP(year, LEAST_LEAP, (__int128)1 << 62);
    Strays *strays = scan->strays;
    settle_step_back(scan, leap);
    const LawfulTime *first = scan->lawful.at, *last = vec_last(&scan->lawful);
    if (last - first > 1 && first[1].time - first->time > leap)
        first++;
    if (last > first && last->time - last[-1].time > leap && last->place == last[-1].place + 1)
        last--;
    strays->has_strays |= (size_t)(last - first) + 1 < scan->lawful.count;
    strays->has_events = true;
    strays->first = first->time;
    strays->last = last->time;
    strays->near = first > scan->lawful.at ? first->time : last->time;
    set_ceiling(strays, UINT64_MAX, last->time);
}

typedef struct {
    View *view;
    StraysByLocation *locations;
} Scanning;

static bool scan_below(View *view, Ref location, uint64_t limit, Strays *strays, uint64_t *stamps,
                       GError **error)
{
    StrayScan scan = {.strays = strays, .limit = limit};
    *strays = (Strays){0};
    bool ok = cursor_run(view, location, scan_batch, &scan, error);
    if (ok && scan.lawful.count)
        conclude(&scan, view->defs->resolution);
    *stamps = scan.stamps;
    vec_free(&scan.lawful);
    return ok;
}

bool strays_can_lie_in(uint64_t first, uint64_t last)
{
    return last > IMPOSSIBLE || last - first > LEAST_LEAP;
}

static bool scan_location(void *data, size_t location, GError **error)
{
    const Scanning *scanning = data;
    Strays *strays = &scanning->locations->at[location];
    Salvaged seen = otf2_salvaged(scanning->view, (Ref)location);
    if (seen.in_order && !strays_can_lie_in(seen.first, seen.last)) {
        *strays = (Strays){.first = seen.first, .last = seen.last, .has_events = true};
        return true;
    }
    /* Where all of several timestamps are impossible, that is the location's clock. */
    uint64_t stamps;
    return scan_below(scanning->view, (Ref)location, IMPOSSIBLE, strays, &stamps, error) &&
           (strays->has_events || stamps < 2 ||
            scan_below(scanning->view, (Ref)location, UINT64_MAX, strays, &stamps, error));
}

/* A location whose only timestamp is impossible takes the last one of the trace. */
static void place_lone_strays(StraysByLocation *locations)
{
    uint64_t end = 0;
    vec_each (strays, locations)
        end = MAX(end, strays->last);
    vec_each (strays, locations) {
        if (strays->has_strays && !strays->has_events) {
            *strays = (Strays){.first = end, end, end, true, true};
            set_ceiling(strays, UINT64_MAX, end);
        }
    }
}

static bool compute_strays(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Scanning scanning = {view, result};
    vec_pad(scanning.locations, view_location_count(view));
    if (!pool_for("stray times", scanning.locations->count, scan_location, &scanning, error))
        return false;
    place_lone_strays(result);
    return true;
}

static void clear_strays(void *result)
{
    StraysByLocation *locations = result;
    vec_each (strays, locations)
        vec_free(&strays->ceilings);
    vec_free(locations);
}

const StraysByLocation *view_strays(View *view, GError **error)
{
    static const Memo memo = {sizeof(StraysByLocation), compute_strays, clear_strays};
    return view_memo(view, &memo, error);
}

size_t strays_move(const Strays *strays, StrayPosition *position, Batch *batch, uint64_t first)
{
    size_t moved = 0;
    position->time = MAX(position->time, strays->first);
    for (size_t i = 0; strays->has_strays && i < batch->events.count; i++) {
        Event *event = &batch->events.at[i];
        while (strays->ceilings.at[position->ceiling].end <= first + i)
            position->ceiling++;
        if (event->time <= strays->ceilings.at[position->ceiling].time)
            position->time = MAX(position->time, event->time);
        moved += event->time != position->time;
        event->time = position->time;
    }
    return moved;
}
