/* The report steps: what each step of the chain did. */
#include "analysis/tallies.h"
#include "reports/report.h"

static const TableClass steps = {
    "steps", COLUMNS({"step", CELL_TEXT, "step", COLUMN_KEY}, {"events", CELL_COUNT, "events"},
                     {"removed", CELL_COUNT, "removed", COLUMN_SPARSE},
                     {"added", CELL_COUNT, "added", COLUMN_SPARSE},
                     {"moved", CELL_COUNT, "moved", COLUMN_SPARSE},
                     {"unmatched", CELL_COUNT, "unmatched", COLUMN_SPARSE})};

typedef VEC(Stage) Stages; /* the last step first */

/* One pass serves every earlier step whose cursors it has taken to their ends. */
static bool count_stages(Stages *stages, View *view, GError **error)
{
    const Stage *stage = NULL;
    do {
        if (!stage || (++stage)->missing) {
            const Tallies *tallies = view_tallies(view, error);
            if (!tallies)
                return false;
            stage = tallies->stages.at;
        }
        vec_push(stages, *stage);
    } while (!view->conceals && (view = view->input));
    return true;
}

static const char *title_of(const View *view)
{
    if (!view->input)
        return "source";
    return view->label ? view->label : "(stray times)";
}

/* `before` is NULL for the first row. Events from another trace count as added. */
static void add_row(Report *report, const Stage *stage, const Stage *before)
{
    const Tally *total = &stage->total;
    uint64_t given = before ? before->total.events : total->events;
    uint64_t added = before ? MAX(total->added, total->events - MIN(given, total->events)) : 0;
    if (stage->view->label || total->moved)
        report_row(report, &steps, TEXT(title_of(stage->view)), NUMBER(total->events),
                   NUMBER(given + added - total->events), NUMBER(added), NUMBER(total->moved),
                   NUMBER(total->unmatched));
}

static bool add_remarks(Report *report, const Stage *stage, GError **error)
{
    View *view = stage->view;
    g_autoptr(GString) remarks = g_string_new(view->notes->str);
    if (view->class->explain && !view->class->explain(view, remarks, error))
        return false;
    if (stage->total.undefined)
        g_string_append_printf(remarks, "undefined references: %s made undefined\n",
                               show_count(stage->total.undefined).text);
    if (stage->total.left_out)
        g_string_append_printf(remarks,
                               "records and attributes that no definition fits: %s left out\n",
                               show_count(stage->total.left_out).text);
    if (stage->total.unknown)
        g_string_append_printf(remarks, "records of unknown kind: %s skipped\n",
                               show_count(stage->total.unknown).text);
    g_auto(GStrv) lines = g_strsplit(remarks->str, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            report_note(report, "%s: %s", title_of(view), *line);
    return true;
}

static bool build(Report *report, View *view, GError **error)
{
    auto_vec Stages stages = {0};
    if (!count_stages(&stages, view, error))
        return false;
    uint64_t events = stages.at->total.events;
    report_fact(report, "events", CELL_COUNT, NULL, NUMBER(events));
    report_say(report, "This view has %s event%s.", show_count(events).text, plural(events));
    for (size_t i = stages.count; i--;) {
        add_row(report, &stages.at[i], i + 1 < stages.count ? &stages.at[i + 1] : NULL);
        if (!add_remarks(report, &stages.at[i], error))
            return false;
    }
    return true;
}

const ReportClass steps_report = {
    .name = "steps",
    .summary = "what each step of the chain did: events removed, added, moved or left unmatched",
    .tables = TABLES(&steps),
    .build = build,
};
