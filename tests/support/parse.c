/* The notation into a Trace. A definition is made when it is first needed, after all that it refers
 * to, so ids come out dense, ascending and defined before use. */
#include "label.h"
#include "notation.h"
#include "scratch.h"
#include "test.h"

#include <otf2/otf2.h>

/* A count or a time that the events settle. */
#define AUTOMATIC (NONE - 1)

typedef struct {
    Kind kind;
    GStrv words; /* all of the statement's */
    bool made;
} Declaration;

typedef struct {
    Trace *trace;
    GPtrArray *declarations;
    GHashTable *declared[TYPE_TEXT]; /* label to Declaration */
    GHashTable *defined[TYPE_TEXT];  /* label to Record */
    GArray *location_ids;
    bool without_mpi, without_clock;
} Parser;

static uint64_t resolve(Parser *parser, Type space, const char *label);

static Kind kind_named(const char *word, bool event)
{
    Kind end = event ? EVENT_KIND_COUNT : KIND_COUNT;

    for (Kind kind = event ? 0 : EVENT_KIND_COUNT; kind < end; kind++)
        if (strcmp(layout_of(kind)->word, word) == 0)
            return kind;
    test_fail(__FILE__, __LINE__, "no %s is called %s", event ? "event" : "definition", word);
}

static uint64_t parse_number(Type type, const char *text)
{
    OTF2_AttributeValue value;
    char *end;

    if (type == TYPE_FLOAT) {
        value.float32 = (float)g_ascii_strtod(text, &end);
        value.uint64 = value.uint32;
    } else if (type == TYPE_DOUBLE) {
        value.float64 = g_ascii_strtod(text, &end);
    } else {
        value.uint64 = g_ascii_strtoull(text, &end, 0);
    }
    require(end > text && !*end, "%s is neither a number nor a word of its field", text);
    return value.uint64;
}

static uint64_t parse_value(Parser *parser, Type type, const char *text)
{
    uint64_t value;

    if (type == TYPE_TEXT) {
        g_autofree char *plain = unquote(text);
        return g_quark_from_string(plain);
    }
    if (strcmp(text, "none") == 0)
        return NONE;
    if (is_reference(type))
        return *text == '#' ? parse_number(TYPE_UINT64, text + 1) : resolve(parser, type, text);
    if (strcmp(text, "auto") == 0)
        return AUTOMATIC;
    return type_value(type, text, &value) ? value : parse_number(type, text);
}

static uint64_t sample_type(const Trace *trace, uint64_t metric, unsigned index)
{
    const Record *class = trace_find(trace, TYPE_METRIC, metric);
    const uint64_t *members;

    if (class && class->kind == KIND_MetricInstance)
        class = trace_find(trace, TYPE_METRIC, record_get(class, "class"));
    if (!class || index >= record_list(class, &members))
        return TYPE_UINT64;
    const Record *member = trace_find(trace, TYPE_MEMBER, members[index]);
    return member ? record_get(member, "type") : TYPE_UINT64;
}

static void append_value(Parser *parser, Kind kind, GArray *slots, const char *text)
{
    Type type = slot_type(kind, (uint64_t *)slots->data, slots->len);
    uint64_t value = parse_value(parser, type, text);

    g_array_append_val(slots, value);
}

static void append_list(Parser *parser, Kind kind, GArray *slots, Type type, const char *text)
{
    g_auto(GStrv) elements = split_unquoted(text, ",");

    for (unsigned i = 0; elements[i]; i++) {
        uint64_t before[] = {OTF2_IO_PARADIGM_PROPERTY_VERSION, TYPE_STRING};

        if (type == TYPE_SAMPLE)
            before[0] = sample_type(parser->trace, g_array_index(slots, uint64_t, 0), i);
        g_array_append_vals(slots, before, type == TYPE_VERSION ? 2 : type == TYPE_SAMPLE);
        append_value(parser, kind, slots, elements[i]);
    }
}

