#include "trace.h"

#include "scratch.h"
#include "test.h"

#include <inttypes.h>
#include <otf2/otf2.h>

static void location_free(void *data)
{
    Location *location = data;

    g_ptr_array_unref(location->events);
    g_free(location);
}

Trace *trace_new(void)
{
    Trace *trace = g_new0(Trace, 1);

    trace->definitions = g_ptr_array_new_with_free_func(g_free);
    trace->locations = g_ptr_array_new_with_free_func(location_free);
    trace->labels = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (Type space = 0; space < TYPE_TEXT; space++)
        trace->by_id[space] = g_hash_table_new(g_int64_hash, g_int64_equal);
    return trace;
}

void trace_free(Trace *trace)
{
    for (Type space = 0; space < TYPE_TEXT; space++)
        g_hash_table_unref(trace->by_id[space]);
    g_hash_table_unref(trace->labels);
    g_ptr_array_unref(trace->locations);
    g_ptr_array_unref(trace->definitions);
    g_free(trace);
}

Record *record_new(Kind kind, const uint64_t *slots, unsigned count, unsigned attribute_count)
{
    Record *record =
        g_malloc0(sizeof(Record) + count * sizeof *slots + attribute_count * sizeof(Attribute));

    record->kind = kind;
    record->count = count;
    record->attribute_count = attribute_count;
    record->attribute = (Attribute *)&record->field[count];
    for (unsigned i = 0; i < count; i++)
        record->field[i] = slots[i];
    return record;
}

/* No definition lives in the space TYPE_NONE, so its table holds the Locations. */
void trace_define(Trace *trace, Record *definition)
{
    Type space = layout_of(definition->kind)->space;

    g_ptr_array_add(trace->definitions, definition);
    if (space != TYPE_NONE)
        g_hash_table_insert(trace->by_id[space], definition->field, definition);
    if (space == TYPE_LOCATION && !trace_location(trace, definition->field[0])) {
        Location *location = g_new(Location, 1);

        *location =
            (Location){definition->field[0], definition, g_ptr_array_new_with_free_func(g_free)};
        g_ptr_array_add(trace->locations, location);
        g_hash_table_insert(trace->by_id[TYPE_NONE], &location->id, location);
    }
}

uint64_t record_get(const Record *record, const char *name)
{
    const Layout *layout = layout_of(record->kind);
    int place = layout_find(layout, name);

    require(place >= 0 && (unsigned)place < record->count, "%s has no %s", layout->word, name);
    return record->field[place];
}

unsigned record_list(const Record *record, const uint64_t **elements)
{
    unsigned first = layout_of(record->kind)->count - 1;

    *elements = &record->field[first];
    return record->count - first;
}

const Record *trace_find(const Trace *trace, Type space, uint64_t id)
{
    return g_hash_table_lookup(trace->by_id[space], &id);
}

const Record *trace_first(const Trace *trace, Kind kind)
{
    for (unsigned i = 0; i < trace->definitions->len; i++) {
        const Record *definition = trace->definitions->pdata[i];

        if (definition->kind == kind)
            return definition;
    }
    return NULL;
}

const char *slot_text(uint64_t slot)
{
    return slot ? g_quark_to_string((GQuark)slot) : "";
}

const char *trace_name(const Trace *trace, Type space, uint64_t id)
{
    const Record *definition = trace_find(trace, space, id);

    if (definition && space == TYPE_STRING)
        return slot_text(definition->field[1]);
    if (!definition || layout_find(layout_of(definition->kind), "name") < 0)
        return "";
    return trace_name(trace, TYPE_STRING, record_get(definition, "name"));
}

Location *trace_location(const Trace *trace, uint64_t id)
{
    return g_hash_table_lookup(trace->by_id[TYPE_NONE], &id);
}

uint64_t location_process(const Location *location)
{
    return record_get(location->definition, "process");
}

