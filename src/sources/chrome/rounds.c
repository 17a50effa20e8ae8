/*
 * Reading a file's records in parallel. It goes in rounds, each a parallel loop in which one task
 * cuts the pieces for the next round, one consumes those of the round before, and the others parse.
 */
#include "base/pool.h"
#include "sources/chrome/shapes.h"

enum { PIECE_SIZE = 64 << 10, PIECES_PER_THREAD = 16, MAX_PIECES = 128 };
enum { TASK_CUT, TASK_CONSUME, TASK_PARSE, STAGES = 3 };

typedef struct {
    Bytes text;            /* the elements, one after the other */
    VEC(Element) elements; /* whose `text` is set as they are parsed */
    Records records;
    ShapeFinder finder;
    GError *error; /* met after the last of the records */
} InputPiece;

typedef struct {
    InputPiece pieces[MAX_PIECES];
    size_t count;
} Round;

typedef struct {
    Elements *elements;
    Shapes shapes; /* grows between rounds */
    size_t round_size, most_pieces;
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
        if (!elements_next(pipeline->elements, &element, &piece->error) || !element.text) {
            pipeline->all_cut = true;
            return;
        }
        vec_append(&piece->text, element.text, element.length);
        vec_push(&piece->elements, element);
    }
}

static bool parse_element(const Pipeline *pipeline, InputPiece *piece, const Element *element,
                          json_tokener *tokener, GError **error)
{
    InputFile *file = pipeline->elements->file;
    Records *records = &piece->records;
    if (shapes_recall(&pipeline->shapes, &piece->finder, element, records))
        return true;
    g_autoptr(json_object) event = NULL;
    g_autoptr(GError) cause = NULL;
    uint64_t mended = records->mended;
    if (!element_parse(element, tokener, file, &event, &records->mended, error))
        return false;
    if (!records_add(records, event, &cause))
        return fail_at(error, file, element->offset, "%s", cause->message);
    if (mended == records->mended)
        shapes_propose(&pipeline->shapes, &piece->finder, event);
    return true;
}

static void parse_piece(const Pipeline *pipeline, InputPiece *piece)
{
    g_autoptr(json_tokener) tokener = element_tokener_new();
    const char *text = (const char *)piece->text.at;
    records_reset(&piece->records);
    vec_each (element, &piece->elements) {
        GError *error = NULL;
        element->text = text;
        text += element->length;
        if (pipeline->elements->salvaging) {
            piece->records.unreadable += !parse_element(pipeline, piece, element, tokener, NULL);
        } else if (!parse_element(pipeline, piece, element, tokener, &error)) {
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
        /* The first rounds are short, so that the shapes are soon known. */
        size_t wanted = pipeline->round_size =
            MIN(2 * pipeline->round_size + 1, pipeline->most_pieces);
        for (round->count = 0; round->count < wanted && !pipeline->all_cut; round->count++)
            cut_piece(pipeline, &round->pieces[round->count]);
    } else {
        parse_piece(pipeline, &pipeline->to_parse->pieces[task - TASK_PARSE]);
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
        shape_finder_clear(&piece->finder);
        g_clear_error(&piece->error);
    }
    shapes_clear(&pipeline->shapes);
    g_free(pipeline);
}

bool records_read(Elements *elements, size_t files, RecordsFunc *consume, void *data,
                  GError **error)
{
    Pipeline *pipeline = g_new0(Pipeline, 1);
    pipeline->elements = elements;
    pipeline->most_pieces =
        CLAMP((size_t)PIECES_PER_THREAD * pool_threads() / files, PIECES_PER_THREAD, MAX_PIECES);
    pipeline->consume = consume;
    pipeline->data = data;
    bool ok = true, more = true;
    for (size_t turn = 0; ok && more; turn++) {
        pipeline->to_consume = &pipeline->rounds[turn % STAGES];
        pipeline->to_parse = &pipeline->rounds[(turn + 1) % STAGES];
        pipeline->to_cut = &pipeline->rounds[(turn + 2) % STAGES];
        ok = pool_for("Chrome trace", TASK_PARSE + pipeline->to_parse->count, run_task, pipeline,
                      error);
        for (size_t i = 0; i < pipeline->to_parse->count; i++)
            shapes_adopt(&pipeline->shapes, &pipeline->to_parse->pieces[i].finder);
        more = pipeline->to_cut->count || pipeline->to_parse->count;
    }
    pipeline_free(pipeline);
    return ok;
}
