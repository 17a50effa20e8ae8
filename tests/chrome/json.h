/* JSON in a C string, with ' for each quote. */
#pragma once

#include "../support/support.h"

static inline const char *json(const char *text)
{
    return g_strdelimit(test_keep(g_strdup(text)), "'", '"');
}

/* Writes a file of this text, and gives its path. */
static inline const char *write_json(const char *text)
{
    return write_file(format("%s.json", scratch_path("trace")), json(text));
}
