/*
 * The fuzz targets: one for each parser. A target puts its input in the place of one file of a
 * fixture, the working folder, and opens views of it. It aborts unless each view fails with a
 * message, or is lawful and survives a round trip through the codec and through its chain's text.
 * Those for the index folder are in stored.c.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct FuzzTarget FuzzTarget;

/* Finds a target, or aborts. Each has seeds in the fixture's folder seeds/NAME. */
const FuzzTarget *fuzz_begin(const char *name);

/* Gives the number of paths that could be read. */
unsigned fuzz_run(const FuzzTarget *target, const uint8_t *input, size_t size);
