/* A CSV file of measurements, as samples in time order for each host. */
#pragma once

#include "csv/sheet.h"

typedef struct {
    int64_t time; /* in nanoseconds */
    double value;
    uint32_t line;
    uint32_t column, index; /* places in Readings.header.columns and Readings.indices */
} MetricReading;

typedef VEC(MetricReading) Samples;

static inline Key series_key(const MetricReading *sample)
{
    return (Key){sample->column, sample->index};
}

/* The different values of the columns that split the series, sorted. Without any: "". */
typedef struct {
    VEC(char *) values;
    GHashTable *places;
} Labels;

typedef struct {
    Header header; /* with the units that only the cells name */
    Labels hosts, indices;
    char *key_names;      /* with commas between them, like the cells in `indices` */
    GHashTable *devices;  /* see readings_device */
    VEC(Samples) samples; /* by host */
    Bytes modes;          /* by column: an OTF2_MetricMode */
    bool dated;           /* times are Unix time, rather than counted from a start */
    int64_t first, last;
} Readings;

/*
 * Fills zeroed readings, which get at least one sample. Errors name `path` and the line, and the
 * view's notes what is left out.
 */
bool readings_parse(Readings *readings, View *view, const char *path, const char *text,
                    GError **error);
void readings_clear(Readings *readings);

/* The cells of Keys.identities in the rows of a host and index, with commas between; or NULL. */
const char *readings_device(const Readings *readings, uint32_t host, uint32_t index);

/* series.c: sets the modes, and refuses series that blend several devices. */
bool readings_judge_series(Readings *readings, View *view, const char *path, GError **error);
