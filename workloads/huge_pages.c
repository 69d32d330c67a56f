#include "workloads/huge_pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define USUAL_HUGE_PAGE_SIZE ((size_t)2 << 20)
/* So that the block holds a whole one. */
#define LEAST_HUGE_SIZE (2 * USUAL_HUGE_PAGE_SIZE)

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

void *tq_huge_calloc_aligned(size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size < USUAL_HUGE_PAGE_SIZE / 2 ||
        size > 2 * LEAST_HUGE_SIZE)
        return tq_huge_calloc(count, item_size);
    size += -size % USUAL_HUGE_PAGE_SIZE;
    void *block = aligned_alloc(USUAL_HUGE_PAGE_SIZE, size);
    if (!block)
        return NULL;
    madvise(block, size, MADV_HUGEPAGE);
    return memset(block, 0, size);
}

void *tq_huge_grow(void *items, size_t *room, size_t wanted, size_t item_size)
{
    items = tq_array_grow(items, room, wanted, item_size);
    tq_prefer_huge_pages(items, *room * item_size);
    return items;
}
