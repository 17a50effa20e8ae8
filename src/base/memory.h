/* How much memory the process has, and what some of it is for. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* In bytes, as the kernel counts them: resident, and backed by no file. */
uint64_t memory_resident(void);
/* Likewise, but the pages of files. */
uint64_t memory_mapped(void);

/* Returns to the system what has been freed. It can take milliseconds. */
void memory_release(void);

/* Call it before many small allocations: a thread's heap would grow by a system call for each. */
void memory_grow_ahead(void);

enum { HUGE_PAGE = 2 << 20 };
/* As g_realloc, for several huge pages, which the kernel is asked to use. It rounds `size` up. */
void *memory_resize_huge(void *at, size_t *size) __attribute__((warn_unused_result));

/* Parts that a mount's status names. They only inform: the budget needs no one to count. */
typedef enum { MEMORY_DEFINITIONS, MEMORY_INDEXES, MEMORY_CHECKPOINTS, MEMORY_PARTS } MemoryPart;

/* Adds to a part, or with a negative number takes from it. */
void memory_count(MemoryPart part, int64_t bytes);
uint64_t memory_counted(MemoryPart part);
