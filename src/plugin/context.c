/* A context's errors, text and state. */
#include "base/text.h"
#include "plugin/host.h"

#include <inttypes.h>

void plugin_store_release(PluginStore *store)
{
    while (store->deferred.count) {
        Deferred last = store->deferred.at[--store->deferred.count];
        last.release(last.data);
    }
    vec_free(&store->deferred);
    vec_free(&store->bytes);
}

void script_clear(void *data)
{
    Script *script = data;
    plugin_store_release(&script->settings);
    for (EventKind kind = 0; kind < EV_LIMIT; kind++)
        vec_free(&script->hooks[kind]);
}

bool script_fail(const Script *script, Ref location, const char *complaint, GError **error)
{
    (void)fail(error, ERROR_DAMAGED, "%s", complaint);
    if (location != ALL_LOCATIONS)
        g_prefix_error(error, "location %" PRIu64 ": ",
                       defs_word(script->view->defs, SPACE_LOCATION, location, LOCATION_ID));
    g_prefix_error(error, "the %s \"%s\" of the plugin %s: ", script->is_step ? "step" : "report",
                   script->name, script->plugin->path);
    return false;
}

void context_close_readers(Froomfs *fs)
{
    while (fs->readers.head)
        froomfs_close(fs->readers.head->data);
}

void context_clear(Froomfs *fs)
{
    context_close_readers(fs);
    plugin_store_release(&fs->shared);
    g_clear_error(&fs->error);
    g_clear_pointer(&fs->texts, g_string_chunk_free);
    if (fs->text)
        g_string_free(fs->text, TRUE);
    batch_clear(&fs->added[FROOMFS_BEFORE]);
    batch_clear(&fs->added[FROOMFS_AFTER]);
    batch_clear(&fs->changed);
}

void context_take_error(Froomfs *fs, GError *error)
{
    if (fs->error)
        g_clear_error(&error);
    else
        fs->error = error;
    fs->eventful = true;
}

bool context_check(Froomfs *fs, GError **error)
{
    if (fs->error)
        g_propagate_error(error, g_error_copy(fs->error));
    return !fs->error;
}

static bool in_step_setup(const Froomfs *fs)
{
    return fs->script->is_step && fs->phase == IN_SETUP;
}

void froomfs_fail(Froomfs *fs, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *complaint = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    GError *error = NULL;
    script_fail(fs->script, fs->phase == IN_CALLBACK ? fs->track->location : ALL_LOCATIONS,
                complaint, &error);
    if (error && in_step_setup(fs))
        error->code = ERROR_INVALID;
    context_take_error(fs, error);
}

const Timing *context_timing(Froomfs *fs)
{
    GError *error = NULL;
    if (!fs->timing && !fs->error && !(fs->timing = view_timing(fs->script->input, &error)))
        context_take_error(fs, error);
    return fs->timing;
}

bool context_may_read(Froomfs *fs)
{
    fs->has_read = true;
    return context_allows(fs, !fs->must_not_read, "reading events",
                          "must be done in every setup or none");
}

void context_spool(Froomfs *fs, const void *text, size_t size)
{
    GError *error = NULL;
    SpoolPiece piece;
    if (spool_put(&fs->recording->spool, text, size, &piece, &error))
        vec_push(&fs->recording->sections.at[fs->section], piece);
    else
        context_take_error(fs, error);
}

void context_spool_text(Froomfs *fs)
{
    if (!fs->text || !fs->text->len)
        return;
    context_spool(fs, fs->text->str, fs->text->len);
    g_string_truncate(fs->text, 0);
}

/* Destroys `raw`. */
static void append_lines(GString *text, char *raw)
{
    while (*raw) {
        char *end = raw + strcspn(raw, "\n\t"), separator = *end;
        *end = '\0';
        text_append_plain(text, raw);
        if (separator)
            g_string_append_c(text, separator);
        raw = end + (separator != '\0');
    }
}

void froomfs_print(Froomfs *fs, const char *format, ...)
{
    if (!DEMAND(fs, fs->phase == IN_SETUP || !fs->script->is_step, "is not for a step's callbacks"))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!fs->text)
        fs->text = g_string_new(NULL);
    append_lines(fs->text, raw);
    if (fs->recording && fs->text->len >= BLOCK_SIZE)
        context_spool_text(fs);
}

const char *context_keep(Froomfs *fs, char *text)
{
    if (!fs->texts)
        fs->texts = g_string_chunk_new(1024);
    const char *kept = g_string_chunk_insert_const(fs->texts, text);
    g_free(text);
    return kept;
}

const char *froomfs_plain(Froomfs *fs, const char *name)
{
    return context_keep(fs, text_plain(name));
}

static __attribute__((noinline)) void *grow(PluginStore *store, size_t size)
{
    vec_pad(&store->bytes, size);
    return store->bytes.at;
}

static inline void *memory_of(PluginStore *store, size_t size)
{
    return LIKELY(size && size <= store->bytes.count) ? store->bytes.at : grow(store, size);
}

/* Memory for a caller that has made a wrong call, and that will write to it all the same. */
static __attribute__((noinline)) void *refuse(Froomfs *fs, size_t size, const char *function,
                                              const char *complaint)
{
    context_allows(fs, false, function, complaint);
    void *memory = g_malloc0(size + 1);
    vec_push(&fs->shared.deferred, {g_free, memory});
    return memory;
}

void *froomfs_settings(Froomfs *fs, size_t size)
{
    PluginStore *settings = &fs->script->settings;
    if (UNLIKELY(fs->phase == IN_SETUP))
        return grow(settings, size);
    return LIKELY(size <= settings->bytes.count)
               ? settings->bytes.at
               : refuse(fs, size, __func__, "asks for more than setup has made");
}

void *froomfs_local(Froomfs *fs, size_t size)
{
    return LIKELY(fs->phase == IN_CALLBACK)
               ? memory_of(&fs->track->local, size)
               : refuse(fs, size, __func__, "is for callbacks on a location");
}

static bool is_parallel(const Froomfs *fs)
{
    return fs->phase == IN_CALLBACK && fs->script->order == FROOMFS_PARALLEL;
}

void *froomfs_shared(Froomfs *fs, size_t size)
{
    return is_parallel(fs) || in_step_setup(fs)
               ? refuse(fs, size, __func__, "is not for FROOMFS_PARALLEL, nor for a step's setup")
               : memory_of(&fs->shared, size);
}

void froomfs_defer(Froomfs *fs, void (*release)(void *data), void *data)
{
    PluginStore *store = fs->phase == IN_SETUP ? &fs->script->settings
                         : is_parallel(fs)     ? &fs->track->local
                                               : &fs->shared;
    if (DEMAND(fs, release, "needs a function"))
        vec_push(&store->deferred, {release, data});
}
