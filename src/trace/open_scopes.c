#include "trace/open_scopes.h"

#include <otf2/otf2.h>

static void keep_again(Opener *first, size_t count, const Batch *old, Batch *kept)
{
    for (Opener *opener = first; opener && opener < first + count; opener++) {
        if (opener->kept) {
            batch_add_copy(kept, old, &old->events.at[opener->kept - 1]);
            opener->kept = (uint32_t)kept->events.count;
        }
    }
}

static void collect_garbage(OpenScopes *opens)
{
    g_auto(Batch) old = opens->kept;
    opens->kept = (Batch){0};
    keep_again(opens->scopes.at, opens->scopes.count, &old, &opens->kept);
    keep_again((Opener *)opens->calls.frames.at, opens->calls.frames.count / sizeof(Opener), &old,
               &opens->kept);
    vec_each (task, &opens->calls.suspended)
        keep_again((Opener *)task->frames.at, task->frames.count / sizeof(Opener), &old,
                   &opens->kept);
    opens->kept_limit = 2 * opens->kept.events.count + stack_depth(&opens->calls, Opener) + 16;
}

static uint32_t keep(OpenScopes *opens, const Batch *batch, const Event *event)
{
    if (opens->kept.events.count >= opens->kept_limit)
        collect_garbage(opens);
    batch_add_copy(&opens->kept, batch, event);
    return (uint32_t)opens->kept.events.count;
}

/* Most records are done with in the reverse order of their keeping, and leave no garbage. */
static inline void release(OpenScopes *opens, const Opener *opener)
{
    if (!opener->kept || opener->kept != opens->kept.events.count)
        return;
    uint32_t payload = opens->kept.events.at[--opens->kept.events.count].payload;
    if (payload)
        opens->kept.words.count = payload - 1;
}

static const Event *record_of(const OpenScopes *opens, const Opener *opener)
{
    return &opens->kept.events.at[opener->kept - 1];
}

/* What the records that open and close one scope have in common. */
typedef struct {
    EventKind closer;
    const uint64_t *fields;
    size_t count;
} ScopeName;

static ScopeName name_of(const Batch *batch, const Event *event)
{
    const EventKindInfo *info = &event_kinds[event->kind];
    return (ScopeName){info->role == ROLE_OPEN ? info->closer : event->kind,
                       info->key_count ? event_fields(batch, event) + info->key_first : NULL,
                       info->key_count};
}

static ScopeName name_at(const OpenScopes *opens, size_t index)
{
    return name_of(&opens->kept, record_of(opens, &opens->scopes.at[index]));
}

/* Only the last field of a name can have more than 32 bits, so names hardly ever share a key. */
static Key key_of(ScopeName name)
{
    uint64_t others = 0;
    for (size_t i = 0; i + 1 < name.count; i++)
        others = others << 28 ^ name.fields[i];
    return (Key){others << 8 | name.closer, name.count ? name.fields[name.count - 1] : 0};
}

Key scope_key(const Batch *batch, const Event *event)
{
    return key_of(name_of(batch, event));
}

/* The innermost scope of this name, as its index + 1; or 0. */
static uint32_t find_scope(const OpenScopes *opens, ScopeName name)
{
    uint32_t scope = (uint32_t)table_get(&opens->innermost, key_of(name));
    for (; scope; scope = opens->links.at[scope - 1].outer) {
        ScopeName other = name_at(opens, scope - 1);
        if (other.closer == name.closer &&
            (!name.count || !memcmp(other.fields, name.fields, name.count * sizeof *name.fields)))
            break;
    }
    return scope;
}

/* Tells the neighbours of a scope what is inside the outer one, and outside the inner one. */
static void relink(OpenScopes *opens, size_t index, uint32_t inside, uint32_t outside)
{
    ScopeLinks links = opens->links.at[index];
    if (links.outer)
        opens->links.at[links.outer - 1].inner = inside;
    if (links.inner)
        opens->links.at[links.inner - 1].outer = outside;
    else
        table_set(&opens->innermost, key_of(name_at(opens, index)), outside);
}

/* The last scope takes its place. */
static void remove_scope(OpenScopes *opens, uint32_t index)
{
    size_t last = opens->scopes.count - 1;
    relink(opens, index, opens->links.at[index].inner, opens->links.at[index].outer);
    if (index != last)
        relink(opens, last, index + 1, index + 1);
    release(opens, &opens->scopes.at[index]);
    opens->scopes.at[index] = opens->scopes.at[--opens->scopes.count];
    opens->links.at[index] = opens->links.at[--opens->links.count];
}

static void close_scope(OpenScopes *opens, const Batch *batch, const Event *event)
{
    uint32_t scope = find_scope(opens, name_of(batch, event));
    if (scope)
        remove_scope(opens, scope - 1);
}

static void open_scope(OpenScopes *opens, const Batch *batch, const Event *event, uint64_t ordinal)
{
    ScopeName name = name_of(batch, event);
    if (!closer_nests(name.closer) && find_scope(opens, name))
        return;
    vec_push(&opens->scopes, {0, keep(opens, batch, event), ordinal});
    uint32_t scope = (uint32_t)opens->scopes.count;
    uint32_t outer = (uint32_t)table_set(&opens->innermost, key_of(name), scope);
    vec_push(&opens->links, {outer, 0});
    if (outer)
        opens->links.at[outer - 1].inner = scope;
}

