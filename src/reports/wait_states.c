#include "reports/wait_states.h"

#include "analysis/call_tree.h"
#include "reports/warnings.h"

bool report_warn_of_wait_states(Report *report, const WaitStates *states, GError **error)
{
    report->routines = states->routines;
    report_warn_of_removed_calls(report);
    if (states->cycles)
        report_warn_first(report,
                          "The dependencies form %s cycle%s, which no real run can have. The order "
                          "of cause and effect there is a guess.",
                          show_count(states->cycles).text, plural(states->cycles));
    if (states->logs->is_too_deep)
        report_note(report, "Calls more than %s deep count as the one around them.",
                    show_count(DEEPEST_LOGGED).text);
    return report_warn_of_unjudged(report, error);
}

const char *report_uncut_rank(Report *report, Ref rank, Ref uncut)
{
    if (rank != NO_REF || uncut == NO_REF)
        return report_rank(report, rank);
    g_autofree char *words = g_strdup_printf("rank %u of the uncut trace", uncut);
    return g_string_chunk_insert_const(report->strings, words);
}

void report_note_minor_costs(Report *report)
{
    report_note(report,
                "There are more than %s call paths. Those with less than a part in %s are joined "
                "as (minor calls).",
                show_count(MOST_PATHS).text, show_count(LEAST_PATH_SHARE).text);
}
