#include "base/error.h"

#include <errno.h>

/* G_DEFINE_QUARK has a plain variable, on which threads that fail together would race. */
GQuark error_domain_quark(void)
{
    static _Atomic GQuark quark;
    if (!quark)
        quark = g_quark_from_static_string("froomfs");
    return quark;
}

void error_from_errno(GError **error, const char *path)
{
    const char *cause = g_strerror(errno);
    g_set_error(error, FROOMFS_ERROR, ERROR_SYSTEM, "%s: %s", path, cause);
}

bool error_is(const GError *error, ErrorCode code)
{
    return g_error_matches(error, FROOMFS_ERROR, (int)code);
}

bool error_is_lasting(const GError *error)
{
    return !error_is(error, ERROR_SYSTEM) && !error_is(error, ERROR_CANCELLED);
}
