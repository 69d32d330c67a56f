#include "core/base/heap.h"

#include "core/base/array.h"

static void settle_upwards(struct tq_heap_item *items, size_t hole, struct tq_heap_item item)
{
    for (; hole > 0 && tq_key_before(item.key, items[(hole - 1) / 2].key); hole = (hole - 1) / 2)
        items[hole] = items[(hole - 1) / 2];
    items[hole] = item;
}

bool tq_heap_push(struct tq_heap *heap, struct tq_key key, size_t value)
{
    if (!TQ_RESERVE(*heap, heap->count + 1))
        return false;
    settle_upwards(heap->items, heap->count++, (struct tq_heap_item){ key, value });
    return true;
}

struct tq_heap_item tq_heap_pop(struct tq_heap *heap)
{
    struct tq_heap_item *items = heap->items;
    struct tq_heap_item least = items[0];
    size_t count = --heap->count;
    size_t hole = 0;
    /* The last item nearly always belongs at the bottom, so the hole sinks there without asking. */
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        if (child + 1 < count)
            child += tq_key_before(items[child + 1].key, items[child].key);
        items[hole] = items[child];
        hole = child;
    }
    settle_upwards(items, hole, items[count]);
    return least;
}
