#include "engine/prefetch.h"

enum {
    FEWEST_BLOCKS = 4, /* of a segment, so that resuming costs little beside it */
    MOST_BLOCKS = 16,
    MOST_IN_ALL = 64, /* blocks, for all readers together */
    SEGMENTS_PER_THREAD = 2,
    FIRST_IN_ORDER = 2, /* blocks that a reader makes itself, as it may want no more */
};

typedef struct Segment {
    const Stream *stream;
    size_t first, end;
    atomic_int references; /* the reader's and the worker's */
    Once made;
    Bytes blocks[MOST_BLOCKS];
} Segment;

static atomic_size_t blocks_in_all;

static void segment_unref(Segment *segment)
{
    if (--segment->references)
        return;
    for (size_t i = 0; i < MOST_BLOCKS; i++)
        vec_free(&segment->blocks[i]);
    blocks_in_all -= segment->end - segment->first;
    once_clear(&segment->made);
    view_unref(segment->stream->target.view);
    g_free(segment);
}

static bool make_segment(void *data, GError **error)
{
    Segment *segment = data;
    const Stream *stream = segment->stream;
    g_auto(Run) run;
    bool ok = run_resume(&run, &stream->target, stream_checkpoint(stream, segment->first), error);
    while (ok && run.block < segment->end)
        ok = stream_remake_block(stream, &run, &segment->blocks[run.block - segment->first], error);
    return ok;
}

static void make_if_wanted(void *data)
{
    Segment *segment = data;
    g_autoptr(GError) error = NULL; /* the reader will meet it itself */
    if (segment->references > 1 && once_is_idle(&segment->made))
        once_run(&segment->made, make_segment, segment, &error);
    segment_unref(segment);
}

/* NULL if no segment begins at this block, or if there is no need or no room for it. */
static Segment *start_segment(const Stream *stream, size_t first)
{
    size_t next = vec_bisect(&stream->checkpoints, later, later->block < first + FEWEST_BLOCKS);
    size_t end =
        next < stream->checkpoints.count ? stream->checkpoints.at[next].block : stream->ends.count;
    if (first == end || stream_checkpoint(stream, first)->block != first ||
        end - first > MOST_BLOCKS || blocks_in_all + end - first > MOST_IN_ALL ||
        cache_has(stream_block_key(stream, first)))
        return NULL;
    blocks_in_all += end - first;
    Segment *segment = g_new(Segment, 1);
    *segment = (Segment){stream, first, end, .references = 2};
    view_ref(stream->target.view);
    pool_background(make_if_wanted, segment);
    return segment;
}

static void start_segments(Prefetch *prefetch, const Stream *stream, size_t block)
{
    while (prefetch->segments.count < (size_t)SEGMENTS_PER_THREAD * pool_threads()) {
        size_t first = prefetch->segments.count ? (*vec_last(&prefetch->segments))->end : block;
        Segment *segment = start_segment(stream, first);
        if (!segment)
            return;
        vec_push(&prefetch->segments, segment);
    }
}

bool prefetch_take(Prefetch *prefetch, const Stream *stream, size_t block, Bytes *bytes)
{
    prefetch->in_order = block == prefetch->expected ? prefetch->in_order + 1 : 0;
    prefetch->expected = block + 1;
    while (prefetch->segments.count &&
           (block < prefetch->segments.at[0]->first || block >= prefetch->segments.at[0]->end)) {
        segment_unref(prefetch->segments.at[0]);
        vec_remove(&prefetch->segments, 0, 1);
    }
    if (prefetch->in_order > FIRST_IN_ORDER && pool_threads() > 1)
        start_segments(prefetch, stream, block);
    if (!prefetch->segments.count)
        return false;

    Segment *segment = prefetch->segments.at[0];
    Bytes *made = &segment->blocks[block - segment->first];
    g_autoptr(GError) error = NULL; /* the caller will meet it itself */
    if (!once_run(&segment->made, make_segment, segment, &error) || !made->count)
        return false;
    vec_free(bytes);
    *bytes = *made;
    *made = (Bytes){0};
    return true;
}

void prefetch_clear(Prefetch *prefetch)
{
    vec_each (segment, &prefetch->segments)
        segment_unref(*segment);
    vec_free(&prefetch->segments);
}
