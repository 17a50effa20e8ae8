/* Listing the synchronization points of one location, each with the call that it lies in. */
#include "comm/build.h"
#include "comm/call_class.h"
#include "comm/dependency.h"

#include <otf2/otf2.h>

/* A record may lie so many calls deep in the MPI call that it belongs to. */
enum { DEEPEST_IN_CALL = 4 };

typedef struct {
    PathFrame frame;
    uint32_t first_point; /* + 1, once it has one */
    bool watched;         /* its end, or each moment of it, is of interest */
    uint64_t enter;
} CommCall;

typedef struct {
    CommState *state;
    const AnalysisInput *input;
    const uint8_t *classes; /* by region slot */
} PointRecorder;

static CallClass class_of(const PointRecorder *recorder, const CommCall *call)
{
    return call->frame.slot == NO_SLOT ? CALL_PLAIN : recorder->classes[call->frame.slot];
}

static WaitCause cause_of(CallClass class)
{
    static const WaitCause causes[] = {CAUSE_THREAD_BARRIER, CAUSE_LOCK,     CAUSE_CRITICAL,
                                       CAUSE_CONDITION,      CAUSE_TASKWAIT, CAUSE_JOIN};
    return class >= CALL_BARRIER ? causes[class - CALL_BARRIER] : CAUSE_NONE;
}

/* In a loop, the same few calls are made from the same callers. */
static inline uint32_t find_path(const PointRecorder *recorder, CommCall *call)
{
    if (call->frame.path)
        return call->frame.path - 1;
    CommState *state = recorder->state;
    RecentPath *recent = &state->recent[call->frame.slot % G_N_ELEMENTS(state->recent)];
    if (UNLIKELY(!recent->caller || recent->caller != call[-1].frame.path ||
                 recent->call.slot != call->frame.slot)) {
        call_paths_of_frame(&state->own.paths, recorder->input->routines, &call->frame,
                            sizeof *call);
        *recent = (RecentPath){call->frame, call[-1].frame.path};
    }
    call->frame.path = recent->call.path;
    return call->frame.path - 1;
}

static uint32_t point_count(const CommState *state)
{
    return (uint32_t)(spill_size(&state->location.points) / sizeof(SyncPoint));
}

/* A point of no length, for the caller to complete. */
static inline SyncPoint *add_point(const PointRecorder *recorder, CommCall *call,
                                   const CallTransition *move, unsigned kind)
{
    const AnalysisInput *input = recorder->input;
    uint32_t path = find_path(recorder, call);
    uint64_t ordinal = input->first + (move->event ? (size_t)(move->event - input->batch->events.at)
                                                   : input->records->events.count);
    SyncPoint *point =
        (SyncPoint *)vec_extend(&recorder->state->location.points.tail, sizeof(SyncPoint));

    *point = (SyncPoint){move->time,   move->time,   move->time,      .ordinal = ordinal,
                         .kind = kind, .path = path, .object = NO_REF};
    return point;
}

/* A point that spans the blocking call around it, whose end is filled in later. */
static inline SyncPoint *add_in_call(const PointRecorder *recorder, const CallTransition *move,
                                     unsigned kind, CallClass *class)
{
    CommState *state = recorder->state;
    CommCall *call = move->top;
    for (int depth = 0;
         call->frame.slot != NO_SLOT && !class_of(recorder, call) && depth < DEEPEST_IN_CALL;
         depth++)
        call--;
    *class = class_of(recorder, call);
    if (*class == CALL_PLAIN || *class >= CALL_BARRIER)
        return add_point(recorder, move->top, move, kind);
    if (!call->first_point) {
        state->first_open = state->open_calls++ ? state->first_open : point_count(state);
        call->first_point = point_count(state) + 1;
        call->watched = true;
    }
    SyncPoint *point = add_point(recorder, call, move, kind);
    point->enter = call->enter;
    point->leave = UINT64_MAX;
    point->flags = POINT_IN_CALL;
    return point;
}

static void end_call(CommState *state, CommCall *call, uint64_t time)
{
    Spill *spill = &state->location.points;
    SyncPoint *points = (SyncPoint *)spill->tail.at;
    for (size_t i = call->first_point - 1 - spill->stored / sizeof *points;
         i < spill->tail.count / sizeof *points; i++)
        points[i].leave = MIN(points[i].leave, time);
    call->first_point = 0;
    state->open_calls--;
}

