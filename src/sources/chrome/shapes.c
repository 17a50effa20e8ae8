#include "sources/chrome/shapes.h"

#include <otf2/otf2.h>

enum { MAX_BYTES = 16 << 20, LONGEST_ELEMENT = 16 << 10, MAX_DIGITS = 18, NUMERAL_ROOM = 40 };

/* What stands for a number in a skeleton. A file may have such bytes, so the holes are counted. */
enum { INTEGER_HOLE = 1, FRACTION_HOLE };

/* Where a number goes. Those from TO_ARGUMENT on count the arguments. */
enum { TO_TS, TO_DUR, TO_PID, TO_TID, TO_ID, TO_SF, TO_NOWHERE, TO_ARGUMENT };

struct Shape {
    Key hash;
    Bytes skeleton;
    Indices targets; /* by hole */
    Records records; /* just one */
    bool has_tid;
};

/* Gives the end of a plain decimal number, which json-c would read as it stands; or else `at`. */
static const char *scan_numeral(const char *at, const char *end, Numeral *numeral)
{
    const char *next = at;
    while (next < end && g_ascii_isdigit(*next))
        next++;
    if (next - at > MAX_DIGITS || (*at == '0' && next - at > 1))
        return at;
    bool is_integer = end - next < 2 || *next != '.' || !g_ascii_isdigit(next[1]);
    for (next += !is_integer; next < end && g_ascii_isdigit(*next);)
        next++;
    if (next == end || next - at >= NUMERAL_ROOM - 1 || g_ascii_isalpha(*next) || *next == '.')
        return at;
    bool is_negative = at[-1] == '-';
    *numeral = (Numeral){at - is_negative, (size_t)(next - at) + is_negative, is_integer};
    return next;
}

