/* Sorting records by what they are and whose they are, and defining the names that they use. */
#include "sources/chrome/chrome.h"
#include "trace/devices.h"
#include "trace/names.h"

#include <otf2/otf2.h>

/* Below these, no offset or count can overflow, even after pairing has added to them. */
enum { MAX_ATTRIBUTE_BYTES = 1 << 30, MAX_LINKS = 1 << 30 };

/* A record with what is needed to understand it. */
typedef struct {
    Collection *to;
    const Records *from;
    const Record *record;
} ChromeEvent;

void collection_begin(Collection *collection)
{
    collection->words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    collection->first = INT64_MAX;
    collection->last = INT64_MIN;
}

void collection_clear(Collection *collection)
{
    vec_each (thread, &collection->threads) {
        vec_free(&thread->marks);
        vec_free(&thread->slices);
        vec_free(&thread->messages);
        lanes_clear(&thread->overlapping);
    }
    vec_each (process, &collection->processes) {
        vec_free(&process->samples);
        lanes_clear(&process->asynchronous);
    }
    vec_free(&collection->threads);
    vec_free(&collection->processes);
    vec_free(&collection->asynchronous);
    vec_free(&collection->flows);
    vec_free(&collection->categories);
    vec_free(&collection->series);
    g_hash_table_unref(collection->words);
    table_clear(&collection->process_of);
    table_clear(&collection->thread_of);
    table_clear(&collection->region_of);
    table_clear(&collection->attribute_of);
    table_clear(&collection->series_of);
    table_clear(&collection->kind_of);
}

static const char *text(const ChromeEvent *item, uint64_t at)
{
    return records_text(item->from, at);
}

static Ref string(const ChromeEvent *item, uint64_t at)
{
    return defs_intern(item->to->defs, text(item, at));
}

static const Argument *argument_at(const ChromeEvent *item, size_t index)
{
    return &item->from->arguments.at[item->record->first_argument + index];
}

/* A number for each text; 0 for the empty one. */
static uint64_t word(const ChromeEvent *item, TextAt at)
{
    GHashTable *words = item->to->words;
    guint number = at ? GPOINTER_TO_UINT(g_hash_table_lookup(words, text(item, at))) : 0;
    if (at && !number) {
        number = g_hash_table_size(words) + 1;
        g_hash_table_insert(words, g_strdup(text(item, at)), GUINT_TO_POINTER(number));
    }
    return number;
}

/* Texts stand above any number in use as a pid or tid, in the order in which they were met. */
static uint64_t label_key(const ChromeEvent *item, Label label)
{
    return label.text ? INT64_MAX - UINT32_MAX + word(item, label.text) : label.number;
}

static Naming naming_of(const ChromeEvent *item, Label label)
{
    if (label.text)
        return (Naming){label_key(item, label), INT64_MAX, string(item, label.text), NO_REF};
    return (Naming){label.number, 0, NO_REF, NO_REF};
}

static Ref process_index(const ChromeEvent *item)
{
    Collection *to = item->to;
    Key key = {label_key(item, item->record->process), 0};
    uint64_t known = table_get(&to->process_of, key);
    if (!known) {
        vec_push(&to->processes, {.naming = naming_of(item, item->record->process),
                                  .detail = NO_REF,
                                  .group = NO_REF,
                                  .host = NO_REF});
        table_set(&to->process_of, key, known = to->processes.count);
    }
    return (Ref)known - 1;
}

static Ref thread_index(const ChromeEvent *item)
{
    Collection *to = item->to;
    Key key = {label_key(item, item->record->process), label_key(item, item->record->thread)};
    uint64_t known = table_get(&to->thread_of, key);
    if (!known) {
        vec_push(&to->threads,
                 {.naming = naming_of(item, item->record->thread), .process = process_index(item)});
        table_set(&to->thread_of, key, known = to->threads.count);
    }
    return (Ref)known - 1;
}

static Process *process_of(const ChromeEvent *item)
{
    Ref index = process_index(item);
    return &item->to->processes.at[index];
}

static Thread *thread_of(const ChromeEvent *item)
{
    Ref index = thread_index(item);
    return &item->to->threads.at[index];
}