static void note_sample(OpenScopes *opens, const Defs *defs, const Batch *batch, const Event *event)
{
    const uint64_t *fields = event_fields(batch, event);
    size_t count = event_field_count(batch, event);
    Key metric = {fields[METRIC_REF], 0};
    uint64_t known = table_get(&opens->sample_of, metric);
    bool is_other = known
                        ? known % 2
                        : defs_metric_occurrence(defs, metric.a) != OTF2_METRIC_SYNCHRONOUS_STRICT;
    Batch *samples = is_other ? &opens->other_samples : &opens->samples;
    if (known) {
        Event *sample = &samples->events.at[known / 2 - 1];
        count = MIN(count, event_field_count(samples, sample));
        memcpy(event_fields(samples, sample), fields, count * sizeof *fields);
        sample->time = event->time;
    } else {
        batch_add_fields(samples, EV_METRIC, event->time, fields, count);
        table_set(&opens->sample_of, metric, 2 * samples->events.count + is_other);
    }
}

static void note_switch(OpenScopes *opens, const Batch *batch, const Event *event)
{
    Task task = event_task(batch, event);
    if (!event_completes_task(event))
        opens->switch_kind = event->kind;
    /* Until a switch back is seen, the creator of the task is the best guess for this thread. */
    if (event->kind == EV_THREAD_TASK_SWITCH &&
        (!task.b || opens->own_task[TASK_TEAM] != event_fields(batch, event)[TASK_TEAM]))
        memcpy(opens->own_task, event_fields(batch, event), TASK_GENERATION * sizeof(uint64_t));
}

static void update_other(OpenScopes *opens, const Defs *defs, const Batch *batch,
                         const Event *event, uint64_t ordinal)
{
    if (event->kind == EV_METRIC)
        note_sample(opens, defs, batch, event);
    else if (event_kinds[event->kind].role == ROLE_OPEN)
        open_scope(opens, batch, event, ordinal);
    else if (event_kinds[event->kind].role == ROLE_CLOSE)
        close_scope(opens, batch, event);
    else if (event_switches_task(event))
        note_switch(opens, batch, event);
}

INLINED void release_ended(void *opens, CallTransition move)
{
    if (move.direction < 0 && move.cause != CALL_SUSPENDED)
        release(opens, move.top);
}

static void update_one(OpenScopes *opens, const Defs *defs, const Batch *batch, size_t index)
{
    const Event *event = &batch->events.at[index];
    uint32_t kept = event_enters(event) && event->payload ? keep(opens, batch, event) : 0;
    walk_calls_between(&opens->calls, Opener, batch, index, index + 1, release_ended, opens);
    if (event_enters(event))
        *stack_at(&opens->calls, Opener, stack_depth(&opens->calls, Opener)) =
            (Opener){event->slot, kept, opens->ordinal};
    else
        update_other(opens, defs, batch, event, opens->ordinal);
    opens->ordinal++;
}

INLINED bool is_not_plain(void *data G_GNUC_UNUSED, const void *top, const Event *event)
{
    uint32_t leaves = event->kind - EV_ENTER;
    if (UNLIKELY(leaves > 1 || event->payload))
        return !event_is_paired(event) || event->slot;
    return ((const Opener *)top)->kept & -leaves;
}

INLINED void open_plain(void *ordinal, CallTransition move)
{
    ((Opener *)move.top)[1] = (Opener){move.slot, 0, (*(uint64_t *)ordinal)++};
}

size_t open_scopes_pass_plain(OpenScopes *opens, const Batch *batch, size_t first, size_t end)
{
    uint64_t ordinal = opens->ordinal;
    first = walk_nested_calls(&opens->calls, Opener, batch, first, end, is_not_plain, open_plain,
                              &ordinal);
    opens->ordinal = ordinal;
    return first;
}

/* For a later event, and for the scope that will then take the place of the one that it closes. */
static void prefetch_scopes(const OpenScopes *opens, const Batch *batch, size_t next, size_t end)
{
    enum { AHEAD = 12 };
    const Event *event = &batch->events.at[MIN(next + AHEAD, end - 1)];
    unsigned role = event_kinds[event->kind].role;
    if (role == ROLE_OPEN || role == ROLE_CLOSE)
        table_prefetch(&opens->innermost, scope_key(batch, event));
    if (role == ROLE_CLOSE && opens->scopes.count > AHEAD)
        table_prefetch(&opens->innermost, key_of(name_at(opens, opens->scopes.count - AHEAD)));
}

void open_scopes_update(OpenScopes *opens, const Defs *defs, const Batch *batch, size_t first,
                        size_t end)
{
    while ((first = open_scopes_pass_plain(opens, batch, first, end)) < end) {
        if (table_is_large(&opens->innermost))
            prefetch_scopes(opens, batch, first, end);
        update_one(opens, defs, batch, first++);
    }
}

