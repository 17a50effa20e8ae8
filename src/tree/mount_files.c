/* The files that tell about the mount itself: status, errors and the schema. */
#include "base/escape.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "engine/budget.h"
#include "reports/picture/picture.h"
#include "tree/nodes.h"

#include <inttypes.h>

static void write_status(Tree *tree, const char *name G_GNUC_UNUSED, GString *text)
{
    CacheFigures cache = cache_figures();
    ViewFigures views = views_figures(tree->views);
    uint64_t other = budget_heap_bytes();
    for (MemoryPart part = 0; part < MEMORY_PARTS; part++)
        other -= MIN(other, memory_counted(part));
    const struct {
        const char *key;
        uint64_t value;
    } lines[] = {
        {"source_bytes_read", file_bytes_read()},
        {"cache_budget", cache.budget},
        {"cache_bytes", cache.bytes},
        {"cache_raw_bytes", cache.raw_bytes},
        {"cache_hits", cache.hits},
        {"cache_misses", cache.misses},
        {"definition_bytes", memory_counted(MEMORY_DEFINITIONS)},
        {"index_bytes", memory_counted(MEMORY_INDEXES)},
        {"checkpoint_bytes", memory_counted(MEMORY_CHECKPOINTS)},
        {"other_bytes", other},
        {"views_kept", views.kept},
        {"views_evicted", views.evicted},
        {"threads", pool_threads()},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        g_string_append_printf(text, "%s %" PRIu64 "\n", lines[i].key, lines[i].value);
    pool_describe(text, "pass ");
}

static void write_errors(Tree *tree, const char *name G_GNUC_UNUSED, GString *text)
{
    catalog_free(tree_catalog(tree)); /* so that a refused view shows here without an `ls` */
    HOLD(&tree->lock);
    for (GList *link = tree->errors.head; link; link = link->next)
        g_string_append_printf(text, "%s\n", (const char *)link->data);
}

GString *page_errors(const Node *view)
{
    g_autofree char *path = node_path(view), *plain = text_plain(path);
    GString *text = g_string_new(PAGE_CALLBACK "([");
    HOLD(&view->tree->lock);
    for (GList *link = view->tree->errors.head; link; link = link->next) {
        const char *line = strchr(link->data, ' ') + 1; /* after the time of day */
        if (!g_str_has_prefix(line, plain) || !strchr("/:", line[strlen(plain)]))
            continue;
        escape_append_json(text, line + strlen(plain) + 1);
        g_string_append_c(text, ',');
    }
    return g_string_append(text, "]);\n");
}

const MountFile mount_files[] = {
    {"README", manual_write},
    {"status", write_status},
    {"errors", write_errors},
    {0},
};

static void write_schema(Tree *tree G_GNUC_UNUSED, const char *name, GString *text)
{
    const Schema *schema = &event_kinds[kind_named(name)].schema;
    g_string_append_printf(text, "# %s, record %d\n# %-24s %-10s %s\n", name, kind_named(name),
                           "field", "type", "refers to");
    for (size_t i = 0; i < (size_t)schema->fixed + schema->repeated; i++) {
        const Field *field = &schema->fields[i];
        g_autofree char *label = g_strconcat(field->name, i < schema->fixed ? "" : "[]", NULL);
        g_string_append_printf(text, "%-26s %-10s %s\n", label, field_type_name(field->type),
                               field->space == SPACE_NONE ? "-" : space_name(field->space));
    }
}

const MountFile schema_file = {.write = write_schema};
