/* stacks.folded. */
#include "analysis/call_tree.h"
#include "outputs/text/put.h"
#include "reports/registry.h"
#include "reports/render/render.h"
#include "trace/ticks.h"

/* Every line repeats its callers, so without a limit the file grows as the depth's square. */
enum { DEEPEST_STACK = 1000 };

typedef struct {
    size_t next;  /* in the order of the tree */
    Bytes stack;  /* the names of its callers, each with a semicolon */
    Indices ends; /* of those in `stack` */
} FoldedState;

typedef VEC(char *) Frames; /* by routine: its name as a stack shows it */

static bool compute_frames(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    const Routines *routines = view_routines(view, error);
    if (!routines)
        return false;
    vec_each (routine, &routines->all)
        vec_push((Frames *)result,
                 g_strdelimit(text_plain(*routine->name ? routine->name : "(unnamed)"), ";", ':'));
    return true;
}

static void clear_frames(void *frames)
{
    vec_each (frame, (Frames *)frames)
        g_free(*frame);
    vec_cleanup(frames);
}

static const Memo frames_memo = {sizeof(Frames), compute_frames, clear_frames};

static void push_frame(FoldedState *state, uint32_t depth, const char *frame)
{
    state->ends.count = depth - 1;
    state->stack.count = depth > 1 ? *vec_last(&state->ends) : 0;
    vec_append(&state->stack, frame, strlen(frame));
    vec_push(&state->stack, ';');
    vec_push(&state->ends, (uint32_t)state->stack.count);
}

static void append_stack(const FoldedState *state, const View *view, Sum ticks, Bytes *out)
{
    Sum nanoseconds = sum_to_nanoseconds(ticks, view->defs->resolution);
    if (!nanoseconds)
        return;
    vec_append(out, state->stack.at, state->stack.count);
    *vec_last(out) = ' ';
    if (nanoseconds <= UINT64_MAX)
        put_unsigned(out, (uint64_t)nanoseconds);
    else
        put_text(out, show_sum(nanoseconds).text);
    vec_push(out, '\n');
}

static bool write_folded(const Target *target, void *data, Bytes *out, bool *ended, GError **error)
{
    FoldedState *state = data;
    const CallTree *tree = reports_analyse(target->view, ANALYSES(&call_tree_analysis), error)
                               ? view_call_tree(target->view, error)
                               : NULL;
    const Frames *frames = tree ? view_memo(target->view, &frames_memo, error) : NULL;
    if (!frames)
        return false;
    while (state->next < tree->order.count && out->count < BLOCK_SIZE) {
        uint32_t path = tree->order.at[state->next++], routine = tree->paths.all.at[path].routine;
        uint32_t depth = tree->depths.at[path];
        if (state->next + PATHS_AHEAD < tree->order.count) {
            uint32_t later = tree->order.at[state->next + PATHS_AHEAD];
            path_profile_prefetch(&tree->profiles, later);
            __builtin_prefetch(&tree->depths.at[later]);
            __builtin_prefetch(&tree->paths.all.at[later]);
        }
        if (!depth || depth > DEEPEST_STACK)
            continue;
        push_frame(state, depth, routine == MINOR_CALLS ? MINOR_CALLS_NAME : frames->at[routine]);
        const PathProfile branch = path_profile(&tree->profiles, path);
        append_stack(state, target->view,
                     depth == DEEPEST_STACK ? branch.inclusive : branch.exclusive, out);
    }
    *ended = state->next == tree->order.count;
    return true;
}

static void visit_folded(Visitor *visitor, void *data)
{
    FoldedState *state = data;
    visit_vec(visitor, &state->stack);
    visit_vec(visitor, &state->ends);
}

const FileClass folded_stacks = {
    .name = "stacks.folded",
    .summary = "nanoseconds by call path, for flame-graph tools",
    .write = write_folded,
    .state_size = sizeof(FoldedState),
    .visit = visit_folded,
};
