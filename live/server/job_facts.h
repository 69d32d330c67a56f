/* What the core says of one unfinished job, whether it keeps it plain or with structure. */
#ifndef TQ_LIVE_SERVER_JOB_FACTS_H
#define TQ_LIVE_SERVER_JOB_FACTS_H

#include "live/server/job_rows.h"

/* It must not move. */
struct tq_job_facts {
    struct tq_state *state;
    const struct tq_flow_fact *flow; /* NULL if it is plain */
    const struct tq_job_spec *spec;
    const struct tq_credentials *credentials;
    struct tq_flow_progress progress; /* of a plain job, only its priority */
    struct tq_job_spec plain_spec;
    struct tq_task_spec plain_task;
};

/* False if the core does not have the job. Else call tq_job_facts_free. */
bool tq_job_facts_take(const struct tq_server *server, uint64_t id, struct tq_job_facts *facts);
void tq_job_facts_free(struct tq_job_facts *facts);

/* Of one that is under way: as by a cancellation, so that no end gives it another attempt. */
bool tq_instance_is_stopped_for_good(const struct tq_server *server, uint64_t id, uint32_t task,
                                     uint32_t instance);

/* Whether that instance is to have another attempt. */
bool tq_instance_waits_again(const struct tq_server *server, uint64_t id, uint32_t task,
                             uint32_t instance);

#endif
