/* Finding the calls that within keeps, and from them the parts of all other locations. */
#include "analysis/streams.h"
#include "base/text.h"
#include "steps/shrink/within.h"

#include <inttypes.h>

typedef struct {
    View *input;
    CallRange range;
    Bytes chosen;
    KeptParts *parts;
    Words calls;          /* by location */
    VEC(TimeSpans) ranks; /* when any of a rank's threads is in such a call */
} PartSearch;

typedef struct {
    uint32_t slot;
    bool is_kept;
} SoughtCall;

typedef struct {
    const PartSearch *search;
    EventRanges *ranges;
    CallStack stack;
    const Batch *batch;
    uint64_t first; /* the ordinal of the batch's first event */
    uint64_t calls, open;
} ThreadSearch;

/* A task's call is kept while it runs. */
INLINED void follow_chosen(ThreadSearch *own, CallTransition move)
{
    SoughtCall *call = (SoughtCall *)move.top + (move.direction > 0);
    if (move.direction > 0 && move.cause == CALL_RECORDED)
        call->is_kept = own->search->chosen.at[move.slot] &&
                        ++own->calls >= own->search->range.first &&
                        own->calls <= own->search->range.last;
    if (!move.direction || !call->is_kept)
        return;
    uint64_t ordinal =
        own->first + (move.event ? (uint64_t)(move.event - own->batch->events.at) : 0);
    if (move.direction > 0 && !own->open++)
        vec_push(own->ranges, {.from = {move.time, ordinal}});
    else if (move.direction < 0 && !--own->open)
        vec_last(own->ranges)->to = (Key){move.time, ordinal + 1};
}

INLINED void seek_call(void *data, CallTransition move)
{
    ThreadSearch *own = data;
    SoughtCall *top = move.top;
    if (move.cause != CALL_RECORDED || UNLIKELY(own->search->chosen.at[move.slot]))
        follow_chosen(own, move);
    else
        top[1].is_kept = false;
}

static bool search_batch(void *data, Batch *batch, GError **error G_GNUC_UNUSED)
{
    ThreadSearch *own = data;
    own->batch = batch;
    walk_calls(&own->stack, SoughtCall, batch, seek_call, own);
    own->first += batch->events.count;
    return true;
}

static bool search_thread(void *data, size_t location, GError **error)
{
    PartSearch *search = data;
    ThreadSearch own = {search, .ranges = &search->parts->locations.at[location].ranges};
    if (view_layout(search->input)->places.at[location].thread == NO_REF)
        return true;
    bool ok = cursor_run(search->input, (Ref)location, search_batch, &own, error);
    walk_calls_to_end(&own.stack, SoughtCall, seek_call, &own);
    search->calls.at[location] = own.calls;
    return ok;
}

/* At an edge that is one of its own calls', a thread leaves out the other events of that tick. */
static void widen_ranges(EventRanges *ranges, const TimeSpans *spans)
{
    auto_vec EventRanges own = *ranges;
    size_t next = 0;
    *ranges = (EventRanges){0};
    vec_each (span, spans) {
        EventRange range = {{span->from, 0}, {span->to, 0}};
        if (next < own.count && own.at[next].from.a == span->from)
            range.from = own.at[next].from;
        for (; next < own.count && own.at[next].to.a <= span->to; next++)
            range.to = own.at[next].to.a == span->to ? own.at[next].to : range.to;
        vec_push(ranges, range);
    }
}

static const TimeSpans *times_of(const PartSearch *search, Ref location)
{
    Ref rank = view_layout(search->input)->places.at[location].rank;
    return rank == NO_REF ? &search->parts->times : &search->ranks.at[rank];
}

