/* Tells the observers and the checker. Each returns 0, or -1 with the world's error filled. */
#ifndef TQ_SIM_REPORT_H
#define TQ_SIM_REPORT_H

#include "sim/world.h"

int tq_report_attempt(const struct tq_world *world, const struct tq_attempt *attempt);
int tq_report_instant(const struct tq_world *world);
int tq_report_job_end(const struct tq_world *world, const struct tq_job_end *job);
int tq_report_node(const struct tq_world *world, const struct tq_node_change *change);
int tq_report_suspension(const struct tq_world *world, const struct tq_attempt *attempt,
                         bool is_suspended);

#endif
