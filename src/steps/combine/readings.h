/* A CSV file of measurements, as samples in time order for each host. */
#pragma once

#include "steps/combine/header.h"

typedef struct {
    int64_t time; /* in nanoseconds */
    double value;
    uint32_t line;
    uint32_t column, index; /* places in Readings.header.columns and Readings.indices */
} MetricReading;

typedef VEC(MetricReading) Samples;

/* The different values of the columns that split the series, sorted. Without any: "". */
typedef struct {
    VEC(char *) values;
    GHashTable *places;
} Labels;

typedef struct {
    Header header; /* with the units that only the cells name */
    Labels hosts, indices;
    VEC(Samples) samples; /* by host */
    Bytes ignored;        /* by column: it holds text, or has no name */
    bool dated;           /* times are Unix time, rather than counted from a start */
    int64_t first, last;
} Readings;

/* Fills zeroed readings, which get at least one sample. Errors name `path` and the line. */
bool readings_parse(Readings *readings, const char *path, const char *text, GError **error);
void readings_clear(Readings *readings);
