#include "base/pool.h"

#include <pthread.h>
#include <signal.h>

typedef struct {
    const char *label;
    LoopFunc *body;
    void *data;
    Job *job;
    size_t count, run, next, done, helpers;
    size_t failed_index;
    GError *error;
} Loop;

typedef struct {
    GDestroyNotify run;
    void *data;
} BackgroundTask;

enum { ONCE_IDLE, ONCE_RUNNING, ONCE_DONE, ONCE_FAILED };

/* Not GLib's locks, which thread sanitizers cannot see. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work_appeared = PTHREAD_COND_INITIALIZER;
static pthread_cond_t work_ended = PTHREAD_COND_INITIALIZER;
static pthread_cond_t place_freed = PTHREAD_COND_INITIALIZER;

static GQueue loops, tasks;
static unsigned allowed = 1, busy, sleeping, starting, tasks_running;
static unsigned busy_workers;     /* those of the busy threads that are the pool's own */
static unsigned paused, resuming; /* the latter are among the former */
static atomic_bool all_cancelled;
static Job background_job;
static _Thread_local Job *current_job;
static _Thread_local bool is_worker;

bool spawn_detached(void *(*run)(void *))
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&thread, NULL, run, NULL) == 0;
    if (started)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

/*
 * A helper that waits lends its place to another. Where all indexes wait for the same thing, that
 * would start a thread for each, and they would then all run at once.
 */
enum { HELPERS_PER_THREAD = 4 };

static Loop *find_open_loop(void)
{
    for (GList *link = loops.tail; link; link = link->prev) {
        Loop *loop = link->data;
        if (loop->next < loop->count && !loop->error &&
            loop->helpers < (size_t)HELPERS_PER_THREAD * allowed)
            return loop;
    }
    return NULL;
}

static void *worker_main(void *unused);

/* Work that has been begun comes before new work. */
static bool has_room(void)
{
    return busy + resuming < allowed;
}

/* Threads from outside may be blocked on a lock that waits for a worker, so one may always run. */
static bool may_resume(void)
{
    return busy < allowed || !busy_workers;
}

static void take_place(void)
{
    busy += current_job != NULL;
    busy_workers += is_worker;
}

static void leave_place(void)
{
    busy -= current_job != NULL;
    busy_workers -= is_worker;
}

/* Gets one more thread working if there is work and room. That thread calls this in turn. */
static void recruit(void)
{
    if (resuming && may_resume())
        pthread_cond_signal(&place_freed);
    if (!has_room() || (!tasks.length && !find_open_loop()))
        return;
    /* If no thread can be started, those who need the work done still do it. */
    if (sleeping)
        pthread_cond_signal(&work_appeared);
    else if (!starting)
        starting += spawn_detached(worker_main);
}

/* Sleeps until something has ended, and lends this thread's place to another meanwhile. */
static void wait_for_change(void)
{
    leave_place();
    recruit();
    pthread_cond_wait(&work_ended, &lock);
    take_place();
}

static void run_next_indexes(Loop *loop)
{
    size_t first = loop->next, index = first,
           end = loop->next = MIN(first + loop->run, loop->count);
    GError *error = NULL;
    recruit();
    pthread_mutex_unlock(&lock);
    while (index < end && job_continues(&error) && loop->body(loop->data, index, &error))
        index++;
    pthread_mutex_lock(&lock);
    loop->done += end - first;
    if (index < end && (!loop->error || index < loop->failed_index)) {
        g_clear_error(&loop->error);
        loop->error = g_steal_pointer(&error);
        loop->failed_index = index;
    }
    g_clear_error(&error);
}

static void help(Loop *loop)
{
    current_job = loop->job ? loop->job : &background_job;
    loop->helpers++;
    run_next_indexes(loop);
    if (!--loop->helpers && (loop->next == loop->count || loop->error))
        pthread_cond_broadcast(&work_ended);
}

static void run_task(BackgroundTask *task)
{
    current_job = &background_job;
    tasks_running++;
    recruit();
    pthread_mutex_unlock(&lock);
    task->run(task->data);
    g_free(task);
    pthread_mutex_lock(&lock);
    if (!--tasks_running && background_job.cancelled)
        pthread_cond_broadcast(&work_ended);
}

static void *worker_main(void *unused G_GNUC_UNUSED)
{
    pthread_mutex_lock(&lock);
    starting--;
    is_worker = true;
    current_job = &background_job;
    for (;;) {
        Loop *loop = find_open_loop();
        if (!has_room() || (!loop && !tasks.length)) {
            recruit();
            sleeping++;
            pthread_cond_wait(&work_appeared, &lock);
            sleeping--;
            continue;
        }
        take_place();
        if (loop)
            help(loop);
        else
            run_task(g_queue_pop_head(&tasks));
        leave_place();
    }
    return NULL;
}

void pool_set_threads(unsigned threads)
{
    allowed = threads;
}

unsigned pool_threads(void)
{
    return allowed;
}

bool pool_has_idle(void)
{
    pthread_mutex_lock(&lock);
    bool idle = has_room();
    pthread_mutex_unlock(&lock);
    return idle;
}

