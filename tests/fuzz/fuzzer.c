/* libFuzzer's entry points. FROOMFS_FUZZ names the target; see the script `run`. */
#include "targets.h"

#include <glib.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size);

static const FuzzTarget *target;

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    target = fuzz_begin(g_getenv("FROOMFS_FUZZ"));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    fuzz_run(target, input, size);
    return 0;
}
