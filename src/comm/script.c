#include "comm/script.h"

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
    if (routine->is_wait_call)
        return routine->work == WORK_MPI &&
                       !g_str_equal(routine->name, wait_causes[CAUSE_FINALIZE].name)
                   ? NETWORK_WAITS
                   : NETWORK_NONE;
    if (routine->work == WORK_GPU && device_activity(routine->role) == ACTIVITY_COMMUNICATION)
        return NETWORK_WAITS;
    if (!routine_communicates(routine) || routine_is_mpi(routine, "MPI_File_"))
        return NETWORK_NONE;
    for (size_t i = 0; i < G_N_ELEMENTS(blocking); i++)
        if (routine_is_mpi(routine, blocking[i]))
            return NETWORK_WAITS;
    return NETWORK_LOCAL;
}

/*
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
} ScriptBasis;

typedef struct {
    const ScriptBasis *basis;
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

static bool sends_synchronously(const ScriptBasis *basis, PointRef done)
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
        comm_call_waits(model, ref, call);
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
    uint64_t unbuffered = 0, fetch_until = 0;
    for (PointRef ref = {(Ref)location, 0}; ref.index < comm_count(model, ref.location);
         ref.index++) {
        const SyncPoint *point = comm_at(model, ref), *send = completed_send(model, point);
        /* Where sends are buffered, few need a look at their receivers. */
        if (ref.index < fetch_until)
            comm_prefetch_partner(model, ref);
        if (!send || send->bytes < unbuffered || sends_synchronously(survey->basis, ref))
            continue;
        fetch_until = ref.index + POINTS_FETCHED_TOGETHER;
        Dependency on = comm_dependency(model, ref);
        if (!on.certainty)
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

static bool find_basis(ScriptBasis *basis, View *view, GError **error)
{
    const Routines *routines = view_routines(view, error);
    if (!routines || !(basis->model = view_comm(view, error)))
        return false;
    auto_vec VEC(RoutineTraits) traits = {0};
    vec_reserve(&traits, routines->all.count);
    vec_each (routine, &routines->all)
        vec_push(&traits,
                 {routine_network_use(routine),
                  routine_is_mpi(routine, "MPI_Ssend") || routine_is_mpi(routine, "MPI_Issend")});
    vec_each (path, &basis->model->paths.all)
        vec_push(&basis->paths, traits.at[path->routine]);
    SendSurvey survey = {.basis = basis};
    bool ok = pool_for_runs("sends", basis->model->locations.count, survey_sends, &survey, error);
    basis->rendezvous = UINT64_MAX;
    table_each (size, &survey.waited)
        if (size->key.a >= survey.unbuffered)
            basis->rendezvous = MIN(basis->rendezvous, size->key.a);
    table_clear(&survey.waited);
    return ok;
}

/* Writing. To the replay, the number of a time stands for that time. */

typedef struct {
    /* Of the call whose points are being completed; see CallLine. */
    uint64_t enter, source, came;
    unsigned flags;
    CommCallWaits waits; /* for wait_for_receiver */
} ScriptedLocation;

typedef struct {
    Replay replay;
    const ScriptBasis *basis;
    VEC(ScriptedLocation) locations;
    ReplayScript *script;
    size_t calls;
} ScriptWriter;

static uint64_t reach(void *data, PointRef ref, const SyncPoint *point G_GNUC_UNUSED)
{
    return ((ScriptWriter *)data)->locations.at[ref.location].enter;
}

static uint64_t join(void *data, uint64_t a, uint64_t b)
{
    ScriptWriter *writer = data;
    if (!a || !b || a == b)
        return MAX(a, b);
    *(JoinLine *)vec_extend(&writer->script->lines.tail, sizeof(JoinLine)) =
        (JoinLine){{a, LINE_JOINS, NETWORK_NONE}, b};
    return writer->script->times++;
}

/* A partner that came during a call may have done so by chance. Would it hold the call back? */
static bool is_binding(ScriptWriter *writer, PointRef ref, const SyncPoint *point,
                       const Dependency *on, uint64_t came)
{
    const ScriptBasis *basis = writer->basis;
    if (on->certainty != DEPENDENCY_OBSERVED || on->group)
        return true;
    if (on->cause == CAUSE_LATE_RECEIVER)
        return completed_send(basis->model, point)->bytes >= basis->rendezvous ||
               sends_synchronously(basis, ref) ||
               wait_for_receiver(basis->model, ref, on->source,
                                 &writer->locations.at[ref.location].waits) > point->leave - came;
    if (on->cause == CAUSE_LATE_ROOT)
        return came > point->enter && came - point->enter > point->leave - came;
    return came > point->enter || !point_ends_collective(point);
}

