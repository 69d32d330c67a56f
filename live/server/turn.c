#include "live/server/turn.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/units.h"
#include "live/server/calls.h"
#include "live/server/clock.h"
#include "live/server/decisions.h"
#include "live/server/recovery.h"
#include "live/server/upkeep.h"
#include "sim/huge_pages.h"

#define RETRY_MS 1000
/* A turn that is no later than this takes the time that the core asked for, as a replay would. A
 * job that exactly fills the gap between two reservations can start at no other. */
#define WAKE_SLACK_MS 250
/* A timer does not notice a step of the system's clock, nor the time that the machine sleeps. */
#define LONGEST_SLEEP_MS 5000

struct tq_turn {
    struct tq_server *server;
    uv_idle_t hurry; /* keeps the loop from waiting while a turn is open */
    uv_check_t closer;
    uv_timer_t alarm;
    int open_handles;
    bool is_open, needs_pass;
    int64_t now_ms, wake_ms;
    TQ_ARRAY(struct tq_deed) deeds;
    struct tq_calls calls;
    bool is_stalled, was_stalled;
    bool is_core_ahead; /* of the store, since a turn was taken back */
    char stall[sizeof(struct tq_error)];
    struct tq_huge_pages huge_pages;
};

static void keep_awake(uv_idle_t *handle)
{
    (void)handle;
}

int64_t tq_server_now_ms(struct tq_server *server)
{
    struct tq_turn *turn = server->turn;
    if (!turn->is_open) {
        turn->is_open = true;
        uv_idle_start(&turn->hurry, keep_awake);
        int64_t clock_ms = tq_clock_read_ms(server);
        bool is_wake = turn->now_ms < turn->wake_ms && turn->wake_ms < clock_ms &&
                       clock_ms - turn->wake_ms <= WAKE_SLACK_MS;
        turn->now_ms = tq_max(turn->now_ms, is_wake ? turn->wake_ms : clock_ms);
    }
    /* The engine's time may skip ahead within a turn, when the system's clock does. */
    return turn->now_ms = tq_max(turn->now_ms, tq_engine_time_ms(server->engine));
}

void tq_turn_ask_for_pass(struct tq_server *server)
{
    (void)tq_server_now_ms(server);
    server->turn->needs_pass = true;
}

const char *tq_turn_stall(const struct tq_server *server)
{
    return server->turn->is_stalled ? server->turn->stall : NULL;
}

bool tq_turn_had_memory(struct tq_server *server, bool had_memory)
{
    struct tq_error cause;
    if (!had_memory && tq_out_of_memory(&cause))
        tq_store_spoil(server->store, &cause);
    return had_memory;
}

void tq_turn_put_off(struct tq_server *server, struct tq_deed deed)
{
    (void)tq_server_now_ms(server);
    if (!tq_turn_had_memory(server, TQ_PUSH(server->turn->deeds, deed)))
        json_decref(deed.details);
}

int tq_turn_step(struct tq_server *server, struct tq_event *event, struct tq_decisions *out,
                 struct tq_error *err)
{
    if (server->turn->is_stalled)
        return tq_failure(err, "%.500s", server->turn->stall);
    uint64_t generation = tq_engine_generation(server->engine);
    event->time_ms = tq_server_now_ms(server);
    int status = tq_engine_step(server->engine, event, out, err);
    server->turn->needs_pass |= status == 0;
    if (generation != tq_engine_generation(server->engine))
        tq_take_up_deployment(server);
    const char *fault = tq_deployment_take_script_fault(tq_engine_deployment(server->engine));
    if (fault)
        tq_server_notice(server, "%s", fault);
    return status;
}

int tq_server_step(struct tq_server *server, struct tq_event *event, struct tq_error *err)
{
    struct tq_decisions decisions;
    if (tq_turn_step(server, event, &decisions, err) != 0)
        return -1;
    tq_take_up_decisions(server, &decisions);
    return 0;
}

static void make_pass(struct tq_turn *turn)
{
    struct tq_event pass = { .kind = TQ_EVENT_PASS };
    struct tq_decisions decisions;
    struct tq_error err;
    if (tq_turn_step(turn->server, &pass, &decisions, &err) != 0) {
        tq_store_spoil(turn->server->store, &err);
        return;
    }
    turn->wake_ms = decisions.wake_ms;
    tq_take_up_decisions(turn->server, &decisions);
}

static void do_deeds(struct tq_turn *turn, bool are_due)
{
    /* A deed may open the next turn, and leave deeds for that. */
    struct tq_deed *deeds = turn->deeds.items;
    size_t count = turn->deeds.count;
    turn->deeds.items = NULL;
    turn->deeds.count = turn->deeds.room = 0;
    for (size_t i = 0; i < count; i++) {
        if (are_due)
            deeds[i].act(turn->server, &deeds[i]);
        json_decref(deeds[i].details);
    }
    free(deeds);
}

