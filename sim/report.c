#include "sim/report.h"

/* Returns -1 from the function that uses it, if an observer does. */
#define TELL_OBSERVERS(world, function, ...)                                                       \
    for (size_t i = 0; i < (world)->replay->observer_count; i++) {                                 \
        const struct tq_observer *observer = &(world)->replay->observers[i];                       \
        if (observer->function &&                                                                  \
            observer->function(observer->self, __VA_ARGS__, (world)->err) != 0)                    \
            return -1;                                                                             \
    }

int tq_report_attempt(const struct tq_world *world, const struct tq_attempt *attempt)
{
    TELL_OBSERVERS(world, attempt_ended, attempt)
    return world->checker ? tq_checker_attempt(world->checker, attempt, world->err) : 0;
}

int tq_report_instant(const struct tq_world *world)
{
    TELL_OBSERVERS(world, instant_ended, &world->now)
    return 0;
}

int tq_report_job_end(const struct tq_world *world, const struct tq_job_end *job)
{
    TELL_OBSERVERS(world, job_ended, job)
    return world->checker ? tq_checker_job_end(world->checker, job, world->err) : 0;
}

int tq_report_node(const struct tq_world *world, const struct tq_node_change *change)
{
    TELL_OBSERVERS(world, node_changed, change)
    return 0;
}

int tq_report_suspension(const struct tq_world *world, const struct tq_attempt *attempt,
                         bool is_suspended)
{
    TELL_OBSERVERS(world, suspension_changed, attempt, world->now.time_ms, is_suspended)
    return 0;
}
