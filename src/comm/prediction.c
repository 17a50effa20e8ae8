#include "comm/prediction.h"

Sum prediction_unjudged(const Prediction *prediction, const Profile *profile,
                        const Routines *routines)
{
    Sum ticks = 0;
    vec_each (routine, &profile->order)
        if (routine_network_use(&routines->all.at[*routine]) == NETWORK_WAITS)
            ticks += profile->routines.at[*routine].by_location.sum;
    return ticks - MIN(ticks, prediction->judged);
}

typedef struct {
    StretchList work;
    size_t begun;              /* for work_clock */
    uint64_t then, now;        /* the end of its latest call, as recorded and as predicted */
    uint64_t enter, new_enter; /* of its next call */
    TimeSpan span;             /* as recorded */
    unsigned passed;           /* how many of that span's two times */
    uint32_t first;            /* the next call's first point, if points are wanted */
} PredictedLocation;

typedef struct {
    const CommModel *model;
    const Scenario *scenario;
    Prediction *prediction;
    VEC(PredictedLocation) locations;
    uint64_t *times; /* of the script */
} Predictor;

static PointTime *point_time(const Predictor *predictor, PointRef ref)
{
    return &predictor->prediction->points[comm_number(predictor->model, ref)];
}

/* A call in recorded times, each with its predicted one. Its waiting ends when it is ready. */
typedef struct {
    PredictedLocation *location;
    uint64_t enter, new_enter, ready, new_ready;
    bool is_instant;
} PredictedCall;

INLINED uint64_t work_between(PredictedLocation *own, uint64_t from, uint64_t to)
{
    if (!own->work.count)
        return to - from;
    uint64_t start = work_clock(own->work, &own->begun, from);
    return work_clock(own->work, &own->begun, to) - start;
}

/* For a time before the location's next call. Calls that overlap make it lie in the last. */
INLINED uint64_t time_of_work(PredictedLocation *own, uint64_t time)
{
    return time < own->then ? own->now - MIN(own->then - time, own->now)
                            : own->now + work_between(own, own->then, time);
}

INLINED uint64_t time_after_wait(const PredictedCall *call, uint64_t time)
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

/*
 * A moment in a wait keeps its distance from the release. Counted from the start of the call, a
 * location that only waits would lag behind the one that works, and hide what that has gained.
 */
static uint64_t time_in_wait(const PredictedCall *call, uint64_t time)
{
    return call->new_ready - MIN(call->ready - time, call->new_ready - call->new_enter);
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
        TimeSpan *span = &predictor->prediction->spans.at[location];
        *(own->passed ? &span->to : &span->from) =
            !call || time <= call->enter ? time_of_work(own, time)
            : time < call->ready         ? time_in_wait(call, time)
                                         : time_after_wait(call, time);
    }
}

/* The new time of a record that has followed its partner; or 0 if it is another. */
static uint64_t time_of_taker(const Predictor *predictor, PointRef ref, const PredictedCall *call)
{
    const SyncPoint *point = comm_at(predictor->model, ref);
    if (point->kind == EV_MPI_SEND ||
        (call->ready == call->enter && call->new_ready == call->new_enter))
        return 0;
    Dependency on = comm_dependency(predictor->model, ref);
    if (!on.certainty || comm_at(predictor->model, on.source)->enter > point->time)
        return 0;
    if (point->time >= call->ready)
        return time_after_wait(call, point->time);
    uint64_t released = point_time(predictor, on.source)->enter;
    return on.group ? call->new_ready : MIN(released, call->new_ready);
}

/* Notes the begin of a location's next call for all its points. */
static void place_enters(const Predictor *predictor, Ref location)
{
    const PredictedLocation *own = &predictor->locations.at[location];
    const SyncPoint *points = comm_points(predictor->model, location);
    uint32_t count = comm_count(predictor->model, location);
    uint64_t end;
    for (uint32_t i = own->first; i < count; i++) {
        point_time(predictor, (PointRef){location, i})->enter = own->new_enter;
        if (point_ends_call(&points[i], &points[count - 1], &end))
            break;
    }
}

/* What a call gives before it takes anything stays before its waiting. */
static void place_records(Predictor *predictor, Ref location, const PredictedCall *call,
                          uint64_t leave)
{
    const SyncPoint *points = comm_points(predictor->model, location);
    const SyncPoint *point, *last = points + comm_count(predictor->model, location) - 1;
    uint64_t time = call->new_enter, end;
    bool has_taken = false;
    do {
        PointRef ref = {location, call->location->first++};
        uint64_t taken = time_of_taker(predictor, ref, call);
        point = &points[ref.index];
        has_taken |= taken > 0;
        uint64_t own = has_taken && point->time >= call->ready
                           ? time_after_wait(call, point->time)
                           : time_before_wait(call, point->time);
        time = point_time(predictor, ref)->record = MAX(time, MAX(own, taken));
        point_time(predictor, ref)->leave = leave;
    } while (!point_ends_call(point, last, &end));
}

