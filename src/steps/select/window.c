/* The clock, the markers and the cursors of a window. */
#include "steps/select/window.h"

#include <otf2/otf2.h>

void window_prepare(View *view, bool (*locate)(View *, __int128 *, __int128 *, GError **))
{
    *(Windowing *)view->data = (Windowing){locate, cut_new(view, window_plan)};
}

void window_clear(void *data)
{
    g_clear_pointer(&((Windowing *)data)->cut, cut_free);
}

static bool compute_window(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    const Timing *clock = view_timing(view->input, error);
    __int128 from, to;
    if (!clock || !((Windowing *)view->data)->locate(view, &from, &to, error))
        return false;
    Window *window = result;
    window->first = (uint64_t)CLAMP(from, clock->start, clock->end);
    window->end = (uint64_t)CLAMP(to, window->first, clock->end);
    window->cuts_start = window->first > clock->start;
    window->cuts_end = window->end < clock->end;
    window->last = window->end - window->cuts_end;
    if (from > clock->end || (window->cuts_end && window->end == window->first))
        *window = (Window){.first = 1, .last = 0, .end = window->first};
    return true;
}

const Window *window_of(View *view, GError **error)
{
    static const Memo memo = {sizeof(Window), compute_window, NULL};
    return view_memo(view, &memo, error);
}

static bool is_empty(const Window *window)
{
    return window->first > window->last;
}

bool window_retime(View *view, Timing *timing, GError **error)
{
    const Window *window = window_of(view, error);
    if (!window)
        return false;
    timing_move_start(timing, is_empty(window) ? window->end : window->first,
                      view->defs->resolution);
    timing->end = window->end;
    vec_each (marker, &timing->markers) {
        uint64_t from = marker->time, to = from + MIN(marker->duration, UINT64_MAX - from);
        marker->hidden |= is_empty(window) || (window->cuts_start && to < window->first) ||
                          (window->cuts_end && from > window->last);
        marker->time = window->cuts_start ? MAX(from, window->first) : from;
        marker->duration = (window->cuts_end ? MIN(to, window->end) : to) - marker->time;
    }
    return true;
}

void window_visit(Visitor *visitor, void *state)
{
    open_scopes_visit(visitor, &((WindowState *)state)->opens);
}

bool window_open(Cursor *cursor, GError **error)
{
    const Window *window = cursor->context = (void *)window_of(cursor->view, error);
    Cut *cut = ((Windowing *)cursor->view->data)->cut;
    return window && (is_empty(window) || cut_prepare(cut, cursor->location, error));
}

/* Adds what opens or closes the location's calls and scopes, and the values of its metrics. */
static bool add_edge(Cursor *cursor, Edge edge, Batch *out, GError **error)
{
    const Window *window = cursor->context;
    const Index *index = view_index(cursor->view->input, error);
    g_auto(Batch) strict = {0};
    g_auto(Batch) alone = {0};
    if (!index || !window_sample_edge(cursor, edge, &strict, &alone, error))
        return false;
    OpenScopes opens = ((WindowState *)cursor->state)->opens;
    opens.samples = strict;
    if (edge == EDGE_START)
        open_scopes_reopen(&opens, window->first, out);
    batch_insert(out, out->events.count, &alone);
    if (edge == EDGE_END)
        open_scopes_close(&opens, &index->locations.at[cursor->location].final, window->end, out);
    return true;
}

/* What is open at the end follows from the last mark before it, so earlier calls do not matter. */
static bool skip_to_last_mark(Cursor *cursor, GError **error)
{
    OpenScopes *opens = &((WindowState *)cursor->state)->opens;
    const Index *index = view_index(cursor->view->input, error);
    if (!index)
        return false;
    const LocationIndex *own = &index->locations.at[cursor->location];
    const Mark *mark = index_find_mark(own, ((const Window *)cursor->context)->last, false);
    if (!mark || mark->events <= opens->ordinal)
        return true;
    state_clear(opens, sizeof *opens, open_scopes_visit);
    return index_resume(own, mark, NULL, opens, NULL, error);
}

