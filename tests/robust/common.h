/* What the tests of this folder share. */
#pragma once

#include "../support/support.h"

/* A generated trace of four ranks, in the folder "demo". */
static inline const char *demo_trace(unsigned events)
{
    assert_succeeds(run(build_path("contrib/demo/generate"), "--ranks=4",
                        format("--events=%u", events), "demo"));
    return "demo/traces.otf2";
}

/* A number from /proc/PID/status. */
static inline uint64_t process_figure(pid_t pid, const char *key)
{
    const char *line = strstr(read_file(format("/proc/%d/status", pid)), key);
    return g_ascii_strtoull(line + strlen(key), NULL, 10);
}
