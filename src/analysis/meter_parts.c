/* What a meter's name says about the part of a node that it measures, and which meters add up. */
#include "analysis/gpu_ids.h"
#include "analysis/meters.h"
#include "analysis/streams.h"
#include "base/keyed.h"
#include "trace/devices.h"

#include <otf2/otf2.h>

typedef enum {
    PART_NODE,
    PART_CPU,
    PART_CORES,
    PART_MEMORY,
    PART_GPU,
    PART_SENSOR, /* one of Linux's numbered sensors, which may be of any of those */
    PART_OTHER,
    PART_COUNT,
} Part;

typedef struct {
    Meter *meter;
    Part part;
    Ref gpu, rank; /* or NO_REF */
    Ref family;    /* meters whose names differ only in keys and numbers are of like things */
    Ref name;
    Ref ids[GPU_ID_KINDS]; /* the GPU's, or NO_REF */
    bool is_sum;           /* of its family: its keys are dashes */
} MeterSubject;

typedef struct {
    View *view;
    Meters *meters;
    const Streams *streams;
    VEC(MeterSubject) subjects;
    GHashTable *numbers; /* of families, names and ids */
    NodeGpuIds nodes;
    Table devices; /* a location and a meter's name -> the string of its METRIC_DEVICE_PREFIX + 1 */
} Assignment;

static Ref read_number(const char *text)
{
    return g_ascii_isdigit(*text) ? (Ref)MIN(g_ascii_strtoull(text, NULL, 10), NO_REF) : NO_REF;
}

/* The number after the first of these words that has one. */
static Ref number_after(const char *words, const char *const *marks)
{
    for (; *marks; marks++)
        for (const char *at = words; (at = strstr(at, *marks)); at++)
            if (g_ascii_isdigit(at[strlen(*marks)]))
                return read_number(at + strlen(*marks));
    return NO_REF;
}

#define NUMBER_AFTER(words, ...) number_after(words, (const char *const[]){__VA_ARGS__, NULL})

/* The step metrics describes "power[4,0]" as "power by rank,gpu". Gives "power rank 4 gpu 0". */
static char *spell_keys(const char *name, const char *description, size_t *stem)
{
    const char *open = g_str_has_suffix(name, "]") ? strrchr(name, '[') : NULL;
    *stem = open ? (size_t)(open - name) : strlen(name);
    if (!open || strncmp(name, description, *stem) != 0 ||
        !g_str_has_prefix(description + *stem, " by "))
        return g_strdup(name);
    g_auto(GStrv) keys = g_strsplit(description + *stem + strlen(" by "), ",", -1);
    g_auto(GStrv) values = g_strsplit_set(open + 1, ",]", -1);
    GString *text = g_string_new_len(name, (gssize)*stem);
    for (size_t i = 0; keys[i] && values[i]; i++) {
        /* A bus id begins like a number. */
        bool is_odd = g_ascii_isdigit(*values[i]) && values[i][strspn(values[i], "0123456789")];
        g_string_append_printf(text, " %s %s", keys[i], is_odd ? "x" : values[i]);
    }
    return g_string_free(text, FALSE);
}

static Part part_of(const char *words, const char *stem, bool has_devices)
{
    if (WORDS_HAVE(words, " hwmon "))
        return PART_SENSOR;
    if (WORDS_HAVE(words, " gpu ", " gpus ", " accel", " nvml ", " rocm ", " power draw ",
                   " total energy consumption ", " uuid ", " bus id ", " pci bus ", " bdf "))
        return PART_GPU;
    if (WORDS_HAVE(words, " dram ", " ram ", " mem ", " memory "))
        return PART_MEMORY;
    if (WORDS_HAVE(words, " core ", " cores ", " uncore ", " pp "))
        return PART_CORES;
    if (WORDS_HAVE(words, " cpu ", " package ", " pkg ", " pckg ", " socket ", " skt ", " proc "))
        return PART_CPU;
    if (has_devices &&
        NUMBER_AFTER(words, " index ", " device ", " card ", " device id ") != NO_REF)
        return PART_GPU;
    bool is_bare =
        g_regex_match_simple("^( power| energy| watts?| joules?| [kmu]?[wj]h?)+ $", words, 0, 0);
    return is_bare || WORDS_HAVE(stem, " node ", " blade ", " system ", " psys ", " total ",
                                 " pdu ", " psu ", " ipmi ")
               ? PART_NODE
               : PART_OTHER;
}

