/* Waiting for work that a thread has handed to another thread or to a device. */
#pragma once

#include "comm/model.h"
#include "trace/time_spans.h"

/* The times of such waiting, which the name of the call around it need not show. */
TimeSpans comm_handoff_waits(const CommModel *model, Ref location);
