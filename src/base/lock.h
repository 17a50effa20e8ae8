/* Scoped locking. POSIX mutexes, because thread sanitizers cannot see GLib's. Zeroed is unlocked.
 */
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
