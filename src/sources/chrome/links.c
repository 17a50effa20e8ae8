/* Events that an id ties together: asynchronous slices, and flows. */
#include "sources/chrome/chrome.h"

/* An end looks this far for the begin of its name, so that a wrong name cannot cost much. */
enum { SEARCH_DEPTH = 256 };

typedef struct {
    Slice slice;
    Lane *lane;
    Ref process;
    uint32_t parent; /* the innermost one of its id that was open at its start, + 1 */
    uint32_t below;  /* the same among those that are open still */
} SliceSpan;

typedef VEC(SliceSpan) SliceSpans;

static int compare_times(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return ORDER(((const Link *)a)->time, ((const Link *)b)->time);
}

/* Ends the innermost open span of the link's name, or else of any name. Gives the new `top`. */
static uint32_t end_span(Collection *collection, SliceSpans *spans, uint32_t top, const Link *link)
{
    uint32_t *place = &top;
    uint32_t *next = &top;
    for (size_t depth = 0; *next && link->slot && depth < SEARCH_DEPTH; depth++) {
        if (spans->at[*next - 1].slice.slot == link->slot) {
            place = next;
            break;
        }
        next = &spans->at[*next - 1].below;
    }
    SliceSpan *span = &spans->at[*place - 1];
    span->slice.end = link->time;
    span->slice.attributes =
        attributes_join(collection->attributes, span->slice.attributes, link->attributes);
    *place = span->below;
    return top;
}

static void pair_spans(Collection *collection, SliceSpans *spans)
{
    g_auto(Table) innermost = {0};
    vec_sort_stably(&collection->asynchronous, compare_times);
    (void)vec_reserve(spans, collection->asynchronous.count / 2);
    vec_each (link, &collection->asynchronous) {
        uint32_t top = (uint32_t)table_get(&innermost, link->key);
        if (link->phase != 'e') {
            int64_t end = link->phase == 'b' ? UNFINISHED : link->time;
            vec_push(spans, {{link->time, end, link->slot, 0, link->attributes},
                             NULL,
                             collection->threads.at[link->thread].process,
                             top,
                             top});
            if (link->phase == 'b')
                table_set(&innermost, link->key, spans->count);
        } else if (top) {
            table_set(&innermost, link->key, end_span(collection, spans, top, link));
        } else {
            collection->remarks[REMARK_UNBEGUN]++;
        }
    }
    vec_free(&collection->asynchronous);
}

static void place_spans(Collection *collection, SliceSpans *spans)
{
    vec_each (span, spans) {
        collection->remarks[REMARK_UNENDED] += span->slice.end == UNFINISHED;
        span->slice.end = MIN(span->slice.end, collection->last);
        const SliceSpan *parent = span->parent ? &spans->at[span->parent - 1] : NULL;
        span->lane = lanes_place(&collection->processes.at[span->process].asynchronous,
                                 parent && parent->process == span->process ? parent->lane : NULL,
                                 &span->slice);
    }
}

typedef struct {
    const Link *from, *to;
    uint32_t tag;
} Arrow;

typedef VEC(Arrow) Arrows;

static int compare_flows(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const Link *x = a, *y = b;
    return key_equal(x->key, y->key) ? ORDER(x->time, y->time) : key_compare(x->key, y->key);
}

/* An id that is used once starts with its "s" and ends with its "f", whatever the clocks say. */
static int compare_phases(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    static const char order[] = "stf";
    return ORDER(strchr(order, ((const Link *)a)->phase), strchr(order, ((const Link *)b)->phase));
}

/* Takes the links of one id, and gives how many of them are the end of no arrow. */
static size_t chain(Link *links, size_t count, Arrows *arrows)
{
    size_t starts = 0, used = 0;
    for (size_t i = 0; i < count; i++)
        starts += links[i].phase == 's';
    if (starts == 1)
        sort_stably(links, count, sizeof *links, compare_phases);
    const Link *from = NULL;
    bool from_is_used = false;
    for (const Link *link = links; link < links + count; link++) {
        bool arrives = from && link->phase != 's';
        if (arrives) {
            vec_push(arrows, {from, link, 0});
            used += from_is_used ? 1 : 2;
        }
        /* One start may have several ends, as when a graph of kernels is launched. */
        if (link->phase != 'f')
            from = link;
        from_is_used = arrives;
    }
    return count - used;
}

static int compare_departures(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return ORDER(((const Arrow *)a)->from->time, ((const Arrow *)b)->from->time);
}

/* Messages of one tag pair in their order, so an arrow that overtakes or ties takes a new tag. */
static void send_messages(Collection *collection, Arrows *arrows)
{
    g_auto(Table) latest = {0};
    vec_sort_stably(arrows, compare_departures);
    vec_each (arrow, arrows) {
        Thread *sender = &collection->threads.at[arrow->from->thread];
        Thread *receiver = &collection->threads.at[arrow->to->thread];
        uint64_t known = table_set(&latest, (Key){sender->process, receiver->process},
                                   (uint64_t)(arrow - arrows->at) + 1);
        if (known) {
            const Arrow *before = &arrows->at[known - 1];
            arrow->tag = before->tag + (before->from->time >= arrow->from->time ||
                                        before->to->time >= arrow->to->time);
        }
        uint64_t bytes = arrow->from->bytes;
        vec_push(&sender->messages, {arrow->from->time, bytes, arrow->to->thread, arrow->tag, 0});
        vec_push(&receiver->messages, {arrow->to->time, bytes, arrow->from->thread, arrow->tag, 1});
    }
}

static void resolve_flows(Collection *collection)
{
    Links *flows = &collection->flows;
    auto_vec Arrows arrows = {0};
    vec_sort_stably(flows, compare_flows);
    for (size_t first = 0, end = 0; first < flows->count; first = end) {
        while (end < flows->count && key_equal(flows->at[end].key, flows->at[first].key))
            end++;
        collection->remarks[REMARK_LONE_FLOW] += chain(flows->at + first, end - first, &arrows);
    }
    send_messages(collection, &arrows);
    vec_free(flows);
}

void links_resolve(Collection *collection)
{
    SliceSpans spans = {0};
    pair_spans(collection, &spans);
    place_spans(collection, &spans);
    vec_free(&spans);
    resolve_flows(collection);
}
