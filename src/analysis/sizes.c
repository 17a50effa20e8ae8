#include "analysis/sizes.h"

#include "analysis/filterable.h"
#include "base/text.h"
#include "codec/encode.h"
#include "trace/walker.h"

#include <math.h>
#include <otf2/otf2.h>

/* The calls of one region on one location. */
typedef struct {
    uint64_t bytes, calls, ended, time;
    uint32_t slot;
} SlotSize;

typedef VEC(SlotSize) SlotSizes;

typedef struct {
    uint32_t slot;
    uint64_t start;
} SizedCall;

typedef struct {
    uint64_t events, bytes, sample_bytes;
    SlotSizes used; /* a location may use few of very many regions */
    CallStack stack;
    uint64_t metrics; /* the bytes of those that wait for their call */
} SizeState;

typedef struct {
    SizeState *state;
    const AnalysisInput *input;
    SlotSize *slots;
    uint64_t metrics, bytes;
} SizeWalk;

static inline SlotSize *charge(SizeState *state, SlotSize *slots, uint32_t slot, uint64_t bytes)
{
    if (UNLIKELY(!slots[slot].bytes))
        vec_push(&state->used, {.slot = slot});
    slots[slot].bytes += bytes;
    return &slots[slot];
}

/* Gives the bytes of the metric records that wait for their call after this event. */
static uint64_t count_other(SizeWalk walk, const SizedCall *top, const Event *event, uint64_t bytes)
{
    SizeState *state = walk.state;
    const Defs *defs = walk.input->view->defs;
    const uint64_t *fields = event_fields(walk.input->records, event);
    if (event->kind == EV_METRIC)
        return walk.metrics +
               (defs_metric_occurrence(defs, fields[METRIC_REF]) != OTF2_METRIC_ASYNCHRONOUS) *
                   bytes;
    if (event->kind == EV_CALLING_CONTEXT_SAMPLE) {
        uint32_t slot = region_slot((Ref)defs_word(defs, SPACE_CONTEXT, fields[0], CONTEXT_REGION));
        /* When its region is removed, a sample moves to the caller; it goes only without one. */
        if (defs_word(defs, SPACE_CONTEXT, fields[0], CONTEXT_PARENT) == NO_REF)
            charge(state, walk.slots, slot, bytes + walk.metrics);
        state->sample_bytes += bytes;
    } else if (event_kinds[event->kind].classes & CLASS_PARAMETER && top->slot != NO_SLOT &&
               (const uint8_t *)top >= state->stack.frames.at + state->stack.base) {
        charge(state, walk.slots, top->slot, bytes);
    }
    return 0;
}

INLINED void count_event(void *data, CallTransition move)
{
    SizeWalk *walk = data;
    SizedCall *top = move.top;
    const Event *event = move.event;
    uint64_t stamped = move.ticks != 0, bytes = stamped * WIRE_TIMESTAMP_SIZE;
    if (!transition_is_event(move)) {
        walk->bytes += bytes;
        return;
    }
    walk->metrics &= stamped - 1;
    bytes += LIKELY(event_is_bare_call(event))
                 ? encoded_call_size(move.slot)
                 : encoded_size(walk->input->view->defs, walk->input->records, event);
    walk->bytes += bytes;
    if (UNLIKELY(!move.direction && move.cause != CALL_STRAY)) {
        walk->metrics = count_other(*walk, top, event, bytes);
        return;
    }
    SlotSize *region = charge(walk->state, walk->slots, move.slot, bytes + walk->metrics);
    uint64_t ends = move.direction < 0;
    region->calls += move.direction > 0;
    region->ended += ends;
    region->time += (move.time - top->start) & -ends;
    walk->metrics = 0;
    if (move.cause == CALL_RECORDED)
        top[1].start = move.time;
}

static bool feed(void *data, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    SizeState *state = data;
    SlotSizes *slots = input->scratch;
    const Batch *batch = input->records;
    vec_pad(slots, defs_count(input->view->defs, SPACE_REGION) + 1);
    if (batch->events.count && !state->stack.has_time) {
        /* The first record has a timestamp too. */
        stack_root(&state->stack, SizedCall);
        state->stack.time = ~batch->events.at->time;
        state->stack.has_time = true;
    }
    SizeWalk walk = {state, input, slots->at, state->metrics, 0};
    walk_calls(&state->stack, SizedCall, batch, count_event, &walk);
    state->metrics = walk.metrics;
    state->events += batch->events.count;
    state->bytes += walk.bytes;
    for (size_t i = 0; input->is_last && i < state->used.count; i++) {
        uint32_t slot = state->used.at[i].slot;
        state->used.at[i] = slots->at[slot];
        state->used.at[i].slot = slot;
        slots->at[slot] = (SlotSize){0};
    }
    return true;
}

