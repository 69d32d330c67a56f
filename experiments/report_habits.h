/* The observer that notes how long each job waited, and what each user asked for and used. It
 * needs 16 bytes a job. */
#ifndef TQ_EXPERIMENTS_REPORT_HABITS_H
#define TQ_EXPERIMENTS_REPORT_HABITS_H

#include "core/base/table.h"
#include "sim/sim.h"

/* Sums over the instances for which both are known. */
struct tq_asked_and_used {
    size_t count;
    double asked, used;
};

struct tq_habit {
    tq_text user;
    size_t instances; /* that started */
    double core_ms;
    struct tq_asked_and_used time_ms, memory_mib;
};

struct tq_habits {
    struct tq_habit all;
    TQ_ARRAY(struct tq_habit) users; /* once it is finished, by falling core time */
    double lost_core_ms;

    const struct tq_trace *trace;
    int64_t from_ms;
    struct tq_first_times *first_times; /* by row */
    struct tq_table by_user;            /* to an index into `users`, plus one */
};

/* Borrows `trace`. Jobs submitted before `from_ms` do not count. False without memory; call
 * tq_habits_free all the same. */
bool tq_habits_init(struct tq_habits *habits, const struct tq_trace *trace, int64_t from_ms);
void tq_habits_free(struct tq_habits *habits);

struct tq_observer tq_habits_observer(struct tq_habits *habits);

/* Call once, after the whole replay. */
void tq_habits_finish(struct tq_habits *habits);

/* From when the job was eligible until it first started; TQ_NO_TIME if it never did. */
int64_t tq_habits_wait_ms(const struct tq_habits *habits, size_t row);

#endif
