/* The table of the flat profile, which other reports show a part of. */
#pragma once

#include "analysis/call_statistics.h"
#include "reports/report.h"

extern const ReportClass mpi_report, profile_report, summary_report;
extern const Column profile_columns[];

void profile_add_row(Report *report, const TableClass *table, const CallStatistics *statistics,
                     const Routines *routines, uint32_t routine);

/* The fact `idle_threads_s`, and a sentence if there are any. */
void profile_say_idle_threads(Report *report, const Profile *profile);
