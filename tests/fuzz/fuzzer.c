/* libFuzzer's entry points. FROOMFS_FUZZ names the target; see the script `run`. */
#include "targets.h"

#include <glib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static const FuzzTarget *target = fuzz_targets;

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
    while (target->name && g_strcmp0(target->name, g_getenv("FROOMFS_FUZZ")) != 0)
        target++;
    if (!target->name)
        g_error("FROOMFS_FUZZ names no target");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    fuzz_run(target, input, size);
    return 0;
}
