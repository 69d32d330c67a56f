/* A hash table from 64-bit keys to non-zero values. Keys may repeat, so a key can be the hash of
 * something longer, which the caller then compares. A zeroed table is empty. */
#ifndef TQ_CORE_BASE_TABLE_H
#define TQ_CORE_BASE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tq_table_entry {
    uint64_t key;
    size_t value; /* 0 marks a free entry */
};

struct tq_table {
    struct tq_table_entry *entries;
    size_t count, room;
};

/* Folds `word` into a running hash. */
static inline uint64_t tq_hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

uint64_t tq_hash_bytes(uint64_t hash, const void *bytes, size_t size);
uint64_t tq_hash_text(uint64_t hash, const char *text);

/* Where the search for a key begins. Keys that count up, as job numbers do, hardly ever collide. */
static inline size_t tq_table_home(const struct tq_table *table, uint64_t key)
{
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> (__builtin_clzll(table->room) + 1));
}

/* Gives the values under `key`, one a call, then 0. Start with `*probes` at 0. */
static inline size_t tq_table_next(const struct tq_table *table, uint64_t key, size_t *probes)
{
    if (!table->entries)
        return 0;
    for (size_t home = tq_table_home(table, key);;) {
        const struct tq_table_entry *entry =
            &table->entries[(home + (*probes)++) & (table->room - 1)];
        if (!entry->value || entry->key == key)
            return entry->value;
    }
}

/* The first value under `key`, or 0. */
static inline size_t tq_table_get(const struct tq_table *table, uint64_t key)
{
    size_t probes = 0;
    return tq_table_next(table, key, &probes);
}

/* False without memory. */
bool tq_table_add(struct tq_table *table, uint64_t key, size_t value);

/* The pair must be in the table. */
void tq_table_remove(struct tq_table *table, uint64_t key, size_t value);

void tq_table_free(struct tq_table *table);

#endif