static uint64_t play_call(Predictor *predictor, const CallLine *line)
{
    PredictedLocation *own = &predictor->locations.at[line->location];
    const Scenario *scenario = predictor->scenario;
    Prediction *prediction = predictor->prediction;
    unsigned flags = line->head.flags;
    uint64_t came = line->came, released = predictor->times[line->head.source];
    if (scenario->unsynced && scenario->unsynced[line->path] && !(flags & LINE_ORDERED)) {
        came = flags & LINE_BLOCKED ? line->end : came;
        released = 0;
    }
    bool starts_at_once = flags & LINE_IDLE || own->enter < own->then;
    PredictedCall call = {own, .enter = starts_at_once ? own->then : own->enter,
                          .new_enter = starts_at_once ? own->now : own->new_enter};
    call.ready = MAX(call.enter, came);
    call.new_ready = MAX(call.new_enter, released);
    if (flags & LINE_UNJUDGED) {
        uint64_t waited = call.ready - call.enter;
        call.new_ready = MAX(call.new_enter, released - MIN(waited, released));
        call.ready = call.enter;
    } else {
        call.is_instant = line->head.use != NETWORK_NONE && scenario->ideal_network;
        uint64_t from = MAX(call.enter, own->span.from), to = MIN(line->end, own->span.to);
        prediction->judged += line->head.use == NETWORK_WAITS && to > from ? to - from : 0;
    }
    if (G_UNLIKELY(line->end >= (own->passed ? own->span.to : own->span.from) && own->passed < 2))
        pass_span(predictor, line->location, &call, line->end);
    uint64_t leave = time_after_wait(&call, line->end);
    leave = MAX(leave, released);
    if (prediction->points)
        place_records(predictor, line->location, &call, leave);
    own->then = line->end;
    own->now = leave;
    own->new_enter = time_of_work(own, own->enter = line->next);
    if (prediction->points)
        place_enters(predictor, line->location);
    return own->new_enter;
}

static bool play(Predictor *predictor, const Bytes *lines, GError **error)
{
    enum { LINES_BETWEEN_CHECKS = 1 << 16 };
    uint64_t *times = predictor->times;
    for (size_t done = 0, time = 1 + predictor->locations.count; done < lines->count; time++) {
        const JoinLine *join = (const JoinLine *)(lines->at + done);
        bool joins = join->head.flags & LINE_JOINS;
        times[time] = joins ? MAX(times[join->head.source], times[join->other])
                            : play_call(predictor, (const CallLine *)join);
        done += joins ? sizeof(JoinLine) : sizeof(CallLine);
        if (time % LINES_BETWEEN_CHECKS == 0 && !job_continues(error))
            return false;
    }
    return true;
}

static void begin_playing(Predictor *predictor)
{
    const CommModel *model = predictor->model;
    Prediction *prediction = predictor->prediction;
    vec_pad(&prediction->spans, model->locations.count);
    predictor->times[0] = 0;
    for (Ref location = 0; location < model->locations.count; location++) {
        uint32_t count = comm_count(model, location);
        PredictedLocation own = {stretches_of(predictor->scenario->work, location),
                                 .enter = count ? comm_points(model, location)->enter : 0,
                                 .span = prediction->spans.at[location]};
        predictor->times[1 + location] = own.new_enter = time_of_work(&own, own.enter);
        vec_push(&predictor->locations, own);
        if (prediction->points)
            place_enters(predictor, location);
    }
}

typedef struct {
    const CommModel *model;
    const ReplayScript *script;
    const Scenario *scenarios;
    Prediction *predictions;
} ScriptedScenarios;

static bool predict_one(void *data, size_t index, GError **error)
{
    const ScriptedScenarios *all = data;
    g_auto(Spill) times = {0};
    if (!spill_allocate(&times, all->script->times * sizeof(uint64_t), error))
        return false;
    /* A copy, since threads that write to one cache line hold each other up. */
    Prediction prediction = all->predictions[index];
    Predictor predictor = {all->model, &all->scenarios[index], &prediction,
                           .times = (uint64_t *)times.tail.at};
    begin_playing(&predictor);
    bool ok = !predictor.locations.count || play(&predictor, &all->script->lines.tail, error);
    for (Ref location = 0; location < predictor.locations.count; location++)
        pass_span(&predictor, location, NULL, UINT64_MAX);
    prediction.cycles = all->script->cycles;
    all->predictions[index] = prediction;
    vec_free(&predictor.locations);
    return ok;
}

bool predict(View *view, const Scenario *scenarios, Prediction *predictions, size_t count,
             GError **error)
{
    ScriptedScenarios all = {.scenarios = scenarios, .predictions = predictions};
    return (all.model = view_comm(view, error)) && (all.script = view_script(view, error)) &&
           pool_for("replaying", count, predict_one, &all, error);
}

void prediction_clear(Prediction *prediction)
{
    vec_free(&prediction->spans);
}
