#include "live/forecast.h"

#include <stdlib.h>
#include <time.h>

#include "live/forecast_world.h"
#include "live/system.h"

/* Reading the clock costs as much as a cheap round. */
#define ROUNDS_PER_READING 16

static int step(struct tq_forecast_world *world, struct tq_event event)
{
    struct tq_decisions decisions;
    event.time_ms = world->now_ms;
    /* A node that was booting need not be elastic on another site. */
    if (tq_sched_step(world->sched, &event, &decisions, world->err) != 0)
        return event.kind == TQ_EVENT_NODE_BOOTED && world->err->kind == TQ_ERROR_INPUT ? 0 : -1;
    if (event.kind == TQ_EVENT_PASS)
        world->wake_ms = decisions.wake_ms;
    if (decisions.count > 0)
        tq_impasse_expect(&world->impasse, world->now_ms);
    for (size_t i = 0; i < decisions.count; i++)
        if (!tq_forecast_carry_out(world, &decisions.items[i]))
            return tq_out_of_memory(world->err);
    return 0;
}

static int64_t next_boot_ms(const struct tq_forecast_world *world)
{
    return world->boots.count > 0 ? world->boots.items[0].key.major : TQ_NEVER_MS;
}

static int play_round(struct tq_forecast_world *world)
{
    while (tq_attempts_next_end_ms(&world->attempts) == world->now_ms) {
        struct tq_event end;
        if (!tq_forecast_take_end(world, &end))
            return tq_out_of_memory(world->err);
        tq_impasse_expect(&world->impasse, world->now_ms);
        if (step(world, end) != 0)
            return -1;
    }
    while (next_boot_ms(world) == world->now_ms) {
        uint32_t node = (uint32_t)tq_heap_pop(&world->boots);
        if (step(world, (struct tq_event){ .kind = TQ_EVENT_NODE_BOOTED, .node = node }) != 0)
            return -1;
    }
    return step(world, (struct tq_event){ .kind = TQ_EVENT_PASS });
}

/* Standing reservations, periods and filters would wake the core for ever. Once nothing is to end,
 * it is woken only until they have all come round. */
static int64_t next_round_ms(const struct tq_forecast_world *world)
{
    int64_t due_ms = tq_min(tq_attempts_next_end_ms(&world->attempts), next_boot_ms(world));
    if (due_ms > TQ_LAST_TIME_MS && world->wake_ms > world->impasse.expects_ms + TQ_QUIET_MS)
        return TQ_NEVER_MS;
    return tq_min(due_ms, world->wake_ms);
}

static int64_t cpu_ms(void)
{
    return tq_read_clock_ms(CLOCK_THREAD_CPUTIME_ID);
}

static bool is_content_with_start(const struct tq_forecast_world *world)
{
    const struct tq_forecast_query *query = world->query;
    const struct tq_job_forecast *job = query->cpu_after_start_ms && query->subject_count
                                            ? tq_forecast_of(world->forecast, query->subjects->job)
                                            : NULL;
    return job && job->start_ms != TQ_NO_TIME;
}

/* Brings `last_ms` forward once only an end is left to find. */
static bool is_out_of_time(const struct tq_forecast_world *world, int64_t *last_ms)
{
    int64_t now_ms = cpu_ms();
    if (is_content_with_start(world))
        *last_ms = tq_min(*last_ms, now_ms + world->query->cpu_after_start_ms);
    return now_ms > *last_ms;
}

static int play(struct tq_forecast_world *world)
{
    struct tq_forecast *forecast = world->forecast;
    int64_t most_ms = world->query->most_cpu_ms ? world->query->most_cpu_ms : TQ_FORECAST_CPU_MS;
    int64_t last_ms = cpu_ms() + most_ms;
    tq_impasse_expect(&world->impasse, world->now_ms);
    for (size_t round = 1; world->awaited_count > 0; round++) {
        if (world->now_ms > TQ_LAST_TIME_MS) {
            forecast->has_endless = world->attempts.ends.all.count > 0;
            return 0;
        }
        if (round % ROUNDS_PER_READING == 0 && is_out_of_time(world, &last_ms)) {
            forecast->is_cut_short = true;
            return 0;
        }
        if (play_round(world) != 0)
            return -1;
        forecast->reached_ms = world->now_ms;
        world->now_ms = next_round_ms(world);
    }
    return 0;
}

int tq_forecast_run(const struct tq_site *site, const struct tq_policy *policy,
                    const struct tq_state *state, const struct tq_forecast_query *query,
                    struct tq_forecast *forecast, struct tq_error *err)
{
    *forecast = (struct tq_forecast){ 0 };
    struct tq_forecast_world world = {
        .site = site, .query = query, .forecast = forecast, .err = err
    };
    int status = tq_forecast_begin(&world, policy, state) == 0 ? play(&world) : -1;
    tq_sched_destroy(world.sched);
    tq_attempts_free(&world.attempts);
    tq_table_free(&world.saved_ms);
    free(world.boots.items);
    free(world.rows);
    return status;
}

struct tq_job_forecast *tq_forecast_of(const struct tq_forecast *forecast, uint64_t job)
{
    size_t found = tq_table_get(&forecast->by_id, job);
    return found ? &forecast->jobs[found - 1] : NULL;
}

void tq_forecast_free(struct tq_forecast *forecast)
{
    free(forecast->jobs);
    tq_table_free(&forecast->by_id);
}
