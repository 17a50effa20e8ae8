/*
 * An irregular program has far more call paths than fit a processor's cache. A path's hash depends
 * only on its routines, so the places of a whole batch's paths are fetched before any is needed.
 */
#include "reports/profile/tree.h"

enum { FIRST_SLOTS = 64, SLOTS_PER_PATH = 2 };

typedef struct {
    Sum exclusive;
    uint64_t calls;
    uint32_t parent, routine;
} Path;

typedef struct {
    uint32_t tag; /* the top of a hash of all the path's routines */
    uint32_t path;
} PathSlot;

/* Path 0 is the root, which is no call. A parent comes before its children. */
typedef struct {
    VEC(Path) paths;
    VEC(PathSlot) slots; /* a hash table of the other paths */
} Paths;

typedef struct {
    CallTree tree;
    Paths all; /* until the tree is made from them */
} Growth;

/* A call, as far as it lies in the present batch. */
typedef struct {
    uint64_t ticks, hash;
    uint32_t caller; /* another visit */
    uint32_t routine, path;
    uint32_t begins; /* 0 if it only goes on with its task */
} Visit;

typedef struct {
    Paths own;
    VEC(Visit) visits; /* between batches: the root, and each open call */
    Indices chain;
} TreeState;

static inline uint64_t extend_hash(uint64_t hash, uint32_t routine)
{
    return ((hash >> 29 | hash << 35) + routine) * 0x9e3779b97f4a7c15;
}

static inline PathSlot *home_of(const Paths *all, uint32_t tag)
{
    return &all->slots.at[tag * (uint64_t)all->slots.count >> 32];
}

static inline PathSlot *next_slot(const Paths *all, PathSlot *slot)
{
    return slot == vec_last(&all->slots) ? all->slots.at : slot + 1;
}

/* An older path gets the nearer slot, since the frequent ones are met early. */
static void place_slot(Paths *all, PathSlot filled)
{
    PathSlot *slot = home_of(all, filled.tag);
    for (; slot->path; slot = next_slot(all, slot)) {
        PathSlot other = *slot;
        if (other.path > filled.path) {
            *slot = filled;
            filled = other;
        }
    }
    *slot = filled;
}

static void start_paths(Paths *all)
{
    vec_pad(&all->paths, 1);
    vec_pad(&all->slots, FIRST_SLOTS);
}

static uint32_t add_path(Paths *all, uint32_t parent, uint32_t routine, uint32_t tag)
{
    if (all->paths.count * SLOTS_PER_PATH >= all->slots.count) {
        Paths larger = {0};
        vec_pad(&larger.slots, 2 * all->slots.count);
        vec_each (slot, &all->slots)
            if (slot->path)
                place_slot(&larger, *slot);
        vec_free(&all->slots);
        all->slots = larger.slots;
    }
    uint32_t path = (uint32_t)all->paths.count;
    place_slot(all, (PathSlot){tag, path});
    vec_push(&all->paths, {.parent = parent, .routine = routine});
    return path;
}

static inline uint32_t find_path(Paths *all, uint32_t parent, uint32_t routine, uint32_t tag)
{
    for (PathSlot *slot = home_of(all, tag); slot->path; slot = next_slot(all, slot)) {
        const Path *path = &all->paths.at[slot->path];
        if (slot->tag == tag && path->parent == parent && path->routine == routine)
            return slot->path;
    }
    return add_path(all, parent, routine, tag);
}

static inline uint32_t tag_of(const Visit *visit)
{
    return (uint32_t)(visit->hash >> 32);
}

/* Adds the batch's visits, without a branch. Gives the last one to run, and the first that did. */
static uint32_t list_visits(TreeState *state, const Stretch *stretch, uint32_t *lowest)
{
    vec_reserve(&state->visits, (size_t)(stretch->end - stretch->first) + 1);
    Visit *visits = state->visits.at;
    uint32_t count = (uint32_t)state->visits.count, current = count - 1, low = current;
    stretch_each (move, stretch) {
        Visit *running = &visits[current];
        uint32_t enters = -(uint32_t)(move->direction > 0),
                 leaves = -(uint32_t)(move->direction < 0);
        running->ticks += move_ticks(move);
        visits[count] =
            (Visit){.caller = current, .routine = move->routine, .begins = move->kind != 0};
        current ^= ((current ^ count) & enters) | ((current ^ running->caller) & leaves);
        count -= enters;
        low = MIN(low, current);
    }
    state->visits.count = count;
    *lowest = low;
    return current;
}

static void place_visits(TreeState *state, size_t first)
{
    Paths *own = &state->own;
    Visit *visits = state->visits.at, *end = visits + state->visits.count;
    for (Visit *visit = visits + first; visit < end; visit++) {
        visit->hash = extend_hash(visits[visit->caller].hash, visit->routine);
        __builtin_prefetch(home_of(own, tag_of(visit)));
    }
    for (Visit *visit = visits + first; visit < end; visit++)
        __builtin_prefetch(&own->paths.at[home_of(own, tag_of(visit))->path]);
    for (Visit *visit = visits + first; visit < end; visit++) {
        visit->path = find_path(own, visits[visit->caller].path, visit->routine, tag_of(visit));
        own->paths.at[visit->path].calls += visit->begins;
    }
}

/* Keeps `current` and its callers. Those up to `lowest` are in their places already. */
static void keep_open_visits(TreeState *state, uint32_t current, uint32_t lowest)
{
    Visit *visits = state->visits.at;
    for (; current > lowest; current = visits[current].caller)
        vec_push(&state->chain, current);
    for (; state->chain.count; current++) {
        visits[current + 1] = visits[state->chain.at[--state->chain.count]];
        visits[current + 1].caller = current;
    }
    state->visits.count = current + 1;
}