static Key hash_of(const Bytes *skeleton)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < skeleton->count; at += sizeof hash) {
        uint64_t word;
        memcpy(&word, skeleton->at + at, sizeof word);
        hash = ((hash << 23 | hash >> 41) ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return (Key){hash, skeleton->count};
}

/* Takes out the numbers that follow a colon in the event itself, or in an object directly in it. */
static void find_skeleton(ShapeFinder *finder, const Element *element)
{
    static const bool matters[256] = {
        ['"'] = true, ['{'] = true, ['['] = true, ['}'] = true, [']'] = true, [':'] = true};
    const char *at = element->text, *end = at + element->length, *copied = at;
    finder->skeleton.count = finder->numerals.count = finder->members = 0;
    uint8_t *out = vec_reserve(&finder->skeleton, element->length + sizeof(uint64_t));
    for (int depth = 0; at < end;) {
        char mark = *at++;
        if (!matters[(uint8_t)mark])
            continue;
        if (mark == '"') {
            at = string_end(at, end);
            at += at < end;
        } else if (mark != ':') {
            depth += mark == '{' || mark == '[' ? 1 : -1;
        } else if (depth <= 2) {
            finder->members++;
            while (at < end && (*at == ' ' || *at == '-'))
                at++;
            Numeral numeral;
            const char *after =
                at < end && g_ascii_isdigit(*at) ? scan_numeral(at, end, &numeral) : at;
            if (after == at)
                continue;
            out = mempcpy(out, copied, (size_t)(at - copied));
            *out++ = numeral.is_integer ? INTEGER_HOLE : FRACTION_HOLE;
            vec_push(&finder->numerals, numeral);
            copied = at = after;
        }
    }
    out = mempcpy(out, copied, (size_t)(end - copied));
    memset(out, 0, sizeof(uint64_t));
    finder->skeleton.count = (size_t)(out - finder->skeleton.at);
    finder->hash = hash_of(&finder->skeleton);
}

static uint64_t integer_of(const Numeral *numeral)
{
    bool is_negative = *numeral->digits == '-';
    uint64_t value = 0;
    for (size_t i = is_negative; i < numeral->length; i++)
        value = value * 10 + (uint64_t)(numeral->digits[i] - '0');
    return is_negative ? -value : value;
}

static const char *spell(const Numeral *numeral, char text[NUMERAL_ROOM])
{
    *(char *)mempcpy(text, numeral->digits, numeral->length) = 0;
    return text;
}

static uint64_t argument_of(const Numeral *numeral)
{
    if (numeral->is_integer)
        return integer_of(numeral);
    double number = g_ascii_strtod(spell(numeral, (char[NUMERAL_ROOM]){0}), NULL);
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static bool fill_holes(const Shape *shape, const ShapeFinder *finder, Record *record,
                       Argument *arguments)
{
    char spelled[TO_DUR + 1][NUMERAL_ROOM];
    const char *times[TO_DUR + 1] = {NULL, NULL};
    Label *labels[] = {&record->process, &record->thread, &record->id, &record->frame};
    for (size_t hole = 0; hole < shape->targets.count; hole++) {
        const Numeral *numeral = &finder->numerals.at[hole];
        uint32_t target = shape->targets.at[hole];
        if (target >= TO_ARGUMENT)
            arguments[target - TO_ARGUMENT].value = argument_of(numeral);
        else if (target <= TO_DUR)
            times[target] = spell(numeral, spelled[target]);
        else if (target != TO_NOWHERE)
            labels[target - TO_PID]->number = integer_of(numeral);
    }
    if (!shape->has_tid)
        record->thread = record->process;
    return record_set_times(record, times[TO_TS], times[TO_DUR]) == TIMES_RIGHT;
}

bool shapes_recall(const Shapes *shapes, ShapeFinder *finder, const Element *element,
                   Records *records)
{
    finder->skeleton.count = 0;
    if (element->length > LONGEST_ELEMENT)
        return false;
    find_skeleton(finder, element);
    uint64_t number = table_get(&shapes->by_hash, finder->hash);
    const Shape *shape = number ? shapes->all.at[number - 1] : NULL;
    if (!shape || shape->targets.count != finder->numerals.count ||
        memcmp(shape->skeleton.at, finder->skeleton.at, shape->skeleton.count) != 0)
        return false;
    Record record = *shape->records.records.at;
    record.shape = (uint32_t)number;
    record.texts = (const char *)shape->records.texts.at;
    record.first_argument = (uint32_t)records->arguments.count;
    vec_reserve(&records->arguments, 1);
    vec_append(&records->arguments, shape->records.arguments.at, record.argument_count);
    if (!fill_holes(shape, finder, &record, records->arguments.at + record.first_argument)) {
        records->arguments.count = record.first_argument;
        return false;
    }
    vec_push(&records->records, record);
    return true;
}

static bool is_number(json_object *value)
{
    return json_object_is_type(value, json_type_int) ||
           json_object_is_type(value, json_type_double);
}

static size_t list_arguments(Shape *shape, json_object *arguments)
{
    uint32_t index = 0;
    json_object_object_foreach (arguments, name, value) {
        (void)name;
        if (is_number(value))
            vec_push(&shape->targets, TO_ARGUMENT + index);
        index++;
    }
    return index;
}

/* False if the record depends on a number in any way that fill_holes does not know. */
static bool list_targets(Shape *shape, json_object *event, size_t *members)
{
    static const char *const names[] = {"ts", "dur", "pid", "tid", "id", "sf"};
    json_object_object_foreach (event, name, value) {
        uint32_t target = 0;
        while (target < TO_NOWHERE && !g_str_equal(names[target], name))
            target++;
        ++*members;
        shape->has_tid |= target == TO_TID && value;
        if (g_str_equal(name, "args") && json_object_is_type(value, json_type_object))
            *members += list_arguments(shape, value);
        else if (g_str_equal(name, "id2") || g_str_equal(name, "bind_id"))
            return false;
        else if (!is_number(value) && target <= TO_DUR)
            return false;
        else if (!is_number(value))
            continue;
        else if (target == TO_NOWHERE
                     ? record_reads_member(name)
                     : target > TO_DUR && !json_object_is_type(value, json_type_int))
            return false;
        else
            vec_push(&shape->targets, target);
    }
    return true;
}

static void shape_free(Shape *shape)
{
    vec_free(&shape->skeleton);
    vec_free(&shape->targets);
    records_clear(&shape->records);
    g_free(shape);
}

void shapes_propose(const Shapes *shapes, ShapeFinder *finder, json_object *event)
{
    if (shapes->bytes > MAX_BYTES || !finder->skeleton.count ||
        !json_object_is_type(event, json_type_object) ||
        table_get(&shapes->by_hash, finder->hash) ||
        table_set(&finder->is_proposed, finder->hash, 1))
        return;
    Shape *shape = g_new0(Shape, 1);
    size_t members = 0;
    shape->hash = finder->hash;
    records_reset(&shape->records);
    /* If a name comes twice, json-c has fewer members than the text, and in another order. */
    if (!list_targets(shape, event, &members) || members != finder->members ||
        shape->targets.count != finder->numerals.count ||
        !records_add(&shape->records, event, NULL) || !shape->records.records.count) {
        shape_free(shape);
        return;
    }
    vec_append(&shape->skeleton, finder->skeleton.at, finder->skeleton.count);
    vec_push(&finder->proposed, shape);
}

void shapes_adopt(Shapes *shapes, ShapeFinder *finder)
{
    vec_each (each, &finder->proposed) {
        Shape *shape = *each;
        if (table_get(&shapes->by_hash, shape->hash)) {
            shape_free(shape);
            continue;
        }
        vec_push(&shapes->all, shape);
        table_set(&shapes->by_hash, shape->hash, shapes->all.count);
        shapes->bytes += sizeof *shape + shape->skeleton.room + shape->records.texts.room +
                         shape->records.records.room * sizeof(Record) +
                         shape->records.arguments.room * sizeof(Argument);
    }
    finder->proposed.count = 0;
    table_clear(&finder->is_proposed);
}

static void shape_list_free(ShapeList *list)
{
    vec_each (shape, list)
        shape_free(*shape);
    vec_free(list);
}

void shape_finder_clear(ShapeFinder *finder)
{
    vec_free(&finder->skeleton);
    vec_free(&finder->numerals);
    shape_list_free(&finder->proposed);
    table_clear(&finder->is_proposed);
}

void shapes_clear(Shapes *shapes)
{
    shape_list_free(&shapes->all);
    table_clear(&shapes->by_hash);
}
