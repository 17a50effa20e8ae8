#include "steps/shrink/rules.h"

#include "base/textfile.h"

#include <fnmatch.h>

/* The only text that a glob matches, or NULL if it has a wildcard. */
static char *literal_of(const char *glob)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (; *glob; glob++) {
        if (strchr("*?[", *glob) || (*glob == '\\' && !*++glob))
            return NULL;
        g_string_append_c(text, *glob);
    }
    return g_strdup(text->str);
}

static Weight name_weight(const RuleSet *set, const char *text)
{
    return set->names ? GPOINTER_TO_SIZE(g_hash_table_lookup(set->names, text)) : 0;
}

void rules_add(Rules *rules, Subject subject, const char *glob, Weight weight)
{
    RuleSet *set = &rules->on[subject];
    char *literal = literal_of(glob);
    if (!literal) {
        vec_push(&set->wildcards, {g_strdup(glob), weight});
        return;
    }
    if (!set->names)
        set->names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    weight = MAX(weight, name_weight(set, literal));
    g_hash_table_insert(set->names, literal, GSIZE_TO_POINTER(weight));
}

/* Every keyword that TAU knows begins so, and none of Score-P's does. */
static bool is_tau(char *const *lines)
{
    for (; *lines; lines++) {
        const char *start = *lines + strspn(*lines, " \t");
        if (*start && *start != '#')
            return g_str_has_prefix(start, "BEGIN_") || g_str_has_prefix(start, "END_");
    }
    return false;
}

bool rules_parse(Rules *rules, const char *text, GError **error)
{
    g_auto(GStrv) lines = textfile_lines(text);
    size_t line = 0;
    if ((is_tau(lines) ? rules_parse_tau : rules_parse_scorep)(rules, lines, &line, error))
        return true;
    g_prefix_error(error, "line %zu: ", line + 1);
    return false;
}

void rules_clear(Rules *rules)
{
    for (RuleSet *set = rules->on; set < rules->on + SUBJECT_COUNT; set++) {
        g_clear_pointer(&set->names, g_hash_table_unref);
        vec_each (wildcard, &set->wildcards)
            g_free(wildcard->glob);
        vec_free(&set->wildcards);
    }
}

/* The weight of the heaviest rule that matches, if that is more than `weight`. */
static Weight weigh(const RuleSet *set, const char *text, Weight weight)
{
    Weight named = name_weight(set, text);
    weight = MAX(weight, named);
    for (size_t i = set->wildcards.count; i--;) {
        const Wildcard *rule = &set->wildcards.at[i];
        if (rule->weight > weight && fnmatch(rule->glob, text, 0) == 0)
            weight = rule->weight;
    }
    return weight;
}

bool rules_exclude(const Rules *rules, const Defs *defs, Ref region)
{
    const uint64_t *words = defs_at(defs, SPACE_REGION, region)->words;
    const char *name = defs_string(defs, words[DEF_NAME]);
    const char *mangled = defs_string(defs, words[REGION_CANONICAL_NAME]);
    const char *path = defs_string(defs, words[REGION_FILE]), *slash = strrchr(path, '/');
    Weight of_file = rules->any_file, of_name = rules->any_name;
    if (*path) {
        of_file = weigh(&rules->on[ON_PATH], path, of_file);
        of_file = weigh(&rules->on[ON_BASE_NAME], slash ? slash + 1 : path, of_file);
    }
    of_name = weigh(&rules->on[ON_NAME], name, of_name);
    of_name = weigh(&rules->on[ON_MANGLED_NAME], *mangled ? mangled : name, of_name);
    return of_file % 2 || of_name % 2;
}
