#include "cli/options.h"

#include "base/readahead.h"
#include "base/spill.h"
#include "base/store.h"
#include "base/text.h"
#include "plugin/load.h"
#include "sources/otf2.h"
#include "steps/params.h"

#include <malloc.h>
#include <sched.h>
#include <stdio.h>

enum { MAX_THREADS = 4096 };

static char *absolute(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(here, path, NULL);
}

static bool set_cache(Options *options, const char *value, GError **error)
{
    return parse_size(value, &options->cache, error);
}

static bool set_threads(Options *options, const char *value, GError **error)
{
    uint64_t count = 0;
    if (!parse_count(value, &count, NULL) || !count || count > MAX_THREADS)
        return fail(error, ERROR_USAGE, "\"%s\" is not a number from 1 to %d", value, MAX_THREADS);
    options->threads = (unsigned)count;
    return true;
}

static bool add_views(Options *options, const char *value, GError **error)
{
    g_ptr_array_insert(options->views, 0, absolute(value));
    return g_file_test(value, G_FILE_TEST_IS_DIR) ||
           fail(error, ERROR_USAGE, "%s is not a folder", value);
}

static bool add_plugin(Options *options, const char *value, GError **error G_GNUC_UNUSED)
{
    g_ptr_array_add(options->plugins, g_strdup(value));
    return true;
}

static bool add_input(Options *options, const char *value, GError **error G_GNUC_UNUSED)
{
    g_ptr_array_add(options->inputs, g_strdup(value));
    return true;
}

static bool set_index(Options *options, const char *value, GError **error G_GNUC_UNUSED)
{
    g_free(options->index);
    options->index = !*value || g_str_equal(value, "off") ? NULL : absolute(value);
    return true;
}

static bool set_keep(Options *options, const char *value, GError **error)
{
    g_free(options->keep);
    options->keep = absolute(value);
    return (*value && !g_file_test(value, G_FILE_TEST_IS_REGULAR)) ||
           fail(error, ERROR_USAGE, "\"%s\" is not a folder", value);
}

typedef struct {
    const char *name, *value, *help;
    bool (*set)(Options *options, const char *value, GError **error);
} Option;

static const Option table[] = {
    {"cache", "SIZE", "memory for all that a mount keeps (default 1G; 0 is allowed)", set_cache},
    {"threads", "N", "threads that work at once (default: the usable CPUs)", set_threads},
    {"views", "DIR", "a further folder of named views", add_views},
    {"plugin", "FILE", "load steps and reports from a plugin", add_plugin},
    {"input", "[NAME=]PATH", "a further INPUT, as from fstab", add_input},
    {"index", "DIR|off", "where indexes are kept (default: $XDG_CACHE_HOME/froomfs)", set_index},
    {"keep", "DIR", "where written files go (default: $XDG_STATE_HOME/froomfs)", set_keep},
};

void options_describe(GString *text)
{
    for (const Option *option = table; option < table + G_N_ELEMENTS(table); option++) {
        g_autofree char *usage = g_strdup_printf("--%s=%s", option->name, option->value);
        g_string_append_printf(text, "  %-21s %s\n", usage, option->help);
    }
    g_string_append(text, "  -o NAME=VALUE,...     any of these, or an option of FUSE\n"
                          "  -f                    stay in the foreground\n"
                          "  --help, --version\n");
}

/* The option that "NAME" or "NAME=VALUE" names, or NULL. */
static const Option *find_option(const char *word)
{
    for (const Option *option = table; option < table + G_N_ELEMENTS(table); option++)
        if (g_str_has_prefix(word, option->name) && strcspn(word, "=") == strlen(option->name))
            return option;
    return NULL;
}

static bool set_option(Options *options, const Option *option, const char *value, GError **error)
{
    if (!value)
        return fail(error, ERROR_USAGE, "--%s needs a value: --%s=%s", option->name, option->name,
                    option->value);
    bool ok = option->set(options, value, error);
    g_prefix_error(error, "--%s: ", option->name);
    return ok;
}

/* As in FUSE, a backslash keeps a comma from separating. */
static bool parse_mount_options(Options *options, const char *list, GError **error)
{
    if (!list)
        return fail(error, ERROR_USAGE, "-o needs a list of options");
    while (*list) {
        g_autoptr(GString) word = g_string_new(NULL);
        const char *start = list;
        for (; *list && *list != ','; list++)
            g_string_append_c(word, *(list += *list == '\\' && list[1]));
        const Option *option = find_option(word->str);
        const char *equals = strchr(word->str, '=');
        if (option && !set_option(options, option, equals ? equals + 1 : NULL, error))
            return false;
        if (!option && word->len)
            g_ptr_array_add(options->fuse, g_strndup(start, (size_t)(list - start)));
        list += *list == ',';
    }
    return true;
}

/* Takes one option, and its value if that is the next argument. */
static bool parse_option(Options *options, char ***next, GError **error)
{
    const char *word = *(*next)++, *equals = strchr(word, '=');
    const Option *option = word[1] == '-' ? find_option(word + 2) : NULL;
    bool mount_options = word[1] == 'o';
    if (option || mount_options) {
        const char *value = option ? (equals ? equals + 1 : NULL) : (word[2] ? word + 2 : NULL);
        if (!value && **next)
            value = *(*next)++;
        return option ? set_option(options, option, value, error)
                      : parse_mount_options(options, value, error);
    }
    bool *flag = g_str_equal(word, "-f")                                     ? &options->foreground
                 : g_str_equal(word, "--help") || g_str_equal(word, "-h")    ? &options->help
                 : g_str_equal(word, "--version") || g_str_equal(word, "-V") ? &options->version
                                                                             : NULL;
    if (!flag)
        return fail(error, ERROR_USAGE, "there is no option %s; see froomfs --help", word);
    return *flag = true;
}

