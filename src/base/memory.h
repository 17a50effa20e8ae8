/* How much memory the process has, and what some of it is for. */
#pragma once

#include <stdint.h>

/* In bytes, as the kernel counts them: resident, and backed by no file. */
uint64_t memory_resident(void);

/* Returns to the system what has been freed. It can take milliseconds. */
void memory_release(void);

/* Parts that a mount's status names. They only inform: the budget needs no one to count. */
typedef enum { MEMORY_DEFINITIONS, MEMORY_INDEXES, MEMORY_CHECKPOINTS, MEMORY_PARTS } MemoryPart;

/* Adds to a part, or with a negative number takes from it. */
void memory_count(MemoryPart part, int64_t bytes);
uint64_t memory_counted(MemoryPart part);