static Ref number_text(Assignment *assignment, const char *text)
{
    GHashTable *numbers = assignment->numbers;
    if (!g_hash_table_contains(numbers, text))
        g_hash_table_insert(numbers, g_strdup(text), GUINT_TO_POINTER(g_hash_table_size(numbers)));
    return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, text));
}

static void list_devices(Assignment *assignment)
{
    const Defs *defs = assignment->view->defs;
    vec_each (detail, &defs->spaces[SPACE_DETAIL]) {
        const uint64_t *words = (*detail)->words;
        if ((*detail)->kind != DEF_LOCATION_PROPERTY || words[PROPERTY_TYPE] != OTF2_TYPE_STRING)
            continue;
        const char *name = defs_string(defs, words[PROPERTY_NAME]);
        if (g_str_has_prefix(name, METRIC_DEVICE_PREFIX))
            table_set(&assignment->devices,
                      (Key){words[PROPERTY_OWNER],
                            number_text(assignment, name + strlen(METRIC_DEVICE_PREFIX))},
                      words[PROPERTY_VALUE] + 1);
    }
}

/* Among keys such as "[0,GPU-5c89...]". */
static Ref read_id(Assignment *assignment, const char *keys, GpuIdKind kind)
{
    g_auto(GStrv) values = g_strsplit_set(keys, "[,]", -1);
    for (char **value = values; *value; value++) {
        g_autofree char *id = gpu_id_parse(*value, kind);
        if (id)
            return number_text(assignment, id);
    }
    return NO_REF;
}

static MeterSubject read_subject(Assignment *assignment, Meter *meter)
{
    const Defs *defs = assignment->view->defs;
    uint64_t description = defs_word(defs, SPACE_MEMBER, meter->member, MEMBER_DESCRIPTION);
    size_t length;
    g_autofree char *spelt = spell_keys(meter->name, defs_string(defs, description), &length);
    g_autofree char *words = name_words(spelt), *start = g_strndup(meter->name, length);
    g_autofree char *stem = name_words(start);
    Part part = part_of(words, stem, assignment->streams->devices.count > 0);
    Ref gpu = NUMBER_AFTER(words, " gpu ", " gpu id ", " device ", " device id ", " card ",
                           " accel ", " index ", " idx ");
    GString *family = g_string_new(NULL);
    for (const char *next = stem; *next; next++)
        if (!g_ascii_isdigit(*next))
            g_string_append_c(family, *next);
    MeterSubject subject = {meter,
                            part,
                            part == PART_GPU ? gpu : NO_REF,
                            NUMBER_AFTER(words, " rank ", " mpirank "),
                            number_text(assignment, family->str),
                            .name = number_text(assignment, meter->name),
                            .is_sum = strchr(meter->name + length, '-') &&
                                      !meter->name[length + strspn(meter->name + length, "[-,]")]};
    Ref device = (Ref)table_get(&assignment->devices, (Key){meter->location, subject.name}) - 1;
    g_autofree char *keys = g_strconcat(meter->name + length, defs_string(defs, device), NULL);
    for (GpuIdKind kind = 0; kind < GPU_ID_KINDS; kind++)
        subject.ids[kind] = read_id(assignment, keys, kind);
    g_string_free(family, TRUE);
    return subject;
}

/* NO_REF if the trace does not say. */
static Ref node_id(Assignment *assignment, Ref node, GpuIdKind kind)
{
    const char *id =
        node < assignment->nodes.count ? assignment->nodes.at[node].of_kind[kind] : NULL;
    return id ? number_text(assignment, id) : NO_REF;
}

/*
 * Tools differ in what they call a GPU's UUID, so a kind of id counts only if the trace knows one
 * of the meters' ids. The others are then of GPUs that the run has not used.
 */
static void keep_known_ids(Assignment *assignment, GpuIdKind kind)
{
    g_auto(Table) stated = {0};
    bool is_known = false;
    for (Ref node = 0; node < assignment->nodes.count; node++)
        table_set(&stated, (Key){node_id(assignment, node, kind), 0}, 1);
    vec_each (subject, &assignment->subjects)
        is_known |=
            subject->ids[kind] != NO_REF && table_get(&stated, (Key){subject->ids[kind], 0});
    vec_each (subject, &assignment->subjects) {
        subject->meter->has_gpu_id |= subject->ids[kind] != NO_REF;
        if (!is_known)
            subject->ids[kind] = NO_REF;
        if (subject->ids[kind] != NO_REF &&
            (subject->part == PART_NODE || subject->part == PART_OTHER))
            subject->part = PART_GPU;
    }
}

