/* Seeded random histories: against the naive twin, and against themselves. */
#include <math.h>
#include <stdio.h>

#include "core/usage.h"
#include "policies/registry.h"
#include "tests/policies/share_case.h"
#include "tests/support/test.h"

#define SEEDS 300

static struct tq_shares *started(const struct share_case *history)
{
    struct tq_shares *shares = tq_shares_create(&history->rules, &case_site);
    REQUIRE(shares);
    tq_shares_update(shares, history->origin_ms);
    return shares;
}

static bool agrees_with_twin(const struct share_case *history, struct tq_shares *shares,
                             const struct case_job *job, int64_t now_ms)
{
    double expected = twin_factor(history, job, now_ms);
    double factor = factor_of(shares, case_holder(shares, job, now_ms));
    if (fabs(factor - expected) < 1e-9)
        return true;
    printf("%s gives %.12f, and its twin %.12f\n", history->rules.fairshare.algorithm->name, factor,
           expected);
    return false;
}

TEST(factors_are_those_of_the_naive_twin)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct dice dice = { seed };
        struct share_case history;
        share_case_init(&history, &dice);
        struct tq_shares *shares = started(&history);
        for (int64_t now = history.origin_ms; now <= history.end_ms; now += history.tick_ms) {
            share_case_step(&history, shares, now);
            if (one_in(&dice, 2))
                continue;
            tq_shares_update(shares, now);
            const struct case_job *job = &history.jobs[roll(&dice, 0, CASE_JOBS - 1)];
            REQUIRE(job->start_ms > now || agrees_with_twin(&history, shares, job, now));
        }
        tq_shares_destroy(shares);
    }
}

/* With half-lives down to a millisecond, and usage given for users. */
static void init_harsh(struct share_case *history, struct dice *dice)
{
    share_case_init(history, dice);
    if (one_in(dice, 2))
        history->rules.fairshare.half_life_ms = roll(dice, 1, one_in(dice, 2) ? 50 : 2000);
    for (int u = 0; u < CASE_USERS; u++)
        history->users[u].share.usage_ms = roll(dice, 0, 2) * history->tick_ms;
}

/* Of the holders of the jobs that have been seen; 0 for the others. */
static bool update(const struct share_case *history, struct tq_shares *shares, int64_t now_ms,
                   tq_wide factors[CASE_JOBS])
{
    bool may_have_changed = tq_shares_update(shares, now_ms);
    for (int j = 0; j < CASE_JOBS; j++)
        factors[j] = history->jobs[j].start_ms > now_ms
                         ? 0
                         : tq_shares_factor(shares, case_holder(shares, &history->jobs[j], now_ms));
    return may_have_changed;
}

TEST(asking_less_often_and_restoring_change_no_bit)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct dice dice = { seed };
        struct share_case history;
        init_harsh(&history, &dice);
        struct tq_shares *eager = started(&history);
        struct tq_shares *lazy = started(&history);
        tq_wide before[CASE_JOBS] = { 0 };
        for (int64_t now = history.origin_ms; now <= history.end_ms; now += history.tick_ms / 2) {
            share_case_step(&history, eager, now);
            share_case_step(&history, lazy, now);
            tq_wide expected[CASE_JOBS];
            bool may_have_changed = update(&history, eager, now, expected);
            for (int j = 0; j < CASE_JOBS; j++)
                REQUIRE(may_have_changed || history.jobs[j].start_ms == now ||
                        before[j] == expected[j]);
            memcpy(before, expected, sizeof before);
            if (one_in(&dice, 25)) {
                struct tq_shares *restored =
                    share_case_restore(&history, lazy, &history.rules, now);
                tq_shares_destroy(lazy);
                lazy = restored;
            }
            if (one_in(&dice, 12)) {
                tq_wide factors[CASE_JOBS];
                update(&history, lazy, now, factors);
                REQUIRE(memcmp(factors, expected, sizeof factors) == 0);
            }
        }
        tq_shares_destroy(eager);
        tq_shares_destroy(lazy);
    }
}

static double sum_of_members(const struct tq_shares *shares)
{
    struct tq_usage *usage = tq_shares_export(shares);
    REQUIRE(usage);
    double core_ms = 0;
    for (size_t i = 0; i < usage->fact_count; i++) {
        REQUIRE(isfinite(usage->facts[i].core_ms) && usage->facts[i].core_ms >= 0);
        core_ms += usage->facts[i].kind == TQ_SHARER_MEMBER ? usage->facts[i].core_ms : 0;
    }
    tq_usage_destroy(usage);
    return core_ms;
}

TEST(usage_carries_over_to_any_other_rules)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct dice dice = { seed };
        struct share_case history;
        struct share_case other;
        share_case_init(&history, &dice);
        share_case_init(&other, &dice);
        struct tq_shares *shares = started(&history);
        int64_t end_ms = history.origin_ms + roll(&dice, 0, 30) * history.tick_ms;
        for (int64_t now = history.origin_ms; now <= end_ms; now += history.tick_ms)
            share_case_step(&history, shares, now);
        struct tq_shares *restored = share_case_restore(&history, shares, &other.rules, end_ms);
        double expected = sum_of_members(shares);
        CU_ASSERT_DOUBLE_EQUAL(sum_of_members(restored), expected, expected * 1e-12);
        for (int64_t now = end_ms + history.tick_ms; now <= history.end_ms; now += history.tick_ms)
            share_case_step(&history, restored, now);
        tq_shares_update(restored, history.end_ms + other.rules.fairshare.period_ms);
        double after_all_jobs = sum_of_members(restored);
        tq_shares_update(restored, TQ_LAST_TIME_MS);
        CU_ASSERT(sum_of_members(restored) <= after_all_jobs);
        tq_shares_destroy(shares);
        tq_shares_destroy(restored);
    }
}
