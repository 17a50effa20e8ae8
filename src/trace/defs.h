/*
 * The definitions of a trace: for each id space, a dense table of records.
 *
 * A Defs that is derived from another shares its records until they are edited, and must not
 * outlive it. Once its view is defined, a Defs is never changed and any thread may read it.
 */
#pragma once

#include "trace/def_kinds.h"

enum { MAX_LOCATIONS = 1 << 24 };

typedef struct {
    uint32_t kind;  /* DefKind */
    uint32_t count; /* of words */
    uint64_t words[];
} Def;

typedef struct {
    const char *name, *value;
} Property;

typedef struct {
    VEC(const Def *) spaces[SPACE_COUNT]; /* shared while `room` is 0 */

    uint64_t resolution; /* ticks per second */
    uint64_t trace_id;
    const char *creator, *machine, *description; /* never NULL; see defs_keep */
    VEC(Property) properties;

    VEC(void *) blocks; /* the memory that this Defs owns */
    size_t block_bytes, block_free;
    uint8_t *block_next;
    GHashTable *interned;
} Defs;

Defs *defs_new(void);
Defs *defs_derive(const Defs *parent);
void defs_free(Defs *defs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Defs, defs_free)

static inline Ref defs_count(const Defs *defs, Space space)
{
    return (Ref)defs->spaces[space].count;
}

/* NULL for an undefined reference. */
static inline const Def *defs_find(const Defs *defs, Space space, uint64_t ref)
{
    return ref < defs->spaces[space].count ? defs->spaces[space].at[ref] : NULL;
}

/* For a reference that is known to be defined. */
static inline const Def *defs_at(const Defs *defs, Space space, uint64_t ref)
{
    return defs->spaces[space].at[ref];
}

/* One word of a definition, or NO_REF if `ref` is undefined; so calls can be chained. */
static inline uint64_t defs_word(const Defs *defs, Space space, uint64_t ref, size_t word)
{
    return ref < defs->spaces[space].count ? defs->spaces[space].at[ref]->words[word] : NO_REF;
}

static inline const Schema *def_schema(const Def *def)
{
    return &def_kinds[def->kind].schema;
}

/* The UTF-8 text of a DEF_STRING or DEF_TEXT. */
static inline const char *def_text(const Def *def)
{
    return (const char *)def->words;
}

/* "" for an undefined string. */
const char *defs_string(const Defs *defs, uint64_t ref);
/* The name of a definition, of a calling context's region or of a metric's first member; or "". */
const char *defs_name(const Defs *defs, Space space, uint64_t ref);
/* The class of a metric, which may be an instance; NULL if it is undefined. */
const Def *defs_metric_class(const Defs *defs, uint64_t metric);
/* An OTF2_MetricOccurrence. */
unsigned defs_metric_occurrence(const Defs *defs, uint64_t metric);

/* Makes a record that lives as long as `defs` and is in no table yet. `words` may be NULL. */
Def *defs_make(Defs *defs, DefKind kind, const uint64_t *words, size_t count);
/* The same for a group. */
Def *group_make(Defs *defs, const uint64_t head[GROUP_MEMBERS], const Words *members);
/* The same for a DEF_STRING or DEF_TEXT. Invalid UTF-8 is replaced. */
Def *defs_make_text(Defs *defs, DefKind kind, const char *text);
/* A copy of `text` that is valid UTF-8 and lives as long as `defs`. */
const char *defs_keep(Defs *defs, const char *text);

Ref defs_append(Defs *defs, const Def *def);
void defs_replace(Defs *defs, Space space, Ref ref, const Def *def);
/* Replaces a record by a copy, and returns that to be changed. */
Def *defs_edit(Defs *defs, Space space, Ref ref);
/* Empties a table. */
void defs_reset(Defs *defs, Space space);

/* defs_add(defs, DEF_PARAMETER, name, type) */
#define defs_add(defs, kind, ...)                                                                  \
    defs_append(defs, defs_make(defs, kind, (const uint64_t[]){__VA_ARGS__},                       \
                                sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)))

/* Adds a string, unless an earlier call on this Defs has added an equal one. */
Ref defs_intern(Defs *defs, const char *text);

/* Sets a property of the anchor; NULL removes it. */
void defs_set_property(Defs *defs, const char *name, const char *value);
const char *defs_property(const Defs *defs, const char *name);
