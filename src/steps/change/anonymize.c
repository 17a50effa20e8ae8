/*
 * anonymize: every string becomes a pseudonym, in its place, so that no use of it by an event or a
 * definition can be missed. A definition whose text is on an allow-list then gets that text anew.
 */
#include "base/text.h"
#include "steps/change/addresses.h"
#include "steps/patterns.h"
#include "steps/retime.h"
#include "trace/routines.h"
#include "trace/vocabulary.h"

#include <otf2/otf2.h>

typedef struct {
    Retimer retimer;
    AddressBook addresses;
} Anonymizer;

typedef struct {
    const Defs *source;
    Defs *defs;
    const Bytes *kept;      /* by region slot */
    GHashTable *pseudonyms; /* each text of the source -> its pseudonym, or NULL as yet */
    GHashTable *counts;     /* noun -> the last number given */
} Pseudonyms;

/* Pseudonyms count up, so that nothing about a text can be learnt from its pseudonym. */
static const char *pseudonym(Pseudonyms *hiding, const char *text, const char *prefix,
                             const char *noun)
{
    char *name = g_hash_table_lookup(hiding->pseudonyms, text);
    if (name || !*text)
        return name ? name : "";
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(hiding->counts, noun));
    do {
        g_free(name);
        name = g_strdup_printf("%s%s_%u", prefix, noun, ++number);
    } while (g_hash_table_contains(hiding->pseudonyms, name));
    g_hash_table_insert(hiding->counts, (char *)noun, GUINT_TO_POINTER(number));
    g_hash_table_insert(hiding->pseudonyms, (char *)text, name);
    return name;
}

static bool names_region(const Def *def, size_t word)
{
    return def->kind == DEF_REGION && word <= REGION_CANONICAL_NAME;
}

static bool names_file(const Def *def, size_t word)
{
    return g_str_equal(schema_field(def_schema(def), word)->name, "file") ||
           def_kinds[def->kind].space == SPACE_FILE;
}

static const char *noun_for(const Def *def, size_t word)
{
    static const char *const nouns[SPACE_COUNT] = {
        [SPACE_ATTRIBUTE] = "attribute", [SPACE_LOCATION] = "location", [SPACE_REGION] = "region",
        [SPACE_GROUP] = "group",         [SPACE_MEMBER] = "metric",     [SPACE_COMM] = "comm",
        [SPACE_PARAMETER] = "parameter", [SPACE_WINDOW] = "window",     [SPACE_HANDLE] = "handle",
        [SPACE_PROCESS] = "process",     [SPACE_NODE] = "node",
    };
    const char *noun = nouns[def_kinds[def->kind].space];
    if (names_file(def, word))
        return "file";
    return noun && (word == DEF_NAME || names_region(def, word)) ? noun : "text";
}

/* A program's own "read" or "select" is marked as its own. */
static bool is_system_region(const Def *region)
{
    uint64_t paradigm = region->words[REGION_PARADIGM], role = region->words[REGION_ROLE];
    return paradigm == OTF2_PARADIGM_NONE || role == OTF2_REGION_ROLE_FILE_IO ||
           (role >= OTF2_REGION_ROLE_ALLOCATE && role <= OTF2_REGION_ROLE_FILE_IO_METADATA);
}

static bool is_public(const Def *def, size_t word, const char *text)
{
    if (names_region(def, word))
        return vocabulary_has(MPI_ROUTINES, text) || vocabulary_has(ROUTINES, text) ||
               vocabulary_has(CONSTRUCTS, text) || is_profiler_step(text) ||
               (is_system_region(def) && vocabulary_has(SYSTEM_CALLS, text));
    /* Score-P gives the paradigm as a region's file. */
    if (def->kind == DEF_REGION)
        return def->words[REGION_PARADIGM] > OTF2_PARADIGM_COMPILER && vocabulary_has(TERMS, text);
    bool is_value = schema_field(def_schema(def), word)->type == FIELD_VALUE;
    return !names_file(def, word) && !(def->kind == DEF_NODE && word == DEF_NAME) &&
           (!is_value || def->kind == DEF_PARADIGM_PROPERTY) && vocabulary_has(TERMS, text);
}

/* "!$omp parallel @solver.c:12" keeps "!$omp parallel @". */
static char *construct_of(const char *name)
{
    g_autofree char *construct = g_strchomp(g_strndup(name, strcspn(name, "@(")));
    return vocabulary_has(CONSTRUCTS, construct) ? g_strconcat(construct, " @", NULL) : NULL;
}

/* A mangled name tells more than the plain one that was chosen. */
static bool is_kept(const Pseudonyms *hiding, const Def *def, Ref ref, size_t word,
                    const char *text)
{
    return names_region(def, word) && hiding->kept->at[region_slot(ref)] &&
           g_str_equal(text, defs_name(hiding->source, SPACE_REGION, ref));
}

static void name_strings(Pseudonyms *hiding, Space space, Ref ref)
{
    const Def *def = defs_at(hiding->source, space, ref);
    Def *edited = NULL;
    for (size_t word = 0; word < def->count; word++) {
        if (schema_space(def_schema(def), def->words, word) != SPACE_STRING)
            continue;
        const char *text = defs_string(hiding->source, def->words[word]);
        if (is_public(def, word, text) || is_kept(hiding, def, ref, word, text)) {
            edited = edited ? edited : defs_edit(hiding->defs, space, ref);
            edited->words[word] = defs_intern(hiding->defs, text);
        } else {
            g_autofree char *construct = names_region(def, word) ? construct_of(text) : NULL;
            pseudonym(hiding, text, construct ? construct : "", noun_for(def, word));
        }
    }
}

