/*
 * Where a CSV file's series go: their nodes, the locations that record them, and their metrics.
 *
 * A location belongs to its node through a group of its own, and its samples name a metric class.
 * An instance with the node as its scope would say the same, but ViTE crashes on one.
 */
#include "base/glob.h"
#include "base/text.h"
#include "steps/combine/metrics.h"
#include "trace/devices.h"

#include <otf2/otf2.h>

typedef struct {
    View *view;
    Defs *defs;
    Metrics *metrics;
    Bytes inhabited;     /* by node of the input: is there a rank below it? */
    GHashTable *by_name; /* see list_nodes */
    Ref machine;         /* NO_REF until it is needed */
    Table used_ids;
    uint64_t next_id;
} Placing;

/* Score-P calls a host "node NAME" in some versions. */
static const char *host_name(const Defs *defs, Ref node)
{
    const char *name = defs_name(defs, SPACE_NODE, node);
    return g_str_has_prefix(name, "node ") ? name + strlen("node ") : name;
}

/* In lower case, and with `bare` without its domain. An address has none. */
static char *fold_host(const char *name, bool bare)
{
    return g_ascii_strdown(
        name, bare && !g_hostname_is_ip_address(name) ? (gssize)strcspn(name, ".") : -1);
}

static void find_inhabited(Placing *placing)
{
    const Defs *defs = placing->defs;
    vec_pad(&placing->inhabited, defs_count(defs, SPACE_NODE));
    vec_each (thread, &view_layout(placing->view->input)->first_threads) {
        uint64_t process = defs_word(defs, SPACE_LOCATION, *thread, LOCATION_PROCESS);
        for (uint64_t node = defs_word(defs, SPACE_PROCESS, process, PROCESS_NODE);
             node != NO_REF && !placing->inhabited.at[node];
             node = defs_word(defs, SPACE_NODE, node, NODE_PARENT))
            placing->inhabited.at[node] = true;
    }
}

/* Maps host names to their node + 1. Full names beat bare ones, and nodes with ranks the others. */
static void list_nodes(Placing *placing)
{
    for (int round = 0; round < 4; round++)
        for (Ref node = (Ref)placing->inhabited.count; node--;)
            if (placing->inhabited.at[node] == round % 2)
                g_hash_table_insert(placing->by_name,
                                    fold_host(host_name(placing->defs, node), round < 2),
                                    GUINT_TO_POINTER(node + 1));
}

static void note_ids(Placing *placing)
{
    vec_each (location, &placing->defs->spaces[SPACE_LOCATION]) {
        uint64_t id = (*location)->words[LOCATION_ID];
        table_set(&placing->used_ids, (Key){id, 0}, 1);
    }
    placing->next_id = layout_rank_count(view_layout(placing->view->input));
}

static Ref add_node(Defs *defs, const char *name, const char *class, Ref parent)
{
    return defs_add(defs, DEF_NODE, defs_intern(defs, name), defs_intern(defs, class), parent);
}

/* The root of the system tree. Where there are several, a new one stands for them all. */
static Ref whole_machine(Placing *placing)
{
    if (placing->machine != NO_REF)
        return placing->machine;
    size_t roots = 0;
    for (Ref node = 0; node < placing->inhabited.count; node++)
        roots += defs_word(placing->defs, SPACE_NODE, node, NODE_PARENT) == NO_REF;
    return placing->machine =
               roots == 1 ? 0 : add_node(placing->defs, "all machines", "machine", NO_REF);
}

/* NO_REF for a host that the trace does not know. */
static Ref find_host(const Placing *placing, const char *host)
{
    void *node = NULL;
    for (int bare = 0; bare < 2 && !node; bare++) {
        g_autofree char *name = fold_host(host, bare);
        node = g_hash_table_lookup(placing->by_name, name);
    }
    return GPOINTER_TO_UINT(node) - 1;
}

static Ref add_host(Placing *placing, const char *host)
{
    view_note(placing->view, "The trace has no node %s; it is added.", host);
    return add_node(placing->defs, host, "node", whole_machine(placing));
}

static Ref add_recorder(Placing *placing, Ref node)
{
    Defs *defs = placing->defs;
    Ref name = defs_intern(defs, ((const MetricsConfig *)placing->view->config)->file.input->stem);
    g_autofree char *title = g_strconcat("Metrics of ", host_name(defs, node), NULL);
    Ref group = defs_add(defs, DEF_PROCESS, defs_intern(defs, title),
                         OTF2_LOCATION_GROUP_TYPE_UNKNOWN, node, NO_REF);
    while (table_get(&placing->used_ids, (Key){placing->next_id, 0}))
        placing->next_id++;
    uint64_t id = placing->next_id++;
    return defs_add(defs, DEF_LOCATION, name, OTF2_LOCATION_TYPE_METRIC, group, id);
}

