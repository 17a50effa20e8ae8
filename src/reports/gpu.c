/* The report gpu. */
#include "analysis/profile.h"
#include "comm/model.h"
#include "reports/report.h"

#include <otf2/otf2.h>

typedef struct {
    Key key;
    uint64_t count;
    Sum bytes, ticks;
} DeviceWork;

typedef KEYED(DeviceWork) DeviceWorks;

typedef struct {
    Ref location;
    uint64_t computing, copying, active; /* it is active while it does either */
} StreamUse;

typedef struct {
    DeviceWorks kernels; /* by routine */
    VEC(StreamUse) streams;
} GpuUse;

typedef struct {
    DeviceWorks kernels;
    StreamUse stream;
    Table copies; /* that are under way */
    CallStack stack;
} GpuState;

typedef struct {
    GpuState *state;
    const AnalysisInput *input;
} GpuWalk;

static bool is_stream(const View *view, Ref location)
{
    return defs_word(view->defs, SPACE_LOCATION, location, LOCATION_TYPE) ==
           OTF2_LOCATION_TYPE_ACCELERATOR_STREAM;
}

static bool applies(View *view)
{
    for (Ref location = 0; location < view_location_count(view); location++)
        if (is_stream(view, location))
            return true;
    for (Ref region = 0; region < defs_count(view->defs, SPACE_REGION); region++)
        if (paradigm_is_gpu((unsigned)defs_word(view->defs, SPACE_REGION, region, REGION_PARADIGM)))
            return true;
    return false;
}

static bool is_kernel(const Routine *routine)
{
    return routine->work != WORK_NONE && routine->role != OTF2_REGION_ROLE_ARTIFICIAL &&
           routine->role != OTF2_REGION_ROLE_DATA_TRANSFER;
}

INLINED void follow_stream(void *data, CallTransition move)
{
    const GpuWalk *walk = data;
    GpuState *state = walk->state;
    const Routines *routines = walk->input->routines;
    uint32_t running = routine_of(routines, ((PlainCall *)move.top)->slot);
    bool computing = is_kernel(&routines->all.at[running]);
    bool copying =
        state->copies.count || routines->all.at[running].role == OTF2_REGION_ROLE_DATA_TRANSFER;
    state->stream.computing += computing ? move.ticks : 0;
    state->stream.copying += copying ? move.ticks : 0;
    state->stream.active += computing || copying ? move.ticks : 0;
    if (computing)
        keyed_row(&state->kernels, {running, 0})->ticks += move.ticks;
    if (move.cause != CALL_RECORDED)
        return;
    const EventKindInfo *info = &event_kinds[move.event->kind];
    if (move.direction > 0 && is_kernel(routine_at(routines, move.slot)))
        keyed_row(&state->kernels, {routine_of(routines, move.slot), 0})->count++;
    else if (info->classes == CLASS_RMA && (info->role == ROLE_POST || info->role == ROLE_DONE))
        table_set(&state->copies, request_of(walk->input->batch, move.event, 0),
                  info->role == ROLE_POST);
}

static bool feed(void *state, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    GpuWalk walk = {state, input};
    if (is_stream(input->view, input->location))
        walk_calls(&walk.state->stack, PlainCall, input->batch, follow_stream, &walk);
    return true;
}

static void add_rank(void *result, const RankStates *rank)
{
    GpuUse *use = result;
    for (size_t i = 0; i < rank->count; i++) {
        GpuState *state = (GpuState *)rank->states + i;
        state->stream.location = rank->locations[i];
        if (is_stream(rank->view, rank->locations[i]))
            vec_push(&use->streams, state->stream);
        vec_each (kernel, &state->kernels.rows) {
            keyed_row(&use->kernels, kernel->key)->count += kernel->count;
            keyed_row(&use->kernels, kernel->key)->ticks += kernel->ticks;
        }
    }
}

static void visit_use(Visitor *visitor, void *data)
{
    GpuUse *use = data;
    keyed_visit(visitor, &use->kernels);
    visit_vec(visitor, &use->streams);
}

static void visit_gpu_state(Visitor *visitor, void *data)
{
    GpuState *state = data;
    keyed_visit(visitor, &state->kernels);
    table_visit(visitor, &state->copies);
    stack_visit(visitor, &state->stack);
}

static const Analysis gpu_analysis = {
    .size = sizeof(GpuUse),
    .visit = visit_use,
    .state_size = sizeof(GpuState),
    .visit_state = visit_gpu_state,
    .applies = applies,
    .feed = feed,
    .add_rank = add_rank,
};

static const TableClass kernels = {
    "kernels",
    COLUMNS({"region", CELL_TEXT, "kernel", COLUMN_KEY}, {"calls", CELL_COUNT, "launches"},
            {"time_s", CELL_SECONDS, "time"}, {"share", CELL_SHARE, "share"},
            {"mean_s", CELL_SECONDS, "mean"}),
    "Kernels"};

static const TableClass transfers = {
    "transfers",
    COLUMNS({"direction", CELL_TEXT, "direction", COLUMN_KEY}, {"count", CELL_COUNT, "count"},
            {"total_bytes", CELL_BYTES, "bytes"}, {"mean_bytes", CELL_BYTES, "mean"},
            {"time_s", CELL_SECONDS, "time"}, {"bytes_per_s", CELL_BANDWIDTH, "bandwidth"}),
    "Transfers"};

