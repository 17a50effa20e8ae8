#include "survey/exchange.h"

#include "survey/operations.h"
#include "trace/effects.h"

#include <otf2/otf2.h>

/* With this many operations waiting, a pass is worth it to find those that wait for nothing. */
enum { MANY_WAITING = 1 << 16 };

typedef struct {
    uint32_t slot;
    uint32_t path; /* 0 until a record needs it */
} Frame;

bool exchange_applies(View *view)
{
    return view_layout(view)->locations_of[OTF2_PARADIGM_MPI] != NULL;
}

static void release_call(Exchange *exchange, uint32_t number)
{
    Call *call = &exchange->calls.at[number];
    if (--call->references)
        return;
    if (exchange->settle)
        exchange->settle(exchange->data, call);
    vec_push(&exchange->unused, number);
}

static void end_call(Exchange *exchange, Caller *caller, uint64_t time)
{
    exchange->calls.at[caller->call - 1].end = time;
    release_call(exchange, caller->call - 1);
    caller->call = 0;
}

static uint32_t find_path(Exchange *exchange, const CallStack *stack)
{
    Frame *frames = stack_at(stack, Frame, 0);
    size_t depth = stack_depth(stack, Frame), known = depth;
    while (known > 1 && !frames[known - 1].path)
        known--;
    for (; known < depth; known++) {
        CallPath path = {frames[known - 1].path,
                         exchange->routines->of_slot.at[frames[known].slot]};
        Key key = {path.parent, path.routine};
        frames[known].path = (uint32_t)table_get(&exchange->path_index, key);
        if (!frames[known].path) {
            frames[known].path = (uint32_t)exchange->paths.count;
            table_set(&exchange->path_index, key, frames[known].path);
            vec_push(&exchange->paths, path);
        }
    }
    return frames[depth - 1].path;
}

/* Gives the number of the record's Call. */
static uint32_t add_record(Exchange *exchange, Ref location, uint64_t time)
{
    Caller *caller = &exchange->callers.at[location];
    caller->has_comm = true;
    if (caller->call) {
        exchange->calls.at[caller->call - 1].references++;
        return caller->call - 1;
    }
    uint32_t number = exchange->unused.count ? exchange->unused.at[--exchange->unused.count]
                                             : (uint32_t)exchange->calls.count;
    if (number == exchange->calls.count)
        vec_extend(&exchange->calls, 1);
    uint32_t path = find_path(exchange, &caller->stack);
    bool blocks = exchange->blocks.at[exchange->paths.at[path].routine];
    exchange->calls.at[number] = (Call){blocks ? caller->changed : time,
                                        blocks ? STILL_RUNNING : time,
                                        path,
                                        location,
                                        .references = 1 + blocks,
                                        blocks};
    exchange->bare_records += !blocks;
    caller->call = blocks ? number + 1 : 0;
    return number;
}

static const bool has_comm[EV_LIMIT] = {
    [EV_MPI_SEND] = true,
    [EV_MPI_ISEND] = true,
    [EV_MPI_ISEND_COMPLETE] = true,
    [EV_MPI_IRECV_REQUEST] = true,
    [EV_MPI_RECV] = true,
    [EV_MPI_IRECV] = true,
    [EV_MPI_REQUEST_CANCELLED] = true,
    [EV_MPI_COLLECTIVE_BEGIN] = true,
    [EV_MPI_COLLECTIVE_END] = true,
    [EV_NON_BLOCKING_COLLECTIVE_REQUEST] = true,
    [EV_NON_BLOCKING_COLLECTIVE_COMPLETE] = true,
};

/* Follows calls that nest, without a branch on their direction. Gives the first other event. */
static const Event *follow_nested(Caller *caller, const Event *event, const Event *end)
{
    CallStack *stack = &caller->stack;
    Frame *top = (Frame *)vec_reserve(&stack->frames, (size_t)(end - event) * sizeof(Frame)) - 1;
    const Frame *base = (const Frame *)(stack->frames.at + stack->base);
    const Event *first = event;
    for (; event < end; event++) {
        const CallEffect effect = call_effects[event->kind];
        uint32_t slot = event->slot;
        if (has_comm[event->kind] || effect_is_unusual(effect, slot, top->slot, top < base))
            break;
        top[1] = (Frame){slot, 0};
        top += effect.direction;
    }
    stack->frames.count = (size_t)((uint8_t *)(top + 1) - stack->frames.at);
    const Event *after = event;
    while (after > first && !call_effects[after[-1].kind].direction)
        after--;
    if (after > first)
        caller->changed = after[-1].time;
    return event;
}

static void follow_one(Exchange *exchange, Caller *caller, const Batch *batch, const Event *event)
{
    CallStack *stack = &caller->stack;
    if (caller->call)
        end_call(exchange, caller, event->time);
    caller->changed = event->time;
    if (event_enters(event))
        *stack_push(stack, Frame) = (Frame){event->slot, 0};
    else if (event_leaves(event))
        stack->frames.count -= stack_closes(stack, Frame, event->slot) * sizeof(Frame);
    else
        stack_switch(stack, batch, event);
}

