#include "cli/watch.h"

#include "base/file.h"
#include "base/lock.h"
#include "base/pool.h"
#include "base/text.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static sigset_t signals;
static atomic_int received;
static Lock lock;
static bool showing, shown;

static void show_progress(void)
{
    HOLD(&lock);
    if (!showing)
        return;
    g_autoptr(GString) passes = g_string_new(NULL);
    pool_describe(passes, "");
    (void)fprintf(stderr, "\r\033[Kfroomfs: %s read; %.*s",
                  show_bytes((double)file_bytes_read()).text, (int)strcspn(passes->str, "\n"),
                  passes->str);
    shown = true;
}

static void *watch(void *unused G_GNUC_UNUSED)
{
    for (;;) {
        int signal = sigtimedwait(&signals, NULL, &(struct timespec){.tv_nsec = 100000000});
        if (signal > 0) {
            received = signal;
            job_cancel(NULL);
        }
        show_progress();
    }
    return NULL;
}

/* A signal that is ignored, as under nohup, or that a profiler handles, is left alone. */
static bool would_end_process(int number)
{
    /* These cannot be caught, end nothing, or come from a fault of the thread that gets them. */
    static const int others[] = {SIGKILL, SIGSTOP, SIGTSTP, SIGTTIN,  SIGTTOU,
                                 SIGCONT, SIGCHLD, SIGURG,  SIGWINCH, SIGSEGV,
                                 SIGBUS,  SIGFPE,  SIGILL,  SIGTRAP,  SIGSYS};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (number == others[i])
            return false;
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

void watch_begin(bool progress)
{
    (void)signal(SIGXFSZ, SIG_IGN); /* so that a file size limit is a failed write */
    sigemptyset(&signals);
    for (int number = 1; number <= SIGRTMAX; number++)
        if (would_end_process(number))
            sigaddset(&signals, number);
    showing = progress && isatty(STDERR_FILENO);
    if (spawn_detached(watch))
        pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

void watch_end(void)
{
    HOLD(&lock);
    showing = false;
    if (shown)
        (void)fputs("\r\033[K", stderr);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    if (received)
        (void)raise(received);
}
