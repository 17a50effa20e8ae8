#include "analysis/energy_use.h"

#include "analysis/call_log.h"
#include "analysis/device_work.h"
#include "base/pool.h"

typedef VEC(const StreamActivity *) ActivityList;

typedef struct {
    EnergyUse *use;
    const Scope *scope;
    const TimeSpans *periods;
    const Meters *meters;
    const DeviceWork *work;   /* NULL if no meter is a device's */
    Indices first_activities; /* by location */
    CallLogReader *reader;
    TimeSpan clock; /* what the view has of the uncut one */
    double seconds_per_tick;
} EnergySurvey;

static bool has_location(const Scope *scope, Ref location)
{
    return scope->locations.at[location] != NO_REF;
}

/* Appends the times that the view has of a location. */
static void add_kept_times(const EnergySurvey *survey, Ref location, TimeSpans *times)
{
    const TimeSpans *spans = scope_at(survey->scope, location).spans;
    if (spans)
        vec_append(times, spans->at, spans->count);
    else
        vec_push(times, survey->clock);
}

static int compare_begins(const void *a, const void *b)
{
    return ORDER((*(const StreamActivity *const *)a)->begin,
                 (*(const StreamActivity *const *)b)->begin);
}

static ActivityList list_work(const EnergySurvey *survey, const Consumer *consumer)
{
    ActivityList list = {0};
    for (size_t i = 0; survey->work && consumer->is_device && i < consumer->locations.count; i++) {
        const StreamActivities *all = &survey->work->activities;
        Ref stream = consumer->locations.at[i];
        for (size_t next = survey->first_activities.at[stream];
             next < all->count && all->at[next].location == stream; next++)
            if (all->at[next].kind)
                vec_push(&list, &all->at[next]);
    }
    vec_sort(&list, compare_begins);
    return list;
}

static bool is_kept(const Scope *scope, const StreamActivity *activity)
{
    const TimeSpans *spans = scope_at(scope, activity->location).spans;
    return has_location(scope, activity->location) &&
           (!spans || time_spans_clip(spans, activity->begin, activity->end));
}

/* Takes the device's time on other work from `times`, and adds its time on the view's work. */
static void follow_launches(const EnergySurvey *survey, const ActivityList *work, TimeSpans *times)
{
    auto_vec TimeSpans own = {0};
    auto_vec TimeSpans unclaimed = {0};
    uint64_t idle_from = 0;
    vec_each (each, work) {
        const StreamActivity *activity = *each;
        const HostCall *launch = activity_launch(survey->work, activity);
        uint64_t from = MIN(MAX(launch ? launch->enter : UINT64_MAX, idle_from), activity->begin);
        if (from > idle_from)
            vec_push(&unclaimed, {idle_from, from});
        if (is_kept(survey->scope, activity))
            vec_push(&own, {from, activity->end});
        idle_from = MAX(idle_from, activity->end);
    }
    vec_push(&unclaimed, {idle_from, UINT64_MAX});
    time_spans_intersect(times, &unclaimed);
    vec_append(times, own.at, own.count);
    time_spans_unite(times);
}

/*
 * The times that the view has of a consumer; false if it has been cut away. Without a location in
 * the view, they are those of the one that records its meter.
 */
static bool find_times(const EnergySurvey *survey, const Consumer *consumer, Ref recorder,
                       const ActivityList *work, TimeSpans *times)
{
    const Layout *layout = view_layout(survey->scope->uncut);
    bool is_in_view = false;
    vec_each (location, &consumer->locations) {
        if (!has_location(survey->scope, *location))
            continue;
        add_kept_times(survey, layout->first_threads.at[layout->places.at[*location].rank], times);
        is_in_view = true;
    }
    if (!is_in_view)
        add_kept_times(survey, recorder, times);
    time_spans_unite(times);
    if (work->count && survey->scope->spans)
        follow_launches(survey, work, times);
    TimeSpan clock = survey->clock;
    time_spans_intersect(times, &(TimeSpans){&clock, 1, 0});
    return is_in_view || !consumer->locations.count ||
           (!consumer->is_device && consumer->rank == NO_REF);
}

