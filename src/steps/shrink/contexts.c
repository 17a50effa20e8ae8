#include "steps/shrink/contexts.h"

enum { FIELD_CONTEXT, FIELD_DISTANCE };

static ContextNode node_of(const ContextTree *tree, uint64_t context)
{
    return context < tree->nodes.count ? tree->nodes.at[context] : (ContextNode){NO_REF, 0};
}

static Ref parent_of(const ContextTree *tree, Ref context)
{
    return (Ref)defs_word(tree->before, SPACE_CONTEXT, context, CONTEXT_PARENT);
}

void contexts_prune(ContextTree *tree, View *view, const Bytes *gone)
{
    tree->before = view->input->defs;
    for (Ref context = 0; context < gone->count; context++) {
        ContextNode above = node_of(tree, parent_of(tree, context));
        if (above.heir != parent_of(tree, context))
            defs_edit(view->defs, SPACE_CONTEXT, context)->words[CONTEXT_PARENT] = above.heir;
        vec_push(&tree->nodes, gone->at[context] ? above : (ContextNode){context, above.level + 1});
    }
}

void contexts_clear(ContextTree *tree)
{
    vec_free(&tree->nodes);
}

bool contexts_lack(const ContextTree *tree, const Batch *batch, const Event *event)
{
    if (event->kind == EV_ENTER || event->kind == EV_LEAVE)
        return false;
    uint64_t context = event_fields(batch, event)[FIELD_CONTEXT];
    return node_of(tree, context).heir != context;
}

/* Relies on parents having lower ids than their children. */
static bool is_hidden(const ContextTree *tree, const Unwinding *unwinding, Ref context)
{
    if (!unwinding->hidden)
        return false;
    while (context != NO_REF && context >= unwinding->hidden)
        context = parent_of(tree, context);
    return context == unwinding->hidden - 1;
}

/* Notes the level of the node that made progress; gives by how far the distance passes the root. */
static uint64_t note_progress(const ContextTree *tree, Unwinding *unwinding, Ref context,
                              uint64_t distance)
{
    if (!distance)
        return 0;
    for (; distance > 1 && context != NO_REF; distance--)
        context = parent_of(tree, context);
    uint32_t progress = node_of(tree, context).level + 1;
    unwinding->progress = unwinding->progress ? MIN(unwinding->progress, progress) : progress;
    return distance - 1;
}

bool contexts_follow(const ContextTree *tree, Unwinding *unwinding, Batch *batch,
                     const Event *event, bool goes)
{
    uint64_t *fields = event_fields(batch, event);
    Ref context = (Ref)fields[FIELD_CONTEXT];
    bool leaves = event_leaves(event), hidden = is_hidden(tree, unwinding, context);
    uint64_t excess = note_progress(tree, unwinding, context, leaves ? 1 : fields[FIELD_DISTANCE]);
    ContextNode node = node_of(tree, context);

    if (event->kind == EV_CALLING_CONTEXT_SAMPLE) {
        node = hidden ? node_of(tree, parent_of(tree, unwinding->hidden - 1)) : node;
        fields[FIELD_CONTEXT] = node.heir;
        goes = node.heir == NO_REF;
    } else if (leaves && context < unwinding->hidden) {
        unwinding->hidden = 0;
    } else if (!leaves && goes && !hidden && node.heir == context) {
        unwinding->hidden = context + 1;
    }
    if (goes)
        return true;
    if (!leaves && unwinding->progress)
        fields[FIELD_DISTANCE] = node.level - MIN(node.level, unwinding->progress - 1) + 1 + excess;
    unwinding->progress = 0;
    return false;
}
