#include "analysis/call_paths.h"

#include "base/keyed.h"

/* A small table grows in longer steps, since its slack costs little. */
enum { FIRST_SLOTS = 32, SLOTS_PER_PATH = 2, SMALL_TABLE = 1 << 17 };

void call_paths_begin(CallPaths *paths)
{
    vec_pad(&paths->all, 1);
    vec_pad(&paths->slots, FIRST_SLOTS);
}

void call_paths_reset(CallPaths *paths)
{
    /* In a sparse table, most searches end at their first slot. */
    enum { SPARSE_SLOTS_PER_PATH = 8, MOST_SPARSE_SLOTS = 1 << 15 };
    size_t slots = MIN(paths->all.count * SPARSE_SLOTS_PER_PATH, MOST_SPARSE_SLOTS);
    paths->all.count = paths->slots.count = 0;
    vec_pad(&paths->slots, slots);
    call_paths_begin(paths);
}

void call_paths_visit(Visitor *visitor, CallPaths *paths)
{
    visit_vec(visitor, &paths->all);
    visit_vec(visitor, &paths->slots);
}

void call_paths_clear(CallPaths *paths)
{
    call_paths_visit(&(Visitor){.mode = VISIT_FREE}, paths);
}

static void place_path(CallPaths *paths, uint32_t path)
{
    uint32_t hash = paths->all.at[path].hash;
    CallPathSlot *slot = call_paths_home(paths, hash);
    while (slot->path)
        slot = slot == vec_last(&paths->slots) ? paths->slots.at : slot + 1;
    *slot = (CallPathSlot){hash, path};
}

uint32_t call_paths_add(CallPaths *paths, CallPath path)
{
    uint32_t number = (uint32_t)paths->all.count;
    vec_push(&paths->all, path);
    if (paths->all.count * SLOTS_PER_PATH > paths->slots.count) {
        size_t slots = (paths->slots.count < SMALL_TABLE ? 4 : 2) * paths->slots.count;
        vec_free(&paths->slots);
        vec_pad(&paths->slots, slots);
        /* The older paths get the nearer slots, since the frequent ones are met early. */
        for (uint32_t older = 1; older < number; older++)
            place_path(paths, older);
    }
    place_path(paths, number);
    return number;
}

void call_paths_import(CallPaths *paths, const CallPaths *from, Indices *numbers)
{
    enum { AHEAD = 16 };
    call_paths_begin(paths);
    numbers->count = 0;
    vec_push(numbers, ROOT_PATH);
    for (size_t i = 1; i < from->all.count; i++) {
        CallPath path = from->all.at[i];
        __builtin_prefetch(
            call_paths_home(paths, from->all.at[MIN(i + AHEAD, from->all.count - 1)].hash));
        path.parent = numbers->at[path.parent];
        vec_push(numbers, call_paths_find(paths, path));
    }
}

void call_paths_import_joined(CallPaths *paths, const CallPaths *from, const Routines *routines,
                              Indices *numbers)
{
    if (!routines->any_step) {
        call_paths_import(paths, from, numbers);
        return;
    }
    call_paths_begin(paths);
    numbers->count = 0;
    vec_push(numbers, ROOT_PATH);
    for (size_t i = 1; i < from->all.count; i++) {
        CallPath path = from->all.at[i];
        uint32_t routine =
            routines->all.at[path.routine].is_step ? routines->any_step : path.routine;
        vec_push(numbers, call_paths_child(paths, numbers->at[path.parent], routine));
    }
}

uint32_t call_paths_adopt(CallPaths *paths, const CallPaths *from, uint32_t path, Indices *numbers)
{
    auto_vec Indices missing = {0};
    vec_pad(numbers, path + 1);
    for (uint32_t above = path; above && !numbers->at[above]; above = from->all.at[above].parent)
        vec_push(&missing, above);
    while (missing.count) {
        uint32_t next = missing.at[--missing.count];
        numbers->at[next] = call_paths_child(paths, numbers->at[from->all.at[next].parent],
                                             from->all.at[next].routine);
    }
    return numbers->at[path];
}

uint32_t call_paths_copy(CallPaths *paths, const CallPaths *from, uint32_t path, Indices *scratch)
{
    for (; path != ROOT_PATH; path = from->all.at[path].parent)
        vec_push(scratch, from->all.at[path].routine);
    while (scratch->count)
        path = call_paths_child(paths, path, scratch->at[--scratch->count]);
    return path;
}

static uint32_t adopt_path(LocationPaths *own, const LocationPaths *master, Ref location,
                           uint32_t path)
{
    Key key = {location + UINT64_C(1), path};
    if (table_get(&own->known, key))
        return (uint32_t)table_get(&own->known, key) - 1;
    auto_vec Indices scratch = {0};
    path = call_paths_copy(&own->paths, &master->paths, path, &scratch);
    table_set(&own->known, key, path + UINT64_C(1));
    return path;
}

/* A window can have a fork and the workers' part of its team, but not the master's. */
#define UNKNOWN_TEAM UINT64_MAX

static void end_fork_without_team(LocationPaths *own)
{
    if (!own->is_forking)
        return;
    vec_push(&own->forks, {{UNKNOWN_TEAM, own->fork_time}, own->fork_path});
    table_clear(&own->known);
}

static const TeamFork *find_fork(const LocationPaths *master, uint64_t team, uint64_t time)
{
    size_t count = vec_bisect(&master->forks, fork, key_compare(fork->key, (Key){team, time}) <= 0);
    return count && master->forks.at[count - 1].key.a == team ? &master->forks.at[count - 1] : NULL;
}

uint32_t location_paths_follow_team(LocationPaths *own, const AnalysisInput *input,
                                    const Event *event, uint32_t path)
{
    if (event->kind == EV_THREAD_FORK) {
        end_fork_without_team(own);
        own->fork_time = event->time;
        own->fork_path = path;
        own->is_forking = true;
        return NO_REF;
    }
    uint64_t team = event_fields(input->batch, event)[0];
    if (own->is_forking) {
        own->is_forking = false;
        if (table_set(&own->known, (Key){0, team}, path + UINT64_C(1)) != path + UINT64_C(1))
            vec_push(&own->forks, {{team, own->fork_time}, path});
        return NO_REF;
    }
    Ref location = layout_team_master(view_layout(input->view), team);
    const char *state = analysis_earlier_state(input, location);
    if (!state)
        return NO_REF;
    const LocationPaths *master = (const LocationPaths *)(state + own->offset);
    const TeamFork *fork = find_fork(master, team, event->time);
    const TeamFork *other = find_fork(master, UNKNOWN_TEAM, event->time);
    if (other && (!fork || other->key.b > fork->key.b))
        fork = other;
    return fork ? adopt_path(own, master, location, fork->path) : NO_REF;
}

void location_paths_end(LocationPaths *own)
{
    end_fork_without_team(own);
    vec_sort(&own->forks, compare_keyed);
    table_clear(&own->known);
}

void location_paths_visit(Visitor *visitor, LocationPaths *own)
{
    call_paths_visit(visitor, &own->paths);
    visit_vec(visitor, &own->forks);
    table_visit(visitor, &own->known);
}