static void add_location(Sizes *sizes, const SizeState *state)
{
    vec_each (part, &state->used) {
        RegionSize *sum = &sizes->regions.at[sizes->region_of.at[part->slot]];
        sum->calls += part->calls;
        sum->bytes += part->bytes;
        sum->ended += part->ended;
        sum->time += part->time;
    }
    sizes->events += state->events;
    sizes->bytes += state->bytes;
    sizes->sample_bytes += state->sample_bytes;
    sizes->largest = MAX(sizes->largest, state->bytes);
}

static void add_rank(void *sizes, const RankStates *rank)
{
    for (size_t i = 0; i < rank->count; i++)
        add_location(sizes, (const SizeState *)rank->states + i);
}

static bool begin(void *result, View *view, GError **error G_GNUC_UNUSED)
{
    Sizes *sizes = result;
    const Defs *defs = view->defs;
    g_autoptr(GHashTable) filterables = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) others = g_hash_table_new(g_str_hash, g_str_equal);
    vec_push(&sizes->regions, {.name = "(undefined)"});
    vec_push(&sizes->region_of, 0);
    for (Ref region = 0; region < defs_count(defs, SPACE_REGION); region++) {
        const char *name = defs_name(defs, SPACE_REGION, region);
        bool filterable = region_is_filterable(defs, region);
        GHashTable *known = filterable ? filterables : others;
        size_t index = GPOINTER_TO_SIZE(g_hash_table_lookup(known, name));
        if (!index) {
            index = sizes->regions.count;
            g_hash_table_insert(known, (char *)name, GSIZE_TO_POINTER(index));
            vec_push(&sizes->regions, {.name = name, .filterable = filterable});
        }
        vec_push(&sizes->region_of, (uint32_t)index);
    }
    return true;
}

static void visit_sizes(Visitor *visitor, void *result)
{
    Sizes *sizes = result;
    visit_vec(visitor, &sizes->regions);
    visit_vec(visitor, &sizes->region_of);
}

static void visit_size_state(Visitor *visitor, void *data)
{
    SizeState *state = data;
    visit_vec(visitor, &state->used);
    stack_visit(visitor, &state->stack);
}

static void visit_slots(Visitor *visitor, void *slots)
{
    visit_vec(visitor, (SlotSizes *)slots);
}

const Analysis size_analysis = {
    .size = sizeof(Sizes),
    .visit = visit_sizes,
    .state_size = sizeof(SizeState),
    .visit_state = visit_size_state,
    .scratch_size = sizeof(SlotSizes),
    .visit_scratch = visit_slots,
    .begin = begin,
    .feed = feed,
    .add_rank = add_rank,
};

double size_mean(const RegionSize *region)
{
    return region->ended ? (double)region->time / (double)region->ended : INFINITY;
}

char *sizes_advise_drop(const Sizes *sizes)
{
    enum { LARGE_SHARE = 5 /* one part in so many */ };
    g_autoptr(GString) names = g_string_new(NULL);
    uint64_t bytes = 0;
    bool typable = true;
    for (size_t i = 1; i < sizes->regions.count; i++) {
        const RegionSize *region = &sizes->regions.at[i];
        if (region->filterable || region->bytes <= sizes->bytes / LARGE_SHARE)
            continue;
        g_string_append(names, bytes ? "," : "");
        text_append_plain(names, region->name);
        typable &= g_regex_match_simple("^[A-Za-z0-9_]+\\z", region->name, G_REGEX_RAW, 0);
        bytes += region->bytes;
    }
    uint64_t samples = sizes->sample_bytes;
    bool for_samples = samples >= bytes && samples > sizes->bytes / LARGE_SHARE;
    if (!bytes && !for_samples)
        return NULL;
    g_autofree char *step = for_samples ? g_strdup("dropevents=sample")
                            : typable   ? g_strconcat("drop=", names->str, NULL)
                                        : g_strdup("drop");
    return g_strdup_printf(
        "%s of the bytes belong to %s, which no filter can remove; the step %s can",
        show_percent((double)(for_samples ? samples : bytes), (double)sizes->bytes).text,
        for_samples ? "samples" : names->str, step);
}
