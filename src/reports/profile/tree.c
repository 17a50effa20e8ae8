#include "reports/profile/tree.h"

typedef struct {
    Paths own;
    uint32_t current;
} TreeState;

/* The slot that holds this path, or else the free one where it belongs. */
static inline uint32_t *probe(const Paths *all, uint32_t parent, uint32_t routine)
{
    size_t i = ((uint64_t)routine << 32 | parent) * 0x9e3779b97f4a7c15 >>
               (64 - __builtin_ctzll(all->slots.count));
    for (;; i = (i + 1) & (all->slots.count - 1)) {
        const Path *path = &all->paths.at[all->slots.at[i]];
        if ((path->parent == parent && path->routine == routine) || !all->slots.at[i])
            return &all->slots.at[i];
    }
}

static uint32_t add_path(Paths *all, uint32_t parent, uint32_t routine)
{
    enum { SLOTS_PER_PATH = 4 };
    size_t unhashed = MAX(all->paths.count, 1);
    vec_push(&all->paths, {.parent = parent, .routine = routine});
    if (all->paths.count * SLOTS_PER_PATH > all->slots.count) {
        size_t count = MAX(SLOTS_PER_PATH, 2 * all->slots.count);
        all->slots.count = 0;
        vec_pad(&all->slots, count);
        unhashed = 1;
    }
    for (size_t i = unhashed; i < all->paths.count; i++)
        *probe(all, all->paths.at[i].parent, all->paths.at[i].routine) = (uint32_t)i;
    return (uint32_t)all->paths.count - 1;
}

static inline uint32_t find_path(Paths *all, uint32_t parent, uint32_t routine)
{
    uint32_t found = *probe(all, parent, routine);
    return G_LIKELY(found) ? found : add_path(all, parent, routine);
}

static void feed(void *data, const Stretch *stretch)
{
    TreeState *state = data;
    Paths *own = &state->own;
    if (!own->paths.count)
        add_path(own, 0, OUTSIDE);
    uint32_t current = state->current;
    stretch_each(move, stretch)
    {
        own->paths.at[current].exclusive += move_ticks(move);
        if (move->direction > 0) {
            current = find_path(own, current, move->routine);
            own->paths.at[current].calls += move_calls(move);
        } else if (move->direction) {
            current = own->paths.at[current].parent;
        }
    }
    state->current = current;
}

static void retire(void *result, void *state)
{
    Paths *all = result, *part = state;
    if (!all->paths.count) {
        *all = *part;
        *part = (Paths){0};
        return;
    }
    auto_vec Indices places = {0};
    vec_push(&places, 0);
    for (size_t i = 1; i < part->paths.count; i++) {
        const Path *path = &part->paths.at[i];
        uint32_t place = find_path(all, places.at[path->parent], path->routine);
        all->paths.at[place].calls += path->calls;
        all->paths.at[place].exclusive += path->exclusive;
        vec_push(&places, place);
    }
}

/* A path among its siblings, while the tree is put in order. */
typedef struct {
    Sum inclusive;
    uint32_t parent, routine, path;
    uint32_t size; /* of its subtree */
} Sibling;

static int compare_siblings(const void *a, const void *b)
{
    const Sibling *x = a, *y = b;
    if (x->parent != y->parent)
        return ORDER(x->parent, y->parent);
    return x->inclusive != y->inclusive ? ORDER(y->inclusive, x->inclusive)
                                        : ORDER(x->routine, y->routine);
}

static void finish(void *result)
{
    CallTree *tree = result;
    if (!tree->all.paths.count)
        add_path(&tree->all, 0, OUTSIDE);
    vec_free(&tree->all.slots);
    tree->all.paths.at[0].exclusive = 0;
    size_t count = tree->all.paths.count;
    g_autofree Sibling *siblings = g_new0(Sibling, count);
    for (size_t i = count - 1; i > 0; i--) {
        const Path *path = &tree->all.paths.at[i];
        siblings[i] = (Sibling){siblings[i].inclusive + path->exclusive, path->parent,
                                path->routine, (uint32_t)i, siblings[i].size + 1};
        siblings[path->parent].inclusive += siblings[i].inclusive;
        siblings[path->parent].size += siblings[i].size;
    }
    qsort(siblings + 1, count - 1, sizeof *siblings, compare_siblings);

    /* Each parent has its place before its children's turn comes, and they follow it there. */
    g_autofree uint32_t *places = g_new0(uint32_t, count);
    vec_pad(&tree->branches, count);
    tree->branches.at[0].inclusive = siblings[0].inclusive;
    for (size_t i = 1, next = 1; i < count; i++) {
        const Sibling *sibling = &siblings[i];
        uint32_t above = places[sibling->parent];
        if (sibling->parent != sibling[-1].parent)
            next = above + 1;
        places[sibling->path] = (uint32_t)next;
        tree->branches.at[next] =
            (Branch){sibling->inclusive, sibling->path, tree->branches.at[above].depth + 1};
        next += sibling->size;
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

const Consumer tree_consumer = {
    .result_size = sizeof(CallTree),
    .state_size = sizeof(TreeState),
    .visit_result = visit_tree,
    .visit_state = visit_paths,
    .feed = feed,
    .retire = retire,
    .finish = finish,
};
