/* as=csv: tables of calls, messages and metric samples. */
#include "base/escape.h"
#include "outputs/formats.h"
#include "outputs/text/messages.h"
#include "outputs/text/put.h"
#include "outputs/text/traversal.h"

/* What tells one table from another. */
typedef struct {
    Memo names; /* of `space` */
    Space space;
    const char *header;
    const TraversalCallbacks *callbacks; /* NULL for the messages */
} CsvTable;

typedef struct {
    bool begun;
    Traversal traversal;
    MessageMatcher matcher;
    Bytes whose; /* the first cells of the traversal's location */
} CsvState;

typedef struct {
    View *view;
    const Layout *layout;
    const Phrases *names;
    TickConverter converter;
    CsvState *state;
    Bytes *out;
} CsvWriter;

static bool compute_names(View *view, const Memo *memo, void *result, GError **error G_GNUC_UNUSED)
{
    phrases_add_names(result, view->defs, ((const CsvTable *)memo)->space, escape_append_csv);
    return true;
}

static inline void put_cell(Bytes *out, uint64_t number, char separator)
{
    put_unsigned(out, number);
    put_char(out, separator);
}

static void put_optional(Bytes *out, bool known, uint64_t number, char separator)
{
    if (known)
        put_unsigned(out, number);
    put_char(out, separator);
}

static void add_location_cell(CsvWriter *writer, Ref location)
{
    put_cell(&writer->state->whose,
             defs_word(writer->view->defs, SPACE_LOCATION, location, LOCATION_ID), ',');
}

static void arrive_for_calls(void *data, Ref location)
{
    CsvWriter *writer = data;
    const LocationInfo *place = &writer->layout->places.at[location];
    writer->state->whose.count = 0;
    put_optional(&writer->state->whose, place->rank != NO_REF, place->rank, ',');
    put_optional(&writer->state->whose, place->thread != NO_REF, place->thread, ',');
    add_location_cell(writer, location);
}

static void write_call(void *data, const TraversedCall *call, const CallTransition *move)
{
    if (move->direction > 0 || move->cause == CALL_SUSPENDED)
        return;
    const CsvWriter *writer = data;
    const Bytes *whose = &writer->state->whose;
    char *pen = pen_down(writer->out, whose->count + writer->names->room + 3 * (NUMBER_ROOM + 2));
    pen = spell_phrase(mempcpy(pen, whose->at, whose->count), writer->names, call->slot);
    *pen++ = ',';
    pen = spell_unsigned(pen, call->depth);
    *pen++ = ',';
    pen = spell_unsigned(pen, ticks_to_nanoseconds(&writer->converter, call->start));
    *pen++ = ',';
    pen = spell_unsigned(pen, ticks_to_nanoseconds(&writer->converter, move->time));
    *pen++ = '\n';
    pen_lift(writer->out, pen);
}

static void arrive_for_metrics(void *data, Ref location)
{
    CsvWriter *writer = data;
    writer->state->whose.count = 0;
    add_location_cell(writer, location);
}

static void write_samples(void *data, const Event *event)
{
    const CsvWriter *writer = data;
    const Batch *batch = &writer->state->traversal.batch;
    Bytes *out = writer->out;
    Sample sample;
    for (size_t i = 0;
         event->kind == EV_METRIC && metric_sample(writer->view->defs, batch, event, i, &sample);
         i++) {
        put_bytes(out, writer->state->whose.at, writer->state->whose.count);
        put_phrase(out, writer->names, sample.member + 1);
        put_char(out, ',');
        put_cell(out, ticks_to_nanoseconds(&writer->converter, event->time), ',');
        put_value(out, sample.type, sample.bits);
        put_char(out, '\n');
    }
}

static void put_rank(const CsvWriter *writer, Ref process)
{
    Ref rank = process == NO_REF ? NO_REF : writer->layout->places.at[process].rank;
    put_optional(writer->out, rank != NO_REF, rank, ',');
}

static void write_message(void *data, const MatchedOperation *message)
{
    const CsvWriter *writer = data;
    Bytes *out = writer->out;
    bool sent = message_was_sent(message), received = message_was_received(message);
    const Operation *known = sent ? &message->send : &message->receive;
    put_rank(writer, CHANNEL_FROM(known->channel));
    put_rank(writer, CHANNEL_TO(known->channel));
    put_phrase(out, writer->names,
               name_slot(writer->view->defs, SPACE_COMM, CHANNEL_COMM(known->channel)));
    put_char(out, ',');
    put_cell(out, CHANNEL_TAG(known->channel), ',');
    put_cell(out, known->bytes, ',');
    put_optional(out, sent,
                 ticks_to_nanoseconds(&writer->converter, operation_first(&message->send)->time),
                 ',');
    put_optional(out, received,
                 ticks_to_nanoseconds(&writer->converter, operation_last(&message->receive)->time),
                 '\n');
}

static bool write_sheet(const Target *target, void *data, Bytes *out, bool *ended, GError **error)
{
    const CsvTable *table = target->class->data;
    View *view = target->view;
    CsvState *state = data;
    if (!state->begun) {
        put_text(out, table->header);
        state->begun = true;
        state->traversal.view = view;
        /* Every Metric record has a definition, so without one there is nothing to look for. */
        *ended = table->space == SPACE_MEMBER && !defs_count(view->defs, SPACE_METRIC);
        return true;
    }
    CsvWriter writer = {view, view_layout(view), view_memo(view, &table->names, error),
                        .state = state, .out = out};
    if (!writer.names || !tick_converter_init(&writer.converter, view, error))
        return false;
    if (!table->callbacks)
        return messages_continue(&state->matcher, view, write_message, &writer, out, ended, error);
    bool ok = traversal_continue(&state->traversal, table->callbacks, &writer, out, error);
    *ended = traversal_is_over(&state->traversal);
    return ok;
}

static void visit(Visitor *visitor, void *data)
{
    CsvState *state = data;
    traversal_visit(visitor, &state->traversal);
    matcher_visit(visitor, &state->matcher);
    visit_vec(visitor, &state->whose);
}

#define SHEET(file, ...)                                                                           \
    {                                                                                              \
        .name = file, .write = write_sheet, .state_size = sizeof(CsvState), .visit = visit,        \
        .data = &(const CsvTable){{sizeof(Phrases), compute_names, phrases_clear}, __VA_ARGS__},   \
    }

static const TraversalCallbacks call_callbacks = {.arrive = arrive_for_calls, .call = write_call};
static const TraversalCallbacks metric_callbacks = {.arrive = arrive_for_metrics,
                                                    .event = write_samples};

static const FileClass calls_file =
    SHEET("calls.csv", SPACE_REGION, "rank,thread,location,region,depth,start_ns,end_ns\n",
          &call_callbacks);
static const FileClass messages_file =
    SHEET("messages.csv", SPACE_COMM, "sender,receiver,communicator,tag,bytes,send_ns,receive_ns\n",
          NULL);
static const FileClass metrics_file =
    SHEET("metrics.csv", SPACE_MEMBER, "location,metric,time_ns,value\n", &metric_callbacks);

static const FileClass *const *classes(void)
{
    static const FileClass *const all[] = {&calls_file, &messages_file, &metrics_file, NULL};
    return all;
}

const Folder csv_output = {FOLDER_MEMO, "as=csv", "calls.csv, messages.csv and metrics.csv",
                           .classes = classes};
