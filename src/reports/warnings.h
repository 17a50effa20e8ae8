/* The warnings that reports have in common. */
#pragma once

#include "reports/report.h"

/* What the steps of the chain have warned of, such as a pattern that matched nothing. */
void warn_of_steps(Report *report);

/* Runs the report's analyses, and warns of the faults that they have met. */
bool analyse_and_warn(Report *report, const Analysis *const *likely, GError **error);

/* Warns first if much of the MPI time could not be judged, as the report waits does. */
bool report_warn_of_unjudged(Report *report, GError **error);
