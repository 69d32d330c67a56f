/* Fairshare, by worked examples. */
#include <stdio.h>

#include "core/usage.h"
#include "policies/registry.h"
#include "tests/policies/share_case.h"
#include "tests/support/test.h"

#define CLOSE 1e-12

static struct tq_rules rules_for(const struct tq_fairshare *algorithm)
{
    struct tq_rules rules = tq_default_rules();
    rules.fairshare.algorithm = algorithm;
    return rules;
}

static struct tq_shares *create(const struct tq_rules *rules)
{
    struct tq_shares *shares = tq_shares_create(rules, &case_site);
    REQUIRE(shares);
    return shares;
}

static void change(struct tq_shares *shares, size_t holder, int64_t cores,
                   enum tq_direction direction, int64_t now_ms)
{
    tq_shares_change(shares, holder, &(struct tq_resources){ { cores * TQ_MILLI } }, direction,
                     now_ms);
}

static double core_ms_of(const struct tq_shares *shares, enum tq_sharer kind, const char *name)
{
    struct tq_usage *usage = tq_shares_export(shares);
    REQUIRE(usage);
    double core_ms = 0;
    for (size_t i = 0; i < usage->fact_count; i++)
        if (usage->facts[i].kind == kind && strcmp(usage->facts[i].name, name) == 0)
            core_ms += usage->facts[i].core_ms;
    tq_usage_destroy(usage);
    return core_ms;
}

TEST(a_job_is_billed_the_sum_of_its_terms_or_the_largest)
{
    struct tq_fairshare_settings settings = { .billing = { { 1000, 250, 0, 8000 } } };
    struct tq_resources held = { { 4000, 10 * INT64_C(1024), 77, 1500 } };
    CU_ASSERT_EQUAL(tq_billing_rate(&settings, &held), 4 + 2.5 + 12);
    settings.bills_largest = true;
    CU_ASSERT_EQUAL(tq_billing_rate(&settings, &held), 12);
}

/* A user's 30, 20 and 40 out of 100, 100 and 200, the latest first, come to 25%. */
static double gap_in_mauis_example(struct tq_target target)
{
    static const int64_t own[] = { 40, 20, 30 };
    static const int64_t all[] = { 200, 100, 100 };
    struct tq_rules rules = rules_for(&tq_windows);
    rules.users = &(struct tq_user){ .name = "u1", .share = { 1, target, 0 } };
    rules.user_count = 1;
    rules.fairshare.window_count = 3;
    rules.fairshare.millidecay = 500;
    struct tq_shares *shares = create(&rules);
    size_t u1 = holder_of(shares, "u1", "", 0);
    size_t u2 = holder_of(shares, "u2", "", 0);
    for (int64_t i = 0; i < 3; i++) {
        int64_t start_ms = i * rules.fairshare.window_ms;
        change(shares, u1, own[i], TQ_TAKE, start_ms);
        change(shares, u2, all[i] - own[i], TQ_TAKE, start_ms);
        change(shares, u1, own[i], TQ_GIVE, start_ms + TQ_HOUR_MS);
        change(shares, u2, all[i] - own[i], TQ_GIVE, start_ms + TQ_HOUR_MS);
    }
    tq_shares_update(shares, 30 * TQ_HOUR_MS);
    double gap = factor_of(shares, u1);
    CU_ASSERT_EQUAL(factor_of(shares, u2), 0);
    tq_shares_destroy(shares);
    return gap;
}

TEST(windows_give_the_gaps_of_mauis_example)
{
    CU_ASSERT_EQUAL(gap_in_mauis_example((struct tq_target){ TQ_TARGET_BOTH_WAYS, 40000 }), 15);
    CU_ASSERT_EQUAL(gap_in_mauis_example((struct tq_target){ TQ_TARGET_CEILING, 40000 }), 0);
    CU_ASSERT_EQUAL(gap_in_mauis_example((struct tq_target){ TQ_TARGET_BOTH_WAYS, 20000 }), -5);
    CU_ASSERT_EQUAL(gap_in_mauis_example((struct tq_target){ TQ_TARGET_FLOOR, 20000 }), 0);
}

TEST(a_qos_has_a_target_and_usage_of_its_own)
{
    struct tq_rules rules = rules_for(&tq_windows);
    const struct tq_service levels[] = {
        { .name = "high", .share = { 0, { TQ_TARGET_CEILING, 10000 }, TQ_HOUR_MS } },
        { .name = "low", .share.usage_ms = 3 * TQ_HOUR_MS },
    };
    rules.qos = levels;
    rules.qos_count = 2;
    rules.fairshare.gap_weights[TQ_QOS] = 2;
    struct tq_shares *shares = create(&rules);
    size_t high = tq_shares_add_holder(
        shares, &(struct tq_identity){ .names = { { "", "", "", "high" } } }, 0);
    tq_shares_update(shares, 0);
    CU_ASSERT_EQUAL(factor_of(shares, high), 2 * (10 - 25));
    change(shares, high, 1, TQ_TAKE, 0);
    tq_shares_update(shares, TQ_HOUR_MS);
    CU_ASSERT_EQUAL(factor_of(shares, high), 2 * (10 - 40));
    tq_shares_destroy(shares);
}

