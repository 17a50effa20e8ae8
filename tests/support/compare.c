/* Equality of traces whose ids differ. A record's fingerprint covers its values and, in place of
 * each id, the fingerprint of the definition. */
#include "notation.h"
#include "scratch.h"
#include "test.h"
#include "verify.h"

#include <inttypes.h>

typedef struct {
    const Trace *trace;
    GHashTable *known; /* definition to fingerprint */
} Prints;

static size_t fingerprint(const Prints *prints, const Record *record);

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 29;
}

static uint64_t value_print(const Prints *prints, Type type, uint64_t value)
{
    if (!is_reference(type))
        return value;
    Record *definition = (Record *)trace_find(prints->trace, type, value);
    void *known;

    if (!definition)
        return NONE;
    if (!g_hash_table_lookup_extended(prints->known, definition, NULL, &known)) {
        g_hash_table_insert(prints->known, definition, NULL); /* ends a cycle */
        known = GSIZE_TO_POINTER(fingerprint(prints, definition));
        g_hash_table_insert(prints->known, definition, known);
    }
    return GPOINTER_TO_SIZE(known);
}

static size_t fingerprint(const Prints *prints, const Record *record)
{
    const Layout *layout = layout_of(record->kind);
    uint64_t hash = mix(mix(1, record->kind), record->time);

    /* A location is known by its id, and its declared count may have been wrong. */
    if (record->kind == KIND_Location)
        hash = mix(hash, record->field[0]);
    for (unsigned i = layout->space != TYPE_NONE; i < record->count; i++)
        if (record->kind != KIND_Location || (int)i != layout_find(layout, "events"))
            hash = mix(hash, value_print(prints, slot_type(record->kind, record->field, i),
                                         record->field[i]));
    for (unsigned i = 0; i < record->attribute_count; i++) {
        const Attribute *attribute = &record->attribute[i];

        hash = mix(mix(hash, value_print(prints, TYPE_ATTRIBUTE, attribute->id)), attribute->type);
        hash = mix(hash, value_print(prints, (Type)attribute->type, attribute->value));
    }
    return (size_t)hash;
}

/* The events around a difference. */
static const char *excerpt(const Trace *trace, const GPtrArray *events, unsigned index)
{
    GString *text = g_string_new("");

    for (unsigned i = index > 3 ? index - 3 : 0; i < MIN(index + 4, events->len); i++)
        record_print(g_string_append(text, i == index ? "\n> " : "\n  "), trace, events->pdata[i]);
    return test_keep(g_string_free(text, FALSE));
}

void assert_same_events_at(const char *file, int line, const Trace *actual, const Trace *expected)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    Prints ours = {actual, known}, theirs = {expected, known};

    if (actual->locations->len != expected->locations->len)
        test_fail(file, line, "%u locations, not %u", actual->locations->len,
                  expected->locations->len);
    for (unsigned l = 0; l < expected->locations->len; l++) {
        const Location *wanted = expected->locations->pdata[l];
        const Location *found = trace_location(actual, wanted->id);
        unsigned i = 0;

        if (!found)
            test_fail(file, line, "location %" PRIu64 " is missing", wanted->id);
        const GPtrArray *a = found->events, *b = wanted->events;
        while (i < MIN(a->len, b->len) &&
               fingerprint(&ours, a->pdata[i]) == fingerprint(&theirs, b->pdata[i]))
            i++;
        if (i < MAX(a->len, b->len))
            test_fail(file, line,
                      "event %u of location %" PRIu64 ", or what it refers to, differs\n"
                      "--- actual%s\n--- expected%s",
                      i, wanted->id, excerpt(actual, a, i), excerpt(expected, b, i));
    }
}

void assert_keeps_definitions_at(const char *file, int line, const Trace *actual,
                                 const Trace *expected)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) present = g_hash_table_new(NULL, NULL);
    Prints ours = {actual, known}, theirs = {expected, known};

    for (unsigned i = 0; i < actual->definitions->len; i++)
        g_hash_table_add(present,
                         GSIZE_TO_POINTER(fingerprint(&ours, actual->definitions->pdata[i])));
    for (unsigned i = 0; i < expected->definitions->len; i++) {
        const Record *record = expected->definitions->pdata[i];
        Kind kind = record->kind;

        if (kind == KIND_String || kind == KIND_ClockProperties || kind == KIND_Archive ||
            kind == KIND_ClockOffset ||
            g_hash_table_contains(present, GSIZE_TO_POINTER(fingerprint(&theirs, record))))
            continue;
        GString *text = g_string_new("");
        record_print(text, expected, record);
        test_fail(file, line, "a definition is lost or changed: %s\nthere are:\n%s", text->str,
                  trace_definitions_text(actual, layout_of(kind)->word));
    }
}

void assert_same_files_at(const char *file, int line, const char *actual, const char *expected)
{
    for (const char *const *name = list_files(expected); *name; name++) {
        const char *path = format("%s/%s", actual, *name);
        size_t claimed = file_size(path), size, wanted_size;
        const char *bytes = read_bytes(path, &size);
        const char *wanted = read_bytes(format("%s/%s", expected, *name), &wanted_size);

        if (claimed != size)
            test_fail(file, line, "%s has %zu bytes, and stat says %zu", path, size, claimed);
        if (size != wanted_size || memcmp(bytes, wanted, size) != 0)
            test_fail(file, line, "%s differs from the one in %s", path, expected);
    }
}
