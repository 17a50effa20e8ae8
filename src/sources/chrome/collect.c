/* Sorting records by what they are and whose they are, and defining the names that they use. */
#include "sources/chrome/collection.h"

#include "trace/devices.h"

#include <inttypes.h>
#include <otf2/otf2.h>

/* Below these, no offset or count can overflow, even after pairing has added to them. */
enum { MAX_ATTRIBUTE_BYTES = 1 << 30, MAX_LINKS = 1 << 30 };

/* A record with what is needed to understand it. */
typedef struct {
    Collection *to;
    const Records *from;
    const Record *record;
} ChromeEvent;

static const char *text(const ChromeEvent *item, uint64_t at)
{
    return record_text(item->from, item->record, at);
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
        known = 1 + process_add(to, naming_of(item, item->record->process));
        table_set(&to->process_of, key, known);
    }
    return (Ref)known - 1;
}

static Ref thread_index(const ChromeEvent *item)
{
    Collection *to = item->to;
    Key key = {label_key(item, item->record->process), label_key(item, item->record->thread)};
    uint64_t known = table_get(&to->thread_of, key);
    if (!known) {
        Naming naming = naming_of(item, item->record->thread);
        known = 1 + thread_add(to, process_index(item), naming, THREAD_CALLS);
        table_set(&to->thread_of, key, known);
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

/* NULL for a record without a shape. */
static ShapeMeaning *meaning_of(const ChromeEvent *item)
{
    uint32_t shape = item->record->shape;
    if (shape > item->to->shapes.count)
        vec_pad(&item->to->shapes, shape);
    return shape ? &item->to->shapes.at[shape - 1] : NULL;
}

static uint32_t slot_of(const ChromeEvent *item)
{
    const Record *record = item->record;
    ShapeMeaning *meaning = meaning_of(item);
    if (meaning && meaning->slot)
        return meaning->slot;
    Ref name = record->name ? string(item, record->name) : defs_intern(item->to->defs, "unnamed");
    Ref category = record->category ? string(item, record->category) : NO_REF;
    uint32_t slot = region_find(item->to, (SliceRegion){name, .category = category});
    if (meaning)
        meaning->slot = slot;
    return slot;
}

static uint32_t attributes_of(const ChromeEvent *item)
{
    Collection *to = item->to;
    Attribute list[MAX_ARGUMENTS];
    size_t count = MIN(item->record->argument_count, MAX_ARGUMENTS);
    ShapeMeaning *meaning = count ? meaning_of(item) : NULL;
    const Attribute *known =
        meaning && meaning->attributes ? &to->shape_attributes.at[meaning->attributes - 1] : NULL;
    to->remarks[REMARK_ARGUMENT] += item->record->argument_count - count;
    for (size_t i = 0; i < count; i++) {
        const Argument *argument = argument_at(item, i);
        list[i].attribute = known ? known[i].attribute
                                  : attribute_find(to, string(item, argument->name), argument->type,
                                                   argument->is_json);
        list[i].value = argument->type != OTF2_TYPE_STRING ? argument->value
                        : known                            ? known[i].value
                                                           : string(item, argument->value);
    }
    if (meaning && !known) {
        meaning->attributes = (uint32_t)to->shape_attributes.count + 1;
        vec_append(&to->shape_attributes, list, count);
    }
    return attributes_append(&to->attributes, list, count);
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
    Collection *to = item->to;
    Ref thread = thread_index(item);
    Key kind = {word(item, name) << 32 | word(item, category), word(item, item->record->scope)};
    uint64_t known = table_get(&to->kind_of, kind);
    if (!known) {
        vec_push(&to->kind_categories, category ? string(item, category) : NO_REF);
        table_set(&to->kind_of, kind, known = to->kind_categories.count);
    }
    return (Link){.key = {(known - 1) << 32 | (local ? to->threads.at[thread].process : NO_REF),
                          label_key(item, item->record->id)},
                  .time = item->record->start,
                  .thread = thread,
                  .phase = phase,
                  .is_local = item->record->local_id};
}

static void add_flow(const ChromeEvent *item)
{
    const Record *record = item->record;
    Link link = link_of(item, record->phase, record->name, record->category, record->local_id);
    link.binds_next = record->phase == 'f' && !record->binds_enclosing;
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
    if (record->phase == 'E')
        slice.end = record->name ? string(item, record->name) : NO_REF;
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
        Point sample = {item->record->start, .other = series_of(item, argument_at(item, i)),
                        .kind = EV_METRIC};
        memcpy(&sample.value, &number, sizeof number);
        Ref process = process_index(item), *counters = &item->to->processes.at[process].counters;
        if (*counters == NO_REF)
            *counters = thread_add(item->to, process, NO_NAMING, THREAD_COUNTERS);
        vec_push(&item->to->threads.at[*counters].points, sample);
    }
}

static void add_stack_sample(const ChromeEvent *item)
{
    Label frame = item->record->frame;
    g_autofree char *number = g_strdup_printf("%" PRId64, (int64_t)frame.number);
    Ref id = frame.text ? string(item, frame.text) : defs_intern(item->to->defs, number);
    Thread *thread = thread_of(item);
    vec_push(&thread->points,
             {item->record->start, .other = id, .kind = EV_CALLING_CONTEXT_SAMPLE});
}

/* What as=chrome says of devices and lanes. */
static void add_relations(const ChromeEvent *item, bool of_thread)
{
    const Argument *argument = find_argument(item, of_thread ? LANE_ARGUMENT : HOST_ARGUMENT);
    if (!argument || argument->type != OTF2_TYPE_INT64)
        return;
    Record other = *item->record;
    *(of_thread ? &other.thread : &other.process) = (Label){argument->value, 0, true};
    ChromeEvent named = {item->to, item->from, &other};
    Ref index = of_thread ? thread_index(&named) : process_index(&named);
    if (of_thread && index != thread_index(item))
        thread_of(item)->owner = index;
    else if (!of_thread && index != process_index(item))
        process_of(item)->host = index;
}

static bool add_metadata(const ChromeEvent *item)
{
    const char *what = text(item, item->record->name);
    bool of_thread = g_str_has_prefix(what, "thread_");
    if (!of_thread && !g_str_has_prefix(what, "process_"))
        return false;
    add_relations(item, of_thread);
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
    if (record->is_global && strchr("iI", record->phase))
        vec_push(&to->instants, {record->start, string(item, record->name)});
    else if (strchr("XBEiIR", record->phase))
        add_slice(item);
    else if (strchr("bne", record->phase))
        add_asynchronous(item, record->phase);
    else if (strchr("SF", record->phase))
        add_asynchronous(item, record->phase == 'S' ? 'b' : 'e');
    else if (strchr("stf", record->phase))
        add_flow(item);
    else if (record->phase == 'C')
        add_counters(item);
    else if (record->phase == 'P' && record->frame.given)
        add_stack_sample(item);
    else {
        to->other_phases[(size_t)record->phase]++;
        return;
    }
    to->first = MIN(to->first, record->start);
    to->last = MAX(to->last, record->end == UNFINISHED ? record->start : record->end);
}

static const char *exceeded_limit(const Collection *collection)
{
    if (collection->regions.count > MAX_REGIONS)
        return "16 million names of slices";
    if (collection->threads.count > MAX_LOCATIONS || collection->processes.count > MAX_LOCATIONS)
        return "16 million threads";
    if (collection->attributes.count > MAX_ATTRIBUTE_BYTES)
        return "1 GiB of packed arguments";
    if (collection->flows.count + collection->asynchronous.count > MAX_LINKS)
        return "a billion flow and asynchronous events";
    return NULL;
}

bool collection_add(void *data, const Records *records, GError **error)
{
    Collection *collection = data;
    collection->remarks[REMARK_MENDED] += records->mended;
    collection->remarks[REMARK_UNREADABLE] += records->unreadable;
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
