/* A binary min-heap. A zeroed one is empty; free `items` when done. */
#ifndef TQ_CORE_BASE_HEAP_H
#define TQ_CORE_BASE_HEAP_H

#include "core/base/tree.h"

struct tq_heap_item {
    struct tq_key key;
    size_t value;
};

struct tq_heap {
    struct tq_heap_item *items; /* the first is the least */
    size_t count, room;
};

/* False without memory. */
bool tq_heap_push(struct tq_heap *heap, struct tq_key key, size_t value);

/* The heap must not be empty. */
struct tq_heap_item tq_heap_pop(struct tq_heap *heap);

#endif
