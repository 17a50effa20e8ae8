/*
 * An irregular program has far more call paths than fit a processor's cache. A path's hash depends
 * only on its routines, so a batch's calls are first listed, and the places of all their paths are
 * fetched before any is needed.
 */
#include "analysis/call_tree.h"

#include "analysis/streams.h"

/* Set in a reference to a call that is a path's number, and not a place in the batch's list. */
#define NUMBERED (UINT32_C(1) << 31)

typedef struct {
    uint32_t slot;
    uint32_t call;
} TreeCall;

/* A call, as far as it lies in the present batch. */
typedef struct {
    uint64_t ticks;
    uint32_t caller;
    uint32_t routine, hash, path;
    uint32_t begins; /* 0 if it only goes on with its task */
} ListedCall;

typedef VEC(ListedCall) ListedCalls;

typedef struct {
    uint64_t exclusive, calls;
} PathCost;

typedef struct {
    LocationPaths own;
    VEC(PathCost) costs; /* by path */
    CallStack stack;
    DeviceLog devices;
    bool has_minor_calls;
} TreeState;

typedef struct {
    PathCost *costs;
    const uint32_t *of_slot;
    ListedCalls *list;
    ListedCall *calls;
    uint32_t count;
} TreeWalk;

INLINED void list_call(void *data, CallTransition move)
{
    TreeWalk *walk = data;
    TreeCall *top = move.top;
    if (LIKELY(!(top->call & NUMBERED)))
        walk->calls[top->call].ticks += move.ticks;
    else if (top->slot != NO_SLOT)
        walk->costs[top->call ^ NUMBERED].exclusive += move.ticks;
    if (move.cause == CALL_RESUMED) {
        vec_extend(walk->list, 1);
        walk->calls = walk->list->at;
    } else if (move.cause != CALL_RECORDED) {
        return;
    }
    ListedCall *call = &walk->calls[walk->count];
    call->ticks = 0;
    call->caller = top->call;
    call->routine = walk->of_slot[move.slot];
    call->begins = move.cause == CALL_RECORDED;
    top[1].call = walk->count;
    walk->count += move.direction > 0;
}

static void number_calls(TreeState *state, ListedCall *calls, size_t count)
{
    CallPaths *paths = &state->own.paths;
    for (ListedCall *call = calls; call < calls + count; call++) {
        uint32_t above = call->caller & NUMBERED ? paths->all.at[call->caller ^ NUMBERED].hash
                                                 : calls[call->caller].hash;
        call->hash = call_path_hash(above, call->routine);
        __builtin_prefetch(call_paths_home(paths, call->hash));
    }
    for (ListedCall *call = calls; call < calls + count; call++) {
        uint32_t likely = call_paths_home(paths, call->hash)->path;
        __builtin_prefetch(&paths->all.at[likely]);
        __builtin_prefetch(&state->costs.at[likely]);
    }
    for (ListedCall *call = calls; call < calls + count; call++) {
        uint32_t parent =
            call->caller & NUMBERED ? call->caller ^ NUMBERED : calls[call->caller].path;
        call->path = call_paths_find(paths, (CallPath){parent, call->routine, call->hash});
        if (UNLIKELY(call->path == state->costs.count))
            vec_push(&state->costs, {0, 0});
        state->costs.at[call->path].exclusive += call->ticks;
        state->costs.at[call->path].calls += call->begins;
    }
}

/* Gives the path of the innermost call afterwards. */
static uint32_t add_events(TreeState *state, const AnalysisInput *input, size_t first, size_t end)
{
    ListedCalls *list = input->scratch;
    list->count = 0;
    vec_extend(list, end - first + 1);
    vec_pad(&state->costs, state->own.paths.all.count);
    stack_root(&state->stack, TreeCall)->call |= NUMBERED;
    TreeWalk walk = {state->costs.at, input->routines->of_slot.at, list, list->at, 0};
    walk_calls_between(&state->stack, TreeCall, input->batch, first, end, list_call, &walk);
    number_calls(state, list->at, walk.count);
    TreeCall *top = stack_at(&state->stack, TreeCall, stack_depth(&state->stack, TreeCall));
    for (TreeCall *open = top; !(open->call & NUMBERED); open--)
        open->call = list->at[open->call].path | NUMBERED;
    return top->call ^ NUMBERED;
}

static bool feed(void *data, const AnalysisInput *input, GError **error)
{
    TreeState *state = data;
    const Batch *batch = input->batch;
    bool has_threads = layout_has_siblings(view_layout(input->view), input->location);
    size_t first = 0;
    call_paths_begin(&state->own.paths);
    vec_pad(&state->costs, 1);
    if (!device_log_feed(&state->devices, state, input, error))
        return false;
    if (is_stream(view_streams(input->view, NULL), input->location))
        return true;
    for (size_t i = 0; has_threads && i < batch->events.count; i++) {
        if (!event_shapes_team(&batch->events.at[i]))
            continue;
        uint32_t path = add_events(state, input, first, i);
        path = location_paths_follow_team(&state->own, input, &batch->events.at[i], path);
        if (path != NO_REF)
            stack_root(&state->stack, TreeCall)->call = path;
        first = i;
    }
    add_events(state, input, first, batch->events.count);
    if (input->is_last) {
        stack_clear(&state->stack);
        location_paths_end(&state->own);
    }
    return true;
}