typedef struct {
    Opener opener;
    Task task;
    bool is_call;
} OpenItem;

typedef VEC(OpenItem) OpenItems;

static int compare_items(const void *a, const void *b)
{
    return ORDER(((const OpenItem *)a)->opener.ordinal, ((const OpenItem *)b)->opener.ordinal);
}

static void list_calls(const Bytes *frames, size_t first, size_t end, Task task, OpenItems *items)
{
    for (size_t offset = first; offset < end; offset += sizeof(Opener))
        vec_push(items, {*(const Opener *)(frames->at + offset), task, true});
}

static void list_items(const OpenScopes *opens, OpenItems *items)
{
    const CallStack *calls = &opens->calls;
    vec_each (scope, &opens->scopes)
        vec_push(items, {.opener = *scope});
    list_calls(&calls->frames, sizeof(Opener), calls->base, (Task){0}, items);
    list_calls(&calls->frames, MAX(calls->base, sizeof(Opener)), calls->frames.count, calls->task,
               items);
    vec_each (task, &calls->suspended)
        list_calls(&task->frames, 0, task->frames.count, task->task, items);
    vec_sort(items, compare_items);
}

static void emit_switch(const OpenScopes *opens, Task *running, Task task, uint64_t time,
                        Batch *out)
{
    if (key_equal(*running, task))
        return;
    *running = task;
    if (opens->switch_kind == EV_OMP_TASK_SWITCH)
        batch_emit(out, EV_OMP_TASK_SWITCH, time, task.b);
    else if (task.b)
        batch_emit(out, EV_THREAD_TASK_SWITCH, time, task.a >> 32, (uint32_t)task.a, task.b);
    else
        batch_add_fields(out, EV_THREAD_TASK_SWITCH, time, opens->own_task, 3);
}

void open_scopes_add_samples(const OpenScopes *opens, uint64_t time, Batch *out)
{
    batch_each (sample, &opens->samples)
        batch_add_copy(out, &opens->samples, sample)->time = time;
}

/* What must precede a call's Enter or Leave: the switch to its task, and the samples. */
static void emit_lead(const OpenScopes *opens, Task *running, const OpenItem *item, uint64_t time,
                      Batch *out)
{
    if (!item->is_call)
        return;
    emit_switch(opens, running, item->task, time, out);
    open_scopes_add_samples(opens, time, out);
}

void open_scopes_reopen(const OpenScopes *opens, uint64_t time, Batch *out)
{
    auto_vec OpenItems items = {0};
    Task running = {0};
    list_items(opens, &items);
    vec_each (item, &items) {
        emit_lead(opens, &running, item, time, out);
        if (item->opener.kept)
            batch_add_copy(out, &opens->kept, record_of(opens, &item->opener))->time = time;
        else
            batch_add(out, EV_ENTER, time, 0, 0)->slot = item->opener.slot;
    }
    emit_switch(opens, &running, opens->calls.task, time, out);
}

static bool has_ordinal(const Words *ascending, uint64_t ordinal)
{
    size_t index = vec_bisect(ascending, other, *other < ordinal);
    return index < ascending->count && ascending->at[index] == ordinal;
}

void open_scopes_forget(OpenScopes *opens, const Words *ordinals)
{
    for (uint32_t index = (uint32_t)opens->scopes.count; index--;)
        if (has_ordinal(ordinals, opens->scopes.at[index].ordinal))
            remove_scope(opens, index);
}

/* The ascending ordinals of the records that have opened handles, communicators and windows. */
static void list_handles(const OpenScopes *opens, Words *ordinals)
{
    vec_each (scope, &opens->scopes)
        if (closer_is_of_handle(event_kinds[record_of(opens, scope)->kind].closer))
            vec_push(ordinals, scope->ordinal);
    vec_sort(ordinals, compare_words);
}

void open_scopes_close(const OpenScopes *opens, const OpenScopes *final, uint64_t time, Batch *out)
{
    auto_vec OpenItems items = {0};
    auto_vec Words left_open = {0};
    Task running = opens->calls.task;
    list_handles(final, &left_open);
    list_items(opens, &items);
    while (items.count) {
        const OpenItem *item = &items.at[--items.count];
        emit_lead(opens, &running, item, time, out);
        if (!item->opener.kept)
            batch_add(out, EV_LEAVE, time, 0, 0)->slot = item->opener.slot;
        else if (item->is_call || !has_ordinal(&left_open, item->opener.ordinal))
            batch_add_closer(out, &opens->kept, record_of(opens, &item->opener), time);
    }
}

void open_scopes_visit(Visitor *visitor, void *state)
{
    OpenScopes *opens = state;
    stack_visit(visitor, &opens->calls);
    visit_vec(visitor, &opens->scopes);
    visit_vec(visitor, &opens->links);
    table_visit(visitor, &opens->innermost);
    batch_visit(visitor, &opens->kept);
    batch_visit(visitor, &opens->samples);
    batch_visit(visitor, &opens->other_samples);
    table_visit(visitor, &opens->sample_of);
}
