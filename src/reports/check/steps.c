/* report/steps.txt: what each step of the chain did. */
#include "engine/producer.h"
#include "reports/grid.h"
#include "reports/tallies.h"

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

static Shown show_some(uint64_t count)
{
    return count ? show_count(count) : (Shown){"-"};
}

/* `before` is NULL for the first row. Events from another trace count as added. */
static void add_row(Grid *grid, const Stage *stage, const Stage *before)
{
    const Tally *total = &stage->total;
    uint64_t given = before ? before->total.events : total->events;
    uint64_t added = before ? MAX(total->added, total->events - MIN(given, total->events)) : 0;
    if (stage->view->label || total->moved)
        grid_row(grid, title_of(stage->view), show_count(total->events).text,
                 show_some(given + added - total->events).text, show_some(added).text,
                 show_some(total->moved).text, show_some(total->unmatched).text);
}

static bool append_remarks(GString *text, const Stage *stage, GError **error)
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
    if (!remarks->len)
        return true;
    g_string_append_c(text, '\n');
    text_append_plain(text, title_of(view));
    g_string_append_c(text, '\n');
    g_auto(GStrv) lines = g_strsplit(remarks->str, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            text_append_wrapped(text, *line, 4);
    return true;
}

static bool append_stages(GString *text, const Stages *stages, GError **error)
{
    const Stage *last = stages->at, *first = vec_last(stages);
    report_say(text, "This view has %s event%s.", show_count(last->total.events).text,
               plural(last->total.events));
    g_string_append_c(text, '\n');
    g_autoptr(Grid) grid = grid_new("<step", "events", "removed", "added", "moved", "unmatched");
    for (size_t i = stages->count; i--;)
        add_row(grid, last + i, last + i == first ? NULL : last + i + 1);
    grid_append(grid, text);
    for (size_t i = stages->count; i--;)
        if (!append_remarks(text, last + i, error))
            return false;
    return true;
}

static bool render(const Target *target, GString *text, GError **error)
{
    auto_vec Stages stages = {0};
    return count_stages(&stages, target->view, error) && append_stages(text, &stages, error);
}

const FileClass steps_report = {
    .name = "steps.txt",
    .summary = "What each step of the chain did: events removed, added, moved or left unmatched.",
    .render = render,
};
