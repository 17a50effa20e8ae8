/* Listing the activities of a stream, and the calls by which a thread drives accelerators. */
#include "analysis/streams.h"
#include "trace/pairing.h"

#include <otf2/otf2.h>

typedef struct {
    PathFrame frame;
    uint32_t activity; /* + 1; on a stream */
    Ref stream;
    uint64_t enter, ordinal;
    LaunchTag tag;
    bool in_kernel, has_launch;
} LoggedCall;

typedef struct {
    DeviceLog *log;
    const AnalysisInput *input;
    const Streams *streams;
} DeviceLogger;

/* Unwinding shifts the events of a batch, whose records are then found by their time. */
static uint64_t ordinal_of(const AnalysisInput *input, const CallTransition *move)
{
    const Batch *records = input->records;
    if (move->event && input->batch == records)
        return input->first + (uint64_t)(move->event - records->events.at);
    if (move->direction > 0)
        return input->first + vec_bisect(&records->events, event, event->time < move->time);
    size_t after = vec_bisect(&records->events, event, event->time <= move->time);
    return input->first + after - (input->first + after > 0);
}

/* Gives the attribute `bytes`, or 0. */
static uint64_t read_attributes(const DeviceLogger *logger, const Event *event, LoggedCall *call)
{
    const Batch *batch = logger->input->batch;
    uint64_t bytes = 0;
    for (uint32_t i = 0; event && i < event_attribute_count(batch, event); i++) {
        const Attribute *attribute = &event_attributes(batch, event)[i];
        bool is_integer = attribute->type >= OTF2_TYPE_UINT8 && attribute->type <= OTF2_TYPE_INT64;
        DeviceAttribute meaning =
            is_integer ? logger->streams->attributes.at[attribute->attribute] : ATTRIBUTE_OTHER;
        if (meaning == ATTRIBUTE_CORRELATION)
            call->tag = (LaunchTag){attribute->value, TAG_CORRELATION};
        else if (meaning == ATTRIBUTE_BYTES)
            bytes = attribute->value;
        else if (attribute->type == OTF2_TYPE_LOCATION &&
                 is_stream(logger->streams, (Ref)attribute->value))
            call->stream = (Ref)attribute->value;
    }
    return bytes;
}

static void read_callsite(const DeviceLogger *logger, const Event *event, LaunchTag *tag)
{
    enum { PARAMETER, VALUE };
    const uint64_t *fields = event_fields(logger->input->batch, event);
    if (event->kind == EV_PARAMETER_UNSIGNED_INT && !tag->kind &&
        g_str_equal(defs_name(logger->input->view->defs, SPACE_PARAMETER, fields[PARAMETER]),
                    "callsite id"))
        *tag = (LaunchTag){fields[VALUE], TAG_CALLSITE};
}

static uint64_t begin_call(const DeviceLogger *logger, const CallTransition *move)
{
    LoggedCall *call = (LoggedCall *)move->top + 1;
    *call = (LoggedCall){{move->slot, 0},
                         .stream = NO_REF,
                         .enter = move->time,
                         .ordinal = ordinal_of(logger->input, move)};
    return read_attributes(logger, move->event, call);
}

/* Threads. */

static uint32_t find_path(const DeviceLogger *logger, LoggedCall *call)
{
    return call_paths_of_frame(&logger->log->own.paths, logger->input->routines, &call->frame,
                               sizeof *call);
}

static void end_host_call(const DeviceLogger *logger, const CallTransition *move)
{
    LoggedCall *call = move->top;
    HostCalls *calls = &logger->log->calls;
    DeviceRegion region = logger->streams->regions.at[call->frame.slot];
    call[-1].has_launch |= call->has_launch || region.launches;
    if (!region.launches && !region.awaits && call->tag.kind != TAG_CORRELATION)
        return;
    if (move->cause == CALL_RECORDED)
        read_attributes(logger, move->event, call);
    vec_push(calls, {call->enter, move->time, call->ordinal, ordinal_of(logger->input, move),
                     MAX(call->enter, calls->count ? vec_last(calls)->leave : 0), call->tag,
                     logger->input->location, call->stream, find_path(logger, call),
                     call->has_launch ? ACTIVITY_NONE : region.launches, region.awaits});
}

INLINED void follow_thread(void *data, CallTransition move)
{
    const DeviceLogger *logger = data;
    LoggedCall *top = move.top;
    if (move.cause == CALL_RESUMED) {
        top[1].frame.path = 0;
    } else if (move.direction > 0) {
        begin_call(logger, &move);
    } else if (move.direction < 0 && move.cause != CALL_SUSPENDED) {
        end_host_call(logger, &move);
    } else if (move.cause == CALL_RECORDED && event_shapes_team(move.event)) {
        uint32_t path = location_paths_follow_team(&logger->log->own, logger->input, move.event,
                                                   find_path(logger, top));
        if (path != NO_REF)
            stack_root(&logger->log->stack, LoggedCall)->frame.path = path + 1;
    } else if (move.cause == CALL_RECORDED) {
        read_callsite(logger, move.event, &top->tag);
    }
}