static size_t count_in(const GPtrArray *records, Kind kind)
{
    size_t count = 0;

    for (unsigned i = 0; i < records->len; i++)
        count += kind == KIND_COUNT || ((Record *)records->pdata[i])->kind == kind;
    return count;
}

size_t trace_count(const Trace *trace, Kind kind)
{
    size_t count = kind == KIND_COUNT ? 0 : count_in(trace->definitions, kind);

    for (unsigned i = 0; i < trace->locations->len; i++)
        count += count_in(((Location *)trace->locations->pdata[i])->events, kind);
    return count;
}

bool trace_span(const Trace *trace, uint64_t *first, uint64_t *last)
{
    *first = UINT64_MAX;
    *last = 0;
    for (unsigned i = 0; i < trace->locations->len; i++) {
        const GPtrArray *events = ((Location *)trace->locations->pdata[i])->events;

        if (events->len > 0) {
            *first = MIN(*first, ((Record *)events->pdata[0])->time);
            *last = MAX(*last, ((Record *)events->pdata[events->len - 1])->time);
        }
    }
    return *first <= *last;
}

static uint64_t member_of(const Record *group, uint64_t index)
{
    const uint64_t *members;

    return group && index < record_list(group, &members) ? members[index] : NONE;
}

static const Record *comm_locations(const Trace *trace, uint64_t paradigm)
{
    for (unsigned i = 0; i < trace->definitions->len; i++) {
        const Record *group = trace->definitions->pdata[i];

        if (group->kind == KIND_Group && record_get(group, "paradigm") == paradigm &&
            record_get(group, "type") == OTF2_GROUP_TYPE_COMM_LOCATIONS)
            return group;
    }
    return NULL;
}

static uint64_t process_at(const Trace *trace, const Record *group, uint64_t global_rank)
{
    const Record *all = comm_locations(trace, record_get(group, "paradigm"));
    const Location *location = trace_location(trace, member_of(all, global_rank));

    return location ? location_process(location) : NONE;
}

static bool holds(const Trace *trace, const Record *group, uint64_t process)
{
    for (uint64_t rank = 0; member_of(group, rank) != NONE; rank++)
        if (process_at(trace, group, member_of(group, rank)) == process)
            return true;
    return false;
}

uint64_t trace_peer(const Trace *trace, const Location *location, uint64_t comm, uint64_t rank)
{
    const Record *definition = trace_find(trace, TYPE_COMM, comm);
    const Record *group = definition ? trace_find(trace, TYPE_GROUP, definition->field[2]) : NULL;

    if (group && definition->kind == KIND_InterComm &&
        holds(trace, group, location_process(location)))
        group = trace_find(trace, TYPE_GROUP, record_get(definition, "b"));
    if (!group)
        return NONE;
    if (record_get(group, "type") == OTF2_GROUP_TYPE_COMM_SELF)
        return location_process(location);
    bool global = record_get(group, "flags") & OTF2_GROUP_FLAG_GLOBAL_MEMBERS ||
                  record_get(group, "type") == OTF2_GROUP_TYPE_COMM_LOCATIONS;
    return process_at(trace, group, global ? rank : member_of(group, rank));
}

const char *archive_file(const char *anchor, uint64_t location, const char *extension)
{
    return format("%.*s/%" PRIu64 ".%s", (int)(strlen(anchor) - strlen(".otf2")), anchor, location,
                  extension);
}

void archive_patch_time(const char *anchor, uint64_t location, uint64_t from, uint64_t to)
{
    const char *path = archive_file(anchor, location, "evt");
    char stamp[1 + sizeof from] = {5};
    size_t size;
    const char *bytes = read_bytes(path, &size);

    memcpy(stamp + 1, &from, sizeof from);
    char *found = memmem(bytes, size, stamp, sizeof stamp);
    require(found, "%s has no timestamp %" PRIu64, path, from);
    memcpy(found + 1, &to, sizeof to);
    write_bytes(path, bytes, size);
}
