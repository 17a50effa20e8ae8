/* The ranks of MPI_COMM_WORLD as a team. Only the thread that has begun it may use it. */
#pragma once

#include "base/team.h"

const Team *world_begin(int *argc, char ***argv);
/* Ends this rank in step with the others; or, if that cannot be, the whole job. */
void world_end(int status);

/*
 * Waits until all ranks are here, and meanwhile declines to share their loops. Fails on all of them
 * if one is not `ok`, and sets `error` on the others. Once it has failed, it fails at once.
 */
bool world_meet(bool ok, GError **error);

/* Is this the lowest rank of those that have failed by themselves, or none known to have? */
bool world_speaks(void);
