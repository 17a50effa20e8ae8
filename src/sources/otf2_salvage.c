/* The pass that a salvaged archive needs before it is defined: what is damaged, what is missing. */
#include "base/text.h"
#include "sources/otf2.h"

enum { DAMAGES_NOTED = 10 };

typedef struct {
    Space space;
    uint64_t id;
    Bytes types; /* from the first event that gives it values */
} Missing;

/* What one location has shown. The k-th missing id is decoded as the k-th beyond its space. */
typedef struct {
    const Defs *defs;
    VEC(Missing) missing;
    Table known; /* space and id -> place in `missing` + 1 */
    char *damages[2];
    uint64_t unknown;
    Salvaged seen;
} Finds;

typedef struct {
    View *view;
    VEC(Finds) locations;
} Salvage;

static Ref on_missing(void *data, Space space, uint64_t id)
{
    Finds *finds = data;
    size_t place = table_get(&finds->known, (Key){space, id});
    if (!place) {
        vec_push(&finds->missing, {space, id, {0}});
        table_set(&finds->known, (Key){space, id}, place = finds->missing.count);
    }
    return defs_count(finds->defs, space) + (Ref)place - 1;
}

/* Where the types belong that an event gives to `ref`; NULL if they are not needed. */
static Bytes *untyped(const Finds *finds, Space space, uint64_t ref)
{
    uint64_t place = ref - defs_count(finds->defs, space);
    return place < finds->missing.count && !finds->missing.at[place].types.count
               ? &finds->missing.at[place].types
               : NULL;
}

static void learn_types(Finds *finds, const Batch *batch, const Event *event)
{
    const uint64_t *fields = event_fields(batch, event);
    Bytes *types;
    if (event->kind == EV_METRIC && (types = untyped(finds, SPACE_METRIC, fields[METRIC_REF])))
        for (size_t i = METRIC_VALUES; i < event_field_count(batch, event); i += 2)
            vec_push(types, (uint8_t)fields[i]);
    if (event_kinds[event->kind].classes & CLASS_PARAMETER &&
        (types = untyped(finds, SPACE_PARAMETER, fields[0])))
        vec_push(types, event->kind - EV_PARAMETER_STRING);
    const Attribute *attributes = event_attributes(batch, event);
    for (size_t i = 0; i < event_attribute_count(batch, event); i++)
        if ((types = untyped(finds, SPACE_ATTRIBUTE, attributes[i].attribute)))
            vec_push(types, (uint8_t)attributes[i].type);
}

static void follow_times(Salvaged *seen, const Batch *batch, bool is_first)
{
    if (is_first && batch->events.count)
        *seen = (Salvaged){.in_order = true, .first = batch->events.at[0].time};
    uint64_t last = seen->last;
    bool steps_back = false;
    batch_each (event, batch) {
        steps_back |= event->time < last;
        last = event->time;
    }
    seen->last = last;
    seen->in_order &= !steps_back;
}

static bool survey_location(void *data, size_t location, GError **error)
{
    const Salvage *salvage = data;
    Finds *finds = &salvage->locations.at[location];
    g_autoptr(Cursor) cursor = cursor_open(salvage->view, (Ref)location, error);
    g_auto(Batch) batch = {0};
    if (!cursor)
        return false;
    Decoder *decoder = otf2_decoder(cursor);
    decoder->missing = on_missing;
    decoder->data = finds;
    finds->defs = salvage->view->defs;
    while (!cursor->ended) {
        if (!cursor_next(cursor, &batch, WANT_ALL, error))
            return false;
        follow_times(&finds->seen, &batch, cursor->tally.events == batch.events.count);
        for (size_t i = 0; finds->missing.count && i < batch.events.count; i++)
            if (batch.events.at[i].payload)
                learn_types(finds, &batch, &batch.events.at[i]);
    }
    finds->seen.in_order &= !finds->missing.count;
    finds->unknown = cursor->tally.unknown;
    finds->seen.cut_short = otf2_damage(cursor) != NULL;
    if (finds->seen.cut_short)
        finds->damages[0] =
            g_strdup_printf("%s; %s event%s before that.", otf2_damage(cursor)->message,
                            show_count(cursor->tally.events).text, plural(cursor->tally.events));
    if (decoder->locals->damage)
        finds->damages[1] = g_strconcat(decoder->locals->damage->message,
                                        "; names and clock offsets may be lost.", NULL);
    return true;
}

static void note_damage(const Salvage *salvage)
{
    Archive *archive = salvage->view->data;
    size_t count = 0;
    uint64_t unknown = 0;
    vec_each (finds, &salvage->locations) {
        vec_push(&archive->salvaged, finds->seen);
        unknown += finds->unknown;
        for (size_t i = 0; i < G_N_ELEMENTS(finds->damages); i++)
            if (finds->damages[i] && count++ < DAMAGES_NOTED)
                view_note(salvage->view, "%s", finds->damages[i]);
    }
    if (count > DAMAGES_NOTED)
        view_note(salvage->view, "In all, %s files are damaged.", show_count(count).text);
    if (unknown)
        view_note(salvage->view, "Warning: skipped %s record%s of unknown kind.",
                  show_count(unknown).text, plural(unknown));
}

static void define_missing(const Salvage *salvage)
{
    View *view = salvage->view;
    Placeholders placeholders = {view->defs, .ids = &((Archive *)view->data)->ids};
    bool any = false;
    vec_each (finds, &salvage->locations) {
        any |= finds->missing.count > 0;
        vec_each (missing, &finds->missing)
            if (global_ref(placeholders.ids, missing->space, missing->id) == NO_REF)
                placeholders_add(&placeholders, missing->space, missing->id, &missing->types);
    }
    placeholders_note(&placeholders, view, "events");
    if (any)
        otf2_normalize(view);
}

static void clear_finds(Finds *finds)
{
    vec_each (missing, &finds->missing)
        vec_free(&missing->types);
    vec_free(&finds->missing);
    table_clear(&finds->known);
    g_free(finds->damages[0]);
    g_free(finds->damages[1]);
}

bool otf2_salvage(View *view, GError **error)
{
    Salvage salvage = {.view = view};
    vec_pad(&salvage.locations, view_location_count(view));
    bool ok = pool_for("salvage", salvage.locations.count, survey_location, &salvage, error);
    if (ok) {
        note_damage(&salvage);
        define_missing(&salvage);
    }
    vec_each (finds, &salvage.locations)
        clear_finds(finds);
    vec_free(&salvage.locations);
    return ok;
}

Salvaged otf2_salvaged(const View *source, Ref location)
{
    const Archive *archive = otf2_archive(source);
    return archive && location < archive->salvaged.count ? archive->salvaged.at[location]
                                                         : (Salvaged){0};
}