static Ref class_of(Placing *placing, const MetricReading *sample)
{
    Defs *defs = placing->defs;
    const Readings *readings = &placing->metrics->readings;
    Ref class = (Ref)table_get(&placing->metrics->classes, series_key(sample)) - 1;
    if (class != NO_REF)
        return class;
    const Heading *heading = &readings->header.columns.at[sample->column];
    const char *index = readings->indices.values.at[sample->index];
    g_autofree char *name = g_strdup_printf(*index ? "%s[%s]" : "%s%s", heading->name, index);
    Ref title = defs_intern(defs, name), unit = defs_intern(defs, heading->unit);
    g_autofree char *description =
        *index ? g_strdup_printf("%s by %s", heading->name, readings->key_names) : g_strdup(name);
    Ref about = defs_intern(defs, description);
    Ref member =
        defs_add(defs, DEF_MEMBER, title, about, OTF2_METRIC_TYPE_OTHER,
                 readings->modes.at[sample->column], OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, unit);
    class = defs_add(defs, DEF_METRIC_CLASS, OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_ABSTRACT,
                     member);
    table_set(&placing->metrics->classes, series_key(sample), class + 1);
    return class;
}

static void add_device(Defs *defs, Ref location, Ref class, const char *device)
{
    uint64_t member = defs_word(defs, SPACE_METRIC, class, CLASS_MEMBERS);
    g_autofree char *title =
        g_strconcat(METRIC_DEVICE_PREFIX, defs_name(defs, SPACE_MEMBER, member), NULL);
    Ref name = defs_intern(defs, title), value = defs_intern(defs, device);
    defs_add(defs, DEF_LOCATION_PROPERTY, location, name, OTF2_TYPE_STRING, value);
}

static void add_series(Placing *placing, Ref host, Ref node)
{
    Metrics *metrics = placing->metrics;
    Ref location = add_recorder(placing, node);
    g_auto(Table) recorded = {0};
    vec_push(&metrics->hosts, host);
    vec_each (sample, &metrics->readings.samples.at[host]) {
        if (table_set(&recorded, series_key(sample), 1))
            continue;
        Ref class = class_of(placing, sample);
        defs_add(placing->defs, DEF_METRIC_RECORDER, class, location);
        const char *device = readings_device(&metrics->readings, host, sample->index);
        if (device)
            add_device(placing->defs, location, class, device);
    }
    if (node == placing->machine)
        view_note(placing->view, "Adds %zu series for the whole machine.", recorded.count);
    else
        view_note(placing->view, "Adds %zu series on the node \"%s\".", recorded.count,
                  host_name(placing->defs, node));
}

static bool node_matches(const Defs *defs, Ref node, const char *glob)
{
    return node != NO_REF && (glob_matches(glob, defs_name(defs, SPACE_NODE, node)) ||
                              glob_matches(glob, host_name(defs, node)));
}

/* The glob chooses among the hosts that rows name, and the nodes for rows that name none. */
static void place_host(Placing *placing, Ref host, const char *glob)
{
    const char *name = placing->metrics->readings.hosts.values.at[host];
    if (*name) {
        Ref node = find_host(placing, name);
        if (!glob || glob_matches(glob, name) || node_matches(placing->defs, node, glob))
            add_series(placing, host, node == NO_REF ? add_host(placing, name) : node);
    } else if (glob) {
        for (Ref node = 0; node < placing->inhabited.count; node++)
            if (node_matches(placing->defs, node, glob))
                add_series(placing, host, node);
    } else {
        add_series(placing, host, whole_machine(placing));
    }
}

static bool refuse_glob(const Placing *placing, GError **error)
{
    enum { MOST_LISTED = 20 };
    const Readings *readings = &placing->metrics->readings;
    bool named = readings->header.host != NO_COLUMN;
    size_t count = named ? readings->hosts.values.count : placing->inhabited.count;
    g_autoptr(GString) list = g_string_new(NULL);
    for (Ref i = 0; i < MIN(count, MOST_LISTED); i++) {
        g_string_append(list, i ? ", " : "");
        text_append_plain(list, named ? readings->hosts.values.at[i] : host_name(placing->defs, i));
    }
    return fail(error, ERROR_INVALID, "node: matches no %s; there are %s%s",
                named ? "host of the file" : "node of the trace", count ? list->str : "none",
                count > MOST_LISTED ? " and more" : "");
}

bool metrics_define(View *view, GError **error)
{
    Metrics *metrics = view->data;
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Placing placing = {view, view->defs, metrics, .by_name = by_name, .machine = NO_REF};
    metrics->first_location = view_location_count(view);
    find_inhabited(&placing);
    list_nodes(&placing);
    note_ids(&placing);
    for (Ref host = 0; host < metrics->readings.samples.count; host++)
        if (metrics->readings.samples.at[host].count)
            place_host(&placing, host, ((const MetricsConfig *)view->config)->node);
    for (Ref location = 0; location < view_location_count(view); location++)
        vec_push(&view->origins,
                 {location < metrics->first_location ? view->input : NULL, location});
    bool ok = metrics->hosts.count || refuse_glob(&placing, error);
    vec_free(&placing.inhabited);
    table_clear(&placing.used_ids);
    return ok;
}
