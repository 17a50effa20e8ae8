#include "fuse/signals.h"

#include "base/lock.h"

#include <signal.h>
#include <stdint.h>
#include <string.h>

static Lock lock;
static GQueue waiters;

static uint64_t signal_set(const char *status, const char *key)
{
    const char *line = strstr(status, key);
    return line ? g_ascii_strtoull(line + strlen(key), NULL, 16) : UINT64_MAX;
}

/* Any fatal signal shows as SIGKILL. Where we cannot tell, the reader is let go. */
static bool is_asked_to_stop(pid_t pid)
{
    static const int stopping[] = {SIGKILL, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM};
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid), *status = NULL;
    if (!g_file_get_contents(path, &status, NULL, NULL))
        return true;
    uint64_t pending = signal_set(status, "\nSigPnd:") | signal_set(status, "\nShdPnd:");
    for (size_t i = 0; i < G_N_ELEMENTS(stopping); i++)
        if (pending >> (stopping[i] - 1) & 1)
            return true;
    return false;
}

static void check(Waiter *waiter)
{
    if (!waiter->job->cancelled && is_asked_to_stop(waiter->pid))
        job_cancel(waiter->job);
}

void waiter_signalled(Waiter *waiter)
{
    HOLD(&lock);
    if (!waiter->link.data) {
        waiter->link.data = waiter;
        g_queue_push_tail_link(&waiters, &waiter->link);
    }
    check(waiter);
}

void waiter_leave(Waiter *waiter)
{
    HOLD(&lock);
    if (waiter->link.data)
        g_queue_unlink(&waiters, &waiter->link);
}

void waiters_check(void)
{
    HOLD(&lock);
    for (GList *link = waiters.head; link; link = link->next)
        check(link->data);
}
