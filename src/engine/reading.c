#include "engine/reading.h"

#include "engine/budget.h"
#include "engine/prefetch.h"

/* So many readers keep a run, with its buffers, between reads. Others keep only a checkpoint. */
enum { MAX_LIVE_RUNS = 64 };

static const size_t NO_BLOCK = SIZE_MAX;

typedef struct {
    size_t number;
    Bytes bytes;
} HeldBlock;

struct Reading {
    Stream *stream;
    atomic_int references;

    Lock lock;
    HeldBlock current; /* unpacked or made, and not yet read to its end */
    Prefetch prefetch;

    Lock maker_lock; /* for the rest; taken after `lock` */
    Run run;
    bool is_live; /* counted in live_runs */
    Checkpoint resume;
    HeldBlock ahead;
    size_t wanted_ahead;
};

static atomic_int live_runs;

Reading *reading_new(Stream *stream)
{
    Reading *reading = g_new(Reading, 1);
    *reading = (Reading){stream, 1, .current.number = NO_BLOCK, .ahead.number = NO_BLOCK};
    view_ref(stream->target.view);
    return reading;
}

static void release(HeldBlock *block)
{
    vec_free(&block->bytes);
    block->number = NO_BLOCK;
}

void reading_close(Reading *reading)
{
    if (--reading->references)
        return;
    live_runs -= reading->is_live;
    run_end(&reading->run);
    prefetch_clear(&reading->prefetch);
    release(&reading->current);
    release(&reading->ahead);
    vec_free(&reading->resume.saved);
    view_unref(reading->stream->target.view);
    g_free(reading);
    budget_enforce_soon();
}

/* Takes the run to the nearest known position at or before a block. */
static bool approach(Reading *reading, size_t block, GError **error)
{
    const Checkpoint *nearest = stream_checkpoint(reading->stream, block);
    if (reading->resume.block <= block && reading->resume.block > nearest->block)
        nearest = &reading->resume;
    Run *run = &reading->run;
    if (run->target && run->block <= block && run->block >= nearest->block)
        return true;
    run_end(run);
    return run_resume(run, &reading->stream->target, nearest, error);
}

static void park(Reading *reading)
{
    if (!reading->is_live && live_runs < MAX_LIVE_RUNS) {
        reading->is_live = true;
        live_runs++;
    }
    if (reading->run.ended || (!reading->is_live && run_save(&reading->run, &reading->resume)))
        run_end(&reading->run);
}

static bool make(Reading *reading, size_t block, HeldBlock *held, GError **error)
{
    const Stream *stream = reading->stream;
    bool ok = approach(reading, block, error);
    held->number = NO_BLOCK;
    while (ok && reading->run.block <= block)
        ok = stream_remake_block(stream, &reading->run, &held->bytes, error);
    if (ok) {
        held->number = block;
        park(reading);
    } else {
        run_end(&reading->run);
    }
    return ok;
}

static void make_ahead_locked(Reading *reading)
{
    HOLD(&reading->maker_lock);
    g_autoptr(GError) error = NULL; /* the reader will meet it itself */
    if (reading->references > 1 && reading->run.target &&
        reading->run.block == reading->wanted_ahead)
        make(reading, reading->wanted_ahead, &reading->ahead, &error);
}

static void make_ahead(void *reading)
{
    make_ahead_locked(reading);
    reading_close(reading);
}

/* A block can take long, so a wait for the one that is being made ahead can be interrupted. */
static bool lock_maker(Reading *reading, GError **error)
{
    for (struct timespec limit; job_continues(error);) {
        clock_gettime(CLOCK_REALTIME, &limit);
        limit.tv_sec++;
        if (pthread_mutex_timedlock(&reading->maker_lock, &limit) == 0)
            return true;
    }
    return false;
}

/* Gets a block that is not cached, and has the next one made if the reader goes in order. */
static bool obtain(Reading *reading, size_t block, GError **error)
{
    if (!lock_maker(reading, error))
        return false;
    HELD(&reading->maker_lock);
    bool in_order = block == reading->wanted_ahead;
    if (reading->ahead.number == block) {
        release(&reading->current);
        reading->current = reading->ahead;
        reading->ahead = (HeldBlock){.number = NO_BLOCK};
    } else if (!make(reading, block, &reading->current, error)) {
        return false;
    }
    reading->wanted_ahead = block + 1;
    if (in_order && reading->is_live && reading->run.target && pool_threads() > 1 &&
        !cache_has(stream_block_key(reading->stream, block + 1))) {
        reading->references++;
        pool_background(make_ahead, reading);
    }
    return true;
}

static bool read_part(Reading *reading, size_t block, size_t offset, size_t size, Loan *loan,
                      GError **error)
{
    HeldBlock *current = &reading->current;
    if (current->number != block) {
        Key key = stream_block_key(reading->stream, block);
        CacheResult result = cache_read(key, offset, size, loan, &current->bytes);
        if (result == CACHE_LENT)
            return true;
        if (result == CACHE_UNPACKED ||
            prefetch_take(&reading->prefetch, reading->stream, block, &current->bytes))
            current->number = block;
        else if (!obtain(reading, block, error))
            return false;
    }
    if (offset + size < current->bytes.count) {
        loan_add_copy(loan, current->bytes.at + offset, size);
        return true;
    }
    /* The reader is done with the block, so the loan can have it. */
    vec_push(&loan->pieces, {current->bytes.at + offset, size});
    vec_push(&loan->copies, current->bytes.at);
    *current = (HeldBlock){.number = NO_BLOCK};
    return true;
}

bool reading_read(Reading *reading, uint64_t offset, size_t size, Loan *loan, GError **error)
{
    Stream *stream = reading->stream;
    if (!stream_measure(stream, error))
        return false;
    uint64_t end = MIN(offset + size, *vec_last(&stream->ends));
    if (offset < end && stream->tiny.count) {
        loan_add_copy(loan, stream->tiny.at + offset, end - offset);
        return true;
    }
    HOLD(&reading->lock);
    while (offset < end) {
        size_t block = vec_bisect(&stream->ends, block_end, *block_end <= offset);
        uint64_t start = block ? stream->ends.at[block - 1] : 0;
        size_t part = MIN(end, stream->ends.at[block]) - offset;
        if (!read_part(reading, block, offset - start, part, loan, error))
            return false;
        offset += part;
    }
    return true;
}
