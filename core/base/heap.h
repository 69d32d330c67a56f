/* A binary min-heap. A zeroed one is empty; free `items` when done. */
#ifndef TQ_CORE_BASE_HEAP_H
#define TQ_CORE_BASE_HEAP_H

#include "core/base/array.h"
#include "core/base/tree.h"

struct tq_heap_item {
    struct tq_key key;
    size_t value;
};

struct tq_heap {
    struct tq_heap_item *items; /* the first is the least */
    size_t count, room;
};

static inline void tq_heap_settle(struct tq_heap *heap, size_t hole, struct tq_key key,
                                  size_t value)
{
    struct tq_heap_item *items = heap->items;
    for (; hole > 0 && tq_key_before(key, items[(hole - 1) / 2].key); hole = (hole - 1) / 2)
        items[hole] = items[(hole - 1) / 2];
    items[hole] = (struct tq_heap_item){ key, value };
}

/* False without memory. */
static inline bool tq_heap_push(struct tq_heap *heap, struct tq_key key, size_t value)
{
    if (!TQ_RESERVE(*heap, heap->count + 1))
        return false;
    tq_heap_settle(heap, heap->count++, key, value);
    return true;
}

/* Removes the least item and returns its value. The heap must not be empty. */
static inline size_t tq_heap_pop(struct tq_heap *heap)
{
    struct tq_heap_item *items = heap->items;
    size_t least = items[0].value;
    size_t count = --heap->count;
    size_t hole = 0;
    /* The last item nearly always belongs at the bottom, so the hole sinks there without asking. */
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        if (child + 1 < count)
            child += tq_key_before(items[child + 1].key, items[child].key);
        items[hole] = items[child];
        hole = child;
    }
    tq_heap_settle(heap, hole, items[count].key, items[count].value);
    return least;
}

#endif