/* Sorts the words into `given`, by field, and returns the number of attributes among them. */
static unsigned assign_words(const Layout *layout, char **words, const char **given)
{
    unsigned attributes = 0;
    unsigned next = layout->space != TYPE_NONE;

    for (; *words; words++) {
        size_t length = strspn(*words, G_CSET_a_2_z "_");

        if (**words == '@') {
            attributes++;
        } else if ((*words)[length] == '=') {
            g_autofree char *name = g_strndup(*words, length);
            int place = layout_find(layout, name);

            require(place >= 0, "%s has no field %s", layout->word, name);
            given[place] = *words + length + 1;
        } else {
            while (next < layout->count && (layout->field[next].preset || given[next]))
                next++;
            require(next < layout->count, "%s has no bare field for %s", layout->word, *words);
            given[next] = *words;
        }
    }
    return attributes;
}

static Attribute parse_attribute(Parser *parser, const char *word)
{
    g_auto(GStrv) parts = split_unquoted(word + 1, "=");

    require(g_strv_length(parts) == 2, "%s is not @NAME=VALUE", word);
    uint64_t id = parse_value(parser, TYPE_ATTRIBUTE, parts[0]);
    const Record *definition = trace_find(parser->trace, TYPE_ATTRIBUTE, id);
    uint64_t type = definition ? record_get(definition, "type") : TYPE_UINT64;
    return (Attribute){id, type, parse_value(parser, (Type)type, parts[1])};
}

static Record *parse_record(Parser *parser, Kind kind, const char *label, char **words)
{
    const Layout *layout = layout_of(kind);
    const char *given[G_N_ELEMENTS(layout->field)] = {0};
    unsigned attributes = assign_words(layout, words, given);
    g_autoptr(GArray) slots = g_array_new(FALSE, TRUE, sizeof(uint64_t));

    g_array_set_size(slots, label != NULL);
    for (unsigned i = slots->len; i < layout->count; i++) {
        const Field *field = &layout->field[i];
        g_autofree char *text = given[i] ? g_strdup(given[i]) : field_default(kind, field, label);

        require(text, "%s %s needs its %s", layout->word, label ? label : "", field->name);
        if (field->stride)
            append_list(parser, kind, slots, field->type, text);
        else
            append_value(parser, kind, slots, text);
    }
    Record *record = record_new(kind, (uint64_t *)slots->data, slots->len, attributes);
    for (Attribute *attribute = record->attribute; *words; words++)
        if (**words == '@')
            *attribute++ = parse_attribute(parser, *words);
    if (label && given[0])
        record->field[0] = parse_number(TYPE_UINT64, given[0]);
    else if (label)
        record->field[0] = kind == KIND_Location
                               ? location_id(label)
                               : g_hash_table_size(parser->defined[layout->space]);
    return record;
}

/* One spelling for all the ways to write a label. */
static char *label_key(Type space, const char *label)
{
    if (space != TYPE_LOCATION)
        return unquote(label);
    return g_strdup_printf("%" G_GUINT64_FORMAT, location_id(label));
}

static uint64_t define(Parser *parser, Kind kind, const char *label, char **words)
{
    Type space = layout_of(kind)->space;
    Record *record = parse_record(parser, kind, label, words);

    trace_define(parser->trace, record);
    if (label)
        g_hash_table_insert(parser->defined[space], label_key(space, label), record);
    return record->field[0];
}

static uint64_t make(Parser *parser, Declaration *declaration)
{
    bool labelled = layout_of(declaration->kind)->space != TYPE_NONE;
    char **words = declaration->words + 1;

    require(!declaration->made, "%s refers to itself; use #ID for that", *words);
    declaration->made = true;
    return define(parser, declaration->kind, labelled ? *words : NULL, words + labelled);
}

