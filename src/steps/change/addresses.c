#include "steps/change/addresses.h"

#include "trace/cursor.h"

#include <otf2/otf2.h>
#include <pthread.h>

/* Heaps, stacks, libraries and dates lie above this; nearly all sizes and counts lie below. */
static const uint64_t LARGE = 1000000000000;

typedef enum { HIDE_NONE, HIDE_LARGE, HIDE_ALL } Hiding;

static GRegex *address_names;

static void compile_address_names(void)
{
    static const char NAMES[] =
        "(?i)addr(ess(es)?|s)?(?-i)(?![a-z])|(?i)(ptr|pointer)s?(?-i)(?![a-z])"
        "|_EVENT_REF$";
    address_names = g_regex_new(NAMES, G_REGEX_RAW, 0, NULL);
}

static Hiding hiding_for(const Defs *defs, const Def *def)
{
    static pthread_once_t compiled = PTHREAD_ONCE_INIT;
    pthread_once(&compiled, compile_address_names);
    const char *name = defs_string(defs, def->words[DEF_NAME]);
    if (g_regex_match(address_names, name, 0, NULL))
        return HIDE_ALL;
    return g_str_equal(name, "Offset") || g_str_has_suffix(name, "ALLOCATION_SIZE") ? HIDE_NONE
                                                                                    : HIDE_LARGE;
}

static bool is_wide(uint64_t type)
{
    return type == OTF2_TYPE_UINT64 || type == OTF2_TYPE_INT64;
}

/* A null pointer tells nothing, and -1 mostly stands for "none". */
static bool is_address(Hiding hiding, uint64_t type, uint64_t value)
{
    if (hiding == HIDE_LARGE)
        return is_wide(type) && MIN(value, -value) >= LARGE;
    return hiding == HIDE_ALL && value && value != UINT64_MAX &&
           (is_wide(type) || type == OTF2_TYPE_UINT32 || type == OTF2_TYPE_INT32);
}

/* Where it fits, a pseudonym is large too, and so never equals a number that stays. */
static uint64_t pseudonym(uint64_t type, uint64_t number)
{
    return is_wide(type) ? LARGE + number : number;
}

/* They count up, so that nothing about an address can be learnt from its number. */
static uint64_t number_of(Table *numbers, uint64_t address)
{
    uint64_t number = table_get(numbers, (Key){address, 0});
    if (!number)
        table_set(numbers, (Key){address, 0}, number = numbers->count + 1);
    return number;
}

static void hide_in_definition(AddressBook *book, View *view, Space space, Ref ref)
{
    const Def *def = defs_at(view->input->defs, space, ref);
    for (size_t word = 1; word < def->count; word++) {
        uint64_t type = def->words[word - 1], value = def->words[word];
        if (schema_field(def_schema(def), word)->type == FIELD_VALUE &&
            is_address(HIDE_LARGE, type, value))
            defs_edit(view->defs, space, ref)->words[word] =
                pseudonym(type, number_of(&book->numbers, value));
    }
}

void addresses_define(AddressBook *book, View *view)
{
    const Defs *defs = view->input->defs;
    book->input = view->input;
    vec_each (def, &defs->spaces[SPACE_ATTRIBUTE])
        vec_push(&book->attributes, hiding_for(defs, *def));
    vec_each (def, &defs->spaces[SPACE_PARAMETER])
        vec_push(&book->parameters, hiding_for(defs, *def));
    for (Space space = 0; space < SPACE_COUNT; space++)
        for (Ref ref = 0; ref < defs_count(defs, space); ref++)
            hide_in_definition(book, view, space, ref);
}

void addresses_clear(AddressBook *book)
{
    vec_free(&book->attributes);
    vec_free(&book->parameters);
    table_clear(&book->numbers);
    once_clear(&book->numbered);
}

/* For each kind of event, the index + 1 of its id of a request, lock or task: often a pointer. */
static uint8_t id_field_of[EV_LIMIT];

static void find_id_fields(void)
{
    static const char *const names[] = {"requestID", "matchingId", "lockId", "taskID", NULL};
    for (EventKind kind = EV_FIRST; kind < EV_LIMIT; kind++)
        for (uint8_t i = 0; i < event_kinds[kind].schema.fixed; i++)
            if (g_strv_contains(names, event_kinds[kind].schema.fields[i].name))
                id_field_of[kind] = i + 1;
}

static const uint8_t *id_fields(void)
{
    static pthread_once_t found = PTHREAD_ONCE_INIT;
    pthread_once(&found, find_id_fields);
    return id_field_of;
}

typedef struct {
    uint64_t *value;
    uint64_t type;
} Address;

typedef VEC(Address) Addresses;

static void consider(Addresses *found, Hiding hiding, uint64_t type, uint64_t *value)
{
    if (is_address(hiding, type, *value))
        vec_push(found, {value, type});
}

static void find_addresses(const AddressBook *book, Batch *batch, Addresses *found)
{
    const uint8_t *ids = id_fields();
    batch_each (event, batch) {
        if (!event->payload)
            continue;
        uint64_t *fields = event_fields(batch, event);
        if (ids[event->kind])
            consider(found, HIDE_LARGE, OTF2_TYPE_UINT64, &fields[ids[event->kind] - 1]);
        if (event->kind == EV_PARAMETER_INT || event->kind == EV_PARAMETER_UNSIGNED_INT)
            consider(found, book->parameters.at[fields[0]], OTF2_TYPE_UINT64, &fields[1]);
        Attribute *attributes = event_attributes(batch, event);
        for (size_t i = 0; i < event_attribute_count(batch, event); i++)
            consider(found, book->attributes.at[attributes[i].attribute], attributes[i].type,
                     &attributes[i].value);
    }
}

typedef struct {
    const AddressBook *book;
    Table numbers;
} AddressNumbering;

static bool number_batch(void *data, Batch *batch, GError **error G_GNUC_UNUSED)
{
    AddressNumbering *numbering = data;
    auto_vec Addresses found = {0};
    find_addresses(numbering->book, batch, &found);
    vec_each (address, &found)
        number_of(&numbering->numbers, *address->value);
    return true;
}

typedef struct {
    const AddressBook *book;
    VEC(Words) lists; /* each location's addresses, in the order of their first use */
} AddressSearch;

static bool search_location(void *data, size_t location, GError **error)
{
    const AddressSearch *search = data;
    Words *list = &search->lists.at[location];
    AddressNumbering own = {.book = search->book};
    bool ok = cursor_run(search->book->input, (Ref)location, number_batch, &own, error);
    vec_pad(list, own.numbers.count);
    table_each (entry, &own.numbers)
        list->at[entry->value - 1] = entry->key.a;
    table_clear(&own.numbers);
    return ok;
}

static bool number_all(void *data, GError **error)
{
    AddressBook *book = data;
    AddressSearch search = {.book = book};
    vec_pad(&search.lists, view_location_count(book->input));
    bool ok = pool_for("addresses", search.lists.count, search_location, &search, error);
    vec_each (list, &search.lists) {
        for (size_t i = 0; ok && i < list->count; i++)
            number_of(&book->numbers, list->at[i]);
        vec_free(list);
    }
    vec_free(&search.lists);
    return ok;
}

bool addresses_hide(AddressBook *book, Batch *batch, GError **error)
{
    auto_vec Addresses found = {0};
    find_addresses(book, batch, &found);
    if (found.count && !once_run(&book->numbered, number_all, book, error))
        return false;
    vec_each (address, &found)
        *address->value =
            pseudonym(address->type, table_get(&book->numbers, (Key){*address->value, 0}));
    return true;
}
