/* Private to parse.c and print.c: the notation's quoting, and what a label implies. */
#pragma once

#include "trace.h"

/* The parts between separators that stand outside quotes; never an empty one. Quotes stay. */
GStrv split_unquoted(const char *text, const char *separators);

char *unquote(const char *word);
void append_quoted(GString *text, const char *plain);

uint64_t location_id(const char *label);
void append_location(GString *text, uint64_t id);

/* Orders ids by rank, then thread. */
int compare_location_ids(uint64_t a, uint64_t b);

/* A field's default as it would be written, or NULL. `label` is NULL for kinds without an id. */
char *field_default(Kind kind, const Field *field, const char *label);
