/* Turns the rows of a trace into submissions. */
#ifndef TQ_SIM_SUBMIT_H
#define TQ_SIM_SUBMIT_H

#include "sim/huge_pages.h"
#include "sim/sim.h"
#include "workloads/structure.h"

struct tq_world;

/* All but the last two is scratch, for the submission under way. */
struct tq_submitter {
    struct tq_event event;
    struct tq_credentials credentials;
    struct tq_job_spec spec;
    TQ_ARRAY(struct tq_task_spec) tasks;
    TQ_ARRAY(struct tq_dependency) after;
    struct tq_links *links; /* NULL where no job has structure */
    struct tq_huge_pages huge_pages;
};

/* For a zeroed submitter. Both return 0, or -1 with the world's error filled. */
int tq_submitter_init(struct tq_world *world);
int tq_submit_next(struct tq_world *world);

/* Submits that row now, and leaves the choice of the next to the caller. */
int tq_submit_row(struct tq_world *world, size_t row);

void tq_submitter_free(struct tq_submitter *submitter);

/* The limit with which a plain job is submitted. */
int64_t tq_row_limit_ms(const struct tq_world *world, const struct tq_trace_job *job);

#endif
