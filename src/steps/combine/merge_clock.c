/* Placing the merged traces on one clock. The first keeps its place, and the others are aligned. */
#include "base/text.h"
#include "steps/combine/merge.h"
#include "steps/landmark.h"

typedef enum { BY_TIMESTAMPS, BY_DATES, BY_START, BY_REGION } Method;

typedef struct {
    const Timing *timing; /* the part's own */
    uint64_t landmark;    /* for align:region, on that clock */
    TimeMap map;
    Method method;
} PartClock;

typedef struct {
    VEC(PartClock) part_clocks; /* by part */
    View *view;
    uint64_t start, end, date;
} Schedule;

static __int128 end_of(const PartClock *part_clock)
{
    return timemap_exact(&part_clock->map, part_clock->timing->end);
}

static bool find_landmark(const View *view, const MergedPart *part, uint64_t *landmark,
                          GError **error)
{
    const MergeConfig *config = view->config;
    auto_vec Bytes chosen = {0};
    _Atomic uint64_t earliest = UINT64_MAX;
    regions_choose(&config->alignment.region, part->view->defs, &chosen);
    for (Ref location = 0; location < view_location_count(part->view); location++) {
        Landmark call = {0};
        if (!landmark_find(part->view, location, &chosen, &earliest, &call, error))
            return false;
        if (call.found)
            earliest = MIN(earliest, call.end);
    }
    *landmark = earliest;
    return *landmark != UINT64_MAX ||
           fail(error, ERROR_INVALID,
                "%s: no call of that region ends in %s; name one that all traces call, or use "
                "align:start",
                view->label, part->name);
}

static bool measure_part(Schedule *schedule, size_t index, GError **error)
{
    const View *view = schedule->view;
    const MergedPart *part = &((const Merge *)view->data)->parts.at[index];
    PartClock *part_clock = &schedule->part_clocks.at[index];
    if (!(part_clock->timing = view_timing(part->view, error)))
        return false;
    part_clock->map = (TimeMap){0, 0, view->defs->resolution, part->view->defs->resolution};
    part_clock->map.target = timemap_exact(&part_clock->map, part_clock->timing->start);
    part_clock->map.origin = part_clock->timing->start;
    return ((const MergeConfig *)view->config)->alignment.how != ALIGN_REGION ||
           find_landmark(view, part, &part_clock->landmark, error);
}

static void align(PartClock *part_clock, const PartClock *base, AlignHow how)
{
    if (how == ALIGN_REGION) {
        part_clock->method = BY_REGION;
        part_clock->map.target += timemap_exact(&base->map, base->landmark) -
                                  timemap_exact(&part_clock->map, part_clock->landmark);
    } else if (how == ALIGN_START) {
        part_clock->method = BY_START;
        part_clock->map.target = base->map.target;
    } else if (part_clock->timing->date != NO_DATE && base->timing->date != NO_DATE) {
        TimeMap dates = {base->map.target, base->timing->date, base->map.multiplier, 1000000000};
        part_clock->method = BY_DATES;
        part_clock->map.target = timemap_exact(&dates, part_clock->timing->date);
    }
}

static int compare_starts(const void *a, const void *b)
{
    return ORDER((*(PartClock *const *)a)->map.target, (*(PartClock *const *)b)->map.target);
}

/* Clocks are believed where they make a trace overlap the first one, or one that is believed. */
static void gather_strays(Schedule *schedule)
{
    const PartClock *base = schedule->part_clocks.at;
    auto_vec VEC(PartClock *) order = {0};
    vec_each (part_clock, &schedule->part_clocks)
        vec_push(&order, part_clock);
    vec_sort(&order, compare_starts);
    for (size_t first = 0, next; first < order.count; first = next) {
        __int128 end = order.at[first]->map.target;
        bool believed = false;
        for (next = first; next < order.count && order.at[next]->map.target <= end; next++) {
            end = MAX(end, end_of(order.at[next]));
            believed |= order.at[next] == base;
        }
        for (size_t i = first; i < next && !believed; i++)
            align(order.at[i], base, ALIGN_START);
    }
}

/* A percentage is one of the first trace's length. */
static bool shift_added(Schedule *schedule, GError **error)
{
    View *view = schedule->view;
    const Duration *shift = &((const MergeConfig *)view->config)->shift;
    __int128 ticks;
    if (!duration_ticks(shift, shift->is_percent ? view->input : view, &ticks, error))
        return false;
    if (shift->is_percent)
        ticks =
            (__int128)((long double)ticks * view->defs->resolution / view->input->defs->resolution);
    for (size_t i = 1; i < schedule->part_clocks.count; i++)
        schedule->part_clocks.at[i].map.target += ticks;
    return true;
}

