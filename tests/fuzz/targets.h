/*
 * The fuzz targets: one for each parser. A target puts its input in the place of one file of a
 * fixture, the working folder, and opens views of it. It aborts unless each view fails with a
 * message, or is lawful and survives a round trip through the codec and through its chain's text.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *name;
    const char *file; /* that the input replaces; with NULL, the input is the path itself */
    const char *source;
    const char *paths[8]; /* below view/ */
} FuzzTarget;

/* Ends with a zeroed one. Each has seeds in the fixture's folder seeds/NAME. */
extern const FuzzTarget fuzz_targets[];

/* Gives the number of paths that could be read. */
unsigned fuzz_run(const FuzzTarget *target, const uint8_t *input, size_t size);
