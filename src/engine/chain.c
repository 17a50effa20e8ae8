#include "engine/chain.h"

/* Named views may name each other, and empty ones add no step; this bounds the work. */
enum { MAX_EXPANSIONS = 1024, MAX_NESTING = 32 };

typedef struct {
    const Vocabulary *vocabulary;
    Chain *chain;
    Catalog *catalog; /* scanned when it is first needed */
    const NamedView *open[MAX_NESTING];
    size_t depth, expansions;
} ChainParser;

static bool parse_path(ChainParser *parser, const char *path, GError **error);

static bool parse_lines(ChainParser *parser, const NamedView *view, GError **error)
{
    g_auto(GStrv) lines = named_view_lines(view, error);
    for (size_t i = 0; lines && lines[i]; i++) {
        if (*lines[i] == '#' || parse_path(parser, lines[i], error))
            continue;
        g_prefix_error(error, "%s:%zu: ", view->path, i + 1);
        /* The view itself exists; it is its file that is wrong. */
        if (error_is(*error, ERROR_NOT_FOUND) || error_is(*error, ERROR_USAGE))
            (*error)->code = ERROR_INVALID;
        return false;
    }
    return lines != NULL;
}

static bool expand(ChainParser *parser, const NamedView *view, GError **error)
{
    for (size_t i = 0; i < parser->depth; i++)
        if (parser->open[i] == view)
            return fail(error, ERROR_INVALID, "the view \"%s\" names itself", view->name);
    if (parser->depth == MAX_NESTING || ++parser->expansions > MAX_EXPANSIONS)
        return fail(error, ERROR_INVALID, "named views nest deeper than %d or number more than %d",
                    MAX_NESTING, MAX_EXPANSIONS);
    parser->open[parser->depth++] = view;
    bool ok = parse_lines(parser, view, error);
    parser->depth--;
    return ok;
}

static bool is_known(const ChainParser *parser, const char *name)
{
    return parser->vocabulary->find_step(name) || catalog_find(parser->catalog, name);
}

/* A known name that differs in its case, or by one letter; or NULL. */
static char *find_similar(const ChainParser *parser, const char *name)
{
    enum { SHORTEST = 4, LONGEST = 24 };
    g_autofree char *lower = g_ascii_strdown(name, -1);
    size_t length = strlen(lower);
    if (is_known(parser, lower))
        return g_steal_pointer(&lower);
    for (size_t at = 0; length >= SHORTEST && length <= LONGEST && at <= length; at++) {
        for (size_t removed = 0; removed <= (at < length); removed++) {
            /* The letter before "a" stands for none. */
            for (int letter = 'a' - 1; letter <= 'z'; letter++) {
                char guess[LONGEST + 2], *next = mempcpy(guess, lower, at);
                *next = (char)letter;
                g_strlcpy(next + (letter >= 'a'), lower + at + removed, length - at - removed + 1);
                if (is_known(parser, guess))
                    return g_strdup(guess);
            }
        }
    }
    return NULL;
}

static const NamedView *find_view(ChainParser *parser, const char *name)
{
    if (!parser->catalog)
        parser->catalog =
            catalog_scan(parser->vocabulary->view_folders, parser->vocabulary->is_taken);
    return catalog_find(parser->catalog, name);
}

static bool parse_view(ChainParser *parser, const char *name, bool has_arguments, GError **error)
{
    const NamedView *view = find_view(parser, name);
    if (view && has_arguments)
        return fail(error, ERROR_USAGE, "\"%s\" is a named view, and takes no arguments", name);
    if (view)
        return expand(parser, view, error);
    g_autofree char *similar = find_similar(parser, name);
    return fail(error, ERROR_NOT_FOUND, "there is no step or view \"%s\"; %s%s%s", name,
                similar ? "did you mean " : "see froomfs-steps(7)", similar ? similar : "",
                similar ? "?" : "");
}

static bool parse_part(ChainParser *parser, const char *part, GError **error)
{
    const Vocabulary *vocabulary = parser->vocabulary;
    const char *equals = strchr(part, '=');
    g_autofree char *name = g_strndup(part, strcspn(part, "="));
    const StepClass *class = vocabulary->find_step(name);
    if (!class || (class->yields_to_views && !equals && find_view(parser, name)))
        return parse_view(parser, name, equals != NULL, error);
    if (parser->chain->steps.count && (*vec_last(&parser->chain->steps))->class->view.compares)
        return fail(error, ERROR_USAGE, "%s: put it before compare, which must be the last step",
                    part);
    if (parser->chain->steps.count == MAX_STEPS)
        return fail(error, ERROR_USAGE, "a chain has at most %d steps", MAX_STEPS);
    Step *step = step_parse(class, equals ? equals + 1 : NULL, vocabulary->inputs, error);
    if (step)
        vec_push(&parser->chain->steps, step);
    else
        g_prefix_error(error, "%s: ", part);
    return step != NULL;
}

static bool parse_path(ChainParser *parser, const char *path, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    for (char **part = parts; *part; part++)
        if (**part && !parse_part(parser, *part, error))
            return false;
    return true;
}

Chain *chain_parse(const Vocabulary *vocabulary, const char *path, GError **error)
{
    ChainParser parser = {vocabulary, .chain = chain_ref(g_new0(Chain, 1))};
    if (!parse_path(&parser, path, error))
        g_clear_pointer(&parser.chain, chain_unref);
    g_clear_pointer(&parser.catalog, catalog_free);
    return parser.chain;
}

Chain *chain_ref(Chain *chain)
{
    chain->references++;
    return chain;
}

void chain_unref(Chain *chain)
{
    if (--chain->references)
        return;
    vec_each (step, &chain->steps)
        step_unref(*step);
    vec_free(&chain->steps);
    g_free(chain);
}

bool chain_equal(const Chain *a, const Chain *b)
{
    bool equal = a->steps.count == b->steps.count;
    for (size_t i = 0; equal && a != b && i < a->steps.count; i++)
        equal = g_str_equal(a->steps.at[i]->identity, b->steps.at[i]->identity);
    return equal;
}
