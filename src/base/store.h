/*
 * States on disk, where they outlive a mount: indexes, and Chrome traces as they were read. The
 * store is only a cache: whatever goes wrong with it, a load misses and a save does nothing.
 *
 * It is private to the user, and to this very build. Loading checks lengths, so it is safe on any
 * bytes. For the values that it gives, only the checksum vouches.
 */
#pragma once

#include "base/visit.h"

/* Call before any other use. With NULL, the default, nothing is stored. */
void store_set_folder(const char *folder);

/* Is there a store, and would it take so many bytes that belong together? */
bool store_has_room_for(size_t size);

/* Fills a zeroed state, or leaves it so. */
bool store_load(const char *identity, void *state, size_t size, VisitFunc *visit);
void store_save(const char *identity, void *state, size_t size, VisitFunc *visit);
