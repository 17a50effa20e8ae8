/*
 * One reader's way through a stream. It remembers where its last block was made, so that reading
 * in order takes one pass even with no cache at all, however many files are read by turns.
 */
#pragma once

#include "engine/stream.h"

typedef struct Reading Reading;

/* Holds a reference to the stream's view. Any thread may use the result. */
Reading *reading_new(Stream *stream);
void reading_close(Reading *reading);

/* Adds `size` bytes to `loan`, or fewer at the file's end. */
bool reading_read(Reading *reading, uint64_t offset, size_t size, Loan *loan, GError **error);
