#include "core/spots.h"

static size_t end_of_stretch(const struct tq_spot *spots, size_t first, size_t count)
{
    size_t end = first + (first < count);
    while (end < count && tq_spot_before(&spots[end - 1], &spots[end]))
        end++;
    return end;
}

static void merge(const struct tq_spot *from, size_t first, size_t middle, size_t end,
                  struct tq_spot *to)
{
    for (size_t left = first, right = middle, at = first; at < end; at++) {
        bool takes_left =
            right == end || (left < middle && tq_spot_before(&from[left], &from[right]));
        to[at] = from[takes_left ? left++ : right++];
    }
}

struct tq_spot *tq_sort_spots(struct tq_spot *spots, struct tq_spot *spare, size_t count)
{
    while (end_of_stretch(spots, 0, count) < count) {
        for (size_t first = 0, end; first < count; first = end) {
            size_t middle = end_of_stretch(spots, first, count);
            end = end_of_stretch(spots, middle, count);
            merge(spots, first, middle, end, spare);
        }
        struct tq_spot *merged = spare;
        spare = spots;
        spots = merged;
    }
    return spots;
}
