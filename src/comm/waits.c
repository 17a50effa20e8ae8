#include "comm/waits.h"

/* Scalasca's Early Reduce lasts only until the first other member comes. */
static Wait wait_for_first_member(const CommModel *model, const Dependency *on, Ref root, Wait all)
{
    for (uint32_t place = on->first; place < on->end; place++) {
        PointRef begin = comm_member_arrival(model, on->group, place, on->instance);
        const SyncPoint *member = comm_find(model, begin);
        if (member && begin.location != root && member->enter < all.to)
            all = (Wait){all.from, MAX(member->enter, all.from), all.cause, begin};
    }
    return all;
}

CommCallWaits comm_call_waits(const CommModel *model, PointRef first)
{
    const SyncPoint *points = comm_points(model, first.location), *call = &points[first.index];
    uint32_t count = comm_count(model, first.location);
    CommCallWaits result = {first, first.index, .is_judged = true};
    Wait longest[2] = {{call->enter, call->enter, CAUSE_NONE, NO_POINT}};
    longest[1] = longest[0];
    Dependency reduction;
    reduction.group = NULL;
    if (!(call->flags & POINT_IN_CALL)) {
        result.end++;
        return result;
    }
    for (; result.end < count && points_share_call(call, &points[result.end]); result.end++) {
        PointRef ref = {first.location, result.end};
        const SyncPoint *point = &points[result.end];
        Dependency on = comm_dependency(model, ref);
        result.is_judged &=
            (on.bond && !point_ends_collective(point)) || comm_is_judged(model, ref);
        Wait wait = {call->enter, call->leave, point->mode, NO_POINT};
        if (on.bond) {
            /* Where the clocks disagree, the wait has at least ended with its record. */
            uint64_t end = on.bond == BOND_ORDERS_CLOCKS ? point->time : call->leave;
            wait = (Wait){call->enter, MIN(comm_at(model, on.source)->enter, end), on.cause,
                          on.source};
        } else if (point->kind != POINT_BLOCKED) {
            continue;
        }
        Wait *best = &longest[wait.cause == CAUSE_LATE_RECEIVER];
        if (wait.to <= best->to || wait.cause == CAUSE_NONE)
            continue;
        *best = wait;
        if (wait.cause == CAUSE_EARLY_REDUCE)
            reduction = on;
    }
    longest[1].from = longest[0].to;
    if (longest[0].cause == CAUSE_EARLY_REDUCE && reduction.group) {
        Wait early = wait_for_first_member(model, &reduction, first.location, longest[0]);
        result.waits[0] = early;
        result.wait_count = early.to > early.from;
        longest[0] = (Wait){early.to, longest[0].to, CAUSE_LATE_ROOT, longest[0].source};
    }
    for (int i = 0; i < 2; i++)
        if (longest[i].to > longest[i].from)
            result.waits[result.wait_count++] = longest[i];
    return result;
}

typedef struct {
    View *view;
    Waits *waits;
    KEYED(PathWaits) paths;
    Lock lock;
} WaitSurvey;

/* One location's part. */
typedef struct {
    KEYED(PathWaits) paths;
    Table caused; /* by the location that was waited for */
    Words judged; /* by the location's own number of a path */
    uint64_t judged_calls;
} LocationWaits;

static void add_call(const Waits *waits, const CommCallWaits *call, LocationWaits *own)
{
    const SyncPoint *point = comm_at(waits->model, call->first);
    if (call->is_judged)
        own->judged.at[point->path] += scope_clip(waits->scope, point->enter, point->leave);
    own->judged_calls += call->is_judged && point->flags & POINT_IN_CALL;
    for (const Wait *wait = call->waits; wait < call->waits + call->wait_count; wait++) {
        uint64_t ticks = scope_clip(waits->scope, wait->from, wait->to);
        if (!ticks)
            continue;
        own->judged.at[point->path] += call->is_judged ? 0 : ticks;
        uint64_t path = comm_path(waits->model, call->first);
        /* A wait counts in the window where it begins, so that windows add up. */
        wait_total_add(&keyed_row(&own->paths, {path << 32 | wait->cause, 0})->total,
                       (WaitTotal){ticks, scope_has(waits->scope, wait->from), ticks});
        if (wait->source.location != NO_REF)
            table_add(&own->caused, (Key){wait->source.location, 0}, ticks);
    }
}

static void add_location(WaitSurvey *survey, Ref location, const LocationWaits *own)
{
    Waits *waits = survey->waits;
    const CommModel *model = waits->model;
    Ref rank = scope_rank(waits->scope, survey->view, location);
    HOLD(&survey->lock);
    waits->judged_calls += own->judged_calls;
    vec_each (row, &own->paths.rows) {
        wait_total_add(&keyed_row(&survey->paths, {row->key.a, rank})->total, row->total);
        wait_total_add(&waits->causes[(uint32_t)row->key.a], row->total);
        wait_total_add(&waits->all, row->total);
        if (rank != NO_REF)
            waits->ranks.at[rank].waited += row->total.ticks;
    }
    table_each (entry, &own->caused) {
        Ref culprit = scope_rank(waits->scope, survey->view, (Ref)entry->key.a);
        if (culprit != NO_REF)
            waits->ranks.at[culprit].caused += entry->value;
    }
    for (size_t path = 0; path < own->judged.count; path++)
        waits->judged
            .at[model->paths.all.at[model->locations.at[location].paths.at[path]].routine] +=
            own->judged.at[path];
}

static bool survey_location(void *data, size_t index, GError **error)
{
    WaitSurvey *survey = data;
    const Waits *waits = survey->waits;
    const CommModel *model = waits->model;
    Ref location = (Ref)index;
    if (waits->scope->locations.at[location] == NO_REF)
        return true;
    LocationWaits own = {0};
    size_t visited = 0;
    vec_pad(&own.judged, model->locations.at[location].paths.count);
    for (PointRef next = {location, comm_seek(model, location, waits->scope->from)};
         next.index < comm_count(model, location) &&
         comm_at(model, next)->enter < waits->scope->to;) {
        CommCallWaits call = comm_call_waits(model, next);
        add_call(waits, &call, &own);
        next.index = call.end;
        comm_pace(model, &visited);
    }
    add_location(survey, location, &own);
    keyed_clear(&own.paths);
    table_clear(&own.caused);
    vec_free(&own.judged);
    return job_continues(error);
}

static bool compute_waits(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    Waits *waits = result;
    if (!(waits->scope = view_scope(view, error)) ||
        !(waits->model = view_comm(waits->scope->uncut, error)) ||
        !(waits->routines = view_routines(waits->scope->uncut, error)))
        return false;
    WaitSurvey survey = {view, .waits = waits};
    vec_pad(&waits->ranks, layout_rank_count(view_layout(view)));
    vec_pad(&waits->judged, waits->routines->all.count);
    bool ok = pool_for("waits", waits->model->locations.count, survey_location, &survey, error);
    keyed_sort(&survey.paths);
    vec_append(&waits->paths, survey.paths.rows.at, survey.paths.rows.count);
    keyed_clear(&survey.paths);
    return ok;
}

static void clear_waits(void *result)
{
    Waits *waits = result;
    vec_free(&waits->paths);
    vec_free(&waits->ranks);
    vec_free(&waits->judged);
}

const Waits *view_waits(View *view, GError **error)
{
    static const Memo memo = {sizeof(Waits), compute_waits, clear_waits};
    return view_memo(view, &memo, error);
}
