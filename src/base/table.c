/* Linear probing over a power of two of slots, at most half of them in use. */
#include "base/table.h"

static inline size_t home_of(const Table *table, Key key)
{
    uint64_t hash = (key.a ^ key.a >> 32) * 0x9e3779b97f4a7c15 + key.b;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
    return hash >> (64 - __builtin_ctzll(table->slots.count));
}

/* The slot that holds the key, or else the free one where it belongs. */
static inline Entry *probe(const Table *table, Key key)
{
    size_t i = home_of(table, key);
    while (table->slots.at[i].value && !key_equal(table->slots.at[i].key, key))
        i = (i + 1) & (table->slots.count - 1);
    return &table->slots.at[i];
}

static void grow(Table *table)
{
    Table larger = {.count = table->count};
    vec_pad(&larger.slots, MAX(4, 2 * table->slots.count));
    table_each (entry, table)
        *probe(&larger, entry->key) = *entry;
    table_clear(table);
    *table = larger;
}

/* Moves later entries of the same run into the gap, so that no tombstones are needed. */
static void close_gap(Table *table, size_t gap)
{
    size_t mask = table->slots.count - 1;
    Entry *slots = table->slots.at;
    for (size_t i = (gap + 1) & mask; slots[i].value; i = (i + 1) & mask) {
        if (((i - home_of(table, slots[i].key)) & mask) >= ((i - gap) & mask)) {
            slots[gap] = slots[i];
            gap = i;
        }
    }
    slots[gap].value = 0;
}

static inline uint64_t update(Table *table, Key key, uint64_t value, bool relative)
{
    /* A collision costs more than a lookup does, and avoiding it is cheap while the table is small.
     */
    if (G_UNLIKELY((table->count < 8 ? 4 : 2) * table->count >= table->slots.count))
        grow(table);
    Entry *slot = probe(table, key);
    uint64_t old = slot->value;
    *slot = (Entry){key, relative ? old + value : value};
    if (slot->value) {
        table->count += !old;
    } else if (old) {
        table->count--;
        close_gap(table, (size_t)(slot - table->slots.at));
    }
    return old;
}

uint64_t table_get(const Table *table, Key key)
{
    return table->count ? probe(table, key)->value : 0;
}

uint64_t table_set(Table *table, Key key, uint64_t value)
{
    return update(table, key, value, false);
}

uint64_t table_add(Table *table, Key key, uint64_t amount)
{
    return update(table, key, amount, true);
}

void table_visit(Visitor *visitor, Table *table)
{
    visit_vec(visitor, &table->slots);
}

void table_clear(Table *table)
{
    vec_free(&table->slots);
    table->count = 0;
}
