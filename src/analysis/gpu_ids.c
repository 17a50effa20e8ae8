#include "analysis/gpu_ids.h"

#include "trace/names.h"

#include <inttypes.h>
#include <otf2/otf2.h>

enum { PCI_DOMAIN, PCI_BUS, PCI_DEVICE, PCI_PARTS };

static char *spell_pci(const uint64_t parts[PCI_PARTS])
{
    return g_strdup_printf("%" PRIx64 ":%" PRIx64 ":%" PRIx64, parts[PCI_DOMAIN], parts[PCI_BUS],
                           parts[PCI_DEVICE]);
}

/* The function after the dot is left out, as traces do not have it. */
static char *parse_pci(const char *text)
{
    g_auto(GStrv) groups =
        g_regex_split_simple("^(?:([[:xdigit:]]{1,8}):)?([[:xdigit:]]{2}):([[:xdigit:]]{2})\\.\\d$",
                             text, G_REGEX_RAW, 0);
    uint64_t parts[PCI_PARTS];
    if (g_strv_length(groups) <= PCI_PARTS)
        return NULL;
    for (size_t i = 0; i < PCI_PARTS; i++)
        parts[i] = g_ascii_strtoull(groups[i + 1], NULL, 16);
    return spell_pci(parts);
}

/* ROCm's have 16 digits, which rocm-smi writes after 0x and HIP after GPU-. */
static char *parse_uuid(const char *text)
{
    enum { LEAST_DIGITS = 16 };
    g_autoptr(GString) digits = g_string_new(NULL);
    if (!g_ascii_strncasecmp(text, "GPU-", strlen("GPU-")))
        text += strlen("GPU-");
    else if (!g_ascii_strncasecmp(text, "0x", strlen("0x")))
        text += strlen("0x");
    for (; g_ascii_isxdigit(*text) || *text == '-'; text++)
        if (*text != '-')
            g_string_append_c(digits, g_ascii_tolower(*text));
    return !*text && digits->len >= LEAST_DIGITS ? g_strdup(digits->str) : NULL;
}

char *gpu_id_parse(const char *text, GpuIdKind kind)
{
    return kind == GPU_ID_UUID ? parse_uuid(text) : strchr(text, ':') ? parse_pci(text) : NULL;
}

typedef struct {
    uint64_t parts[PCI_PARTS];
    bool has_bus;
} PciAddress;

static void read_property(const Defs *defs, const uint64_t *words, GpuIds *ids, PciAddress *address)
{
    static const char *const pci_names[] = {"PCI Domain ID", "PCI Bus ID", "PCI Device ID", NULL};
    const char *name = defs_string(defs, words[PROPERTY_NAME]);
    const char *value = defs_string(defs, words[PROPERTY_VALUE]);
    int part = name_find(pci_names, name);
    if (!g_ascii_strcasecmp(name, "UUID") && !ids->of_kind[GPU_ID_UUID])
        ids->of_kind[GPU_ID_UUID] = parse_uuid(value);
    else if (part >= 0 &&
             g_ascii_string_to_unsigned(value, 10, 0, UINT32_MAX, &address->parts[part], NULL))
        address->has_bus |= part == PCI_BUS;
}

NodeGpuIds gpu_ids_of_nodes(const Defs *defs)
{
    NodeGpuIds nodes = {0};
    auto_vec VEC(PciAddress) addresses = {0};
    vec_pad(&nodes, defs_count(defs, SPACE_NODE));
    vec_pad(&addresses, nodes.count);
    vec_each (detail, &defs->spaces[SPACE_DETAIL]) {
        const uint64_t *words = (*detail)->words;
        if ((*detail)->kind == DEF_NODE_PROPERTY && words[PROPERTY_TYPE] == OTF2_TYPE_STRING &&
            words[PROPERTY_OWNER] < nodes.count)
            read_property(defs, words, &nodes.at[words[PROPERTY_OWNER]],
                          &addresses.at[words[PROPERTY_OWNER]]);
    }
    for (size_t node = 0; node < nodes.count; node++)
        if (addresses.at[node].has_bus)
            nodes.at[node].of_kind[GPU_ID_PCI] = spell_pci(addresses.at[node].parts);
    return nodes;
}

void node_gpu_ids_clear(NodeGpuIds *nodes)
{
    vec_each (node, nodes)
        for (GpuIdKind kind = 0; kind < GPU_ID_KINDS; kind++)
            g_free(node->of_kind[kind]);
    vec_free(nodes);
}
