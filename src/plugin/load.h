/* Loading plugins. Only the command line and the environment lead here, never a path in a mount. */
#pragma once

#include "engine/chain.h"

/*
 * Registers the steps and reports of these files, and of those that FROOMFS_PLUGINS names, before
 * the first chain is parsed. They stay loaded. No step may take a name that `vocabulary` has.
 */
bool plugins_load(const GPtrArray *files, const Vocabulary *vocabulary, GError **error);
