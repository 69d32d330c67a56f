#include "sim/report.h"

#include <stdlib.h>

#include "sim/world.h"

static int check_attempt(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    return tq_checker_attempt(self, attempt, err);
}

static int check_job_end(void *self, const struct tq_job_end *job, struct tq_error *err)
{
    return tq_checker_job_end(self, job, err);
}

/* `ends` has where each list goes on. */
static void add_observer(struct tq_hearers *ends, const struct tq_observer *observer)
{
    if (observer->attempt_ended)
        *ends->attempt_ended++ = *observer;
    if (observer->instant_ended)
        *ends->instant_ended++ = *observer;
    if (observer->job_ended)
        *ends->job_ended++ = *observer;
    if (observer->node_changed)
        *ends->node_changed++ = *observer;
    if (observer->suspension_changed)
        *ends->suspension_changed++ = *observer;
}

bool tq_hearers_init(struct tq_hearers *hearers, const struct tq_replay *replay,
                     struct tq_checker *checker)
{
    size_t room = replay->observer_count + 2;
    struct tq_observer *all = calloc(5 * room, sizeof *all);
    if (!all)
        return false;
    *hearers =
        (struct tq_hearers){ all, all + room, all + 2 * room, all + 3 * room, all + 4 * room };
    struct tq_hearers ends = *hearers;
    for (size_t i = 0; i < replay->observer_count; i++)
        add_observer(&ends, &replay->observers[i]);
    if (checker)
        add_observer(&ends, &(struct tq_observer){ .self = checker,
                                                   .attempt_ended = check_attempt,
                                                   .job_ended = check_job_end });
    return true;
}

void tq_hearers_free(struct tq_hearers *hearers)
{
    free(hearers->attempt_ended);
}

/* Returns -1 from the function that uses it, if an observer does. */
#define TELL(world, function, ...)                                                                 \
    for (const struct tq_observer *next = (world)->hearers.function; next->function; next++)       \
        if (next->function(next->self, __VA_ARGS__, (world)->err) != 0)                            \
    return -1

int tq_report_attempt(const struct tq_world *world, const struct tq_attempt *attempt)
{
    TELL(world, attempt_ended, attempt);
    return 0;
}

int tq_report_instant(const struct tq_world *world)
{
    TELL(world, instant_ended, &world->now);
    return 0;
}

int tq_report_job_end(const struct tq_world *world, const struct tq_job_end *job)
{
    TELL(world, job_ended, job);
    return 0;
}

int tq_report_node(const struct tq_world *world, const struct tq_node_change *change)
{
    TELL(world, node_changed, change);
    return 0;
}

int tq_report_suspension(const struct tq_world *world, const struct tq_attempt *attempt,
                         bool is_suspended)
{
    TELL(world, suspension_changed, attempt, world->now.time_ms, is_suspended);
    return 0;
}
