#include "codec/locals.h"

#include "codec/frames.h"
#include "trace/batch.h"

enum { RECORD_MAPPING_TABLE = 5, RECORD_CLOCK_OFFSET = 6, DENSE_TABLE = 0 };

/* Without a table of its own, a location gets this many of the global region ids in `slots`. */
enum { SLOTS_WITHOUT_TABLE = 4096 };

/* The spaces that can be lost; locations are not mapped in practice, and their ids are wide. */
enum { ALL_TABLES = (1 << MAPPED_SPACES) - 1 - (1 << SPACE_LOCATION) };

static void read_table(Locals *locals, Reader *reader)
{
    uint64_t space = read_fixed(reader, 1), size = read_compressed(reader, 8);
    bool dense = read_fixed(reader, 1) == DENSE_TABLE;
    if (space >= MAPPED_SPACES)
        return;
    for (uint64_t i = 0; i < size && !reader->bad; i++) {
        uint64_t local = dense ? i : read_compressed(reader, 8);
        /* NO_ID means "not in the table", so the undefined id is kept as one that nobody has. */
        uint64_t global = read_compressed(reader, 8);
        if (global == NO_ID)
            global = space == SPACE_LOCATION ? NO_ID - 1 : UINT32_MAX;
        idmap_set(&locals->tables[space], local, global);
    }
    if (reader->bad)
        idmap_clear(&locals->tables[space]);
    else
        locals->lost &= ~(1U << space);
}

static void read_offset(Locals *locals, Reader *reader)
{
    uint64_t time = read_fixed(reader, 8), offset = read_compressed(reader, 8);
    ClockInterval *before = locals->intervals.count ? vec_last(&locals->intervals) : NULL;
    reader->bad |= before && time <= before->begin;
    if (reader->bad)
        return;
    if (before) {
        before->last = time;
        before->slope =
            (double)(int64_t)(offset - (uint64_t)before->offset) / (double)(time - before->begin);
    }
    vec_push(&locals->intervals, {time, UINT64_MAX, (int64_t)offset, 0});
    /* Writers keep their tables together, so an offset after one is after all. */
    if (locals->lost != ALL_TABLES)
        locals->lost = 0;
}

static void read_local(void *locals, unsigned kind, Reader *content)
{
    if (kind == RECORD_MAPPING_TABLE)
        read_table(locals, content);
    else if (kind == RECORD_CLOCK_OFFSET)
        read_offset(locals, content);
}

/*
 * The last offset only ends an interval; so, as in libotf2, a single one corrects nothing. But
 * where damage has taken the others, it is the best that is known.
 */
static void close_intervals(Locals *locals)
{
    if (locals->intervals.count > (locals->damage != NULL))
        locals->intervals.count--;
    if (!locals->intervals.count)
        vec_push(&locals->intervals, {0});
    vec_last(&locals->intervals)->last = UINT64_MAX;
}

static void compose_slots(Locals *locals)
{
    size_t count = MAX(locals->tables[SPACE_REGION].dense.count,
                       MIN(locals->globals->spaces[SPACE_REGION].dense.count, SLOTS_WITHOUT_TABLE));
    uint32_t *slots = vec_extend(&locals->slots, count);
    for (size_t id = 0; id < count; id++)
        slots[id] = region_slot(
            global_ref(locals->globals, SPACE_REGION, locals_id(locals, SPACE_REGION, id)));
}

Locals *locals_read(InputFile *file, uint64_t chunk_size, const GlobalIds *globals, bool salvage,
                    GError **error)
{
    g_autoptr(Locals) locals = g_new0(Locals, 1);
    locals->globals = globals;
    locals->lost = ALL_TABLES;
    if (!file->stamp.size || frames_walk(file, chunk_size, read_local, locals, &locals->damage)) {
        locals->lost = 0;
    } else if (!salvage || !error_is(locals->damage, ERROR_DAMAGED)) {
        bool mendable = error_is(locals->damage, ERROR_DAMAGED);
        g_set_error(error, locals->damage->domain, locals->damage->code, "%s%s",
                    locals->damage->message,
                    mendable ? "; the step \"repair\" reads it as far as it goes" : "");
        return NULL;
    }
    close_intervals(locals);
    compose_slots(locals);
    return g_steal_pointer(&locals);
}

void locals_free(Locals *locals)
{
    for (Space space = 0; space < MAPPED_SPACES; space++)
        idmap_clear(&locals->tables[space]);
    vec_free(&locals->slots);
    vec_free(&locals->intervals);
    g_clear_error(&locals->damage);
    g_free(locals);
}

size_t locals_size(const Locals *locals)
{
    size_t size = sizeof *locals + locals->slots.room * sizeof(uint32_t) +
                  locals->intervals.room * sizeof(ClockInterval);
    for (Space space = 0; space < MAPPED_SPACES; space++)
        size += locals->tables[space].dense.room * sizeof(uint64_t) +
                locals->tables[space].sparse.slots.room * sizeof(Entry);
    return size;
}

const ClockInterval *locals_interval(const Locals *locals, uint64_t raw)
{
    return &locals->intervals.at[vec_bisect(&locals->intervals, interval, interval->last < raw)];
}

static double elapsed_in(const ClockInterval *interval, uint64_t raw)
{
    return raw >= interval->begin ? (double)(raw - interval->begin)
                                  : -(double)(interval->begin - raw);
}

uint64_t locals_correct(const Locals *locals, uint64_t raw)
{
    const ClockInterval *interval = locals_interval(locals, raw);
    return clock_shift(interval, raw, elapsed_in(interval, raw));
}

uint64_t clock_steady_for(const ClockInterval *interval, uint64_t raw)
{
    const double slope = interval->slope, drift = slope * elapsed_in(interval, raw);
    uint64_t ticks = interval->last - raw;
    if (slope != 0) {
        double guess = 0.99 * (rint(drift) + copysign(0.5, slope) - drift) / slope;
        if (guess < (double)ticks)
            ticks = MIN(ticks, (uint64_t)MAX(guess, 0));
    }
    /* Rounding is monotonic, so where both ends agree, so does all between them. */
    return rint(slope * elapsed_in(interval, raw + ticks)) == rint(drift) ? ticks : 0;
}
