/* Faulting a large array in by small pages can take longer than filling it. */
#ifndef TQ_WORKLOADS_HUGE_PAGES_H
#define TQ_WORKLOADS_HUGE_PAGES_H

#include "core/base/array.h"

/* Only a hint, which does nothing for a small block or for NULL. */
void tq_prefer_huge_pages(void *block, size_t size);

/* As calloc. */
void *tq_huge_calloc(size_t count, size_t item_size);

/* As calloc, for a block that will be used in full. It is rounded up to whole huge pages, so it
 * gains from a smaller size on. It should not be grown. */
void *tq_huge_calloc_aligned(size_t count, size_t item_size);

/* As tq_array_grow. */
void *tq_huge_grow(void *items, size_t *room, size_t wanted, size_t item_size);

/* As TQ_PUSH, for an array that may have an item for each job. */
#define TQ_HUGE_PUSH(array, item)                                                                  \
    (((array).count < (array).room ||                                                              \
      ((array).items =                                                                             \
           tq_huge_grow((array).items, &(array).room, (array).count + 1, sizeof *(array).items),   \
       (array).count < (array).room)) &&                                                           \
     ((array).items[(array).count++] = (item), true))

#endif
