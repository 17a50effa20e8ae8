/* as=calls: each location's calls and returns without time, compressed and as folded text. */
#pragma once

#include "engine/folder.h"

extern const Folder calls_output;
