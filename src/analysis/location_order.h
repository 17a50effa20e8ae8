/* The order in which a pass reads locations; see analysis.h. */
#pragma once

#include "trace/layout.h"

typedef struct {
    Bytes stages;      /* by location: when in its rank it is read */
    Indices locations; /* by rank and stage */
    Indices places;    /* by location: its place in its rank; 0 for each that has no rank */
} LocationOrder;

/* Fills a zeroed one. */
void location_order_find(LocationOrder *order, const Layout *layout);
void location_order_clear(LocationOrder *order);
