/*
 * A location's own definitions: its mapping tables and clock offsets.
 *
 * These two records are read here and not by libotf2, which clears a whole chunk of memory and
 * searches all locations for each file that it opens.
 */
#pragma once

#include "base/file.h"
#include "codec/idmap.h"

#include <math.h>

/* Raw times from `begin` up to and including `last` are corrected by one straight line. */
typedef struct {
    uint64_t begin, last;
    int64_t offset;
    double slope;
} ClockInterval;

typedef struct {
    const GlobalIds *globals;
    IdMap tables[MAPPED_SPACES]; /* to the archive's global ids; an unmapped id stands for itself */
    Indices slots;               /* for low region ids, both maps in one: see Event.slot */
    VEC(ClockInterval) intervals; /* at least one; the outer ones reach on without limit */
    GError *damage;               /* of a file that was salvaged */
    uint32_t lost;                /* a bit for each space whose table the damage may have taken */
} Locals;

/* Added to an id whose table is lost, since as it stands it would name another object. */
#define LOST_ID ((uint64_t)1 << 32)

/*
 * A missing or empty file maps nothing. With `salvage`, a damaged one is read as far as it goes.
 * `globals` must outlive the result.
 */
Locals *locals_read(InputFile *file, uint64_t chunk_size, const GlobalIds *globals, bool salvage,
                    GError **error);
void locals_free(Locals *locals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Locals, locals_free)
/* Roughly the memory that they take. */
size_t locals_size(const Locals *locals);

/* The archive's global id for an id in the location's events. */
static inline uint64_t locals_id(const Locals *locals, Space space, uint64_t id)
{
    uint64_t mapped = space < MAPPED_SPACES ? idmap_get(&locals->tables[space], id) : NO_ID;
    if (mapped == NO_ID)
        return UNLIKELY(locals->lost >> space & 1) && id != UINT32_MAX ? id + LOST_ID : id;
    return space == SPACE_LOCATION ? mapped : (uint32_t)mapped;
}

const ClockInterval *locals_interval(const Locals *locals, uint64_t raw);

/* Offsets are too large for a double, so only the product is one. This is how libotf2 rounds. */
static inline uint64_t clock_shift(const ClockInterval *interval, uint64_t raw, double elapsed)
{
    return raw + (uint64_t)interval->offset + (uint64_t)llrint(interval->slope * elapsed);
}

uint64_t locals_correct(const Locals *locals, uint64_t raw);
/* For how many ticks from `raw` on the interval's correction stays the same; it may say fewer. */
uint64_t clock_steady_for(const ClockInterval *interval, uint64_t raw);