/* On a stream that names no launch at all, time decides. */
static void keep_stream(const PartSearch *search, const DeviceWork *work,
                        const StreamActivity *first, const StreamActivity *end)
{
    KeptPart *parts = search->parts->locations.at;
    EventRanges *ranges = &parts[first->location].ranges;
    bool has_launches = false, continues = false;
    for (const StreamActivity *activity = first; activity < end; activity++)
        has_launches |= activity->launch != NO_REF || activity->tag.kind == TAG_CORRELATION;
    for (const StreamActivity *activity = first; activity < end; activity++) {
        const HostCall *launch = activity_launch(work, activity);
        if (!launch && !activity->kind)
            continue;
        bool is_kept =
            launch ? ranges_find(&parts[launch->location].ranges,
                                 (Key){launch->enter, launch->first}) != NULL
                   : !has_launches &&
                         time_spans_have(times_of(search, activity->location), activity->begin);
        EventRange range = {{activity->begin, activity->first},
                            {activity->end, activity->last + 1}};
        EventRange *last = ranges->count ? vec_last(ranges) : NULL;
        if (is_kept && (!last || (!continues && key_compare(last->to, range.from) <= 0)))
            vec_push(ranges, range);
        else if (is_kept && key_compare(last->to, range.to) < 0)
            last->to = range.to;
        continues = is_kept;
    }
}

static bool keep_streams(const PartSearch *search, GError **error)
{
    const DeviceWork *work = view_device_work(search->input, error);
    for (size_t first = 0, end = 0; work && first < work->activities.count; first = end) {
        const StreamActivity *all = work->activities.at;
        while (end < work->activities.count && all[end].location == all[first].location)
            end++;
        keep_stream(search, work, all + first, all + end);
    }
    return work != NULL;
}

static void add_times(TimeSpans *times, const EventRanges *ranges)
{
    vec_each (range, ranges)
        vec_push(times, {range->from.a, range->to.a});
}

static bool spread_to_locations(PartSearch *search, GError **error)
{
    KeptParts *parts = search->parts;
    const Layout *layout = view_layout(search->input);
    const Streams *streams = view_streams(search->input, error);
    if (!streams)
        return false;
    vec_pad(&search->ranks, layout_rank_count(layout));
    for (Ref location = 0; location < parts->locations.count; location++)
        if (layout->places.at[location].rank != NO_REF)
            add_times(&search->ranks.at[layout->places.at[location].rank],
                      &parts->locations.at[location].ranges);
    vec_each (times, &search->ranks) {
        time_spans_unite(times);
        vec_append(&parts->times, times->at, times->count);
    }
    time_spans_unite(&parts->times);
    for (Ref location = 0; location < parts->locations.count; location++)
        if (!is_stream(streams, location))
            widen_ranges(&parts->locations.at[location].ranges, times_of(search, location));
    if (streams->devices.count && !keep_streams(search, error))
        return false;
    for (Ref location = 0; location < parts->locations.count; location++) {
        KeptPart *part = &parts->locations.at[location];
        add_times(&part->times, &part->ranges);
        time_spans_unite(&part->times);
        if (is_stream(streams, location))
            add_times(&parts->times, &part->ranges);
    }
    time_spans_unite(&parts->times);
    return true;
}

static bool compute_parts(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    const WithinConfig *config = view->config;
    PartSearch search = {view->input, config->range, .parts = result};
    regions_choose(&config->region, view->defs, &search.chosen);
    vec_pad(&search.parts->locations, view_location_count(view));
    vec_pad(&search.calls, view_location_count(view));
    bool ok = (search.range.first ||
               span_find_slowest(view->input, &search.chosen, &search.range, error)) &&
              pool_for("finding calls", search.calls.count, search_thread, &search, error);
    uint64_t most = 0;
    vec_each (calls, &search.calls)
        most = MAX(most, *calls);
    if (ok && most < search.range.first)
        ok = most
                 ? fail(error, ERROR_INVALID, "%s: no thread has more than %" PRIu64 " such call%s",
                        view->label, most, plural(most))
                 : fail(error, ERROR_INVALID, "%s: no CPU thread has such a call", view->label);
    ok = ok && spread_to_locations(&search, error);
    vec_each (times, &search.ranks)
        vec_free(times);
    vec_free(&search.ranks);
    vec_free(&search.calls);
    vec_free(&search.chosen);
    return ok;
}

static void clear_parts(void *result)
{
    KeptParts *parts = result;
    vec_each (part, &parts->locations) {
        vec_free(&part->ranges);
        vec_free(&part->times);
    }
    vec_free(&parts->locations);
    vec_free(&parts->times);
}

const KeptParts *within_parts(View *view, GError **error)
{
    static const Memo memo = {sizeof(KeptParts), compute_parts, clear_parts};
    return view_memo(view, &memo, error);
}
