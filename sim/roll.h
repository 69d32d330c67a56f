/* The checker's roll of unfinished jobs: who waits, in which order, and who runs until when. */
#ifndef TQ_SIM_ROLL_H
#define TQ_SIM_ROLL_H

#include "core/base/tree.h"
#include "sim/rulebook.h"

struct tq_rolled {
    struct tq_link link; /* in `queue` or `running`; in neither while its route is open */
    struct tq_credentials given;
    int64_t given_limit_ms;
    struct tq_ticket ticket;
    /* The queue that routed it, while the roll cannot tell where to. `ticket` then has only a row.
     */
    const struct tq_queue_rules *open_route;
    enum tq_answer is_welcome; /* or else is to be rejected */
    bool may_be_kept_out;      /* of the queue, by a limit on waiting jobs */
    struct tq_run *runs;       /* NULL while it waits */
    size_t run_count;
    int64_t start_ms;
};

struct tq_roll {
    struct tq_rulebook book;
    struct tq_rolled **by_row; /* NULL before a job's submission and after its end */
    struct tq_tree queue;
    struct tq_tree running; /* by expected end */
    size_t open_routes;
    int64_t now_ms;
};

/* Those that return a bool and do not ask a question give false without memory. */

/* The roll must not move. Call tq_roll_free even if this fails. */
bool tq_roll_init(struct tq_roll *roll, const struct tq_trace *trace,
                  const struct tq_config *config);
void tq_roll_free(struct tq_roll *roll);

/* Borrows the submission's names until the job is removed. */
bool tq_roll_submit(struct tq_roll *roll, size_t row, const struct tq_submission *submission);

/* Puts the job in that queue, if it is on its open route. */
bool tq_roll_close_route(struct tq_roll *roll, struct tq_rolled *job, const char *queue);

/* The ledger must have taken the runs. */
bool tq_roll_start(struct tq_roll *roll, struct tq_rolled *job, const struct tq_decision *start);

/* Frees the job, and its nodes if it runs. */
void tq_roll_remove(struct tq_roll *roll, struct tq_rolled *job);

/* Jobs that have outlived their predicted time are expected at their limit from now on. */
void tq_roll_drop_outlived_predictions(struct tq_roll *roll);

/* The first waiting job that no limit holds. NULL if there is none, or the roll cannot tell. */
const struct tq_rolled *tq_roll_first(const struct tq_roll *roll);

/* Whether a job that no limit holds is known to be ahead of it. */
bool tq_roll_is_behind_another(const struct tq_roll *roll, const struct tq_rolled *job);

/* These two are for a job whose slots the ledger can count. */
bool tq_roll_fits_now(struct tq_roll *roll, const struct tq_rolled *job);

/* When the job could be placed, if every running job lasted to its expected end or, past its limit,
 * a moment more. TQ_NEVER_MS if a reservation may come in its way. */
int64_t tq_roll_earliest_start_ms(struct tq_roll *roll, const struct tq_rolled *job);

#endif
