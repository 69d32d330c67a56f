/* Seeded random histories, played to the core, to its naive twin, and to a core that is rebuilt
 * from its exported state at random steps. TWINQ_TEST_SEEDS sets how many; a failure prints its
 * seed. */
#include <stdio.h>

#include "core/state.h"
#include "policies/registry.h"
#include "tests/core/random_case.h"
#include "tests/core/twin.h"
#include "tests/support/test.h"

struct history {
    struct dice dice;
    struct random_case random_case;
    struct twin twin;
    struct tq_sched *steady, *rebuilt;
    int64_t end_ms[TWIN_JOBS];
    int64_t now_ms;
    bool agrees;
    size_t backfilled, rejected;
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

static bool core_agrees(struct history *history, struct tq_sched *sched,
                        const struct tq_event *event)
{
    const struct twin *twin = &history->twin;
    struct tq_decisions decisions;
    struct tq_error err;
    REQUIRE(tq_sched_step(sched, event, &decisions, &err) == 0);
    if (decisions.count != (size_t)twin->decision_count)
        return false;
    for (size_t i = 0; i < decisions.count; i++) {
        const struct tq_decision *decision = &decisions.items[i];
        if (decision->kind != twin->decisions[i].kind ||
            (int)decision->job != twin->decisions[i].job)
            return false;
        if (decision->kind == TQ_DECISION_START &&
            !same_allocation(decision, &twin->jobs[decision->job].allocation))
            return false;
        history->backfilled += decision->reason == TQ_REASON_BACKFILLED;
        history->rejected += decision->kind == TQ_DECISION_REJECT;
    }
    return true;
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
    int64_t limit_ticks = tq_min(job->limit_ms / tick_ms, 40);
    if (history->twin.policy.overrun == TQ_OVERRUN_ALLOW && one_in(&history->dice, 3))
        return tick_ms * roll(&history->dice, limit_ticks, 2 * limit_ticks);
    return tick_ms *
           (one_in(&history->dice, 3) ? limit_ticks : roll(&history->dice, 0, limit_ticks));
}

static void play(struct history *history, struct tq_event event)
{
    struct twin *twin = &history->twin;
    if (!history->agrees)
        return;
    event.time_ms = history->now_ms;
    twin_step(twin, &event);
    if (one_in(&history->dice, 12))
        rebuild(history);
    history->agrees = core_agrees(history, history->steady, &event) &&
                      core_agrees(history, history->rebuilt, &event);
    for (int i = 0; i < twin->decision_count; i++) {
        int job = twin->decisions[i].job;
        if (twin->decisions[i].kind == TQ_DECISION_START)
            history->end_ms[job] = history->now_ms + draw_runtime_ms(history, &twin->jobs[job]);
    }
}

static int64_t next_end_ms(const struct history *history)
{
    int64_t next_ms = INT64_MAX;
    for (int job = 0; job < history->twin.job_count; job++)
        if (history->twin.jobs[job].state == TWIN_RUNNING)
            next_ms = tq_min(next_ms, history->end_ms[job]);
    return next_ms;
}

static void play_instant(struct history *history, int submissions)
{
    struct dice *dice = &history->dice;
    const struct twin *twin = &history->twin;
    for (int job = 0; job < twin->job_count; job++)
        if (twin->jobs[job].state == TWIN_RUNNING && history->end_ms[job] == history->now_ms)
            play(history, (struct tq_event){ .kind = TQ_EVENT_END, .job = (uint64_t)job });
    struct tq_request request;
    struct tq_submission submission;
    for (int i = 0; i < submissions; i++) {
        /* A burst often repeats one job. */
        if (i == 0 || one_in(dice, 2))
            submission = random_submission(&history->random_case, dice, &request);
        play(history,
             (struct tq_event){ TQ_EVENT_SUBMIT, 0, (uint64_t)twin->job_count, submission });
        if (one_in(dice, 5))
            play(history, (struct tq_event){ .kind = TQ_EVENT_PASS });
    }
    int64_t victim = roll(dice, 0, 3 * (int64_t)TWIN_JOBS);
    if (victim < twin->job_count && twin->jobs[victim].state != TWIN_GONE)
        play(history, (struct tq_event){ .kind = TQ_EVENT_CANCEL, .job = (uint64_t)victim });
    play(history, (struct tq_event){ .kind = TQ_EVENT_PASS });
}

static void play_history(struct history *history)
{
    struct dice *dice = &history->dice;
    int job_count = (int)roll(dice, 20, 60);
    int64_t longest_gap_ms = history->random_case.tick_ms * roll(dice, 1, 8);
    int64_t submit_ms = 0;
    while (history->agrees &&
           (history->now_ms = tq_min(submit_ms, next_end_ms(history))) != INT64_MAX) {
        int submissions = 0;
        if (history->now_ms == submit_ms) {
            submissions = one_in(dice, 6) ? (int)roll(dice, 2, 8) : 1;
            int64_t tick_ms = history->random_case.tick_ms;
            submit_ms += tick_ms * roll(dice, 1, longest_gap_ms / tick_ms);
            if (history->twin.job_count + submissions >= job_count)
                submit_ms = INT64_MAX;
        }
        play_instant(history, submissions);
    }
    for (int job = 0; job < history->twin.job_count && history->agrees; job++)
        CU_ASSERT_EQUAL(history->twin.jobs[job].state, TWIN_GONE);
}

static void set_up(struct history *history, const struct tq_backfill *backfill, bool has_depth)
{
    struct dice *dice = &history->dice;
    struct tq_policy *policy = &history->twin.policy;
    random_case_init(&history->random_case, dice);
    history->twin.site = &history->random_case.site;
    policy->backfill = backfill;
    policy->placement = tq_placements[roll(dice, 0, 2)];
    policy->overrun = one_in(dice, 3) ? TQ_OVERRUN_ALLOW : TQ_OVERRUN_KILL;
    policy->backfill_settings[0] = has_depth ? roll(dice, 1, 4) : 0;
    struct tq_error err;
    history->steady = tq_sched_create(history->twin.site, policy, &err);
    history->rebuilt = tq_sched_create(history->twin.site, policy, &err);
    history->agrees = history->steady && history->rebuilt;
}

static void compare_with_twin(const struct tq_backfill *backfill, bool has_depth, long seeds)
{
    static struct history history;
    const char *wanted = getenv("TWINQ_TEST_SEEDS");
    seeds = wanted ? strtol(wanted, NULL, 10) : seeds;
    size_t backfilled = 0;
    size_t rejected = 0;
    for (long seed = 0; seed < seeds; seed++) {
        memset(&history, 0, sizeof history);
        history.dice.state = (uint64_t)seed;
        set_up(&history, backfill, has_depth);
        play_history(&history);
        tq_sched_destroy(history.steady);
        tq_sched_destroy(history.rebuilt);
        if (!history.agrees)
            fprintf(stderr, "%s, seed %ld: decisions differ at %lld ms\n", backfill->name, seed,
                    (long long)history.twin.now_ms);
        REQUIRE(history.agrees);
        backfilled += history.backfilled;
        rejected += history.rejected;
    }
    CU_ASSERT(rejected > 0);
    CU_ASSERT_EQUAL(backfilled > 0, backfill != &tq_fcfs);
}

TEST(fcfs_matches_its_twin)
{
    compare_with_twin(&tq_fcfs, false, 300);
}

TEST(easy_matches_its_twin)
{
    compare_with_twin(&tq_easy, false, 1000);
}

TEST(conservative_matches_its_twin)
{
    compare_with_twin(&tq_conservative, false, 200);
}

TEST(conservative_with_a_depth_matches_its_twin)
{
    compare_with_twin(&tq_conservative, true, 300);
}

TEST(guaranteed_matches_its_twin)
{
    compare_with_twin(&tq_guaranteed, false, 200);
}
