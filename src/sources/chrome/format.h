/* Chrome traces, plain or gzipped, as a source. */
#pragma once

#include "sources/source.h"

extern const SourceFormat chrome_format;
