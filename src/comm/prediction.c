#include "comm/prediction.h"

#include "comm/replay.h"
#include "comm/waits.h"
#include "trace/devices.h"

NetworkUse routine_network_use(const Routine *routine)
{
    static const char *const blocking[] = {
        "MPI_Wait",
        "MPI_Recv",
        "MPI_Mrecv",
        "MPI_Probe",
        "MPI_Mprobe",
        "MPI_Send",
        "MPI_Ssend",
        "MPI_Rsend",
        "MPI_Barrier",
        "MPI_Bcast",
        "MPI_Reduce",
        "MPI_Allreduce",
        "MPI_Allgather",
        "MPI_Alltoall",
        "MPI_Gather",
        "MPI_Scatter",
        "MPI_Scan",
        "MPI_Exscan",
        "MPI_Neighbor_",
        "MPI_Win_",
        "MPI_Comm_split",
        "MPI_Comm_dup",
        "MPI_Comm_create",
        "MPI_Comm_spawn",
        "MPI_Comm_accept",
        "MPI_Comm_connect",
        "MPI_Intercomm_",
        "MPI_Cart_create",
        "MPI_Cart_sub",
        "MPI_Graph_create",
        "MPI_Dist_graph_create",
    };
    if (routine->work == WORK_GPU && device_activity(routine->role) == DEVICE_COMMUNICATES)
        return NETWORK_WAITS;
    if (!routine_communicates(routine) || routine_is_mpi(routine, "MPI_File_"))
        return NETWORK_NONE;
    for (size_t i = 0; i < G_N_ELEMENTS(blocking); i++)
        if (routine_is_mpi(routine, blocking[i]))
            return NETWORK_WAITS;
    return NETWORK_LOCAL;
}

Sum prediction_unjudged(const Prediction *prediction, const Profile *profile,
                        const Routines *routines)
{
    Sum ticks = 0;
    vec_each (routine, &profile->order)
        if (routine_network_use(&routines->all.at[*routine]) == NETWORK_WAITS)
            ticks += profile->routines.at[*routine].by_location.sum;
    return ticks - MIN(ticks, prediction->judged);
}

/*
 * What all predictions of a view share.
 *
 * A send whose receiver came in time does not show whether it would have waited for a late one. MPI
 * decides that by size, so the other sends tell.
 */

typedef struct {
    uint8_t use; /* a NetworkUse */
    bool sends_synchronously;
} RoutineTraits;

typedef struct {
    const CommModel *model;
    VEC(RoutineTraits) paths;
    uint64_t rendezvous; /* the bytes from which a send waits for its receiver */
} PredictionBasis;

typedef struct {
    const PredictionBasis *basis;
    Lock lock;
    uint64_t unbuffered; /* no send of this size or more has ended before its receive began */
    Table waited;        /* the sizes of the sends that have waited */
} SendSurvey;

/* The send that a point completes, if it has been received; or else NULL. */
static const SyncPoint *completed_send(const CommModel *model, const SyncPoint *point)
{
    const SyncPoint *send = point->kind == EV_MPI_SEND             ? point
                            : point->kind == EV_MPI_ISEND_COMPLETE ? comm_find(model, point->mate)
                                                                   : NULL;
    return send && send->partner.location != NO_REF ? send : NULL;
}

static bool sends_synchronously(const PredictionBasis *basis, PointRef done)
{
    return basis->paths.at[comm_path(basis->model, comm_post(basis->model, done))]
        .sends_synchronously;
}

/*
 * The ticks for which a point's call has waited for this receiver and for nobody else. `call` holds
 * the answer for the call's other points; it starts zeroed.
 */
static uint64_t wait_for_receiver(const CommModel *model, PointRef ref, PointRef receiver,
                                  CommCallWaits *call)
{
    const SyncPoint *points = comm_points(model, ref.location);
    if (comm_at(model, receiver)->enter <= points[ref.index].enter)
        return 0;
    if (ref.location != call->first.location || ref.index >= call->end) {
        while (ref.index && points_share_call(&points[ref.index - 1], &points[ref.index]))
            ref.index--;
        *call = comm_call_waits(model, ref);
    }
    const Wait *last = call->wait_count ? &call->waits[call->wait_count - 1] : NULL;
    return last && last->cause == CAUSE_LATE_RECEIVER && point_equal(last->source, receiver)
               ? last->to - last->from
               : 0;
}

