#include "sim/huge_pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* glibc names it from 2.37 */
#endif

#define HUGE_PAGE_BYTES (2 << 20)

void tq_huge_pages_follow(struct tq_huge_pages *pages)
{
    char *end = sbrk(0);
    end -= (uintptr_t)end % HUGE_PAGE_BYTES;
    /* What the heap held before is not the scheduler's, and may be shared with a parent. */
    if (!pages->next)
        pages->next = end + HUGE_PAGE_BYTES;
    if (end <= pages->next)
        return;
    /* Only a hint, so its failure does not matter. */
    madvise(pages->next, (size_t)(end - pages->next), MADV_COLLAPSE);
    pages->next = end;
}
