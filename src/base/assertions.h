/* Checks of froomfs's own contracts, for --enable-assertions. Bad input must never reach one. */
#pragma once

#include <glib.h>

/* A constant, so that every build compiles the checks. */
#ifdef ENABLE_ASSERTIONS
enum { ASSERTIONS = 1 };
#else
enum { ASSERTIONS = 0 };
#endif

/* Aborts with a message unless `condition` holds. */
#define assert_that(condition, ...)                                                                \
    ({                                                                                             \
        if (ASSERTIONS && !(condition))                                                            \
            g_error(__VA_ARGS__);                                                                  \
    })
