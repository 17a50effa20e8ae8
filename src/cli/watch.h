/* Watching over a command that runs to its end: signals, and progress on a terminal. */
#pragma once

#include <stdbool.h>

/* From now on, a signal that would end the process cancels all work. Call before any thread. */
void watch_begin(bool show_progress);
/* Clears the progress line. If a signal has come, the process now dies of it. */
void watch_end(void);
