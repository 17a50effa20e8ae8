/* Metrics over time, in the columns of a raster. */
#pragma once

#include "reports/picture/raster.h"

enum { MOST_TRACKS = 12 };

/* Metrics of one name, on all locations. */
typedef struct {
    const char *name, *unit;
    bool is_rate; /* of a counter, per second and summed; or else the mean of a level */
    double min, max;
    double values[RASTER_WIDTH]; /* NaN where there is none */
} Track;

typedef struct {
    VEC(Track) all; /* the first by their definitions that have samples */
    size_t left_out;
} Tracks;

extern const Analysis track_analysis;

/* Lives as long as the view. It also needs the analyses of the report counters. */
const Tracks *view_tracks(View *view, GError **error);
