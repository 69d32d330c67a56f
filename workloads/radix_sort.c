/* The least significant digit first, and only the digits in which keys differ. */
#include "workloads/radix_sort.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/units.h"
#include "workloads/huge_pages.h"

#define DIGIT_BITS 11
#define DIGIT_VALUES ((size_t)1 << DIGIT_BITS)

static uint64_t distance(int64_t least, int64_t key)
{
    return (uint64_t)key - (uint64_t)least;
}

static void deal(const struct tq_keyed *from, struct tq_keyed *to, size_t count, int64_t least,
                 int shift)
{
    size_t places[DIGIT_VALUES] = { 0 };
    for (size_t at = 0; at < count; at++)
        places[(distance(least, from[at].key) >> shift) % DIGIT_VALUES]++;
    for (size_t digit = 0, before = 0; digit < DIGIT_VALUES; digit++) {
        size_t alike = places[digit];
        places[digit] = before;
        before += alike;
    }
    for (size_t at = 0; at < count; at++)
        to[places[(distance(least, from[at].key) >> shift) % DIGIT_VALUES]++] = from[at];
}

bool tq_radix_sort(struct tq_keyed *items, size_t count)
{
    int64_t least = INT64_MAX;
    for (size_t at = 0; at < count; at++)
        least = tq_min(least, items[at].key);
    uint64_t unsorted_bits = 0;
    for (size_t at = 0; at < count; at++)
        unsorted_bits |= distance(least, items[at].key);
    if (!unsorted_bits)
        return true;
    struct tq_keyed *spare = tq_huge_calloc(count, sizeof *spare), *from = items, *to = spare;
    if (!spare)
        return false;
    while (unsorted_bits) {
        int shift = __builtin_ctzll(unsorted_bits);
        unsorted_bits &= ~((uint64_t)(DIGIT_VALUES - 1) << shift);
        deal(from, to, count, least, shift);
        from = to;
        to = from == items ? spare : items;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    free(spare);
    return true;
}
