#include "comm/whatif.h"

#include "analysis/call_log.h"

/* Those whose calls an ideal network shortens, and of which the model has not every call. */
static bool find_local_routines(View *view, const CommModel *model, Indices *local, GError **error)
{
    const Routines *routines = view_routines(view, error);
    if (!routines)
        return false;
    auto_vec Bytes has_points = {0};
    vec_pad(&has_points, routines->all.count);
    vec_each (path, &model->paths.all)
        has_points.at[path->routine] = true;
    for (uint32_t i = 0; i < routines->all.count; i++)
        if (routine_network_use(&routines->all.at[i]) == NETWORK_LOCAL &&
            (!has_points.at[i] || routine_is_mpi(&routines->all.at[i], "MPI_Test")))
            vec_push(local, i);
    return true;
}

typedef struct {
    View *view;
    VEC(CallChange) changes;
    const LocationSpans *only_ends;
} ChangedWork;

static bool find_changed_work(void *data, GError **error)
{
    const ChangedWork *work = data;
    return stretches_find(work->view, work->changes.at, work->changes.count, work->only_ends,
                          error);
}

bool whatif_prepare(View *uncut, const WhatIf *cases, size_t count, const LocationSpans *only_ends,
                    WhatIfScenario *scenarios, GError **error)
{
    const CommModel *model = view_comm(uncut, error);
    auto_vec Indices local = {0};
    if (!model || !find_local_routines(uncut, model, &local, error))
        return false;
    ChangedWork work = {uncut, .only_ends = only_ends};
    for (size_t i = 0; i < count; i++) {
        const WhatIf *what = &cases[i];
        WhatIfScenario *own = &scenarios[i];
        if (what->kind == WHATIF_SCALE || what->kind == WHATIF_BALANCE)
            vec_push(&work.changes, {what->routines, what->locations, what->factor,
                                     what->kind == WHATIF_BALANCE, &own->work, what->is_exclusive});
        else if (what->kind == WHATIF_STRETCHES)
            stretches_set(&own->work, what->stretches);
        else if (what->kind == WHATIF_NO_SYNC)
            paths_below(&model->paths, what->routines, &own->unsynced);
        else if (local.count)
            vec_push(&work.changes, {&local, .found = &own->work});
        if (what->also_unsynced)
            paths_below(&model->paths, what->also_unsynced, &own->unsynced);
        own->scenario =
            (Scenario){&own->work, own->unsynced.at, what->kind == WHATIF_IDEAL_NETWORK};
    }
    bool ok = script_write_beside(uncut, find_changed_work, &work, error);
    vec_free(&work.changes);
    return ok;
}

void whatif_scenario_clear(WhatIfScenario *scenario)
{
    stretches_clear(&scenario->work);
    vec_free(&scenario->unsynced);
}

/* Do the clocks disagree so much, or so often, that no gain in so many ticks should be believed? */
static bool skew_spoils_prediction(const CommModel *model, uint64_t ticks)
{
    enum { LEAST_SHARE = 100 };
    const CommTotals *totals = &model->totals;
    uint64_t early = totals->early_receives.count + totals->early_collectives.count;
    return comm_skew(model) > ticks / LEAST_SHARE ||
           early > (totals->messages + totals->collectives) / LEAST_SHARE;
}

PredictionDoubt prediction_doubt(const Scope *scope, const WhatIfOutcome *ideal, uint64_t ticks,
                                 Ref ranks)
{
    enum { LEAST_UNJUDGED_SHARE = 20 };
    if (skew_spoils_prediction(view_comm(scope->uncut, NULL), ticks))
        return DOUBT_SKEW;
    if (!ideal)
        return DOUBT_NONE;
    if (ideal->cycles)
        return DOUBT_CYCLES;
    return ideal->unjudged * LEAST_UNJUDGED_SHARE > (Sum)ticks * ranks ? DOUBT_UNJUDGED
                                                                       : DOUBT_NONE;
}

const char *prediction_doubt_reason(PredictionDoubt doubt)
{
    return doubt == DOUBT_SKEW     ? "the clocks disagree too much"
           : doubt == DOUBT_CYCLES ? "calls wait for each other in a cycle of dependencies"
                                   : "the partners of too much communication are not recorded";
}

/* A location that depends on nothing, and on which nothing depends, does not decide the length. */
static bool find_call_spans(const Scope *scope, LocationSpans *spans, GError **error)
{
    const CallLogs *logs = view_call_logs(scope->uncut, error);
    const CommModel *model = logs ? view_comm(scope->uncut, error) : NULL;
    if (!model)
        return false;
    const LocationInfo *places = view_layout(scope->uncut)->places.at;
    vec_pad(spans, logs->locations.count);
    for (Ref location = 0; location < spans->count; location++) {
        const CallLog *log = &logs->locations.at[location];
        if (log->has_calls && scope->locations.at[location] != NO_REF &&
            (places[location].thread == 0 || comm_count(model, location)))
            spans->at[location] =
                (TimeSpan){MAX(log->first, scope->from), MIN(log->last, scope->to)};
    }
    return true;
}

/* A window begins and ends when its last location gets there, so adjacent ones add up. */
static double gain_of(const LocationSpans *recorded, const LocationSpans *predicted,
                      const Scope *scope)
{
    uint64_t first = UINT64_MAX, new_first = UINT64_MAX, edge = 0, last = 0, new_last = 0;
    for (size_t i = 0; i < recorded->count; i++) {
        TimeSpan old = recorded->at[i], new = predicted->at[i];
        if (old.from >= old.to)
            continue;
        first = MIN(first, old.from);
        new_first = MIN(new_first, new.from);
        edge = old.from == scope->from ? MAX(edge, new.from) : edge;
        last = MAX(last, old.to);
        new_last = MAX(new_last, new.to);
    }
    new_first = first == scope->from ? edge : new_first;
    return (double)((__int128)last - first - new_last + new_first);
}

bool view_whatif(View *view, const WhatIf *cases, size_t count, const LocationSpans *spans,
                 WhatIfOutcome *outcomes, GError **error)
{
    const Scope *scope = view_scope(view, error);
    auto_vec LocationSpans call_spans = {0};
    if (!scope ||
        !view_analyse(scope->uncut, ANALYSES(&comm_analysis, &call_log_analysis), NULL, error) ||
        !view_profile(view, error) || (!spans && !find_call_spans(scope, &call_spans, error)))
        return false;
    spans = spans ? spans : &call_spans;
    auto_vec VEC(WhatIfScenario) prepared = {0};
    auto_vec VEC(Scenario) scenarios = {0};
    auto_vec VEC(Prediction) predictions = {0};
    vec_pad(&prepared, count);
    vec_pad(&predictions, count);
    bool ok = whatif_prepare(scope->uncut, cases, count, spans, prepared.at, error);
    for (size_t i = 0; i < count; i++) {
        vec_push(&scenarios, prepared.at[i].scenario);
        vec_append(&predictions.at[i].spans, spans->at, spans->count);
    }
    ok = ok && predict(scope->uncut, scenarios.at, predictions.at, count, error);
    for (size_t i = 0; i < count; i++) {
        Prediction *prediction = &predictions.at[i];
        outcomes[i] = (WhatIfOutcome){
            gain_of(spans, &prediction->spans, scope),
            prediction_unjudged(prediction, view_profile(view, NULL), view_routines(view, NULL)),
            prediction->cycles};
        prediction_clear(prediction);
        whatif_scenario_clear(&prepared.at[i]);
    }
    return ok;
}
