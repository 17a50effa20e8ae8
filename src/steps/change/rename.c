/* rename: a regular expression rewrites the names of one kind of definition. */
#include "steps/params.h"
#include "steps/patterns.h"
#include "trace/names.h"

typedef struct {
    GRegex *regex;
    char *text;
    int kind;
} RenameConfig;

static const char *const kind_names[] = {"region", "location", "process", "node",
                                         "metric", "comm",     NULL};
static const Space kind_spaces[] = {SPACE_REGION, SPACE_LOCATION, SPACE_PROCESS,
                                    SPACE_NODE,   SPACE_MEMBER,   SPACE_COMM};

static bool parse_kind(const Item *item, void *value, Parsing *parsing, GError **error)
{
    int kind = *(int *)value = name_find(kind_names, item->text);
    if (kind < 0)
        return fail(error, ERROR_USAGE,
                    "of: takes region, location, process, node, metric or comm, and not \"%s\"",
                    item->text);
    g_string_append(parsing->canonical, kind_names[kind]);
    return true;
}

static bool check(void *data, Parsing *parsing G_GNUC_UNUSED, GError **error)
{
    const RenameConfig *config = data;
    g_autoptr(GError) failure = NULL;
    if (!g_utf8_validate(config->text, -1, NULL))
        return fail(error, ERROR_USAGE, "the new text is not UTF-8");
    if (!g_regex_check_replacement(config->text, NULL, &failure))
        return fail(error, ERROR_USAGE, "%s (a backslash is written \\\\)", failure->message);
    for (const char *at = config->text; (at = strchr(at, '\\')); at += 2)
        if (g_ascii_digit_value(at[1]) > g_regex_get_capture_count(config->regex))
            return fail(error, ERROR_USAGE, "\\%c refers to a group that the expression lacks",
                        at[1]);
    return true;
}

typedef struct {
    const char *text;
    int end; /* of the match before, or -1 */
} Rewriting;

/* As in sed, an empty match right after another is none: ".*" gives its text once. */
static gboolean replace_match(const GMatchInfo *match, GString *result, void *data)
{
    Rewriting *rewriting = data;
    int start, end;
    g_match_info_fetch_pos(match, 0, &start, &end);
    if (start != end || end != rewriting->end) {
        g_autofree char *text = g_match_info_expand_references(match, rewriting->text, NULL);
        g_string_append(result, text ? text : "");
    }
    rewriting->end = end;
    return FALSE;
}

/* A new name is a new string, since the old one may name other things too. */
static bool define(View *view, GError **error)
{
    const RenameConfig *config = view->config;
    Space space = kind_spaces[config->kind];
    auto_vec Bytes renamed = {0};
    bool any = false;
    vec_pad(&renamed, defs_count(view->defs, space));
    for (Ref ref = 0; ref < renamed.count; ref++) {
        const char *old = defs_name(view->defs, space, ref);
        g_autoptr(GError) failure = NULL;
        g_autofree char *name = g_regex_replace_eval(config->regex, old, -1, 0, 0, replace_match,
                                                     &(Rewriting){config->text, -1}, &failure);
        if (!name)
            return fail(error, ERROR_INVALID, "%s; write a simpler expression", failure->message);
        if (!job_continues(error))
            return false;
        renamed.at[ref] = !g_str_equal(name, old);
        if (!renamed.at[ref])
            continue;
        any = true;
        uint64_t *words = defs_edit(view->defs, space, ref)->words;
        words[DEF_NAME] = defs_intern(view->defs, name);
        /* A mangled name stays, as filter files match it; a mere copy of the name follows. */
        if (space == SPACE_REGION &&
            g_str_equal(defs_string(view->defs, words[REGION_CANONICAL_NAME]), old))
            words[REGION_CANONICAL_NAME] = words[DEF_NAME];
    }
    if (any)
        note_definitions(view, "Renames", space, renamed.at);
    else
        view_warn(view, "Changes the name of no %s; as=text/definitions.txt lists the names.",
                  kind_names[config->kind]);
    return true;
}

static const ParamType kind_param = {.parse = parse_kind};

const StepClass rename_step = {
    .name = "rename",
    .usage = "rename=REGEX,TEXT[,of:KIND]",
    .example = "rename=^MPI_(.*),mpi::\\1",
    .summary = "Replaces every match in the names of regions, or of each location, process, node, "
               "metric or comm. \\1 is the first group.",
    .params = (const Param[]){{NULL, &regex_param, offsetof(RenameConfig, regex), NULL},
                              {NULL, &text_param, offsetof(RenameConfig, text), NULL},
                              {"of", &kind_param, offsetof(RenameConfig, kind), OPTIONAL},
                              {0}},
    .config_size = sizeof(RenameConfig),
    .check = check,
    .view = {.define = define, .keeps_counts = true, .commutes_with_cuts = true},
};
