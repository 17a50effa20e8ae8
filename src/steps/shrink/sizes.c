#include "steps/shrink/sizes.h"

#include "codec/encode.h"
#include "steps/shrink/filterable.h"
#include "trace/cursor.h"
#include "trace/stack.h"

#include <math.h>
#include <otf2/otf2.h>

typedef struct {
    View *view;
    Sizes *sizes;
    Lock lock;
} Survey;

typedef struct {
    uint32_t slot;
    uint64_t start;
} Frame;

/* The count on one location. */
typedef struct {
    const Defs *defs;
    RegionSize *slots;
    Indices used; /* the slots with bytes, since a location may use few of very many */
    CallStack stack;
    uint64_t events, bytes, time;
    uint64_t samples; /* the bytes of those that wait for their call */
} Count;

static inline RegionSize *charge(Count *count, uint32_t slot, uint64_t bytes)
{
    RegionSize *region = &count->slots[slot];
    if (G_UNLIKELY(!region->bytes))
        vec_push(&count->used, slot);
    region->bytes += bytes;
    return region;
}

static inline void count_leave(Count *count, RegionSize *region, const Event *event)
{
    size_t closed = stack_closes(&count->stack, Frame, event->slot);
    if (!closed)
        return;
    count->stack.frames.count -= (closed - 1) * sizeof(Frame);
    region->time += event->time - stack_pop(&count->stack, Frame)->start;
    region->ended++;
}

static void count_other(Count *count, const Batch *batch, const Event *event, uint64_t bytes)
{
    const uint64_t *fields = event_fields(batch, event);
    const Frame *top = stack_top(&count->stack, Frame);
    if (event->kind == EV_METRIC) {
        if (defs_metric_occurrence(count->defs, fields[METRIC_REF]) != OTF2_METRIC_ASYNCHRONOUS)
            count->samples += bytes;
        return;
    }
    if (event->kind == EV_CALLING_CONTEXT_SAMPLE)
        charge(count,
               region_slot((Ref)defs_word(count->defs, SPACE_CONTEXT, fields[0], CONTEXT_REGION)),
               bytes + count->samples);
    else if (event_switches_task(event))
        stack_switch(&count->stack, event_task(batch, event));
    else if (event_kinds[event->kind].classes & CLASS_PARAMETER && top &&
             stack_task_depth(&count->stack, Frame))
        charge(count, top->slot, bytes);
    count->samples = 0;
}

static inline uint64_t record_size(const Defs *defs, const Batch *batch, const Event *event)
{
    uint8_t region[WIRE_SLACK];
    if (event->payload || (event->kind | 1) != EV_LEAVE)
        return encoded_size(defs, batch, event);
    return 1 + (uint64_t)(write_unsigned(region, event_region(event), NO_REF) - region);
}

/* A timestamp that several records share counts for the first of them. */
static bool count_batch(void *data, Batch *batch, GError **error G_GNUC_UNUSED)
{
    Count *count = data;
    batch_each (event, batch) {
        uint64_t bytes = record_size(count->defs, batch, event);
        if (event->time != count->time || !count->bytes) {
            bytes += WIRE_TIMESTAMP_SIZE;
            count->time = event->time;
            count->samples = 0;
        }
        count->bytes += bytes;
        if (event_enters(event)) {
            charge(count, event->slot, bytes + count->samples)->calls++;
            *stack_push(&count->stack, Frame) = (Frame){event->slot, event->time};
        } else if (event_leaves(event)) {
            count_leave(count, charge(count, event->slot, bytes + count->samples), event);
        } else {
            count_other(count, batch, event, bytes);
            continue;
        }
        count->samples = 0;
    }
    count->events += batch->events.count;
    return true;
}

static void add_count(Survey *survey, const Count *count)
{
    Sizes *sizes = survey->sizes;
    HOLD(&survey->lock);
    vec_each (slot, &count->used) {
        const RegionSize *part = &count->slots[*slot];
        RegionSize *sum = &sizes->regions.at[sizes->region_of.at[*slot]];
        sum->calls += part->calls;
        sum->bytes += part->bytes;
        sum->ended += part->ended;
        sum->time += part->time;
    }
    sizes->events += count->events;
    sizes->bytes += count->bytes;
    sizes->largest = MAX(sizes->largest, count->bytes);
}

static bool count_location(void *data, size_t location, GError **error)
{
    Survey *survey = data;
    g_autofree RegionSize *slots = g_new0(RegionSize, survey->sizes->region_of.count);
    Count count = {.defs = survey->view->defs, .slots = slots};
    bool ok = cursor_run(survey->view, (Ref)location, count_batch, &count, error);
    add_count(survey, &count);
    vec_free(&count.used);
    stack_clear(&count.stack);
    return ok;
}

static void list_names(const Defs *defs, Sizes *sizes)
{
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
}

static bool compute_sizes(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Survey survey = {.view = view, .sizes = result};
    list_names(view->defs, result);
    return pool_for("counting bytes", view_location_count(view), count_location, &survey, error);
}

static void clear_sizes(void *result)
{
    Sizes *sizes = result;
    vec_free(&sizes->regions);
    vec_free(&sizes->region_of);
}

const Sizes *view_sizes(View *view, GError **error)
{
    static const Memo memo = {sizeof(Sizes), compute_sizes, clear_sizes};
    return view_memo(view, &memo, error);
}

double size_mean(const RegionSize *region)
{
    return region->ended ? (double)region->time / (double)region->ended : INFINITY;
}

typedef struct {
    View *view;
    atomic_uint_fast64_t bytes;
} Measuring;

typedef struct {
    Encoder encoder;
    uint64_t bytes; /* of the chunks before the encoder's */
} Scratch;

static bool encode_batch(void *data, Batch *batch, GError **error)
{
    Scratch *file = data;
    Encoder *encoder = &file->encoder;
    for (size_t next = 0; (next = encoder_add(encoder, batch, next)) < batch->events.count;) {
        if (!encoder->events)
            return fail(error, ERROR_DAMAGED, "an event is too large for a chunk");
        file->bytes += EVENT_CHUNK_SIZE;
        encoder_begin(encoder, encoder->defs, encoder->start, 0);
    }
    return true;
}

static bool measure_location(void *data, size_t location, GError **error)
{
    Measuring *measuring = data;
    g_autofree uint8_t *chunk = g_malloc(EVENT_CHUNK_SIZE + WIRE_SLACK);
    Scratch file = {0};
    encoder_begin(&file.encoder, measuring->view->defs, chunk, 0);
    if (!cursor_run(measuring->view, (Ref)location, encode_batch, &file, error))
        return false;
    measuring->bytes += file.bytes + encoder_end(&file.encoder, true);
    return true;
}

bool view_measure(View *view, uint64_t *bytes, GError **error)
{
    Measuring measuring = {view, 0};
    bool ok = pool_for("measuring event files", view_location_count(view), measure_location,
                       &measuring, error);
    *bytes = measuring.bytes;
    return ok;
}
