#include "analysis/path_times.h"

#include "analysis/call_tree.h"

void path_times_reset(PathTimes *times)
{
    call_paths_reset(&times->paths);
    times->ticks.count = 0;
    vec_push(&times->ticks, 0);
}

void path_times_clear(PathTimes *times)
{
    call_paths_clear(&times->paths);
    vec_free(&times->ticks);
}

typedef struct {
    PathTimes *times;
    uint64_t time;
    uint32_t *open; /* paths, by depth */
} TimesWalk;

static inline uint32_t add_child(PathTimes *times, uint32_t parent, uint32_t routine)
{
    uint32_t path = call_paths_child(&times->paths, parent, routine);
    if (path == times->ticks.count)
        vec_push(&times->ticks, 0);
    return path;
}

INLINED void add_time(void *data, LoggedTransition move)
{
    TimesWalk *walk = data;
    walk->times->ticks.at[walk->open[move.depth]] += move.time - walk->time;
    walk->time = move.time;
    if (move.routine != NO_REF)
        walk->open[move.depth + 1] = add_child(walk->times, walk->open[move.depth], move.routine);
}

void path_times_add(PathTimes *times, CallLogReader *reader, Ref location, uint64_t from,
                    uint64_t to)
{
    if (from >= to)
        return;
    uint32_t open[DEEPEST_LOGGED + 1];
    TimesWalk walk = {times, from, open};
    call_log_seek(reader, location, from);
    open[0] = ROOT_PATH;
    for (uint32_t depth = 1; depth <= reader->depth; depth++)
        open[depth] = add_child(times, open[depth - 1], reader->open[depth]);
    call_log_read(reader, to - 1, add_time, &walk);
    times->ticks.at[open[reader->depth]] += to - walk.time;
}

/*
 * Whether a call is entered, and whether its path is shared, cannot be predicted: so nothing
 * branches on either. A path is known by 64 bits of hash, which are odd. The time of the others
 * goes to free slots, and the table is so sparse that they seldom meet a taken one.
 */
enum { ROOT_HASH = 1 };

INLINED uint64_t hash_callee(uint64_t caller, uint32_t routine)
{
    return (caller + 2 * (uint64_t)routine + 2) * 0x9e3779b97f4a7c15;
}

/* The last slot stays free, and so ends every search. */
INLINED SharedSlot *find_slot(SharedSlot *slots, unsigned shift, uint64_t hash)
{
    SharedSlot *slot = &slots[hash >> shift];
    while (UNLIKELY((slot->hash ^ hash) & -(slot->hash & 1)))
        slot++;
    return slot;
}

void shared_times_begin(SharedTimes *shared, const CallPaths *paths)
{
    enum { SPARSE_SLOTS_PER_PATH = 32, MOST_SPARSE_SLOTS = 1 << 11 };
    size_t count = paths->all.count;
    unsigned bits =
        g_bit_storage(MAX(MIN(count * SPARSE_SLOTS_PER_PATH, MOST_SPARSE_SLOTS), 4 * count) - 1);
    vec_each (slot, &shared->filled)
        shared->slots.at[*slot] = (SharedSlot){0, 1};
    shared->filled.count = 0;
    while (shared->slots.count <= ((size_t)1 << bits) + count)
        vec_push(&shared->slots, {0, 1});
    vec_pad(&shared->paths, shared->slots.count);
    vec_pad(&shared->hashes, MAX(count, DEEPEST_LOGGED + 2));
    vec_reserve(&shared->used, count + 1);
    shared->shift = 64 - bits;
    uint64_t *hashes = shared->hashes.at;
    for (uint32_t path = 0; path < count; path++) {
        const CallPath *own = &paths->all.at[path];
        hashes[path] = path ? hash_callee(hashes[own->parent], own->routine) : ROOT_HASH;
        SharedSlot *slot = find_slot(shared->slots.at, shared->shift, hashes[path]);
        *slot = (SharedSlot){hashes[path], 0};
        shared->paths.at[slot - shared->slots.at] = path;
        vec_push(&shared->filled, (uint32_t)(slot - shared->slots.at));
    }
}

typedef struct {
    SharedSlot *slots, **used;
    uint64_t *hashes;
    uint64_t time;
    unsigned shift;
} SharedWalk;

