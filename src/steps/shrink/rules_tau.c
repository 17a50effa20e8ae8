/* TAU's selective-instrumentation files: lists with a pattern on each line. Exclusion wins. */
#include "steps/shrink/rules.h"

#include "base/text.h"
#include "trace/tau_regions.h"

enum { SKIPPED, UNLISTED, INCLUDED, EXCLUDED };

typedef struct {
    const char *name; /* after BEGIN_ and END_ */
    bool of_files;
    Weight weight;
} List;

static const List lists[] = {
    {"EXCLUDE_LIST", false, EXCLUDED},      {"INCLUDE_LIST", false, INCLUDED},
    {"FILE_EXCLUDE_LIST", true, EXCLUDED},  {"FILE_INCLUDE_LIST", true, INCLUDED},
    {"INSTRUMENT_SECTION", false, SKIPPED},
};

static const List *find_list(const char *line, const char *prefix)
{
    for (size_t i = 0; i < G_N_ELEMENTS(lists) && g_str_has_prefix(line, prefix); i++)
        if (g_str_equal(line + strlen(prefix), lists[i].name))
            return &lists[i];
    return NULL;
}

static void add_pattern(Rules *rules, const List *list, char *pattern)
{
    if (*pattern == '"') {
        pattern++;
        pattern[strcspn(pattern, "\"")] = 0;
    }
    /* Lists that are made from a profile have each routine's place in the source. */
    if (!list->of_files)
        pattern[tau_name_length(pattern)] = 0;
    g_autoptr(GString) glob = g_string_new(NULL);
    for (const char *next = g_strchomp(pattern); *next; next++) {
        bool is_wild = *next == (list->of_files ? '*' : '#');
        if (!is_wild && strchr("*[\\", *next))
            g_string_append_c(glob, '\\');
        g_string_append_c(glob, is_wild ? '*' : *next);
    }
    Subject of_file = strchr(pattern, '/') ? ON_PATH : ON_BASE_NAME;
    rules_add(rules, list->of_files ? of_file : ON_NAME, glob->str, list->weight);
    if (list->weight == INCLUDED)
        *(list->of_files ? &rules->any_file : &rules->any_name) = UNLISTED;
}

static bool refuse(const List *open, const char *text, GError **error)
{
    g_autofree char *plain = text_plain(text);
    return fail(error, ERROR_INVALID, "expected %s%s, and found \"%.80s\"",
                open ? "a pattern or END_" : "the beginning of a list, such as BEGIN_",
                open ? open->name : lists[0].name, plain);
}

bool rules_parse_tau(Rules *rules, char **lines, size_t *line, GError **error)
{
    const List *open = NULL;
    for (; lines[*line]; ++*line) {
        char *text = g_strstrip(lines[*line]);
        if (!*text || *text == '#')
            continue;
        const List *begun = find_list(text, "BEGIN_"), *ended = find_list(text, "END_");
        if (open ? ended == open : begun != NULL)
            open = begun;
        else if (!open || begun || ended)
            return refuse(open, text, error);
        else if (open->weight != SKIPPED)
            add_pattern(rules, open, text);
    }
    return true;
}
