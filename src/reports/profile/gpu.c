/* gpu.txt. */
#include "reports/profile/operations.h"

#include <otf2/otf2.h>

typedef struct {
    Key key;                             /* its location */
    uint64_t computing, copying, active; /* it is active while it does either */
} Lane;

typedef struct {
    Movements kernels;   /* by routine */
    Movements transfers; /* by whether the source, and the target, is a device */
    KEYED(Lane) streams;
} Devices;

typedef struct {
    Devices devices; /* without streams */
    Lane stream;
    Pending pending;
} GpuState;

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

/* Score-P records a copy as a put or a get, on the stream or on the thread that waits for it. */
static void begin_transfer(GpuState *state, const Stretch *stretch, const Move *move)
{
    const uint64_t *fields = move_fields(stretch, move);
    View *view = stretch->view;
    uint64_t comm = defs_word(view->defs, SPACE_WINDOW, fields[TRANSFER_WINDOW], WINDOW_COMM);
    Ref peer = layout_peer(view_layout(view), comm, stretch->location, fields[TRANSFER_REMOTE]);
    bool here = is_stream(view, stretch->location), there = is_stream(view, peer);
    if (here || there)
        pending_begin(&state->pending, &state->devices.transfers,
                      (Key){fields[TRANSFER_WINDOW], fields[TRANSFER_MATCHING]},
                      move->kind == EV_RMA_PUT ? (Key){here, there} : (Key){there, here},
                      move->time, fields[TRANSFER_BYTES]);
}

static bool is_kernel(const Routine *routine)
{
    return routine->work != WORK_NONE && routine->role != OTF2_REGION_ROLE_ARTIFICIAL &&
           routine->role != OTF2_REGION_ROLE_DATA_TRANSFER;
}

static void follow_stream(GpuState *state, const Routine *routines, const Move *move)
{
    const Routine *running = &routines[move->running];
    uint64_t ticks = move_ticks(move);
    bool computing = is_kernel(running);
    bool copying = state->pending.rows.count || running->role == OTF2_REGION_ROLE_DATA_TRANSFER;
    state->stream.computing += computing ? ticks : 0;
    state->stream.copying += copying ? ticks : 0;
    state->stream.active += computing || copying ? ticks : 0;
    if (computing)
        keyed_row(&state->devices.kernels, {move->running, 0})->ticks += ticks;
    if (move_calls(move) && is_kernel(&routines[move->routine]))
        keyed_row(&state->devices.kernels, {move->routine, 0})->count++;
}

static void feed(void *data, const Stretch *stretch)
{
    GpuState *state = data;
    bool on_device = is_stream(stretch->view, stretch->location);
    stretch_each (move, stretch) {
        if (on_device)
            follow_stream(state, stretch->routines->all.at, move);
        if (move->kind == EV_RMA_PUT || move->kind == EV_RMA_GET) {
            begin_transfer(state, stretch, move);
        } else if (move->kind == EV_RMA_OP_COMPLETE_BLOCKING ||
                   move->kind == EV_RMA_OP_COMPLETE_NON_BLOCKING) {
            const uint64_t *fields = move_fields(stretch, move);
            pending_end(&state->pending, &state->devices.transfers, (Key){fields[0], fields[1]},
                        move->time, NULL);
        }
    }
}

static void flush(void *result, void *data, const Stretch *stretch)
{
    GpuState *state = data;
    state->stream.key.a = stretch->location;
    if (is_stream(stretch->view, stretch->location))
        *keyed_row(&((Devices *)result)->streams, state->stream.key) = state->stream;
    state->stream = (Lane){0};
    pending_clear(&state->pending);
}

static void retire(void *result, void *state)
{
    Devices *devices = result, *part = state;
    movements_add(&devices->kernels, &part->kernels);
    movements_add(&devices->transfers, &part->transfers);
}

static void finish(void *result)
{
    Devices *devices = result;
    keyed_sort(&devices->kernels);
    keyed_sort(&devices->transfers);
    keyed_sort(&devices->streams);
}

static void visit_devices(Visitor *visitor, void *data)
{
    Devices *devices = data;
    keyed_visit(visitor, &devices->kernels);
    keyed_visit(visitor, &devices->transfers);
    keyed_visit(visitor, &devices->streams);
}

static void visit_gpu_state(Visitor *visitor, void *state)
{
    visit_devices(visitor, state);
    pending_visit(visitor, &((GpuState *)state)->pending);
}

const Consumer gpu_consumer = {
    .result_size = sizeof(Devices),
    .state_size = sizeof(GpuState),
    .visit_result = visit_devices,
    .visit_state = visit_gpu_state,
    .applies = applies,
    .feed = feed,
    .flush = flush,
    .retire = retire,
    .finish = finish,
};