static uint64_t resolve(Parser *parser, Type space, const char *label)
{
    g_autofree char *key = label_key(space, label);
    const Record *known = g_hash_table_lookup(parser->defined[space], key);
    Declaration *declaration = g_hash_table_lookup(parser->declared[space], key);
    Kind kind = EVENT_KIND_COUNT;

    if (known)
        return known->field[0];
    if (declaration)
        return make(parser, declaration);
    while (layout_of(kind)->space != space)
        kind++;
    return define(parser, kind, label, (char *[]){NULL});
}

static void declaration_free(void *declaration)
{
    g_strfreev(((Declaration *)declaration)->words);
    g_free(declaration);
}

/* The first declaration of a label counts, so the built-in ones come last. */
static void declare(Parser *parser, const char *statement)
{
    Declaration *declaration = g_new0(Declaration, 1);
    char **words = declaration->words = split_unquoted(statement, " ");
    Type space = layout_of(declaration->kind = kind_named(words[0], false))->space;

    g_ptr_array_add(parser->declarations, declaration);
    if (space == TYPE_NONE)
        return;
    require(words[1], "%s needs a label", statement);
    g_autofree char *key = label_key(space, words[1]);
    if (g_hash_table_contains(parser->declared[space], key))
        declaration->made = true;
    else
        g_hash_table_insert(parser->declared[space], g_steal_pointer(&key), declaration);
}

/* Where the location's label ends, if the statement starts with one; else 0. */
static size_t label_length(const char *statement)
{
    size_t length = strspn(statement, G_CSET_DIGITS ".");

    return length && statement[length] == ':' ? length + 1 : 0;
}

static void survey(Parser *parser, const char *statement)
{
    bool location = g_str_has_prefix(statement, "location ");

    if (location || label_length(statement)) {
        g_auto(GStrv) words = split_unquoted(statement, " ");
        uint64_t id = location_id(words[location]);

        g_array_append_val(parser->location_ids, id);
    }
    if (strcmp(statement, "without mpi") == 0)
        parser->without_mpi = true;
    else if (strcmp(statement, "without clock") == 0)
        parser->without_clock = true;
    else if (g_ascii_isalpha(*statement))
        declare(parser, statement);
}

