#include "engine/producer.h"

void run_begin(Run *run, const Target *target)
{
    *run = (Run){.target = target, .state = g_malloc0(target->class->state_size)};
}

static bool render(Run *run, Bytes *block, GError **error)
{
    GString *text = g_string_new(NULL);
    run->ended = run->target->class->render(run->target, text, error);
    vec_free(block);
    block->count = block->room = text->len;
    block->at = (uint8_t *)g_string_free(text, FALSE);
    return run->ended;
}

bool run_next(Run *run, Bytes *block, GError **error)
{
    const FileClass *class = run->target->class;
    run->block++;
    if (class->render)
        return render(run, block, error);
    for (block->count = 0; block->count < BLOCK_SIZE && !run->ended;)
        if (!job_continues(error) ||
            !class->write(run->target, run->state, block, &run->ended, error))
            return false;
    return true;
}

void run_end(Run *run)
{
    if (run->state)
        state_clear(run->state, run->target->class->state_size, run->target->class->visit);
    g_free(run->state);
    *run = (Run){0};
}

bool run_save(const Run *run, Checkpoint *checkpoint)
{
    const FileClass *class = run->target->class;
    checkpoint->saved.count = 0;
    bool saved = state_save(run->state, class->state_size, class->visit, &checkpoint->saved);
    checkpoint->block = saved ? run->block : 0;
    return saved;
}

bool run_resume(Run *run, const Target *target, const Checkpoint *checkpoint, GError **error)
{
    run_begin(run, target);
    run->block = checkpoint->block;
    return !run->block || state_load(run->state, target->class->state_size, target->class->visit,
                                     &checkpoint->saved, error);
}