/* Where the times would leave the range of a timestamp, the clock starts at 0 instead. */
static bool fit_clock(Schedule *schedule, GError **error)
{
    __int128 start = schedule->part_clocks.at[0].map.target, end = start;
    vec_each (part_clock, &schedule->part_clocks) {
        start = MIN(start, part_clock->map.target);
        end = MAX(end, end_of(part_clock));
    }
    if (end - start > LAST_TICK)
        return fail(error, ERROR_INVALID,
                    "%s: the traces span more ticks than a timestamp holds; use align:start, or "
                    "add repair if a stray timestamp has stretched a clock",
                    schedule->view->label);
    __int128 lift = start < 0 || end > LAST_TICK ? -start : 0;
    vec_each (part_clock, &schedule->part_clocks)
        part_clock->map.target += lift;
    schedule->start = (uint64_t)(start + lift);
    schedule->end = (uint64_t)(end + lift);
    return true;
}

/* The first trace that has a date gives it to the view. */
static uint64_t find_date(const Schedule *schedule)
{
    vec_each (part_clock, &schedule->part_clocks) {
        Timing clock = {.start = (uint64_t)part_clock->map.target,
                        .date = part_clock->timing->date};
        timing_move_start(&clock, schedule->start, part_clock->map.multiplier);
        if (clock.date != NO_DATE)
            return clock.date;
    }
    return NO_DATE;
}

static bool compute_schedule(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                             GError **error)
{
    AlignHow how = ((const MergeConfig *)view->config)->alignment.how;
    Schedule *schedule = result;
    schedule->view = view;
    vec_pad(&schedule->part_clocks, ((const Merge *)view->data)->parts.count);
    /* One after the other, as a team must come to each trace's surveys in the same order. */
    for (size_t i = 0; i < schedule->part_clocks.count; i++)
        if (!measure_part(schedule, i, error))
            return false;
    for (size_t i = 1; i < schedule->part_clocks.count; i++)
        align(&schedule->part_clocks.at[i], schedule->part_clocks.at, how);
    if (how == ALIGN_BEST)
        gather_strays(schedule);
    if (!shift_added(schedule, error) || !fit_clock(schedule, error))
        return false;
    schedule->date = find_date(schedule);
    return true;
}

static void clear_schedule(void *result)
{
    vec_free(&((Schedule *)result)->part_clocks);
}

static const Schedule *schedule_of(View *view, GError **error)
{
    static const Memo memo = {sizeof(Schedule), compute_schedule, clear_schedule};
    return view_memo(view, &memo, error);
}

const TimeMap *merge_map(View *view, size_t part, GError **error)
{
    const Schedule *schedule = schedule_of(view, error);
    return schedule ? &schedule->part_clocks.at[part].map : NULL;
}

bool merge_retime(View *view, Timing *timing, GError **error)
{
    const Schedule *schedule = schedule_of(view, error);
    if (!schedule)
        return false;
    timing->start = schedule->start;
    timing->end = schedule->end;
    timing->date = schedule->date;
    timing->markers.count = 0;
    vec_each (part_clock, &schedule->part_clocks) {
        vec_each (marker, &part_clock->timing->markers) {
            vec_push(&timing->markers, *marker);
            timemap_marker(&part_clock->map, vec_last(&timing->markers));
        }
    }
    return true;
}

bool merge_explain(View *view, GString *text, GError **error)
{
    static const char *const methods[] = {
        [BY_TIMESTAMPS] = "clock (timestamps)",
        [BY_DATES] = "clock (dates)",
        [BY_START] = "start",
        [BY_REGION] = "region",
    };
    bool chose = ((const MergeConfig *)view->config)->alignment.how == ALIGN_BEST;
    const Schedule *schedule = schedule_of(view, error);
    for (size_t i = 1; schedule && i < schedule->part_clocks.count; i++) {
        const PartClock *part_clock = &schedule->part_clocks.at[i];
        double lead = (double)(part_clock->map.target - schedule->part_clocks.at[0].map.target) /
                      (double)view->defs->resolution;
        text_append_plain(text, ((const Merge *)view->data)->parts.at[i].name);
        g_string_append_printf(text, " is aligned by %s", methods[part_clock->method]);
        if (chose && part_clock->method == BY_START)
            g_string_append(text, ", as its own times lie apart from the first trace's");
        if (lead)
            g_string_append_printf(text, ", and begins %s %s the first trace",
                                   show_seconds(ABS(lead)).text, lead < 0 ? "before" : "after");
        g_string_append(text, ".\n");
    }
    return schedule != NULL;
}
