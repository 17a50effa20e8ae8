/*
 * The time that each row of a timeline spends in each colour, column by column. It is the result
 * of raster_analysis, and its size does not depend on the trace.
 */
#pragma once

#include "analysis/profile.h"

enum { RASTER_WIDTH = 1000, MOST_ROWS = 128, MOST_COLOURS = 24 };

/* One of the most expensive routines, or all others that do the same kind of work. */
typedef struct {
    const char *name, *rgb;
    Sum ticks;
} Colour;

/* A full column of one location adds Raster.width. */
typedef struct {
    uint64_t amounts[MOST_COLOURS];
} Pixel;

typedef struct {
    VEC(Colour) colours; /* the first is for no work, and is not drawn */
    Bytes colour_of;     /* by routine */
    Indices locations;   /* those with calls, from top to bottom */
    Indices row_of;      /* by location; NO_REF without calls */
    size_t per_row, rows;
    uint64_t start, length; /* in ticks */
    unsigned shift;         /* ticks lose so many bits, so that amounts cannot overflow */
    uint64_t width;
    VEC(Pixel) pixels; /* row by row */
} Raster;

extern const Analysis raster_analysis;

static inline size_t raster_row_size(const Raster *raster, size_t row)
{
    return MIN(raster->per_row, raster->locations.count - row * raster->per_row);
}
