/* Chrome traces, plain or gzipped, as a source. */
#pragma once

#include "sources/source.h"

extern const SourceFormat chrome_format;
/* A folder of them. */
extern const SourceFormat chrome_job_format;

/* The slices of a Chrome source whose times its profiler has lost; 0 for any other view. */
uint64_t chrome_lost_times(const View *view);
