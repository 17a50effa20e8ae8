/* Score-P's filter files: blocks of INCLUDE and EXCLUDE rules, of which the last match wins. */
#include "analysis/filterable.h"
#include "steps/shrink/rules.h"

#include "base/text.h"
#include "trace/names.h"

enum { FILES_BEGIN, FILES_END, REGIONS_BEGIN, REGIONS_END, INCLUDE, EXCLUDE, MANGLED, DEMANGLED };

typedef struct {
    Rules *rules;
    enum { OUTSIDE, IN_FILES, IN_REGIONS } block;
    bool in_rule, excludes, mangled;
    size_t patterns;
} FilterParser;

/* False if the keyword cannot stand here. */
static bool take_keyword(FilterParser *parser, int keyword)
{
    switch (keyword) {
    case FILES_BEGIN:
    case REGIONS_BEGIN:
        if (parser->block != OUTSIDE)
            return false;
        parser->block = keyword == FILES_BEGIN ? IN_FILES : IN_REGIONS;
        return true;
    case FILES_END:
    case REGIONS_END:
        if (parser->block != (keyword == FILES_END ? IN_FILES : IN_REGIONS))
            return false;
        parser->block = OUTSIDE;
        parser->in_rule = false;
        return true;
    case INCLUDE:
    case EXCLUDE:
        parser->in_rule = true;
        parser->excludes = keyword == EXCLUDE;
        parser->mangled = false;
        return parser->block != OUTSIDE;
    default:
        parser->mangled = keyword == MANGLED;
        return parser->block == IN_REGIONS && parser->in_rule;
    }
}

static bool take_pattern(FilterParser *parser, const char *glob)
{
    Subject subject = parser->mangled ? ON_MANGLED_NAME : ON_NAME;
    if (parser->in_rule)
        rules_add(parser->rules, parser->block == IN_FILES ? ON_PATH : subject, glob,
                  2 * ++parser->patterns + parser->excludes);
    return parser->in_rule;
}

static const char *expectation(const FilterParser *parser)
{
    if (parser->block == OUTSIDE)
        return "SCOREP_REGION_NAMES_BEGIN or SCOREP_FILE_NAMES_BEGIN, or a list of TAU's";
    if (!parser->in_rule)
        return "INCLUDE or EXCLUDE";
    return parser->block == IN_FILES ? "a pattern or SCOREP_FILE_NAMES_END"
                                     : "a pattern or SCOREP_REGION_NAMES_END";
}

static bool take_word(FilterParser *parser, const char *word, GError **error)
{
    int keyword = name_find(filter_keywords, word);
    bool is_keyword = keyword >= 0 && g_str_equal(word, filter_keywords[keyword]);
    if (is_keyword ? take_keyword(parser, keyword) : take_pattern(parser, word))
        return true;
    g_autofree char *plain = text_plain(word);
    return fail(error, ERROR_INVALID, "expected %s, and found \"%.80s\"", expectation(parser),
                plain);
}

static bool take_line(FilterParser *parser, const char *next, GError **error)
{
    while (*next && *next != '#') {
        const char *start = next;
        for (; *next && *next != '#' && !g_ascii_isspace(*next); next++)
            if (*next == '\\' && !*++next)
                return fail(error, ERROR_INVALID,
                            "a line cannot end with \\; a rule goes on without one");
        g_autofree char *word = g_strndup(start, (size_t)(next - start));
        if (*word && !take_word(parser, word, error))
            return false;
        while (g_ascii_isspace(*next))
            next++;
    }
    return true;
}

bool rules_parse_scorep(Rules *rules, char **lines, size_t *line, GError **error)
{
    FilterParser parser = {.rules = rules};
    for (; lines[*line]; ++*line)
        if (!take_line(&parser, lines[*line], error))
            return false;
    return true;
}
