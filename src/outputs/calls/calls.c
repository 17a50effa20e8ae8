#include "outputs/calls/calls.h"

#include "codec/call_names.h"
#include "codec/call_stream.h"
#include "outputs/calls/fold.h"
#include "trace/cursor.h"

#include <otf2/otf2.h>

/* How the streams number the regions. Readers take that from regions.txt, so it may change. */
typedef struct {
    Indices order; /* by number: the region */
    Indices slots; /* by slot in the view: the slot in the streams */
} RegionNumbering;

/*
 * A stream pays for the distance between the numbers of the regions that it meets, and Score-P
 * defines hundreds of MPI routines of which a program calls a dozen. So the usual ones come first,
 * roughly as programs meet them, then all that is not MPI, then the rest.
 */
static size_t precedence(const Defs *defs, Ref region)
{
    static const char *const usual[] = {
        "MPI_Init",       "MPI_Init_thread", "MPI_Comm_size", "MPI_Comm_rank", "MPI_Comm_dup",
        "MPI_Comm_split", "MPI_Bcast",       "MPI_Barrier",   "MPI_Irecv",     "MPI_Isend",
        "MPI_Waitall",    "MPI_Wait",        "MPI_Send",      "MPI_Recv",      "MPI_Sendrecv",
        "MPI_Allreduce",  "MPI_Reduce",      "MPI_Gather",    "MPI_Allgather", "MPI_Alltoall",
        "MPI_Comm_free",  "MPI_Finalize"};
    if (defs_word(defs, SPACE_REGION, region, REGION_PARADIGM) != OTF2_PARADIGM_MPI)
        return G_N_ELEMENTS(usual);
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        if (g_str_equal(usual[i], defs_name(defs, SPACE_REGION, region)))
            return i;
    return G_N_ELEMENTS(usual) + 1;
}

static bool number_regions(View *view, const Memo *memo G_GNUC_UNUSED, void *result,
                           GError **error G_GNUC_UNUSED)
{
    RegionNumbering *numbering = result;
    auto_vec Words sorted = {0};
    for (Ref region = 0; region < defs_count(view->defs, SPACE_REGION); region++)
        vec_push(&sorted, (uint64_t)precedence(view->defs, region) << 32 | region);
    vec_sort(&sorted, compare_words);
    vec_pad(&numbering->slots, sorted.count + 1);
    vec_each (word, &sorted) {
        vec_push(&numbering->order, (Ref)*word);
        numbering->slots.at[region_slot((Ref)*word)] = (uint32_t)numbering->order.count;
    }
    return true;
}

static void clear_numbering(void *result)
{
    RegionNumbering *numbering = result;
    vec_free(&numbering->order);
    vec_free(&numbering->slots);
}

static const Memo numbering_memo = {sizeof(RegionNumbering), number_regions, clear_numbering};

static bool render_names(const Target *target, GString *text, GError **error)
{
    const RegionNumbering *numbering = view_memo(target->view, &numbering_memo, error);
    if (numbering)
        call_names_write(target->view->defs, &numbering->order, text);
    return numbering != NULL;
}

/* The state of both files of a location. */
typedef struct {
    View *view;
    Ref location;
    Cursor *cursor;
    Batch batch;
    CallStream stream;
    Folding folding;
} CallsState;

static void visit_calls(Visitor *visitor, void *data)
{
    CallsState *state = data;
    batch_visit_scratch(visitor, &state->batch);
    call_stream_visit(visitor, &state->stream);
    folding_visit(visitor, &state->folding);
    cursor_visit(visitor, &state->cursor, state->view, state->location);
}

static bool next_batch(const Target *target, CallsState *state, bool *ended, GError **error)
{
    state->view = target->view;
    state->location = target->location;
    if (!state->cursor)
        state->cursor = cursor_open(target->view, target->location, error);
    if (!state->cursor || !cursor_next(state->cursor, &state->batch, WANT_ALL, error))
        return false;
    *ended = state->cursor->ended;
    return true;
}

static bool write_stream(const Target *target, void *data, Bytes *out, bool *ended, GError **error)
{
    CallsState *state = data;
    const RegionNumbering *numbering = view_memo(target->view, &numbering_memo, error);
    if (!numbering || !next_batch(target, state, ended, error))
        return false;
    call_stream_write(&state->stream, &state->batch, numbering->slots.at, *ended, out);
    return true;
}

static bool write_outline(const Target *target, void *data, Bytes *out, bool *ended, GError **error)
{
    CallsState *state = data;
    const Routines *routines = view_routines(target->view, error);
    if (!routines || !next_batch(target, state, ended, error))
        return false;
    folding_feed(&state->folding, routines, &state->batch, *ended, out);
    return true;
}

static const FileClass names_file = {
    .name = CALL_NAMES_FILE,
    .summary = "the names of the regions and locations",
    .render = render_names,
};

static const FileClass stream_file = {
    .name = CALL_STREAM_SUFFIX,
    .summary = "a location's calls and returns, compressed",
    .per_location = true,
    .write = write_stream,
    .state_size = sizeof(CallsState),
    .visit = visit_calls,
};

static const FileClass outline_file = {
    .name = ".txt",
    .summary = "a location's calls with loops folded, for diff",
    .per_location = true,
    .write = write_outline,
    .state_size = sizeof(CallsState),
    .visit = visit_calls,
};

static const FileClass *const *calls_classes(void)
{
    static const FileClass *const classes[] = {&names_file, &stream_file, &outline_file, NULL};
    return classes;
}

const Folder calls_output = {
    FOLDER_MEMO, "as=calls",
    "Calls and returns without time: compressed streams that can be a SOURCE again, and text with "
    "loops folded.",
    .classes = calls_classes};