TEST(drf_gives_three_and_two_tasks_in_the_textbook_example)
{
    const struct tq_resources tasks[] = { { { 1000, 4096 } }, { { 3000, 1024 } } };
    struct tq_node_class machine = { .count = 1, .capacity = { { 9000, 18 * INT64_C(1024) } } };
    struct tq_rules rules = rules_for(&tq_drf);
    struct tq_shares *shares = tq_shares_create(&rules, &(struct tq_site){ &machine, 1 });
    REQUIRE(shares && tq_shares_are_instant(shares));
    const size_t users[] = { holder_of(shares, "u1", "", 0), holder_of(shares, "u2", "", 0) };
    int started[2] = { 0 };
    for (struct tq_resources idle = machine.capacity;;) {
        REQUIRE(tq_shares_update(shares, 0));
        int next = factor_of(shares, users[1]) > factor_of(shares, users[0]);
        if (!tq_room_covers(idle.of, &tasks[next]))
            break;
        tq_room_apply(idle.of, &(struct tq_run){ .held = tasks[next] }, TQ_TAKE);
        tq_shares_change(shares, users[next], &tasks[next], TQ_TAKE, 0);
        started[next]++;
    }
    CU_ASSERT(started[0] == 3 && started[1] == 2);
    tq_shares_destroy(shares);
}

TEST(factors_change_only_at_a_multiple_of_the_period)
{
    struct tq_rules rules = rules_for(&tq_fair_tree);
    struct tq_shares *shares = create(&rules);
    size_t busy = holder_of(shares, "u1", "", 1000);
    holder_of(shares, "u2", "", 1000);
    CU_ASSERT(tq_shares_update(shares, 1000));
    change(shares, busy, 1, TQ_TAKE, 1000);
    CU_ASSERT_FALSE(tq_shares_update(shares, 5 * TQ_MINUTE_MS - 1));
    CU_ASSERT_EQUAL(factor_of(shares, busy), 1);
    CU_ASSERT(tq_shares_update(shares, 5 * TQ_MINUTE_MS));
    CU_ASSERT_EQUAL(factor_of(shares, busy), 0.5);
    tq_shares_destroy(shares);
}

TEST(the_same_use_ties_however_it_is_cut_into_jobs)
{
    struct tq_rules rules = rules_for(&tq_classic);
    struct tq_shares *shares = create(&rules);
    int64_t now_ms = INT64_C(1700000000123);
    size_t whole = holder_of(shares, "u1", "", now_ms);
    size_t cut = holder_of(shares, "u2", "", now_ms);
    change(shares, whole, 3, TQ_TAKE, now_ms);
    for (int job = 0; job < 1000; job++) {
        change(shares, cut, 1, TQ_TAKE, now_ms);
        change(shares, cut, 2, TQ_TAKE, now_ms);
        now_ms += 777001;
        change(shares, cut, 1, TQ_GIVE, now_ms);
        change(shares, cut, 2, TQ_GIVE, now_ms);
        tq_shares_update(shares, now_ms);
        REQUIRE(tq_shares_factor(shares, whole) == tq_shares_factor(shares, cut));
    }
    CU_ASSERT_EQUAL(core_ms_of(shares, TQ_SHARER_MEMBER, "u1"),
                    core_ms_of(shares, TQ_SHARER_MEMBER, "u2"));
    tq_shares_destroy(shares);
}

TEST(usage_in_proportion_to_shares_ties)
{
    const struct tq_user users[] = { { .name = "u1", .share.shares = 7 },
                                     { .name = "u2", .share.shares = 3 } };
    struct tq_rules rules = rules_for(&tq_fair_tree);
    rules.users = users;
    rules.user_count = 2;
    struct tq_shares *shares = create(&rules);
    const size_t holders[] = { holder_of(shares, "u1", "", 0), holder_of(shares, "u2", "", 0) };
    for (int i = 0; i < 2; i++)
        change(shares, holders[i], users[i].share.shares, TQ_TAKE, 0);
    for (int64_t hours = 1; hours < 20; hours++) {
        tq_shares_update(shares, hours * TQ_HOUR_MS);
        CU_ASSERT(factor_of(shares, holders[0]) == 1 && factor_of(shares, holders[1]) == 1);
    }
    tq_shares_destroy(shares);
}

TEST(a_users_given_usage_goes_to_one_account)
{
    struct tq_rules rules = rules_for(&tq_classic);
    rules.users = &(struct tq_user){ .name = "u1", .share = { 1, .usage_ms = 8 * TQ_HOUR_MS } };
    rules.user_count = 1;
    struct tq_shares *shares = create(&rules);
    int64_t start_ms = INT64_C(1700000000000);
    tq_shares_update(shares, start_ms);
    int64_t now_ms = start_ms + 2 * rules.fairshare.half_life_ms;
    tq_shares_update(shares, now_ms);
    CU_ASSERT_EQUAL(core_ms_of(shares, TQ_SHARER_USER, "u1"), 2 * TQ_HOUR_MS);
    size_t first = holder_of(shares, "u1", "a1", now_ms);
    size_t second = holder_of(shares, "u1", "a2", now_ms);
    tq_shares_update(shares, now_ms);
    CU_ASSERT_EQUAL(core_ms_of(shares, TQ_SHARER_MEMBER, "u1"), 2 * TQ_HOUR_MS);
    CU_ASSERT_EQUAL(core_ms_of(shares, TQ_SHARER_USER, "u1"), 0);
    CU_ASSERT_DOUBLE_EQUAL(factor_of(shares, first), 0.25, CLOSE);
    CU_ASSERT_EQUAL(factor_of(shares, second), 1);
    tq_shares_destroy(shares);
}

