/*
 * A report with parallel callbacks as an analysis, so that it shares the pass of the other reports
 * and is spread over the ranks of froomfs-mpi. Its failure is its own, not that of the pass.
 */
#include "plugin/parallel.h"

typedef struct {
    Froomfs fs;
    PluginTrack track;
} LocationContext;

typedef struct {
    LocationContext *context; /* until the location's end, so it is never saved */
    Spill text;
    Bytes failure; /* a message with its NUL */
} ParallelState;

static void end_script(ParallelRun *run)
{
    context_clear(&run->fs);
    script_clear(&run->script);
    run->fs = (Froomfs){0};
    vec_each (text, &run->texts)
        spill_clear(text);
    vec_free(&run->texts);
}

static void free_context(LocationContext *context)
{
    state_clear(&context->track, sizeof context->track, track_visit);
    context_clear(&context->fs);
    g_free(context);
}

bool context_is_shareable(const Froomfs *fs)
{
    return fs->script->order == FROOMFS_PARALLEL && fs->script->has_callbacks && !fs->has_read;
}

/* Fails only for an error that may not come again. */
static bool keep_lasting(const Froomfs *fs, Bytes *failure, GError **error)
{
    if (fs->error && !error_is_lasting(fs->error))
        return context_check((Froomfs *)fs, error);
    if (fs->error)
        vec_append(failure, fs->error->message, strlen(fs->error->message) + 1);
    return true;
}

/* Nobody may have asked for this report yet, so its setup must not cost a pass. */
static bool begin(void *result, View *view, GError **error)
{
    ParallelRun *run = result;
    run->script = (Script){.plugin = run->plugin, run->report->name, view, view};
    run->fs =
        (Froomfs){&run->script, IN_SETUP, .must_not_read = true, .recording = &run->recording};
    recording_begin(&run->recording, view);
    vec_pad(&run->texts, view_location_count(view));
    run->runs = setup_run(&run->fs, run->report->setup, NULL) && context_is_shareable(&run->fs);
    return keep_lasting(&run->fs, &run->failure, error);
}

static bool feed(void *data, const AnalysisInput *input, GError **error)
{
    ParallelState *state = data;
    const ParallelRun *run = input->result;
    if (!run->runs || state->failure.count)
        return true;
    if (!state->context) {
        state->context = g_new(LocationContext, 1);
        *state->context = (LocationContext){
            {(Script *)&run->script, IN_CALLBACK, .track = &state->context->track},
            {.location = input->location}};
    }
    Froomfs *fs = &state->context->fs;
    dispatch_batch(fs, input->records, input->is_last);
    if (fs->text) {
        vec_append(&state->text.tail, fs->text->str, fs->text->len);
        g_string_truncate(fs->text, 0);
    }
    if (!keep_lasting(fs, &state->failure, error))
        return false;
    if (!input->is_last && !fs->error)
        return spill_flush(&state->text, 0, error);
    g_clear_pointer(&state->context, free_context);
    return spill_finish(&state->text, error);
}

static void add_rank(void *result, const RankStates *rank)
{
    ParallelRun *run = result;
    for (size_t i = 0; i < rank->count; i++) {
        ParallelState *state = (ParallelState *)rank->states + i;
        run->texts.at[rank->locations[i]] = state->text;
        state->text = (Spill){0};
        if (!run->failure.count)
            vec_append(&run->failure, state->failure.at, state->failure.count);
    }
}

static bool finish(void *result, View *view G_GNUC_UNUSED, GError **error)
{
    ParallelRun *run = result;
    bool ok = true;
    if (run->runs && !run->failure.count) {
        context_spool_text(&run->fs);
        vec_each (text, &run->texts) {
            for (size_t done = 0; done < text->tail.count && !run->fs.error; done += BLOCK_SIZE) {
                context_spool(&run->fs, text->tail.at + done,
                              MIN(text->tail.count - done, BLOCK_SIZE));
            }
        }
        pass_finish(&run->fs);
        ok = keep_lasting(&run->fs, &run->failure, error);
    }
    end_script(run);
    return ok;
}

/* A result is only ever freed. */
static void visit_run(Visitor *visitor, void *result)
{
    ParallelRun *run = result;
    visitor->refused |= visitor->mode != VISIT_FREE;
    if (visitor->refused)
        return;
    end_script(run);
    recording_clear(&run->recording);
    vec_free(&run->failure);
}

static void visit_parallel_state(Visitor *visitor, void *data)
{
    ParallelState *state = data;
    if (visitor->mode == VISIT_FREE)
        g_clear_pointer(&state->context, free_context);
    spill_visit(visitor, &state->text);
    visit_vec(visitor, &state->failure);
}

Analysis parallel_analysis(const ParallelRun *initial)
{
    return (Analysis){.size = sizeof(ParallelRun),
                      .visit = visit_run,
                      .initial = initial,
                      .state_size = sizeof(ParallelState),
                      .visit_state = visit_parallel_state,
                      .begin = begin,
                      .feed = feed,
                      .add_rank = add_rank,
                      .finish = finish};
}
