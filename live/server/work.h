/* The attempts that are under way, and the jobs that have begun. The store has all that is here. */
#ifndef TQ_LIVE_SERVER_WORK_H
#define TQ_LIVE_SERVER_WORK_H

#include "core/base/array.h"
#include "live/server/server.h"

struct tq_begun_job;

struct tq_underway {
    uint64_t id;
    struct tq_begun_job *job;
    size_t place; /* among its job's */
    uint32_t task, instance;
    json_t *record; /* as in docs/protocol.md */
    json_t *orders; /* live/server/orders.h */
};

/* It stays until the job finishes, so that a sweep's submission is read once. */
struct tq_begun_job {
    uint64_t id;
    struct tq_live_job *read; /* NULL until it is needed */
    TQ_ARRAY(struct tq_underway *) attempts;
};

/* Returns NULL and fills `err` on failure. */
struct tq_work *tq_work_load(struct tq_store *store, struct tq_error *err);

/* Accepts NULL. */
void tq_work_destroy(struct tq_work *work);

/* Each is NULL if there is none. */
struct tq_begun_job *tq_work_job(const struct tq_work *work, uint64_t job);
struct tq_underway *tq_work_attempt(const struct tq_work *work, uint64_t attempt);
struct tq_underway *tq_work_instance(const struct tq_work *work, uint64_t job, uint32_t task,
                                     uint32_t instance);

/* The job's submission, read; valid until tq_work_forget_submission or tq_work_remove_job. Returns
 * NULL and fills `err` on failure. */
const struct tq_live_job *tq_work_submission(struct tq_server *server, uint64_t job,
                                             struct tq_error *err);
void tq_work_forget_submission(struct tq_work *work, uint64_t job);

uint64_t tq_work_new_attempt_id(struct tq_work *work);

/* Takes over `record` and `orders`. NULL without memory. */
struct tq_underway *tq_work_add(struct tq_work *work, json_t *record, json_t *orders);
void tq_work_remove(struct tq_work *work, struct tq_underway *attempt);
void tq_work_remove_job(struct tq_work *work, uint64_t job);

/* After a deployment: the core numbers what prepares or releases a node by that node. */
void tq_work_renumber_duties(struct tq_server *server);

/* Adds to the number of the user's unfinished jobs, and returns that; or -1 without memory. */
int64_t tq_work_count_jobs(struct tq_work *work, uid_t uid, int64_t more);

size_t tq_work_attempt_count(const struct tq_work *work);

/* The visitor adds and removes none. */
void tq_work_visit(const struct tq_work *work, void (*visit)(void *, struct tq_underway *),
                   void *self);

/* Visits what each holds on each of its nodes. A run's `node` is not set. */
typedef void tq_holding_visitor(void *self, uint64_t job, uint64_t attempt, const char *node_name,
                                const struct tq_run *run);
void tq_work_visit_holdings(const struct tq_server *server, tq_holding_visitor *visit, void *self);

#endif
