/*
 * Reading a file's records in parallel. It goes in rounds, each a parallel loop in which one task
 * cuts the pieces for the next round, one consumes those of the round before, and the others parse.
 */
#include "base/pool.h"
#include "sources/chrome/records.h"

enum { PIECE_SIZE = 64 << 10, PIECES_PER_THREAD = 16, MAX_PIECES = 128 };
enum { TASK_CUT, TASK_CONSUME, TASK_PARSE, STAGES = 3 };

typedef struct {
    Bytes text;            /* the elements, one after the other */
    VEC(Element) elements; /* whose `text` is set as they are parsed */
    Records records;
    GError *error; /* met after the last of the records */
} InputPiece;

typedef struct {
    InputPiece pieces[MAX_PIECES];
    size_t count;
} Round;

typedef struct {
    Elements elements;
    bool all_cut;
    Round rounds[STAGES];
    Round *to_cut, *to_parse, *to_consume;
    RecordsFunc *consume;
    void *data;
} Pipeline;

static void cut_piece(Pipeline *pipeline, InputPiece *piece)
{
    piece->text.count = piece->elements.count = 0;
    while (piece->text.count < PIECE_SIZE) {
        Element element;
        if (!elements_next(&pipeline->elements, &element, &piece->error) || !element.text) {
            pipeline->all_cut = true;
            return;
        }
        vec_append(&piece->text, element.text, element.length);
        vec_push(&piece->elements, element);
    }
}

static void parse_piece(InputPiece *piece, InputFile *file)
{
    g_autoptr(json_tokener) tokener = element_tokener_new();
    const char *text = (const char *)piece->text.at;
    records_reset(&piece->records);
    vec_each (element, &piece->elements) {
        GError *error = NULL;
        element->text = text;
        text += element->length;
        if (!records_add(&piece->records, element, tokener, file, &error)) {
            g_clear_error(&piece->error);
            piece->error = error;
            return;
        }
    }
}

static bool consume_round(Pipeline *pipeline, Round *round, GError **error)
{
    for (InputPiece *piece = round->pieces; piece < round->pieces + round->count; piece++) {
        if (!pipeline->consume(pipeline->data, &piece->records, error))
            return false;
        if (piece->error) {
            g_propagate_error(error, g_steal_pointer(&piece->error));
            return false;
        }
    }
    return true;
}

static bool run_task(void *data, size_t task, GError **error)
{
    Pipeline *pipeline = data;
    if (task == TASK_CONSUME)
        return consume_round(pipeline, pipeline->to_consume, error);
    if (task == TASK_CUT) {
        Round *round = pipeline->to_cut;
        size_t wanted = MIN((size_t)PIECES_PER_THREAD * pool_threads(), MAX_PIECES);
        for (round->count = 0; round->count < wanted && !pipeline->all_cut; round->count++)
            cut_piece(pipeline, &round->pieces[round->count]);
    } else {
        parse_piece(&pipeline->to_parse->pieces[task - TASK_PARSE], pipeline->elements.file);
    }
    return job_continues(error);
}

static void pipeline_free(Pipeline *pipeline)
{
    for (size_t i = 0; i < (size_t)STAGES * MAX_PIECES; i++) {
        InputPiece *piece = &pipeline->rounds[i / MAX_PIECES].pieces[i % MAX_PIECES];
        vec_free(&piece->text);
        vec_free(&piece->elements);
        records_clear(&piece->records);
        g_clear_error(&piece->error);
    }
    elements_clear(&pipeline->elements);
    g_free(pipeline);
}

bool records_read(InputFile *file, RecordsFunc *consume, void *data, uint64_t *epoch,
                  GError **error)
{
    Pipeline *pipeline = g_new0(Pipeline, 1);
    pipeline->elements.file = file;
    pipeline->consume = consume;
    pipeline->data = data;
    bool ok = true, more = true;
    for (size_t turn = 0; ok && more; turn++) {
        pipeline->to_consume = &pipeline->rounds[turn % STAGES];
        pipeline->to_parse = &pipeline->rounds[(turn + 1) % STAGES];
        pipeline->to_cut = &pipeline->rounds[(turn + 2) % STAGES];
        ok = pool_for("Chrome trace", TASK_PARSE + pipeline->to_parse->count, run_task, pipeline,
                      error);
        more = pipeline->to_cut->count || pipeline->to_parse->count;
    }
    *epoch = pipeline->elements.epoch;
    pipeline_free(pipeline);
    return ok;
}
