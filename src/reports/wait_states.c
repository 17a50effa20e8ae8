#include "reports/wait_states.h"

#include "analysis/call_tree.h"
#include "analysis/profile.h"
#include "reports/warnings.h"

/* Saves going through the model again, where next to all of the time in MPI has been judged. */
static bool is_judged(View *view, const WaitStates *states)
{
    enum { MOST_UNJUDGED_SHARE = 100 };
    if (view_is_cut(view) || states->routines->has_wait_calls)
        return false;
    const Profile *profile = view_profile(view, NULL);
    Sum unjudged = 0, time = 0;
    vec_each (routine, &profile->order) {
        Sum own = profile->routines.at[*routine].by_location.sum;
        if (routine_communicates(&states->routines->all.at[*routine]))
            unjudged += own - MIN(own, states->judged.at[*routine]);
    }
    for (Ref location = 0; location < profile->locations.count; location++)
        if (view_layout(view)->places.at[location].thread != NO_REF)
            time += profile->locations.at[location].in_calls;
    return unjudged <= time / MOST_UNJUDGED_SHARE;
}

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
    return is_judged(report->view, states) || report_warn_of_unjudged(report, error);
}

const char *report_uncut_rank(Report *report, const Scope *scope, Ref uncut)
{
    Ref rank = scope_own_rank(scope, report->view, uncut);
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
