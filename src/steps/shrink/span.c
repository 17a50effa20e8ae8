#include "steps/shrink/span.h"

#include "trace/cursor.h"
#include "trace/walker.h"

typedef struct {
    uint32_t slot;
    uint64_t number; /* 0 for a call of another region */
    uint64_t start;
} NumberedCall;

typedef struct {
    View *view;
    const uint8_t *chosen;
    CallRange range;
    Span *span;
    __int128 latest;
    Key slowest; /* a length, and the complement of that call's number */
    Lock lock;
} SpanSearch;

/* The search on one location. Its span is open while the latest call that it counted is. */
typedef struct {
    Span span;
    __int128 latest; /* the end of any call that it counted */
    CallStack stack;
    Key slowest;
    const SpanSearch *search;
    const Batch *batch;
} LocationSpan;

#define OPEN_END ((__int128)UINT64_MAX + 1)

static void enter(LocationSpan *own_span, NumberedCall *call, uint64_t time)
{
    const SpanSearch *search = own_span->search;
    Span *span = &own_span->span;
    bool counts = search->chosen[call->slot] && span->calls < search->range.last;
    call->number = counts ? ++span->calls : 0;
    call->start = time;
    if (counts && span->calls == search->range.first)
        span->from = time;
    if (counts)
        span->to = OPEN_END;
}

static void time_call(LocationSpan *own_span, const NumberedCall *call, uint64_t end)
{
    Key length = {end - call->start, ~call->number};
    if (call->number && key_compare(length, own_span->slowest) > 0)
        own_span->slowest = length;
}

INLINED void number_call(void *data, CallTransition move)
{
    LocationSpan *own_span = data;
    NumberedCall *top = move.top;
    if (move.direction > 0 && move.cause == CALL_RECORDED)
        enter(own_span, top + 1, move.time);
    if (move.direction >= 0 || move.cause == CALL_SUSPENDED || !top->number)
        return;
    /*
     * A window supplies a bare Leave at its end. Where the real one has more to it, such as
     * attributes or samples, the window must take in its tick.
     */
    bool bare = move.ticks && !event_attribute_count(own_span->batch, move.event);
    own_span->latest = (__int128)move.time + !bare;
    time_call(own_span, top, move.time);
    if (top->number == own_span->span.calls)
        own_span->span.to = own_span->latest;
}

static void unite(SpanSearch *search, const LocationSpan *own_span)
{
    const Span *own = &own_span->span;
    Span *span = search->span;
    HOLD(&search->lock);
    if (key_compare(own_span->slowest, search->slowest) > 0)
        search->slowest = own_span->slowest;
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
    LocationSpan own_span = {.span.from = OPEN_END, .search = search, .batch = &batch};
    bool ok = cursor != NULL;
    while (ok && !cursor->ended &&
           (own_span.span.calls < search->range.last || own_span.span.to == OPEN_END)) {
        ok = cursor_next(cursor, &batch, WANT_ALL, error);
        if (ok)
            walk_calls(&own_span.stack, NumberedCall, &batch, number_call, &own_span);
    }
    /* The call in which a run hung or crashed is never left. */
    for (size_t depth = stack_depth(&own_span.stack, NumberedCall); depth; depth--)
        time_call(&own_span, stack_at(&own_span.stack, NumberedCall, depth), own_span.stack.time);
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

bool span_find_slowest(View *view, const Bytes *chosen, CallRange *range, GError **error)
{
    Span span = {0};
    SpanSearch search = {
        .view = view, .chosen = chosen->at, .range = {1, UINT64_MAX}, .span = &span};
    bool ok = pool_for("timing calls", view_location_count(view), search_location, &search, error);
    range->first = range->last = search.slowest.b ? ~search.slowest.b : 1;
    return ok;
}
