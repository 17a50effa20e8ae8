/*
 * An irregular program has far more call paths than fit a processor's cache. A path's hash depends
 * only on its routines, so the places of a whole batch's paths are fetched before any is needed.
 */
#include "reports/profile/tree.h"

enum { FIRST_SLOTS = 64, SLOTS_PER_PATH = 2 };

typedef struct {
    Paths own;
    uint32_t current;
    Words hashes; /* of the root and each open call */
    Indices tags; /* of the calls that a batch enters */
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

static void place_slot(Paths *all, PathSlot filled)
{
    PathSlot *slot = home_of(all, filled.tag);
    while (slot->path)
        slot = next_slot(all, slot);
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

/* Fills `tags`, and has the processor fetch what they lead to. */
static void look_ahead(TreeState *state, const Stretch *stretch)
{
    size_t moves = (size_t)(stretch->end - stretch->first);
    vec_pad(&state->hashes, 1);
    uint64_t *top = vec_reserve(&state->hashes, moves) - 1;
    state->tags.count = 0;
    uint32_t *tag = vec_reserve(&state->tags, moves);
    stretch_each (move, stretch) {
        top[1] = extend_hash(top[0], move->routine);
        *tag = (uint32_t)(top[1] >> 32);
        tag += move->direction > 0;
        top += move->direction;
    }
    state->hashes.count = (size_t)(top + 1 - state->hashes.at);
    state->tags.count = (size_t)(tag - state->tags.at);
    vec_each (entered, &state->tags)
        __builtin_prefetch(home_of(&state->own, *entered));
    vec_each (entered, &state->tags)
        __builtin_prefetch(&state->own.paths.at[home_of(&state->own, *entered)->path]);
}

static void feed(void *data, const Stretch *stretch)
{
    TreeState *state = data;
    Paths *own = &state->own;
    start_paths(own);
    look_ahead(state, stretch);
    const uint32_t *tag = state->tags.at;
    uint32_t current = state->current;
    stretch_each (move, stretch) {
        own->paths.at[current].exclusive += move_ticks(move);
        if (move->direction > 0) {
            current = find_path(own, current, move->routine, *tag++);
            own->paths.at[current].calls += move_calls(move);
        } else if (move->direction) {
            current = own->paths.at[current].parent;
        }
    }
    state->current = current;
}

static void retire(void *result, void *state)
{
    enum { AHEAD = 16 };
    Paths *all = result, *part = state;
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

static void finish(void *result)
{
    CallTree *tree = result;
    vec_pad(&tree->all.paths, 1);
    vec_free(&tree->all.slots);
    const Path *paths = tree->all.paths.at;
    g_autofree Subtree *subtrees = g_new0(Subtree, tree->all.paths.count);
    for (uint32_t i = (uint32_t)tree->all.paths.count - 1; i > 0; i--) {
        Subtree *parent = &subtrees[paths[i].parent];
        subtrees[i].inclusive += paths[i].exclusive;
        subtrees[i].next_sibling = parent->first_child;
        parent->first_child = i;
        parent->inclusive += subtrees[i].inclusive;
    }
    auto_vec Indices waiting = {0};
    auto_vec Ranking children = {0};
    for (vec_push(&waiting, 0); waiting.count;) {
        uint32_t path = waiting.at[--waiting.count];
        const Subtree *subtree = &subtrees[path];
        vec_push(&tree->branches, {subtree->inclusive, path, subtree->depth});
        for (uint32_t child = subtree->first_child; child; child = subtrees[child].next_sibling) {
            subtrees[child].depth = subtree->depth + 1;
            vec_push(&children,
                     {subtrees[child].inclusive, (uint64_t)paths[child].routine << 32 | child});
        }
        ranking_sort(&children);
        while (children.count)
            vec_push(&waiting, (uint32_t)children.at[--children.count].index);
    }
}

static void visit_paths(Visitor *visitor, void *data)
{
    Paths *all = data;
    visit_vec(visitor, &all->paths);
    visit_vec(visitor, &all->slots);
}

static void visit_tree(Visitor *visitor, void *result)
{
    CallTree *tree = result;
    visit_paths(visitor, &tree->all);
    visit_vec(visitor, &tree->branches);
}

static void visit_tree_state(Visitor *visitor, void *data)
{
    TreeState *state = data;
    visit_paths(visitor, &state->own);
    visit_vec(visitor, &state->hashes);
    visit_vec(visitor, &state->tags);
}

const Consumer tree_consumer = {
    .result_size = sizeof(CallTree),
    .state_size = sizeof(TreeState),
    .visit_result = visit_tree,
    .visit_state = visit_tree_state,
    .feed = feed,
    .retire = retire,
    .finish = finish,
};