static Words inclusive_times(const TreeState *state)
{
    Words inclusive = {0};
    vec_pad(&inclusive, state->costs.count);
    for (size_t path = state->costs.count; --path;) {
        inclusive.at[path] += state->costs.at[path].exclusive;
        inclusive.at[state->own.paths.all.at[path].parent] += inclusive.at[path];
    }
    return inclusive;
}

static void replace_state(TreeState *state, TreeState other)
{
    state_clear(state, sizeof *state, call_tree_analysis.visit_state);
    *state = other;
}

static void join_minor_paths(TreeState *state)
{
    auto_vec Words inclusive = inclusive_times(state);
    auto_vec Indices numbers = {0};
    TreeState kept = {.has_minor_calls = true};
    call_paths_begin(&kept.own.paths);
    vec_push(&numbers, ROOT_PATH);
    for (size_t path = 1; path < state->costs.count; path++) {
        const CallPath *old = &state->own.paths.all.at[path];
        bool stays = inclusive.at[path] > inclusive.at[ROOT_PATH] / LEAST_PATH_SHARE;
        uint32_t parent = numbers.at[old->parent];
        vec_push(&numbers, NO_REF);
        if (parent == NO_REF)
            continue;
        uint32_t number =
            call_paths_child(&kept.own.paths, parent, stays ? old->routine : MINOR_CALLS);
        vec_pad(&kept.costs, number + 1);
        kept.costs.at[number].exclusive +=
            stays ? state->costs.at[path].exclusive : inclusive.at[path];
        kept.costs.at[number].calls += state->costs.at[path].calls;
        numbers.at[path] = stays ? number : NO_REF;
    }
    replace_state(state, kept);
}

/* The tree adds up a rank's locations, so its last one can take the calls of all its streams. */
static void add_streams(const RankStates *rank)
{
    TreeState *state = (TreeState *)rank->states + rank->count - 1;
    g_auto(DeviceWork) work = {0};
    auto_vec Indices numbers = {0};
    device_work_add(&work, rank, TreeState, devices);
    vec_each (activity, &work.activities) {
        if (activity->routine == OUTSIDE)
            continue;
        uint32_t path = call_paths_adopt(&state->own.paths, &work.paths, activity->path, &numbers);
        vec_pad(&state->costs, state->own.paths.all.count);
        state->costs.at[path].exclusive += activity->exclusive;
        state->costs.at[path].calls++;
    }
}

/* `joined` is NULL where profiler steps stay apart. */
static void add_location(TreeState *sum, const TreeState *state, const Routines *joined)
{
    auto_vec Indices numbers = {0};
    if (joined)
        call_paths_import_joined(&sum->own.paths, &state->own.paths, joined, &numbers);
    else
        call_paths_import(&sum->own.paths, &state->own.paths, &numbers);
    vec_pad(&sum->costs, sum->own.paths.all.count);
    sum->has_minor_calls |= state->has_minor_calls;
    for (size_t path = 0; path < state->costs.count; path++) {
        sum->costs.at[numbers.at[path]].exclusive += state->costs.at[path].exclusive;
        sum->costs.at[numbers.at[path]].calls += state->costs.at[path].calls;
    }
}

/* Leaves all that the rank has in its first state. */
static void sum_locations(const RankStates *rank, const Routines *joined)
{
    TreeState *first = rank->states, sum = {0};
    bool is_sum = rank->count == 1 && !joined;
    add_streams(rank);
    for (TreeState *state = first; state < first + rank->count; state++) {
        if (state->costs.count > MOST_PATHS + 1)
            join_minor_paths(state);
        if (!is_sum) {
            add_location(&sum, state, joined);
            replace_state(state, (TreeState){0});
        }
    }
    if (!is_sum)
        *first = sum;
    vec_pad(&first->costs, first->own.paths.all.count);
}

static bool end_rank(const RankStates *rank, GError **error G_GNUC_UNUSED)
{
    sum_locations(rank, NULL);
    return true;
}

static bool end_joined_rank(const RankStates *rank, GError **error G_GNUC_UNUSED)
{
    sum_locations(rank, rank->routines);
    return true;
}

static void add_rank(void *result, const RankStates *rank)
{
    CallTree *tree = result;
    const TreeState *state = rank->states;
    auto_vec Indices numbers = {0};
    auto_vec Words inclusive = inclusive_times(state);
    call_paths_import(&tree->paths, &state->own.paths, &numbers);
    tree->has_minor_calls |= state->has_minor_calls;
    for (size_t path = 0; path < numbers.count; path++) {
        const PathCost *cost = &state->costs.at[path];
        uint32_t later = numbers.at[MIN(path + PATHS_AHEAD, numbers.count - 1)];
        if (later < tree->profiles.firsts.count)
            path_profile_prefetch(&tree->profiles, later);
        path_profiles_add(
            &tree->profiles, numbers.at[path],
            (PathShare){inclusive.at[path], cost->exclusive, cost->calls, .rank = rank->rank});
    }
}

