/* within: what happens during certain calls, and the accelerator work that they launch. */
#include "steps/shrink/within.h"

typedef struct {
    OpenScopes opens;
    CutPosition position;
    size_t range; /* the first that has not ended */
    bool is_inside;
    Batch kept;
} WithinState;

/* One batch on its way through a cursor. */
typedef struct {
    Cursor *cursor;
    WithinState *state;
    const EventRanges *ranges;
    Cut *cut;
    const Batch *batch;
    uint64_t first; /* the ordinal of its first event */
} WithinRun;

static Key position_of(const WithinRun *run, const Event *event)
{
    return (Key){event->time, run->first + (uint64_t)(event - run->batch->events.at)};
}

static void cross_edge(const WithinRun *run, const Event *next)
{
    static const OpenScopes none;
    WithinState *state = run->state;
    const EventRange *range = &run->ranges->at[state->range];
    size_t before = state->kept.events.count;
    open_scopes_forget(&state->opens, cut_handovers(run->cut, run->cursor->location));
    state->is_inside = !state->is_inside;
    if (state->is_inside) {
        open_scopes_reopen(&state->opens, range->from.a, &state->kept);
        /* The samples that belong to an Enter lie before it. */
        if (event_enters(next) && key_equal(position_of(run, next), range->from))
            batch_each (sample, &state->opens.samples)
                batch_add_copy(&state->kept, &state->opens.samples, sample)->time = next->time;
    } else {
        open_scopes_close(&state->opens, &none, range->to.a, &state->kept);
        state->range++;
    }
    run->cursor->tally.added += state->kept.events.count - before;
}

/* Where a record that outlasts calls goes if it lies outside them. */
static uint64_t nearest_edge(const WithinRun *run)
{
    const EventRanges *ranges = run->ranges;
    return run->state->range < ranges->count ? ranges->at[run->state->range].from.a
           : ranges->count                   ? vec_last(ranges)->to.a
                           : ((const KeptParts *)run->cursor->context)->times.at->from;
}

/* For events that lie all on one side of any edge. */
static void pass_events(const WithinRun *run, size_t first, size_t end)
{
    WithinState *state = run->state;
    const Batch *batch = run->batch;
    for (size_t from = first, next = first; from < end; from = ++next) {
        while (next < end && !event_outlasts_calls(&batch->events.at[next]))
            next++;
        state->opens.ordinal = run->first + from;
        open_scopes_update(&state->opens, run->cursor->view->defs, batch, from, next);
        if (next < end && !state->is_inside)
            batch_add_copy(&state->kept, batch, &batch->events.at[next])->time = nearest_edge(run);
    }
    if (!state->is_inside)
        return;
    Batch part = {{batch->events.at + first, end - first, 0}, batch->words};
    cut_apply(run->cut, run->cursor->location, &state->position, &part, run->first + first);
    batch_insert(&state->kept, state->kept.events.count, &part);
}

static bool apply(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    const KeptParts *parts = cursor->context;
    WithinState *state = cursor->state;
    const WithinRun run = {cursor,
                           state,
                           &parts->locations.at[cursor->location].ranges,
                           *(Cut **)cursor->view->data,
                           batch,
                           cursor->input->tally.events - batch->events.count};
    batch_reset(&state->kept);
    for (size_t next = 0; next < batch->events.count;) {
        size_t end = batch->events.count;
        if (state->range < run.ranges->count) {
            const EventRange *range = &run.ranges->at[state->range];
            Key edge = state->is_inside ? range->to : range->from;
            Batch rest = {.events = {batch->events.at + next, end - next, 0}};
            end = next +
                  vec_bisect(&rest.events, event, key_compare(position_of(&run, event), edge) < 0);
        }
        pass_events(&run, next, end);
        if ((next = end) < batch->events.count)
            cross_edge(&run, &batch->events.at[next]);
    }
    Batch input = *batch;
    *batch = state->kept;
    state->kept = input;
    return true;
}

static bool open_cursor(Cursor *cursor, GError **error)
{
    cursor->context = (void *)within_parts(cursor->view, error);
    return cursor->context && cut_prepare(*(Cut **)cursor->view->data, cursor->location, error);
}

static void visit(Visitor *visitor, void *data)
{
    WithinState *state = data;
    open_scopes_visit(visitor, &state->opens);
    batch_visit_scratch(visitor, &state->kept);
}

static bool retime(View *view, Timing *timing, GError **error)
{
    const KeptParts *parts = within_parts(view, error);
    if (!parts)
        return false;
    timing_move_start(timing, parts->times.at->from, view->defs->resolution);
    timing->end = vec_last(&parts->times)->to;
    vec_each (marker, &timing->markers) {
        uint64_t from = marker->time, to = from + MIN(marker->duration, UINT64_MAX - from);
        marker->hidden |=
            !time_spans_have(&parts->times, from) && !time_spans_clip(&parts->times, from, to);
        marker->time = CLAMP(from, timing->start, timing->end);
        marker->duration = CLAMP(to, marker->time, timing->end) - marker->time;
    }
    return true;
}

static const TimeSpans *kept_times(View *view, Ref location, GError **error)
{
    const KeptParts *parts = within_parts(view, error);
    return !parts                      ? NULL
           : location == ALL_LOCATIONS ? &parts->times
                                       : &parts->locations.at[location].times;
}

static bool define(View *view, GError **error)
{
    *(Cut **)view->data = cut_new(view, within_plan);
    return span_check_region(view, &((const WithinConfig *)view->config)->region, error);
}

static void clear(void *cut)
{
    g_clear_pointer((Cut **)cut, cut_free);
}

const StepClass within_step = {
    .name = "within",
    .yields_to_views = true,
    .usage = "within=REGION[,N[..M]]",
    .example = "within=timestep,2..3",
    .summary = "Keeps, on each process, what happens during these calls, and the accelerator work "
               "that they have launched, whenever it ran.",
    .params = (const Param[]){{.type = &region_param, .offset = offsetof(WithinConfig, region)},
                              {NULL, &range_param, offsetof(WithinConfig, range), "1.."},
                              {0}},
    .config_size = sizeof(WithinConfig),
    .view = {.data_size = sizeof(Cut *),
             .clear = clear,
             .define = define,
             .cuts = true,
             .kept_times = kept_times,
             .retime = retime,
             .state_size = sizeof(WithinState),
             .visit = visit,
             .open = open_cursor,
             .apply = apply},
};