static uint32_t slot_of(const ChromeEvent *item)
{
    Collection *to = item->to;
    const Record *record = item->record;
    Ref name = record->name ? string(item, record->name) : defs_intern(to->defs, "unnamed");
    Ref category = record->category ? string(item, record->category) : NO_REF;
    uint64_t slot = table_get(&to->region_of, (Key){name, category});
    if (slot)
        return (uint32_t)slot;
    int paradigm = name_find(paradigm_names, text(item, record->category));
    Ref none = defs_intern(to->defs, "");
    slot = region_slot(defs_add(to->defs, DEF_REGION, name, name, none, OTF2_REGION_ROLE_FUNCTION,
                                paradigm < 0 ? OTF2_PARADIGM_USER : paradigm, OTF2_REGION_FLAG_NONE,
                                NO_REF, 0, 0));
    vec_push(&to->categories, category);
    table_set(&to->region_of, (Key){name, category}, slot);
    return (uint32_t)slot;
}

static uint32_t attributes_of(const ChromeEvent *item)
{
    Collection *to = item->to;
    Attribute list[MAX_ATTRIBUTES];
    size_t count = MIN(item->record->argument_count, MAX_ATTRIBUTES);
    to->remarks[REMARK_ARGUMENT] += item->record->argument_count - count;
    for (size_t i = 0; i < count; i++) {
        const Argument *argument = argument_at(item, i);
        Key key = {string(item, argument->name), 2U * argument->type + argument->is_json};
        uint64_t known = table_get(&to->attribute_of, key);
        if (!known) {
            Ref description = defs_intern(to->defs, argument->is_json ? JSON_DESCRIPTION : "");
            known = 1 + defs_add(to->defs, DEF_ATTRIBUTE, key.a, description, argument->type);
            table_set(&to->attribute_of, key, known);
        }
        bool is_text = argument->type == OTF2_TYPE_STRING;
        list[i] = (Attribute){(Ref)known - 1, argument->type,
                              is_text ? string(item, argument->value) : argument->value};
    }
    return attributes_append(to->attributes, list, count);
}

static const Argument *find_argument(const ChromeEvent *item, const char *name)
{
    for (size_t i = 0; i < item->record->argument_count; i++)
        if (g_str_equal(text(item, argument_at(item, i)->name), name))
            return argument_at(item, i);
    return NULL;
}

/* Some producers put numbers in quotes. */
static bool read_number(const ChromeEvent *item, const Argument *argument, double *number)
{
    if (!argument)
        return false;
    if (argument->type == OTF2_TYPE_STRING) {
        char *end;
        *number = g_ascii_strtod(text(item, argument->value), &end);
        return argument->value && !*end;
    }
    if (argument->type == OTF2_TYPE_DOUBLE)
        memcpy(number, &argument->value, sizeof *number);
    else if (argument->type == OTF2_TYPE_INT64)
        *number = (double)(int64_t)argument->value;
    else
        *number = (double)argument->value;
    return true;
}

/* An id holds within a kind of event, and if `local`, within a process. */
static Link link_of(const ChromeEvent *item, char phase, TextAt name, TextAt category, bool local)
{
    Ref thread = thread_index(item);
    Key kind = {word(item, name) << 32 | word(item, category),
                word(item, item->record->scope) << 32 |
                    (local ? item->to->threads.at[thread].process : NO_REF)};
    uint64_t known = table_get(&item->to->kind_of, kind);
    if (!known)
        table_set(&item->to->kind_of, kind, known = item->to->kind_of.count + 1);
    return (Link){.key = {known, label_key(item, item->record->id)},
                  .time = item->record->start,
                  .thread = thread,
                  .phase = phase};
}

static void add_flow(const ChromeEvent *item)
{
    const Record *record = item->record;
    Link link = link_of(item, record->phase, record->name, record->category, record->local_id);
    const Argument *bytes = find_argument(item, "bytes");
    if (bytes && bytes->type == OTF2_TYPE_INT64 && bytes->value <= INT64_MAX)
        link.bytes = bytes->value;
    vec_push(&item->to->flows, link);
}

static void add_asynchronous(const ChromeEvent *item, char phase)
{
    const Record *record = item->record;
    Link link = link_of(item, phase, 0, record->category, !record->global_id);
    link.slot = phase == 'e' && !record->name ? 0 : slot_of(item);
    link.attributes = attributes_of(item);
    vec_push(&item->to->asynchronous, link);
}

static void add_slice(const ChromeEvent *item)
{
    const Record *record = item->record;
    Slice slice = {record->start, record->end, record->phase == 'E' ? 0 : slot_of(item), 0,
                   attributes_of(item)};
    Thread *thread = thread_of(item);
    vec_push(record->phase == 'B' || record->phase == 'E' ? &thread->marks : &thread->slices,
             slice);
    if (record->flows_in || record->flows_out) {
        const char *phase = !record->flows_in ? "s" : record->flows_out ? "t" : "f";
        vec_push(&item->to->flows, link_of(item, *phase, 0, 0, false));
    }
}

