/* Building plugins as a user does: against a scratch installation, with the manual's command. */
#pragma once

#include "../support/support.h"

/* Each leaves NAME.so in the working folder, and returns the option that loads it. */
const char *build_source(const char *name, const char *code);
const char *build_example(const char *name);

/* A file of the installation, such as "include/froomfs/plugin.h". */
const char *installed(const char *relative);

/* The first match of a GRegex in froomfs-plugin(3), where a dot matches newlines too. */
const char *manual_excerpt(const char *pattern);

/* The option that loads probe.c. */
#define PROBE format("--plugin=%s", build_path("tests/plugin/probe.so"))