/* Gives the energy that is not spent in any of these spans. */
static double energy_outside(const PowerCurve *curve, TimeSpans *busy)
{
    double energy = power_total(curve);
    time_spans_unite(busy);
    vec_each (span, busy)
        energy -= power_energy(curve, span->from, span->to);
    return energy;
}

static void charge_kernels(const EnergySurvey *survey, const ActivityList *work,
                           const PowerCurve *curve)
{
    double *routines = survey->use->routines[USER_DEVICES].at;
    auto_vec TimeSpans busy = {0};
    vec_each (activity, work)
        vec_push(&busy, {(*activity)->begin, (*activity)->end});
    auto_vec PowerCurve shared = power_share(curve, &busy);
    vec_each (each, work) {
        const StreamActivity *activity = *each;
        /* A copy that is no call has the path of its launch. */
        uint32_t routine = survey->work->paths.all.at[activity->path].routine;
        if (is_kept(survey->scope, activity))
            *(activity->path == ROOT_PATH ? &survey->use->elsewhere : &routines[routine]) +=
                power_energy(&shared, activity->begin, activity->end) * survey->seconds_per_tick;
    }
    routines[OUTSIDE] += energy_outside(curve, &busy) * survey->seconds_per_tick;
}

/* One thread's way through some times. It either lists when it is in a call, or charges those. */
typedef struct {
    const EnergySurvey *survey;
    uint64_t time;
    TimeSpans *busy;
    const PowerCurve *shared;
} ThreadWalk;

static void spend_until(ThreadWalk *walk, uint64_t time, uint32_t depth)
{
    const EnergySurvey *survey = walk->survey;
    TimeSpan span = {walk->time, time};
    walk->time = time;
    if (!depth || span.from == span.to)
        return;
    if (walk->shared)
        survey->use->routines[USER_THREADS].at[survey->reader->open[depth]] +=
            power_energy(walk->shared, span.from, span.to) * survey->seconds_per_tick;
    else if (walk->busy->count && vec_last(walk->busy)->to == span.from)
        vec_last(walk->busy)->to = span.to;
    else
        vec_push(walk->busy, span);
}

INLINED void follow(void *walk, LoggedTransition move)
{
    spend_until(walk, move.time, move.depth);
}

static void walk_thread(ThreadWalk walk, Ref thread, const TimeSpans *times)
{
    CallLogReader *reader = walk.survey->reader;
    for (size_t i = 0; reader->logs->locations.at[thread].has_calls && i < times->count; i++) {
        call_log_seek(reader, thread, walk.time = times->at[i].from);
        call_log_read(reader, times->at[i].to, follow, &walk);
        spend_until(&walk, times->at[i].to, reader->depth);
    }
}

static bool charge_calls(const EnergySurvey *survey, const Consumer *consumer,
                         const TimeSpans *times, const PowerCurve *curve, GError **error)
{
    auto_vec TimeSpans busy = {0};
    vec_each (thread, &consumer->locations)
        walk_thread((ThreadWalk){survey, .busy = &busy}, *thread, times);
    auto_vec PowerCurve shared = power_share(curve, &busy);
    vec_each (thread, &consumer->locations) {
        auto_vec TimeSpans own = {0};
        if (has_location(survey->scope, *thread))
            add_kept_times(survey, *thread, &own);
        walk_thread((ThreadWalk){survey, .shared = &shared}, *thread, &own);
        if (!job_continues(error))
            return false;
    }
    survey->use->routines[USER_THREADS].at[OUTSIDE] +=
        energy_outside(curve, &busy) * survey->seconds_per_tick;
    return true;
}

/* `ends` has a launch's time, and when all work that was launched by then has ended. */
static uint64_t device_time(const TimeSpans *ends, uint64_t time)
{
    size_t earlier = vec_bisect(ends, end, end->from < time);
    return earlier ? MAX(time, ends->at[earlier - 1].to) : time;
}

static void charge_periods(const EnergySurvey *survey, const ActivityList *work,
                           const PowerCurve *curve)
{
    auto_vec TimeSpans ends = {0};
    vec_each (activity, work)
        if (activity_launch(survey->work, *activity))
            vec_push(&ends, {activity_launch(survey->work, *activity)->enter, (*activity)->end});
    vec_sort(&ends, compare_words);
    for (size_t i = 1; i < ends.count; i++)
        ends.at[i].to = MAX(ends.at[i].to, ends.at[i - 1].to);
    vec_each (period, survey->periods)
        survey->use->periods.at[period - survey->periods->at] +=
            power_energy(curve, device_time(&ends, period->from), device_time(&ends, period->to)) *
            survey->seconds_per_tick;
}