static Ref series_of(const ChromeEvent *item, const Argument *argument)
{
    Collection *to = item->to;
    const Record *record = item->record;
    Key key = {word(item, record->name) << 32 | word(item, argument->name),
               record->id.given ? label_key(item, record->id) : UINT64_MAX};
    uint64_t known = table_get(&to->series_of, key);
    if (known)
        return (Ref)known - 1;
    g_autoptr(GString) name = g_string_new(text(item, record->name));
    const char *part = text(item, argument->name);
    if (record->id.text)
        g_string_append_printf(name, "[%s]", text(item, record->id.text));
    else if (record->id.given)
        g_string_append_printf(name, "[%" G_GUINT64_FORMAT "]", record->id.number);
    if (!name->len || (*part && !g_str_equal(part, "value") && !g_str_equal(part, name->str)))
        g_string_append_printf(name, "%s%s", name->len ? " " : "", part);
    vec_push(&to->series, defs_intern(to->defs, name->str));
    table_set(&to->series_of, key, to->series.count);
    return (Ref)to->series.count - 1;
}

static void add_counters(const ChromeEvent *item)
{
    item->to->remarks[REMARK_NO_NUMBER] += !item->record->argument_count;
    for (size_t i = 0; i < item->record->argument_count; i++) {
        double number;
        if (!read_number(item, argument_at(item, i), &number)) {
            item->to->remarks[REMARK_NO_NUMBER]++;
            continue;
        }
        Point sample = {item->record->start, .other = series_of(item, argument_at(item, i))};
        memcpy(&sample.value, &number, sizeof number);
        Process *process = process_of(item);
        vec_push(&process->samples, sample);
    }
}

static bool add_metadata(const ChromeEvent *item)
{
    const char *what = text(item, item->record->name);
    bool of_thread = g_str_has_prefix(what, "thread_");
    if (!of_thread && !g_str_has_prefix(what, "process_"))
        return false;
    what = strchr(what, '_') + 1;
    const Argument *argument = find_argument(item, what);
    Naming *naming = of_thread ? &thread_of(item)->naming : &process_of(item)->naming;
    double number;
    if (g_str_equal(what, "sort_index") && read_number(item, argument, &number) &&
        ABS(number) < 1e18) {
        naming->sort_index = (int64_t)number;
        return true;
    }
    if (!argument || argument->type != OTF2_TYPE_STRING || !argument->value)
        return false;
    if (g_str_equal(what, "name"))
        naming->name = string(item, argument->value);
    else if (g_str_equal(what, "labels") && !of_thread)
        process_of(item)->detail = string(item, argument->value);
    else
        return false;
    return true;
}

static void add_timed(const ChromeEvent *item)
{
    Collection *to = item->to;
    const Record *record = item->record;
    if (strchr("XBEiIR", record->phase))
        add_slice(item);
    else if (strchr("bne", record->phase))
        add_asynchronous(item, record->phase);
    else if (strchr("SF", record->phase))
        add_asynchronous(item, record->phase == 'S' ? 'b' : 'e');
    else if (strchr("stf", record->phase))
        add_flow(item);
    else if (record->phase == 'C')
        add_counters(item);
    else {
        to->other_phases[(size_t)record->phase]++;
        return;
    }
    to->first = MIN(to->first, record->start);
    to->last = MAX(to->last, record->end == UNFINISHED ? record->start : record->end);
}

static const char *exceeded_limit(const Collection *collection)
{
    if (defs_count(collection->defs, SPACE_REGION) > MAX_REGIONS)
        return "16 million names of slices";
    if (collection->threads.count > MAX_LOCATIONS || collection->processes.count > MAX_LOCATIONS)
        return "16 million threads";
    if (collection->attributes->count > MAX_ATTRIBUTE_BYTES)
        return "1 GiB of packed arguments";
    if (collection->flows.count + collection->asynchronous.count > MAX_LINKS)
        return "a billion flow and asynchronous events";
    return NULL;
}

bool collection_add(void *data, const Records *records, GError **error)
{
    Collection *collection = data;
    vec_each (record, &records->records) {
        ChromeEvent item = {collection, records, record};
        if (!record->phase)
            collection->remarks[REMARK_NO_PHASE]++;
        else if (record->phase == 'M')
            collection->remarks[REMARK_METADATA] += !add_metadata(&item);
        else if (record->end == NO_TIME)
            collection->remarks[record->start == NO_TIME ? REMARK_NO_TIME : REMARK_NEGATIVE]++;
        else
            add_timed(&item);
    }
    const char *limit = exceeded_limit(collection);
    return !limit ||
           fail(error, ERROR_INVALID, "%s: more than the limit of %s", collection->path, limit);
}
