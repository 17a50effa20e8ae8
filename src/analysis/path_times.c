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
    call_paths_visit(&(Visitor){.mode = VISIT_FREE}, &times->paths);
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

void shared_times_reset(SharedTimes *shared)
{
    vec_each (path, &shared->used)
        shared->ticks.at[*path] = 0;
    shared->used.count = 0;
}

void shared_times_clear(SharedTimes *shared)
{
    vec_free(&shared->ticks);
    vec_free(&shared->used);
}

/* Whether a call is entered, and whether its path is known, cannot be predicted: so no branches. */
typedef struct {
    CallPaths paths;
    uint64_t *ticks;
    uint32_t *used;
    uint32_t *open, *hashes; /* by depth; paths that are not known have the number after the last */
    uint64_t time;
} SharedWalk;

INLINED void enter_shared(SharedWalk *walk, uint32_t depth, uint32_t routine)
{
    CallPath path = {walk->open[depth], routine, call_path_hash(walk->hashes[depth], routine)};
    walk->hashes[depth + 1] = path.hash;
    walk->open[depth + 1] = call_paths_look_up(&walk->paths, path);
}

INLINED void spend_shared(SharedWalk *walk, uint32_t depth, uint64_t time)
{
    uint32_t path = walk->open[depth];
    *walk->used = path;
    walk->used += (walk->ticks[path] == 0) & (time > walk->time);
    walk->ticks[path] += time - walk->time;
    walk->time = time;
}

INLINED void add_shared_time(void *walk, LoggedTransition move)
{
    spend_shared(walk, move.depth, move.time);
    enter_shared(walk, move.depth, move.routine);
}

void shared_times_add(SharedTimes *shared, const CallPaths *paths, CallLogReader *reader,
                      Ref location, uint64_t from, uint64_t to)
{
    if (from >= to)
        return;
    size_t unknown = paths->all.count;
    uint32_t *open = shared->open, *hashes = shared->hashes;
    vec_pad(&shared->ticks, unknown + 1);
    SharedWalk walk = {*paths, shared->ticks.at, vec_reserve(&shared->used, unknown + 1),
                       open,   hashes,           from};
    /* So that it never counts as used. */
    walk.ticks[unknown] = 1;
    call_log_seek(reader, location, from);
    open[0] = ROOT_PATH;
    hashes[0] = paths->all.at[ROOT_PATH].hash;
    for (uint32_t depth = 0; depth < reader->depth; depth++)
        enter_shared(&walk, depth, reader->open[depth + 1]);
    call_log_read(reader, to - 1, add_shared_time, &walk);
    spend_shared(&walk, reader->depth, to);
    walk.ticks[unknown] = 0;
    shared->used.count = (size_t)(walk.used - shared->used.at);
}

static void add_cost(PathCosts *costs, Key key, const double ticks[COST_KINDS])
{
    RankCost *row = keyed_row(&costs->costs, key);
    for (int kind = 0; kind < COST_KINDS; kind++)
        row->ticks[kind] += ticks[kind];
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
    vec_each (row, &costs->costs.rows)
        add_cost(&kept, (Key){numbers.at[row->key.a], row->key.b}, row->ticks);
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
    for (uint32_t path = 0; path < from->all.count; path++) {
        double ticks[COST_KINDS] = {0};
        if (cost(data, path, ticks))
            add_cost(costs, (Key){adopt(costs, from, path), rank}, ticks);
    }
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
        vec_each (row, &part->costs.rows)
            add_cost(costs, (Key){costs->numbers.at[row->key.a], row->key.b}, row->ticks);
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
    call_paths_visit(&(Visitor){.mode = VISIT_FREE}, &costs->paths);
    keyed_clear(&costs->costs);
    vec_free(&costs->numbers);
}
