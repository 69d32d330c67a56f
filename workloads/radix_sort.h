/* Sorts by an integer, in time that does not depend on the order of the input. */
#ifndef TQ_WORKLOADS_RADIX_SORT_H
#define TQ_WORKLOADS_RADIX_SORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tq_keyed {
    int64_t key;
    size_t value;
};

/* By rising key, keeping the order of equals. False without memory. */
bool tq_radix_sort(struct tq_keyed *items, size_t count);

#endif
