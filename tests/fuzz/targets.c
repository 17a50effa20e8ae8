#include "targets.h"

#include "codec/decode.h"
#include "codec/encode.h"
#include "codec/shuffle.h"
#include "engine/catalog.h"
#include "engine/views.h"
#include "sources/chrome/mend.h"
#include "stored.h"
#include "trace/cursor.h"
#include "tree/saved.h"
#include "tree/tree.h"

#include <stdio.h>

struct FuzzTarget {
    const char *name;
    const char *file; /* that the input replaces; with NULL, the input is the path itself */
    const char *source;
    const char *paths[8]; /* below view/ */
};

static const FuzzTarget targets[] = {
    {"events",
     "mapped/traces/0.evt",
     "mapped",
     {"", "time=25%..75%/keep=*1*", "ranks=0", "repair", "report/check.txt", "report/profile.txt"}},
    {"codec", "otf2/traces/0.evt", "otf2", {""}},
    {"locals", "mapped/traces/0.def", "mapped", {"", "repair"}},
    {"paths", NULL, "mapped", {0}},
    {"views", "views/group/fuzzed.view", "mapped", {"fuzzed"}},
    {"filters", "in.filt", "mapped", {"filter=in.filt"}},
    {"chrome", "in.json", "in.json", {"", "repair"}},
    {"mending", "in.json", "in.json", {"", "repair", "report/waits.txt"}},
    {"csv",
     "in.csv",
     "mapped",
     {"metrics=in.csv", "metrics=in.csv,start:0", "metrics=in.csv/report/energy.json"}},
    {"table", "table.csv", "table.csv", {"", "time=25%..75%"}},
    {"calls", "calls/0.calls", "calls", {""}},
    {"names", "calls/regions.txt", "calls", {""}},
    {"markers", "mapped/traces.marker", "mapped", {"", "traces.marker", "time=1%../traces.marker"}},
    {"saved", "config/froomfs/views/saved/link.view", "mapped", {"link", "base/link"}},
    {.name = "index"},
    {.name = "chrome-head"},
    {.name = "chrome-part"},
};

const FuzzTarget *fuzz_begin(const char *name)
{
    g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
    g_autofree char *fixture = g_get_current_dir(),
                    *config = g_build_filename(fixture, "config", NULL);
    g_setenv("XDG_CONFIG_HOME", config, TRUE);
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        if (g_strcmp0(targets[i].name, name) == 0)
            return &targets[i];
    g_error("there is no target %s", name);
}

static void check_event(const Defs *defs, const Batch *batch, const Event *event)
{
    g_assert(event->kind >= EV_FIRST && event->kind < EV_LIMIT);
    g_assert(event->slot <= defs_count(defs, SPACE_REGION));
    for (size_t i = 0; i < event_field_count(batch, event); i++) {
        const Field *field = schema_field(&event_kinds[event->kind].schema, i);
        uint64_t word = event_fields(batch, event)[i];
        if (field->type == FIELD_REF)
            g_assert(word < defs_count(defs, field->space) || (word == NO_REF && !field->required));
    }
}

static void check_equal(const Batch *a, const Batch *b)
{
    g_assert(a->events.count == b->events.count);
    for (size_t i = 0; i < a->events.count; i++) {
        const Event *x = &a->events.at[i], *y = &b->events.at[i];
        size_t fields = event_field_count(a, x), attributes = event_attribute_count(a, x);
        g_assert(x->time == y->time && x->kind == y->kind && x->slot == y->slot);
        g_assert(fields == event_field_count(b, y) && attributes == event_attribute_count(b, y));
        g_assert(!(fields + attributes) || !memcmp(event_fields(a, x), event_fields(b, y),
                                                   (fields + 2 * attributes) * sizeof(uint64_t)));
    }
}

/* Reads the chunk as the source would read a view's. */
static void decode_chunk(const Defs *defs, const uint8_t *chunk, size_t size, Batch *batch)
{
    GlobalIds ids = {0};
    for (Space space = 0; space < SPACE_COUNT; space++)
        for (Ref ref = 0; ref < defs_count(defs, space); ref++)
            idmap_set(&ids.spaces[space],
                      space == SPACE_LOCATION ? defs_word(defs, space, ref, LOCATION_ID) : ref,
                      ref);
    g_autoptr(Locals) locals = locals_read(&(InputFile){0}, 0, &ids, false, NULL);
    Reader reader = {.next = chunk + WIRE_HEADER_SIZE, .end = chunk + size};
    Decoder decoder = {.defs = defs, .locals = locals};
    DecodeState state = {0};
    for (DecodeStatus status = DECODE_FULL; status != DECODE_END;) {
        g_auto(Batch) part = {0};
        status = decode_events(&decoder, &state, &reader, &part, BATCH_EVENTS);
        g_assert(status == DECODE_FULL || status == DECODE_END);
        batch_move_tail(&part, 0, batch);
    }
    for (Space space = 0; space < SPACE_COUNT; space++)
        idmap_clear(&ids.spaces[space]);
}

