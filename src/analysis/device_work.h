/*
 * What accelerators do, and which call of the host has launched it.
 *
 * An analysis that needs this keeps a DeviceLog in each state. When a rank has been read, its logs
 * are joined, and each kernel or copy is tied to its launch: by the attribute `correlation` where
 * there is one, and else, as in Score-P's traces, by their order on a stream or at a call site.
 */
#pragma once

#include "analysis/call_paths.h"
#include "trace/devices.h"
#include "trace/walker.h"

typedef enum { COPY_UNKNOWN, COPY_TO_DEVICE, COPY_TO_HOST, COPY_ON_DEVICE } CopyDirection;

/* What a call of the host waits for. */
typedef enum { AWAITS_NOTHING, AWAITS_SOME_WORK, AWAITS_STREAM, AWAITS_DEVICE } AwaitedWork;

/* What a launch and its work have in common. */
typedef struct {
    uint64_t id;
    enum { TAG_NONE, TAG_CORRELATION, TAG_CALLSITE } kind;
} LaunchTag;

/* A call on a stream, or a copy that Score-P records there as a put or get. */
typedef struct {
    uint64_t begin, end;
    uint64_t first, last; /* the ordinals of its records */
    uint64_t exclusive, bytes;
    LaunchTag tag;
    Ref location;
    uint32_t routine;  /* OUTSIDE for a put or get */
    uint32_t parent;   /* the activity around it, or NO_REF */
    uint32_t launch;   /* a HostCall, or NO_REF */
    uint32_t path;     /* below its launch's, or else its parent's */
    uint8_t kind;      /* ActivityKind */
    uint8_t direction; /* CopyDirection */
} StreamActivity;

/* A call that may launch work, or wait for some. */
typedef struct {
    uint64_t enter, leave;
    uint64_t first, last; /* the ordinals of its records */
    uint64_t waits_from;  /* when the last such call inside it has ended; or else `enter` */
    LaunchTag tag;
    Ref location;
    Ref stream; /* that it names, or NO_REF */
    uint32_t path;
    uint8_t launches; /* an ActivityKind, by its name */
    uint8_t awaits;   /* AwaitedWork */
} HostCall;

typedef VEC(StreamActivity) StreamActivities;
typedef VEC(HostCall) HostCalls;

/* Of one location. It starts zeroed. */
typedef struct {
    LocationPaths own;
    HostCalls calls;
    StreamActivities activities;
    CallStack stack;
    Table copies;   /* that are under way: a request -> its activity + 1 */
    uint64_t start; /* the time of its first event + 1 */
} DeviceLog;

/* `log` is a member of `state`. It stays empty in a view without streams. */
bool device_log_feed(DeviceLog *log, const void *state, const AnalysisInput *input, GError **error);
void device_log_visit(Visitor *visitor, DeviceLog *log);

/* Of one rank or several. It starts zeroed. */
typedef struct {
    CallPaths paths;
    HostCalls calls;             /* rank by rank, in the order in which they begin */
    StreamActivities activities; /* location by location, likewise */
} DeviceWork;

/* Takes the content of a rank's logs, which are this member of its states. */
#define device_work_add(work, rank, State, member)                                                 \
    device_work_join(work, rank, offsetof(State, member))
void device_work_join(DeviceWork *work, const RankStates *rank, size_t offset);
void device_work_clear(DeviceWork *work);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeviceWork, device_work_clear)

/* By location: the number of its first activity, or 0 if it has none. `work` may be NULL. */
Indices device_work_first_activities(const DeviceWork *work, Ref locations);

/* NULL if it is not known. */
static inline const HostCall *activity_launch(const DeviceWork *work,
                                              const StreamActivity *activity)
{
    return activity->launch == NO_REF ? NULL : &work->calls.at[activity->launch];
}

/* Its result is the DeviceWork of all ranks. */
extern const Analysis device_analysis;

static inline const DeviceWork *view_device_work(View *view, GError **error)
{
    return view_analysis(view, &device_analysis, error);
}
