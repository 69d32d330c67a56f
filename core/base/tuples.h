/* Short lists of numbers, each stored once and numbered from 0 in the order of arrival. A zeroed
 * set is empty. */
#ifndef TQ_CORE_BASE_TUPLES_H
#define TQ_CORE_BASE_TUPLES_H

#include "core/base/names.h"

struct tq_tuples {
    TQ_ARRAY(size_t) words; /* for each tuple: its number, its length, its items */
    struct tq_table by_hash;
};

/* The tuple's number, which is new if the tuple is. TQ_NO_NAME without memory. */
size_t tq_tuples_add(struct tq_tuples *tuples, const size_t *items, size_t length);

void tq_tuples_free(struct tq_tuples *tuples);

#endif