/* Passes over what comes before the window. Leaves the batch empty if that is all of it. */
static bool skip_early(Cursor *cursor, Batch *batch, Batch *opening, GError **error)
{
    WindowState *state = cursor->state;
    const Window *window = cursor->context;
    Cut *cut = ((Windowing *)cursor->view->data)->cut;
    size_t early = vec_bisect(&batch->events, event, event->time < window->first);
    open_scopes_update(&state->opens, cursor->view->defs, batch, 0, early);
    vec_remove(&batch->events, 0, early);
    if (!batch->events.count && !cursor->input->ended)
        return true;
    state->phase = WINDOW_INSIDE;
    open_scopes_forget(&state->opens, cut_handovers(cut, cursor->location));
    /* A location that has ended brings nothing into a later window, unless it logs levels. */
    bool is_log = defs_word(cursor->view->defs, SPACE_LOCATION, cursor->location, LOCATION_TYPE) ==
                  OTF2_LOCATION_TYPE_METRIC;
    if (!batch->events.count && is_log) {
        g_auto(Batch) unused = {0};
        if (!window_sample_edge(cursor, EDGE_START, &unused, opening, error))
            return false;
    } else if (batch->events.count && !add_edge(cursor, EDGE_START, opening, error)) {
        return false;
    }
    batch_insert(opening, opening->events.count, cut_supplies(cut, cursor->location, EDGE_START));
    return !window->cuts_end || skip_to_last_mark(cursor, error);
}

static bool close_window(Cursor *cursor, bool goes_on, Batch *batch, GError **error)
{
    WindowState *state = cursor->state;
    Cut *cut = ((Windowing *)cursor->view->data)->cut;
    size_t before = batch->events.count;
    batch_insert(batch, before, cut_supplies(cut, cursor->location, EDGE_END));
    open_scopes_forget(&state->opens, cut_handovers(cut, cursor->location));
    bool ok = !goes_on || add_edge(cursor, EDGE_END, batch, error);
    cursor->tally.added += batch->events.count - before;
    return ok;
}

static bool seek(Cursor *cursor, GError **error)
{
    WindowState *state = cursor->state;
    const Index *index = view_index(cursor->view->input, error);
    state->phase = WINDOW_BEFORE;
    return index && index_seek(index, ((const Window *)cursor->context)->first, cursor->input,
                               &state->opens, error);
}

bool window_fill(Cursor *cursor, Batch *batch, GError **error)
{
    WindowState *state = cursor->state;
    const Window *window = cursor->context;
    g_auto(Batch) opening = {0};
    if (is_empty(window)) {
        cursor->ended = true;
        return true;
    }
    if ((state->phase == WINDOW_UNSOUGHT && !seek(cursor, error)) ||
        !cursor_next(cursor->input, batch,
                     state->phase == WINDOW_INSIDE ? cursor->wanted : WANT_ALL, error))
        return false;
    if (state->phase == WINDOW_BEFORE && !skip_early(cursor, batch, &opening, error))
        return false;

    size_t inside = vec_bisect(&batch->events, event, event->time <= window->last);
    uint64_t first = cursor->input->tally.events - batch->events.count;
    bool goes_on = inside < batch->events.count;
    if (window->cuts_end)
        open_scopes_update(&state->opens, cursor->view->defs, batch, state->opens.ordinal - first,
                           inside);
    batch->events.count = inside;
    cut_apply(((Windowing *)cursor->view->data)->cut, cursor->location, &state->position, batch,
              first);
    batch_insert(batch, 0, &opening);
    cursor->tally.added += opening.events.count;
    cursor->ended = goes_on || cursor->input->ended;
    return !cursor->ended || close_window(cursor, goes_on, batch, error);
}
