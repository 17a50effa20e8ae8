/*
 * What each row of a timeline does, column by column, and its longest calls. It is the result of
 * raster_analysis, and its size does not depend on the trace.
 */
#pragma once

#include "analysis/analysis.h"

enum {
    RASTER_WIDTH = 1000,
    MOST_ROWS = 128,
    MOST_SHARED_ROWS = 64,
    PIXEL_PARTS = 8,
    FULL_COLUMN = 1 << 14, /* the amount of one location that is in one routine all the time */
};

/* The exclusive time of a routine in a pixel. */
typedef struct {
    uint32_t routine, amount;
    uint32_t peak; /* the largest amount of one location */
    Ref location;  /* that has it */
} PixelPart;

/* One column of one row. Time without work is not counted. */
typedef struct {
    PixelPart parts[PIXEL_PARTS]; /* those with an amount come first */
    uint32_t others[WORK_NONE];   /* the amounts of further routines */
    uint32_t least_weight;        /* no part of a full pixel is lighter */
} Pixel;

typedef struct {
    uint64_t start, ticks; /* it starts so long after the raster */
    uint32_t routine;
    uint32_t depth; /* the outermost call has the depth 1 */
} RasterCall;

/* All calls of a location that take more than `least` ticks, in the order in which they end. */
typedef struct {
    VEC(RasterCall) all;
    uint64_t least;
} LongCalls;

typedef struct {
    Ref first, last; /* locations */
    Ref callers;     /* those of its locations that have calls */
    LongCalls calls; /* unless rows are shared */
} RasterRow;

typedef struct {
    VEC(RasterRow) rows; /* by rank and thread; locations that only record metrics have none */
    Indices row_of;      /* by location, or NO_REF */
    size_t per_row;
    size_t most_calls; /* of a row */
    Ref callers;
    uint64_t start, length; /* in ticks */
    unsigned shift;         /* ticks lose so many bits, so that positions cannot overflow */
    uint64_t width;
    VEC(Pixel) pixels; /* row by row */
} Raster;

extern const Analysis raster_analysis;

static inline const Pixel *raster_pixel(const Raster *raster, size_t row, size_t column)
{
    return &raster->pixels.at[row * RASTER_WIDTH + column];
}

void pixel_add(Pixel *pixel, PixelPart part, const Routines *routines);

/*
 * What one of a pixel's locations does far more than the others; or NULL. Work comes before
 * waiting, since that is what holds the others up.
 */
const PixelPart *pixel_outlier(const Pixel *pixel, uint64_t callers, const Routines *routines);

/* Drops the shortest calls until there are at most so many. */
void long_calls_thin(LongCalls *calls, size_t most);
