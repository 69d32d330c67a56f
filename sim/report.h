/* Tells the observers, of which the checker is the last. */
#ifndef TQ_SIM_REPORT_H
#define TQ_SIM_REPORT_H

#include "sim/checker.h"

/* For each function, the observers that have it, and then a zeroed one. */
struct tq_hearers {
    struct tq_observer *attempt_ended, *instant_ended, *job_ended, *node_changed,
        *suspension_changed;
};

/* `checker` may be NULL. False without memory; call tq_hearers_free all the same. */
bool tq_hearers_init(struct tq_hearers *hearers, const struct tq_replay *replay,
                     struct tq_checker *checker);
void tq_hearers_free(struct tq_hearers *hearers);

struct tq_world;

/* Each returns 0, or -1 with the world's error filled. */
int tq_report_attempt(const struct tq_world *world, const struct tq_attempt *attempt);
int tq_report_instant(const struct tq_world *world);
int tq_report_job_end(const struct tq_world *world, const struct tq_job_end *job);
int tq_report_node(const struct tq_world *world, const struct tq_node_change *change);
int tq_report_suspension(const struct tq_world *world, const struct tq_attempt *attempt,
                         bool is_suspended);

#endif
