#include "comm/delay_order.h"

/*
 * A master that serves many workers has intervals that overlap many times. To keep the cost linear,
 * there are limits on the states that are searched for a synchronization, and on how often a log
 * is read. They are wider in small traces. Past them, an interval begins later.
 */
enum {
    LEAST_SEARCH = 64,
    ALL_SEARCHES = 1 << 26,
    LEAST_READS = 8,
    ALL_READS = 1 << 20,
    FREE_BLOCKS = 2,
};

Inherited delay_location_take(DelayLocation *own)
{
    Inherited inherited = own->pending.count ? own->pending.at[0] : (Inherited){0};
    if (own->pending.count)
        vec_remove(&own->pending, 0, 1);
    own->left--;
    return inherited;
}

/* Drops the states of no length from `time` on. */
static void catch_up(DelayOrder *order, Ref location, uint64_t time)
{
    DelayLocation *own = &order->locations.at[location];
    const WaitState *states = wait_states_of(order->states, location);
    while (own->left && states[own->left - 1].from >= time)
        delay_location_take(own);
}

/* Moves to the state before that has a length. */
static bool step_back(const WaitStates *states, NextState *next)
{
    const WaitState *own = wait_states_of(states, next->location);
    while (next->index--)
        if ((next->to = own[next->index].to) > own[next->index].from)
            return true;
    return false;
}

static int compare_next(const void *a, const void *b)
{
    const NextState *x = a, *y = b;
    return key_compare((Key){y->to, x->location}, (Key){x->to, y->location});
}

static void advance_heap(DelayOrder *order)
{
    NextState *at = order->heap.at, moved = *at;
    if (!step_back(order->states, &moved))
        moved = at[--order->heap.count];
    size_t hole = 0;
    for (size_t child; (child = 2 * hole + 1) < order->heap.count; hole = child) {
        child += child + 1 < order->heap.count && at[child + 1].to > at[child].to;
        if (at[child].to <= moved.to)
            break;
        at[hole] = at[child];
    }
    at[hole] = moved;
}

/* A state comes before that of its source which ends in the same tick. A cycle is cut anywhere. */
static void find_depth(DelayOrder *order, uint32_t place)
{
    DelayedState *batch = order->batch.at;
    for (; place && !batch[place - 1].depth;
         place = order->locations.at[batch[place - 1].source].in_batch) {
        batch[place - 1].depth = 1;
        vec_push(&order->chain, place - 1);
    }
    for (uint32_t depth = place ? batch[place - 1].depth : 0; order->chain.count;)
        batch[order->chain.at[--order->chain.count]].depth = ++depth;
}

static int compare_delayed(const void *a, const void *b)
{
    const DelayedState *x = a, *y = b;
    int order = key_compare((Key){y->depth, x->source}, (Key){x->depth, y->source});
    return order ? order : key_compare((Key){x->since, x->location}, (Key){y->since, y->location});
}

/* Intervals. */

static bool is_member(const DelayOrder *order, uint32_t group, Ref location)
{
    const CommModel *model = order->states->model;
    return group != NO_REF && (model->groups.at[group].size == model->locations.count ||
                               table_get(&model->places, (Key){group, location}));
}

/* Moves the start of an interval to where `location` was last in step with `other`, if later. */
static void find_synchronization(const DelayOrder *order, DelayedState *delayed, Ref location,
                                 Ref other)
{
    const WaitState *states = wait_states_of(order->states, location);
    size_t index = order->locations.at[location].left, searched = 0;
    while (index-- && states[index].to > delayed->since) {
        const WaitState *state = &states[index];
        bool gives_up = ++searched > order->most_searched;
        if (gives_up || (state->to <= delayed->state->from &&
                         (state->source == other || is_member(order, state->group, other)))) {
            delayed->since = state->to;
            delayed->is_estimated = gives_up;
        }
    }
}

uint64_t delay_order_limit_reading(DelayOrder *order, Ref location, uint64_t since, uint64_t until)
{
    const CallLog *log = &order->states->logs->locations.at[location];
    DelayLocation *own = &order->locations.at[location];
    size_t last = own->block = call_log_block_near(log, MAX(until - 1, since), own->block);
    size_t first = call_log_block_near(log, since, last);
    call_log_fetch_earlier(log, first);
    if (last - first <= FREE_BLOCKS)
        return since;
    own->last_block = MAX(own->last_block, last);
    if (own->blocks_read + (last - first) > order->most_reads * (own->last_block - first))
        return log->blocks.at[last - FREE_BLOCKS].time;
    own->blocks_read += last - first;
    return since;
}

static void find_interval(DelayOrder *order, DelayedState *delayed)
{
    const WaitState *state = delayed->state;
    const LocationInfo *places = order->states->layout->places.at;
    if (state->source == NO_REF) {
        delayed->since = state->from;
        return;
    }
    bool follows_init = places[delayed->location].rank != places[state->source].rank &&
                        state->from >= order->states->init_time;
    delayed->since = follows_init ? order->states->init_time : order->states->start;
    /* An idle location has done nothing that its source's work could be set against. */
    if (state->kind != STATE_WAITING)
        delayed->since = state->from;
    find_synchronization(order, delayed, delayed->location, state->source);
    find_synchronization(order, delayed, state->source, delayed->location);
    uint64_t since =
        delay_order_limit_reading(order, delayed->location, delayed->since, state->from);
    delayed->is_estimated |= since > delayed->since;
    delayed->since = since;
}

void delay_order_next_batch(DelayOrder *order)
{
    uint64_t time = order->heap.at->to;
    order->batch.count = 0;
    for (; order->heap.count && order->heap.at->to == time; advance_heap(order)) {
        Ref location = order->heap.at->location;
        const WaitState *state = wait_states_of(order->states, location) + order->heap.at->index;
        Ref source = state->source == NO_REF ? location : state->source;
        catch_up(order, location, time);
        catch_up(order, source, time);
        vec_push(&order->batch, {state, location, .source = source});
        order->locations.at[location].in_batch = (uint32_t)order->batch.count;
    }
    for (uint32_t place = 1; place <= order->batch.count; place++) {
        find_depth(order, place);
        find_interval(order, &order->batch.at[place - 1]);
    }
    vec_each (delayed, &order->batch)
        order->locations.at[delayed->location].in_batch = 0;
    vec_sort(&order->batch, compare_delayed);
}

void delay_order_begin(DelayOrder *order, const WaitStates *states, uint64_t end)
{
    order->states = states;
    order->most_searched = MAX(LEAST_SEARCH, ALL_SEARCHES / (states->count + 1));
    order->most_reads = MAX(LEAST_READS, ALL_READS / (states->logs->blocks + 1));
    for (Ref location = 0; location < states->locations.count; location++) {
        NextState next = {0, wait_states_seek(states, location, end), location};
        vec_push(&order->locations, {.left = next.index});
        if (step_back(states, &next))
            vec_push(&order->heap, next);
    }
    vec_sort(&order->heap, compare_next);
}

void delay_order_clear(DelayOrder *order)
{
    vec_each (location, &order->locations)
        vec_free(&location->pending);
    vec_free(&order->locations);
    vec_free(&order->heap);
    vec_free(&order->batch);
    vec_free(&order->chain);
}
