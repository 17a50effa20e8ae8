/* Time by call path on a stream, whose work the call log does not place below its launches. */
#pragma once

#include "analysis/path_times.h"
#include "comm/model.h"

/*
 * Like path_times_add. A copy that is no call, and the time until a kernel or copy begins, are
 * those of its launch.
 */
void stream_times_add(PathTimes *times, const CommModel *model, Ref stream, uint64_t from,
                      uint64_t to);