INLINED void spend_shared(SharedWalk *walk, uint32_t depth, uint64_t time)
{
    SharedSlot *slot = find_slot(walk->slots, walk->shift, walk->hashes[depth]);
    *walk->used = slot;
    walk->used += ~slot->ticks & 1;
    slot->ticks = (slot->ticks + 2 * (time - walk->time)) | 1;
    walk->time = time;
}

INLINED void add_shared_time(void *data, LoggedTransition move)
{
    SharedWalk *walk = data;
    uint64_t caller = walk->hashes[move.depth];
    spend_shared(walk, move.depth, move.time);
    walk->hashes[move.depth + 1] = hash_callee(caller, move.routine);
}

void shared_times_add(SharedTimes *shared, CallLogReader *reader, Ref location, uint64_t from,
                      uint64_t to)
{
    if (from >= to)
        return;
    SharedWalk walk = {shared->slots.at, shared->used.at + shared->used.count, shared->hashes.at,
                       from, shared->shift};
    call_log_seek(reader, location, from);
    for (uint32_t depth = 0; depth < reader->depth; depth++)
        walk.hashes[depth + 1] = hash_callee(walk.hashes[depth], reader->open[depth + 1]);
    call_log_read(reader, to - 1, add_shared_time, &walk);
    spend_shared(&walk, reader->depth, to);
    shared->used.count = (size_t)(walk.used - shared->used.at);
}

void shared_times_add_all(SharedTimes *shared, const PathTimes *times)
{
    vec_pad(&shared->hashes, times->ticks.count);
    SharedWalk walk = {shared->slots.at, shared->used.at + shared->used.count, shared->hashes.at, 0,
                       shared->shift};
    for (uint32_t path = 0; path < times->ticks.count; path++) {
        const CallPath *own = &times->paths.all.at[path];
        walk.hashes[path] = path ? hash_callee(walk.hashes[own->parent], own->routine) : ROOT_HASH;
        spend_shared(&walk, path, walk.time + times->ticks.at[path]);
    }
    shared->used.count = (size_t)(walk.used - shared->used.at);
}

void shared_times_take(SharedTimes *shared)
{
    shared->taken.count = 0;
    PathTicks *next = vec_extend(&shared->taken, shared->used.count);
    vec_each (slot, &shared->used) {
        *next++ = (PathTicks){shared->paths.at[*slot - shared->slots.at], (*slot)->ticks / 2};
        (*slot)->ticks = 0;
    }
    shared->used.count = 0;
}

void shared_times_clear(SharedTimes *shared)
{
    vec_free(&shared->taken);
    vec_free(&shared->slots);
    vec_free(&shared->paths);
    vec_free(&shared->filled);
    vec_free(&shared->used);
    vec_free(&shared->hashes);
}

static void add_costs(PathCosts *costs, const RankCost *rows, size_t count)
{
    enum { AHEAD = 16 };
    const Table *index = &costs->costs.index;
    for (size_t i = 0; i < count + AHEAD; i++) {
        if (i < count && table_is_large(index))
            table_prefetch(index, rows[i].key);
        if (i < AHEAD)
            continue;
        RankCost *sum = keyed_row(&costs->costs, rows[i - AHEAD].key);
        for (int kind = 0; kind < COST_KINDS; kind++)
            sum->ticks[kind] += rows[i - AHEAD].ticks[kind];
    }
}

/* Adds rows whose paths have other numbers. They get the new ones. */
static void move_costs(PathCosts *costs, PathCosts *from, const Indices *numbers)
{
    vec_each (row, &from->costs.rows)
        row->key.a = numbers->at[row->key.a];
    add_costs(costs, from->costs.rows.at, from->costs.rows.count);
}

