#include "steps/patterns.h"

#include "base/glob.h"
#include "base/text.h"
#include "steps/params.h"
#include "trace/names.h"

#include <otf2/otf2.h>

enum { BY_NAME, BY_REGEX, BY_PARADIGM, BY_ROLE, BY_FILE, BY_GROUP, BY_TYPE, BY_NODE };
enum { MOST_NOTED = 1000 };

static const struct {
    const char *prefix;
    const char *const *words;
    bool for_regions, for_locations;
} keys[] = {
    [BY_NAME] = {"", NULL, true, true},
    [BY_REGEX] = {"re:", NULL, true, true},
    [BY_PARADIGM] = {"paradigm:", paradigm_names, true, false},
    [BY_ROLE] = {"role:", role_names, true, false},
    [BY_FILE] = {"file:", NULL, true, false},
    [BY_GROUP] = {"group:", NULL, true, false},
    [BY_TYPE] = {"type:", location_type_names, false, true},
    [BY_NODE] = {"node:", NULL, false, true},
};

static bool parse_value(Pattern *pattern, const char *raw, GError **error)
{
    const char *const *words = keys[pattern->key].words;
    const char *text = pattern->text = item_decode(raw, false);
    if (!*raw)
        return fail(error, ERROR_USAGE, "a pattern is empty; a comma in a name is written %%2C");
    if (pattern->key == BY_REGEX)
        return (pattern->regex = parse_regex(text, error)) != NULL;
    if (!words) {
        pattern->glob = item_decode(raw, true);
        return true;
    }
    pattern->value = name_find(words, text);
    g_autofree char *choices = g_strjoinv(", ", (char **)words);
    return pattern->value >= 0 || fail(error, ERROR_USAGE, "%s takes one of %s, and not \"%s\"",
                                       keys[pattern->key].prefix, choices, text);
}

static bool parse_pattern(const char *raw, Patterns *patterns, bool for_regions, GError **error)
{
    if (patterns->items.count)
        raw += strspn(raw, " "); /* after a comma */
    if (!patterns->items.count && g_str_has_prefix(raw, "not:")) {
        patterns->inverted = true;
        raw += strlen("not:");
    }
    uint8_t key = G_N_ELEMENTS(keys) - 1;
    while (!(for_regions ? keys[key].for_regions : keys[key].for_locations) ||
           !g_str_has_prefix(raw, keys[key].prefix))
        key--;
    vec_push(&patterns->items, {.key = key});
    return parse_value(vec_last(&patterns->items), raw + strlen(keys[key].prefix), error);
}

static bool parse_regions(const Item *item, void *value, Parsing *parsing G_GNUC_UNUSED,
                          GError **error)
{
    return parse_pattern(item->raw, value, true, error);
}

static bool parse_locations(const Item *item, void *value, Parsing *parsing G_GNUC_UNUSED,
                            GError **error)
{
    return parse_pattern(item->raw, value, false, error);
}

static void clear_patterns(void *value)
{
    Patterns *patterns = value;
    vec_each (pattern, &patterns->items) {
        g_free(pattern->text);
        g_free(pattern->glob);
        g_clear_pointer(&pattern->regex, g_regex_unref);
    }
    vec_free(&patterns->items);
}

const ParamType regions_param = {parse_regions, clear_patterns, .is_list = true};
const ParamType region_param = {parse_regions, clear_patterns, .is_list = false};
const ParamType locations_param = {parse_locations, clear_patterns, .is_list = true};

/* A name that is pasted from a report matches itself, even with brackets in it. */
static bool matches_text(const Pattern *pattern, const char *text)
{
    return pattern->regex ? g_regex_match(pattern->regex, text, 0, NULL)
                          : glob_matches(pattern->glob, text) || g_str_equal(pattern->text, text);
}

static bool matches_region(const Pattern *pattern, const Defs *defs, Ref region)
{
    const uint64_t *words = defs_at(defs, SPACE_REGION, region)->words;
    switch (pattern->key) {
    case BY_PARADIGM:
        return region_paradigm(defs, region) == (unsigned)pattern->value;
    case BY_ROLE:
        return words[REGION_ROLE] == (uint64_t)pattern->value;
    case BY_FILE: {
        const char *path = defs_string(defs, words[REGION_FILE]), *base = strrchr(path, '/');
        return matches_text(pattern, path) || (base && matches_text(pattern, base + 1));
    }
    default:
        return matches_text(pattern, defs_string(defs, words[DEF_NAME]));
    }
}

/* Sets the byte of each region that matches. */
static void mark_regions(const Pattern *pattern, const Defs *defs, uint8_t *marks)
{
    if (pattern->key != BY_GROUP) {
        for (Ref region = 0; region < defs_count(defs, SPACE_REGION); region++)
            marks[region] = marks[region] || matches_region(pattern, defs, region);
        return;
    }
    vec_each (each, &defs->spaces[SPACE_GROUP]) {
        const Def *group = *each;
        if (group->words[GROUP_TYPE] != OTF2_GROUP_TYPE_REGIONS ||
            !matches_text(pattern, defs_string(defs, group->words[DEF_NAME])))
            continue;
        for (size_t i = GROUP_MEMBERS; i < group->count; i++)
            if (group->words[i] < defs_count(defs, SPACE_REGION))
                marks[group->words[i]] = true;
    }
}

