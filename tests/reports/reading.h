/* Reading reports in tests. */
#pragma once

#include "../support/support.h"

/* A report of a trace in the notation. Requires that it fits 100 columns, if it is text, and turns
 * the gaps between columns into `|`. */
const char *report_of(const char *notation, const char *name);

/* Requires these whole lines, one after the other. */
#define assert_lines(text, lines) assert_contains(format("\n%s", text), "\n" lines "\n")

void assert_fits_terminal(const char *text);