static bool survey_sends(void *data, size_t location, GError **error)
{
    SendSurvey *survey = data;
    const CommModel *model = survey->basis->model;
    g_auto(Table) waited = {0};
    CommCallWaits call = {0};
    uint64_t unbuffered = 0;
    size_t visited = 0;
    for (PointRef ref = {(Ref)location, 0}; ref.index < comm_count(model, ref.location);
         ref.index++) {
        const SyncPoint *point = comm_at(model, ref), *send = completed_send(model, point);
        comm_pace(model, &visited);
        if (!send || send->bytes < unbuffered || sends_synchronously(survey->basis, ref))
            continue;
        Dependency on = comm_dependency(model, ref);
        if (!on.bond)
            unbuffered = send->bytes + 1;
        else if (wait_for_receiver(model, ref, on.source, &call))
            table_set(&waited, (Key){send->bytes, 0}, 1);
    }
    HOLD(&survey->lock);
    survey->unbuffered = MAX(survey->unbuffered, unbuffered);
    table_each (size, &waited)
        table_set(&survey->waited, size->key, 1);
    return job_continues(error);
}

static bool compute_basis(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    PredictionBasis *basis = result;
    const Routines *routines = view_routines(view, error);
    if (!routines || !(basis->model = view_comm(view, error)))
        return false;
    auto_vec VEC(RoutineTraits) traits = {0};
    vec_each (routine, &routines->all)
        vec_push(&traits,
                 {routine_network_use(routine),
                  routine_is_mpi(routine, "MPI_Ssend") || routine_is_mpi(routine, "MPI_Issend")});
    vec_each (path, &basis->model->paths.all)
        vec_push(&basis->paths, traits.at[path->routine]);
    SendSurvey survey = {.basis = basis};
    bool ok = pool_for("sends", basis->model->locations.count, survey_sends, &survey, error);
    basis->rendezvous = UINT64_MAX;
    table_each (size, &survey.waited)
        if (size->key.a >= survey.unbuffered)
            basis->rendezvous = MIN(basis->rendezvous, size->key.a);
    table_clear(&survey.waited);
    return ok;
}

static void clear_basis(void *basis)
{
    vec_free(&((PredictionBasis *)basis)->paths);
}

/* The replay. */

typedef struct {
    StretchList work;
    size_t begun;       /* for work_clock */
    uint64_t then, now; /* the end of its latest call, as recorded and as predicted */
    TickSpan span;      /* as recorded */
    unsigned passed;    /* how many of that span's two times */

    /* Of the call whose points are being completed. */
    uint32_t first;
    uint64_t came, released; /* when the last that it depends on came, and now comes */
    bool is_unjudged, was_idle;
    CommCallWaits waits; /* for wait_for_receiver */
} PredictedLocation;

typedef struct {
    Replay replay;
    const PredictionBasis *basis;
    const Scenario *scenario;
    Prediction *prediction;
    VEC(PredictedLocation) locations;
} Predictor;

/* A call in recorded times, each with its predicted one. Its waiting ends when it is ready. */
typedef struct {
    PredictedLocation *location;
    uint64_t enter, new_enter, ready, new_ready;
    bool is_instant;
} PredictedCall;

static uint64_t work_between(PredictedLocation *own, uint64_t from, uint64_t to)
{
    uint64_t start = work_clock(own->work, &own->begun, from);
    return work_clock(own->work, &own->begun, to) - start;
}

/* For a time before the location's next call. Calls that overlap make it lie in the last. */
static uint64_t time_of_work(PredictedLocation *own, uint64_t time)
{
    return time < own->then ? own->now - MIN(own->then - time, own->now)
                            : own->now + work_between(own, own->then, time);
}

static uint64_t time_after_wait(const PredictedCall *call, uint64_t time)
{
    return call->new_ready + (call->is_instant || time <= call->ready
                                  ? 0
                                  : work_between(call->location, call->ready, time));
}

static uint64_t time_before_wait(const PredictedCall *call, uint64_t time)
{
    uint64_t ticks = call->is_instant ? 0 : work_between(call->location, call->enter, time);
    return MIN(call->new_enter + ticks, time_after_wait(call, time));
}

static uint64_t reach(void *data, PointRef ref, const SyncPoint *point)
{
    return time_of_work(&((Predictor *)data)->locations.at[ref.location], point->enter);
}

