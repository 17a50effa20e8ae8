/* A map from strings that forgets what has gone unused the longest. The caller does the locking. */
#pragma once

#include <glib.h>

typedef struct Recent Recent;

Recent *recent_new(unsigned limit, GDestroyNotify release);
void recent_free(Recent *recent);

/* NULL if it is not there. Counts as a use. */
void *recent_get(Recent *recent, const char *key);
/* Takes `value`, in place of any that the key has. */
void recent_put(Recent *recent, const char *key, void *value);
