/* A CSV table of intervals as a source. */
#pragma once

#include "sources/source.h"

/* It claims only what has the columns of one, as other CSV files are inputs of other kinds. */
extern const SourceFormat table_format;

/* For a file that nothing claims. Fails, and says what it lacks, if its name is a table's. */
bool table_check_name(const char *path, GError **error);
