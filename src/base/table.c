/* Linear probing over a power of two of slots, at most half of them in use. */
#include "base/table.h"

#include <sys/mman.h>

static const uint64_t GOLDEN_RATIO = 0x9e3779b97f4a7c15; /* its fraction, in 64 bits */

static inline size_t home_of(const Table *table, Key key)
{
    uint64_t hash = (key.a ^ key.a >> 32) * GOLDEN_RATIO + key.b;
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

/* In a large table, each probe would otherwise miss the TLB as well as the cache. */
static void ask_for_huge_pages(Entry *slots, size_t count)
{
    const size_t huge = 2 << 20, size = count * sizeof *slots, skip = -(uintptr_t)slots % huge;
    if (size >= 2 * huge)
        madvise((char *)slots + skip, (size - skip) / huge * huge, MADV_HUGEPAGE);
}

static void grow(Table *table)
{
    Table larger = {.count = table->count};
    size_t slots = MAX(4, 2 * table->slots.count);
    ask_for_huge_pages(vec_reserve(&larger.slots, slots), slots);
    vec_pad(&larger.slots, slots);
    vec_each (entry, &table->slots)
        if (entry->value)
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
    /* A collision costs more than a lookup, and is cheap to avoid while the table is small. */
    if (UNLIKELY((table->count < 8 ? 4 : 2) * table->count >= table->slots.count))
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

void table_prefetch(const Table *table, Key key)
{
    /* A probe often goes on into the next cache line, and a removal reads the next slot. */
    const Entry *home = &table->slots.at[home_of(table, key)];
    __builtin_prefetch(home);
    __builtin_prefetch((const char *)(home + 2) - 1);
}

/*
 * Slots are in the order of their hashes. Keys that went into another table in that order would
 * pile up at its beginning, at a quadratic cost. So a walk takes short runs of slots, and between
 * them steps of the golden ratio, which keep what it has seen evenly spread at any time.
 */
static size_t walk_on(const Table *table, size_t slot)
{
    enum { RUN = 16 };
    if (++slot % RUN)
        return slot & (table->slots.count - 1);
    /* An odd number of runs, so that the walk comes to each once before it is back at 0. */
    size_t step = (GOLDEN_RATIO >> (64 - __builtin_ctzll(table->slots.count))) / RUN | 1;
    return (slot + (step - 1) * RUN) & (table->slots.count - 1);
}

Entry *table_next(const Table *table, const Entry *entry)
{
    if (!table->count)
        return NULL;
    Entry *slots = table->slots.at;
    if (!entry && slots->value)
        return slots;
    for (size_t i = entry ? (size_t)(entry - slots) : 0; (i = walk_on(table, i));)
        if (slots[i].value)
            return &slots[i];
    return NULL;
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
