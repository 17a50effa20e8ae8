/* A folder that as=calls has written, as a trace with one tick for each call and return. */
#pragma once

#include "sources/source.h"

extern const SourceFormat calls_format;