static void take_back(struct tq_turn *turn)
{
    struct tq_error err;
    turn->is_core_ahead = tq_reopen_core(turn->server, &err) != 0;
    if (turn->is_core_ahead)
        fprintf(stderr, "twinq: cannot read the store again: %s\n", err.cause);
}

static void stall(struct tq_turn *turn, const struct tq_error *cause)
{
    snprintf(turn->stall, sizeof turn->stall, "the server cannot write to its store: %s",
             cause->cause);
    if (!turn->was_stalled)
        fprintf(stderr, "twinq: %s; running jobs go on, and all else waits\n", turn->stall);
    turn->is_stalled = turn->was_stalled = true;
    tq_upkeep_make_room(turn->server);
    take_back(turn);
}

static void on_alarm(uv_timer_t *timer)
{
    struct tq_turn *turn = timer->data;
    if (turn->is_core_ahead)
        take_back(turn);
    (void)tq_server_now_ms(turn->server);
    if (turn->is_stalled && !turn->is_core_ahead) {
        turn->is_stalled = false;
        tq_resume_work(turn->server);
    }
}

static void set_alarm(struct tq_turn *turn)
{
    if (turn->is_stalled && uv_is_active((uv_handle_t *)&turn->alarm))
        return;
    int64_t sleep_ms = turn->is_stalled ? RETRY_MS
                       : turn->wake_ms == TQ_NEVER_MS
                           ? LONGEST_SLEEP_MS
                           : tq_clock_until_ms(turn->server, turn->wake_ms);
    uv_update_time(turn->server->loop);
    uv_timer_start(&turn->alarm, on_alarm, (uint64_t)tq_min(sleep_ms, LONGEST_SLEEP_MS), 0);
}

static void end_turn(struct tq_turn *turn, bool is_last)
{
    struct tq_server *server = turn->server;
    struct tq_error err;
    if (!turn->is_stalled && !is_last && (turn->needs_pass || turn->wake_ms <= turn->now_ms))
        make_pass(turn);
    if (!turn->is_stalled && (is_last || tq_store_is_pending(server->store)))
        tq_engine_save(server->engine, is_last);
    bool is_committed = tq_store_commit(server->store, &err) == 0;
    if (!is_committed) {
        uv_timer_stop(&turn->alarm);
        stall(turn, &err);
    }
    tq_calls_settle(&turn->calls, server, is_committed ? NULL : turn->stall);
    turn->is_open = turn->needs_pass = false;
    uv_idle_stop(&turn->hurry);
    do_deeds(turn, is_committed);
    if (turn->was_stalled && !turn->is_stalled) {
        turn->was_stalled = false;
        tq_server_notice(server, "the store can be written again");
    }
    tq_huge_pages_follow(&turn->huge_pages);
    set_alarm(turn);
}

static void on_check(uv_check_t *handle)
{
    struct tq_turn *turn = handle->data;
    if (turn->is_open)
        end_turn(turn, false);
}

static void on_called(void *self, struct tq_call *call, uid_t uid, gid_t gid, json_t *request)
{
    struct tq_server *server = self;
    (void)tq_server_now_ms(server);
    tq_calls_take(
        &server->turn->calls, server,
        (struct tq_open_call){ .call = call, .uid = uid, .gid = gid, .request = request });
}

static void on_abandoned(void *self, struct tq_call *call)
{
    tq_calls_abandon(&((struct tq_server *)self)->turn->calls, call);
}

struct tq_call_handler tq_turn_call_handler(struct tq_server *server)
{
    return (struct tq_call_handler){ server, on_called, on_abandoned, tq_pass_on_notice };
}

struct tq_turn *tq_turn_create(struct tq_server *server)
{
    struct tq_turn *turn = calloc(1, sizeof *turn);
    if (!turn)
        return NULL;
    *turn = (struct tq_turn){ .server = server, .open_handles = 3, .wake_ms = TQ_NEVER_MS };
    uv_idle_init(server->loop, &turn->hurry);
    uv_check_init(server->loop, &turn->closer);
    uv_timer_init(server->loop, &turn->alarm);
    turn->hurry.data = turn->closer.data = turn->alarm.data = turn;
    uv_check_start(&turn->closer, on_check);
    return turn;
}

void tq_turn_end_last(struct tq_turn *turn)
{
    (void)tq_server_now_ms(turn->server);
    end_turn(turn, true);
    tq_calls_free(&turn->calls);
}

static void on_closed(uv_handle_t *handle)
{
    struct tq_turn *turn = handle->data;
    if (--turn->open_handles == 0)
        free(turn);
}

void tq_turn_destroy(struct tq_turn *turn)
{
    do_deeds(turn, false);
    uv_close((uv_handle_t *)&turn->hurry, on_closed);
    uv_close((uv_handle_t *)&turn->closer, on_closed);
    uv_close((uv_handle_t *)&turn->alarm, on_closed);
}
