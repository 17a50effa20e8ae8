/* Events that an id ties together: asynchronous slices, and flows. */
#include "sources/chrome/collection.h"
#include "trace/devices.h"

#include <otf2/otf2.h>

/* An end looks this far for the begin of its name, so that a wrong name cannot cost much. */
enum { SEARCH_DEPTH = 256 };

typedef struct {
    Slice slice;
    uint32_t lane;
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
        attributes_join(&collection->attributes, span->slice.attributes, link->attributes);
    *place = span->below;
    return top;
}

static void pair_spans(Collection *collection, SliceSpans *spans)
{
    g_auto(Table) innermost = {0};
    g_auto(Table) beginners = {0}; /* a key without its process -> the last to use it + 1 */
    vec_sort_stably(&collection->asynchronous, compare_times);
    (void)vec_reserve(spans, collection->asynchronous.count / 2);
    vec_each (link, &collection->asynchronous) {
        Key anywhere = {link->key.a | NO_REF, link->key.b};
        uint32_t top = (uint32_t)table_get(&innermost, link->key);
        /* Processes use the same ids for spans of their own, yet one may end another's. */
        if (link->phase == 'b' && !link->is_local) {
            table_set(&beginners, anywhere, link->key.a + 1);
        } else if (link->phase == 'e' && !link->is_local && !top) {
            link->key.a = table_get(&beginners, anywhere) - 1;
            top = (uint32_t)table_get(&innermost, link->key);
        }
        if (link->phase != 'e') {
            int64_t end = link->phase == 'b' ? UNFINISHED : link->time;
            vec_push(spans, {{link->time, end, link->slot, 0, link->attributes},
                             NO_LANE,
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
    auto_vec VEC(SliceLanes) lanes = {0}; /* by process */
    vec_pad(&lanes, collection->processes.count);
    vec_each (span, spans) {
        collection->remarks[REMARK_UNENDED] += span->slice.end == UNFINISHED;
        span->slice.end = MIN(span->slice.end, collection->last);
        const SliceSpan *parent = span->parent ? &spans->at[span->parent - 1] : NULL;
        span->lane = slice_lanes_add(
            &lanes.at[span->process],
            parent && parent->process == span->process ? parent->lane : NO_LANE, &span->slice);
    }
    for (Ref process = 0; process < lanes.count; process++)
        slice_lanes_finish(&lanes.at[process], collection,
                           (Thread){NO_NAMING, process, NO_REF, .kind = THREAD_ASYNCHRONOUS,
                                    .is_stream = collection->processes.at[process].is_device});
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
        vec_push(&sender->points, {arrow->from->time, bytes, .other = arrow->to->thread, NO_REF,
                                   arrow->tag, EV_MPI_SEND});
        vec_push(&receiver->points, {arrow->to->time, bytes, .other = arrow->from->thread, NO_REF,
                                     arrow->tag, EV_MPI_RECV});
    }
}

/* The innermost slice of a thread around a time, or NULL. */
static Slice *slice_around(const Thread *thread, int64_t time)
{
    size_t after = vec_bisect(&thread->slices, slice, slice->start <= time);
    for (size_t depth = 1; depth <= MIN(after, SEARCH_DEPTH); depth++)
        if (thread->slices.at[after - depth].end >= time)
            return &thread->slices.at[after - depth];
    return NULL;
}

/* Gives both ends the correlation that the launch has, or else a new one. */
static void tie_launch(Collection *collection, const Arrow *arrow, Ref attribute, uint64_t *unused)
{
    const Thread *host = &collection->threads.at[arrow->from->thread];
    const Thread *stream = &collection->threads.at[arrow->to->thread];
    Process *device = &collection->processes.at[stream->process];
    if (device->host == NO_REF)
        device->host = host->process;
    Slice *launch = slice_around(host, arrow->from->time);
    Slice *work = slice_around(stream, arrow->to->time);
    uint64_t correlation;
    if (!launch || !work || attributes_get(&collection->attributes, work, attribute, &correlation))
        return;
    if (!attributes_get(&collection->attributes, launch, attribute, &correlation))
        attributes_add(&collection->attributes, launch, EV_ENTER, attribute,
                       correlation = (*unused)++);
    attributes_add(&collection->attributes, work, EV_ENTER, attribute, correlation);
}

/* An arrow from a CPU thread to a stream is no message. */
static void take_launches(Collection *collection, Arrows *arrows)
{
    const Thread *threads = collection->threads.at;
    Ref attribute = attribute_named(collection, CORRELATION_NAME, OTF2_TYPE_UINT64, false);
    /* Above those of CUPTI, which has 32 bits. */
    uint64_t unused = attribute == NO_REF ? 1 : UINT64_C(1) << 32;
    size_t kept = 0;
    vec_each (arrow, arrows) {
        if (threads[arrow->from->thread].is_stream || !threads[arrow->to->thread].is_stream) {
            arrows->at[kept++] = *arrow;
            continue;
        }
        if (attribute == NO_REF)
            attribute = attribute_find(collection, defs_intern(collection->defs, CORRELATION_NAME),
                                       OTF2_TYPE_UINT64, false);
        tie_launch(collection, arrow, attribute, &unused);
    }
    arrows->count = kept;
}

static void bind_to_next_slice(const Collection *collection, Link *end)
{
    const Slices *slices = &collection->threads.at[end->thread].slices;
    size_t next = vec_bisect(slices, slice, slice->start < end->time);
    if (next < slices->count)
        end->time = slices->at[next].start;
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
    vec_each (flow, flows)
        if (flow->binds_next)
            bind_to_next_slice(collection, flow);
    take_launches(collection, &arrows);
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
