#include "steps/shrink/sizes.h"

#include "base/text.h"
#include "codec/encode.h"
#include "steps/shrink/filterable.h"
#include "trace/cursor.h"

#include <math.h>
#include <otf2/otf2.h>

static inline RegionSize *charge(SizeCount *count, uint32_t slot, uint64_t bytes)
{
    RegionSize *region = &count->slots.at[slot];
    if (G_UNLIKELY(!region->bytes))
        vec_push(&count->used, slot);
    region->bytes += bytes;
    return region;
}

/* Gives the bytes of the metric records that wait for their call after this event. */
static uint64_t count_other(SizeCount *count, const Defs *defs, const Batch *batch,
                            const Event *event, uint64_t bytes, uint64_t metrics)
{
    const uint64_t *fields = event_fields(batch, event);
    Ends *ends = &count->own.ends;
    if (event->kind == EV_METRIC)
        return metrics +
               (defs_metric_occurrence(defs, fields[METRIC_REF]) != OTF2_METRIC_ASYNCHRONOUS) *
                   bytes;
    if (event_enters(event) || event_leaves(event)) {
        charge(count, event->slot, bytes + metrics)->calls += event_enters(event);
    } else if (event->kind == EV_CALLING_CONTEXT_SAMPLE) {
        uint32_t slot = region_slot((Ref)defs_word(defs, SPACE_CONTEXT, fields[0], CONTEXT_REGION));
        charge(count, slot, bytes + metrics);
        table_add(&count->own.samples, (Key){slot, 0}, 1);
    } else if (event_kinds[event->kind].classes & CLASS_PARAMETER) {
        ends_follow(ends, batch, count->followed, event);
        count->followed = event;
        if (ends_running(ends) != NO_SLOT)
            charge(count, ends_running(ends), bytes);
    }
    return 0;
}

/* As encoded_size, for an Enter or Leave without attributes. */
static inline uint64_t call_size(const Event *event)
{
    Ref region = event->slot ? event_region(event) : 0;
    return 2 + (region > 0) + (region > 0xff) + (region > 0xffff);
}

static void count_bytes(SizeCount *count, const Defs *defs, const Batch *batch)
{
    uint64_t time = count->own.time, metrics = count->own.metrics;
    const Event *end = batch->events.at + batch->events.count;
    for (const Event *event = batch->events.at; event < end; event++) {
        EventKind kind = event->kind;
        uint64_t stamped = event->time != time, bytes = stamped * WIRE_TIMESTAMP_SIZE;
        time = event->time;
        metrics &= stamped - 1;
        if (G_LIKELY(!event->payload && (kind | 1) == EV_LEAVE)) {
            bytes += call_size(event);
            charge(count, event->slot, bytes + metrics)->calls += kind == EV_ENTER;
            metrics = 0;
        } else {
            bytes += encoded_size(defs, batch, event);
            metrics = count_other(count, defs, batch, event, bytes, metrics);
        }
        count->own.kinds[kind].events++;
        count->own.kinds[kind].bytes += bytes;
    }
    count->own.time = time;
    count->own.metrics = metrics;
}

void sizes_count(SizeCount *count, const Defs *defs, const Batch *batch)
{
    Ends *ends = &count->own.ends;
    if (!batch->events.count)
        return;
    if (!count->own.started)
        count->own.time = ~batch->events.at[0].time;
    count->own.started = true;
    if (!count->slots.at) /* not vec_pad, which would touch pages that may never be needed */
        count->slots.at = g_new0(RegionSize, defs_count(defs, SPACE_REGION) + 1);
    count->followed = batch->events.at;
    count_bytes(count, defs, batch);
    ends_follow(ends, batch, count->followed, batch->events.at + batch->events.count);
    vec_each (call, &ends->calls) {
        count->slots.at[call->slot].time += call->duration;
        count->slots.at[call->slot].ended++;
    }
    ends->calls.count = 0;
}

static void visit_own(Visitor *visitor, void *state)
{
    LocationCount *own = state;
    table_visit(visitor, &own->samples);
    ends_visit(visitor, &own->ends);
}

void sizes_add(Sizes *sizes, SizeCount *count)
{
    vec_each (slot, &count->used) {
        RegionSize *part = &count->slots.at[*slot];
        RegionSize *sum = &sizes->regions.at[sizes->region_of.at[*slot]];
        sum->calls += part->calls;
        sum->bytes += part->bytes;
        sum->ended += part->ended;
        sum->time += part->time;
        *part = (RegionSize){0};
    }
    count->used.count = 0;
    uint64_t bytes = 0;
    for (EventKind kind = 0; kind < EV_LIMIT; kind++) {
        const KindSize *part = &count->own.kinds[kind];
        sizes->kinds[kind].events += part->events;
        sizes->kinds[kind].bytes += part->bytes;
        sizes->events += part->events;
        bytes += part->bytes;
    }
    sizes->bytes += bytes;
    sizes->largest = MAX(sizes->largest, bytes);
    table_each (entry, &count->own.samples)
        table_add(&sizes->samples, entry->key, entry->value);
    state_clear(&count->own, sizeof count->own, visit_own);
}

void size_count_visit(Visitor *visitor, void *state)
{
    SizeCount *count = state;
    visit_own(visitor, &count->own);
    visit_vec(visitor, &count->slots);
    visit_vec(visitor, &count->used);
}

void sizes_begin(Sizes *sizes, const Defs *defs)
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

void sizes_visit(Visitor *visitor, void *result)
{
    Sizes *sizes = result;
    table_visit(visitor, &sizes->samples);
    visit_vec(visitor, &sizes->regions);
    visit_vec(visitor, &sizes->region_of);
}

typedef struct {
    View *view;
    Sizes *sizes;
    Lock lock;
} SizeSurvey;

static bool count_location(void *data, size_t location, GError **error)
{
    SizeSurvey *survey = data;
    g_autoptr(Cursor) cursor = cursor_open(survey->view, (Ref)location, error);
    g_auto(Batch) batch = {0};
    SizeCount count = {0};
    bool ok = cursor != NULL;
    while (ok && !cursor->ended && (ok = cursor_next(cursor, &batch, WANT_ALL, error)))
        sizes_count(&count, survey->view->defs, &batch);
    HOLD(&survey->lock);
    sizes_add(survey->sizes, &count);
    state_clear(&count, sizeof count, size_count_visit);
    return ok;
}

static bool compute_sizes(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    SizeSurvey survey = {.view = view, .sizes = result};
    sizes_begin(result, view->defs);
    return pool_for("counting bytes", view_location_count(view), count_location, &survey, error);
}

static void clear_sizes(void *result)
{
    state_clear(result, sizeof(Sizes), sizes_visit);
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
    if (!bytes)
        return NULL;
    return g_strdup_printf(
        "%s of the bytes belong to %s, which no filter can remove; the step drop%s%s can",
        show_percent((double)bytes, (double)sizes->bytes).text, names->str, typable ? "=" : "",
        typable ? names->str : "");
}

typedef struct {
    View *view;
    atomic_uint_fast64_t bytes;
} SizeMeasurement;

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
    SizeMeasurement *measuring = data;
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
    SizeMeasurement measuring = {view, 0};
    bool ok = pool_for("measuring event files", view_location_count(view), measure_location,
                       &measuring, error);
    *bytes = measuring.bytes;
    return ok;
}
