#include "reports/warnings.h"

#include "analysis/profile.h"
#include "analysis/tallies.h"
#include "comm/model.h"
#include "engine/budget.h"
#include "sources/otf2.h"

static void warn_of_step(Report *report, const View *view)
{
    if (view->input && !view->conceals)
        warn_of_step(report, view->input);
    g_auto(GStrv) lines = g_strsplit(view->warnings->str, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            report_warn(report, "%s: %s", view->input && view->label ? view->label : "source",
                        *line);
}

void warn_of_steps(Report *report)
{
    warn_of_step(report, report->view);
}

void report_warn_of_removed_calls(Report *report)
{
    const View *view = report->view;
    while (view && !view->class->removes_calls)
        view = view->input;
    if (view)
        report_warn(report, "A step has removed calls. Their time counts as that of the calls "
                            "around them, so waiting can be missed, or work taken for it.");
}

void report_warn_of_gaps(Report *report, const Scope *scope, const char *figures)
{
    if (scope->spans)
        report_warn(report,
                    "This view has gaps in time. The %s are for all from its first event to its "
                    "last, with what happens in the gaps.",
                    figures);
}

static void warn_of_comm(Report *report, const CommModel *model)
{
    const CommTotals *totals = &model->totals;
    uint64_t early = totals->early_receives.count + totals->early_collectives.count;
    if (early)
        report_warn(report,
                    "The clocks disagree by at least %s: %s operation%s ended before a partner "
                    "began. The step \"sync\" corrects them.",
                    show_ticks(report->view, (double)comm_skew(model)).text, show_count(early).text,
                    plural(early));
    if (totals->lone_sends)
        report_warn(report, "The other end of %s send%s is not in the trace.",
                    show_count(totals->lone_sends).text, plural(totals->lone_sends));
    if (totals->lone_receives)
        report_warn(report, "The other end of %s receive%s is not in the trace.",
                    show_count(totals->lone_receives).text, plural(totals->lone_receives));
    if (totals->partial_collectives)
        report_warn(report, "Some member has no record of %s collective call%s.",
                    show_count(totals->partial_collectives).text,
                    plural(totals->partial_collectives));
}

/* With the step repair, damage is no error, and the trace looks whole. */
static void warn_of_damage(Report *report)
{
    const View *source = report->view;
    while (source->input)
        source = source->input;
    uint64_t count = 0;
    for (Ref location = 0; source->salvaging && location < view_location_count(source); location++)
        count += otf2_salvaged(source, location).cut_short;
    if (count)
        report_warn(report,
                    "The source is damaged: the later events of %s location%s are lost; see "
                    "steps.txt.",
                    show_count(count).text, plural(count));
}

bool analyse_and_warn(Report *report, const Analysis *const *likely, GError **error)
{
    View *view = report->view;
    const ReportClass *class = report->class;
    bool uses_comm = false;
    auto_vec VEC(const Analysis *) wanted = {0};
    if (!class->count_unbalanced)
        vec_push(&wanted, &profile_analysis);
    vec_push(&wanted, &tally_analysis);
    if (class->wanted_next && budget_is_active())
        vec_push(&wanted, class->wanted_next);
    for (const Analysis *const *each = class->analyses; each && *each; each++) {
        vec_push(&wanted, *each);
        uses_comm |= *each == &comm_analysis && comm_analysis.applies(view);
    }
    vec_push(&wanted, NULL);
    if (!view_analyse(view, wanted.at, likely, error))
        return false;
    const Scope *scope = view_scope(view, error);
    if (!scope ||
        !scope_analyse(scope, wanted.at, class->needs_uncut_profile ? &profile_analysis : NULL,
                       likely, error))
        return false;
    const CommModel *model = uses_comm ? view_comm(scope->uncut, error) : NULL;
    if (uses_comm && !model)
        return false;
    warn_of_damage(report);
    if (model)
        warn_of_comm(report, model);
    uint64_t unbalanced = class->count_unbalanced ? class->count_unbalanced(view)
                                                  : view_profile(view, NULL)->unbalanced;
    if (unbalanced)
        report_warn(report,
                    "Calls are unbalanced: %s record%s no partner. A call that is never left ends "
                    "with the one around it; see check.txt.",
                    show_count(unbalanced).text, unbalanced == 1 ? " has" : "s have");
    if (view_tallies(view, NULL)->has_undefined)
        report_warn(report, "Some records have undefined references; see check.txt.");
    if (view_tallies(view, NULL)->has_unknown)
        report_warn(report, "Records of unknown kind were skipped; see check.txt.");
    return true;
}