/* Streams. */

static StreamActivity *add_activity(const DeviceLogger *logger, const CallTransition *move)
{
    StreamActivities *activities = &logger->log->activities;
    uint64_t ordinal = ordinal_of(logger->input, move);
    vec_push(activities,
             {move->time, move->time, ordinal, ordinal, .location = logger->input->location,
              .parent = ((const LoggedCall *)move->top)->activity - 1, .launch = NO_REF});
    return vec_last(activities);
}

static void begin_activity(const DeviceLogger *logger, const CallTransition *move)
{
    LoggedCall *top = move->top, *call = top + 1;
    DeviceRegion region = logger->streams->regions.at[move->slot];
    StreamActivity *activity = add_activity(logger, move);
    activity->bytes = begin_call(logger, move);
    activity->tag = call->tag;
    activity->routine = routine_of(logger->input->routines, move->slot);
    /* Kernels of one stream can overlap so far that one lies inside another. */
    activity->kind = top->in_kernel && !call->tag.kind ? ACTIVITY_NONE : region.activity;
    activity->direction = region.direction;
    call->in_kernel = top->in_kernel || activity->kind;
    call->activity = (uint32_t)logger->log->activities.count;
}

static void end_activity(const DeviceLogger *logger, const CallTransition *move, uint64_t number)
{
    StreamActivity *activity = &logger->log->activities.at[number - 1];
    activity->end = move->time;
    activity->last = ordinal_of(logger->input, move);
}

static void follow_transfer(const DeviceLogger *logger, const CallTransition *move)
{
    DeviceLog *log = logger->log;
    const Batch *batch = logger->input->batch;
    EventKind kind = move->event->kind;
    if (kind == EV_RMA_PUT || kind == EV_RMA_GET) {
        StreamActivity *copy = add_activity(logger, move);
        const uint64_t *fields = event_fields(batch, move->event);
        Ref peer = layout_window_peer(view_layout(logger->input->view), fields[TRANSFER_WINDOW],
                                      copy->location, fields[TRANSFER_REMOTE]);
        copy->kind = ACTIVITY_COPY;
        copy->bytes = fields[TRANSFER_BYTES] == UINT64_MAX ? 0 : fields[TRANSFER_BYTES];
        copy->direction = is_stream(logger->streams, peer) ? COPY_ON_DEVICE
                          : kind == EV_RMA_PUT             ? COPY_TO_HOST
                                                           : COPY_TO_DEVICE;
        table_set(&log->copies, request_of(batch, move->event, 0), log->activities.count);
    } else if (kind == EV_RMA_OP_COMPLETE_BLOCKING || kind == EV_RMA_OP_COMPLETE_NON_BLOCKING) {
        uint64_t number = table_set(&log->copies, request_of(batch, move->event, 0), 0);
        if (number)
            end_activity(logger, move, number);
    }
}

INLINED void follow_stream(void *data, CallTransition move)
{
    const DeviceLogger *logger = data;
    const LoggedCall *top = move.top;
    StreamActivity *activities = logger->log->activities.at;
    if (top->activity)
        activities[top->activity - 1].exclusive += move.ticks;
    if (move.direction < 0) {
        end_activity(logger, &move, top->activity);
    } else if (move.cause == CALL_RECORDED && move.direction) {
        begin_activity(logger, &move);
    } else if (move.cause == CALL_RECORDED) {
        if (top->activity)
            read_callsite(logger, move.event, &activities[top->activity - 1].tag);
        follow_transfer(logger, &move);
    }
}

INLINED void walk_log(DeviceLogger *logger, CallStepFunc *follow)
{
    walk_calls(&logger->log->stack, LoggedCall, logger->input->batch, follow, logger);
    if (logger->input->is_last)
        walk_calls_to_end(&logger->log->stack, LoggedCall, follow, logger);
}

bool device_log_feed(DeviceLog *log, const void *state, const AnalysisInput *input, GError **error)
{
    DeviceLogger logger = {log, input, view_streams(input->view, error)};
    if (!logger.streams || !logger.streams->devices.count)
        return logger.streams != NULL;
    if (!log->start && input->batch->events.count)
        log->start = input->batch->events.at->time + 1;
    log->own.offset = (size_t)((const char *)&log->own - (const char *)state);
    call_paths_begin(&log->own.paths);
    LoggedCall *root = stack_root(&log->stack, LoggedCall);
    root->frame.path = MAX(root->frame.path, ROOT_PATH + 1);
    if (is_stream(logger.streams, input->location))
        walk_log(&logger, follow_stream);
    else
        walk_log(&logger, follow_thread);
    if (input->is_last)
        location_paths_end(&log->own);
    return true;
}

void device_log_visit(Visitor *visitor, DeviceLog *log)
{
    location_paths_visit(visitor, &log->own);
    visit_vec(visitor, &log->calls);
    visit_vec(visitor, &log->activities);
    stack_visit(visitor, &log->stack);
    table_visit(visitor, &log->copies);
}
