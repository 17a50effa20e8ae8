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
    stack_visit(visitor, &editor->output.stack);
    stack_visit(visitor, &editor->input_calls.stack);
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

static bool follow_input(const Editing *editing, Calls *calls, uint64_t count, GError **error)
{
    return calls_catch_up(calls, editing->cursor->input->view, editing->cursor->location, count,
                          error);
}

static bool minds_parameters(const Editing *editing)
{
    return editing->editor->follows_calls && defs_count(editing->defs, SPACE_PARAMETER);
}

bool editor_begin(const Editing *editing, bool touches_calls, GError **error)
{
    Editor *editor = editing->editor;
    if (touches_calls && !editor->follows_calls) {
        editor->follows_calls = true;
        if (!follow_input(editing, &editor->output, editor->taken, error) ||
            (minds_parameters(editing) &&
             !follow_input(editing, &editor->input_calls, editor->taken, error)))
            return false;
    }
    batch_reset(&editor->input);
    swap_events(editing->batch, &editor->input);
    editor->next = 0;
    editor->changed = editor->held.events.count > 0;
    batch_move_tail(&editor->held, 0, editing->batch);
    batch_reset(&editor->held);
    return true;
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

/* Follows the calls in the events that were taken last. */
static void follow_taken(const Editing *editing, size_t count)
{
    Editor *editor = editing->editor;
    Batch input = {editor->input.events, editing->batch->words};
    calls_follow(&editor->input_calls, &input, editor->next - count, editor->next);
}

/* Of a stack that has one. */
static PluginCall *innermost(const CallStack *stack)
{
    return stack_at(stack, PluginCall, stack_depth(stack, PluginCall));
}

static void keep_but_orphans(const Editing *editing, size_t count)
{
    const CallStack *stack = &editing->editor->input_calls.stack;
    size_t unfollowed = 0;
    for (; count; count--) {
        const Event *event = take(editing->editor, 1);
        unfollowed++;
        if (event_kinds[event->kind].classes & CLASS_PARAMETER) {
            follow_taken(editing, unfollowed);
            unfollowed = 0;
            if (stack_task_depth(stack, PluginCall) && innermost(stack)->dropped)
                continue;
        }
        vec_push(&editing->batch->events, *event);
    }
    follow_taken(editing, unfollowed);
}

static inline void keep(const Editing *editing, size_t count)
{
    if (minds_parameters(editing))
        keep_but_orphans(editing, count);
    else
        vec_append(&editing->batch->events, take(editing->editor, count), count);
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
    const Event *event = take(editing->editor, 1);
    if (minds_parameters(editing)) {
        follow_taken(editing, 1);
        if (event_enters(event))
            innermost(&editing->editor->input_calls.stack)->dropped = dropped;
    }
    if (dropped && event_is_call(event))
        drop_samples(editing->batch, editing->defs, event->time);
    return event;
}

/*
 * Carries out the edits from `first` on that only drop an event, and gives the first other one.
 * Which events go cannot be predicted, so they are marked, and then removed without a branch.
 */
static size_t drop_many(const Editing *editing, const Edits *edits, size_t first)
{
    enum { DROPPED = 0 }; /* as a kind */
    Editor *editor = editing->editor;
    Event *events = editor->input.events.at + editor->next;
    const size_t left = events_left(editor);
    /* The events that were passed on since the latest edit count towards the next. */
    uint64_t end = editor->edited - editor->taken;
    size_t index = first;
    for (; index < edits->list.count; index++) {
        Edit edit = edits->list.at[index];
        if (edit.action != EDIT_DROP || edit.added || end + edit.kept >= left)
            break;
        end += (uint64_t)edit.kept + 1;
        events[end - 1].kind = DROPPED;
    }
    if (index == first)
        return first;
    Event *out = vec_reserve(&editing->batch->events, end);
    for (const Event *event = take(editor, end); event < events + end; event++) {
        size_t stays = event->kind != DROPPED;
        *out = *event;
        out += stays;
    }
    editing->batch->events.count = (size_t)(out - editing->batch->events.at);
    editor->edited = editor->taken;
    return index;
}

__attribute__((flatten)) bool editor_apply(const Editing *editing, const Edits *edits,
                                           EditPlace *place)
{
    Editor *editor = editing->editor;
    Tally *tally = &editing->cursor->tally;
    /* Else samples and parameters may have to go with their calls. */
    bool drops_alone = !minds_parameters(editing) && !defs_count(editing->defs, SPACE_METRIC);
    for (; place->edit < edits->list.count; place->edit++) {
        if (drops_alone &&
            (place->edit = drop_many(editing, edits, place->edit)) == edits->list.count)
            break;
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

static char *check_time(const Editor *editor, const Batch *batch)
{
    size_t count = editor->changed ? batch->events.count : MIN(batch->events.count, 1);
    uint64_t last = editor->last_time;
    for (size_t i = 0; i < count; last = batch->events.at[i++].time)
        if (batch->events.at[i].time < last)
            return g_strdup_printf("it turns time back, from tick %" PRIu64 " to %" PRIu64, last,
                                   batch->events.at[i].time);
    return NULL;
}

/* The innermost call that is still open, on the thread or in a suspended task; or NULL. */
static const PluginCall *open_call(const CallStack *stack)
{
    return stack->suspended.count ? (const PluginCall *)stack->suspended.at[0].frames.at
                                  : stack_top(stack, PluginCall);
}

static char *compare_balance(const Calls *input, const Calls *output, const Defs *defs)
{
    if (input->mismatched)
        return NULL;
    if (output->mismatched)
        return g_strdup_printf("it unbalances calls: %s is left at tick %" PRIu64
                               ", where it is not the innermost call",
                               defs_name(defs, SPACE_REGION, event_region(&output->mismatch)),
                               output->mismatch.time);
    const PluginCall *call = open_call(&output->stack);
    if (!call || open_call(&input->stack))
        return NULL;
    return g_strdup_printf("it unbalances calls: %s is entered at tick %" PRIu64 " and never left",
                           defs_name(defs, SPACE_REGION, (Ref)call->slot - 1), call->entered);
}

/* Only where the output is not balanced does it matter whether the input was. */
static bool check_balance(const Editing *editing, char **complaint, GError **error)
{
    const Calls *output = &editing->editor->output;
    if (!output->mismatched && !open_call(&output->stack))
        return true;
    Calls input = {0};
    bool ok = follow_input(editing, &input, UINT64_MAX, error);
    if (ok)
        *complaint = compare_balance(&input, output, editing->defs);
    stack_clear(&input.stack);
    return ok;
}

bool editor_end(const Editing *editing, char **complaint, GError **error)
{
    Editor *editor = editing->editor;
    Batch *batch = editing->batch;
    if (!minds_parameters(editing) && !batch->events.count && !editor->next) {
        editor->taken += editor->input.events.count;
        swap_events(batch, &editor->input);
    } else {
        keep(editing, events_left(editor));
    }
    if ((*complaint = check_time(editor, batch)))
        return true;
    if (editor->follows_calls)
        calls_follow(&editor->output, batch, 0, batch->events.count);
    if (editing->cursor->ended)
        return check_balance(editing, complaint, error);
    if (editing->may_drop_calls && batch->events.count)
        batch_move_tail(batch, last_samples(batch, vec_last(&batch->events)->time), &editor->held);
    if (batch->events.count)
        editor->last_time = vec_last(&batch->events)->time;
    return true;
}
