/* The checker's own count of what the jobs under each limit hold. */
#ifndef TQ_SIM_TALLY_H
#define TQ_SIM_TALLY_H

#include "sim/ticket.h"

/* Start from zero, but for `jobs_overrun`. */
struct tq_tallies {
    bool jobs_overrun;
    struct tq_names keys; /* numbered as `all` is */
    TQ_ARRAY(struct tq_tally) all;
};

void tq_tallies_free(struct tq_tallies *tallies);

/* Fills the ticket's `tallies` anew. False without memory. */
bool tq_tallies_find(struct tq_tallies *tallies, const struct tq_rules *rules,
                     struct tq_ticket *ticket);

/* `jobs` is 1 to add the job, or -1 to take it away. */
void tq_tallies_count_waiting(struct tq_tallies *tallies, const struct tq_ticket *ticket, int jobs);
void tq_tallies_count_submitted(struct tq_tallies *tallies, const struct tq_ticket *ticket,
                                int jobs);
void tq_tallies_count_running(struct tq_tallies *tallies, const struct tq_ticket *ticket,
                              int64_t start_ms, int jobs);

enum tq_tally_test {
    TQ_WITHIN_HARD_ALONE,
    TQ_WITHIN_HARD, /* beside the running jobs */
    TQ_WITHIN_SOFT,
    TQ_WITHIN_WAITING, /* counting those kept out of the queue too */
    TQ_WITHIN_SUBMITTED,
    TQ_WITHIN_HARD_BUT_TIME, /* leaving aside core time */
    TQ_WITHIN_ANY_WAITING,   /* however many wait */
};

/* Whether the job, which is not itself counted among those tested, passes all its limits. */
enum tq_answer tq_tallies_test(const struct tq_tallies *tallies, const struct tq_ticket *ticket,
                               enum tq_tally_test test, int64_t now_ms);

#endif
