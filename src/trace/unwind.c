#include "trace/unwind.h"

static Ref region_of(const Defs *defs, uint64_t context)
{
    return (Ref)defs_word(defs, SPACE_CONTEXT, context, CONTEXT_REGION);
}

static void leave_to(Unwinder *unwinder, const Defs *defs, size_t depth, Batch *out)
{
    while (unwinder->open.count > depth)
        batch_add_call(out, EV_LEAVE, unwinder->time,
                       region_of(defs, unwinder->open.at[--unwinder->open.count]));
}

/* A function has a node for each of its lines, so a call goes on as long as the regions agree. */
static void move_to(Unwinder *unwinder, const Defs *defs, uint64_t context, Batch *out)
{
    Indices *open = &unwinder->open, *path = &unwinder->path;
    size_t depth = 0;
    /* A parent has a lower id than its children, so the open contexts ascend. */
    for (path->count = 0; context != NO_REF;
         context = defs_word(defs, SPACE_CONTEXT, context, CONTEXT_PARENT)) {
        size_t place = vec_bisect(open, known, *known < context);
        if (place < open->count && open->at[place] == context) {
            depth = place + 1;
            break;
        }
        vec_push(path, (Ref)context);
    }
    for (; path->count && depth < open->count &&
           region_of(defs, open->at[depth]) == region_of(defs, *vec_last(path));
         depth++)
        open->at[depth] = path->at[--path->count];
    leave_to(unwinder, defs, depth, out);
    while (path->count) {
        vec_push(open, path->at[--path->count]);
        batch_add_call(out, EV_ENTER, unwinder->time, region_of(defs, *vec_last(open)));
    }
}

static void add_call(Batch *out, EventKind kind, const Batch *batch, const Event *event)
{
    uint32_t attributes = event_attribute_count(batch, event);
    Event *call = batch_add(out, kind, event->time, 0, attributes);
    call->slot = event->slot;
    if (attributes)
        memcpy(event_attributes(out, call), event_attributes(batch, event),
               attributes * sizeof(Attribute));
}

static void unwind_event(Unwinder *unwinder, const Defs *defs, const Batch *batch,
                         const Event *event, Batch *out)
{
    uint64_t context = event_fields(batch, event)[0];
    if (event->kind == EV_CALLING_CONTEXT_ENTER) {
        move_to(unwinder, defs, defs_word(defs, SPACE_CONTEXT, context, CONTEXT_PARENT), out);
        vec_push(&unwinder->open, (Ref)context);
        add_call(out, EV_ENTER, batch, event);
        return;
    }
    move_to(unwinder, defs, context, out);
    if (event->kind == EV_CALLING_CONTEXT_SAMPLE) {
        batch_add_copy(out, batch, event);
    } else if (unwinder->open.count) {
        unwinder->open.count--;
        add_call(out, EV_LEAVE, batch, event);
    }
}

void unwind_batch(Unwinder *unwinder, const Defs *defs, const Batch *batch, bool is_last,
                  Batch *out)
{
    batch_reset(out);
    batch_each (event, batch) {
        unwinder->time = event->time;
        if (event_has_context(event))
            unwind_event(unwinder, defs, batch, event, out);
        else
            batch_add_copy(out, batch, event);
    }
    if (is_last)
        leave_to(unwinder, defs, 0, out);
}

void unwinder_visit(Visitor *visitor, Unwinder *unwinder)
{
    visit_vec(visitor, &unwinder->open);
    visit_scratch(visitor, &unwinder->path);
}
