/*
 * A form of our own event chunks that LZ4 packs far better and faster. Timestamps and metric values
 * are taken out of the records, which then repeat; as differences, in planes of their first, second
 * and later bytes, they are mostly zeros.
 */
#pragma once

#include "base/vec.h"

/* Both append to `out`, and may read WIRE_SLACK bytes beyond their input. */
void chunk_shuffle(const uint8_t *chunk, size_t size, Bytes *out);
void chunk_unshuffle(const uint8_t *shuffled, Bytes *out);
