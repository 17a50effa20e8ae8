/*
 * How records are described. Events and definitions alike are a kind and a list of 64-bit words,
 * and a schema says what each word is. The codec, id mapping and every generic step read these
 * descriptions, so that no kind of record can slip past them.
 */
#pragma once

#include "base/vec.h"

/* A definition's place in its space. Inside froomfs all ids are such dense indices. */
typedef uint32_t Ref;
#define NO_REF UINT32_MAX

/* The id spaces. The first fifteen are in the order of OTF2's mapping tables and value types. */
typedef enum {
    SPACE_STRING,
    SPACE_ATTRIBUTE,
    SPACE_LOCATION,
    SPACE_REGION,
    SPACE_GROUP,
    SPACE_METRIC,
    SPACE_COMM,
    SPACE_PARAMETER,
    SPACE_WINDOW,
    SPACE_SOURCE_LINE,
    SPACE_CONTEXT,
    SPACE_INTERRUPT,
    SPACE_FILE,
    SPACE_HANDLE,
    SPACE_PROCESS, /* OTF2's location groups */
    SPACE_NODE,
    SPACE_CALLSITE,
    SPACE_CALLPATH,
    SPACE_MEMBER, /* of a metric class */
    SPACE_DIMENSION,
    SPACE_TOPOLOGY,
    SPACE_IO_PARADIGM,
    SPACE_PARADIGM,
    SPACE_DETAIL, /* properties and other records that only add to a definition */
    SPACE_TEXT,   /* the strings of markers, which OTF2 stores in place */
    SPACE_MARKER_KIND,
    SPACE_MARKER,
    SPACE_COUNT,
    SPACE_NONE = SPACE_COUNT,
    MAPPED_SPACES = SPACE_PROCESS + 1,
} Space;

typedef enum {
    FIELD_U8,
    FIELD_U32,
    FIELD_U64,
    FIELD_I64,
    FIELD_TIME,
    FIELD_REF,
    FIELD_RANK,   /* a place in the record's communicator or window */
    FIELD_TYPE,   /* an OTF2_Type, for the field that follows */
    FIELD_VALUE,  /* of that type: signed values are sign-extended, floats are their bits */
    FIELD_METRIC, /* a metric value of that type */
    FIELD_MEMBER, /* of a group; the group's type says what it refers to */
    FIELD_SCOPE,  /* refers to what the field before it says */
} FieldType;

typedef struct {
    const char *name;
    uint8_t type;  /* FieldType */
    uint8_t space; /* for FIELD_REF */
    bool required; /* readers fail on the record if this reference is undefined */
} Field;

enum { MAX_FIELDS = 9 };

/* The first `fixed` fields occur once. The `repeated` ones after them recur to the record's end. */
typedef struct {
    const char *name;
    uint8_t fixed, repeated;
    Field fields[MAX_FIELDS];
} Schema;

static inline const Field *schema_field(const Schema *schema, size_t word)
{
    if (word >= schema->fixed)
        word = schema->fixed + (word - schema->fixed) % schema->repeated;
    return &schema->fields[word];
}

/* Can a record have so many words? */
static inline bool schema_allows(const Schema *schema, size_t count)
{
    return count >= schema->fixed &&
           (schema->repeated ? (count - schema->fixed) % schema->repeated == 0
                             : count == schema->fixed);
}

/* What word `index` of a record refers to, or SPACE_NONE. */
Space schema_space(const Schema *schema, const uint64_t *words, size_t index);

/* What a value of this OTF2_Type refers to, or SPACE_NONE. */
static inline Space type_space(uint64_t type)
{
    enum { FIRST_REFERENCE_TYPE = 11 };
    return type - FIRST_REFERENCE_TYPE < MAPPED_SPACES ? (Space)(type - FIRST_REFERENCE_TYPE)
                                                       : SPACE_NONE;
}

const char *space_name(Space space);
const char *field_type_name(FieldType type);

/* For the tables of kinds. */
// clang-format off
#define U8(name) {#name, FIELD_U8, SPACE_NONE, false}
#define U32(name) {#name, FIELD_U32, SPACE_NONE, false}
#define U64(name) {#name, FIELD_U64, SPACE_NONE, false}
#define I64(name) {#name, FIELD_I64, SPACE_NONE, false}
#define REF(name, space) {#name, FIELD_REF, SPACE_##space, false}
#define NEED(name, space) {#name, FIELD_REF, SPACE_##space, true}
#define OTHER(name, type) {#name, FIELD_##type, SPACE_NONE, false}
#define COUNT_FIELDS(...) (sizeof((Field[]){__VA_ARGS__}) / sizeof(Field))
#define LIST(name, repeated, ...) {name, COUNT_FIELDS(__VA_ARGS__) - (repeated), repeated, {__VA_ARGS__}}
#define RECORD(name, ...) LIST(name, 0, __VA_ARGS__)
#define BARE(name) {name, 0, 0, {{0}}}
// clang-format on
