/* All that can happen beyond a plain job's start and end: structure, holds, preemption, filters and
 * nodes that change. A core has this only once it needs it. For core/ alone. Whatever takes a life
 * halts its view without memory. */
#ifndef TQ_CORE_LIFE_H
#define TQ_CORE_LIFE_H

#include "core/autoscale.h"
#include "core/availability.h"
#include "core/canvass.h"
#include "core/core.h"
#include "core/dues.h"
#include "core/outlook.h"
#include "core/pools.h"
#include "core/tenants.h"
#include "core/victims.h"

/* An instance's record that the policy has just started. */
struct tq_unsettled {
    struct tq_job *job; /* NULL if that was undone */
    enum tq_reason reason;
};

struct tq_life {
    struct tq_sched *sched;
    struct tq_view *view;
    struct tq_locations locations;
    bool has_filter, has_activation_filter;

    struct tq_tree flows;                  /* by id */
    struct tq_tree dirty, keepers, timers; /* flows */
    struct tq_tree waits;                  /* by the id of the job that is waited for */
    struct tq_tree due;                    /* instances, in the queue's order */
    int64_t serial;
    TQ_ARRAY(struct tq_task *) concluded; /* those whose dependents have yet to hear of it */
    TQ_ARRAY(struct tq_unsettled) unsettled;

    /* Lanes of the queue that no policy sees: see core/parking.h. */
    struct tq_queue parked, sidelined, dormant;
    TQ_ARRAY(struct tq_job *) picked; /* scratch, as is the next */
    tq_runs runs;

    /* Of this pass: */
    bool has_news;     /* something has come to wait, which has not had its turn */
    bool has_hopeless; /* a job could not start even by preempting */
    bool is_blocked;   /* by a filter */
    int64_t wake_ms;
    TQ_ARRAY(struct tq_job *) promoted;

    struct tq_availability nodes;
    struct tq_autoscale autoscale;
    struct tq_tenants *tenants; /* for each node; NULL with no rules of preemption */
    struct tq_victims victims;
    struct tq_pools pools;
    struct tq_canvass canvass;
    struct tq_dues dues;
    struct tq_filtering filtering;

    TQ_ARRAY(char *) messages; /* of this step's decisions */
    TQ_ARRAY(char) expression; /* scratch */
};

/* Whether a core needs it from the outset. */
bool tq_life_is_needed(const struct tq_site *site, const struct tq_rules *rules);

/* Gives the core one, if it has none. False without memory. */
bool tq_life_begin(struct tq_sched *sched);

/* Accepts NULL. Call it while the core's shapes are still there. */
void tq_life_destroy(struct tq_life *life);

/* Call first in each step. */
void tq_life_forget_messages(struct tq_life *life);

/* A copy that lasts until then; NULL for NULL or "". */
const char *tq_life_keep_message(struct tq_life *life, const char *message);

static inline void tq_life_wake_by(struct tq_life *life, int64_t time_ms)
{
    if (time_ms > life->view->now_ms && time_ms <= TQ_LAST_TIME_MS)
        life->wake_ms = tq_min(life->wake_ms, time_ms);
}

/* Whether a record waits where the policy can see it. */
static inline bool tq_life_is_in_line(const struct tq_life *life, const struct tq_job *job)
{
    return tq_job_is_queued(job) && job->lane != &life->parked && job->lane != &life->sidelined &&
           job->lane != &life->dormant;
}

/* The view calls this whenever a record takes its nodes or gives them up. */
void tq_life_count(struct tq_life *life, struct tq_job *job, enum tq_direction direction);

/* Tell the policy that a record is about to leave, unless it never saw it; and that one holds
 * nodes. */
void tq_life_tell_leaving(struct tq_life *life, struct tq_job *job);
void tq_life_tell_seated(struct tq_life *life, struct tq_job *job);

/* Before the job takes the runs. False if the policy would rather be told once it is seated. */
bool tq_life_tell_seating(struct tq_life *life, const struct tq_job *job, const tq_runs *runs,
                          int64_t start_ms);

/* A record that is in no queue takes its `runs` from its `start_ms` on, or gives them up. */
void tq_seat(struct tq_life *life, struct tq_job *job);
void tq_unseat(struct tq_life *life, struct tq_job *job);

/* Takes a waiting record out of the queue. */
void tq_unqueue(struct tq_life *life, struct tq_job *job);

/* A record of the same job as `like`, with a copy of those runs, starting now, and not seated. */
struct tq_job *tq_life_add_beside(struct tq_life *life, const struct tq_job *like,
                                  const struct tq_run *runs, size_t run_count);

/* Forgets an unlisted record that neither waits nor is seated. */
void tq_life_discard(struct tq_life *life, struct tq_job *job);

#endif
