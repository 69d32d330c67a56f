/* With tens of thousands of jobs, a fifth of the time goes on translating their records' addresses.
 * So a heap that grows large is moved to huge pages, each once it is full. That takes no more
 * memory, and no pass waits for such a page to be cleared. It needs Linux 6.1. */
#ifndef TQ_SIM_HUGE_PAGES_H
#define TQ_SIM_HUGE_PAGES_H

/* Zeroed, it has yet to look at the heap. */
struct tq_huge_pages {
    char *next; /* the first that has yet to be moved */
};

/* Call now and then. It makes a system call only when the heap has grown by such a page. */
void tq_huge_pages_follow(struct tq_huge_pages *pages);

#endif