/* Gives the ends of the span their times, as far as they lie up to `end`. */
static void pass_span(Predictor *predictor, Ref location, const PredictedCall *call, uint64_t end)
{
    PredictedLocation *own = &predictor->locations.at[location];
    for (; own->passed < 2; own->passed++) {
        uint64_t time = own->passed ? own->span.to : own->span.from;
        /* A span's end belongs to what follows a call of no length, and its start does not. */
        if (time > end || (own->passed && time == end && call))
            return;
        TickSpan *span = &predictor->prediction->spans.at[location];
        *(own->passed ? &span->to : &span->from) =
            !call || time <= call->enter ? time_of_work(own, time)
            : time < call->ready         ? time_before_wait(call, time)
                                         : time_after_wait(call, time);
    }
}

/* Until now, a record that has come after its partner has that partner's new time + 1. */
static void place_records(const Predictor *predictor, PointRef last, const PredictedCall *call)
{
    const SyncPoint *points = comm_points(predictor->replay.model, last.location);
    uint64_t *records = predictor->prediction->points->records.at[last.location].at;
    uint64_t time = call->new_enter;
    bool has_waited = false;
    for (uint32_t i = call->location->first; i <= last.index; i++) {
        has_waited |= records[i] > 0;
        time = MAX(time, has_waited && points[i].time >= call->ready
                             ? time_after_wait(call, points[i].time)
                             : time_before_wait(call, points[i].time));
        time = records[i] = MAX(time, records[i] - (records[i] > 0));
    }
}

static void end_call(Predictor *predictor, PointRef ref, const SyncPoint *point, uint64_t end)
{
    PredictedLocation *own = &predictor->locations.at[ref.location];
    Prediction *prediction = predictor->prediction;
    NetworkUse use = point->flags & POINT_IN_CALL
                         ? predictor->basis->paths.at[comm_path(predictor->replay.model, ref)].use
                         : NETWORK_NONE;
    PredictedCall call = {own, .enter = own->was_idle ? own->then : MAX(point->enter, own->then)};
    call.new_enter = time_of_work(own, call.enter);
    call.ready = MAX(call.enter, own->came);
    call.new_ready = MAX(call.new_enter, own->released);
    if (own->is_unjudged) {
        uint64_t waited = call.ready - call.enter;
        call.new_ready = MAX(call.new_enter, own->released - MIN(waited, own->released));
        call.ready = call.enter;
    } else {
        call.is_instant = use != NETWORK_NONE && predictor->scenario->ideal_network;
        uint64_t from = MAX(call.enter, own->span.from), to = MIN(end, own->span.to);
        prediction->judged += use == NETWORK_WAITS && to > from ? to - from : 0;
    }
    pass_span(predictor, ref.location, &call, end);
    uint64_t leave = MAX(time_after_wait(&call, end), own->released);
    if (prediction->points) {
        place_records(predictor, ref, &call);
        prediction->points->leaves.at[ref.location].at[ref.index] = leave;
    }
    own->then = end;
    own->now = leave;
    own->first = ref.index + 1;
    own->came = own->released = 0;
    own->is_unjudged = own->was_idle = false;
}

/* A partner that came during a call may have done so by chance. Would it hold the call back? */
static bool is_binding(Predictor *predictor, PointRef ref, const SyncPoint *point,
                       const Dependency *on, uint64_t came)
{
    const PredictionBasis *basis = predictor->basis;
    if (on->bond != BOND_OBSERVED || on->group)
        return true;
    if (on->cause == CAUSE_LATE_RECEIVER)
        return completed_send(basis->model, point)->bytes >= basis->rendezvous ||
               sends_synchronously(basis, ref) ||
               wait_for_receiver(basis->model, ref, on->source,
                                 &predictor->locations.at[ref.location].waits) > point->leave - came;
    if (on->cause == CAUSE_LATE_ROOT)
        return came > point->enter && came - point->enter > point->leave - came;
    return came > point->enter || !point_ends_collective(point);
}

/* Is what came last outside the places that the replay waits for? See link_instance. */
static bool is_held_by_own_group(const Dependency *on, const SyncPoint *source)
{
    return on->group && (source->member.place < on->first || source->member.place >= on->end);
}

