/* A plugin's report as one of the scheduler's analyses. */
#pragma once

#include "analysis/analysis.h"
#include "plugin/host.h"

/* The result. */
typedef struct {
    Plugin *plugin;
    const FroomfsReport *report;

    Recording recording;
    Bytes failure; /* a message with its NUL, unless the recording is good */

    /* Until it is finished. */
    Script script;
    Froomfs fs;
    bool runs;
    VEC(Spill) texts; /* by location */
} ParallelRun;

/* `initial` has only the plugin and the report, and must stay. */
Analysis parallel_analysis(const ParallelRun *initial);

/* After a report's setup: does that analysis run its callbacks? */
bool context_is_shareable(const Froomfs *fs);
