/* A hash table for a trace's millions of texts or rows, where a look-up is mostly a wait for
 * memory. It is used like core/base/table.h, but its entries are half the size and lie in huge
 * pages. A hash must be well mixed in its low bits. A zeroed index is empty; free `entries` when
 * done. */
#ifndef TQ_WORKLOADS_HASH_INDEX_H
#define TQ_WORKLOADS_HASH_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tq_index_entry {
    uint32_t hash;
    uint32_t value; /* 0 marks a free entry */
};

struct tq_hash_index {
    struct tq_index_entry *entries;
    size_t count, room;
};

/* Gives the values under `hash`, one a call, then 0. Start with `*probes` at 0. */
static inline uint32_t tq_index_next(const struct tq_hash_index *index, uint32_t hash,
                                     size_t *probes)
{
    if (!index->entries)
        return 0;
    for (;;) {
        struct tq_index_entry entry = index->entries[(hash + (*probes)++) & (index->room - 1)];
        if (!entry.value || entry.hash == hash)
            return entry.value;
    }
}

/* A hint that `hash` will be looked up soon. core/base/fetch.h says why it must be inlined. */
__attribute__((always_inline)) static inline void tq_index_expect(const struct tq_hash_index *index,
                                                                  uint32_t hash)
{
    if (index->entries)
        __builtin_prefetch(&index->entries[hash & (index->room - 1)]);
}

/* Each is false without memory. The first makes room for `count` values in all. */
bool tq_index_reserve(struct tq_hash_index *index, size_t count);
bool tq_index_add(struct tq_hash_index *index, uint32_t hash, uint32_t value);
bool tq_index_copy(struct tq_hash_index *empty, const struct tq_hash_index *model);

#endif
