#include "engine/inputs.h"

#include "sources/otf2.h"
#include "sources/source.h"

#include <unistd.h>

static char *name_from_path(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *folder = g_path_get_dirname(path);
    return g_str_equal(name, "traces.otf2") ? g_path_get_basename(folder) : g_steal_pointer(&name);
}

/* Absolute, without "." and "..", and with a last link kept, since it may be pointed elsewhere. */
static char *absolute_path(const char *path)
{
    g_autofree char *name = g_path_get_basename(path), *folder = g_path_get_dirname(path);
    bool whole = g_str_has_suffix(path, "/") || g_str_equal(name, ".") || g_str_equal(name, "..");
    g_autofree char *real = realpath(whole ? path : folder, NULL);
    return real ? g_build_filename(real, whole ? NULL : name, NULL) : g_strdup(path);
}

static Input *input_new(const char *word, bool may_name)
{
    Input *input = g_new0(Input, 1);
    size_t length = strcspn(word, "=/");
    bool named =
        may_name && length && word[length] == '=' && !g_file_test(word, G_FILE_TEST_EXISTS);
    input->path = absolute_path(named ? word + length + 1 : word);
    input->name = named ? g_strndup(word, length) : name_from_path(input->path);
    input->stem = g_strdup(input->name);
    if (g_str_has_suffix(input->stem, ".gz"))
        *strrchr(input->stem, '.') = 0;
    char *dot = strrchr(input->stem, '.');
    if (dot && dot > input->stem && !named)
        *dot = 0;
    input->is_trace = !may_name || source_is_trace(input->path) || source_is_packed(input->path);
    return input;
}

static void input_free(Input *input)
{
    for (int i = 0; i < 2; i++)
        if (input->views[i])
            view_unref(input->views[i]);
    g_free(input->name);
    g_free(input->stem);
    g_free(input->path);
    g_free(input);
}

void inputs_free(Inputs *inputs)
{
    input_free(inputs->source);
    vec_each (input, &inputs->others)
        input_free(*input);
    vec_free(&inputs->others);
    g_free(inputs);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inputs, inputs_free)

static View *open_view(Input *input, bool salvage, GError **error)
{
    HOLD(&input->lock);
    /* A folder is searched for its anchor only once: by now, the mount may lie in it. */
    const View *other = input->views[!salvage];
    if (!input->views[salvage])
        input->views[salvage] =
            source_open(other && otf2_archive(other) ? other->label : input->path, salvage, error);
    return input->views[salvage] ? view_ref(input->views[salvage]) : NULL;
}

/*
 * Each of the two views notes the files as they are when it is defined. They are the same files if
 * both verify at one time.
 */
static bool check_same_files(Input *input, View *view, bool salvage, GError **error)
{
    View *other = input->views[!salvage];
    if (input->is_matched || !other || !once_is_done(&other->defined))
        return true;
    bool is_defined = once_is_done(&view->defined);
    if (!view_verify(other, ALL_LOCATIONS, error) ||
        (is_defined && !view_verify(view, ALL_LOCATIONS, error)))
        return false;
    if (is_defined)
        input->is_matched = true;
    return true;
}

View *input_view(Input *input, bool salvage, GError **error)
{
    g_autoptr(View) view = open_view(input, salvage, error);
    return view && check_same_files(input, view, salvage, error) ? g_steal_pointer(&view) : NULL;
}

static bool check_input(void *data, size_t index, GError **error)
{
    const Inputs *inputs = data;
    Input *input = index ? inputs->others.at[index - 1] : inputs->source;
    if (access(input->path, R_OK) != 0) {
        g_autofree char *what = g_strconcat(index ? "the input " : "", input->path, NULL);
        return fail_errno(error, what);
    }
    g_autoptr(View) view = input->is_trace ? input_view(input, false, error) : NULL;
    return view || !input->is_trace;
}

static bool check_names(const Inputs *inputs, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    vec_each (input, &inputs->others) {
        const Input *other = g_hash_table_lookup(seen, (*input)->name);
        if (other)
            return fail(error, ERROR_USAGE,
                        "the inputs %s and %s are both called \"%s\"; name one as NAME=PATH",
                        other->path, (*input)->path, other->name);
        g_hash_table_insert(seen, (*input)->name, *input);
    }
    return true;
}

Inputs *inputs_open(const char *source, char *const *words, GError **error)
{
    g_autoptr(Inputs) inputs = g_new0(Inputs, 1);
    inputs->source = input_new(source, false);
    for (; *words; words++)
        vec_push(&inputs->others, input_new(*words, true));
    if (!check_names(inputs, error) ||
        !pool_for(NULL, 1 + inputs->others.count, check_input, inputs, error))
        return NULL;
    return g_steal_pointer(&inputs);
}

Input *inputs_find(const Inputs *inputs, const char *name, GError **error)
{
    Input *found = NULL;
    size_t stems = 0;
    vec_each (input, &inputs->others) {
        if (g_str_equal((*input)->name, name))
            return *input;
        if (g_str_equal((*input)->stem, name)) {
            found = *input;
            stems++;
        }
    }
    if (stems == 1)
        return found;
    g_autoptr(GString) list = g_string_new(NULL);
    vec_each (input, &inputs->others)
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", (*input)->name);
    (void)fail(
        error, ERROR_USAGE, "%s input is called \"%s\"; %s%s", stems ? "more than one" : "no", name,
        list->len ? "the inputs are " : "there are none: name files after the source", list->str);
    return NULL;
}