static void feed(void *data, const Stretch *stretch)
{
    TreeState *state = data;
    start_paths(&state->own);
    vec_pad(&state->visits, 1);
    size_t open = state->visits.count;
    uint32_t lowest, current = list_visits(state, stretch, &lowest);
    place_visits(state, open);
    for (Visit *visit = state->visits.at + lowest; visit <= vec_last(&state->visits); visit++) {
        state->own.paths.at[visit->path].exclusive += visit->ticks;
        visit->ticks = 0;
    }
    keep_open_visits(state, current, lowest);
}

static void retire(void *result, void *state)
{
    enum { AHEAD = 16 };
    Paths *all = &((Growth *)result)->all, *part = state;
    if (!all->paths.count) {
        *all = *part;
        *part = (Paths){0};
        return;
    }
    /* Each entry holds a path's tag, until it is replaced by the path's place in `all`. */
    g_autofree uint32_t *entries = g_new0(uint32_t, part->paths.count + AHEAD);
    vec_each (slot, &part->slots)
        if (slot->path)
            entries[slot->path] = slot->tag;
    vec_free(&part->slots);
    for (size_t i = 1; i < part->paths.count; i++) {
        const Path *path = &part->paths.at[i];
        __builtin_prefetch(home_of(all, entries[i + AHEAD]));
        __builtin_prefetch(&all->paths.at[home_of(all, entries[i + AHEAD / 2])->path]);
        entries[i] = find_path(all, entries[path->parent], path->routine, entries[i]);
        all->paths.at[entries[i]].calls += path->calls;
        all->paths.at[entries[i]].exclusive += path->exclusive;
    }
}

/* A path's subtree, while the tree is put in order. */
typedef struct {
    Sum inclusive;
    uint32_t first_child, next_sibling; /* 0 for none */
    uint32_t depth;
} Subtree;

static void visit_paths(Visitor *visitor, void *data)
{
    Paths *all = data;
    visit_vec(visitor, &all->paths);
    visit_vec(visitor, &all->slots);
}

/* Links each path that is not minor to its parent. */
static Subtree *find_subtrees(const Paths *all, CallTree *tree)
{
    const Path *paths = all->paths.at;
    Subtree *subtrees = g_new0(Subtree, all->paths.count);
    Sum total = 0;
    tree->paths = all->paths.count - 1;
    for (size_t i = 1; i <= tree->paths; i++) {
        subtrees[i] = (Subtree){paths[i].exclusive, .depth = subtrees[paths[i].parent].depth + 1};
        tree->deepest = MAX(tree->deepest, subtrees[i].depth);
        total += paths[i].exclusive;
    }
    Sum least = tree->paths > MOST_PATHS ? total / LEAST_SHARE + 1 : 0;
    for (uint32_t i = (uint32_t)tree->paths; i > 0; i--) {
        Subtree *parent = &subtrees[paths[i].parent];
        parent->inclusive += subtrees[i].inclusive;
        if (subtrees[i].inclusive >= least) {
            subtrees[i].next_sibling = parent->first_child;
            parent->first_child = i;
        }
    }
    return subtrees;
}

/* A branch that is yet to be added to the tree. */
typedef struct {
    Branch branch;
    uint32_t first_child;
} Bud;

static void add_branches(CallTree *tree, const Path *paths, const Subtree *subtrees)
{
    auto_vec VEC(Bud) buds = {0};
    auto_vec Ranking children = {0};
    for (vec_push(&buds, {{.inclusive = subtrees->inclusive}, subtrees->first_child});
         buds.count;) {
        Bud bud = buds.at[--buds.count];
        Sum minor = bud.branch.inclusive - bud.branch.exclusive;
        uint32_t depth = bud.branch.depth + 1;
        vec_push(&tree->branches, bud.branch);
        for (uint32_t child = bud.first_child; child; child = subtrees[child].next_sibling) {
            minor -= subtrees[child].inclusive;
            vec_push(&children,
                     {subtrees[child].inclusive, (uint64_t)paths[child].routine << 32 | child});
        }
        if (minor)
            vec_push(&buds, {{minor, minor, 0, MINOR_CALLS, depth}, 0});
        ranking_sort(&children);
        while (children.count) {
            uint32_t child = (uint32_t)children.at[--children.count].index;
            const Path *path = &paths[child];
            vec_push(&buds, {{subtrees[child].inclusive, path->exclusive, path->calls,
                              path->routine, depth},
                             subtrees[child].first_child});
        }
    }
}

static void finish(void *result)
{
    Growth *growth = result;
    vec_pad(&growth->all.paths, 1);
    vec_free(&growth->all.slots);
    g_autofree Subtree *subtrees = find_subtrees(&growth->all, &growth->tree);
    add_branches(&growth->tree, growth->all.paths.at, subtrees);
    vec_free(&growth->all.paths);
}

static void visit_growth(Visitor *visitor, void *result)
{
    Growth *growth = result;
    visit_paths(visitor, &growth->all);
    visit_vec(visitor, &growth->tree.branches);
}

static void visit_tree_state(Visitor *visitor, void *data)
{
    TreeState *state = data;
    visit_paths(visitor, &state->own);
    visit_vec(visitor, &state->visits);
    visit_vec(visitor, &state->chain);
}

const Consumer tree_consumer = {
    .result_size = sizeof(Growth),
    .state_size = sizeof(TreeState),
    .visit_result = visit_growth,
    .visit_state = visit_tree_state,
    .feed = feed,
    .retire = retire,
    .finish = finish,
};
