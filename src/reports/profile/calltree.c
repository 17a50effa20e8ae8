/* calltree.txt and stacks.folded. */
#include "reports/profile/tree.h"

enum {
    MOST_LINES = 2000,
    DEEPEST_INDENT = 16,
    /* Every line repeats its callers, so without a limit the file grows as the depth's square. */
    DEEPEST_STACK = 1000,
};

static bool is_shown(const Branch *branch, Sum threshold)
{
    return branch->depth && branch->routine != MINOR_CALLS && branch->inclusive >= threshold;
}

/* The inclusive time that a path needs in order to be shown. */
static Sum find_threshold(const CallTree *tree)
{
    if (tree->paths <= MOST_LINES)
        return 0;
    Sum least = tree->branches.at[0].inclusive / LEAST_SHARE + 1;
    auto_vec Ranking ranking = {0};
    vec_each (branch, &tree->branches)
        if (is_shown(branch, least))
            vec_push(&ranking, {branch->inclusive, 0});
    ranking_sort(&ranking);
    return ranking.count > MOST_LINES ? ranking.at[MOST_LINES].weight + 1 : least;
}

static void add_branch(Grid *grid, const View *view, const Routines *routines, const CallTree *tree,
                       const Branch *branch)
{
    const char *name = routines->all.at[branch->routine].name;
    g_autofree char *label =
        branch->depth <= DEEPEST_INDENT
            ? g_strdup_printf("%*s%s", 2 * ((int)branch->depth - 1), "", name)
            : g_strdup_printf("%*s[%u] %s", 2 * (DEEPEST_INDENT - 1), "", branch->depth, name);
    grid_row(grid, show_percent(branch->inclusive, tree->branches.at[0].inclusive).text,
             show_ticks(view, branch->inclusive).text, show_ticks(view, branch->exclusive).text,
             show_count(branch->calls).text, label);
}

static bool render_tree(const Target *target, GString *text, GError **error)
{
    View *view = target->view;
    const CallTree *tree = view_call_tree(view, error);
    const Routines *routines = tree ? view_routines(view, error) : NULL;
    if (!routines)
        return false;
    size_t count = tree->paths, shown = 0;
    Sum threshold = find_threshold(tree);
    g_autoptr(Grid) grid = grid_new("share", "inclusive", "exclusive", "calls", "<region");
    vec_each (branch, &tree->branches) {
        if (is_shown(branch, threshold)) {
            add_branch(grid, view, routines, tree, branch);
            shown++;
        }
    }
    report_say(text, "%s call path%s, at most %s deep, with %s summed over locations.",
               show_count(count).text, plural(count), show_count(tree->deepest).text,
               show_ticks(view, tree->branches.at[0].inclusive).text);
    if (shown < count)
        report_say(text, "These are the %s that take at least %s; stacks.folded has %s.",
                   show_count(shown).text, show_ticks(view, threshold).text,
                   count > MOST_PATHS ? "the others' time" : "the rest");
    if (shown)
        g_string_append_c(text, '\n');
    grid_append(grid, text);
    return true;
}

typedef struct {
    size_t next;  /* branch */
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
    Sum nanoseconds = sum_nanoseconds(ticks, view->defs->resolution);
    if (!nanoseconds)
        return;
    Shown shown = show_sum(nanoseconds);
    vec_append(out, state->stack.at, state->stack.count);
    *vec_last(out) = ' ';
    vec_append(out, shown.text, strlen(shown.text));
    vec_push(out, '\n');
}

static bool write_folded(const Target *target, void *data, Bytes *out, bool *ended, GError **error)
{
    FoldedState *state = data;
    const CallTree *tree = view_call_tree(target->view, error);
    const Frames *frames = tree ? view_memo(target->view, &frames_memo, error) : NULL;
    if (!frames)
        return false;
    while (state->next < tree->branches.count && out->count < BLOCK_SIZE) {
        const Branch *branch = &tree->branches.at[state->next++];
        if (!branch->depth || branch->depth > DEEPEST_STACK)
            continue;
        push_frame(state, branch->depth,
                   branch->routine == MINOR_CALLS ? "(minor calls)" : frames->at[branch->routine]);
        append_stack(state, target->view,
                     branch->depth == DEEPEST_STACK ? branch->inclusive : branch->exclusive, out);
    }
    *ended = state->next == tree->branches.count;
    return true;
}

static void visit_folded(Visitor *visitor, void *data)
{
    FoldedState *state = data;
    visit_vec(visitor, &state->stack);
    visit_vec(visitor, &state->ends);
}

const FileClass calltree_report = {
    .name = "calltree.txt",
    .summary = "calls and time by call path",
    .render = render_tree,
};

const FileClass folded_stacks = {
    .name = "stacks.folded",
    .summary = "nanoseconds by call path, for flame-graph tools",
    .write = write_folded,
    .state_size = sizeof(FoldedState),
    .visit = visit_folded,
};
