/* The columns of a CSV file that tell its series apart, as opposed to those that hold values. */
#pragma once

#include "steps/combine/header.h"

/* Sets header->keys and header->counter. Malformed rows are left for the reader to refuse. */
void keys_find(Header *header);

/* The row's cells in these columns, with commas between them. Gives text->str. */
const char *keys_join(const Words *columns, const Rows *rows, GString *text);
