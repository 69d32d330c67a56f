#include "tests/core/twin_history.h"

#include <stdio.h>

#include "core/state.h"
#include "policies/registry.h"
#include "tests/core/random_rules.h"
#include "tests/support/test.h"

struct history {
    struct dice dice;
    struct random_case random_case;
    struct random_rules random_rules;
    struct twin twin;
    struct tq_sched *steady, *rebuilt;
    bool skips_passes; /* as a busy server may, even those that the core asked for */
    int64_t end_ms[TWIN_JOBS];
    int64_t now_ms, wake_ms;
    const char *difference; /* NULL while they agree */
    bool backfilled;
};

static bool same_allocation(const struct tq_decision *start, const struct twin_allocation *expected)
{
    struct twin_allocation got = { 0 };
    for (const struct tq_run *run = start->runs; run < start->runs + start->run_count; run++) {
        tq_room_apply(got.held.on[run->node], run, TQ_GIVE);
        got.asked_millicores[run->node] += run->vnodes * run->vnode_millicores;
    }
    return memcmp(&got, expected, sizeof got) == 0;
}

static const char *difference_in_start(const struct tq_decision *start, const struct twin_job *job)
{
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        if (strcmp(start->credentials->of[c], job->who.names.of[c]) != 0)
            return "credentials";
    if (start->limit_ms != job->traits.limit_ms || start->planned_ms != job->traits.planned_ms)
        return "limits or planned times";
    if ((start->reason == TQ_REASON_OVER_SOFT_LIMIT) != job->started_over_soft_limit)
        return "rounds";
    return same_allocation(start, &job->allocation) ? NULL : "allocations";
}

static const char *difference_from(struct history *history, struct tq_sched *sched,
                                   const struct tq_event *event)
{
    const struct twin *twin = &history->twin;
    struct tq_decisions decisions;
    struct tq_error err;
    REQUIRE(tq_sched_step(sched, event, &decisions, &err) == 0);
    if (decisions.count != (size_t)twin->decision_count)
        return "numbers of decisions";
    for (size_t i = 0; i < decisions.count; i++) {
        const struct tq_decision *decision = &decisions.items[i];
        if (decision->kind != twin->decisions[i].kind ||
            (int)decision->job != twin->decisions[i].job)
            return "decisions";
        const char *difference = decision->kind == TQ_DECISION_START
                                     ? difference_in_start(decision, &twin->jobs[decision->job])
                                     : NULL;
        if (difference)
            return difference;
        history->backfilled |= decision->reason == TQ_REASON_BACKFILLED;
    }
    return decisions.wake_ms == twin->wake_ms ? NULL : "wakes";
}

static void rebuild(struct history *history)
{
    struct tq_error err;
    struct tq_state *state = tq_sched_export(history->rebuilt, &err);
    REQUIRE(state);
    tq_sched_destroy(history->rebuilt);
    history->rebuilt = tq_sched_restore(history->twin.site, &history->twin.policy, state, &err);
    tq_state_destroy(state);
    REQUIRE(history->rebuilt);
}

static int64_t draw_runtime_ms(struct history *history, const struct twin_job *job)
{
    int64_t tick_ms = history->random_case.tick_ms;
    int64_t limit_ticks = tq_min(job->traits.limit_ms / tick_ms, 40);
    if (history->twin.policy.overrun == TQ_OVERRUN_ALLOW && one_in(&history->dice, 3))
        return tick_ms * roll(&history->dice, limit_ticks, 2 * limit_ticks);
    return tick_ms *
           (one_in(&history->dice, 3) ? limit_ticks : roll(&history->dice, 0, limit_ticks));
}

static void play(struct history *history, struct tq_event event)
{
    struct twin *twin = &history->twin;
    if (history->difference)
        return;
    event.time_ms = history->now_ms;
    twin_step(twin, &event);
    if (one_in(&history->dice, 12))
        rebuild(history);
    history->difference = difference_from(history, history->steady, &event);
    if (!history->difference && difference_from(history, history->rebuilt, &event))
        history->difference = "the rebuilt core's answers";
    if (event.kind == TQ_EVENT_PASS)
        history->wake_ms = twin->wake_ms;
    for (int i = 0; i < twin->decision_count; i++) {
        int job = twin->decisions[i].job;
        if (twin->decisions[i].kind == TQ_DECISION_START)
            history->end_ms[job] = history->now_ms + draw_runtime_ms(history, &twin->jobs[job]);
    }
}

static int64_t next_end_or_wake_ms(const struct history *history)
{
    int64_t next_ms = history->wake_ms;
    for (int job = 0; job < history->twin.job_count; job++)
        if (history->twin.jobs[job].state == TWIN_RUNNING)
            next_ms = tq_min(next_ms, history->end_ms[job]);
    return next_ms;
}