static void take_dependency(Predictor *predictor, PointRef ref, const SyncPoint *point,
                            const Dependency *on, uint64_t released, uint64_t end)
{
    PredictedLocation *own = &predictor->locations.at[ref.location];
    const SyncPoint *source = comm_at(predictor->replay.model, on->source);
    const uint8_t *unsynced = predictor->scenario->unsynced;
    if (source->enter > end || (on->bond == BOND_ORDERS_CLOCKS && source->time > point->time)) {
        own->is_unjudged = true;
        return;
    }
    if (unsynced && on->cause != CAUSE_NONE && unsynced[comm_path(predictor->replay.model, ref)]) {
        own->came = MAX(own->came, source->enter);
        return;
    }
    if (!is_binding(predictor, ref, point, on, source->enter))
        return;
    own->came = MAX(own->came, source->enter);
    own->released = MAX(own->released, released);
    own->is_unjudged |= is_held_by_own_group(on, source);
    /* A thread that is started, or called into a team, has had nothing to do before. */
    own->was_idle |= point->kind == EV_THREAD_BEGIN ||
                     (point->kind == POINT_COLLECTIVE_END && point->mode == COLLECTIVE_FORK);
    if (predictor->prediction->points && point->kind != EV_MPI_SEND && source->enter <= point->time)
        predictor->prediction->points->records.at[ref.location].at[ref.index] = released + 1;
}

static bool complete(void *data, PointRef ref, const SyncPoint *point, const Dependency *on,
                     uint64_t released, GError **error G_GNUC_UNUSED)
{
    Predictor *predictor = data;
    const CommModel *model = predictor->replay.model;
    PredictedLocation *own = &predictor->locations.at[ref.location];
    const uint8_t *unsynced = predictor->scenario->unsynced;
    uint64_t end;
    bool is_last = point_ends_call(
        point, comm_points(model, ref.location) + comm_count(model, ref.location) - 1, &end);
    if (predictor->prediction->cycles != predictor->replay.broken_cycles) {
        predictor->prediction->cycles = predictor->replay.broken_cycles;
        own->is_unjudged = true;
    } else if (on->bond) {
        take_dependency(predictor, ref, point, on, released, is_last ? end : point->leave);
    } else if (point->kind == POINT_BLOCKED && unsynced && unsynced[comm_path(model, ref)]) {
        own->came = end;
    }
    if (!on->bond || point_ends_collective(point))
        own->is_unjudged |= point->flags & POINT_IN_CALL && !comm_is_judged(model, ref);
    if (is_last)
        end_call(predictor, ref, point, MAX(end, own->came));
    return true;
}

static void prepare_points(const CommModel *model, PointTimes *times)
{
    vec_pad(&times->records, model->locations.count);
    vec_pad(&times->leaves, model->locations.count);
    for (Ref location = 0; location < model->locations.count; location++) {
        vec_pad(&times->records.at[location], comm_count(model, location));
        vec_pad(&times->leaves.at[location], comm_count(model, location));
    }
}

bool predict(View *view, const Scenario *scenario, Prediction *prediction, GError **error)
{
    static const Memo memo = {sizeof(PredictionBasis), compute_basis, clear_basis};
    const PredictionBasis *basis = view_memo(view, &memo, error);
    if (!basis)
        return false;
    const CommModel *model = basis->model;
    Predictor predictor = {{model, view_layout(view), BOND_OBSERVED, .by_call = true,
                            .data = &predictor, .reach = reach, .complete = complete},
                           basis,
                           scenario,
                           .prediction = prediction};
    vec_pad(&prediction->spans, model->locations.count);
    for (Ref location = 0; location < model->locations.count; location++)
        vec_push(&predictor.locations,
                 {stretches_of(scenario->work, location), .span = prediction->spans.at[location]});
    if (prediction->points)
        prepare_points(model, prediction->points);
    bool ok = replay_run(&predictor.replay, error);
    for (Ref location = 0; location < model->locations.count; location++) {
        pass_span(&predictor, location, NULL, UINT64_MAX);
        if (prediction->points) {
            vec_push(&prediction->points->enters, predictor.replay.times.at[location]);
            predictor.replay.times.at[location] = (Words){0};
        }
    }
    replay_clear(&predictor.replay);
    vec_free(&predictor.locations);
    return ok;
}

void prediction_clear(Prediction *prediction)
{
    vec_free(&prediction->spans);
}

void point_times_clear(PointTimes *times)
{
    vec_each (words, &times->records)
        vec_free(words);
    vec_each (words, &times->enters)
        vec_free(words);
    vec_each (words, &times->leaves)
        vec_free(words);
    vec_free(&times->records);
    vec_free(&times->enters);
    vec_free(&times->leaves);
}
