/* More about the dependencies between rows, for readers, writers and transforms. */
#ifndef TQ_WORKLOADS_LINKS_H
#define TQ_WORKLOADS_LINKS_H

#include "config/job_after.h"
#include "workloads/structure.h"

struct tq_link_faults {
    size_t rows;   /* that name a job which the trace does not have */
    size_t row;    /* the first of them, or of a cycle */
    char name[64]; /* the start of what that one names */
};

/* Returns 0, or -1 as tq_links_create fails. Like that, it takes the rows in the order in which
 * sorting would put them. */
int tq_links_check(const struct tq_trace *trace, struct tq_link_faults *faults,
                   struct tq_error *err);

/* Adds to `text` one of the dependencies that tq_links_of gave, as its row names it. False without
 * memory. */
bool tq_links_write(const struct tq_links *links, const struct tq_dependency *link,
                    tq_job_buffer *text);

#endif
