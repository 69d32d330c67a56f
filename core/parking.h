/* Three lanes of the queue that no policy sees. Their jobs keep their places in its order. Parked
 * ones could not run on the nodes that are open. Sidelined ones can use only certain nodes, being
 * suspended or at their maximum of nodes, and core/turns.c serves them. Dormant ones are suspended,
 * and nothing has left their nodes since their cores were found in use. */
#ifndef TQ_CORE_PARKING_H
#define TQ_CORE_PARKING_H

#include "core/life.h"

/* Moves a job that has just entered the queue to the lane where it belongs. */
void tq_parking_receive(struct tq_life *life, struct tq_job *job);

/* Sidelines a suspended record, if it is dormant. */
void tq_parking_rouse(struct tq_life *life, struct tq_job *job);

/* Parks and unparks, for the nodes that have closed and opened since the last call. */
void tq_parking_update(struct tq_life *life);

#endif
