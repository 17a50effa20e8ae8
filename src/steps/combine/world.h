/* Giving processes that were recorded without MPI a place among its locations. */
#pragma once

#include "trace/layout.h"

/*
 * Appends the members of MPI's COMM_LOCATIONS group, then the first thread of each other rank. A
 * group of these members leaves every rank as it is.
 */
void world_list(const Layout *layout, Words *members);
