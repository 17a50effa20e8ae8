/* The outputs that a chain can end in. Each folder's name is "as=" and the format. */
#pragma once

#include "engine/folder.h"

extern const Folder text_output, csv_output, chrome_output, kineto_output, tau_output;
