/* A map from strings that forgets what has gone unused the longest. The caller does the locking. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Recent Recent;

Recent *recent_new(unsigned limit, GDestroyNotify release);
void recent_free(Recent *recent);

/* NULL if it is not there. Counts as a use. */
void *recent_get(Recent *recent, const char *key);
/* Takes `value`, in place of any that the key has. */
void recent_put(Recent *recent, const char *key, void *value);
unsigned recent_count(const Recent *recent);

typedef bool RecentTest(const char *key, void *value, void *data);
/* Removes the longest unused value that passes the test, and hands it to the caller; or NULL. */
void *recent_take(Recent *recent, RecentTest *test, void *data);
