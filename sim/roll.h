/* The checker's roll of unfinished jobs: who waits, who runs until when, and what they add up to.
 */
#ifndef TQ_SIM_ROLL_H
#define TQ_SIM_ROLL_H

#include "sim/check_records.h"
#include "sim/rulebook.h"
#include "workloads/structure.h"

/* The checks return NULL, or a constant text that says what is wrong, or else this. */
extern const char tq_check_no_memory[];

/* What stays known of a job after its end. */
struct tq_legacy {
    struct tq_milestones progress;
    int64_t first_start_ms;
    bool is_reported;
};

/* The cores of the attempts that are neither stopped nor suspended. */
struct tq_pool_use {
    int64_t asked_millicores, held_millicores;
};

/* Whom a breach is laid to. */
struct tq_culprit {
    size_t row;        /* SIZE_MAX for a node */
    uint32_t task;     /* or TQ_WHOLE_JOB */
    uint32_t instance; /* or the node */
};

struct tq_roll {
    const struct tq_trace *trace;
    const struct tq_config *config;
    bool is_plain, has_filters, has_activation_filters;
    struct tq_rulebook book;
    struct tq_links *links;        /* these two are NULL where the replay is plain */
    struct tq_legacy *fates;       /* by row */
    struct tq_rolled_job **by_row; /* NULL before a job's submission and after its end */
    struct tq_names names;         /* of altered jobs' credentials */
    int64_t now_ms;
    struct tq_culprit culprit;
    uint64_t serial, regroupings;
    uint64_t round; /* changes before the decisions of each step, and after those of a pass */

    struct tq_tree queue;   /* those that are ready, and not open */
    struct tq_tree running; /* by expected end */
    int64_t unplaced;       /* instances that may be in the queue, nobody knows where */
    int64_t uncounted;      /* jobs that may count under any limit on submitted jobs */
    int64_t suspended;
    int64_t *licences_held;    /* in the order of the rules */
    struct tq_pool_use *pools; /* likewise */
    TQ_ARRAY(size_t) touched;  /* the rows to review after the next pass */

    /* An instance may hold nodes that no decision has announced while it waits for an attempt that
     * is stopped, or that prepares or releases a node; and until the pass after that. */
    int64_t awaited;
    bool has_awaited, has_regrouped_meanwhile;

    /* A calm lasts while nothing happens but preemption. */
    uint64_t calm, taking;
    int64_t tasks_in_calm; /* that took or were taken from */
};

/* Those that return a bool and do not ask a question give false without memory. */

/* The roll must not move. Call tq_roll_free even if this fails. */
bool tq_roll_init(struct tq_roll *roll, const struct tq_trace *trace,
                  const struct tq_config *config);
void tq_roll_free(struct tq_roll *roll);

static inline bool tq_roll_may_have_unseen(const struct tq_roll *roll)
{
    return roll->has_awaited || roll->has_activation_filters;
}

static inline void tq_roll_end_calm(struct tq_roll *roll)
{
    roll->calm++;
    roll->tasks_in_calm = 0;
}

static inline struct tq_rolled *tq_rolled_of(const struct tq_link *link)
{
    return TQ_OWNER(link, struct tq_rolled, link);
}

/* Lays a breach to the instance, and returns `fault`. */
const char *tq_roll_blame(struct tq_roll *roll, const struct tq_rolled *rolled, const char *fault);

/* Whatever changes an instance lifts it first, out of every tree and sum, and places it after. */
void tq_roll_lift(struct tq_roll *roll, struct tq_rolled *rolled);
void tq_roll_place(struct tq_roll *roll, struct tq_rolled *rolled);

/* One that waits and is lifted, with a blank ticket. NULL without memory. */
struct tq_rolled *tq_roll_add(struct tq_rolled_task *task, uint32_t instance, uint32_t span);

/* Frees one that is lifted. */
void tq_roll_forget(struct tq_rolled *rolled);

/* The one that has or stands for that instance, or NULL. */
struct tq_rolled *tq_roll_find(const struct tq_rolled_task *task, uint32_t instance);

/* Splits a stretch, and returns the one for just so many instances of it. NULL without memory. */
struct tq_rolled *tq_roll_single_out(struct tq_roll *roll, struct tq_rolled *stretch,
                                     uint32_t instance, uint32_t span);

bool tq_roll_touch(struct tq_roll *roll, struct tq_rolled_job *job);

/* Frees a job that holds no nodes. */
void tq_roll_remove(struct tq_roll *roll, struct tq_rolled_job *job);

/* Whether the task could have its licences, beside those that are held or else alone. */
bool tq_roll_has_licences(const struct tq_roll *roll, const struct tq_rolled_task *task,
                          bool is_alone);

/* NULL if its queue has no pool. */
struct tq_pool_use *tq_roll_pool_use(const struct tq_roll *roll, const struct tq_ticket *ticket);

#endif