static size_t hide_strings(const Defs *source, Defs *defs, const Bytes *kept)
{
    static const DefKind kinds[] = {DEF_STRING, DEF_TEXT};
    g_autoptr(GHashTable) pseudonyms = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    Pseudonyms hiding = {source, defs, kept, pseudonyms, counts};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        vec_each (def, &source->spaces[def_kinds[kinds[i]].space])
            g_hash_table_insert(pseudonyms, (char *)def_text(*def), NULL);
    /* A text's first use chooses its noun, and a node is seen more than what shares its name. */
    for (Ref node = 0; node < defs_count(source, SPACE_NODE); node++)
        name_strings(&hiding, SPACE_NODE, node);
    for (Space space = 0; space < SPACE_COUNT; space++)
        for (Ref ref = 0; space != SPACE_NODE && ref < defs_count(source, space); ref++)
            name_strings(&hiding, space, ref);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        Space space = def_kinds[kinds[i]].space;
        for (Ref ref = 0; ref < defs_count(source, space); ref++) {
            const char *name = pseudonym(&hiding, defs_name(source, space, ref), "", "text");
            defs_replace(defs, space, ref, defs_make_text(defs, kinds[i], name));
        }
    }
    return defs_count(defs, SPACE_STRING) - defs_count(source, SPACE_STRING);
}

/* Analysers ask these properties whether they may rely on a class of records. */
static void hide_anchor(const Defs *source, Defs *defs)
{
    static const char *const flags[] = {
        "OTF2::MPI_COMMUNICATION_COMPLETE",        "OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE",
        "OTF2::THREAD_CREATE_WAIT_EVENT_COMPLETE", "OTF2::THREAD_LOCK_EVENT_COMPLETE",
        "OTF2::PTHREAD_LOCATION_REUSED",           NULL};
    static const char *const truths[] = {"true", "false", NULL};
    defs->properties.count = 0;
    vec_each (property, &source->properties)
        if (g_strv_contains(flags, property->name) && g_strv_contains(truths, property->value))
            vec_push(&defs->properties, *property);
    defs->creator = vocabulary_has(TERMS, source->creator) ? source->creator : "";
    defs->machine = defs->description = "";
    /* Viewers cache by the id, so it differs between traces; but only by what the view shows. */
    defs->trace_id = 0;
    for (Space space = 0; space < SPACE_COUNT; space++)
        defs->trace_id = (defs->trace_id + defs_count(defs, space)) * 0x9e3779b97f4a7c15;
}

static bool start_at_zero(View *view, Retiming *retiming, GError **error)
{
    const Timing *clock = view_timing(view->input, error);
    if (clock)
        vec_push(&retiming->clocks, {.line = timemap_shift(-(__int128)clock->start)});
    return clock != NULL;
}

static bool define(View *view, GError **error G_GNUC_UNUSED)
{
    Anonymizer *anonymizer = view->data;
    const Patterns *keep = view->config;
    auto_vec Bytes chosen = {0};
    regions_choose(keep, view->input->defs, &chosen);
    size_t kept = hide_strings(view->input->defs, view->defs, &chosen);
    hide_anchor(view->input->defs, view->defs);
    addresses_define(&anonymizer->addresses, view);
    anonymizer->retimer.plan = start_at_zero;
    view_note(view, "Keeps %s standard %sname%s. All other text is replaced.",
              show_count(kept).text, keep->items.count ? "or chosen " : "", plural(kept));
    /* Notes are part of the view, so this one cannot quote the patterns. */
    if (keep->items.count && !memchr(chosen.at + region_slot(0), true, chosen.count - 1))
        view_warn(view, "No region matches what follows \"keep:\".");
    return true;
}

static void clear(void *data)
{
    addresses_clear(&((Anonymizer *)data)->addresses);
}

static bool retime(View *view, Timing *timing, GError **error)
{
    bool ok = retime_timing(view, timing, error);
    timing->date = NO_DATE;
    return ok;
}

static bool apply(Cursor *cursor, Batch *batch, GError **error)
{
    return retime_apply(cursor, batch, error) &&
           addresses_hide(&((Anonymizer *)cursor->view->data)->addresses, batch, error);
}

static bool parse_further(const Item *item, void *value, Parsing *parsing, GError **error)
{
    if (!((const Patterns *)value)->items.count)
        return fail(error, ERROR_USAGE, "to leave names as they are, write anonymize=keep:%s",
                    item->raw);
    return regions_param.parse(item, value, parsing, error);
}

static const ParamType further_param = {.parse = parse_further, .is_list = true};

const StepClass anonymize_step = {
    .name = "anonymize",
    .usage = "anonymize[=keep:REGIONS]",
    .example = "anonymize",
    .summary = "Replaces addresses, and all text but the names of standard APIs and of the kept "
               "regions. Starts the clock at 0, and hides the source and the steps before it.",
    .params = (const Param[]){{"keep", &regions_param, 0, OPTIONAL},
                              {NULL, &further_param, 0, OPTIONAL},
                              {0}},
    .config_size = sizeof(Patterns),
    .conceals = true,
    .view = {.data_size = sizeof(Anonymizer),
             .clear = clear,
             .define = define,
             .keeps_counts = true,
             .retime = retime,
             .open = retime_open,
             .apply = apply,
             .ends = retime_ends},
};
