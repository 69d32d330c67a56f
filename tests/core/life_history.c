#include "tests/core/life_history.h"

#include "policies/registry.h"
#include "tests/core/random_life.h"
#include "tests/support/test.h"

struct life_history {
    struct life_tally *tally;
    struct player player;
    struct random_life life;
    struct tq_sched *steady, *rebuilt, *pestered;
    int64_t rebuild_rarity;
    bool has_closed_since_pass; /* a node */

    int64_t switch_ms; /* when the site takes another backfill policy */
};

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_decision(const struct tq_decision *a, const struct tq_decision *b)
{
    if (!a->credentials != !b->credentials)
        return false;
    for (int c = 0; a->credentials && c < TQ_CREDENTIAL_COUNT; c++)
        if (!same_text(a->credentials->of[c], b->credentials->of[c]))
            return false;
    return a->kind == b->kind && a->reason == b->reason && a->job == b->job &&
           a->run_count == b->run_count &&
           (!a->run_count || memcmp(a->runs, b->runs, a->run_count * sizeof *a->runs) == 0) &&
           a->deadline_ms == b->deadline_ms && a->planned_ms == b->planned_ms &&
           a->limit_ms == b->limit_ms && a->is_limit_missing == b->is_limit_missing &&
           a->task == b->task && a->instance == b->instance && a->attempt == b->attempt &&
           a->count == b->count && a->node == b->node && a->outcome == b->outcome &&
           a->keeps_progress == b->keeps_progress && a->eligible_ms == b->eligible_ms &&
           same_text(a->message, b->message) && a->taker == b->taker &&
           a->taker_task == b->taker_task;
}

static bool same_decisions(const struct tq_decisions *a, const struct tq_decisions *b)
{
    for (size_t i = 0; i < a->count && i < b->count; i++)
        if (!same_decision(&a->items[i], &b->items[i]))
            return false;
    return a->count == b->count && a->wake_ms == b->wake_ms;
}

static void find_fault(struct life_history *history, const char *fault, const struct tq_error *err)
{
    if (history->player.script.log && err)
        fprintf(history->player.script.log, "    %s\n", err->cause);
    history->player.fault = history->player.fault ? history->player.fault : fault;
}

static struct tq_state *export(const struct tq_sched *sched)
{
    struct tq_error err;
    struct tq_state *state = tq_sched_export(sched, &err);
    REQUIRE(state);
    return state;
}

static void rebuild(struct life_history *history, struct tq_sched **sched, struct tq_state *state)
{
    struct tq_error err;
    struct tq_sched *restored =
        tq_sched_restore(&history->life.random_case.site, &history->life.policy, state, &err);
    tq_state_destroy(state);
    if (!restored) {
        find_fault(history, "an exported state is refused", &err);
        return;
    }
    tq_sched_destroy(*sched);
    *sched = restored;
}

static void switch_policy(struct life_history *history)
{
    struct tq_policy *policy = &history->life.policy;
    struct dice dice = player_dice(&history->player, 'w', 0);
    policy->backfill = tq_backfills[roll(&dice, 0, policy->rules->cycle.bf_interval_ms ? 5 : 4)];
    policy->backfill_settings[0] = 0;
    history->switch_ms = TQ_NEVER_MS;
    if (history->player.script.log)
        fprintf(history->player.script.log, "    from now on: %s\n", policy->backfill->name);
    struct tq_sched **cores[] = { &history->rebuilt, &history->pestered, &history->steady };
    for (size_t i = 0; i < TQ_COUNT_OF(cores); i++) {
        struct tq_state *state = export(history->steady);
        state->cycle.alarm_ms = 0;
        rebuild(history, cores[i], state);
    }
}

/* After a pass, a job that runs nothing waits for something. No entry says that a release waits for
 * a core. */
static bool leaves_out_a_job(const struct player *player, const struct tq_state *state,
                             const struct tq_waiting *waiting)
{
    bool is_told[PLAYER_JOBS] = { false };
    for (size_t i = 0; i < waiting->count; i++)
        is_told[waiting->jobs[i].job] = true;
    for (int i = 0; i < player->attempt_count; i++)
        is_told[player->attempts[i].job] |=
            !player->attempts[i].is_suspended || player->attempts[i].stop_ms != TQ_NEVER_MS;
    for (const struct tq_flow_fact *flow = state->flows; flow < state->flows + state->flow_count;
         flow++)
        for (size_t i = 0; i < flow->instance_count; i++)
            is_told[flow->id] |=
                flow->spec->tasks[flow->instances[i].progress.task].role == TQ_TASK_RELEASE;
    for (int id = 0; id < PLAYER_JOBS; id++)
        if (player->jobs[id].wants_finish && !player->jobs[id].outcome && !is_told[id])
            return true;
    return false;
}

