/* All that a forecast knows as it goes. Only its own files share it. */
#ifndef TQ_LIVE_FORECAST_WORLD_H
#define TQ_LIVE_FORECAST_WORLD_H

#include "live/forecast.h"
#include "sim/attempts.h"
#include "sim/impasse.h"

struct tq_forecast_row {
    const struct tq_job_spec *spec; /* NULL for a plain job */
    bool is_awaited;                /* it is asked about, and has yet to end */
};

/* Jobs go by their places in `forecast->jobs`, which are an attempt's `row`. */
struct tq_forecast_world {
    const struct tq_site *site;
    const struct tq_forecast_query *query;
    struct tq_forecast *forecast;
    struct tq_error *err;
    struct tq_sched *sched;
    struct tq_forecast_row *rows;
    size_t awaited_count;
    struct tq_attempts attempts;
    struct tq_table saved_ms; /* by checkpoints, under a slot's key */
    struct tq_heap boots;
    struct tq_impasse impasse;
    int64_t now_ms, wake_ms;
};

/* Restores the core, and takes up what is under way. Returns 0, or -1 with the error filled. */
int tq_forecast_begin(struct tq_forecast_world *world, const struct tq_policy *policy,
                      const struct tq_state *state);

/* Carries out the start of an attempt that has run `since_ms`, which may be TQ_NO_TIME. False
 * without memory. */
bool tq_forecast_start(struct tq_forecast_world *world, size_t row,
                       const struct tq_decision *decision, int64_t since_ms);

/* Carries out one decision. False without memory. */
bool tq_forecast_carry_out(struct tq_forecast_world *world, const struct tq_decision *decision);

/* Ends the attempt that ends first, and fills in the event that says so. False without memory. */
bool tq_forecast_take_end(struct tq_forecast_world *world, struct tq_event *end);

/* Whether what happens to so many instances from `instance` on is news of the job's subject. */
static inline bool tq_forecast_concerns(const struct tq_forecast_world *world, size_t row,
                                        uint32_t task, uint32_t instance, uint32_t count)
{
    const struct tq_forecast_subject *subject = &world->forecast->jobs[row].subject;
    const struct tq_job_spec *spec = world->rows[row].spec;
    if (subject->is_one_instance)
        return subject->task == task && subject->instance - instance < count;
    return !spec || spec->tasks[task].role == TQ_TASK_ORDINARY;
}

#endif