static void append_answer(const View *view, const Devices *devices, uint64_t length, GString *text)
{
    size_t count = devices->streams.rows.count;
    Sum computing = 0, copying = 0, active = 0, whole = (Sum)length * count;
    vec_each (stream, &devices->streams.rows) {
        computing += stream->computing;
        copying += stream->copying;
        active += stream->active;
    }
    if (!count)
        report_say(text, "This view has no accelerator streams.");
    else
        report_say(text, "%s stream%s, over %s: %s in kernels, %s in transfers, %s idle.",
                   show_count(count).text, plural(count), show_ticks(view, length).text,
                   show_percent(computing, whole).text, show_percent(copying, whole).text,
                   show_percent(whole - active, whole).text);
}

static void append_kernels(const View *view, const Profile *profile, const Movements *kernels,
                           GString *text)
{
    Sum ticks = 0;
    vec_each (kernel, &kernels->rows)
        ticks += kernel->ticks;
    auto_vec Ranking ranking = movements_rank(kernels);
    g_autoptr(Grid) grid = grid_new("<kernel", "launches", "time", "share", "mean");
    vec_each (ranked, &ranking) {
        const Movement *kernel = &kernels->rows.at[ranked->index];
        grid_row(grid, profile->costs.at[kernel->key.a].routine->name,
                 show_count(kernel->count).text, show_ticks(view, kernel->ticks).text,
                 show_percent(kernel->ticks, ticks).text,
                 show_ticks(view, (double)kernel->ticks / (double)kernel->count).text);
    }
    grid_append_section(grid, text, "Kernels");
}

static void append_transfers(const View *view, const Movements *transfers, GString *text)
{
    static const char *const directions[2][2] = {{"", "host to device"},
                                                 {"device to host", "device to device"}};
    g_autoptr(Grid) grid = grid_new("<direction", "count", "bytes", "mean", "time", "bandwidth");
    vec_each (row, &transfers->rows) {
        MovementCells cells = movement_cells(view, row);
        grid_row(grid, directions[row->key.a][row->key.b], MOVEMENT_CELLS(cells));
    }
    grid_append_section(grid, text, "Transfers");
}

static void append_streams(View *view, const Devices *devices, uint64_t length, GString *text)
{
    g_autoptr(Grid) grid = grid_new("<rank and stream", "kernels", "transfers", "idle", "share");
    vec_each (stream, &devices->streams.rows) {
        g_autofree char *label = location_label(view, (Ref)stream->key.a);
        grid_row(grid, label, show_ticks(view, stream->computing).text,
                 show_ticks(view, stream->copying).text,
                 show_ticks(view, length - stream->active).text,
                 show_percent(length - stream->active, length).text);
    }
    grid_append_section(grid, text, "Streams");
}

static void append_host(const View *view, const Profile *profile, const Movements *kernels,
                        GString *text)
{
    g_autoptr(Grid) grid = grid_new("<region", "calls", "time", "mean");
    vec_each (entry, &profile->order) {
        const Cost *cost = *entry;
        size_t routine = (size_t)(cost - profile->costs.at);
        size_t place = vec_bisect(&kernels->rows, row, row->key.a < routine);
        bool is_launched = place < kernels->rows.count && kernels->rows.at[place].key.a == routine;
        if (cost->routine->work == WORK_GPU && !is_launched)
            grid_row(grid, cost->routine->name, show_count(cost->calls).text,
                     show_ticks(view, cost->exclusive.sum).text,
                     show_ticks(view, (double)cost->exclusive.sum / (double)cost->calls).text);
    }
    grid_append_section(grid, text, "Calls of the accelerator's API, with exclusive time");
}

static bool render(const Target *target, GString *text, GError **error)
{
    View *view = target->view;
    const Devices *devices = pass_result(view, &gpu_consumer, error);
    const Profile *profile = devices ? view_profile(view, error) : NULL;
    const Timing *timing = profile ? view_timing(view, error) : NULL;
    if (!timing)
        return false;
    append_answer(view, devices, timing->end - timing->start, text);
    append_kernels(view, profile, &devices->kernels, text);
    append_transfers(view, &devices->transfers, text);
    append_streams(view, devices, timing->end - timing->start, text);
    append_host(view, profile, &devices->kernels, text);
    return true;
}

const FileClass gpu_report = {
    .name = "gpu.txt",
    .summary = "kernels, transfers and the idle time of accelerators",
    .applies = applies,
    .render = render,
};
