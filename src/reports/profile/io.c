/* io.txt. */
#include "reports/profile/operations.h"

#include <otf2/otf2.h>

enum { IO_HANDLE, BEGIN_MODE, BEGIN_BYTES = 3, BEGIN_MATCHING };
enum { COMPLETE_BYTES = 1, COMPLETE_MATCHING };
enum { CANCELLED_MATCHING = 1 };

/* OTF2's modes of operation, then our own. */
enum { MODE_OTHER = OTF2_IO_OPERATION_MODE_FLUSH + 1, MODE_OPEN, MODE_SEEK, MODE_COUNT };
static const char *const mode_names[MODE_COUNT] = {"read",  "write", "flush",
                                                   "other", "open",  "seek"};

typedef struct {
    Movements totals; /* by handle and mode */
    Pending pending;
} IoState;

static bool applies(View *view)
{
    return defs_count(view->defs, SPACE_HANDLE) > 0;
}

static void hear(IoState *state, const Move *move, const uint64_t *fields)
{
    uint64_t handle = fields[IO_HANDLE];
    switch (move->kind) {
    case EV_IO_CREATE_HANDLE:
    case EV_IO_SEEK:
        keyed_row(&state->totals, {handle, move->kind == EV_IO_SEEK ? MODE_SEEK : MODE_OPEN})
            ->count++;
        break;
    case EV_IO_OPERATION_BEGIN:
        pending_begin(&state->pending, &state->totals, (Key){handle, fields[BEGIN_MATCHING]},
                      (Key){handle, MIN(fields[BEGIN_MODE], MODE_OTHER)}, move->time,
                      fields[BEGIN_BYTES]);
        break;
    case EV_IO_OPERATION_COMPLETE:
        pending_end(&state->pending, &state->totals, (Key){handle, fields[COMPLETE_MATCHING]},
                    move->time, &fields[COMPLETE_BYTES]);
        break;
    case EV_IO_OPERATION_CANCELLED:
        pending_end(&state->pending, &state->totals, (Key){handle, fields[CANCELLED_MATCHING]},
                    move->time, &(uint64_t){0});
        break;
    default:
        break;
    }
}

static void feed(void *state, const Stretch *stretch)
{
    stretch_each (move, stretch)
        if (event_kinds[move->kind].classes & CLASS_IO)
            hear(state, move, move_fields(stretch, move));
}

static void flush(void *result G_GNUC_UNUSED, void *state, const Stretch *stretch G_GNUC_UNUSED)
{
    pending_clear(&((IoState *)state)->pending);
}

static void retire(void *result, void *state)
{
    movements_add(result, &((IoState *)state)->totals);
}

static void finish(void *result)
{
    keyed_sort((Movements *)result);
}

static void visit_totals(Visitor *visitor, void *result)
{
    keyed_visit(visitor, (Movements *)result);
}

static void visit_io_state(Visitor *visitor, void *data)
{
    IoState *state = data;
    keyed_visit(visitor, &state->totals);
    pending_visit(visitor, &state->pending);
}

const Consumer io_consumer = {
    .result_size = sizeof(Movements),
    .state_size = sizeof(IoState),
    .visit_result = visit_totals,
    .visit_state = visit_io_state,
    .applies = applies,
    .feed = feed,
    .flush = flush,
    .retire = retire,
    .finish = finish,
};

static const char *file_name(const Defs *defs, uint64_t handle)
{
    const char *name =
        defs_name(defs, SPACE_FILE, defs_word(defs, SPACE_HANDLE, handle, HANDLE_FILE));
    if (!*name)
        name = defs_name(defs, SPACE_HANDLE, handle);
    return *name ? name : "(unnamed)";
}

/*
 * Adds up by interface and mode and, with `by_file`, by file name. The key becomes the first handle
 * of that name, then the interface and the mode.
 */
static void regroup(const Defs *defs, const Movements *by_handle, bool by_file, Movements *groups)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    vec_each (row, &by_handle->rows) {
        char *name = (char *)(by_file ? file_name(defs, row->key.a) : "");
        const Movement *first = g_hash_table_lookup(firsts, name);
        if (!first) {
            g_hash_table_insert(firsts, name, row);
            first = row;
        }
        uint64_t interface = defs_word(defs, SPACE_HANDLE, row->key.a, HANDLE_PARADIGM);
        movement_add(groups, (Key){first->key.a, interface * MODE_COUNT + row->key.b}, row);
    }
}

static void append_groups(const View *view, const Movements *by_handle, bool by_file, GString *text)
{
    Movements groups = {0};
    regroup(view->defs, by_handle, by_file, &groups);
    auto_vec Ranking ranking = movements_rank(&groups);
    static const char *const titles[] = {"<file", "<interface", "<operation", "count", "bytes",
                                         "mean",  "time",       "bandwidth",  NULL};
    g_autoptr(Grid) grid = grid_from_titles(titles + !by_file);
    for (size_t i = 0; i < groups.rows.count; i++) {
        const Movement *row = &groups.rows.at[ranking.at[i].index];
        const char *name = file_name(view->defs, row->key.a);
        MovementCells cells = movement_cells(view, row);
        const char *line[] = {name,
                              defs_name(view->defs, SPACE_IO_PARADIGM, row->key.b / MODE_COUNT),
                              mode_names[row->key.b % MODE_COUNT], MOVEMENT_CELLS(cells), NULL};
        grid_add_row(grid, line + !by_file);
    }
    if (by_file)
        grid_append_section(grid, text, "By file");
    else
        grid_append(grid, text);
    keyed_clear(&groups);
}

static bool render(const Target *target, GString *text, GError **error)
{
    const Movements *by_handle = pass_result(target->view, &io_consumer, error);
    if (!by_handle)
        return false;
    if (!by_handle->rows.count) {
        report_say(text, "This view has no I/O operations.");
        return true;
    }
    append_groups(target->view, by_handle, false, text);
    append_groups(target->view, by_handle, true, text);
    g_string_append_c(text, '\n');
    report_say(text, "Time is summed over operations, so bandwidth is that of one at a time. An "
                     "interface that is built on another shows the same bytes again.");
    return true;
}

const FileClass io_report = {
    .name = "io.txt",
    .summary = "operations, bytes and bandwidth by file",
    .applies = applies,
    .render = render,
};