static int compare_ids(const void *a, const void *b)
{
    return compare_location_ids(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void make_locations(Parser *parser)
{
    g_array_sort(parser->location_ids, compare_ids);
    for (unsigned i = 0; i < parser->location_ids->len; i++) {
        g_autoptr(GString) label = g_string_new("");

        append_location(label, g_array_index(parser->location_ids, uint64_t, i));
        resolve(parser, TYPE_LOCATION, label->str);
    }
}

static void make_world(Parser *parser)
{
    g_autoptr(GString) all = g_string_new("group locations type=comm_locations members=");
    g_autoptr(GString) ranks = g_string_new("group world members=");
    const uint64_t *members;

    for (unsigned i = 0; i < parser->trace->locations->len; i++) {
        const Location *location = parser->trace->locations->pdata[i];

        if (location->id >> 32 == 0 &&
            record_get(location->definition, "type") == OTF2_LOCATION_TYPE_CPU_THREAD)
            g_string_append_printf(all, "%" G_GUINT64_FORMAT ",", location->id);
    }
    declare(parser, all->str);
    uint64_t group = resolve(parser, TYPE_GROUP, "locations");
    unsigned size = record_list(trace_find(parser->trace, TYPE_GROUP, group), &members);
    for (unsigned rank = 0; rank < size; rank++)
        g_string_append_printf(ranks, "%u,", rank);
    declare(parser, ranks->str);
    declare(parser, "comm world world");
    resolve(parser, TYPE_COMM, "world");
}

static void make_definitions(Parser *parser)
{
    unsigned written = parser->declarations->len;

    declare(parser, "node machine class=machine parent=none");
    declare(parser, "group self type=comm_self");
    make_locations(parser);
    if (!parser->without_mpi)
        make_world(parser);
    for (unsigned i = 0; i < written; i++) {
        Declaration *declaration = parser->declarations->pdata[i];

        if (!declaration->made)
            make(parser, declaration);
    }
    if (!parser->without_clock && !trace_first(parser->trace, KIND_ClockProperties))
        define(parser, KIND_ClockProperties, NULL, (char *[]){NULL});
}

static uint64_t innermost_region(const GPtrArray *events)
{
    int depth = 0;

    for (unsigned i = events->len; i > 0; i--) {
        const Record *event = events->pdata[i - 1];

        depth += (event->kind == KIND_Leave) - (event->kind == KIND_Enter);
        if (depth < 0)
            return event->field[0];
    }
    test_fail(__FILE__, __LINE__, "a bare - has no call to leave");
}

static void parse_event(Parser *parser, GPtrArray *events, const char *statement)
{
    g_auto(GStrv) all = split_unquoted(statement, " ");
    char **words = all;
    uint64_t time = events->len ? ((Record *)events->pdata[events->len - 1])->time + 1 : 1;
    Kind kind;

    if (g_ascii_isdigit(**words))
        time = parse_number(TYPE_UINT64, *words++);
    require(*words, "%s is only a time", statement);
    if (**words == '+' || **words == '-') {
        g_autofree char *word = *words;

        kind = *word == '+' ? KIND_Enter : KIND_Leave;
        *words = word[1] ? g_strconcat("region=", word + 1, NULL)
                         : g_strdup_printf("#%" G_GUINT64_FORMAT, innermost_region(events));
    } else {
        kind = kind_named(*words++, true);
    }
    Record *event = parse_record(parser, kind, NULL, words);
    event->time = time;
    g_ptr_array_add(events, event);
}

static void parse_events(Parser *parser, char **statements)
{
    const Location *location = NULL;

    for (; *statements; statements++) {
        size_t length = label_length(*statements);
        const char *event = *statements + length + strspn(*statements + length, " ");

        if (length)
            location = trace_location(parser->trace, location_id(*statements));
        if (!*event || g_ascii_isalpha(**statements))
            continue;
        require(location, "%s is on no location", event);
        parse_event(parser, location->events, event);
    }
}

static void settle_automatic(const Trace *trace)
{
    uint64_t first, last;

    if (!trace_span(trace, &first, &last))
        first = last = 0;
    for (unsigned i = 0; i < trace->definitions->len; i++) {
        Record *record = trace->definitions->pdata[i];
        uint64_t *field = record->field;

        if (record->kind == KIND_Location && field[3] == AUTOMATIC)
            field[3] = trace_location(trace, field[0])->events->len;
        if (record->kind == KIND_ClockProperties && field[1] == AUTOMATIC)
            field[1] = first;
        if (record->kind == KIND_ClockProperties && field[2] == AUTOMATIC)
            field[2] = last - field[1];
    }
}

Trace *trace_parse(const char *notation)
{
    g_auto(GStrv) statements = split_unquoted(notation, ";\n");
    g_autoptr(GPtrArray) declarations = g_ptr_array_new_with_free_func(declaration_free);
    g_autoptr(GArray) location_ids = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    Parser parser = {trace_new(), declarations, .location_ids = location_ids};

    for (Type space = 0; space < TYPE_TEXT; space++) {
        parser.declared[space] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        parser.defined[space] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    for (char **statement = statements; *statement; statement++)
        survey(&parser, g_strstrip(*statement));
    make_definitions(&parser);
    parse_events(&parser, statements);
    settle_automatic(parser.trace);
    for (Type space = 0; space < TYPE_TEXT; space++) {
        g_hash_table_unref(parser.declared[space]);
        g_hash_table_unref(parser.defined[space]);
    }
    return parser.trace;
}

const char *make_trace_in(const char *folder, const char *notation)
{
    g_autoptr(Trace) trace = trace_parse(notation);

    return trace_write(trace, folder);
}

const char *make_trace(const char *notation)
{
    return make_trace_in(scratch_path("trace"), notation);
}
