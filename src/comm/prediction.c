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
    Words times; /* of the script */
    size_t visited;
} Predictor;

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
            : time < call->ready         ? time_before_wait(call, time)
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
    if (!on.bond || comm_at(predictor->model, on.source)->enter > point->time)
        return 0;
    if (point->time >= call->ready)
        return time_after_wait(call, point->time);
    uint64_t released = point_time(predictor->prediction->points, on.source)->enter;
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
        point_time(predictor->prediction->points, (PointRef){location, i})->enter = own->new_enter;
        if (point_ends_call(&points[i], &points[count - 1], &end))
            break;
    }
}

/* What a call gives before it takes anything stays before its waiting. */
static void place_records(Predictor *predictor, Ref location, const PredictedCall *call,
                          uint64_t leave)
{
    PointTimes *times = predictor->prediction->points;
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
        time = point_time(times, ref)->record = MAX(time, MAX(own, taken));
        point_time(times, ref)->leave = leave;
        point_times_pace(times, predictor->model, &predictor->visited);
    } while (!point_ends_call(point, last, &end));
}

static uint64_t play_call(Predictor *predictor, const CallLine *line)
{
    PredictedLocation *own = &predictor->locations.at[line->location];
    const Scenario *scenario = predictor->scenario;
    Prediction *prediction = predictor->prediction;
    unsigned flags = line->head.flags;
    uint64_t came = line->came, released = predictor->times.at[line->head.source];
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

/* Plays the lines that begin within `size` bytes, and gives their end. */
static const uint8_t *play(Predictor *predictor, const uint8_t *lines, size_t size)
{
    Words *times = &predictor->times;
    vec_reserve(times, size / sizeof(JoinLine) + 1);
    for (const uint8_t *end = lines + size; lines < end; times->count++) {
        const JoinLine *join = (const JoinLine *)lines;
        bool joins = join->head.flags & LINE_JOINS;
        times->at[times->count] = joins ? MAX(times->at[join->head.source], times->at[join->other])
                                        : play_call(predictor, (const CallLine *)lines);
        lines += joins ? sizeof(JoinLine) : sizeof(CallLine);
    }
    return lines;
}

static Predictor begin_playing(const CommModel *model, const Scenario *scenario,
                               Prediction *prediction)
{
    Predictor predictor = {model, scenario, .prediction = prediction};
    vec_pad(&prediction->spans, model->locations.count);
    vec_push(&predictor.times, 0);
    for (Ref location = 0; location < model->locations.count; location++) {
        uint32_t count = comm_count(model, location);
        PredictedLocation own = {stretches_of(scenario->work, location),
                                 .enter = count ? comm_points(model, location)->enter : 0,
                                 .span = prediction->spans.at[location]};
        own.new_enter = time_of_work(&own, own.enter);
        vec_push(&predictor.locations, own);
        vec_push(&predictor.times, own.new_enter);
        if (prediction->points)
            place_enters(&predictor, location);
    }
    return predictor;
}

static void end_playing(Predictor *predictor)
{
    for (Ref location = 0; location < predictor->locations.count; location++)
        pass_span(predictor, location, NULL, UINT64_MAX);
    vec_free(&predictor->locations);
    vec_free(&predictor->times);
}

static bool play_part(void *predictor, Spill *script, GError **error G_GNUC_UNUSED)
{
    play(predictor, script->tail.at, script->tail.count);
    script->tail.count = 0;
    return true;
}

static bool keep_part(void *data G_GNUC_UNUSED, Spill *script, GError **error)
{
    return spill_flush(script, 0, error);
}

typedef struct {
    const CommModel *model;
    const Scenario *scenarios;
    Prediction *predictions;
    Spill script;
} ScriptedScenarios;

static bool play_whole(void *data, size_t index, GError **error)
{
    enum { BYTES_BETWEEN_TRIMS = 16 << 20 };
    const ScriptedScenarios *all = data;
    const Bytes *script = &all->script.tail;
    Predictor predictor =
        begin_playing(all->model, &all->scenarios[index], &all->predictions[index]);
    bool ok = true;
    for (size_t done = 0; done < script->count && (ok = job_continues(error));) {
        size_t size = MIN(script->count - done, BYTES_BETWEEN_TRIMS);
        done = (size_t)(play(&predictor, script->at + done, size) - script->at);
        spill_trim(&all->script);
    }
    end_playing(&predictor);
    return ok;
}

bool predict(View *view, const Scenario *scenarios, Prediction *predictions, size_t count,
             GError **error)
{
    ScriptedScenarios all = {view_comm(view, error), .scenarios = scenarios,
                             .predictions = predictions};
    uint64_t cycles = 0;
    bool ok = all.model != NULL;
    if (ok && count == 1) {
        /* A script that is played once need not be kept. */
        Predictor predictor = begin_playing(all.model, scenarios, predictions);
        ok = script_write(view, &all.script, play_part, &predictor, &cycles, error);
        end_playing(&predictor);
    } else if (ok && count) {
        ok = script_write(view, &all.script, keep_part, NULL, &cycles, error) &&
             spill_finish(&all.script, error) &&
             pool_for("replaying", count, play_whole, &all, error);
    }
    for (size_t i = 0; i < count; i++)
        predictions[i].cycles = cycles;
    spill_clear(&all.script);
    return ok;
}

void prediction_clear(Prediction *prediction)
{
    vec_free(&prediction->spans);
}

bool point_times_begin(PointTimes *times, const CommModel *model, GError **error)
{
    enum { BYTES_AT_ONCE = 1 << 20 };
    vec_pad(times, model->locations.count);
    for (Ref location = 0; location < times->count; location++) {
        Spill *spill = &times->at[location];
        uint64_t size = comm_count(model, location) * sizeof(PointTime);
        while (spill_size(spill) < size) {
            size_t length = spill->tail.count + MIN(size - spill_size(spill), BYTES_AT_ONCE);
            vec_pad(&spill->tail, length);
            if (!spill_flush(spill, 0, error))
                return false;
        }
        if (!spill_finish(spill, error))
            return false;
    }
    return true;
}

void point_times_clear(PointTimes *times)
{
    vec_each (spill, times)
        spill_clear(spill);
    vec_free(times);
}
