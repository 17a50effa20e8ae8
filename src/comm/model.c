#include "analysis/streams.h"
#include "comm/build.h"

#include <otf2/otf2.h>

/* Without any of these, there is no record that makes a point. */
static bool applies(View *view)
{
    const Defs *defs = view->defs;
    return defs_count(defs, SPACE_COMM) || defs_count(defs, SPACE_HANDLE) || view_has_mpi(view) ||
           view_has_paradigm(view, OTF2_PARADIGM_OPENMP) ||
           view_has_paradigm(view, OTF2_PARADIGM_PTHREAD) || view_has_streams(view);
}

static bool begin(void *result, View *view, GError **error G_GNUC_UNUSED)
{
    CommModel *model = result;
    vec_pad(&model->locations, view_location_count(view));
    call_paths_begin(&model->paths);
    model->linking = g_new0(CommLinking, 1);
    return true;
}

static void add_rank(void *result, const RankStates *rank)
{
    CommModel *model = result;
    CommState *states = rank->states;
    const LocationInfo *places = view_layout(rank->view)->places.at;
    for (size_t i = 0; i < rank->count; i++) {
        CommLocation *own = &model->locations.at[rank->locations[i]];
        CommLocation *process = &model->locations.at[places[rank->locations[i]].process];
        own->points = states[i].location.points;
        states[i].location.points = (Spill){0};
        own->first_point = model->points;
        model->points += comm_count(model, rank->locations[i]);
        own->has_nested_calls = states[i].location.has_nested_calls;
        own->has_handoffs = states[i].location.has_handoffs;
        own->first_use = (uint32_t)model->linking->uses.count;
        call_paths_import(&model->paths, &states[i].own.paths, &own->paths);
        process->freed_requests += states[i].location.freed_requests;
        process->unrecorded_receives += states[i].location.unrecorded_receives;
        model->has_sizes |= states[i].has_sizes;
    }
    vec_append(&model->linking->uses, states->uses.at, states->uses.count);
    vec_append(&model->linking->window_locks, states->window_locks.at, states->window_locks.count);
    model->totals.lone_records += states->lone_records;
}

static void visit_location(Visitor *visitor, CommLocation *location)
{
    spill_visit(visitor, &location->points);
    visit_vec(visitor, &location->paths);
}

static void visit_model(Visitor *visitor, void *result)
{
    CommModel *model = result;
    visit_nested(visitor, &model->locations, visit_location);
    call_paths_visit(visitor, &model->paths);
    keyed_visit(visitor, &model->channels);
    visit_vec(visitor, &model->groups);
    table_visit(visitor, &model->group_index);
    table_visit(visitor, &model->places);
    visit_vec(visitor, &model->members);
    visit_vec(visitor, &model->collectives);
    if (model->linking && visitor->mode == VISIT_FREE) {
        vec_free(&model->linking->uses);
        vec_free(&model->linking->window_locks);
        g_clear_pointer(&model->linking, g_free);
    }
}

static void visit_comm_state(Visitor *visitor, void *data)
{
    CommState *state = data;
    location_paths_visit(visitor, &state->own);
    visit_location(visitor, &state->location);
    stack_visit(visitor, &state->stack);
    visit_vec(visitor, &state->teams);
    device_log_visit(visitor, &state->devices);
    visit_vec(visitor, &state->uses);
    visit_vec(visitor, &state->window_locks);
}

static void visit_classes(Visitor *visitor, void *classes)
{
    visit_vec(visitor, (Bytes *)classes);
}

const Analysis comm_analysis = {
    .size = sizeof(CommModel),
    .visit = visit_model,
    .state_size = sizeof(CommState),
    .visit_state = visit_comm_state,
    .scratch_size = sizeof(Bytes),
    .visit_scratch = visit_classes,
    .applies = applies,
    .of_uncut = true,
    .begin = begin,
    .ignores_wait_calls = true,
    .feed = comm_record,
    .end_rank = comm_pair,
    .add_rank = add_rank,
    .finish = comm_link,
};

uint32_t comm_seek(const CommModel *model, Ref location, uint64_t time)
{
    if (model->locations.at[location].has_nested_calls)
        return 0;
    const struct {
        const SyncPoint *at;
        size_t count;
    } points = {comm_points(model, location), comm_count(model, location)};
    size_t index = vec_bisect(&points, point, point->time < time);
    while (index && points.at[index - 1].leave >= time)
        index--;
    return (uint32_t)index;
}

/* The post of a send's receive is known only once the receive has arrived, a turn later. */
void comm_fetch_partners(const CommModel *model, PointRef from)
{
    const SyncPoint *points = comm_points(model, from.location);
    size_t count = comm_count(model, from.location);
    size_t near = MIN(from.index + POINTS_FETCHED_TOGETHER, count);
    size_t far = MIN(near + POINTS_FETCHED_TOGETHER, count);
    for (size_t i = far; i < MIN(far + POINTS_FETCHED_TOGETHER, count); i++) {
        __builtin_prefetch(&points[MIN(i + 2 * POINTS_FETCHED_TOGETHER, count)]);
        if (points[i].partner.location < model->locations.count)
            __builtin_prefetch(comm_at(model, points[i].partner));
    }
    for (size_t i = near; i < far; i++)
        if (point_sends(&points[i]) && points[i].partner.location != NO_REF)
            __builtin_prefetch(comm_at(model, comm_post(model, points[i].partner)));
}