bool pool_is_working(void)
{
    pthread_mutex_lock(&lock);
    bool is_working = loops.length > 0;
    pthread_mutex_unlock(&lock);
    return is_working;
}

void pool_drain(void)
{
    job_cancel(&background_job);
    pthread_mutex_lock(&lock);
    while (tasks.length || tasks_running)
        wait_for_change();
    background_job.cancelled = false;
    pthread_mutex_unlock(&lock);
}

void job_enter(Job *job)
{
    pthread_mutex_lock(&lock);
    current_job = job;
    busy++;
    pthread_mutex_unlock(&lock);
}

void job_leave(void)
{
    pthread_mutex_lock(&lock);
    current_job = NULL;
    busy--;
    recruit();
    pthread_mutex_unlock(&lock);
}

bool job_pause(unsigned most)
{
    pthread_mutex_lock(&lock);
    bool lends = current_job && paused < most;
    if (lends) {
        paused++;
        leave_place();
        recruit();
    }
    pthread_mutex_unlock(&lock);
    return lends;
}

void job_resume(void)
{
    /* Not for ever, since the busy workers may be blocked on a lock that this one holds. */
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec++;
    pthread_mutex_lock(&lock);
    resuming++;
    while (is_worker && !may_resume() && pthread_cond_timedwait(&place_freed, &lock, &limit) == 0)
        continue;
    resuming--;
    paused--;
    take_place();
    recruit();
    pthread_mutex_unlock(&lock);
}

void job_cancel(Job *job)
{
    pthread_mutex_lock(&lock);
    atomic_store(job ? &job->cancelled : &all_cancelled, true);
    pthread_cond_broadcast(&work_ended);
    pthread_mutex_unlock(&lock);
}

bool job_continues(GError **error)
{
    if (all_cancelled || (current_job && current_job->cancelled))
        return fail(error, ERROR_CANCELLED, "interrupted");
    return true;
}

static bool run_loop(Loop loop, GError **error)
{
    GList link = {.data = &loop};
    pthread_mutex_lock(&lock);
    g_queue_push_tail_link(&loops, &link);
    while (loop.next < loop.count && !loop.error)
        run_next_indexes(&loop);
    while (loop.helpers)
        wait_for_change();
    g_queue_unlink(&loops, &link);
    pthread_mutex_unlock(&lock);
    if (loop.error)
        g_propagate_error(error, loop.error);
    return !loop.error;
}

bool pool_for(const char *label, size_t count, LoopFunc *body, void *data, GError **error)
{
    return run_loop((Loop){label, body, data, current_job, count, .run = 1}, error);
}

size_t pool_run_length(size_t count)
{
    enum { LEAST_RUNS_PER_THREAD = 256, LONGEST_RUN = 32 };
    return CLAMP(count / allowed / LEAST_RUNS_PER_THREAD, 1, LONGEST_RUN);
}

bool pool_for_runs(const char *label, size_t count, LoopFunc *body, void *data, GError **error)
{
    return run_loop((Loop){label, body, data, current_job, count, .run = pool_run_length(count)},
                    error);
}

void pool_background(GDestroyNotify task, void *data)
{
    BackgroundTask *entry = g_new(BackgroundTask, 1);
    *entry = (BackgroundTask){task, data};
    pthread_mutex_lock(&lock);
    g_queue_push_tail(&tasks, entry);
    recruit();
    pthread_mutex_unlock(&lock);
}

void pool_describe(GString *text, const char *prefix)
{
    pthread_mutex_lock(&lock);
    for (GList *link = loops.head; link; link = link->next) {
        const Loop *loop = link->data;
        if (loop->label)
            g_string_append_printf(text, "%s%zu/%zu %s\n", prefix, loop->done, loop->count,
                                   loop->label);
    }
    pthread_mutex_unlock(&lock);
}

static void compute_once(Once *once, OnceFunc *compute, void *data, GError **error)
{
    once->state = ONCE_RUNNING;
    pthread_mutex_unlock(&lock);
    GError *failure = NULL;
    bool ok = compute(data, &failure);
    pthread_mutex_lock(&lock);
    if (ok) {
        once->state = ONCE_DONE;
    } else if (error_is_lasting(failure)) {
        once->error = failure;
        once->state = ONCE_FAILED;
    } else {
        g_propagate_error(error, failure);
        once->state = ONCE_IDLE;
    }
    if (once->awaited)
        pthread_cond_broadcast(&work_ended);
}

bool once_run(Once *once, OnceFunc *compute, void *data, GError **error)
{
    if (once_is_done(once))
        return true;
    pthread_mutex_lock(&lock);
    while (once->state == ONCE_RUNNING && job_continues(error)) {
        once->awaited = true;
        wait_for_change();
    }
    if (once->state == ONCE_IDLE)
        compute_once(once, compute, data, error);
    if (once->state == ONCE_FAILED)
        g_propagate_error(error, g_error_copy(once->error));
    bool done = once->state == ONCE_DONE;
    pthread_mutex_unlock(&lock);
    return done;
}

bool once_is_done(const Once *once)
{
    return once->state == ONCE_DONE;
}

bool once_is_idle(const Once *once)
{
    return once->state == ONCE_IDLE;
}

void once_clear(Once *once)
{
    g_clear_error(&once->error);
}
