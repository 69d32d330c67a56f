#include "workloads/hash_index.h"

#include <stdlib.h>
#include <string.h>

#include "workloads/huge_pages.h"

#define FIRST_ROOM 1024

static void put(struct tq_hash_index *index, struct tq_index_entry entry)
{
    size_t at = entry.hash & (index->room - 1);
    while (index->entries[at].value)
        at = (at + 1) & (index->room - 1);
    index->entries[at] = entry;
    index->count++;
}

bool tq_index_reserve(struct tq_hash_index *index, size_t count)
{
    if (count <= index->room / 2)
        return true;
    struct tq_hash_index grown = { .room = FIRST_ROOM };
    while (count > grown.room / 2)
        grown.room *= 2;
    grown.entries = tq_huge_calloc(grown.room, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (size_t at = 0; at < index->room; at++)
        if (index->entries[at].value)
            put(&grown, index->entries[at]);
    free(index->entries);
    *index = grown;
    return true;
}

bool tq_index_add(struct tq_hash_index *index, uint32_t hash, uint32_t value)
{
    if (!tq_index_reserve(index, index->count + 1))
        return false;
    put(index, (struct tq_index_entry){ hash, value });
    return true;
}

bool tq_index_copy(struct tq_hash_index *empty, const struct tq_hash_index *model)
{
    if (!model->entries)
        return true;
    struct tq_index_entry *entries = tq_huge_calloc(model->room, sizeof *entries);
    if (!entries)
        return false;
    memcpy(entries, model->entries, model->room * sizeof *entries);
    *empty = (struct tq_hash_index){ entries, model->count, model->room };
    return true;
}
