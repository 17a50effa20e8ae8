/* In place of the FUSE front, where libfuse3 is missing. */
#include "fuse/mount.h"

bool mount_serve(const MountRequest *request, GError **error)
{
    return fail(error, ERROR_SYSTEM,
                "%s: this froomfs was built without libfuse3 and cannot mount; \"froomfs export\" "
                "and \"froomfs cat\" work without it",
                request->mountpoint);
}
