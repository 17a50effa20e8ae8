/* Chrome traces, plain or gzipped, as a source. */
#pragma once

#include "sources/source.h"

extern const SourceFormat chrome_format;
/* A folder of them. */
extern const SourceFormat chrome_job_format;