/* A point for the time that a thread has waited until now. */
static SyncPoint *add_blocked(const PointRecorder *recorder, const CallTransition *move,
                              unsigned kind)
{
    SyncPoint *point = add_point(recorder, move->top, move, kind);
    point->mode = cause_of(class_of(recorder, move->top));
    point->flags = point->mode != CAUSE_NONE ? POINT_IN_CALL : 0;
    point->enter -= recorder->state->blocked;
    recorder->state->blocked = 0;
    return point;
}

/* Makes the last point the begin of a collective, and adds its end. */
static SyncPoint *add_collective_end(CommState *state, Key channel, unsigned operation)
{
    SyncPoint *end = (SyncPoint *)vec_extend(&state->location.points.tail, sizeof *end);
    *end = end[-1];
    end->kind = POINT_COLLECTIVE_END;
    end->mode = operation;
    end->object = (Ref)channel.a;
    end->record.tag = (uint32_t)channel.b;
    return end;
}

static void describe_collective(CommState *state, SyncPoint *end, const OperationRecord *record,
                                CallClass class)
{
    bool on_window = end->kind == EV_RMA_COLLECTIVE_END;
    state->has_sizes |= record->bytes || record->received;
    end->bytes = record->bytes ? record->bytes : record->received;
    end->flags |= (record->bytes ? POINT_SENDS : 0) | (record->received ? POINT_RECEIVES : 0);
    if (record->peer == OTF2_COLLECTIVE_ROOT_SELF)
        end->flags |= POINT_IS_ROOT;
    if (record->peer == OTF2_COLLECTIVE_ROOT_THIS_GROUP ||
        (on_window && !(record->tag & OTF2_RMA_SYNC_LEVEL_PROCESS)))
        end->flags |= POINT_TAKES_NO_PART;
    if (class == CALL_INIT || class == CALL_FINALIZE)
        end->mode = class == CALL_INIT ? COLLECTIVE_INIT : COLLECTIVE_FINALIZE;
    else if (class == CALL_NEIGHBORS)
        end->mode = COLLECTIVE_NEIGHBORS;
    else if (on_window && end->mode == OTF2_COLLECTIVE_OP_BARRIER)
        end->mode = COLLECTIVE_FENCE;
}

/* In MPI, a collective lacks its root only where that rank has been left out of the trace. */
static void describe_rootless(SyncPoint *end, const Routine *routine)
{
    if (routine_is_mpi(routine, "MPI_") || end->kind == EV_RMA_COLLECTIVE_END)
        return;
    if (end->mode == OTF2_COLLECTIVE_OP_BCAST || end->mode == OTF2_COLLECTIVE_OP_SCATTER)
        end->mode = COLLECTIVE_FROM_ANY;
    else if (end->mode == OTF2_COLLECTIVE_OP_REDUCE || end->mode == OTF2_COLLECTIVE_OP_GATHER)
        end->mode = COLLECTIVE_TO_ANY;
}

static __attribute__((flatten)) void record_operation(const PointRecorder *recorder,
                                                      const CallTransition *move)
{
    OperationRecord record = operation_record(recorder->input->batch, move->event, 0, 0);
    CallClass class;
    SyncPoint *point = add_in_call(recorder, move, move->event->kind, &class);
    point->bytes = record.bytes;
    point->mode = record.mode;
    point->object = record.object;
    point->record.id = record.id;
    point->record.peer = record.peer;
    point->record.tag = record.tag;
    if (point_ends_collective(point))
        describe_collective(recorder->state, point, &record, class);
    if (point_ends_collective(point) && record.peer == OTF2_UNDEFINED_UINT32)
        describe_rootless(
            point, routine_at(recorder->input->routines, ((CommCall *)move->top)->frame.slot));
}

