#include "report.h"

#include "froomfs.h"
#include "notation.h"

#include <csv.h>
#include <math.h>

Json *parse_json(const char *text)
{
    /* json-c's own limit is 32. */
    enum { DEEPEST = 64 };
    struct json_tokener *tokener = json_tokener_new_ex(DEEPEST);
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    Json *json = json_tokener_parse_ex(tokener, text, (int)strlen(text) + 1);
    require(json && g_utf8_validate(text, -1, NULL), "no JSON (%s): %.2000s",
            json_tokener_error_desc(json_tokener_get_error(tokener)), text);
    json_tokener_free(tokener);
    return test_keep(json);
}

Json *json_member(Json *object, const char *key)
{
    Json *member;
    require(json_object_object_get_ex(object, key, &member), "no \"%s\" in %.2000s", key,
            json_object_to_json_string(object));
    return member;
}

typedef struct {
    GPtrArray *rows, *cells;
} CsvReading;

static void add_cell(void *text, size_t size, void *reading)
{
    g_ptr_array_add(((CsvReading *)reading)->cells, g_strndup(size ? text : "", size));
}

static void end_row(int terminator G_GNUC_UNUSED, void *data)
{
    CsvReading *reading = data;
    g_ptr_array_add(reading->cells, NULL);
    g_ptr_array_add(reading->rows, g_ptr_array_free(reading->cells, FALSE));
    reading->cells = g_ptr_array_new();
}

static int is_never_space(unsigned char byte G_GNUC_UNUSED)
{
    return false;
}

char *const *const *parse_csv(const char *text)
{
    CsvReading reading = {g_ptr_array_new(), g_ptr_array_new()};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_space_func(&parser, is_never_space);
    require(csv_parse(&parser, text, strlen(text), add_cell, end_row, &reading) == strlen(text) &&
                csv_fini(&parser, add_cell, end_row, &reading) == 0,
            "no CSV: %.2000s", text);
    csv_free(&parser);
    g_ptr_array_unref(reading.cells);
    g_ptr_array_add(reading.rows, NULL);
    return test_keep(g_ptr_array_free(reading.rows, FALSE));
}

Json *read_report(const char *source, const char *path)
{
    return parse_json(cat_view(anchor_of(source), format("%s.json", path)));
}

double cell_number(Json *row, const char *key)
{
    if (g_str_has_suffix(key, "_ns"))
        return round(1e9 * cell_number(row, format("%.*ss", (int)strlen(key) - 2, key)));
    Json *cell = json_member(row, key);
    require(!cell || json_object_is_type(cell, json_type_int) ||
                json_object_is_type(cell, json_type_double),
            "\"%s\" is no number in %s", key, json_object_to_json_string(row));
    return cell ? json_object_get_double(cell) : NAN;
}

static const char *join(Json *list, const char *separator)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < json_object_array_length(list); i++)
        g_string_append_printf(text, "%s%s", i ? separator : "",
                               json_object_get_string(json_object_array_get_idx(list, i)));
    return test_keep(g_string_free(text, FALSE));
}

const char *cell_text(Json *row, const char *key)
{
    if (g_str_has_suffix(key, "_ns"))
        return isnan(cell_number(row, key)) ? "-" : format("%.0f", cell_number(row, key));
    Json *cell = json_member(row, key);
    if (json_object_is_type(cell, json_type_array))
        return join(cell, "/");
    return cell ? json_object_get_string(cell) : "-";
}

Json *const *report_table(Json *report, const char *table)
{
    Json *list = json_member(json_member(report, "tables"), table);
    Json **rows = test_keep(g_new0(Json *, json_object_array_length(list) + 1));
    for (size_t i = 0; i < json_object_array_length(list); i++)
        rows[i] = json_object_array_get_idx(list, i);
    return rows;
}

static bool meets(Json *row, const char *const *conditions)
{
    for (; *conditions; conditions++) {
        g_auto(GStrv) parts = g_strsplit(*conditions, "=", 2);
        if (parts[0] && g_strcmp0(cell_text(row, parts[0]), parts[1]) != 0)
            return false;
    }
    return true;
}

Json *report_row_where(Json *report, const char *table, const char *const *conditions)
{
    Json *found = NULL;
    unsigned count = 0;
    for (Json *const *row = report_table(report, table); *row; row++) {
        if (meets(*row, conditions)) {
            found = *row;
            count++;
        }
    }
    require(count == 1, "%u rows with %s in %.2000s", count,
            (char *)test_keep(g_strjoinv(" ", (char **)conditions)),
            json_object_to_json_string(json_member(json_member(report, "tables"), table)));
    return found;
}

double report_sum_where(Json *report, const char *table, const char *key,
                        const char *const *conditions)
{
    double sum = 0;
    for (Json *const *row = report_table(report, table); *row; row++)
        sum += meets(*row, conditions) ? cell_number(*row, key) : 0;
    return sum;
}

const char *report_rows(Json *report, const char *table, const char *keys)
{
    g_auto(GStrv) columns = g_strsplit(keys, " ", -1);
    GString *text = g_string_new(NULL);
    for (Json *const *row = report_table(report, table); *row; row++)
        for (char **key = columns; *key; key++)
            g_string_append_printf(text, "%s%c", cell_text(*row, *key), key[1] ? ' ' : '\n');
    return test_keep(g_string_free(text, FALSE));
}

const char *report_sentences(Json *report, const char *list)
{
    const char *text = join(json_member(report, list), "\n");
    return *text ? format("%s\n", text) : text;
}

void assert_fits_terminal(const char *text)
{
    require(g_utf8_validate(text, -1, NULL), "not UTF-8");
    for (const char *line = text, *end; *line; line = end + 1) {
        end = strchr(line, '\n');
        require(end, "no newline at the end");
        require(g_utf8_strlen(line, end - line) <= 100, "too long: %.*s", (int)(end - line), line);
        for (const char *p = line; p < end; p++)
            require(!g_ascii_iscntrl(*p), "a control character in: %.*s", (int)(end - line), line);
    }
}

const char *report_text(const char *source, const char *path)
{
    const char *text = cat_view(anchor_of(source), path);
    assert_fits_terminal(text);
    g_autoptr(GRegex) margin = g_regex_new("^ +", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GRegex) gap = g_regex_new("  +", 0, 0, NULL);
    g_autofree char *flush = g_regex_replace_literal(margin, text, -1, 0, "", 0, NULL);
    return test_keep(g_regex_replace_literal(gap, flush, -1, 0, "|", 0, NULL));
}

void assert_near_at(const char *file, int line, const char *what, double actual, double expected,
                    double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance))
        test_fail(file, line, "%s is %.12g, not %.12g", what, actual, expected);
}