static struct dice dice_for(const struct life_history *history, char purpose,
                            const struct tq_event *event)
{
    return player_dice(&history->player,
                       (uint64_t)purpose + (event->kind << 8) + (event->job << 16),
                       (uint64_t)event->time_ms);
}

static void explain(void *self, const struct tq_event *event)
{
    struct life_history *history = self;
    struct dice dice = dice_for(history, 'e', event);
    if (!one_in(&dice, 12))
        return;
    struct tq_state *state = export(history->steady);
    struct tq_waiting waiting = { 0 };
    struct tq_error err;
    if (tq_explain_waiting(&history->life.random_case.site, &history->life.policy, state, &waiting,
                           &err) != 0)
        find_fault(history, "the waiting jobs cannot be explained", &err);
    for (size_t i = 0; i < waiting.count; i++) {
        history->tally->causes[waiting.jobs[i].cause]++;
        if (history->player.jobs[waiting.jobs[i].job].outcome)
            find_fault(history, "a finished job is said to wait", NULL);
    }
    if (event->kind == TQ_EVENT_PASS && leaves_out_a_job(&history->player, state, &waiting))
        find_fault(history, "a waiting job is not explained", NULL);
    free(waiting.jobs);
    tq_state_destroy(state);
}

static bool has_life(const struct tq_sched *sched)
{
    struct tq_error err;
    struct tq_state *state = tq_sched_export_common(sched, false, &err);
    REQUIRE(state);
    bool has_one = state->has_life;
    tq_state_destroy(state);
    return has_one;
}

static void pester(struct life_history *history, struct dice *dice)
{
    const struct player *player = &history->player;
    const struct tq_dependency itself = { 0 };
    const struct tq_task_spec task = { .request = { .each = { { 1000 } }, .vnodes = 1 },
                                       .limit_ms = 1,
                                       .after = &itself,
                                       .after_count = 1 };
    const struct tq_job_spec cycle = { .tasks = &task, .task_count = 1 };
    uint64_t any = (uint64_t)roll(dice, 0, PLAYER_JOBS - 1);
    uint64_t running = player->attempt_count ? player->attempts[0].job : PLAYER_JOBS;
    int64_t later_ms = player->now_ms + player->tick_ms * roll(dice, 0, 50);
    const struct tq_event events[] = {
        { .kind = TQ_EVENT_PASS, .time_ms = -1 },
        { .kind = TQ_EVENT_FOUND_RUNNING + 1, .time_ms = later_ms },
        { TQ_EVENT_SUBMIT, later_ms, PLAYER_JOBS, .submission = { .spec = &cycle } },
        { TQ_EVENT_SUBMIT, later_ms, running,
          .submission = { &task.request, running < PLAYER_JOBS, .wants_finish = true } },
        { TQ_EVENT_END, later_ms, PLAYER_JOBS, .outcome = TQ_OUTCOME_PREEMPTED },
        { TQ_EVENT_END, later_ms, any, .task = PLAYER_TASKS },
        { TQ_EVENT_END, later_ms, any, .instance = 99 },
        { TQ_EVENT_END, later_ms, any, .instance = TQ_OPENING },
        { TQ_EVENT_END, later_ms, running, .outcome = TQ_OUTCOME_REJECTED },
        { .kind = TQ_EVENT_CANCEL, .time_ms = later_ms, .job = PLAYER_JOBS },
        { .kind = TQ_EVENT_RELEASE, .time_ms = later_ms, .job = PLAYER_JOBS },
        { .kind = TQ_EVENT_REQUEUE, .time_ms = later_ms, .job = PLAYER_JOBS },
        { TQ_EVENT_HOLD, later_ms, any, .until_ms = -1 },
        { TQ_EVENT_NODE_DOWN, later_ms, .node = player->node_count },
        { TQ_EVENT_MODIFY, later_ms, any, .submission = { .spec = &cycle } },
        { TQ_EVENT_MODIFY, later_ms, any, .submission = { &task.request, 1 } },
        { TQ_EVENT_CANCEL_INSTANCES, later_ms, any, .count = 0 },
        { TQ_EVENT_CANCEL_INSTANCES, later_ms, any, .instance = 1, .count = UINT32_MAX },
        { TQ_EVENT_CANCEL_INSTANCES, later_ms, any, .task = PLAYER_TASKS, .count = 1 },
    };
    const struct tq_event *event = &PICK(dice, events);
    /* Until a core meets anything new, it reads no more of an end than the released one did. */
    bool is_read = has_life(history->pestered) || event->kind != TQ_EVENT_END;
    struct tq_decisions decisions;
    struct tq_error err;
    if (is_read && (tq_sched_step(history->pestered, event, &decisions, &err) == 0 ||
                    err.kind != TQ_ERROR_INPUT))
        find_fault(history, "a bad event is taken", NULL);
}