static void record_epoch(const PointRecorder *recorder, const CallTransition *move,
                         const uint64_t *fields)
{
    enum { SYNC_WINDOW = 1, SYNC_GROUP };
    const Layout *layout = view_layout(recorder->input->view);
    const Def *group = defs_find(layout->defs, SPACE_GROUP, fields[SYNC_GROUP]);
    CallClass class = class_of(recorder, move->top);
    if (!group || group->words[GROUP_TYPE] != OTF2_GROUP_TYPE_COMM_GROUP ||
        class < CALL_EPOCH_POST || class > CALL_EPOCH_WAIT)
        return;
    bool waits = class == CALL_EPOCH_START || class == CALL_EPOCH_WAIT;
    for (size_t place = 0; place < group->count - GROUP_MEMBERS; place++) {
        SyncPoint *point =
            add_in_call(recorder, move, waits ? POINT_EPOCH_WAIT : POINT_EPOCH_SIGNAL, &class);
        point->mode = class <= CALL_EPOCH_START ? CAUSE_LATE_POST : CAUSE_EARLY_WAIT;
        point->object = layout_member(layout, group, place);
        point->record.id = fields[SYNC_WINDOW];
    }
}

static void record_window_lock(const PointRecorder *recorder, const CallTransition *move,
                               const uint64_t *fields)
{
    enum { LOCK_TYPE = 3 };
    CallClass class;
    SyncPoint *point = add_in_call(recorder, move, move->event->kind, &class);
    point->mode = CAUSE_WINDOW_LOCK;
    point->record.id = fields[TRANSFER_WINDOW];
    point->record.peer = (uint32_t)fields[TRANSFER_REMOTE];
    point->record.tag =
        move->event->kind != EV_RMA_RELEASE_LOCK && fields[LOCK_TYPE] == OTF2_LOCK_SHARED;
}

/* `id` names the lock or thread, and `order` counts the acquisitions of a lock. */
static void record_handoff(const PointRecorder *recorder, const CallTransition *move, uint64_t id,
                           uint64_t owner, uint64_t order)
{
    EventKind kind = move->event->kind;
    bool waits =
        kind == EV_THREAD_ACQUIRE_LOCK || kind == EV_OMP_ACQUIRE_LOCK || kind == EV_THREAD_WAIT;
    SyncPoint *point =
        waits ? add_blocked(recorder, move, kind) : add_point(recorder, move->top, move, kind);
    point->record.id = id;
    point->record.peer = (uint32_t)owner;
    point->record.tag = (uint32_t)order;
    if (waits && class_of(recorder, move->top) >= CALL_BARRIER)
        ((CommCall *)move->top)->watched = false;
    recorder->state->location.has_handoffs |= kind == EV_THREAD_WAIT;
    /* Where no call shows a join, the thread has waited since its last record. */
    if (kind == EV_THREAD_WAIT && !point->flags && !recorder->state->open_calls) {
        point->enter -= move->ticks;
        point->mode = CAUSE_JOIN;
        point->flags = POINT_IN_CALL;
    }
}

static void record_team(const PointRecorder *recorder, const CallTransition *move)
{
    CommState *state = recorder->state;
    EventKind kind = move->event->kind;
    if (event_shapes_team(move->event)) {
        bool is_master = state->own.is_forking;
        uint32_t path = location_paths_follow_team(&state->own, recorder->input, move->event,
                                                   find_path(recorder, move->top));
        if (path != NO_REF)
            stack_root(&state->stack, CommCall)->frame.path = path + 1;
        if (kind == EV_THREAD_FORK)
            return;
        Ref team = (Ref)event_fields(recorder->input->batch, move->event)[0];
        vec_push(&state->teams, 2 * team + is_master);
        SyncPoint *begin = add_point(recorder, move->top, move, POINT_COLLECTIVE_BEGIN);
        begin->enter = is_master ? state->own.fork_time : move->time;
        add_collective_end(state, (Key){team, ON_TEAM_FORK}, COLLECTIVE_FORK)->flags |=
            is_master ? POINT_IS_ROOT : 0;
        return;
    }
    /* A master is done with its team when it has joined it. */
    Ref ended = state->ended_team;
    if (kind == EV_THREAD_TEAM_END)
        ended = state->teams.count ? state->teams.at[--state->teams.count] + 1 : 0;
    state->ended_team = kind == EV_THREAD_TEAM_END && ended % 2 == 0 ? ended : 0;
    if (!ended || state->ended_team)
        return;
    add_point(recorder, move->top, move, POINT_COLLECTIVE_BEGIN);
    add_collective_end(state, (Key){(ended - 1) / 2, ON_TEAM_JOIN}, COLLECTIVE_JOIN)->flags |=
        kind == EV_THREAD_JOIN ? POINT_IS_ROOT : 0;
}

