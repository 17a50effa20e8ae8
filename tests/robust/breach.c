/* Reads a view that breaks the contract in the way that its argument names. Built with assertions.
 */
#include "trace/cursor.h"

static const char *breach;

static bool fill(Cursor *cursor, Batch *batch, GError **error G_GNUC_UNUSED)
{
    Words *words = cursor->state;
    vec_push(words, 1);
    if (g_str_equal(breach, "saved")) {
        vec_reserve(words, 3);
        memcpy(vec_extend(words, 3), &(Words){words->at, 1, words->room}, sizeof *words);
    }
    batch_add_call(batch, EV_ENTER, 20, g_str_equal(breach, "region") ? 7 : NO_REF);
    batch_emit(batch, EV_MPI_SEND, g_str_equal(breach, "time") ? 10 : 20, 0,
               g_str_equal(breach, "reference") ? 7 : NO_REF, 0, 8);
    if (g_str_equal(breach, "fields"))
        batch_emit(batch, EV_MPI_SEND, 30, 0);
    if (g_str_equal(breach, "payload"))
        batch->words.count--;
    return cursor->ended = true;
}

static void visit(Visitor *visitor, void *state)
{
    if (!g_str_equal(breach, "pointer"))
        visit_vec(visitor, (Words *)state);
}

static bool keep_all(Cursor *cursor G_GNUC_UNUSED, Batch *batch, GError **error G_GNUC_UNUSED)
{
    batch->events.count -= g_str_equal(breach, "count");
    return true;
}

int main(int argc, char **argv)
{
    static const ViewClass source_class = {
        .state_size = sizeof(Words), .visit = visit, .fill = fill};
    static const ViewClass step_class = {.keeps_counts = true, .apply = keep_all};
    breach = argv[argc - 1];
    g_autoptr(View) source = view_new(&source_class, NULL, "source");
    g_autoptr(View) step = view_new(&step_class, source, "step");
    g_autoptr(Cursor) cursor = view_define(step, NULL) ? cursor_open(step, 0, NULL) : NULL;
    g_auto(Batch) batch = {0};
    return !(cursor && cursor_next(cursor, &batch, WANT_ALL, NULL));
}
