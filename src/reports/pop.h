/* The metrics of POP, as the reports name them. Each follows the product that it is a factor of. */
#pragma once

#include <stdbool.h>

typedef enum {
    HYBRID,
    PARALLEL,
    LOAD_BALANCE,
    COMMUNICATION,
    SERIALISATION,
    TRANSFER,
    THREAD_PARALLEL,
    THREAD_OCCUPANCY,
    THREAD_SYNCHRONISATION,
    OFFLOAD,
    DEVICE_PARALLEL,
    DEVICE_LOAD_BALANCE,
    DEVICE_COMMUNICATION,
    DEVICE_ORCHESTRATION,
    METRIC_COUNT,
} PopMetric;

typedef struct {
    const char *key, *title;
    const char *meaning; /* what lowers it */
    int depth;
    bool is_product;
} PopMetricInfo;

extern const PopMetricInfo pop_metrics[METRIC_COUNT];