TEST(usage_follows_an_account_that_moves)
{
    struct tq_account accounts[] = { { .name = "a1", .share.shares = 1 },
                                     { .name = "a2", .share.shares = 1 },
                                     { .name = "team", .parent = accounts, .share.shares = 1 } };
    struct tq_rules rules = rules_for(&tq_fair_tree);
    rules.accounts = accounts;
    rules.account_count = 3;
    struct tq_shares *shares = create(&rules);
    size_t busy = holder_of(shares, "u1", "team", 0);
    change(shares, busy, 4, TQ_TAKE, 0);
    change(shares, busy, 4, TQ_GIVE, TQ_HOUR_MS);
    struct tq_usage *usage = tq_shares_export(shares);
    tq_shares_destroy(shares);
    accounts[2].parent = &accounts[1];
    shares = create(&rules);
    struct tq_error err;
    REQUIRE(usage && tq_shares_restore(shares, usage, TQ_HOUR_MS - 1, &err) == -1);
    ASSERT_CONTAINS(err.cause, "later time");
    REQUIRE(tq_shares_restore(shares, usage, TQ_HOUR_MS, &err) == 0);
    size_t left = holder_of(shares, "u2", "a1", TQ_HOUR_MS);
    size_t joined = holder_of(shares, "u3", "a2", TQ_HOUR_MS);
    tq_shares_update(shares, TQ_HOUR_MS);
    CU_ASSERT(factor_of(shares, left) > factor_of(shares, joined));
    tq_usage_destroy(usage);
    tq_shares_destroy(shares);
}

TEST(millennia_with_a_half_life_of_a_second_keep_the_order)
{
    for (const struct tq_fairshare *const *algorithm = tq_fairshares; *algorithm; algorithm++) {
        struct tq_rules rules = rules_for(*algorithm);
        const struct tq_share share = { TQ_MAX_SHARES, { TQ_TARGET_BOTH_WAYS, 50000 }, 0 };
        const struct tq_user users[] = { { .name = "u1", .share = share },
                                         { .name = "u2", .share = share },
                                         { .name = "u3", .share.usage_ms = TQ_LAST_TIME_MS } };
        rules.users = users;
        rules.user_count = 3;
        rules.fairshare.half_life_ms = TQ_SECOND_MS;
        struct tq_shares *shares = create(&rules);
        size_t light = holder_of(shares, "u1", "", 0);
        size_t heavy = holder_of(shares, "u2", "", 0);
        size_t no_shares = holder_of(shares, "u3", "", 0);
        change(shares, light, 1, TQ_TAKE, 0);
        change(shares, heavy, 999, TQ_TAKE, 0);
        for (int64_t now_ms = 5 * TQ_DAY_MS; now_ms < TQ_LAST_TIME_MS; now_ms *= 3) {
            tq_shares_update(shares, now_ms);
            CU_ASSERT(factor_of(shares, light) > factor_of(shares, heavy));
            CU_ASSERT(*algorithm == &tq_windows ||
                      factor_of(shares, heavy) > factor_of(shares, no_shares));
        }
        tq_shares_destroy(shares);
    }
}

TEST(the_deepest_trees_tie_all_the_way_down)
{
    static char names[2 * TQ_MAX_ACCOUNT_DEPTH][16];
    struct tq_account accounts[2 * TQ_MAX_ACCOUNT_DEPTH];
    size_t count = TQ_COUNT_OF(accounts);
    for (size_t i = 0; i < count; i++) {
        snprintf(names[i], sizeof names[i], "a%d", (int)i);
        accounts[i] = (struct tq_account){ .name = names[i], .share.shares = 1 };
        accounts[i].parent = i < 2 ? NULL : &accounts[i - 2];
    }
    struct tq_rules rules = rules_for(&tq_drf);
    rules.accounts = accounts;
    rules.account_count = count;
    struct tq_shares *shares = create(&rules);
    static const int64_t cores[] = { 1, 2, 4, 3 };
    size_t holders[4];
    for (size_t i = 0; i < 4; i++) {
        holders[i] = holder_of(shares, names[i], names[count - 1 - i % 2], 0);
        change(shares, holders[i], cores[i], TQ_TAKE, 0);
    }
    tq_shares_update(shares, 0);
    for (size_t i = 0; i < 4; i++)
        CU_ASSERT_EQUAL(factor_of(shares, holders[i]), (double)(5 - cores[i]) / 4);
    tq_shares_destroy(shares);
}
