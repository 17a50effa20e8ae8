/*
 * Events, and the batches in which they travel.
 *
 * An event is 16 bytes. A plain Enter or Leave needs no more; any other has a payload among the
 * batch's words: a header, its fields in the order of its schema, then its attributes.
 */
#pragma once

#include "base/visit.h"
#include "trace/event_kinds.h"

enum { BATCH_EVENTS = 1024, MAX_REGIONS = (1 << 24) - 2 };

typedef struct {
    uint64_t time;
    uint32_t kind : 8;
    /* For any record that enters or leaves a call: its region + 1, so that 0 is "undefined". */
    uint32_t slot : 24;
    uint32_t payload; /* where the fields begin in the batch's words; 0 for none */
} Event;

typedef struct {
    uint32_t attribute; /* a Ref */
    uint32_t type;      /* an OTF2_Type */
    uint64_t value;     /* as a FIELD_VALUE */
} __attribute__((may_alias)) Attribute;

/* A zeroed batch is empty. A batch also serves wherever events are kept for a while. */
typedef struct {
    VEC(Event) events;
    Words words;
} Batch;

#define batch_each(event, batch) vec_each (event, &(batch)->events)

static inline bool event_enters(const Event *event)
{
    return event->kind == EV_ENTER || event->kind == EV_CALLING_CONTEXT_ENTER;
}

static inline bool event_leaves(const Event *event)
{
    return event->kind == EV_LEAVE || event->kind == EV_CALLING_CONTEXT_LEAVE;
}

/* An Enter or Leave without attributes. */
static inline bool event_is_bare_call(const Event *event)
{
    return !event->payload && (event->kind | 1) == EV_LEAVE;
}

/* Its first field is then the calling context. */
static inline bool event_has_context(const Event *event)
{
    return event->kind >= EV_CALLING_CONTEXT_ENTER && event->kind <= EV_CALLING_CONTEXT_SAMPLE;
}

/* Is it part of an operation? See pairing.h. */
static inline bool event_is_paired(const Event *event)
{
    return event_kinds[event->kind].role - 1U < ROLE_DONE;
}

static inline Ref event_region(const Event *event)
{
    return (Ref)event->slot - 1;
}

static inline uint32_t region_slot(Ref region)
{
    return region + 1;
}

/* The region of Enter and Leave is in the event itself, so these two kinds have no fields. */
static inline uint64_t *event_fields(const Batch *batch, const Event *event)
{
    return batch->words.at + event->payload;
}

static inline uint32_t event_field_count(const Batch *batch, const Event *event)
{
    return event->payload ? (uint32_t)batch->words.at[event->payload - 1] : 0;
}

static inline uint32_t event_attribute_count(const Batch *batch, const Event *event)
{
    return event->payload ? (uint32_t)(batch->words.at[event->payload - 1] >> 32) : 0;
}

static inline Attribute *event_attributes(const Batch *batch, const Event *event)
{
    return (Attribute *)(event_fields(batch, event) + event_field_count(batch, event));
}

static inline uint64_t payload_header(size_t fields, size_t attributes)
{
    return fields | (uint64_t)attributes << 32;
}

/* Keeps only the event's first `count` attributes. */
void event_truncate_attributes(Batch *batch, Event *event, uint32_t count);

/*
 * These add an event at the end and return it; pointers into the batch lapse.
 * batch_add leaves the values of the fields and attributes to the caller.
 */
Event *batch_add(Batch *batch, EventKind kind, uint64_t time, size_t fields, size_t attributes);
Event *batch_add_fields(Batch *batch, EventKind kind, uint64_t time, const uint64_t *fields,
                        size_t count);
Event *batch_add_call(Batch *batch, EventKind kind, uint64_t time, Ref region);
Event *batch_add_copy(Batch *batch, const Batch *from, const Event *event);
/* Adds the record that ends what `opener` began: a call, or a scope with ROLE_OPEN. */
Event *batch_add_closer(Batch *batch, const Batch *from, const Event *opener, uint64_t time);

/* batch_emit(batch, EV_MPI_SEND, time, peer, comm, tag, bytes) */
#define batch_emit(batch, kind, time, ...)                                                         \
    batch_add_fields(batch, kind, time, (const uint64_t[]){__VA_ARGS__},                           \
                     sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/*
 * Removes the events for which `condition`, 0 or 1, does not hold of `event`, without a branch.
 * A load waits for the stores before it, so two events are judged and loaded before either is
 * stored.
 */
#define batch_keep_if(batch, event, condition)                                                     \
    ({                                                                                             \
        Event *out_ = (batch)->events.at;                                                          \
        const Event *event = out_;                                                                 \
        size_t left_ = (batch)->events.count;                                                      \
        for (; left_ >= 2; left_ -= 2) {                                                           \
            const size_t first_kept_ = (condition);                                                \
            const Event first_ = *event++;                                                         \
            const size_t second_kept_ = (condition);                                               \
            const Event second_ = *event++;                                                        \
            out_[0] = first_;                                                                      \
            out_[first_kept_] = second_;                                                           \
            out_ += first_kept_ + second_kept_;                                                    \
        }                                                                                          \
        if (left_ && (condition))                                                                  \
            *out_++ = *event;                                                                      \
        (batch)->events.count = (size_t)(out_ - (batch)->events.at);                               \
    })

/* Copies the events of `from` into `batch`, before the one at `index`. */
void batch_insert(Batch *batch, size_t index, const Batch *from);
/* Moves the events from `index` on to the end of `to`. */
void batch_move_tail(Batch *batch, size_t index, Batch *to);

static inline void batch_reset(Batch *batch)
{
    batch->events.count = batch->words.count = 0;
}

void batch_visit(Visitor *visitor, Batch *batch);
/* For a batch in a state that is only a work area. */
void batch_visit_scratch(Visitor *visitor, Batch *batch);
void batch_clear(Batch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)
