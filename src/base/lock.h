/* Scoped locks; a zeroed one is free. POSIX mutexes, since thread sanitizers cannot see GLib's. */
#pragma once

#include <glib.h>
#include <pthread.h>

typedef pthread_mutex_t Lock;

static inline void lock_release(Lock **held)
{
    pthread_mutex_unlock(*held);
}

/* Releases `lock`, which is held, at the end of the enclosing block. */
#define HELD(lock)                                                                                 \
    __attribute__((cleanup(lock_release), unused)) Lock *G_PASTE(held_, __LINE__) = (lock)

/* Holds `lock` until then. */
#define HOLD(lock) HELD((pthread_mutex_lock(lock), (lock)))
