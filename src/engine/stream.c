#include "engine/stream.h"

#include "base/memory.h"
#include "engine/budget.h"

/* Checkpoints take at most a 256th of the file, and their number hardly grows with its size. */
enum { TINY = 128, BYTES_PER_SAVED_BYTE = 256, CHECKPOINTS_PER_DOUBLING = 1024 };

static void forget_pass(Stream *stream)
{
    for (size_t block = 0; block < stream->ends.count; block++)
        cache_remove(stream_block_key(stream, block));
    vec_each (checkpoint, &stream->checkpoints) {
        memory_count(MEMORY_CHECKPOINTS, -(int64_t)checkpoint->saved.room);
        vec_free(&checkpoint->saved);
    }
    vec_free(&stream->checkpoints);
    vec_free(&stream->ends);
    vec_free(&stream->tiny);
}

static bool make_block(Run *run, Bytes *block, Offer *offer, GError **error)
{
    int64_t began = g_get_monotonic_time();
    if (!run_next(run, block, error))
        return false;
    *offer = (Offer){run->target->view, block->at, block->count, run->target->class->filter,
                     g_get_monotonic_time() - began};
    return true;
}

static void offer_block(const Stream *stream, size_t number, const Offer *offer)
{
    if (number || offer->size > TINY)
        cache_put(stream_block_key(stream, number), offer);
    budget_enforce_soon();
}

bool stream_remake_block(const Stream *stream, Run *run, Bytes *block, GError **error)
{
    size_t number = run->block;
    Offer offer;
    if (!make_block(run, block, &offer, error))
        return false;
    if (block->count != stream->ends.at[number] - (number ? stream->ends.at[number - 1] : 0) ||
        run->ended != (run->block == stream->ends.count))
        return fail(error, ERROR_CHANGED, "%s: a step gave other events than it did the first time",
                    stream->target.class->name);
    offer_block(stream, number, &offer);
    return true;
}

/* Gives the size that the file must reach before the next one. */
static uint64_t add_checkpoint(Stream *stream, const Run *run, uint64_t size)
{
    Checkpoint checkpoint = {0};
    if (!run_save(run, &checkpoint)) {
        vec_free(&checkpoint.saved);
        return UINT64_MAX;
    }
    vec_push(&stream->checkpoints, checkpoint);
    memory_count(MEMORY_CHECKPOINTS, (int64_t)checkpoint.saved.room);
    return size +
           MAX(checkpoint.saved.room * BYTES_PER_SAVED_BYTE, size / CHECKPOINTS_PER_DOUBLING);
}

static bool run_pass(void *data, size_t unused G_GNUC_UNUSED, GError **error)
{
    static atomic_uint_fast64_t streams;
    Stream *stream = data;
    auto_vec Bytes block = {0};
    g_auto(Run) run;
    run_begin(&run, &stream->target);
    stream->id = ++streams;
    for (uint64_t size = 0, due = 0; !run.ended;) {
        Offer offer;
        if (!make_block(&run, &block, &offer, error)) {
            forget_pass(stream);
            return false;
        }
        offer_block(stream, stream->ends.count, &offer);
        vec_push(&stream->ends, size += block.count);
        if (size >= due && !run.ended)
            due = add_checkpoint(stream, &run, size);
    }
    if (run.block == 1 && block.count <= TINY)
        vec_append(&stream->tiny, block.at, block.count);
    return true;
}

/* A loop of one, so that the pass shows in the mount's status. */
static bool measure(void *data, GError **error)
{
    return pool_for(((Stream *)data)->target.class->name, 1, run_pass, data, error);
}

bool stream_measure(Stream *stream, GError **error)
{
    return once_run(&stream->measured, measure, stream, error);
}

bool stream_size(Stream *stream, uint64_t *size, GError **error)
{
    if (stream->target.class->size)
        return stream->target.class->size(&stream->target, size, error);
    if (!stream_measure(stream, error))
        return false;
    *size = *vec_last(&stream->ends);
    return true;
}

void stream_clear(Stream *stream)
{
    forget_pass(stream);
    once_clear(&stream->measured);
}

const Checkpoint *stream_checkpoint(const Stream *stream, size_t block)
{
    static const Checkpoint start;
    size_t count = vec_bisect(&stream->checkpoints, checkpoint, checkpoint->block <= block);
    return count ? &stream->checkpoints.at[count - 1] : &start;
}
