#include "core/base/table.h"

#include <stdlib.h>
#include <string.h>

uint64_t tq_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    const unsigned char *next = bytes;
    uint64_t word = 0;
    for (; size >= sizeof word; size -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = tq_hash_word(hash, word);
    }
    for (word = size; size > 0; size--)
        word = word << 8 | *next++;
    return tq_hash_word(hash, word);
}

uint64_t tq_hash_text(uint64_t hash, const char *text)
{
    return tq_hash_bytes(hash, text, strlen(text));
}

static void put(struct tq_table *table, struct tq_table_entry entry)
{
    size_t at = tq_table_home(table, entry.key);
    while (table->entries[at].value)
        at = (at + 1) & (table->room - 1);
    table->entries[at] = entry;
    table->count++;
}

/* Many tables stay tiny. The rest are quicker with room to spare. */
#define FIRST_ROOM 64
#define ROOMY 1024

static bool grow(struct tq_table *table)
{
    struct tq_table grown = { .room = FIRST_ROOM };
    if (table->room)
        grown.room = table->room < ROOMY ? ROOMY : table->room * 2;
    grown.entries = calloc(grown.room, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (size_t at = 0; at < table->room; at++)
        if (table->entries[at].value)
            put(&grown, table->entries[at]);
    free(table->entries);
    *table = grown;
    return true;
}

bool tq_table_add(struct tq_table *table, uint64_t key, size_t value)
{
    if (table->count >= table->room / 2 && !grow(table))
        return false;
    put(table, (struct tq_table_entry){ key, value });
    return true;
}

void tq_table_remove(struct tq_table *table, uint64_t key, size_t value)
{
    struct tq_table_entry *entries = table->entries;
    size_t mask = table->room - 1;
    size_t hole = tq_table_home(table, key);
    while (entries[hole].key != key || entries[hole].value != value)
        hole = (hole + 1) & mask;
    /* Pull back the entries that probed past the hole, so that no tombstone is needed. */
    for (size_t at = (hole + 1) & mask; entries[at].value; at = (at + 1) & mask) {
        if (((at - tq_table_home(table, entries[at].key)) & mask) >= ((at - hole) & mask)) {
            entries[hole] = entries[at];
            hole = at;
        }
    }
    entries[hole].value = 0;
    table->count--;
}

void tq_table_free(struct tq_table *table)
{
    free(table->entries);
    *table = (struct tq_table){ 0 };
}
