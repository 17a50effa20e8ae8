/* A map between ids, whose memory follows the number of entries and not the largest id. */
#pragma once

#include "base/table.h"
#include "trace/schema.h"

/* A zeroed map is empty. */
typedef struct {
    Words dense;  /* the values of the ids 0, 1, 2, ... as far as none is missing */
    Table sparse; /* the others, + 1 */
} IdMap;

#define NO_ID UINT64_MAX

static inline uint64_t idmap_get(const IdMap *map, uint64_t id)
{
    return id < map->dense.count ? map->dense.at[id] : table_get(&map->sparse, (Key){id, 0}) - 1;
}

static inline void idmap_set(IdMap *map, uint64_t id, uint64_t value)
{
    if (id < map->dense.count)
        map->dense.at[id] = value;
    else if (id == map->dense.count)
        vec_push(&map->dense, value);
    else
        table_set(&map->sparse, (Key){id, 0}, value + 1);
}

static inline void idmap_clear(IdMap *map)
{
    vec_free(&map->dense);
    table_clear(&map->sparse);
}

/* From the ids of an archive's definitions to places in a Defs. */
typedef struct {
    IdMap spaces[SPACE_COUNT];
} GlobalIds;

/* NO_REF for an id that is not defined. */
static inline Ref global_ref(const GlobalIds *ids, Space space, uint64_t id)
{
    return (Ref)idmap_get(&ids->spaces[space], id);
}

/* Is this how an archive says "undefined" on purpose? */
static inline bool id_is_undefined(Space space, uint64_t id)
{
    return id == (space == SPACE_LOCATION      ? UINT64_MAX
                  : space == SPACE_IO_PARADIGM ? UINT8_MAX
                                               : UINT32_MAX);
}
