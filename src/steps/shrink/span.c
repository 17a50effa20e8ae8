#include "steps/shrink/span.h"

#include "trace/cursor.h"
#include "trace/stack.h"

typedef struct {
    uint32_t slot;
    uint64_t number; /* 0 for a call of another region */
} NumberedCall;

typedef struct {
    View *view;
    const uint8_t *chosen;
    CallRange range;
    Span *span;
    __int128 latest;
    Lock lock;
} SpanSearch;

/* The search on one location. Its span is open while the latest call that it counted is. */
typedef struct {
    Span span;
    __int128 latest; /* the end of any call that it counted */
    CallStack stack;
    uint64_t time; /* of the event before */
} LocationSpan;

#define OPEN_END ((__int128)UINT64_MAX + 1)

static void enter(const SpanSearch *search, LocationSpan *own_span, const Event *event)
{
    Span *span = &own_span->span;
    bool counts = search->chosen[event->slot] && span->calls < search->range.last;
    *stack_push(&own_span->stack, NumberedCall) =
        (NumberedCall){event->slot, counts ? ++span->calls : 0};
    if (counts && span->calls == search->range.first)
        span->from = event->time;
    if (counts)
        span->to = OPEN_END;
}

static void leave(LocationSpan *own_span, const Batch *batch, const Event *event)
{
    /*
     * A window supplies a bare Leave at its end. Where the real one has more to it, such as
     * attributes or samples, the window must take in its tick.
     */
    bool bare = event->time != own_span->time && !event_attribute_count(batch, event);
    CallStack *stack = &own_span->stack;
    size_t closed = stack->frames.at ? stack_closes(stack, NumberedCall, event->slot) : 0;
    for (; closed; closed--) {
        uint64_t number = stack_pop(stack, NumberedCall)->number;
        if (number)
            own_span->latest = (__int128)event->time + !bare;
        if (number && number == own_span->span.calls)
            own_span->span.to = own_span->latest;
    }
}

static void follow(const SpanSearch *search, LocationSpan *own_span, const Batch *batch)
{
    batch_each (event, batch) {
        if (event_enters(event))
            enter(search, own_span, event);
        else if (event_leaves(event))
            leave(own_span, batch, event);
        else if (event_switches_task(event))
            stack_switch(&own_span->stack, batch, event);
        own_span->time = event->time;
    }
}

static void unite(SpanSearch *search, const LocationSpan *own_span)
{
    const Span *own = &own_span->span;
    Span *span = search->span;
    HOLD(&search->lock);
    span->from = MIN(span->from, own->from);
    span->calls = MAX(span->calls, own->calls);
    if (own->calls == search->range.last)
        span->to = MAX(span->to, own->to);
    if (own->calls >= search->range.first)
        search->latest = MAX(search->latest, MAX(own_span->latest, own->to));
}

static bool search_location(void *data, size_t location, GError **error)
{
    SpanSearch *search = data;
    g_autoptr(Cursor) cursor = cursor_open(search->view, (Ref)location, error);
    g_auto(Batch) batch = {0};
    LocationSpan own_span = {.span.from = OPEN_END};
    bool ok = cursor != NULL;
    while (ok && !cursor->ended &&
           (own_span.span.calls < search->range.last || own_span.span.to == OPEN_END)) {
        ok = cursor_next(cursor, &batch, WANT_ALL, error);
        if (ok)
            follow(search, &own_span, &batch);
    }
    unite(search, &own_span);
    stack_clear(&own_span.stack);
    return ok;
}

bool span_find(View *view, const Bytes *chosen, CallRange range, Span *span, GError **error)
{
    SpanSearch search = {.view = view, .chosen = chosen->at, .range = range, .span = span};
    *span = (Span){.from = OPEN_END};
    if (!pool_for("counting calls", view_location_count(view), search_location, &search, error))
        return false;
    if (span->calls < range.last)
        span->to = search.latest;
    return true;
}
