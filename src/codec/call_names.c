#include "codec/call_names.h"

#include "base/text.h"
#include "codec/call_stream.h"
#include "trace/normalize_defs.h"

#include <inttypes.h>
#include <otf2/otf2.h>

/* A line is a word, a number that counts the lines with that word, and some words of a record. */
typedef struct {
    const char *word;
    DefKind kind;
    uint8_t count;
    uint8_t columns[MAX_FIELDS];
} LineKind;

static const LineKind line_kinds[] = {
    {"region",
     DEF_REGION,
     8,
     {DEF_NAME, REGION_CANONICAL_NAME, REGION_PARADIGM, REGION_ROLE, REGION_FLAGS, REGION_FILE,
      REGION_BEGIN_LINE, REGION_END_LINE}},
    {"node", DEF_NODE, 3, {DEF_NAME, NODE_CLASS, NODE_PARENT}},
    {"process", DEF_PROCESS, 4, {DEF_NAME, PROCESS_TYPE, PROCESS_NODE, PROCESS_CREATOR}},
    {"location", DEF_LOCATION, 4, {DEF_NAME, LOCATION_TYPE, LOCATION_PROCESS, LOCATION_ID}},
};

static const Field *field_of(const LineKind *line, size_t column)
{
    return &def_kinds[line->kind].schema.fields[line->columns[column]];
}

/* Plain text in which a backslash is escaped too, so that it can be read back. */
static void write_text(GString *text, const char *raw)
{
    g_auto(GStrv) parts = g_strsplit(raw, "\\", -1);
    for (char **part = parts; *part; part++) {
        g_string_append(text, part == parts ? "" : "\\x5c");
        text_append_plain(text, *part);
    }
}

static void write_line(GString *text, const Defs *defs, const LineKind *line, const Def *def)
{
    for (size_t i = 0; i < line->count; i++) {
        const Field *field = field_of(line, i);
        uint64_t word = def->words[line->columns[i]];
        g_string_append_c(text, '\t');
        if (field->space == SPACE_STRING)
            write_text(text, defs_string(defs, word));
        else if (field->type == FIELD_REF && word == NO_REF)
            g_string_append_c(text, '-');
        else
            g_string_append_printf(text, "%" PRIu64, word);
    }
    g_string_append_c(text, '\n');
}

void call_names_write(const Defs *defs, const Indices *order, GString *text)
{
    g_string_append_printf(text, CALL_NAMES_TITLE "%d\n", CALLS_VERSION);
    for (const LineKind *line = line_kinds; line < line_kinds + G_N_ELEMENTS(line_kinds); line++) {
        Space space = def_kinds[line->kind].space;
        for (Ref ref = 0; ref < defs_count(defs, space); ref++) {
            g_string_append_printf(text, "%s\t%u", line->word, ref);
            write_line(text, defs, line,
                       defs_at(defs, space, space == SPACE_REGION ? order->at[ref] : ref));
        }
    }
    vec_each (group, &defs->spaces[SPACE_GROUP]) {
        const uint64_t *words = (*group)->words;
        if (words[GROUP_TYPE] == OTF2_GROUP_TYPE_COMM_LOCATIONS &&
            words[GROUP_PARADIGM] == OTF2_PARADIGM_MPI)
            for (size_t i = GROUP_MEMBERS; i < (*group)->count; i++)
                g_string_append_printf(text, "rank\t%zu\t%" PRIu64 "\n", i - GROUP_MEMBERS,
                                       words[i]);
    }
    g_string_append(text, "end\n");
}

static bool read_number(const char *cell, uint64_t least, uint64_t most, uint64_t *number)
{
    return cell && g_ascii_string_to_unsigned(cell, 10, least, most, number, NULL);
}

static Ref read_text(Defs *defs, char *cell)
{
    char *out = cell;
    for (const char *in = cell; *in; out++) {
        bool escape =
            g_str_has_prefix(in, "\\x") && g_ascii_isxdigit(in[2]) && g_ascii_isxdigit(in[3]);
        *out =
            (char)(escape ? g_ascii_xdigit_value(in[2]) << 4 | g_ascii_xdigit_value(in[3]) : *in);
        in += escape ? 4 : 1;
    }
    *out = 0;
    return defs_intern(defs, cell);
}

