/* Every output there is. */
#pragma once

#include "engine/folder.h"

/* Ends with NULL. */
extern const Folder *const output_formats[];