static void record_event(const PointRecorder *recorder, const CallTransition *move)
{
    const uint64_t *fields = event_fields(recorder->input->batch, move->event);
    switch (move->event->kind) {
    case EV_RMA_GROUP_SYNC:
        record_epoch(recorder, move, fields);
        break;
    case EV_RMA_REQUEST_LOCK:
    case EV_RMA_ACQUIRE_LOCK:
    case EV_RMA_RELEASE_LOCK:
        record_window_lock(recorder, move, fields);
        break;
    case EV_OMP_ACQUIRE_LOCK:
    case EV_OMP_RELEASE_LOCK:
        record_handoff(recorder, move, fields[0], OTF2_PARADIGM_OPENMP, fields[1]);
        break;
    case EV_THREAD_ACQUIRE_LOCK:
    case EV_THREAD_RELEASE_LOCK:
        record_handoff(recorder, move, fields[1], fields[0], fields[2]);
        break;
    case EV_THREAD_CREATE:
    case EV_THREAD_BEGIN:
    case EV_THREAD_END:
    case EV_THREAD_WAIT:
        record_handoff(recorder, move, fields[1], fields[0], 0);
        break;
    case EV_THREAD_FORK:
    case EV_THREAD_TEAM_BEGIN:
    case EV_THREAD_TEAM_END:
    case EV_THREAD_JOIN:
        record_team(recorder, move);
        break;
    default:
        record_operation(recorder, move);
    }
}

/* What a call that has had no record stands for. */
static void record_bare_call(const PointRecorder *recorder, const CallTransition *move,
                             CallClass class)
{
    CommState *state = recorder->state;
    const Routine *routine = routine_at(recorder->input->routines, move->slot);
    if (class == CALL_PROBE || class == CALL_MATCHED_RECEIVE) {
        state->location.unrecorded_receives += class == CALL_MATCHED_RECEIVE;
        add_in_call(recorder, move, class == CALL_PROBE ? POINT_PROBE : POINT_MATCHED_RECEIVE,
                    &class);
    } else if (class == CALL_FINALIZE || routine_is_mpi(routine, "MPI_Neighbor_")) {
        add_in_call(recorder, move, POINT_COLLECTIVE_BEGIN, &class);
        add_collective_end(state, (Key){class, ON_ROUTINE},
                           class == CALL_FINALIZE ? COLLECTIVE_FINALIZE : COLLECTIVE_NEIGHBORS);
    }
}

/* A thread waits while the call is its innermost, and not while it runs a task in it. */
static void follow_thread_call(const PointRecorder *recorder, const CallTransition *move,
                               CallClass class)
{
    CommState *state = recorder->state;
    if ((const uint8_t *)move->top >= state->stack.frames.at + state->stack.base)
        state->blocked += move->ticks;
    if (class == CALL_BARRIER && move->direction < 0 && move->cause == CALL_RECORDED &&
        state->teams.count) {
        add_blocked(recorder, move, POINT_COLLECTIVE_BEGIN);
        uint32_t tag = ON_TEAM_BARRIER + routine_of(recorder->input->routines, move->slot);
        add_collective_end(state, (Key){*vec_last(&state->teams) / 2, tag},
                           COLLECTIVE_THREAD_BARRIER);
    } else if (state->blocked &&
               (move->direction || (move->event && event_switches_task(move->event)))) {
        add_blocked(recorder, move, POINT_BLOCKED);
    }
}

