/* The outputs that a chain can end in. Each folder's name is "as=" and the format. */
#pragma once

#include "engine/folder.h"

/* Ends with NULL. */
extern const Folder *const output_formats[];
