/* What the reports that follow wait states through a run have in common. */
#pragma once

#include "comm/wait_states.h"
#include "reports/report.h"

#define WAIT_STATE_ANALYSES ANALYSES(&comm_analysis, &call_log_analysis)

/* Warns of what could not be judged, and of cycles. It also sets the report's routines. */
bool report_warn_of_wait_states(Report *report, const WaitStates *states, GError **error);

/* Two cells for a rank of the uncut view: the view's, and its own if the view lacks it. */
#define UNCUT_RANK_CELLS(rank, uncut) cell_ref(rank), cell_ref((rank) == NO_REF ? (uncut) : NO_REF)

/* For a rank of the uncut view: as report_rank, or "rank 3 of the uncut trace". */
const char *report_uncut_rank(Report *report, const Scope *scope, Ref uncut);

void report_note_minor_costs(Report *report);