static bool has_steps(View *view)
{
    const Routines *routines = view_routines(view, NULL);
    return routines && routines->any_step;
}

typedef struct {
    Sum inclusive;
    uint32_t path, routine;
} Sibling;

/* The reverse of the order in which they are shown. */
static int compare_siblings(const void *a, const void *b)
{
    const Sibling *x = a, *y = b;
    if ((x->routine == MINOR_CALLS) != (y->routine == MINOR_CALLS))
        return x->routine == MINOR_CALLS ? -1 : 1;
    return x->inclusive != y->inclusive ? ORDER(x->inclusive, y->inclusive)
                                        : ORDER(y->routine, x->routine);
}

static bool finish(void *result, View *view G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    CallTree *tree = result;
    call_paths_begin(&tree->paths);
    vec_pad(&tree->profiles.firsts, 1);
    const CallPath *paths = tree->paths.all.at;
    size_t count = tree->paths.all.count;
    auto_vec Indices first_child = {0}, pending = {0};
    auto_vec VEC(Sibling) siblings = {0};
    tree->path_count = count - 1;
    vec_pad(&first_child, count + 1);
    vec_push(&tree->depths, 0);
    for (size_t path = 1; path < count; path++) {
        vec_push(&tree->depths, tree->depths.at[paths[path].parent] + 1);
        first_child.at[paths[path].parent]++;
    }
    for (size_t path = 1; path <= count; path++)
        first_child.at[path] += first_child.at[path - 1];
    vec_extend(&siblings, count - 1);
    for (uint32_t path = 1; path < count; path++) {
        tree->deepest = MAX(tree->deepest, tree->depths.at[path]);
        siblings.at[--first_child.at[paths[path].parent]] =
            (Sibling){path_inclusive(&tree->profiles, path), path, paths[path].routine};
    }
    for (vec_push(&pending, ROOT_PATH); pending.count;) {
        uint32_t path = pending.at[--pending.count];
        Sibling *children = siblings.at + first_child.at[path];
        size_t child_count = first_child.at[path + 1] - first_child.at[path];
        vec_push(&tree->order, path);
        if (child_count > 1)
            qsort(children, child_count, sizeof *children, compare_siblings);
        for (size_t i = 0; i < child_count; i++)
            vec_push(&pending, children[i].path);
    }
    return true;
}

static void visit_tree(Visitor *visitor, void *result)
{
    CallTree *tree = result;
    call_paths_visit(visitor, &tree->paths);
    path_profiles_visit(visitor, &tree->profiles);
    visit_vec(visitor, &tree->depths);
    visit_vec(visitor, &tree->order);
}

static bool finish_trunk(void *result, View *view, GError **error)
{
    CallTree *tree = result, whole = *tree;
    Sum least = path_profiles_threshold(&whole.profiles, TRUNK_PATHS);
    if (!least)
        return finish(tree, view, error);
    auto_vec Indices numbers = {0};
    *tree = (CallTree){.has_minor_calls = whole.has_minor_calls};
    call_paths_begin(&tree->paths);
    /* No path takes longer than its caller, which comes before it. */
    for (uint32_t path = 0; path < whole.paths.all.count; path++) {
        if (path != ROOT_PATH && path_inclusive(&whole.profiles, path) < least)
            continue;
        call_paths_adopt(&tree->paths, &whole.paths, path, &numbers);
        path_profiles_copy(&tree->profiles, &whole.profiles, path);
    }
    bool ok = finish(tree, view, error);
    tree->path_count = whole.paths.all.count - 1;
    state_clear(&whole, sizeof whole, visit_tree);
    return ok;
}

static void visit_tree_state(Visitor *visitor, void *data)
{
    TreeState *state = data;
    location_paths_visit(visitor, &state->own);
    visit_vec(visitor, &state->costs);
    stack_visit(visitor, &state->stack);
    device_log_visit(visitor, &state->devices);
}

static void visit_list(Visitor *visitor, void *list)
{
    visit_vec(visitor, (ListedCalls *)list);
}

#define TREE_ANALYSIS                                                                              \
    .size = sizeof(CallTree), .visit = visit_tree, .state_size = sizeof(TreeState),                \
    .visit_state = visit_tree_state, .scratch_size = sizeof(ListedCalls),                          \
    .visit_scratch = visit_list, .feed = feed, .add_rank = add_rank

const Analysis trunk_analysis = {TREE_ANALYSIS, .end_rank = end_rank, .finish = finish_trunk};
const Analysis call_tree_analysis = {TREE_ANALYSIS, .includes = &trunk_analysis,
                                     .end_rank = end_rank, .finish = finish};
const Analysis joined_tree_analysis = {TREE_ANALYSIS, .applies = has_steps,
                                       .end_rank = end_joined_rank, .finish = finish};
