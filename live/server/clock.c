/* The core's time is the steady clock plus an offset, which follows the system's clock. Where that
 * would take it back, it goes on at half speed until the system's has caught up. */
#include "live/server/clock.h"

#include <stdlib.h>
#include <time.h>

#include "core/base/units.h"
#include "live/server/turn.h"
#include "live/system.h"

#define WATCH_INTERVAL_MS 1000
#define NOISE_MS 20        /* between two readings of the offset */
#define LEAST_STEP_MS 1500 /* less is followed in silence */

struct tq_clock {
    uv_timer_t watch;
    struct tq_server *server;
    int64_t offset_ms, skipped_ms;
    int64_t floor_ms, floor_steady_ms; /* what it read when the offset last changed, and when */
    int64_t untold_lead_ms;            /* of the stored time over the system's, at the start */
    bool is_ahead;                     /* and the operator has been told */
};

static int64_t system_offset_ms(void)
{
    for (;;) {
        int64_t steady_ms = tq_read_clock_ms(CLOCK_MONOTONIC);
        int64_t system_ms = tq_read_clock_ms(CLOCK_REALTIME);
        if (tq_read_clock_ms(CLOCK_MONOTONIC) - steady_ms <= 1)
            return system_ms - steady_ms;
    }
}

static int64_t slowed_ms(const struct tq_clock *clock, int64_t steady_ms)
{
    return clock->floor_ms + (steady_ms - clock->floor_steady_ms) / 2;
}

static int64_t time_at(const struct tq_clock *clock, int64_t steady_ms)
{
    return tq_min(tq_max(steady_ms + clock->offset_ms, slowed_ms(clock, steady_ms)),
                  TQ_LAST_TIME_MS);
}

static int64_t lead_ms(const struct tq_clock *clock, int64_t steady_ms)
{
    return time_at(clock, steady_ms) - (steady_ms + clock->offset_ms);
}

static long long seconds(int64_t duration_ms)
{
    return (llabs(duration_ms) + TQ_SECOND_MS / 2) / TQ_SECOND_MS;
}

static void tell_of_lead(struct tq_clock *clock, int64_t ahead_ms)
{
    clock->is_ahead = true;
    tq_server_notice(clock->server,
                     "the server's time is %lld s ahead of the system's clock; it never goes back, "
                     "so it runs at half speed for the next %lld s",
                     seconds(ahead_ms), seconds(2 * ahead_ms));
}

static void follow(struct tq_clock *clock, int64_t step_ms)
{
    int64_t steady_ms = tq_read_clock_ms(CLOCK_MONOTONIC);
    clock->floor_ms = time_at(clock, steady_ms);
    clock->floor_steady_ms = steady_ms;
    clock->offset_ms += step_ms;
    if (llabs(step_ms) < LEAST_STEP_MS)
        return;
    int64_t skipped_ms = time_at(clock, steady_ms) - clock->floor_ms;
    if (skipped_ms > 0) {
        clock->skipped_ms += skipped_ms;
        tq_engine_skip_time(clock->server->engine, skipped_ms);
        tq_turn_ask_for_pass(clock->server);
    }
    tq_server_notice(clock->server, "the system's clock stepped %s by %lld s",
                     step_ms < 0 ? "back" : "forward", seconds(step_ms));
    if (lead_ms(clock, steady_ms) > 0)
        tell_of_lead(clock, lead_ms(clock, steady_ms));
}

static void on_watch(uv_timer_t *timer)
{
    struct tq_clock *clock = timer->data;
    if (clock->untold_lead_ms >= LEAST_STEP_MS)
        tell_of_lead(clock, clock->untold_lead_ms);
    clock->untold_lead_ms = 0;
    int64_t step_ms = system_offset_ms() - clock->offset_ms;
    /* While nothing can be stored, running jobs could not be spared the step. */
    if (llabs(step_ms) > NOISE_MS && !tq_turn_stall(clock->server))
        follow(clock, step_ms);
    if (clock->is_ahead && lead_ms(clock, tq_read_clock_ms(CLOCK_MONOTONIC)) <= 0) {
        clock->is_ahead = false;
        tq_server_notice(clock->server, "the server's time agrees with the system's clock again");
    }
}

struct tq_clock *tq_clock_open(struct tq_server *server)
{
    struct tq_clock *clock = calloc(1, sizeof *clock);
    if (!clock)
        return NULL;
    clock->server = server;
    clock->offset_ms = system_offset_ms();
    clock->floor_steady_ms = tq_read_clock_ms(CLOCK_MONOTONIC);
    clock->floor_ms = tq_engine_time_ms(server->engine);
    clock->untold_lead_ms = lead_ms(clock, clock->floor_steady_ms);
    uv_timer_init(server->loop, &clock->watch);
    clock->watch.data = clock;
    uv_timer_start(&clock->watch, on_watch, 0, WATCH_INTERVAL_MS);
    return clock;
}

static void on_closed(uv_handle_t *handle)
{
    free(handle->data);
}

void tq_clock_close(struct tq_clock *clock)
{
    if (clock)
        uv_close((uv_handle_t *)&clock->watch, on_closed);
}

int64_t tq_clock_read_ms(struct tq_server *server)
{
    struct tq_clock *clock = server->clock;
    /* Following a step replaces the core, which the caller may be using. */
    if (llabs(system_offset_ms() - clock->offset_ms) >= LEAST_STEP_MS)
        uv_timer_start(&clock->watch, on_watch, 0, WATCH_INTERVAL_MS);
    return time_at(clock, tq_read_clock_ms(CLOCK_MONOTONIC));
}

int64_t tq_clock_skipped_ms(const struct tq_server *server)
{
    return server->clock->skipped_ms;
}

int64_t tq_clock_until_ms(struct tq_server *server, int64_t time_ms)
{
    const struct tq_clock *clock = server->clock;
    int64_t steady_ms = tq_read_clock_ms(CLOCK_MONOTONIC);
    time_ms = tq_min(time_ms, TQ_LAST_TIME_MS + TQ_UNLIMITED_MS);
    return tq_max(0, tq_min(time_ms - (steady_ms + clock->offset_ms),
                            2 * (time_ms - slowed_ms(clock, steady_ms))));
}
