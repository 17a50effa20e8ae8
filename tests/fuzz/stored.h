/* Each says whether the input was loaded, and aborts if neither that nor starting anew works. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool fuzz_index(const uint8_t *input, size_t size);
/* Entry 0 of a Chrome trace has its definitions, and entry 1 the events of its file. */
bool fuzz_chrome_entry(int entry, const uint8_t *input, size_t size);