static const TableClass streams = {
    "streams",
    COLUMNS({"rank", CELL_RANK, "rank", COLUMN_KEY}, {"stream", CELL_TEXT, "stream", COLUMN_KEY},
            {"compute_s", CELL_SECONDS, "kernels"}, {"copy_s", CELL_SECONDS, "transfers"},
            {"idle_s", CELL_SECONDS, "idle"}, {"idle_share", CELL_SHARE, "share"}),
    "Streams"};

static const TableClass api = {
    "api",
    COLUMNS({"region", CELL_TEXT, "region", COLUMN_KEY}, {"calls", CELL_COUNT, "calls"},
            {"time_s", CELL_SECONDS, "time"}, {"mean_s", CELL_SECONDS, "mean"}),
    "Calls of the accelerator's API, with exclusive time"};

static void add_streams(Report *report, const GpuUse *use, uint64_t length)
{
    View *view = report->view;
    Sum computing = 0, copying = 0, active = 0, whole = (Sum)length * use->streams.count;
    vec_each (stream, &use->streams) {
        computing += stream->computing;
        copying += stream->copying;
        active += stream->active;
        report_row(report, &streams, cell_ref(view_layout(view)->places.at[stream->location].rank),
                   TEXT(defs_name(view->defs, SPACE_LOCATION, stream->location)),
                   TICKS(stream->computing), TICKS(stream->copying), TICKS(length - stream->active),
                   cell_ratio(length - stream->active, length));
    }
    if (!use->streams.count)
        report_say(report, "This view has no accelerator streams.");
    else
        report_say(report, "%s stream%s, over %s: %s in kernels, %s in transfers, %s idle.",
                   show_count(use->streams.count).text, plural(use->streams.count),
                   show_ticks(view, length).text, show_percent(computing, whole).text,
                   show_percent(copying, whole).text, show_percent(whole - active, whole).text);
}

static void add_calls(Report *report, const GpuUse *use)
{
    const Profile *profile = view_profile(report->view, NULL);
    const Routine *routines = view_routines(report->view, NULL)->all.at;
    Sum ticks = 0;
    vec_each (kernel, &use->kernels.rows)
        ticks += kernel->ticks;
    vec_each (kernel, &use->kernels.rows)
        report_row(report, &kernels, TEXT(routines[kernel->key.a].name), NUMBER(kernel->count),
                   TICKS(kernel->ticks), cell_ratio(kernel->ticks, ticks),
                   TICKS(cell_ratio(kernel->ticks, kernel->count).number));
    report_sort(report, &kernels, "time_s");
    vec_each (routine, &profile->order) {
        const RoutineProfile *cost = &profile->routines.at[*routine];
        if (routines[*routine].work == WORK_GPU &&
            !table_get(&use->kernels.index, (Key){*routine, 0}))
            report_row(report, &api, TEXT(routines[*routine].name), NUMBER(cost->calls),
                       TICKS(cost->by_location.sum),
                       TICKS((double)cost->by_location.sum / (double)cost->calls));
    }
}

/* Score-P records a copy as a put or a get, on the stream or on the thread that waits for it. */
static void add_transfers(Report *report, const Scope *scope, const CommModel *model)
{
    static const char *const directions[] = {NULL, "host to device", "device to host",
                                             "device to device"};
    DeviceWork totals[G_N_ELEMENTS(directions)] = {0};
    for (Ref location = 0; location < model->locations.count; location++) {
        for (uint32_t i = 0;
             scope->locations.at[location] != NO_REF && i < comm_count(model, location); i++) {
            const SyncPoint *point = &comm_points(model, location)[i];
            if (point->kind != EV_RMA_PUT && point->kind != EV_RMA_GET)
                continue;
            int here = is_stream(scope->uncut, location),
                there = is_stream(scope->uncut, point->object);
            DeviceWork *total =
                &totals[point->kind == EV_RMA_PUT ? 2 * here + there : 2 * there + here];
            const SyncPoint *end = comm_find(model, point->mate);
            total->count += scope_has(scope, point->time);
            total->bytes +=
                scope_has(scope, point->time) && point->bytes != UINT64_MAX ? point->bytes : 0;
            total->ticks += end ? scope_clip(scope, point->time, end->time) : 0;
        }
    }
    for (size_t i = 1; i < G_N_ELEMENTS(totals); i++)
        if (totals[i].count || totals[i].ticks)
            report_row(report, &transfers, TEXT(directions[i]), NUMBER(totals[i].count),
                       NUMBER(totals[i].bytes), cell_ratio(totals[i].bytes, totals[i].count),
                       TICKS(totals[i].ticks),
                       cell_ratio((double)totals[i].bytes * (double)report->view->defs->resolution,
                                  totals[i].ticks));
}

static bool build(Report *report, View *view, GError **error)
{
    const GpuUse *use = view_analysis(view, &gpu_analysis, error);
    const Timing *timing = use ? view_timing(view, error) : NULL;
    const Scope *scope = timing ? view_scope(view, error) : NULL;
    const CommModel *model = scope ? view_comm(scope->uncut, error) : NULL;
    if (!model)
        return false;
    add_streams(report, use, timing->end - timing->start);
    add_calls(report, use);
    add_transfers(report, scope, model);
    return true;
}

const ReportClass gpu_report = {
    .name = "gpu",
    .summary = "kernels, transfers and the idle time of accelerators",
    .applies = applies,
    .analyses = ANALYSES(&gpu_analysis, &comm_analysis),
    .tables = TABLES(&kernels, &transfers, &streams, &api),
    .build = build,
};
