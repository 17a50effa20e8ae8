/*
 * A hash table from two words to one, fit for the per-event path and for saved state.
 * A zeroed table is empty. The value 0 means "absent", so store an index as index + 1.
 */
#pragma once

#include "base/visit.h"

typedef struct {
    uint64_t a, b;
} Key;

typedef struct {
    Key key;
    uint64_t value;
} Entry;

typedef struct {
    VEC(Entry) slots;
    size_t count;
} Table;

static inline bool key_equal(Key x, Key y)
{
    return x.a == y.a && x.b == y.b;
}

static inline int key_compare(Key x, Key y)
{
    return x.a != y.a ? ORDER(x.a, y.a) : ORDER(x.b, y.b);
}

uint64_t table_get(const Table *table, Key key);
/* Both give the value that was there. Setting 0 removes the key. */
uint64_t table_set(Table *table, Key key, uint64_t value);
uint64_t table_add(Table *table, Key key, uint64_t amount);

/* Has the processor fetch the key's slot. That pays for many keys at once, in a large table. */
void table_prefetch(const Table *table, Key key);

static inline bool table_is_large(const Table *table)
{
    return table->slots.count * sizeof(Entry) > 1 << 20;
}

void table_visit(Visitor *visitor, Table *table);
void table_clear(Table *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Table, table_clear)

/* For table_each: the entry that follows `entry`, or with NULL the first; NULL after the last. */
Entry *table_next(const Table *table, const Entry *entry);

/* Every entry, in an order that depends only on the calls that filled the table. */
#define table_each(entry, table)                                                                   \
    for (Entry *entry = table_next(table, NULL); entry; entry = table_next(table, entry))