static const bool makes_point[EV_LIMIT] = {
    [EV_MPI_SEND... EV_MPI_IRECV] = true,
    [EV_MPI_REQUEST_CANCELLED... EV_MPI_COLLECTIVE_END] = true,
    [EV_OMP_ACQUIRE_LOCK... EV_OMP_RELEASE_LOCK] = true,
    [EV_RMA_COLLECTIVE_BEGIN... EV_RMA_ACQUIRE_LOCK] = true,
    [EV_RMA_RELEASE_LOCK] = true,
    [EV_RMA_PUT... EV_RMA_OP_COMPLETE_NON_BLOCKING] = true,
    [EV_THREAD_FORK... EV_THREAD_RELEASE_LOCK] = true,
    [EV_THREAD_CREATE... EV_THREAD_END] = true,
    [EV_IO_CREATE_HANDLE] = true,
    [EV_IO_SEEK] = true,
    [EV_IO_OPERATION_BEGIN] = true,
    [EV_IO_OPERATION_COMPLETE... EV_IO_OPERATION_CANCELLED] = true,
    [EV_NON_BLOCKING_COLLECTIVE_REQUEST... EV_NON_BLOCKING_COLLECTIVE_COMPLETE] = true,
};

static void follow_closely(const PointRecorder *recorder, const CallTransition *move)
{
    CommCall *top = move->top;
    CallClass class = class_of(recorder, top);
    if (move->cause == CALL_ABANDONED)
        return;
    if (class >= CALL_BARRIER && top->watched)
        follow_thread_call(recorder, move, class);
    if (move->cause == CALL_RECORDED && makes_point[move->event->kind])
        record_event(recorder, move);
    if (move->direction >= 0 || class >= CALL_BARRIER)
        return;
    recorder->state->location.freed_requests += class == CALL_REQUEST_FREE;
    if (!top->first_point && class >= CALL_PROBE && move->cause == CALL_RECORDED)
        record_bare_call(recorder, move, class);
    if (top->first_point)
        end_call(recorder->state, top, move->time);
}

/* The walker has set its slot. */
INLINED void begin_call(CommCall *call, uint64_t time, CallClass class)
{
    call->frame.path = call->first_point = 0;
    call->enter = time;
    call->watched = class >= CALL_PROBE;
}

INLINED void follow(void *data, CallTransition move)
{
    const PointRecorder *recorder = data;
    CommCall *top = move.top;
    if (move.cause != CALL_RECORDED || UNLIKELY(top->watched | makes_point[move.event->kind])) {
        CallTransition copy = move;
        follow_closely(recorder, &copy);
    }
    if (move.cause == CALL_RECORDED || move.cause == CALL_RESUMED)
        begin_call(&top[1], move.time, recorder->classes[move.slot]);
}

/* A point knows its record by the ordinal in the view, which unwinding has shifted. */
static void restore_ordinals(CommState *state, const AnalysisInput *input, size_t first)
{
    const Bytes *tail = &state->location.points.tail;
    size_t record = 0;
    for (SyncPoint *point = (SyncPoint *)(tail->at + first);
         (uint8_t *)point < tail->at + tail->count; point++) {
        while (point->kind < EV_LIMIT && input->records->events.at[record].kind != point->kind)
            record++;
        point->ordinal = input->first + record;
        record += point->kind < EV_LIMIT;
    }
}

bool comm_record(void *data, const AnalysisInput *input, GError **error)
{
    CommState *state = data;
    Spill *points = &state->location.points;
    Bytes *classes = input->scratch;
    for (uint32_t slot = (uint32_t)classes->count; slot < input->routines->of_slot.count; slot++)
        vec_push(classes, routine_call_class(routine_at(input->routines, slot)));
    call_paths_begin(&state->own.paths);
    CommCall *root = stack_root(&state->stack, CommCall);
    root->frame.path = MAX(root->frame.path, ROOT_PATH + 1);

    if (!device_log_feed(&state->devices, state, input, error))
        return false;
    const PointRecorder recorder = {state, input, classes->at};
    size_t before = points->tail.count;
    walk_calls(&state->stack, CommCall, input->batch, follow, (void *)&recorder);
    if (input->batch != input->records && points->tail.count > before)
        restore_ordinals(state, input, before);
    if (spill_size(points) / sizeof(SyncPoint) > G_MAXINT32)
        return fail(error, ERROR_DAMAGED,
                    "a location has more records of communication than the limit of %d",
                    G_MAXINT32);
    if (!input->is_last)
        return spill_flush(
            points,
            state->open_calls ? (point_count(state) - state->first_open) * sizeof(SyncPoint) : 0,
            error);
    walk_calls_to_end(&state->stack, CommCall, follow, (void *)&recorder);
    location_paths_end(&state->own);
    return spill_finish(points, error);
}
