#include "plugin/load.h"

#include "base/text.h"
#include "plugin/host.h"
#include "reports/registry.h"
#include "steps/registry.h"

#include <dlfcn.h>

enum { LONGEST_NAME = 128 };

static bool check_entry(const char *what, const char *name, FroomfsFunc *setup, GError **error)
{
    if (!g_regex_match_simple("^[A-Za-z0-9][-A-Za-z0-9_.]*\\z", name, G_REGEX_RAW, 0) ||
        strlen(name) > LONGEST_NAME)
        return fail(error, ERROR_INVALID,
                    "\"%s\" cannot name a %s; write a letter or digit, then those or \"_-.\", %d "
                    "at most",
                    name, what, LONGEST_NAME);
    return setup || fail(error, ERROR_INVALID, "the %s \"%s\" has no setup function", what, name);
}

static bool check_wording(const FroomfsStep *step, GError **error)
{
    const char *words[] = {step->usage, step->example};
    size_t length = strlen(step->name);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        g_autofree char *plain = words[i] ? text_plain(words[i]) : NULL;
        if (plain && (!g_str_equal(plain, words[i]) || !g_str_has_prefix(plain, step->name) ||
                      !strchr("=[", plain[length]) || strchr(plain, '/')))
            return fail(error, ERROR_INVALID,
                        "\"%s\" is no use of the step \"%s\"; write its name and any arguments, "
                        "on one line and without \"/\"",
                        words[i], step->name);
    }
    for (const char *const *key = step->keys; key && *key; key++)
        if (!**key || strpbrk(*key, "/,:%") || g_strv_contains(key + 1, *key))
            return fail(
                error, ERROR_INVALID,
                "the key \"%s\" of the step \"%s\" is empty, repeated, or has one of \"/,:%%\"",
                *key, step->name);
    return true;
}

static bool add_step(Plugin *plugin, const FroomfsStep *step, const Vocabulary *vocabulary,
                     GError **error)
{
    if (!check_entry("step", step->name, step->setup, error) || !check_wording(step, error))
        return false;
    g_autoptr(Catalog) catalog = catalog_scan(vocabulary->view_folders, vocabulary->is_taken);
    const NamedView *view = catalog_find(catalog, step->name);
    const char *owner = view                                       ? view->path
                        : !vocabulary->is_taken(step->name, false) ? NULL
                        : step_find(step->name)                    ? "another step"
                                                                   : "a file of every view";
    if (owner)
        return fail(error, ERROR_INVALID, "the name of its step \"%s\" is taken by %s; rename it",
                    step->name, owner);
    step_register(plugin_step_new(plugin, step));
    return true;
}

/* It may have the name of a built-in report, which a later release can have brought. */
static bool add_report(Plugin *plugin, const FroomfsReport *report, GError **error)
{
    static GHashTable *taken;
    if (!taken) {
        taken = g_hash_table_new(g_str_hash, g_str_equal);
        for (const Folder *const *folder = report_folder.subfolders; *folder; folder++)
            g_hash_table_add(taken, (char *)(*folder)->name);
    }
    if (!check_entry("report", report->name, report->setup, error))
        return false;
    if (!g_hash_table_add(taken, (char *)report->name))
        return fail(error, ERROR_INVALID,
                    "the name of its report \"%s\" is taken by a plugin or a folder; rename it",
                    report->name);
    report_register_file(plugin_report_new(plugin, report));
    return true;
}

static const FroomfsPlugin *open_library(const char *path, GError **error)
{
    /* One of another version may need functions that are not here, and its version says more. */
    void *library = dlopen(path, RTLD_NOW);
    g_autofree char *trouble = library ? NULL : g_strdup(dlerror());
    library = library ? library : dlopen(path, RTLD_LAZY);
    const FroomfsPlugin *entry = library ? dlsym(library, "froomfs_plugin") : NULL;
    if (entry && entry->version != FROOMFS_INTERFACE)
        (void)fail(error, ERROR_INVALID,
                   "it was built for interface version %u, and this froomfs has version %d; build "
                   "it again",
                   entry->version, FROOMFS_INTERFACE);
    else if (trouble)
        (void)fail(error, ERROR_INVALID, "it cannot be loaded: %s", trouble);
    else if (!entry)
        (void)fail(error, ERROR_INVALID,
                   "it does not define the entry point froomfs_plugin; see froomfs-plugin(3)");
    else
        return entry;
    return NULL;
}

static bool load(const char *path, const Vocabulary *vocabulary, GError **error)
{
    static VEC(Plugin *) loaded;
    const FroomfsPlugin *entry = open_library(path, error);
    if (!entry)
        return false;
    vec_each (plugin, &loaded)
        if ((*plugin)->entry == entry)
            return true;
    Plugin *plugin = g_new(Plugin, 1);
    *plugin = (Plugin){.path = g_strdup(path), .entry = entry};
    vec_push(&loaded, plugin);
    for (const FroomfsStep *step = entry->steps; step && step->name; step++)
        if (!add_step(plugin, step, vocabulary, error))
            return false;
    for (const FroomfsReport *report = entry->reports; report && report->name; report++)
        if (!add_report(plugin, report, error))
            return false;
    return true;
}

static char **split_variable(const char *name)
{
    const char *value = secure_getenv(name);
    return g_strsplit(value ? value : "", ":", -1);
}

/* The result has a "/", so that dlopen does no search of its own. */
static char *locate(const char *name, bool typed)
{
    if (strchr(name, '/') || (typed && g_file_test(name, G_FILE_TEST_IS_REGULAR)))
        return g_strconcat(strchr(name, '/') ? "" : "./", name, NULL);
    g_auto(GStrv) folders = split_variable("FROOMFS_PLUGINS_PATH");
    for (char **folder = folders; *folder; folder++) {
        for (int suffixed = 0; **folder && suffixed < 2; suffixed++) {
            g_autofree char *path = g_strconcat(*folder, "/", name, suffixed ? ".so" : "", NULL);
            if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
                return g_steal_pointer(&path);
        }
    }
    return NULL;
}

static bool load_named(const char *name, bool typed, const Vocabulary *vocabulary, GError **error)
{
    g_autofree char *path = locate(name, typed);
    bool ok = path && g_file_test(path, G_FILE_TEST_IS_REGULAR)
                  ? load(path, vocabulary, error)
                  : fail(error, ERROR_INVALID,
                         "there is no such file; give its path, or its name and its folder in "
                         "FROOMFS_PLUGINS_PATH");
    g_prefix_error(error, "the plugin %s%s: ", path ? path : name,
                   typed ? "" : " of FROOMFS_PLUGINS");
    return ok;
}

bool plugins_load(const GPtrArray *files, const Vocabulary *vocabulary, GError **error)
{
    for (size_t i = 0; i < files->len; i++)
        if (!load_named(files->pdata[i], true, vocabulary, error))
            return false;
    g_auto(GStrv) names = split_variable("FROOMFS_PLUGINS");
    for (char **name = names; *name; name++)
        if (**name && !load_named(*name, false, vocabulary, error))
            return false;
    return true;
}
