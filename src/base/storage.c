#include "base/storage.h"

#include "base/lock.h"
#include "base/vec.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MOST_UNDER_WAY = 64,
    LONG_REQUEST = 100, /* microseconds */
    SLOW_FOR = 5 * G_USEC_PER_SEC,
    /* A request that waited outweighs this many that did not, since clients cache. */
    WAIT_WEIGHT = 4,
    ENOUGH_EVIDENCE = 3 * WAIT_WEIGHT,
};

struct Storage {
    uint64_t device;
    atomic_int evidence;
    _Atomic int64_t slow_until;
};

typedef struct {
    GDestroyNotify run;
    void *data;
} StorageTask;

static Lock lock;
static pthread_cond_t task_appeared = PTHREAD_COND_INITIALIZER;
static pthread_cond_t share_ended = PTHREAD_COND_INITIALIZER;
static GQueue tasks;
static unsigned threads, idle_threads;

Storage *storage_of(uint64_t device, Storage *likely)
{
    static VEC(Storage *) known;
    if (likely && likely->device == device)
        return likely;
    HOLD(&lock);
    vec_each (storage, &known)
        if ((*storage)->device == device)
            return *storage;
    vec_push(&known, g_new0(Storage, 1));
    (*vec_last(&known))->device = device;
    return *vec_last(&known);
}

bool storage_is_slow(const Storage *storage)
{
    return storage && storage->slow_until && g_get_monotonic_time() < storage->slow_until;
}

/* A thread that was merely preempted has not slept. */
static long count_sleeps(void)
{
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nvcsw : 0;
}

static StorageRequest start_timing(Storage *storage)
{
    /* Counting is a system call, which fast storage is spared until a request has been long. */
    long sleeps = storage && storage->evidence ? count_sleeps() : -1;
    return (StorageRequest){storage, g_get_monotonic_time(), sleeps, false};
}

/* Threads may overwrite each other's evidence, which only delays the verdict. */
static void stop_timing(const StorageRequest *request)
{
    Storage *storage = request->storage;
    int64_t now = g_get_monotonic_time();
    int before = storage->evidence, evidence = MAX(before - 1, 0);
    if (now - request->start > LONG_REQUEST && request->sleeps < 0)
        evidence = MAX(before, WAIT_WEIGHT);
    else if (now - request->start > LONG_REQUEST && count_sleeps() > request->sleeps)
        evidence = MIN(before + WAIT_WEIGHT, ENOUGH_EVIDENCE);
    if (evidence == ENOUGH_EVIDENCE)
        storage->slow_until = now + SLOW_FOR;
    if (evidence != before)
        storage->evidence = evidence;
}

StorageRequest storage_begin(Storage *storage)
{
    bool paused = storage_is_slow(storage) && job_pause(storage_depth());
    StorageRequest request = start_timing(storage);
    request.paused = paused;
    return request;
}

void storage_end(const StorageRequest *request)
{
    int cause = errno;
    if (request->storage)
        stop_timing(request);
    if (request->paused)
        job_resume();
    errno = cause;
}

unsigned storage_depth(void)
{
    return (unsigned)CLAMP(sysconf(_SC_OPEN_MAX) / 8, 1, MOST_UNDER_WAY);
}

static void *run_tasks(void *unused G_GNUC_UNUSED)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        while (!tasks.length)
            pthread_cond_wait(&task_appeared, &lock);
        StorageTask *task = g_queue_pop_head(&tasks);
        idle_threads--;
        pthread_mutex_unlock(&lock);
        task->run(task->data);
        g_free(task);
        pthread_mutex_lock(&lock);
        idle_threads++;
    }
    return NULL;
}

bool storage_background(GDestroyNotify task, void *data)
{
    HOLD(&lock);
    if (tasks.length >= idle_threads && threads < storage_depth() && spawn_detached(run_tasks)) {
        threads++;
        idle_threads++;
    }
    if (!threads)
        return false;
    StorageTask *entry = g_new(StorageTask, 1);
    *entry = (StorageTask){task, data};
    g_queue_push_tail(&tasks, entry);
    pthread_cond_signal(&task_appeared);
    return true;
}

typedef struct {
    LoopFunc *body;
    void *data;
    size_t count;
    atomic_size_t next;
    Storage bodies; /* which tells whether they wait */
    size_t shares;  /* that are queued or running */
    size_t failed_index;
    GError *error;
} WaitingLoop;

/* False when no index is left. */
static bool run_next_index(WaitingLoop *loop)
{
    size_t index = loop->next++;
    g_autoptr(GError) error = NULL;
    if (index >= loop->count)
        return false;
    if (job_continues(&error) && loop->body(loop->data, index, &error))
        return true;
    HOLD(&lock);
    loop->next = loop->count;
    if (!loop->error || index < loop->failed_index) {
        g_clear_error(&loop->error);
        loop->error = g_steal_pointer(&error);
        loop->failed_index = index;
    }
    return false;
}

static void run_share(void *data)
{
    WaitingLoop *loop = data;
    while (run_next_index(loop))
        continue;
    HOLD(&lock);
    if (!--loop->shares)
        pthread_cond_broadcast(&share_ended);
}

static void run_shared(WaitingLoop *loop)
{
    size_t shares = loop->shares = MIN(storage_depth(), loop->count - loop->next);
    for (size_t i = 1; i < shares; i++)
        if (!storage_background(run_share, loop))
            run_share(loop);
    run_share(loop);
    HOLD(&lock);
    while (loop->shares)
        pthread_cond_wait(&share_ended, &lock);
}

static bool run_while_fast(void *data, size_t thread G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    WaitingLoop *loop = data;
    while (loop->next < loop->count && !loop->bodies.slow_until) {
        StorageRequest request = start_timing(&loop->bodies);
        run_next_index(loop);
        stop_timing(&request);
    }
    return true;
}

bool storage_for(size_t count, LoopFunc *body, void *data, GError **error)
{
    enum { LEAST_PER_THREAD = 1024 };
    WaitingLoop loop = {body, data, .count = count};
    if (!pool_for(NULL, CLAMP(count / LEAST_PER_THREAD, 1, pool_threads()), run_while_fast, &loop,
                  error)) {
        g_clear_error(&loop.error);
        return false;
    }
    if (loop.next < count)
        run_shared(&loop);
    if (loop.error)
        g_propagate_error(error, loop.error);
    return !loop.error;
}
