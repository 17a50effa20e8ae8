#include "label.h"

#include "test.h"

#include <inttypes.h>

GStrv split_unquoted(const char *text, const char *separators)
{
    GPtrArray *parts = g_ptr_array_new();
    bool quoted = false;

    for (const char *start = text, *end = text;; end++) {
        quoted ^= *end == '\'';
        if (*end && (quoted || !strchr(separators, *end)))
            continue;
        if (end > start)
            g_ptr_array_add(parts, g_strndup(start, (size_t)(end - start)));
        if (!*end)
            break;
        start = end + 1;
    }
    require(!quoted, "a quote is not closed in: %s", text);
    g_ptr_array_add(parts, NULL);
    return (GStrv)g_ptr_array_free(parts, FALSE);
}

char *unquote(const char *word)
{
    g_auto(GStrv) parts = g_strsplit(word, "'", 0);
    g_autofree char *joined = g_strjoinv("", parts);

    return g_strcompress(joined);
}

void append_quoted(GString *text, const char *plain)
{
    static const char bare[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.:<>()[]!$*&~-";
    bool valid = g_utf8_validate(plain, -1, NULL);

    if (*plain && !plain[strspn(plain, bare)] && strcmp(plain, "none") != 0) {
        g_string_append(text, plain);
        return;
    }
    g_string_append_c(text, '\'');
    for (const unsigned char *c = (const unsigned char *)plain; *c; c++)
        if (g_ascii_iscntrl(*c) || *c == '\'' || *c == '\\' || (*c > 127 && !valid))
            g_string_append_printf(text, "\\%03o", *c);
        else
            g_string_append_c(text, (char)*c);
    g_string_append_c(text, '\'');
}

uint64_t location_id(const char *label)
{
    char *end;
    uint64_t id = g_ascii_strtoull(label, &end, 10);

    if (*end == '.')
        id |= g_ascii_strtoull(end + 1, &end, 10) << 32;
    require(end > label && (!*end || *end == ':'), "%s is no location", label);
    return id;
}

void append_location(GString *text, uint64_t id)
{
    g_string_append_printf(text, "%" PRIu32, (uint32_t)id);
    if (id >> 32)
        g_string_append_printf(text, ".%" PRIu64, id >> 32);
}

int compare_location_ids(uint64_t a, uint64_t b)
{
    a = a << 32 | a >> 32;
    b = b << 32 | b >> 32;
    return (a > b) - (a < b);
}

/* What stands before the label's last separator, or after it. */
static char *label_part(const char *label, const char *separator, bool last)
{
    g_auto(GStrv) parts = split_unquoted(label, separator);
    unsigned count = g_strv_length(parts);
    g_autofree char *tail = g_steal_pointer(&parts[count - 1]);

    if (last)
        return g_steal_pointer(&tail);
    return count > 1 ? g_strjoinv(separator, parts) : g_strdup("none");
}

static char *location_default(const Field *field, uint64_t id)
{
    if (field->type == TYPE_PROCESS)
        return g_strdup_printf("rank%" PRIu32, (uint32_t)id);
    return g_strdup_printf("thread%" PRIu32 ".%" PRIu64, (uint32_t)id, id >> 32);
}

static const char *region_paradigm(const char *label)
{
    label += *label == '\'';
    if (g_str_has_prefix(label, "MPI_"))
        return "mpi";
    return g_str_has_prefix(label, "!$omp") ? "openmp" : "compiler";
}

static char *derived_default(Kind kind, const Field *field, const char *label)
{
    switch (kind) {
    case KIND_Location:
        return location_default(field, location_id(label));
    case KIND_Region:
        return g_strdup(region_paradigm(label));
    case KIND_Comm:
        return g_strdup(strcmp(label, "world") == 0 ? "MPI_COMM_WORLD" : label);
    case KIND_Group:
        if (g_ascii_isdigit(*label))
            return g_strdup(field->stride ? label : "''");
        return g_strdup(field->stride ? "" : label);
    case KIND_MetricClass: {
        g_auto(GStrv) members = split_unquoted(label, "+");
        return g_strjoinv(",", members);
    }
    case KIND_MetricInstance:
        return label_part(label, "@", field->type == TYPE_LOCATION);
    case KIND_Callpath:
    case KIND_CallingContext:
        return label_part(label, "/", field->type == TYPE_REGION);
    default:
        return label_part(label, ":", field->type != TYPE_STRING);
    }
}

char *field_default(Kind kind, const Field *field, const char *label)
{
    if (g_strcmp0(field->preset, "?") == 0)
        return derived_default(kind, field, label);
    return g_strdup(g_strcmp0(field->preset, "$") == 0 ? label : field->preset);
}
