/*
 * Who may use a mount that others can reach. A view can show anything that is in the inputs, so
 * another user must be allowed to read every one of their files.
 */
#pragma once

#include "tree/tree.h"

#include <fuse_lowlevel.h>

/* Refusals are logged. A verdict stands for a second. */
bool access_allowed(Tree *tree, fuse_req_t req);
