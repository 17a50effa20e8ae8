/* dropevents: records go by their class. */
#include "survey/cut.h"

#include "engine/step.h"
#include "trace/names.h"

#include <otf2/otf2.h>

/* In the order of EventClass's bits, and one more. */
static const char *const class_names[] = {"mpi",    "p2p",        "collective", "rma",
                                          "thread", "io",         "metric",     "parameter",
                                          "sample", "attributes", NULL};
enum { ATTRIBUTES = CLASS_SAMPLE << 1 };

typedef struct {
    uint8_t stays[EV_LIMIT];
    /* Only where some windows are MPI's and others are not: */
    Bytes mpi_windows;
    Cut *cut; /* since the beginning of a collective does not name its window */
} Dropping;

static bool parse_class(const Item *item, void *classes, Parsing *parsing G_GNUC_UNUSED,
                        GError **error)
{
    int bit = name_find(class_names, item->text);
    g_autofree char *choices = g_strjoinv(", ", (char **)class_names);
    if (bit < 0)
        return fail(error, ERROR_USAGE, "there is no class \"%s\"; choose from %s", item->text,
                    choices);
    *(unsigned *)classes |= 1U << bit;
    return true;
}

static bool is_mpi_window(const Dropping *dropping, uint64_t window)
{
    return window < dropping->mpi_windows.count && dropping->mpi_windows.at[window];
}

static void drop_collective(void *data, const Operation *op)
{
    Dropping *dropping = data;
    if (op->done.kind == EV_RMA_COLLECTIVE_END && op->type == OP_COLLECTIVE &&
        is_mpi_window(dropping, CHANNEL_COMM(op->channel)))
        cut_drop_operation(dropping->cut, op);
}

static bool plan(Cut *cut G_GNUC_UNUSED, View *view, Ref process, GError **error)
{
    OperationScan walk = {view->input, NULL, process, 0, UINT64_MAX, .visit = drop_collective,
                          view->data};
    return scan_operations(&walk, error);
}

static bool define(View *view, GError **error G_GNUC_UNUSED)
{
    Dropping *dropping = view->data;
    unsigned classes = *(const unsigned *)view->config;
    Ref windows = defs_count(view->defs, SPACE_WINDOW), of_mpi = 0;
    for (Ref window = 0; window < windows && classes & CLASS_MPI; window++) {
        uint64_t comm = defs_word(view->defs, SPACE_WINDOW, window, WINDOW_COMM);
        vec_push(&dropping->mpi_windows,
                 layout_paradigm(view_layout(view->input), comm) == OTF2_PARADIGM_MPI);
        of_mpi += *vec_last(&dropping->mpi_windows);
    }
    if (of_mpi && of_mpi == windows)
        classes |= CLASS_RMA;
    else if (of_mpi && !(classes & CLASS_RMA))
        dropping->cut = cut_new(view, plan);
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        dropping->stays[kind] = !(event_kinds[kind].classes & classes);
    return true;
}

static void clear(void *data)
{
    Dropping *dropping = data;
    vec_free(&dropping->mpi_windows);
    g_clear_pointer(&dropping->cut, cut_free);
}

static bool open_cursor(Cursor *cursor, GError **error)
{
    Dropping *dropping = cursor->view->data;
    return !dropping->cut || cut_prepare(dropping->cut, cursor->location, error);
}

static void drop_mpi_windows(Cursor *cursor, Batch *batch)
{
    const Dropping *dropping = cursor->view->data;
    cut_apply(dropping->cut, cursor->location, cursor->state, batch,
              cursor->input->tally.events - batch->events.count);
    Event *out = batch->events.at;
    batch_each (event, batch) {
        int field = event_kinds[event->kind].classes & CLASS_RMA
                        ? kind_find_field(event->kind, FIELD_REF, SPACE_WINDOW)
                        : -1;
        if (field < 0 || !is_mpi_window(dropping, event_fields(batch, event)[field]))
            *out++ = *event;
    }
    batch->events.count = (size_t)(out - batch->events.at);
}

static bool apply(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    const Dropping *dropping = cursor->view->data;
    if (dropping->cut)
        drop_mpi_windows(cursor, batch);
    const uint8_t *stays = dropping->stays;
    batch_keep_if(batch, event, stays[event->kind]);
    if (*(const unsigned *)cursor->view->config & ATTRIBUTES)
        batch_each (event, batch)
            event_truncate_attributes(batch, event, 0);
    return true;
}

static const ParamType classes_param = {.parse = parse_class, .is_list = true};

const StepClass dropevents_step = {
    .name = "dropevents",
    .usage = "dropevents=CLASSES",
    .example = "dropevents=metric,attributes",
    .summary = "Removes all records of these classes: mpi, p2p, collective, rma, thread, io, "
               "metric, parameter, sample, attributes.",
    .params = (const Param[]){{.type = &classes_param}, {0}},
    .config_size = sizeof(unsigned),
    .view = {.data_size = sizeof(Dropping),
             .clear = clear,
             .define = define,
             .commutes_with_cuts = true,
             .state_size = sizeof(CutPosition),
             .open = open_cursor,
             .apply = apply},
};
