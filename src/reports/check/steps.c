/* report/steps.txt: what each step of the chain did. */
#include "engine/producer.h"
#include "reports/grid.h"
#include "trace/cursor.h"

/* One view of the chain. */
typedef struct {
    View *view;
    Bytes counted; /* by location */
    Tally total;
} Stage;

typedef struct {
    VEC(Stage) stages; /* the last step first */
    size_t current;
    Lock lock;
} Counting;

static void add_tally(Stage *stage, const Cursor *cursor)
{
    const Tally *tally = &cursor->tally;
    stage->counted.at[cursor->location] = true;
    stage->total.events += tally->events;
    stage->total.added += tally->added;
    stage->total.moved += tally->moved;
    stage->total.unmatched += tally->unmatched;
    stage->total.undefined += tally->undefined;
    stage->total.left_out += tally->left_out;
}

/* One run serves every earlier step whose cursor it has taken to the end. */
static void collect(Counting *counting, const Cursor *cursor)
{
    HOLD(&counting->lock);
    Stage *stage = &counting->stages.at[counting->current];
    for (; cursor && stage <= vec_last(&counting->stages) && cursor->view == stage->view;
         cursor = cursor->input, stage++)
        if (cursor->ended && !stage->counted.at[cursor->location])
            add_tally(stage, cursor);
}

static bool count_location(void *data, size_t location, GError **error)
{
    Counting *counting = data;
    const Stage *stage = &counting->stages.at[counting->current];
    if (stage->counted.at[location])
        return true;
    g_autoptr(Cursor) cursor = cursor_open(stage->view, (Ref)location, error);
    g_auto(Batch) batch = {0};
    while (cursor && !cursor->ended)
        if (!cursor_next(cursor, &batch, WANT_ALL, error))
            return false;
    collect(counting, cursor);
    return cursor != NULL;
}

static bool count_stages(Counting *counting, View *view, GError **error)
{
    do {
        vec_push(&counting->stages, {.view = view});
        vec_pad(&vec_last(&counting->stages)->counted, view_location_count(view));
    } while (!view->conceals && (view = view->input));
    for (; counting->current < counting->stages.count; counting->current++)
        if (!pool_for("the steps of a chain", counting->stages.at[counting->current].counted.count,
                      count_location, counting, error))
            return false;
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
        g_string_append_printf(remarks, "references to nothing: %s made undefined\n",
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

static bool append_stages(GString *text, const Counting *counting, GError **error)
{
    const Stage *last = counting->stages.at, *first = vec_last(&counting->stages);
    report_say(text, "This view has %s event%s.", show_count(last->total.events).text,
               plural(last->total.events));
    g_string_append_c(text, '\n');
    g_autoptr(Grid) grid = grid_new("<step", "events", "removed", "added", "moved", "unmatched");
    for (size_t i = counting->stages.count; i--;)
        add_row(grid, last + i, last + i == first ? NULL : last + i + 1);
    grid_append(grid, text);
    for (size_t i = counting->stages.count; i--;)
        if (!append_remarks(text, last + i, error))
            return false;
    return true;
}

static bool render(const Target *target, GString *text, GError **error)
{
    Counting counting = {0};
    bool ok = count_stages(&counting, target->view, error) && append_stages(text, &counting, error);
    vec_each (stage, &counting.stages)
        vec_free(&stage->counted);
    vec_free(&counting.stages);
    return ok;
}

const FileClass steps_report = {
    .name = "steps.txt",
    .summary = "What each step of the chain did: events removed, added, moved or left unmatched.",
    .render = render,
};
