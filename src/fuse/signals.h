/*
 * Which signals end a reader's wait. The kernel reports every one, but programs do not expect EINTR
 * from a regular file: a viewer must not fail because its window was resized during a pass.
 */
#pragma once

#include "base/pool.h"

#include <sys/types.h>

/* A request's reader. `pid` is its thread. */
typedef struct {
    pid_t pid;
    Job *job;
    GList link;
} Waiter;

/* The reader has a signal. Its job is cancelled once it has one that asks it to stop. */
void waiter_signalled(Waiter *waiter);
/* Call when the request ends. */
void waiter_leave(Waiter *waiter);
/* Call now and then, as the kernel reports only a request's first signal. */
void waiters_check(void);
