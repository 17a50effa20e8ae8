#include "plugin/editor.h"

#include <inttypes.h>
#include <otf2/otf2.h>

void edits_visit(Visitor *visitor, void *state)
{
    Edits *edits = state;
    visit_vec(visitor, &edits->list);
    batch_visit(visitor, &edits->added);
}

void editor_visit(Visitor *visitor, Editor *editor)
{
    stack_visit(visitor, &editor->before.stack);
    stack_visit(visitor, &editor->after.stack);
    batch_visit(visitor, &editor->held);
    batch_visit_scratch(visitor, &editor->input);
}

/* Only the lists of events change places. The payloads stay in the batch. */
static void swap_events(Batch *a, Batch *b)
{
    __auto_type events = a->events;
    a->events = b->events;
    b->events = events;
}

void editor_begin(const Editing *editing)
{
    Editor *editor = editing->editor;
    batch_reset(&editor->input);
    swap_events(editing->batch, &editor->input);
    editor->next = 0;
    editor->changed = editor->held.events.count > 0;
    batch_move_tail(&editor->held, 0, editing->batch);
    batch_reset(&editor->held);
}

static size_t events_left(const Editor *editor)
{
    return editor->input.events.count - editor->next;
}

static const Event *take(Editor *editor, size_t count)
{
    editor->taken += count;
    editor->next += count;
    return editor->input.events.at + (editor->next - count);
}

static inline bool is_orphan(const CallStack *stack, const Event *event)
{
    return event->kind - (unsigned)EV_PARAMETER_STRING <=
               EV_PARAMETER_UNSIGNED_INT - EV_PARAMETER_STRING &&
           stack_task_depth(stack, Frame) && stack_top(stack, Frame)->dropped;
}

static inline void keep(const Editing *editing, size_t count)
{
    if (!count)
        return;
    Batch *batch = editing->batch;
    const Event *event = take(editing->editor, count);
    if (!editing->follows_calls) {
        vec_append(&batch->events, event, count);
        return;
    }
    Calls *calls = &editing->editor->before;
    Event *out = vec_reserve(&batch->events, count);
    for (; count; count--, event++) {
        calls_before(calls, batch, event);
        calls_after(calls, event);
        if (G_LIKELY(!is_orphan(&calls->stack, event)))
            *out++ = *event;
    }
    batch->events.count = (size_t)(out - batch->events.at);
}

/* Where the samples of this moment begin that the batch ends with. */
static size_t last_samples(const Batch *batch, uint64_t time)
{
    size_t first = batch->events.count;
    while (first && batch->events.at[first - 1].kind == EV_METRIC &&
           batch->events.at[first - 1].time == time)
        first--;
    return first;
}

static void drop_samples(Batch *batch, const Defs *defs, uint64_t time)
{
    size_t kept = last_samples(batch, time);
    for (size_t i = kept; i < batch->events.count; i++) {
        const Event *sample = &batch->events.at[i];
        if (defs_metric_occurrence(defs, event_fields(batch, sample)[METRIC_REF]) ==
            OTF2_METRIC_ASYNCHRONOUS)
            batch->events.at[kept++] = *sample;
    }
    batch->events.count = kept;
}

static inline const Event *remove_next(const Editing *editing, bool dropped)
{
    Calls *calls = &editing->editor->before;
    const Event *event = take(editing->editor, 1);
    if (!editing->follows_calls)
        return event;
    calls_before(calls, editing->batch, event);
    if (event_enters(event))
        stack_top(&calls->stack, Frame)->dropped = dropped;
    calls_after(calls, event);
    if (dropped && event_is_call(event))
        drop_samples(editing->batch, editing->defs, event->time);
    return event;
}

bool editor_apply(const Editing *editing, const Edits *edits, EditPlace *place)
{
    Editor *editor = editing->editor;
    Tally *tally = &editing->cursor->tally;
    for (; place->edit < edits->list.count; place->edit++) {
        Edit edit = edits->list.at[place->edit];
        uint64_t kept = editor->edited + edit.kept - editor->taken;
        if (kept + (edit.action != EDIT_INSERT) > events_left(editor))
            return false;
        keep(editing, kept);
        const Event *removed =
            edit.action == EDIT_INSERT ? NULL : remove_next(editing, edit.action == EDIT_DROP);
        for (size_t left = edit.added; left; left--)
            batch_add_copy(editing->batch, &edits->added, &edits->added.events.at[place->added++]);
        tally->added += edit.added - (edit.action == EDIT_REPLACE);
        if (edit.action == EDIT_REPLACE)
            tally->moved += vec_last(&editing->batch->events)->time != removed->time;
        editor->edited = editor->taken;
        editor->changed |= edit.added > 0;
    }
    return true;
}

static bool check_time(Editor *editor, const Event *event, const Event *end, GError **error)
{
    for (uint64_t last = editor->last_time; event < end; last = event++->time)
        if (event->time < last)
            return fail(error, ERROR_DAMAGED,
                        "it turns time back, from tick %" PRIu64 " to %" PRIu64, last, event->time);
    return true;
}

/* The innermost call that is still open, on the thread or in a suspended task; or NULL. */
static const Frame *open_call(const CallStack *stack)
{
    return stack->parked.count ? (const Frame *)stack->parked.at[0].frames.at
                               : stack_top(stack, Frame);
}

static bool check_balance(const Editor *editor, const Defs *defs, GError **error)
{
    if (editor->before.mismatched)
        return true;
    const Event *stray = &editor->after.mismatch;
    if (editor->after.mismatched)
        return fail(error, ERROR_DAMAGED,
                    "it unbalances calls: %s is left at tick %" PRIu64
                    ", where it is not the innermost call",
                    defs_name(defs, SPACE_REGION, event_region(stray)), stray->time);
    const Frame *call = open_call(&editor->after.stack);
    return !call || open_call(&editor->before.stack) ||
           fail(error, ERROR_DAMAGED,
                "it unbalances calls: %s is entered at tick %" PRIu64 " and never left",
                defs_name(defs, SPACE_REGION, (Ref)call->slot - 1), call->entered);
}

static void follow_output(const Editing *editing)
{
    Batch *batch = editing->batch;
    Editor *editor = editing->editor;
    batch_each (event, batch) {
        calls_before(&editor->after, batch, event);
        calls_after(&editor->after, event);
    }
    if (batch->events.count && !editing->cursor->ended)
        batch_move_tail(batch, last_samples(batch, vec_last(&batch->events)->time), &editor->held);
}

bool editor_end(const Editing *editing, GError **error)
{
    Editor *editor = editing->editor;
    Batch *batch = editing->batch;
    if (!editing->follows_calls && !batch->events.count && !editor->next) {
        editor->taken += editor->input.events.count;
        swap_events(batch, &editor->input);
    } else {
        keep(editing, events_left(editor));
    }
    size_t checked = editor->changed ? batch->events.count : MIN(batch->events.count, 1);
    if (checked && !check_time(editor, batch->events.at, batch->events.at + checked, error))
        return false;
    if (editing->follows_calls)
        follow_output(editing);
    if (batch->events.count)
        editor->last_time = vec_last(&batch->events)->time;
    return !editing->cursor->ended || check_balance(editor, editing->defs, error);
}
