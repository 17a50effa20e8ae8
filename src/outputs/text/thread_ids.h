/* Two numbers for each location, for formats that know only processes and their threads. */
#pragma once

#include "trace/view.h"

/*
 * A CPU thread has its rank and thread number. Accelerators, and then locations of metrics, follow
 * the threads of their rank; groups that have no rank follow the ranks.
 */
typedef struct {
    Ref process, thread;
} ThreadId;

/* By location. Reads no events. */
const ThreadId *view_thread_ids(View *view, GError **error);
