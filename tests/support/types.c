#include "types.h"

#include "test.h"

#include <otf2/otf2.h>

/* The words of TYPE_TYPE, and so the names of the types before it. */
#define PLAIN_TYPES                                                                                \
    "untyped uint8 uint16 uint32 uint64 int8 int16 int32 int64 float double string attribute "     \
    "location region group metric comm parameter window source context generator file handle "     \
    "process node callsite callpath member dimension topology io_paradigm marker text typed "      \
    "scoped grouped sample version"

/* From TYPE_TYPE on. Words count from 0, or on from a number written after one. */
static const struct {
    const char *name, *words;
} enumerations[] = {
    {"type", PLAIN_TYPES},
    {"metric_scope", "location process node group"},
    {"marker_scope", "global location process node group comm"},
    {"paradigm", "unknown user compiler openmp mpi cuda measurement pthread hmpp ompss hardware "
                 "gaspi upc shmem winthread qtthread acethread tbbthread openacc opencl mtapi "
                 "sampling no_paradigm hip kokkos"},
    {"role", "unknown function wrapper loop code parallel sections section workshare single "
             "single_sblock master critical critical_sblock atomic barrier implicit_barrier flush "
             "ordered ordered_sblock task task_create task_wait coll_one2all coll_all2one "
             "coll_all2all coll_other file_io point2point rma data_transfer artificial "
             "thread_create thread_wait task_untied allocate deallocate reallocate "
             "file_io_metadata cancel kernel"},
    {"op", "barrier bcast gather gatherv scatter scatterv allgather allgatherv alltoall alltoallv "
           "alltoallw allreduce reduce reduce_scatter scan exscan reduce_scatter_block "
           "create_handle destroy_handle allocate deallocate"},
    {"mode", "accumulated_start accumulated_point:16 absolute_point relative_point "
             "accumulated_last:32 absolute_last relative_last accumulated_next:48 absolute_next "
             "relative_next"},
    {"group_type", "unknown locations regions members comm_locations comm_group comm_self"},
    {"domain", "machine shared_memory numa socket cache core pu accelerator network"},
    {"process_type", "unknown process accelerator"},
    {"location_type", "unknown cpu gpu metric"},
    {"occurrence", "strict synchronous asynchronous"},
    {"parameter_type", "string int64 uint64"},
    {"io_mode", "read write flush"},
    {"switch", "on:1 off"},
};

static const char *words[G_N_ELEMENTS(enumerations)][UINT8_MAX];
static Layout layouts[KIND_COUNT];

const char *type_word(Type type, uint64_t value)
{
    return type >= TYPE_TYPE && value < UINT8_MAX ? words[type - TYPE_TYPE][value] : NULL;
}

bool type_value(Type type, const char *word, uint64_t *value)
{
    for (*value = 0; type >= TYPE_TYPE && *value < UINT8_MAX; ++*value)
        if (g_strcmp0(type_word(type, *value), word) == 0)
            return true;
    return false;
}

/* Ends `text` at the separator, and returns what followed it, or NULL. */
static char *cut(char *text, char separator)
{
    char *found = strchr(text, separator);

    if (found)
        *found++ = '\0';
    return found;
}

static Type type_named(const char *name)
{
    uint64_t plain;

    if (type_value(TYPE_TYPE, name, &plain))
        return (Type)plain;
    for (unsigned i = 0; i < G_N_ELEMENTS(enumerations); i++)
        if (strcmp(enumerations[i].name, name) == 0)
            return TYPE_TYPE + i;
    g_error("kinds.h names the unknown type %s", name);
}

static void describe(Kind kind, const char *word, const char *fields)
{
    Layout *layout = &layouts[kind];

    layout->word = word;
    for (char **text = test_keep(g_strsplit(fields, " ", 0)); *text; text++) {
        Field *field = &layout->field[layout->count++];

        field->name = *text;
        field->preset = cut(*text, '=');
        bool list = cut(*text, '*');
        const char *type = cut(*text, ':');
        field->type = type ? type_named(type) : TYPE_UINT64;
        field->stride = field->type == TYPE_VERSION ? 3 : field->type == TYPE_SAMPLE ? 2 : list;
    }
    if (layout_find(layout, "id") == 0)
        layout->space = layout->field[0].type;
}

__attribute__((constructor)) static void describe_all(void)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(enumerations); i++) {
        uint64_t value = 0;

        for (char **word = test_keep(g_strsplit(enumerations[i].words, " ", 0)); *word; word++) {
            const char *number = cut(*word, ':');

            value = number ? g_ascii_strtoull(number, NULL, 10) : value;
            words[i][value++] = *word;
        }
    }
#define DESCRIBE(name, word, fields, ...) describe(KIND_##name, word, fields);
    EVENT_KINDS(DESCRIBE) DEFINITION_KINDS(DESCRIBE) OTHER_KINDS(DESCRIBE)
}

const Layout *layout_of(Kind kind)
{
    return &layouts[kind];
}

int layout_find(const Layout *layout, const char *name)
{
    for (unsigned i = 0; i < layout->count; i++)
        if (strcmp(layout->field[i].name, name) == 0)
            return (int)i;
    return -1;
}

static Type pick(const Type *types, unsigned count, uint64_t index)
{
    return index < count ? types[index] : TYPE_UINT64;
}

Type slot_type(Kind kind, const uint64_t *slots, unsigned index)
{
    static const Type scopes[] = {TYPE_UINT64, TYPE_LOCATION, TYPE_PROCESS,
                                  TYPE_NODE,   TYPE_GROUP,    TYPE_COMM};
    static const Type members[] = {TYPE_UINT64, TYPE_LOCATION, TYPE_REGION, TYPE_MEMBER,
                                   TYPE_LOCATION};
    unsigned place = MIN(index, layouts[kind].count - 1);
    const Field *field = &layouts[kind].field[place];

    if (field->stride > 1 && (index - place + 1) % field->stride != 0)
        return TYPE_UINT8;
    switch (field->type) {
    case TYPE_TYPED:
    case TYPE_SAMPLE:
    case TYPE_VERSION:
        return slots[index - 1] <= TYPE_PROCESS ? (Type)slots[index - 1] : TYPE_UINT64;
    case TYPE_SCOPED:
        return pick(scopes, G_N_ELEMENTS(scopes), slots[index - 1] + (kind != KIND_Marker));
    case TYPE_GROUPED:
        return pick(members, G_N_ELEMENTS(members), slots[2]);
    default:
        return field->type;
    }
}
