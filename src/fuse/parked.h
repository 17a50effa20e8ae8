/* Without OPEN and RELEASE, a reader's place in a file is kept here between two READs. */
#pragma once

#include "tree/tree.h"

/* Takes `file`, and closes it if nobody comes for it soon. */
void parked_put(uint64_t inode, OpenFile *file);
/* NULL if there is none. */
OpenFile *parked_take(uint64_t inode);
/* Call now and then. */
void parked_expire(void);
