/* Reading the tables of a report, whatever the widths of their columns. */
#pragma once

#include "../support/support.h"

/* Each line begins after a newline, and its cells are parted by "|". */
static inline const char *report_rows(const char *source, const char *path)
{
    g_autoptr(GRegex) margin = g_regex_new("^ +", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GRegex) gap = g_regex_new("  +", 0, 0, NULL);
    g_autofree char *flush = g_regex_replace(margin, cat_view(source, path), -1, 0, "", 0, NULL);
    return format("\n%s", (char *)test_keep(g_regex_replace(gap, flush, -1, 0, "|", 0, NULL)));
}