static void follow(struct life_history *history, struct tq_sched *sched, const char *whose,
                   const struct tq_event *event, const struct tq_decisions *expected)
{
    struct tq_decisions decisions;
    struct tq_error err;
    (void)tq_sched_step(sched, event, &decisions, &err);
    if (same_decisions(&decisions, expected))
        return;
    log_decisions(history->player.script.log, whose, &decisions);
    find_fault(history, whose, NULL);
}

/* A job that the nodes now up could not hold loses its promise at the next pass, or when the core
 * is rebuilt. The two differ if the node is back before that pass. */
static bool has_doubtful_promises(const struct life_history *history)
{
    return history->life.policy.backfill->keeps_promises && history->has_closed_since_pass;
}

static bool step(void *self, const struct tq_event *event, struct tq_decisions *decisions)
{
    struct life_history *history = self;
    struct dice dice = dice_for(history, 'r', event);
    if (event->time_ms >= history->switch_ms)
        switch_policy(history);
    if (one_in(&dice, history->rebuild_rarity) && !has_doubtful_promises(history))
        rebuild(history, &history->rebuilt, export(history->rebuilt));
    if (one_in(&dice, 8))
        pester(history, &dice);

    struct tq_error err;
    bool is_taken = tq_sched_step(history->steady, event, decisions, &err) == 0;
    follow(history, history->rebuilt, "the rebuilt core differs: ", event, decisions);
    if (is_taken || !has_life(history->pestered))
        follow(history, history->pestered, "the pestered core differs: ", event, decisions);
    if (!is_taken && history->player.script.log)
        fprintf(history->player.script.log, "    refused: %s\n", err.cause);
    if (event->kind == TQ_EVENT_MODIFY)
        history->tally->modifications[history->player.jobs[event->job].has_started][is_taken]++;
    for (size_t i = 0; i < decisions->count; i++)
        history->tally->reasons[decisions->items[i].reason]++;

    history->has_closed_since_pass &= event->kind != TQ_EVENT_PASS;
    history->has_closed_since_pass |=
        event->kind == TQ_EVENT_NODE_DOWN || event->kind == TQ_EVENT_NODE_DRAIN;

    return is_taken;
}

static void make_job(void *self, uint64_t id, struct dice *dice, struct made_job *job)
{
    random_job(&((struct life_history *)self)->life, id, dice, job);
}

static void amend_job(void *self, uint64_t id, struct dice *dice, struct made_job *job)
{
    random_amendment(&((struct life_history *)self)->life, id, dice, job);
}

static void check_drained(struct life_history *history)
{
    struct tq_state *state = export(history->steady);
    if (state->job_count + state->flow_count > 0)
        find_fault(history, "a job never finishes", NULL);
    tq_state_destroy(state);
}

const char *play_life(struct script script, void *tally)
{
    static const int64_t rarities[] = { 2, 8, 30 };
    static struct life_history history;
    history =
        (struct life_history){ tally, .player = { script, .self = &history, .make_job = make_job,
                                                  .step = step, .stepped = explain } };
    random_life_init(&history.life, &history.player);
    const struct tq_site *site = &history.life.random_case.site;
    struct dice dice = player_dice(&history.player, 'h', 0);
    history.rebuild_rarity = PICK(&dice, rarities);
    history.player.skips_passes = one_in(&dice, 6);
    history.switch_ms =
        one_in(&dice, 8) ? history.player.tick_ms * roll(&dice, 5, 80) : TQ_NEVER_MS;
    history.player.amend_job = one_in(&dice, 2) ? amend_job : NULL;
    history.player.is_late = one_in(&dice, 3);
    history.player.site = site;
    log_site(script.log, site, &history.life.policy);

    struct tq_sched **cores[] = { &history.steady, &history.rebuilt, &history.pestered };
    struct tq_error err;
    for (size_t i = 0; i < TQ_COUNT_OF(cores); i++)
        REQUIRE(*cores[i] = tq_sched_create(site, &history.life.policy, &err));
    player_play(&history.player);
    check_drained(&history);
    for (size_t i = 0; i < TQ_COUNT_OF(cores); i++)
        tq_sched_destroy(*cores[i]);
    return history.player.fault;
}