/* The meters of one family and part on one node. */
typedef struct {
    Key key;
    Quantity quantity;
    double covered;
} Family;

/* Totals miss nothing between samples, so they may cover somewhat less and still be better. */
static double family_merit(const Family *family)
{
    return family->covered * (family->quantity == QUANTITY_ENERGY ? 1.25 : 1);
}

static Key family_key(const MeterSubject *subject)
{
    return (Key){(uint64_t)subject->meter->node * PART_COUNT + subject->part, subject->family};
}

/* Is there a family on the node for a part that has this one in it? */
static bool is_enclosed(const Table *best, Ref node, Part part)
{
    for (Part other = PART_NODE; other < part; other++)
        if (table_get(best, (Key){(uint64_t)node * PART_COUNT + other, 0}) &&
            (other == PART_NODE || part == PART_SENSOR ||
             (other == PART_CPU && part == PART_CORES)))
            return true;
    return false;
}

/* A part may be measured in several ways, and by each thread. Only one of those counts. */
static void choose_counted(const Assignment *assignment)
{
    KEYED(Family) families = {0};
    g_auto(Table) best = {0}; /* a node's part -> its family + 1 */
    g_auto(Table) sampled = {0};
    g_auto(Table) sums = {0}; /* by family */
    vec_each (subject, &assignment->subjects)
        table_add(&sums, family_key(subject), subject->is_sum);
    vec_each (subject, &assignment->subjects) {
        Meter *meter = subject->meter;
        meter->is_counted =
            meter->covered.count && (subject->is_sum || !table_get(&sums, family_key(subject))) &&
            !(meter->is_synchronous && table_set(&sampled, (Key){meter->node, subject->name}, 1));
        if (!meter->is_counted)
            continue;
        Family *family = keyed_row(&families, family_key(subject));
        family->quantity = meter->quantity;
        family->covered += (double)time_spans_clip(&meter->covered, 0, UINT64_MAX);
    }
    vec_each (family, &families.rows) {
        size_t rival = table_get(&best, (Key){family->key.a, 0});
        if (!rival ||
            family_merit(family) > family_merit(keyed_row(&families, {family->key.a, rival - 1})))
            table_set(&best, (Key){family->key.a, 0}, family->key.b + 1);
    }
    vec_each (subject, &assignment->subjects) {
        Meter *meter = subject->meter;
        Key key = family_key(subject);
        if (!meter->is_counted)
            continue;
        const Family *chosen = keyed_row(&families, {key.a, table_get(&best, (Key){key.a, 0}) - 1});
        meter->is_counted = !is_enclosed(&best, meter->node, subject->part) &&
                            (subject->part == PART_OTHER ? meter->quantity == chosen->quantity
                                                         : key_equal(key, chosen->key));
    }
    keyed_clear(&families);
}

/* A consumer's key is a node or a rank, and then which of its locations. */
enum { ITS_THREADS, ITS_STREAMS, ITS_FIRST_GPU };
#define RANK_OWNER(rank) ((uint64_t)1 << 32 | (rank))
#define GPU_OF_NUMBER(number) ((uint64_t)ITS_FIRST_GPU + (number))
#define GPU_OF_ID(id) ((uint64_t)1 << 33 | (id))

/* An id comes before a number, which CUDA_VISIBLE_DEVICES may have changed. */
static uint64_t which_streams(const MeterSubject *subject)
{
    for (GpuIdKind kind = 0; kind < GPU_ID_KINDS; kind++)
        if (subject->ids[kind] != NO_REF)
            return GPU_OF_ID(subject->ids[kind]);
    return subject->gpu == NO_REF ? ITS_STREAMS : GPU_OF_NUMBER(subject->gpu);
}

/* Score-P numbers its contexts, and names the device in the system tree. */
static Ref gpu_number(const Assignment *assignment, Ref stream)
{
    const Defs *defs = assignment->view->defs;
    const char *node = defs_name(defs, SPACE_NODE, location_node(defs, stream));
    const Streams *streams = assignment->streams;
    if (*node && !node[strspn(node, "0123456789")])
        return read_number(node);
    g_autofree char *words = name_words(streams->devices.at[streams->device_of.at[stream]].name);
    return NUMBER_AFTER(words, " gpu ", " cuda ", " hip ", " device ", " context ");
}

