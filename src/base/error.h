/* The causes of failure. A message names the file or step, the cause and the way out. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define FROOMFS_ERROR error_domain_quark()
GQuark error_domain_quark(void);

typedef enum {
    ERROR_USAGE,     /* wrong on its face, whatever the trace holds */
    ERROR_INVALID,   /* well spelt, but it cannot be done with this trace or input */
    ERROR_NOT_FOUND, /* no such step, view or file */
    ERROR_DAMAGED,   /* an input breaks its format or a limit */
    ERROR_CHANGED,   /* an input is not what it was when it was opened */
    ERROR_SYSTEM,    /* a system call failed; trying again may help */
    ERROR_CANCELLED,
} ErrorCode;

/* Sets `error` and is false, for `return fail(...)`. A macro, so that analyzers see the value. */
#define fail(error, code, ...) (g_set_error((error), FROOMFS_ERROR, (code), __VA_ARGS__), false)

/* The same for a failed system call on `path`, with the words for errno. */
#define fail_errno(error, path) (error_from_errno((error), (path)), false)
void error_from_errno(GError **error, const char *path);

bool error_is(const GError *error, ErrorCode code);

/* Would the same work fail in the same way again? */
bool error_is_lasting(const GError *error);
