/* What the core is asked for on a job's behalf, and what it then grants. */
#ifndef TQ_LIVE_SERVER_TERMS_H
#define TQ_LIVE_SERVER_TERMS_H

#include "live/rejection.h"
#include "live/server/job_rows.h"

/* Start from zero. It must not move. */
struct tq_application {
    bool keeps_dependencies; /* set by the caller: they were accepted before */
    struct tq_live_job *job;
    struct tq_job_spec spec;
    struct tq_credentials credentials;
    struct tq_submission submission; /* points to those */
    struct tq_arena arena;
};

/* Reads a submission for the job in `row`, of which it needs the id and the user, and adds the
 * `warnings` to `reply`. Returns 0, or -1 with `refusal` filled; call tq_application_free either
 * way. */
int tq_application_make(struct tq_application *application, struct tq_server *server,
                        const struct tq_job_row *row, json_t *submission, json_t *reply,
                        struct tq_refusal *refusal);
void tq_application_free(struct tq_application *application);

/* Returns 0 if the caller may give the job that priority in its queues, or else -1 with `refusal`
 * filled. */
int tq_check_priority(const struct tq_server *server, const struct tq_caller *caller,
                      const struct tq_application *application, struct tq_refusal *refusal);

/* Once the core has accepted it: stores the submission, and the row with its new terms. */
void tq_store_terms(struct tq_server *server, struct tq_job_row *row,
                    const struct tq_application *application);

/* Refuses a time from TERM to KILL by which a user could outlast a limit or a preemption. */
int tq_check_kill_delay(const struct tq_server *server, const struct tq_caller *caller,
                        int64_t delay_ms, struct tq_refusal *refusal);
int tq_check_kill_delays(const struct tq_server *server, const struct tq_caller *caller,
                         const struct tq_live_job *job, struct tq_refusal *refusal);

/* After the step that gave it to the core, and until the next. */
struct tq_offer tq_application_offer(const struct tq_application *application,
                                     const struct tq_server *server, const struct tq_event *event);

/* Instead of that step: adds what `rehearse` gives to `reply`. */
void tq_application_rehearse(const struct tq_application *application, struct tq_server *server,
                             const struct tq_event *event, json_t *reply);

#endif