/* All the ways in which a consumer's key can mean a location. */
static Words describe_location(Assignment *assignment, Ref location)
{
    Words kinds = {0};
    bool on_device = is_stream(assignment->streams, location);
    vec_push(&kinds, on_device ? ITS_STREAMS : ITS_THREADS);
    if (!on_device)
        return kinds;
    Ref number = gpu_number(assignment, location);
    if (number != NO_REF)
        vec_push(&kinds, GPU_OF_NUMBER(number));
    for (GpuIdKind kind = 0; kind < GPU_ID_KINDS; kind++) {
        Ref id = node_id(assignment, location_node(assignment->view->defs, location), kind);
        if (id != NO_REF)
            vec_push(&kinds, GPU_OF_ID(id));
    }
    return kinds;
}

static void offer_location(const Assignment *assignment, const Table *consumers, Ref location,
                           uint64_t owner, const Words *kinds)
{
    vec_each (kind, kinds) {
        size_t place = table_get(consumers, (Key){owner, *kind});
        if (place)
            vec_push(&assignment->meters->consumers.at[place - 1].locations, location);
    }
}

static Ref host_of(View *view, Ref location)
{
    const Layout *layout = view_layout(view);
    return location_node(view->defs, layout->first_threads.at[layout->places.at[location].rank]);
}

/* A trace that names no hosts has its ranks at the root, and a log's only host is then theirs. */
static Ref owning_node(const Assignment *assignment, Ref node, bool is_only_node)
{
    View *view = assignment->view;
    Ref parent = (Ref)defs_word(view->defs, SPACE_NODE, node, NODE_PARENT);
    const Indices *threads = &view_layout(view)->first_threads;
    return is_only_node && threads->count && host_of(view, threads->at[0]) == parent ? parent
                                                                                     : node;
}

static void find_consumers(Assignment *assignment)
{
    View *view = assignment->view;
    Meters *meters = assignment->meters;
    g_auto(Table) consumers = {0};
    bool is_one_node = true;
    vec_each (meter, &meters->all)
        is_one_node &= meter->node == meters->all.at->node;
    vec_each (subject, &assignment->subjects) {
        Meter *meter = subject->meter;
        bool is_device = subject->part == PART_GPU && assignment->streams->devices.count;
        Key key = {subject->rank != NO_REF ? RANK_OWNER(subject->rank)
                                           : owning_node(assignment, meter->node, is_one_node),
                   is_device ? which_streams(subject) : ITS_THREADS};
        if (!table_get(&consumers, key)) {
            vec_push(&meters->consumers, {.is_device = is_device,
                                          .is_one_gpu = key.b >= ITS_FIRST_GPU,
                                          .rank = subject->rank});
            table_set(&consumers, key, meters->consumers.count);
        }
        meter->consumer = (Ref)table_get(&consumers, key) - 1;
    }
    for (Ref location = 0; location < view_location_count(view); location++) {
        const LocationInfo *place = &view_layout(view)->places.at[location];
        bool on_device = is_stream(assignment->streams, location);
        if (place->rank == NO_REF || (place->thread == NO_REF && !on_device))
            continue;
        auto_vec Words kinds = describe_location(assignment, location);
        offer_location(assignment, &consumers, location, RANK_OWNER(place->rank), &kinds);
        for (uint64_t node = host_of(view, location); node != NO_REF;
             node = defs_word(view->defs, SPACE_NODE, node, NODE_PARENT))
            offer_location(assignment, &consumers, location, node, &kinds);
    }
    vec_each (consumer, &meters->consumers) {
        vec_each (location, &consumer->locations)
            consumer->is_ambiguous |=
                consumer->is_one_gpu &&
                host_of(view, *location) != host_of(view, consumer->locations.at[0]);
        if (consumer->is_ambiguous)
            vec_free(&consumer->locations);
    }
}

bool meters_assign(Meters *meters, View *view, GError **error)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Assignment assignment = {view, meters, view_streams(view, error), .numbers = numbers};
    if (!assignment.streams)
        return false;
    list_devices(&assignment);
    vec_each (meter, &meters->all)
        vec_push(&assignment.subjects, read_subject(&assignment, meter));
    assignment.nodes = gpu_ids_of_nodes(view->defs);
    for (GpuIdKind kind = 0; kind < GPU_ID_KINDS; kind++)
        keep_known_ids(&assignment, kind);
    choose_counted(&assignment);
    find_consumers(&assignment);
    vec_free(&assignment.subjects);
    table_clear(&assignment.devices);
    node_gpu_ids_clear(&assignment.nodes);
    return true;
}
