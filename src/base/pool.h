/*
 * The worker pool: parallel loops, results that are computed once, and cancellation.
 *
 * Whoever needs work done does it, and idle workers join in while fewer than the allowed number
 * of threads are busy. So loops may nest, nothing waits in a queue, and a request is never stuck
 * behind another one's pass.
 */
#pragma once

#include "base/error.h"

#include <stdatomic.h>
#include <stddef.h>

/* Threads start on demand, so a process may fork at any time before its first loop. */
void pool_set_threads(unsigned threads);
unsigned pool_threads(void);
/* Would a worker take up new work now? A hint only. */
bool pool_has_idle(void);
/* Is any loop running? A hint only. */
bool pool_is_working(void);
/* Cancels the background work and waits for it. */
void pool_drain(void);

/* Starts a thread outside the pool that receives no signals. */
bool spawn_detached(void *(*run)(void *));

/* One request's work, on however many threads. A zeroed job is ready. */
typedef struct {
    atomic_bool cancelled;
} Job;

/* What this thread does between these two calls belongs to `job`. */
void job_enter(Job *job);
void job_leave(void);
/* Before a wait: lends this thread's place to another, unless `most` threads have done so. */
bool job_pause(unsigned most);
/* After it, if the place was lent. A worker waits until it has one again. */
void job_resume(void);
/* Cancels one job, or with NULL every present and future one. Not for signal handlers. */
void job_cancel(Job *job);
/* Fails if this thread's job has been cancelled. Cheap; long loops call it often. */
bool job_continues(GError **error);

typedef bool LoopFunc(void *data, size_t index, GError **error);

/*
 * Calls `body` for each index below `count`, in parallel. After a failure no further index is
 * begun, and the error is that of the lowest index. Unless `label` is NULL, the loop shows in
 * pool_describe.
 */
bool pool_for(const char *label, size_t count, LoopFunc *body, void *data, GError **error);

/* Likewise, but of very many indexes a thread takes a run, which spares locks and cache misses. */
bool pool_for_runs(const char *label, size_t count, LoopFunc *body, void *data, GError **error);
size_t pool_run_length(size_t count);

/* Calls `task` on a worker, when one is free. */
void pool_background(GDestroyNotify task, void *data);

/* Appends a line "PREFIX DONE/COUNT LABEL" for each running loop, the oldest first. */
void pool_describe(GString *text, const char *prefix);

/* A zeroed Once has not run. */
typedef struct {
    atomic_int state;
    bool awaited;
    GError *error;
} Once;

typedef bool OnceFunc(void *data, GError **error);

/*
 * Runs `compute` unless it has succeeded before. Other callers wait, and can be cancelled while
 * they do. A lasting error is remembered; after any other, the next caller runs `compute` anew.
 */
bool once_run(Once *once, OnceFunc *compute, void *data, GError **error);
bool once_is_done(const Once *once);
/* Neither done, failed nor running? */
bool once_is_idle(const Once *once);
void once_clear(Once *once);
