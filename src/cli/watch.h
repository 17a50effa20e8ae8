/* Watching over a command that runs to its end: signals, and progress on a terminal. */
#pragma once

#include <stdbool.h>

/* From now on, SIGINT, SIGTERM and SIGHUP cancel all work. Call before any thread starts. */
void watch_begin(bool show_progress);
/* Clears the progress line. If a signal has come, the process now dies of it. */
void watch_end(void);
