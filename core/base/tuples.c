#include "core/base/tuples.h"

#include <stdlib.h>
#include <string.h>

enum {
    NUMBER,
    LENGTH,
    ITEMS
};

size_t tq_tuples_add(struct tq_tuples *tuples, const size_t *items, size_t length)
{
    uint64_t hash = length;
    for (size_t i = 0; i < length; i++)
        hash = tq_hash_word(hash, items[i]);
    size_t probes = 0;
    for (size_t found; (found = tq_table_next(&tuples->by_hash, hash, &probes));) {
        const size_t *stored = &tuples->words.items[found - 1];
        if (stored[LENGTH] == length && memcmp(stored + ITEMS, items, length * sizeof *items) == 0)
            return stored[NUMBER];
    }
    size_t at = tuples->words.count;
    if (!TQ_RESERVE(tuples->words, at + ITEMS + length) ||
        !tq_table_add(&tuples->by_hash, hash, at + 1))
        return TQ_NO_NAME;
    size_t *stored = &tuples->words.items[at];
    stored[NUMBER] = tuples->by_hash.count - 1;
    stored[LENGTH] = length;
    memcpy(stored + ITEMS, items, length * sizeof *items);
    tuples->words.count += ITEMS + length;
    return stored[NUMBER];
}

void tq_tuples_free(struct tq_tuples *tuples)
{
    free(tuples->words.items);
    tq_table_free(&tuples->by_hash);
}
