/* What the fields of kinds.h mean, for code that treats every kind of record alike. */
#pragma once

#include "kinds.h"

#include <stdbool.h>
#include <stdint.h>

/* Up to TYPE_PROCESS these are OTF2_Type's values. */
/* clang-format off */
typedef enum {
    TYPE_NONE, TYPE_UINT8, TYPE_UINT16, TYPE_UINT32, TYPE_UINT64, TYPE_INT8, TYPE_INT16, TYPE_INT32,
    TYPE_INT64, TYPE_FLOAT, TYPE_DOUBLE,
    /* References, each to a space of ids */
    TYPE_STRING, TYPE_ATTRIBUTE, TYPE_LOCATION, TYPE_REGION, TYPE_GROUP, TYPE_METRIC, TYPE_COMM,
    TYPE_PARAMETER, TYPE_WINDOW, TYPE_SOURCE, TYPE_CONTEXT, TYPE_GENERATOR, TYPE_FILE, TYPE_HANDLE,
    TYPE_PROCESS, TYPE_NODE, TYPE_CALLSITE, TYPE_CALLPATH, TYPE_MEMBER, TYPE_DIMENSION,
    TYPE_TOPOLOGY, TYPE_IO_PARADIGM, TYPE_MARKER,
    /* A GQuark */
    TYPE_TEXT,
    /* Settled by other slots of the record */
    TYPE_TYPED, TYPE_SCOPED, TYPE_GROUPED, TYPE_SAMPLE, TYPE_VERSION,
    /* Numbers with words; types.c has more of them */
    TYPE_TYPE, TYPE_METRIC_SCOPE
} Type;
/* clang-format on */

typedef struct {
    const char *name;
    const char *preset; /* the default, or NULL */
    Type type;
    unsigned stride; /* in a list, the slots of one element, of which the value is the last */
} Field;

typedef struct {
    const char *word;
    Type space; /* of the id in field 0, or TYPE_NONE for a kind without one */
    unsigned count;
    Field field[10];
} Layout;

const Layout *layout_of(Kind kind);

/* The place of a field in the layout, or -1. */
int layout_find(const Layout *layout, const char *name);

static inline bool is_reference(Type type)
{
    return type >= TYPE_STRING && type <= TYPE_MARKER;
}

/* The type of one of a record's slots, given those before it; never one that is still unsettled. */
Type slot_type(Kind kind, const uint64_t *slots, unsigned index);

/* The word for a value, or NULL; and the value of a word, if it has one. */
const char *type_word(Type type, uint64_t value);
bool type_value(Type type, const char *word, uint64_t *value);
