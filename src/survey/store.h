/*
 * Indexes on disk, where they outlive a mount. The store is only a cache: whatever goes wrong with
 * it, a get misses and a put does nothing. It is private to the user, and to this very build.
 */
#pragma once

#include "base/vec.h"

/* Call before any other use. With NULL, the default, nothing is stored. */
void store_set_folder(const char *folder);

/* Is there a store, and would it take so many bytes that belong together? */
bool store_has_room_for(size_t size);

bool store_get(const char *identity, Bytes *content);
void store_put(const char *identity, const Bytes *content);