static void join_minor_paths(PathCosts *costs)
{
    const CallPath *paths = costs->paths.all.at;
    size_t count = costs->paths.all.count;
    auto_vec VEC(double) inclusive = {0};
    auto_vec Indices numbers = {0};
    PathCosts kept = {.has_minor_calls = costs->has_minor_calls};
    vec_pad(&inclusive, count);
    vec_each (row, &costs->costs.rows)
        for (int kind = 0; kind < COST_KINDS; kind++)
            inclusive.at[row->key.a] += row->ticks[kind];
    for (size_t path = count; --path;)
        inclusive.at[paths[path].parent] += inclusive.at[path];
    double least = inclusive.at[ROOT_PATH] / LEAST_PATH_SHARE;
    call_paths_begin(&kept.paths);
    vec_push(&numbers, ROOT_PATH);
    for (size_t path = 1; path < count; path++) {
        uint32_t parent = paths[path].parent, number = numbers.at[parent];
        bool stays = inclusive.at[path] >= least;
        if (inclusive.at[parent] >= least)
            number =
                call_paths_child(&kept.paths, number, stays ? paths[path].routine : MINOR_CALLS);
        kept.has_minor_calls |= !stays && inclusive.at[path] > 0;
        vec_push(&numbers, number);
    }
    table_clear(&costs->costs.index);
    move_costs(&kept, costs, &numbers);
    kept.kept = kept.paths.all.count + kept.costs.rows.count;
    path_costs_clear(costs);
    *costs = kept;
}

static void keep_small(PathCosts *costs)
{
    if (costs->paths.all.count > MOST_PATHS &&
        costs->paths.all.count + costs->costs.rows.count > 2 * costs->kept)
        join_minor_paths(costs);
}

/* Only the paths that have a cost, and their callers, are taken over. */
static uint32_t adopt(PathCosts *costs, const CallPaths *from, uint32_t path)
{
    if (costs->numbers.at[path] == NO_REF) {
        CallPath own = from->all.at[path];
        own.parent = adopt(costs, from, own.parent);
        costs->numbers.at[path] = call_paths_find(&costs->paths, own);
    }
    return costs->numbers.at[path];
}

void path_costs_add(PathCosts *costs, const CallPaths *from, Ref rank, PathCostFunc *cost,
                    void *data)
{
    call_paths_begin(&costs->paths);
    costs->numbers.count = 0;
    memset(vec_extend(&costs->numbers, from->all.count), 0xff, from->all.count * sizeof(uint32_t));
    costs->numbers.at[ROOT_PATH] = ROOT_PATH;
    /* In an irregular program, neither table fits the processor's cache. */
    costs->added.count = 0;
    for (uint32_t path = 0; path < from->all.count; path++) {
        RankCost *row = vec_reserve(&costs->added, 1);
        *row = (RankCost){.key = {path, rank}};
        costs->added.count += cost(data, path, row->ticks);
        __builtin_prefetch(call_paths_home(&costs->paths, from->all.at[path].hash));
    }
    vec_each (row, &costs->added) {
        uint32_t likely = call_paths_home(&costs->paths, from->all.at[row->key.a].hash)->path;
        __builtin_prefetch(&costs->paths.all.at[likely]);
    }
    vec_each (row, &costs->added)
        row->key.a = adopt(costs, from, (uint32_t)row->key.a);
    add_costs(costs, costs->added.at, costs->added.count);
    keep_small(costs);
}

typedef struct {
    CostPartFunc *collect;
    void *data;
    PathCosts parts[COST_PARTS];
} CostCollection;

static bool collect_part(void *data, size_t part, GError **error)
{
    CostCollection *collection = data;
    PathCosts costs = {0};
    bool ok = collection->collect(collection->data, part, &costs, error);
    if (costs.has_minor_calls)
        join_minor_paths(&costs);
    table_clear(&costs.costs.index);
    collection->parts[part] = costs;
    return ok;
}

bool path_costs_collect(PathCosts *costs, const Routines *routines, const char *label,
                        CostPartFunc *collect, void *data, GError **error)
{
    CostCollection collection = {collect, .data = data};
    bool ok = pool_for(label, COST_PARTS, collect_part, &collection, error);
    for (PathCosts *part = collection.parts; part < collection.parts + COST_PARTS; part++) {
        call_paths_import_joined(&costs->paths, &part->paths, routines, &costs->numbers);
        move_costs(costs, part, &costs->numbers);
        costs->has_minor_calls |= part->has_minor_calls;
        path_costs_clear(part);
        keep_small(costs);
    }
    if (costs->has_minor_calls)
        join_minor_paths(costs);
    keyed_sort(&costs->costs);
    return ok;
}

void path_costs_clear(PathCosts *costs)
{
    call_paths_clear(&costs->paths);
    keyed_clear(&costs->costs);
    vec_free(&costs->numbers);
    vec_free(&costs->added);
}
