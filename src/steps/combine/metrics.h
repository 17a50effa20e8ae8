/* What the two halves of the step `metrics` share. */
#pragma once

#include "base/table.h"
#include "steps/combine/readings.h"
#include "steps/params.h"

typedef struct {
    InputText file;
    char *node; /* a glob, or NULL */
    Duration start;
} MetricsConfig;

/* The data of the view. A host's samples go to a new location on each node that it stands for. */
typedef struct {
    Readings readings;
    Ref first_location; /* the first new one */
    Indices hosts;      /* by new location */
    Table classes;      /* series_key -> the metric + 1 */
} Metrics;

/* Adds the locations and metrics for the readings. */
bool metrics_define(View *view, GError **error);
