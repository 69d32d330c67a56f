/* The surveyor's own processes. */
#ifndef TQ_LIVE_SURVEY_CHILD_H
#define TQ_LIVE_SURVEY_CHILD_H

#include <sys/types.h>

#include "live/wire.h"

/* As fork, but the child has only the standard streams and these two, of which either may be -1.
 * It dies with its parent, and leaves by _exit. SQLite allows no open store across a fork. */
pid_t tq_survey_fork(int kept_fd, int other_kept_fd);

/* Gives this process that niceness, in a session of its own. */
void tq_survey_be_nice(int niceness);

/* This process gets the lowest priority, and is killed once it has computed for far too long. */
void tq_survey_step_back(void);

/* Answers a call by its `status`, and closes it. Takes over `reply`. */
void tq_survey_answer(int call_fd, int status, json_t *reply, const struct tq_refusal *refusal);

#endif
