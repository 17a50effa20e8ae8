/*
 * Files in the address space. Their pages count as the process's memory once they are touched, so a
 * thread hands them back to the kernel whenever they have grown by some megabytes. Their users need
 * not care: a page that is touched again comes back.
 */
#pragma once

#include <stddef.h>

/* Shared and writable. NULL with errno on failure. The descriptor may be closed afterwards. */
void *mapping_open(int file, size_t size);
void mapping_close(void *at);

size_t mapping_count(void);
