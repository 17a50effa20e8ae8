#include "comm/waits.h"

/* Scalasca's Early Reduce lasts only until the first other member comes. */
static Wait wait_for_first_member(const CommModel *model, PointRef root, Wait all)
{
    const Dependency on = comm_dependency(model, root);
    for (uint32_t place = on.first; on.group && place < on.end; place++) {
        PointRef begin = comm_member_arrival(model, on.group, place, on.instance);
        const SyncPoint *member = comm_find(model, begin);
        if (member && begin.location != root.location && member->enter < all.to)
            all = (Wait){all.from, MAX(member->enter, all.from), all.cause, begin};
    }
    return all;
}

static void add_wait(CommCallWaits *call, Wait wait)
{
    if (wait.to > wait.from)
        call->waits[call->wait_count++] = wait;
}

/* Moves the end of `longest` to where the point's waiting ends, if that is later. */
static inline void note_dependency(const CommModel *model, const SyncPoint *point,
                                   const Dependency *on, Wait *longest)
{
    /* Where the clocks disagree, the wait has at least ended with its record. */
    uint64_t end = on->certainty == DEPENDENCY_ORDERS_CLOCKS ? point->time : point->leave;
    uint64_t to = MIN(comm_at(model, on->source)->enter, end);
    if (to > longest->to && on->cause != CAUSE_NONE)
        *longest = (Wait){longest->from, to, on->cause, on->source};
}

/*
 * The calls that a call makes part its points into runs, and the last run stands for them all.
 * Gives the index of the call's first point, or NO_REF for an earlier run.
 */
static uint32_t find_start_of_call(const CommModel *model, PointRef first, uint32_t end)
{
    const SyncPoint *points = comm_points(model, first.location), *call = &points[first.index];
    for (; end < comm_count(model, first.location) && points[end].time <= call->leave; end++)
        if (points_share_call(call, &points[end]))
            return NO_REF;
    uint32_t start = first.index;
    while (start && points[start - 1].time >= call->enter)
        start--;
    return start;
}

void comm_call_waits(const CommModel *model, PointRef first, CommCallWaits *result)
{
    const SyncPoint *points = comm_points(model, first.location), *call = &points[first.index];
    uint32_t count = comm_count(model, first.location);
    result->first = first;
    result->end = first.index + 1;
    result->wait_count = 0;
    result->is_judged = true;
    if (!(call->flags & POINT_IN_CALL))
        return;
    Wait partner = {call->enter, call->enter, CAUSE_NONE, NO_POINT}, receiver = partner;
    PointRef ref = first, waiter = first;
    while (result->end < count && points_share_call(call, &points[result->end]))
        result->end++;
    bool is_nested = model->locations.at[first.location].has_nested_calls;
    if (G_UNLIKELY(is_nested)) {
        ref.index = find_start_of_call(model, first, result->end);
        result->is_judged = ref.index != NO_REF;
    }
    for (; ref.index < result->end; ref.index++) {
        const SyncPoint *point = &points[ref.index];
        if (G_UNLIKELY(is_nested) && !points_share_call(call, point))
            continue;
        comm_prefetch_partner(model, ref);
        if (point->kind == EV_MPI_IRECV_REQUEST || point->kind == EV_MPI_COLLECTIVE_BEGIN)
            continue;
        Dependency on = comm_dependency(model, ref);
        result->is_judged &=
            (on.certainty && !point_ends_collective(point)) || comm_is_judged(model, ref);
        uint64_t before = partner.to;
        if (on.certainty && on.cause == CAUSE_LATE_RECEIVER)
            note_dependency(model, point, &on, &receiver);
        else if (on.certainty)
            note_dependency(model, point, &on, &partner);
        else if (point->kind == POINT_BLOCKED)
            partner = (Wait){call->enter, call->leave, point->mode, NO_POINT};
        waiter = partner.to != before ? ref : waiter;
    }
    if (partner.cause == CAUSE_EARLY_REDUCE) {
        Wait early = wait_for_first_member(model, waiter, partner);
        add_wait(result, early);
        partner = (Wait){early.to, partner.to, CAUSE_LATE_ROOT, partner.source};
    }
    add_wait(result, partner);
    add_wait(result, (Wait){partner.to, receiver.to, receiver.cause, receiver.source});
}

typedef struct {
    View *view;
    Waits *waits;
    KEYED(PathWaits) paths;
    Lock lock;
} WaitSurvey;

/* One location's part. */
typedef struct {
    Scope scope;
    KEYED(PathWaits) paths;
    Table caused; /* by the location that was waited for */
    Words judged; /* by the location's own number of a path */
    uint64_t judged_calls;
} LocationWaits;

static void add_call(const Waits *waits, const CommCallWaits *call, LocationWaits *own)
{
    const SyncPoint *point = comm_at(waits->model, call->first);
    if (call->is_judged)
        own->judged.at[point->path] += scope_clip(&own->scope, point->enter, point->leave);
    own->judged_calls += call->is_judged && point->flags & POINT_IN_CALL;
    for (const Wait *wait = call->waits; wait < call->waits + call->wait_count; wait++) {
        uint64_t ticks = scope_clip(&own->scope, wait->from, wait->to);
        if (!ticks)
            continue;
        own->judged.at[point->path] += call->is_judged ? 0 : ticks;
        uint64_t path = comm_path(waits->model, call->first);
        /* A wait counts in the window where it begins, so that windows add up. */
        wait_total_add(&keyed_row(&own->paths, {path << 32 | wait->cause, 0})->total,
                       (WaitTotal){ticks, scope_has(&own->scope, wait->from), ticks});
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
    waits->has_waited.at[waits->scope->locations.at[location]] = own->paths.rows.count > 0;
    vec_each (row, &own->paths.rows) {
        wait_total_add(&keyed_row(&survey->paths, {row->key.a, rank})->total, row->total);
        wait_total_add(&waits->causes[path_waits_cause(row)], row->total);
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

static __attribute__((flatten)) bool survey_location(void *data, size_t index, GError **error)
{
    WaitSurvey *survey = data;
    const Waits *waits = survey->waits;
    const CommModel *model = waits->model;
    Ref location = (Ref)index;
    if (waits->scope->locations.at[location] == NO_REF)
        return true;
    LocationWaits own = {.scope = scope_at(waits->scope, location)};
    vec_pad(&own.judged, model->locations.at[location].paths.count);
    for (PointRef next = {location, comm_seek(model, location, waits->scope->from)};
         comm_reach(model, &next, waits->scope->from, waits->scope->to);) {
        CommCallWaits call;
        comm_call_waits(model, next, &call);
        add_call(waits, &call, &own);
        next.index = call.end;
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
    vec_pad(&waits->has_waited, view_location_count(view));
    vec_pad(&waits->judged, waits->routines->all.count);
    bool ok =
        pool_for_runs("waits", waits->model->locations.count, survey_location, &survey, error);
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
    vec_free(&waits->has_waited);
    vec_free(&waits->judged);
}

const Waits *view_waits(View *view, GError **error)
{
    static const Memo memo = {sizeof(Waits), compute_waits, clear_waits};
    return view_memo(view, &memo, error);
}
