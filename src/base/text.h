/* Text for people: names that cannot harm a terminal, and quantities that are easy to read. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Appends `raw` on one line: control characters and invalid bytes become escapes such as \x1b. */
void text_append_plain(GString *text, const char *raw);
char *text_plain(const char *raw);
/* The number of leading bytes that are printable ASCII, and so plain as they are. */
size_t text_ascii_length(const char *raw);
/* In a terminal's columns. */
unsigned text_width(const char *plain);

/* Appends plain text in exactly `width` terminal columns: padded, or shortened in the middle. */
void text_append_column(GString *text, const char *raw, unsigned width);

/* Appends `words` as lines of at most 100 columns that are indented by `indent`. */
void text_append_wrapped(GString *text, const char *words, unsigned indent);

/* 64 bits cannot always hold a sum of ticks or bytes. */
typedef unsigned __int128 Sum;

/* A short string by value, for use as a printf argument: `show_count(n).text`. */
typedef struct {
    char text[40];
} Shown;

Shown show_count(uint64_t count);              /* 1,234,567 */
Shown show_sum(Sum sum);                       /* 1234567, for programs */
Shown show_bytes(double bytes);                /* 1.18 MiB */
Shown show_seconds(double seconds);            /* 12.3 ms */
Shown show_percent(double part, double whole); /* 12.3% */

/* "s" unless `count` is 1. */
const char *plural(uint64_t count);
