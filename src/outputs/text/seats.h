/* Two numbers for each location, for formats that know only processes and their threads. */
#pragma once

#include "trace/view.h"

/*
 * A CPU thread has its rank and thread number. Accelerators, and then locations of metrics, follow
 * the threads of their rank; groups that have no rank follow the ranks.
 */
typedef struct {
    Ref process, thread;
} Seat;

/* By location. Reads no events. */
const Seat *view_seats(View *view, GError **error);