static void sift(void *data, const Cursor *cursor, Batch *batch)
{
    Exchange *exchange = data;
    Caller *caller = &exchange->callers.at[cursor->location];
    Event *kept = batch->events.at;
    const Event *event = kept, *end = event + batch->events.count;
    if (event < end && !caller->stack.frames.count) {
        *stack_push(&caller->stack, Frame) = (Frame){NO_REF, 0};
        caller->first = event->time;
    }
    caller->last = event < end ? end[-1].time : caller->last;
    caller->calls.count = 0;
    for (; event < end; event++) {
        if (!caller->call && (event = follow_nested(caller, event, end)) == end)
            break;
        if (has_comm[event->kind]) {
            vec_push(&caller->calls, add_record(exchange, cursor->location, event->time));
            *kept++ = *event;
        } else if (call_effects[event->kind].direction || event_switches_task(event)) {
            follow_one(exchange, caller, batch, event);
        }
    }
    batch->events.count = caller->calls.count;
    if (cursor->ended && caller->call)
        end_call(exchange, caller, caller->last);
}

static bool begin(Exchange *exchange, GError **error)
{
    exchange->routines = view_routines(exchange->view, error);
    if (!exchange->routines)
        return false;
    vec_each (routine, &exchange->routines->all)
        vec_push(&exchange->blocks,
                 routine->work == WORK_MPI || routine->role == OTF2_REGION_ROLE_POINT2POINT);
    vec_push(&exchange->paths, {0, OUTSIDE});
    vec_pad(&exchange->callers, view_location_count(exchange->view));
    exchange->matcher.timeline =
        (Timeline){.view = exchange->view, .sift = sift, .sift_data = exchange};
    matcher_begin(&exchange->matcher);
    return true;
}

static void add_totals(Exchange *exchange, const Table own[2])
{
    for (int side = 0; side < 2; side++) {
        table_each (entry, &own[side]) {
            if (CHANNEL_TO(entry->key) != NO_REF) {
                table_add(&exchange->totals[side], entry->key, entry->value);
            } else if (!table_add(&exchange->attendance[0], entry->key, 1) ||
                       entry->value < table_get(&exchange->attendance[1], entry->key)) {
                table_set(&exchange->attendance[1], entry->key, entry->value);
            }
        }
    }
}

/* Some producers record no receives at all, and their sends must not pile up. */
static bool count_channels(Exchange *exchange, GError **error)
{
    const Index *index = view_index(exchange->view, error);
    const LocationInfo *places = view_layout(exchange->view)->places.at;
    for (Ref process = 0; index && process < exchange->callers.count; process++) {
        Table own[2] = {0};
        if (places[process].process == process)
            process_totals(exchange->view, index, process, own);
        add_totals(exchange, own);
        table_clear(&own[0]);
        table_clear(&own[1]);
    }
    exchange->matcher.totals = exchange->totals;
    return index != NULL;
}

bool exchange_lacks_members(const Exchange *exchange, const Operation *op, size_t members)
{
    return exchange->matcher.totals &&
           (table_get(&exchange->attendance[0], op->channel) < members ||
            table_get(&exchange->attendance[1], op->channel) <= op->index);
}

bool exchange_next(Exchange *exchange, Transfer *transfer, bool *more, GError **error)
{
    MessageMatcher *matcher = &exchange->matcher;
    if (!exchange->routines && !begin(exchange, error))
        return false;
    if (!matcher->totals && matcher->in_flight.count + exchange->held > MANY_WAITING &&
        !count_channels(exchange, error))
        return false;
    while (!(*more = matcher_take(matcher, transfer)) && !matcher->ended) {
        MergedEvent now;
        if (!matcher_step(matcher, &now, error))
            return false;
        if (!now.event)
            continue;
        exchange->now = now.event->time;
        now.ordinal = exchange->callers.at[now.location].calls.at[now.event - now.batch->events.at];
        matcher_feed(matcher, &now, 0);
    }
    return true;
}

void exchange_release(Exchange *exchange, const Operation *op)
{
    if (op->post.kind)
        release_call(exchange, (uint32_t)op->post.ordinal);
    if (op->done.kind && op->done.kind != op->post.kind)
        release_call(exchange, (uint32_t)op->done.ordinal);
}

static void add_open_time(const Exchange *exchange, uint64_t time, Words *times)
{
    if (time < exchange->now)
        vec_push(times, time);
}

static void add_open_refs(const Exchange *exchange, const Operation *op, Words *times)
{
    add_open_time(exchange, op->post.time, times);
    add_open_time(exchange, op->done.time, times);
}

void exchange_open_times(const Exchange *exchange, Words *times)
{
    vec_each (call, &exchange->calls)
        if (call->references)
            add_open_time(exchange, call->start, times);
    vec_each (pairing, &exchange->matcher.pairings)
        for (size_t i = pairing->head; i < pairing->queue.count; i++)
            add_open_refs(exchange, &pairing->queue.at[i], times);
    vec_each (op, &exchange->matcher.waiting)
        if (op->numbered)
            add_open_refs(exchange, op, times);
    vec_sort(times, compare_words);
}

void exchange_clear(Exchange *exchange)
{
    vec_each (caller, &exchange->callers) {
        stack_clear(&caller->stack);
        vec_free(&caller->calls);
    }
    vec_free(&exchange->callers);
    vec_free(&exchange->calls);
    vec_free(&exchange->paths);
    vec_free(&exchange->blocks);
    vec_free(&exchange->unused);
    matcher_clear(&exchange->matcher);
    table_clear(&exchange->path_index);
    for (int i = 0; i < 2; i++) {
        table_clear(&exchange->totals[i]);
        table_clear(&exchange->attendance[i]);
    }
}