static void play_submissions(struct history *history, int count)
{
    struct dice *dice = &history->dice;
    const struct twin *twin = &history->twin;
    struct tq_request request;
    struct tq_credentials credentials;
    struct tq_submission submission;
    for (int i = 0; i < count; i++) {
        /* A burst often repeats one job. */
        bool is_new = i == 0 || one_in(dice, 2);
        if (is_new)
            submission = random_submission(&history->random_case, dice, &request);
        if (twin->policy.rules && (is_new || one_in(dice, 2)))
            random_rules_dress(&history->random_rules, &history->random_case, dice, &submission,
                               &credentials);
        play(history, (struct tq_event){ TQ_EVENT_SUBMIT, 0, (uint64_t)twin->job_count,
                                         .submission = submission });
        if (one_in(dice, 5))
            play(history, (struct tq_event){ .kind = TQ_EVENT_PASS });
    }
}

static void play_instant(struct history *history, int submissions, bool may_skip_pass)
{
    struct dice *dice = &history->dice;
    const struct twin *twin = &history->twin;
    history->wake_ms = TQ_NEVER_MS;
    for (int job = 0; job < twin->job_count; job++)
        if (twin->jobs[job].state == TWIN_RUNNING && history->end_ms[job] == history->now_ms)
            play(history, (struct tq_event){ .kind = TQ_EVENT_END, .job = (uint64_t)job });
    play_submissions(history, submissions);
    int64_t victim = roll(dice, 0, 3 * (int64_t)TWIN_JOBS);
    if (victim < twin->job_count && twin->jobs[victim].state != TWIN_GONE)
        play(history, (struct tq_event){ .kind = TQ_EVENT_CANCEL, .job = (uint64_t)victim });
    if (!may_skip_pass || !one_in(dice, 4))
        play(history, (struct tq_event){ .kind = TQ_EVENT_PASS });
}

static void play_history(struct history *history)
{
    struct dice *dice = &history->dice;
    int job_count = (int)roll(dice, 20, 60);
    int64_t longest_gap_ms = history->random_case.tick_ms * roll(dice, 1, 8);
    int64_t submit_ms = 0;
    int64_t burst_rarity = history->twin.policy.rules ? roll(dice, 2, 6) : 6;
    while (!history->difference && tq_min(submit_ms, next_end_or_wake_ms(history)) != TQ_NEVER_MS) {
        history->now_ms = tq_min(submit_ms, next_end_or_wake_ms(history));
        int submissions = 0;
        if (history->now_ms == submit_ms) {
            submissions = one_in(dice, burst_rarity) ? (int)roll(dice, 2, 8) : 1;
            int64_t tick_ms = history->random_case.tick_ms;
            submit_ms += tick_ms * roll(dice, 1, longest_gap_ms / tick_ms);
            if (history->twin.job_count + submissions >= job_count)
                submit_ms = TQ_NEVER_MS;
        }
        play_instant(history, submissions, history->skips_passes && submit_ms != TQ_NEVER_MS);
    }
    for (int job = 0; job < history->twin.job_count && !history->difference; job++)
        if (history->twin.jobs[job].state != TWIN_GONE)
            history->difference = "the jobs submitted and those that ended";
}

static void set_up(struct history *history, struct history_kind kind)
{
    static const struct tq_placement *const placements[] = { &tq_best_fit, &tq_first_fit,
                                                             &tq_spread };
    struct dice *dice = &history->dice;
    const struct tq_site *site = &history->random_case.site;
    struct tq_policy policy = { .backfill = kind.backfill };
    random_case_init(&history->random_case, dice);
    if (kind.is_pool)
        random_case_make_pool(&history->random_case, dice);
    policy.placement = PICK(dice, placements);
    policy.overrun = one_in(dice, 3) ? TQ_OVERRUN_ALLOW : TQ_OVERRUN_KILL;
    policy.backfill_settings[0] = kind.has_depth ? roll(dice, 1, 4) : 0;
    if (kind.has_rules) {
        random_rules_init(&history->random_rules, &history->random_case, &policy, dice);
        history->skips_passes = one_in(dice, 6);
        history->random_rules.rules.has_tie_seed = kind.has_tie_seed;
        history->random_rules.rules.tie_seed = kind.has_tie_seed ? roll(dice, 0, 9) : 0;
    }
    twin_init(&history->twin, site, &policy);
    struct tq_error err;
    history->steady = tq_sched_create(site, &policy, &err);
    history->rebuilt = tq_sched_create(site, &policy, &err);
    REQUIRE(history->steady && history->rebuilt);
}

bool history_agrees(struct history_kind kind, long seed, struct history_tally *tally)
{
    static struct history history;
    memset(&history, 0, sizeof history);
    history.dice.state = (uint64_t)seed;
    set_up(&history, kind);
    play_history(&history);
    tq_sched_destroy(history.steady);
    tq_sched_destroy(history.rebuilt);
    twin_free(&history.twin);
    for (int sight = 0; sight < TWIN_SIGHT_COUNT; sight++)
        tally->saw[sight] += history.twin.saw[sight];
    tally->backfilled += history.backfilled;
    if (history.difference)
        fprintf(stderr, "%s, seed %ld: %s differ at %lld ms\n", kind.backfill->name, seed,
                history.difference, (long long)history.now_ms);
    return !history.difference;
}