static bool read_cell(Defs *defs, const Field *field, char *cell, uint64_t *word)
{
    if (!cell)
        return false;
    if (field->space == SPACE_STRING)
        *word = read_text(defs, cell);
    else if (field->type == FIELD_REF && g_str_equal(cell, "-"))
        *word = NO_REF;
    else if (field->type == FIELD_REF)
        return read_number(cell, 0, NO_REF, word) && *word < defs_count(defs, field->space);
    else if (field->type == FIELD_U8)
        return read_number(cell, 0, UINT8_MAX, word);
    else
        return read_number(cell, 0, field->type == FIELD_U32 ? UINT32_MAX : UINT64_MAX - 1, word);
    return true;
}

typedef struct {
    Defs *defs;
    Words world; /* the words of the group of MPI's locations */
    Table location_ids;
} NamesReader;

static bool read_record(NamesReader *reading, const LineKind *line, char *cells)
{
    Defs *defs = reading->defs;
    uint64_t words[MAX_FIELDS] = {[REGION_DESCRIPTION] = NO_REF};
    uint64_t number = defs_count(defs, def_kinds[line->kind].space);
    if (!read_number(strsep(&cells, "\t"), number, number, &number))
        return false;
    for (size_t i = 0; i < line->count; i++)
        if (!read_cell(defs, field_of(line, i), strsep(&cells, "\t"), &words[line->columns[i]]))
            return false;
    if (line->kind == DEF_LOCATION &&
        table_add(&reading->location_ids, (Key){words[LOCATION_ID], 0}, 1))
        return false;
    defs_append(defs, defs_make(defs, line->kind, words, def_kinds[line->kind].schema.fixed));
    return !cells;
}

static bool read_line(NamesReader *reading, char *cells)
{
    const char *word = strsep(&cells, "\t");
    for (size_t i = 0; i < G_N_ELEMENTS(line_kinds); i++)
        if (g_str_equal(word, line_kinds[i].word))
            return read_record(reading, &line_kinds[i], cells);
    uint64_t rank = reading->world.count - GROUP_MEMBERS, location;
    if (!g_str_equal(word, "rank") || !read_number(strsep(&cells, "\t"), rank, rank, &rank) ||
        !read_number(cells, 0, NO_REF, &location))
        return false;
    vec_push(&reading->world, location);
    return location < defs_count(reading->defs, SPACE_LOCATION);
}

static char *next_line(char **text)
{
    char *line = strsep(text, "\n");
    return line ? strsep(&line, "\r") : NULL;
}

static bool read_lines(NamesReader *reading, char *text, GError **error)
{
    const char *title = next_line(&text);
    uint64_t version;
    if (!title || !g_str_has_prefix(title, CALL_NAMES_TITLE) ||
        !read_number(title + strlen(CALL_NAMES_TITLE), 1, UINT32_MAX, &version))
        return fail(error, ERROR_DAMAGED, "line 1 is not the title that as=calls writes");
    if (version != CALLS_VERSION)
        return fail(error, ERROR_DAMAGED,
                    "version %" PRIu64 "; this froomfs reads version %d, so use a later one",
                    version, CALLS_VERSION);
    size_t number = 2;
    for (char *line; (line = next_line(&text)); number++) {
        if (g_str_equal(line, "end"))
            return true;
        if (*line && !read_line(reading, line) && text)
            return fail(error, ERROR_DAMAGED, "line %zu is malformed; export the calls again",
                        number);
    }
    return fail(error, ERROR_DAMAGED, "cut off before the line \"end\"; export the calls again");
}

bool call_names_read(Defs *defs, char *text, GError **error)
{
    NamesReader reading = {.defs = defs};
    const uint64_t group[GROUP_MEMBERS] = {defs_intern(defs, ""), OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                           OTF2_PARADIGM_MPI};
    vec_append(&reading.world, group, GROUP_MEMBERS);
    bool ok = read_lines(&reading, text, error);
    if (ok && reading.world.count > GROUP_MEMBERS)
        defs_append(defs, defs_make(defs, DEF_GROUP, reading.world.at, reading.world.count));
    /* Events refer only to regions, whose ids normalizing never changes. */
    g_auto(Remap) remap = {0};
    if (ok)
        defs_normalize(defs, &remap);
    vec_free(&reading.world);
    table_clear(&reading.location_ids);
    return ok;
}