void regions_choose(const Patterns *patterns, const Defs *defs, Bytes *chosen)
{
    vec_pad(chosen, region_slot(defs_count(defs, SPACE_REGION)));
    vec_each (pattern, &patterns->items)
        mark_regions(pattern, defs, chosen->at + region_slot(0));
    vec_each (mark, chosen)
        *mark = *mark != patterns->inverted;
}

void warn_unmatched(View *view, const Patterns *patterns)
{
    /* A view such as noomp names a paradigm, and is right for a trace that has none of it. */
    vec_each (pattern, &patterns->items)
        if (pattern->key == BY_PARADIGM)
            return;
    vec_each (pattern, &patterns->items) {
        auto_vec Bytes marks = {0};
        vec_pad(&marks, defs_count(view->defs, SPACE_REGION));
        mark_regions(pattern, view->defs, marks.at);
        if (!memchr(marks.at, true, marks.count))
            view_warn(
                view,
                "No region matches \"%s%s\"; see report/profile.txt, and write a comma as %%2C.",
                keys[pattern->key].prefix, pattern->text);
    }
}

/* Score-P calls a host "node NAME" in some versions. */
static bool matches_node(const Pattern *pattern, const Defs *defs, uint64_t node)
{
    for (; node != NO_REF; node = defs_word(defs, SPACE_NODE, node, NODE_PARENT)) {
        const char *name = defs_name(defs, SPACE_NODE, node);
        if (matches_text(pattern, name) ||
            (g_str_has_prefix(name, "node ") && matches_text(pattern, name + strlen("node "))))
            return true;
    }
    return false;
}

static bool matches_location(const Pattern *pattern, const Defs *defs, Ref location, Ref scope)
{
    const uint64_t *words = defs_at(defs, SPACE_LOCATION, location)->words;
    if (pattern->key == BY_TYPE)
        return words[LOCATION_TYPE] == (uint64_t)pattern->value;
    if (pattern->key != BY_NODE)
        return matches_text(pattern, defs_string(defs, words[DEF_NAME]));
    if (scope && words[LOCATION_TYPE] == OTF2_LOCATION_TYPE_METRIC)
        return matches_node(pattern, defs, scope - 1);
    return matches_node(pattern, defs,
                        defs_word(defs, SPACE_PROCESS, words[LOCATION_PROCESS], PROCESS_NODE));
}

void locations_choose(const Patterns *patterns, const Defs *defs, Bytes *chosen)
{
    /* A location that records a node's metrics counts as being on that node. */
    auto_vec Indices scopes = {0};
    vec_pad(&scopes, defs_count(defs, SPACE_LOCATION));
    vec_each (metric, &defs->spaces[SPACE_METRIC]) {
        const uint64_t *words = (*metric)->words;
        if ((*metric)->kind == DEF_METRIC_INSTANCE &&
            words[INSTANCE_SCOPE_KIND] == OTF2_SCOPE_SYSTEM_TREE_NODE)
            scopes.at[words[INSTANCE_RECORDER]] = (Ref)words[INSTANCE_SCOPE] + 1;
    }
    for (Ref location = 0; location < scopes.count; location++) {
        bool matched = false;
        vec_each (pattern, &patterns->items)
            matched = matched || matches_location(pattern, defs, location, scopes.at[location]);
        vec_push(chosen, matched != patterns->inverted);
    }
}

void note_definitions(View *view, const char *verb, Space space, const uint8_t *set)
{
    const Defs *defs = view->input->defs;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    size_t count = 0, noted = 0;
    for (Ref ref = 0; ref < defs_count(defs, space); ref++)
        count += set[ref] != 0;
    view_note(view, "%s %zu of %u %ss%s", verb, count, defs_count(defs, space), space_name(space),
              count ? ":" : ".");
    for (Ref ref = 0; ref < defs_count(defs, space) && noted < MOST_NOTED; ref++) {
        if (!set[ref])
            continue;
        uint64_t process =
            space == SPACE_LOCATION ? defs_word(defs, space, ref, LOCATION_PROCESS) : NO_REF;
        if (space == SPACE_REGION && !g_hash_table_add(seen, (char *)defs_name(defs, space, ref))) {
            count--; /* some producers define a name once for each rank */
            continue;
        }
        view_note(view, "  %s%s%s", defs_name(defs, SPACE_PROCESS, process),
                  process == NO_REF ? "" : ": ", defs_name(defs, space, ref));
        noted++;
    }
    if (noted < count)
        view_note(view, "  and %s more", show_count(count - noted).text);
}

void note_regions(View *view, const char *verb, const Bytes *slots)
{
    note_definitions(view, verb, SPACE_REGION, slots->at + region_slot(0));
}
