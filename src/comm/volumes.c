#include "comm/volumes.h"

#include "analysis/scope.h"

typedef struct {
    View *view;
    const Scope *scope;
    const CommModel *model;
    const Routines *routines;
    CommVolumes *volumes;
    Lock lock;
} VolumeSurvey;

static void add_size(const VolumeSurvey *survey, Volumes *sizes, PointRef post, Flow flow,
                     uint64_t bytes)
{
    uint64_t bin = bytes <= 4 ? bytes > 0 : 63 - (unsigned)__builtin_clzll(bytes - 1);
    Key key = {comm_routine(survey->model, post), (uint64_t)flow * SIZE_BINS + bin};
    volume_add(keyed_row(sizes, key), &(Volume){.count = 1, bytes});
}

static void add_point(const VolumeSurvey *survey, PointRef ref, CommVolumes *own)
{
    const CommModel *model = survey->model;
    const SyncPoint *point = comm_at(model, ref);
    if (point_sends(point)) {
        add_size(survey, &own->sizes, ref, FLOW_SENT, point->bytes);
        volume_add(keyed_row(&own->pairs, {point->object, 0}), &(Volume){.count = 1, point->bytes});
    } else if (point_receives(point)) {
        add_size(survey, &own->sizes, comm_post(model, ref), FLOW_RECEIVED, point->bytes);
    } else if (point->kind == EV_MPI_COLLECTIVE_END ||
               point->kind == EV_NON_BLOCKING_COLLECTIVE_COMPLETE) {
        add_size(survey, &own->sizes, comm_post(model, ref), FLOW_COLLECTIVE, point->bytes);
    } else if (kind_is_transfer(point->kind) &&
               survey->routines->all.at[comm_routine(model, ref)].work == WORK_MPI) {
        add_size(survey, &own->sizes, ref, FLOW_ONE_SIDED, point->bytes);
    }
}

static void add_location(VolumeSurvey *survey, Ref location, const CommVolumes *own)
{
    CommVolumes *all = survey->volumes;
    Ref sender = scope_rank(survey->scope, survey->view, location);
    HOLD(&survey->lock);
    for (size_t i = 0; i < own->sizes.rows.count && survey->scope->locations.at[location] != NO_REF;
         i++)
        volume_add(keyed_row(&all->sizes, own->sizes.rows.at[i].key), &own->sizes.rows.at[i]);
    vec_each (pair, &own->pairs.rows) {
        Ref receiver = scope_rank(survey->scope, survey->view, (Ref)pair->key.a);
        if (sender != NO_REF && pair->key.a != NO_REF)
            volume_add(&all->ranks.at[sender].sent, pair);
        if (receiver != NO_REF)
            volume_add(&all->ranks.at[receiver].received, pair);
        if (sender != NO_REF && receiver != NO_REF)
            volume_add(keyed_row(&all->pairs, {sender, receiver}), pair);
    }
}

static void clear_volumes(void *result)
{
    CommVolumes *volumes = result;
    keyed_clear(&volumes->sizes);
    keyed_clear(&volumes->pairs);
    vec_free(&volumes->ranks);
}

static bool survey_location(void *data, size_t location, GError **error)
{
    VolumeSurvey *survey = data;
    CommVolumes own = {0};
    const Scope scope = scope_at(survey->scope, (Ref)location);
    comm_each_in (ref, survey->model, (Ref)location, &scope)
        if (scope_has(&scope, comm_at(survey->model, ref)->time))
            add_point(survey, ref, &own);
    add_location(survey, (Ref)location, &own);
    clear_volumes(&own);
    return job_continues(error);
}

static bool compute_volumes(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                            GError **error)
{
    VolumeSurvey survey = {view, view_scope(view, error), .volumes = result};
    if (!survey.scope || !(survey.model = view_comm(survey.scope->uncut, error)) ||
        !(survey.routines = view_routines(survey.scope->uncut, error)))
        return false;
    vec_pad(&survey.volumes->ranks, layout_rank_count(view_layout(view)));
    bool ok =
        pool_for_runs("messages", survey.model->locations.count, survey_location, &survey, error);
    keyed_sort(&survey.volumes->sizes);
    keyed_sort(&survey.volumes->pairs);
    return ok;
}

const CommVolumes *view_volumes(View *view, GError **error)
{
    static const Memo memo = {sizeof(CommVolumes), compute_volumes, clear_volumes};
    return view_memo(view, &memo, error);
}
