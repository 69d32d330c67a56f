#include "workloads/huge_pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Two pages of the usual size, so that the block holds a whole one. */
#define LEAST_HUGE_SIZE ((size_t)4 << 20)

void tq_prefer_huge_pages(void *block, size_t size)
{
    if (!block || size < LEAST_HUGE_SIZE)
        return;
    size_t offset = (uintptr_t)block % (uintptr_t)getpagesize();
    madvise((char *)block - offset, offset + size, MADV_HUGEPAGE);
}

void *tq_huge_calloc(size_t count, size_t item_size)
{
    void *block = calloc(count, item_size);
    tq_prefer_huge_pages(block, count * item_size);
    return block;
}

void *tq_huge_grow(void *items, size_t *room, size_t wanted, size_t item_size)
{
    items = tq_array_grow(items, room, wanted, item_size);
    tq_prefer_huge_pages(items, *room * item_size);
    return items;
}