/* Is what came last outside the places that the replay waits for? See link_instance. */
static bool is_held_by_own_group(const Dependency *on, const SyncPoint *source)
{
    return on->group && (source->member.place < on->first || source->member.place >= on->end);
}

static void take_dependency(ScriptWriter *writer, PointRef ref, const SyncPoint *point,
                            const Dependency *on, uint64_t released, uint64_t end)
{
    ScriptedLocation *own = &writer->locations.at[ref.location];
    const SyncPoint *source = comm_at(writer->replay.model, on->source);
    if (source->enter > end ||
        (on->certainty == DEPENDENCY_ORDERS_CLOCKS && source->time > point->time)) {
        own->flags |= LINE_UNJUDGED;
        return;
    }
    if (!is_binding(writer, ref, point, on, source->enter))
        return;
    bool is_started = point->kind == EV_THREAD_BEGIN ||
                      (point->kind == POINT_COLLECTIVE_END && point->mode == COLLECTIVE_FORK);
    own->came = MAX(own->came, source->enter);
    own->source = join(writer, own->source, released);
    own->flags |= (is_held_by_own_group(on, source) ? LINE_UNJUDGED : 0) |
                  (is_started ? LINE_IDLE : 0) | (on->cause ? 0 : LINE_ORDERED);
}

static bool complete(void *data, PointRef ref, const SyncPoint *point, const Dependency *on,
                     uint64_t released, GError **error)
{
    enum { CALLS_BETWEEN_FLUSHES = 1024 };
    ScriptWriter *writer = data;
    const CommModel *model = writer->replay.model;
    const SyncPoint *last = comm_points(model, ref.location) + comm_count(model, ref.location) - 1;
    ScriptedLocation *own = &writer->locations.at[ref.location];
    uint64_t end;
    bool ends_call = point_ends_call(point, last, &end);
    if (writer->script->cycles != writer->replay.broken_cycles) {
        writer->script->cycles = writer->replay.broken_cycles;
        own->flags |= LINE_UNJUDGED;
    } else if (on->certainty) {
        take_dependency(writer, ref, point, on, released, ends_call ? end : point->leave);
    } else if (point->kind == POINT_BLOCKED) {
        own->flags |= LINE_BLOCKED;
    }
    if ((!on->certainty || point_ends_collective(point)) && point->flags & POINT_IN_CALL &&
        !comm_is_judged(model, ref))
        own->flags |= LINE_UNJUDGED;
    if (!ends_call)
        return true;
    uint32_t path = comm_path(model, ref);
    NetworkUse use = point->flags & POINT_IN_CALL ? writer->basis->paths.at[path].use : 0;
    *(CallLine *)vec_extend(&writer->script->lines.tail, sizeof(CallLine)) =
        (CallLine){{own->source, own->flags, use},     ref.location, path, MIN(own->came, end), end,
                   point < last ? point[1].enter : end};
    own->source = own->came = own->flags = 0;
    own->enter = writer->script->times++;
    return ++writer->calls % CALLS_BETWEEN_FLUSHES || spill_flush(&writer->script->lines, 0, error);
}

static bool write_script(View *view, const Memo *memo G_GNUC_UNUSED, void *result, GError **error)
{
    ReplayScript *script = result;
    ScriptBasis basis = {0};
    bool ok = find_basis(&basis, view, error);
    ScriptWriter writer = {{basis.model, view_layout(view), DEPENDENCY_OBSERVED, .by_call = true,
                            .data = &writer, .reach = reach, .complete = complete, .join = join},
                           &basis,
                           .script = script};
    for (script->times = 1; script->times <= view_location_count(view); script->times++)
        vec_push(&writer.locations, {.enter = script->times});
    ok = ok && replay_run(&writer.replay, error) && spill_finish(&script->lines, error);
    replay_clear(&writer.replay);
    vec_free(&writer.locations);
    vec_free(&basis.paths);
    return ok;
}

static void clear_script(void *script)
{
    spill_clear(&((ReplayScript *)script)->lines);
}

const ReplayScript *view_script(View *view, GError **error)
{
    static const Memo memo = {sizeof(ReplayScript), write_script, clear_script};
    return view_memo(view, &memo, error);
}

typedef struct {
    View *view;
    OnceFunc *other;
    void *data;
} ScriptAndOther;

static bool write_or_run_other(void *data, size_t task, GError **error)
{
    const ScriptAndOther *both = data;
    return task ? both->other(both->data, error) : view_script(both->view, error) != NULL;
}

bool script_write_beside(View *view, OnceFunc *other, void *data, GError **error)
{
    return pool_for(NULL, 2, write_or_run_other, &(ScriptAndOther){view, other, data}, error);
}