static unsigned usable_cpus(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (unsigned)CPU_COUNT(&cpus)
                                                         : g_get_num_processors();
}

/* GLib knows this folder only from 2.72 on. */
static char *default_keep(void)
{
    const char *state = g_getenv("XDG_STATE_HOME");
    return state && g_path_is_absolute(state)
               ? g_build_filename(state, "froomfs", NULL)
               : g_build_filename(g_get_home_dir(), ".local", "state", "froomfs", NULL);
}

bool options_parse(Options *options, char **arguments, GError **error)
{
    *options = (Options){.cache = 1 << 30,
                         .threads = usable_cpus(),
                         .index = g_build_filename(g_get_user_cache_dir(), "froomfs", NULL),
                         .keep = default_keep()};
    GPtrArray **lists[] = {&options->views, &options->plugins, &options->inputs, &options->fuse,
                           &options->operands};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = g_ptr_array_new_with_free_func(g_free);
    for (bool ended = false; *arguments;) {
        if (ended || **arguments != '-' || !(*arguments)[1])
            g_ptr_array_add(options->operands, g_strdup(*arguments++));
        else if ((ended = g_str_equal(*arguments, "--")))
            arguments++;
        else if (!parse_option(options, &arguments, error))
            return false;
    }
    return true;
}

void options_clear(Options *options)
{
    GPtrArray *lists[] = {options->views, options->plugins, options->inputs, options->fuse,
                          options->operands};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (lists[i])
            g_ptr_array_unref(lists[i]);
    g_free(options->index);
    g_free(options->keep);
}

/* The program finds its views from where it is, so it works wherever it was built or installed. */
static char *shipped_views(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    g_autofree char *built_in = realpath(BUILD_DIR, NULL);
    if (g_strcmp0(folder, built_in) == 0)
        return g_strdup(SOURCE_VIEWS_DIR);
    g_autofree char *beside = g_build_filename(folder, "..", "share", "froomfs", "views", NULL);
    return g_file_test(beside, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&beside) : g_strdup(VIEWS_DIR);
}

static void append_copies(GPtrArray *to, const GPtrArray *from, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        g_ptr_array_add(to, g_strdup(from->pdata[i]));
}

Tree *options_open_tree(const Options *options, size_t trailing, GError **error)
{
    /*
     * Blocks come and go all the time, and memory that is handed back must be faulted in again. But
     * each thread's arena keeps up to the threshold at its top, where malloc_trim does not reach.
     */
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, (int)CLAMP(options->cache / 128, 512 << 10, 8 << 20));
    pool_set_threads(options->threads);
    /* The rest is for the pages of those that have gone to files. */
    spill_set_limit(options->cache - MIN(options->cache / 2, 32 << 20));
    readahead_set_limit(options->cache / 4);
    store_set_folder(options->index);

    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    append_copies(words, options->operands, 1, options->operands->len - trailing);
    append_copies(words, options->inputs, 0, options->inputs->len);
    g_ptr_array_add(words, NULL);
    Inputs *inputs = inputs_open(options->operands->pdata[0], (char **)words->pdata, error);
    if (!inputs)
        return NULL;

    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    append_copies(folders, options->views, 0, options->views->len);
    g_ptr_array_add(folders, catalog_user_folder());
    g_ptr_array_add(folders, shipped_views());
    g_ptr_array_add(folders, NULL);
    g_autoptr(Tree) tree = tree_new(inputs, (char **)folders->pdata);
    return plugins_load(options->plugins, tree_vocabulary(tree), error) ? g_steal_pointer(&tree)
                                                                        : NULL;
}

Node *options_find(Tree *tree, const char *path, bool folder, GError **error)
{
    tree_freeze(tree);
    g_autoptr(Node) root = tree_root(tree);
    g_autofree char *chain = g_strconcat("view/", path[strspn(path, "./")] ? path : "source", NULL);
    /* The path may begin as in a mount, with view/ or a group. */
    g_auto(GStrv) parts = g_strsplit(path, "/", 3);
    bool from_root = parts[0] && parts[1] && *parts[1] && !g_str_equal(parts[0], "schema");
    g_autoptr(Node) top = from_root ? node_lookup(root, parts[0], NULL) : NULL;
    g_autoptr(Node) node = node_walk(root, top ? path : chain, error);
    if (!node || node_is_folder(node) == folder)
        return g_steal_pointer(&node);
    (void)fail(error, ERROR_USAGE,
               folder ? "%s is a file; froomfs cat prints one"
                      : "%s is a folder; name a file in it, or write it with froomfs export",
               path);
    return NULL;
}

static void print_warning(const View *view, const char *text)
{
    g_autofree char *label = text_plain(view->label);
    (void)fprintf(stderr, "froomfs: warning: %s: %s\n", label, text);
}

static void print_skipping(const View *view)
{
    while (view->input)
        view = view->input;
    if (otf2_archive(view) && otf2_archive(view)->has_skipped)
        print_warning(view, "Records of unknown kind were skipped; report/check.txt counts them.");
}

static void print_warnings(const View *view)
{
    if (view->input)
        print_warnings(view->input);
    else
        print_skipping(view);
    vec_each (other, &view->others)
        print_skipping(*other);
    g_auto(GStrv) lines = g_strsplit(view->warnings->str, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        print_warning(view, *line);
}

void print_view_warnings(const Node *node)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(View) view = node_pinned_view(node, &error);
    if (view)
        print_warnings(view);
}

int print_failure(const GError *error)
{
    g_autofree char *plain = text_plain(error->message);
    (void)fprintf(stderr, "froomfs: %s\n", plain);
    return error_is(error, ERROR_USAGE) ? EXIT_USAGE : EXIT_FAILURE;
}