static void check_round_trip(const Defs *defs, Batch *events)
{
    static uint8_t chunk[EVENT_CHUNK_SIZE + 2 * WIRE_SLACK];
    Encoder encoder;
    encoder_begin(&encoder, defs, chunk, 0);
    events->events.count = encoder_add(&encoder, events, 0);
    size_t size = encoder_end(&encoder, true);
    g_auto(Batch) decoded = {0};
    decode_chunk(defs, chunk, size, &decoded);
    check_equal(events, &decoded);

    auto_vec Bytes shuffled = {0};
    auto_vec Bytes restored = {0};
    chunk_shuffle(chunk, size, &shuffled);
    vec_reserve(&shuffled, WIRE_SLACK);
    chunk_unshuffle(shuffled.at, &restored);
    g_assert(restored.count == size && !memcmp(restored.at, chunk, size));
}

/* Reads the beginning of a location. With `hops`, in small batches, each from a saved position. */
static bool read_location(View *view, Ref location, bool hops, Batch *all, GError **error)
{
    enum { ENOUGH = 4096 };
    g_autoptr(Cursor) cursor = cursor_open(view, location, error);
    g_auto(Batch) batch = {0};
    while (cursor && !cursor->ended && all->events.count < ENOUGH) {
        auto_vec Bytes saved = {0};
        if (!cursor_next(cursor, &batch, hops ? 1 + all->events.count % 61 : WANT_ALL, error) ||
            (hops && cursor_save(cursor, &saved) && !cursor_restore(cursor, &saved, error)))
            return false;
        batch_move_tail(&batch, 0, all);
    }
    all->events.count = MIN(all->events.count, ENOUGH);
    return cursor != NULL;
}

static bool check_view(View *view, GError **error)
{
    const Timing *timing = view_define(view, error) ? view_timing(view, error) : NULL;
    for (Ref location = 0; timing && location < MIN(view_location_count(view), 8); location++) {
        g_auto(Batch) events = {0};
        g_auto(Batch) again = {0};
        if (!read_location(view, location, false, &events, error) ||
            !read_location(view, location, true, &again, error))
            return false;
        check_equal(&events, &again);
        uint64_t time = timing->start;
        batch_each (event, &events) {
            g_assert(time <= event->time && event->time <= timing->end);
            time = event->time;
            check_event(view->defs, &events, event);
        }
        check_round_trip(view->defs, &events);
    }
    return timing != NULL;
}

static void check_spelling(Node *views, const View *view)
{
    g_autoptr(GString) chain = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    view_spell_chain(view, chain);
    for (const View *step = view; step; step = step->input)
        if (step->conceals)
            return;
    g_autoptr(Node) node = node_walk(views, chain->str, &error);
    g_autoptr(View) same = node ? node_pinned_view(node, &error) : NULL;
    g_assert(same == view);
}

static bool check_path(Node *views, const char *path, GError **error)
{
    uint64_t size;
    g_autoptr(Node) node = node_walk(views, path, error);
    if (node && node_link_target(node)) {
        /* The kernel follows it, so it must be one line that begins in view/. */
        g_autoptr(Node) link = g_steal_pointer(&node);
        g_assert(!strchr("/", *node_link_target(link)) && !strchr(node_link_target(link), '\n'));
        node = node_walk(views, node_link_target(link), error);
        if (node && node_link_target(node))
            return fail(error, ERROR_INVALID, "a link to itself");
    }
    if (!node || !node_is_view(node))
        return node && (node_is_folder(node) || node_size(node, &size, error));
    g_autoptr(View) view = node_pinned_view(node, error);
    if (view)
        check_spelling(views, view);
    return view && check_view(view, error);
}

/* Mending stays within the text, takes a whole value, and lets it grow only so much. */
static void check_mending(const char *text, size_t size)
{
    g_autoptr(GString) once = g_string_new(NULL);
    size_t length;
    MendResult result = mend_json(text, size, once, &length);
    g_assert(length <= size && once->len <= 4 * length + 4);
    g_assert(result != MEND_DONE || (*once->str == *text && strchr("}]", text[length - 1])));
}

unsigned fuzz_run(const FuzzTarget *target, const uint8_t *input, size_t size)
{
    if (g_str_equal(target->name, "index"))
        return fuzz_index(input, size);
    if (!target->source)
        return fuzz_chrome_entry(g_str_equal(target->name, "chrome-part"), input, size);
    g_autofree char *own_views = catalog_user_folder();
    g_autofree char *text = g_strndup((const char *)input, size);
    g_autoptr(GError) error = NULL;
    FILE *file = target->file ? fopen(target->file, "w") : NULL;
    if (target->file && !(file && fwrite(input, 1, size, file) == size && fclose(file) == 0))
        g_error("cannot write %s", target->file);
    if (g_str_equal(target->name, "mending"))
        check_mending((const char *)input, size);
    Inputs *inputs =
        inputs_open(target->source, (char *[]){"in.filt", "in.csv", "other=mapped", NULL}, &error);
    g_autoptr(Tree) tree =
        inputs ? tree_new(inputs, (char *[]){"views", own_views, "shipped", NULL}) : NULL;
    g_autoptr(Node) root = tree ? tree_root(tree) : NULL;
    g_autoptr(Node) views = root ? node_lookup(root, "view", NULL) : NULL;
    g_assert(views || *error->message);
    unsigned read = 0;
    const char *own[] = {text ? text : "", NULL};
    for (const char *const *path = target->file ? target->paths : own; views && *path; path++) {
        g_clear_error(&error);
        bool ok = check_path(views, *path, &error);
        g_assert(ok ? !error : error && *error->message);
        read += ok;
    }
    return read;
}