static bool survey_consumer(const EnergySurvey *survey, const Consumer *consumer,
                            const Indices *meters, GError **error)
{
    EnergyUse *use = survey->use;
    auto_vec ActivityList work = list_work(survey, consumer);
    auto_vec TimeSpans times = {0};
    if (!find_times(survey, consumer, survey->meters->all.at[meters->at[0]].location, &work,
                    &times))
        return true;
    auto_vec VEC(PowerCurve) counted = {0};
    vec_each (index, meters) {
        const Meter *meter = &survey->meters->all.at[*index];
        MeterUse *own = &use->meters.at[*index];
        if (!(own->is_in_view = has_location(survey->scope, meter->location)))
            continue;
        vec_each (span, &times) {
            own->joules +=
                power_energy(&meter->curve, span->from, span->to) * survey->seconds_per_tick;
            own->ticks += span->to - span->from;
            own->covered += time_spans_clip(&meter->covered, span->from, span->to);
        }
        if (meter->is_counted) {
            use->joules += own->joules;
            vec_push(&counted, power_share(&meter->curve, &times));
        }
    }
    auto_vec PowerCurve curve = power_sum(counted.at, counted.count);
    charge_periods(survey, &work, &curve);
    if (!curve.count || !consumer->locations.count)
        return true;
    if (!consumer->is_device)
        return charge_calls(survey, consumer, &times, &curve, error);
    charge_kernels(survey, &work, &curve);
    return job_continues(error);
}

static bool prepare(EnergySurvey *survey, GError **error)
{
    View *uncut = survey->scope->uncut;
    const Timing *timing = view_timing(uncut, error);
    const Routines *routines = timing ? view_routines(uncut, error) : NULL;
    if (!routines || !(survey->meters = view_meters(uncut, error)) ||
        !(survey->reader->logs = view_call_logs(uncut, error)))
        return false;
    survey->clock =
        (TimeSpan){MAX(survey->scope->from, timing->start), MIN(survey->scope->to, timing->end)};
    survey->seconds_per_tick = 1 / (double)uncut->defs->resolution;
    vec_pad(&survey->use->meters, survey->meters->all.count);
    vec_pad(&survey->use->periods, survey->periods->count);
    for (EnergyUser user = 0; user < USER_COUNT; user++)
        vec_pad(&survey->use->routines[user], routines->all.count);
    vec_each (consumer, &survey->meters->consumers)
        if (consumer->is_device && !(survey->work = view_device_work(uncut, error)))
            return false;
    survey->first_activities =
        device_work_first_activities(survey->work, view_location_count(uncut));
    return true;
}

bool energy_use_find(EnergyUse *use, const Scope *scope, const TimeSpans *periods, GError **error)
{
    CallLogReader reader = {0};
    EnergySurvey survey = {use, scope, periods, .reader = &reader};
    if (!prepare(&survey, error))
        return false;
    const Meters *meters = survey.meters;
    auto_vec VEC(Indices) by_consumer = {0};
    vec_pad(&by_consumer, meters->consumers.count);
    for (Ref i = 0; i < meters->all.count; i++)
        vec_push(&by_consumer.at[meters->all.at[i].consumer], i);
    bool ok = true;
    vec_each (own, &by_consumer) {
        ok =
            ok && survey_consumer(&survey, &meters->consumers.at[own - by_consumer.at], own, error);
        vec_free(own);
    }
    vec_free(&survey.first_activities);
    use->elsewhere = use->joules;
    for (EnergyUser user = 0; user < USER_COUNT; user++)
        vec_each (joules, &use->routines[user])
            use->elsewhere -= *joules;
    return ok;
}

void energy_use_clear(EnergyUse *use)
{
    vec_free(&use->meters);
    vec_free(&use->periods);
    for (EnergyUser user = 0; user < USER_COUNT; user++)
        vec_free(&use->routines[user]);
}
