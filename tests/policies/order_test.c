/* The orders and predictors, by worked examples. */
#include <math.h>

#include "core/directory.h"
#include "policies/registry.h"
#include "tests/support/test.h"

#define CLOSE 1e-6

static const struct tq_node_class nodes = { .count = 10, .capacity = { { 10000, 1000, 0, 2000 } } };
static const struct tq_resources queue_capacity = { { 50000, 5000, 0, 10000 } };
static const struct tq_identity nobody;

static struct tq_traits job_of(int64_t cores, int64_t limit_ms, int64_t eligible_ms)
{
    return (struct tq_traits){ .who = &nobody,
                               .asked = { { cores * TQ_MILLI } },
                               .nodes = 1,
                               .queue_capacity = &queue_capacity,
                               .limit_ms = limit_ms,
                               .planned_ms = limit_ms,
                               .eligible_ms = eligible_ms };
}

static struct tq_standing stand(const struct tq_order *order, const struct tq_rules *rules,
                                struct tq_traits job, int64_t time_ms, struct tq_terms *terms)
{
    void *self = order->create ? order->create(rules, &(struct tq_site){ &nodes, 1 }) : NULL;
    struct tq_standing standing = { .until_ms = TQ_NEVER_MS };
    struct tq_error err;
    REQUIRE(order->stand(self, &job, time_ms, &standing, terms, &err) == 0);
    if (order->destroy)
        order->destroy(self);
    return standing;
}

static double points(const struct tq_rules *rules, struct tq_traits job, int64_t time_ms)
{
    return (double)stand(&tq_weighted, rules, job, time_ms, NULL).priority / (double)TQ_POINT;
}

TEST(each_term_has_its_documented_value_in_both_forms)
{
    static const double expected[TQ_TERM_COUNT][2] = {
        [TQ_TERM_AGE] = { 3.0 / (7 * 24), 180 },
        [TQ_TERM_XFACTOR] = { 0.025, 2.5 },
        [TQ_TERM_BYPASS] = { 0.07, 7 },
        [TQ_TERM_SIZE] = { (0.3 + 0.2) / 2, 25 },
        [TQ_TERM_NODES] = { 0.3, 3 },
        [TQ_TERM_CORES] = { 0.4, 20 },
        [TQ_TERM_MEMORY] = { 0.5, 2500 },
        [TQ_TERM_GPUS] = { 0.15, 1.5 },
        [TQ_TERM_TIME] = { 0.25, 7200 },
        [TQ_TERM_QUEUE] = { 0.2, 10 },
        [TQ_TERM_QOS] = { -0.5, -4 },
        [TQ_TERM_USER] = { 0.75, 30 },
        [TQ_TERM_ACCOUNT] = { 1, 6 },
        [TQ_TERM_FAIRSHARE] = { 0.125, 0.125 },
        [TQ_TERM_JOB] = { -9, -9 },
    };
    const struct tq_queue_rules queues[] = {
        { .service = { .priority = 10 } },
        { .service = { .priority = 50, .bounds.most_limit_ms = 8 * TQ_HOUR_MS } },
    };
    const struct tq_service levels[] = { { .priority = -4 }, { .priority = -8 } };
    const struct tq_member member = { .has_priority = true, .priority = 30 };
    const struct tq_account account = { .priority = 6, .members = &member, .member_count = 1 };
    const struct tq_user user = { .priority = 40 };
    const struct tq_identity who = {
        .user = &user, .account = &account, .member = &member, .queue = queues, .qos = levels
    };
    struct tq_traits job = job_of(20, 2 * TQ_HOUR_MS, TQ_HOUR_MS);
    job.who = &who;
    job.asked = (struct tq_resources){ { 20000, 2500, 0, 1500 } };
    job.nodes = 3;
    job.planned_ms = 1;
    job.priority = -9;
    job.passed_over = 7;
    job.fairshare = TQ_POINT / 8;
    for (int i = 0; i < 2 * TQ_TERM_COUNT; i++) {
        struct tq_rules rules = { queues, 2,        levels,
                                  2,      &account, 1,
                                  &user,  1,        .priority = tq_default_rules().priority };
        rules.priority.is_raw = i % 2;
        rules.priority.terms[i / 2].weight = 10000;
        CU_ASSERT_DOUBLE_EQUAL(points(&rules, job, 4 * TQ_HOUR_MS) / 10000, expected[i / 2][i % 2],
                               CLOSE);
    }
}

TEST(normalised_terms_stop_at_one_and_small_jobs_can_be_favoured)
{
    struct tq_rules rules = tq_default_rules();
    rules.priority.terms[TQ_TERM_AGE].weight = 1;
    rules.priority.terms[TQ_TERM_XFACTOR].weight = 10;
    rules.priority.terms[TQ_TERM_TIME].weight = 100;
    CU_ASSERT_EQUAL(points(&rules, job_of(1, 8 * TQ_DAY_MS, 0), 1000 * TQ_DAY_MS), 111);
    rules = tq_default_rules();
    rules.priority.terms[TQ_TERM_SIZE].weight = 1000;
    rules.priority.favours_small = true;
    CU_ASSERT_EQUAL(points(&rules, job_of(10, 1, 0), 0), 900);
}

TEST(caps_act_before_weights_and_are_listed_with_the_terms)
{
    struct tq_rules rules = tq_default_rules();
    rules.priority.is_raw = true;
    rules.priority.terms[TQ_TERM_AGE] = (struct tq_weight){ 2, 30 * TQ_MILLI };
    rules.priority.terms[TQ_TERM_XFACTOR].weight = 10;
    rules.priority.terms[TQ_TERM_CORES].weight = 1;
    rules.priority.group_caps[TQ_GROUP_SERVICE] = 500;
    struct tq_traits job = job_of(4, TQ_MINUTE_MS, 0); /* short of `xfactor_min_time` */
    CU_ASSERT_DOUBLE_EQUAL(points(&rules, job, 39 * TQ_MINUTE_MS), 2 * 30 + 10 * 20 + 4, CLOSE);
    rules.priority.has_most = true;
    rules.priority.most = 501;
    struct tq_terms terms = { 0 };
    stand(&tq_weighted, &rules, job, 99 * TQ_MINUTE_MS, &terms);
    REQUIRE(terms.count == 5);
    CU_ASSERT_STRING_EQUAL(terms.items[2].name, "service_cap");
    CU_ASSERT_DOUBLE_EQUAL(terms.items[2].points, -60, CLOSE);
    CU_ASSERT_STRING_EQUAL(terms.items[4].name, "most");
    CU_ASSERT(terms.items[4].points == -3 && terms.total == 501);
}

TEST(bounds_that_no_factor_can_reach_leave_the_sum_linear_in_fairshare)
{
    struct tq_rules rules = tq_default_rules();
    rules.priority.is_raw = rules.priority.has_least = rules.priority.has_most = true;
    rules.priority.least = 1;
    rules.priority.most = 1000;
    rules.priority.terms[TQ_TERM_AGE].weight = 1;
    rules.priority.terms[TQ_TERM_FAIRSHARE].weight = 100;
    struct tq_traits job = job_of(1, 1, 0);
    CU_ASSERT_FALSE(stand(&tq_weighted, &rules, job, 0, NULL).is_linear_in_fairshare);
    struct tq_standing later = stand(&tq_weighted, &rules, job, TQ_MINUTE_MS, NULL);
    CU_ASSERT(later.is_linear_in_fairshare && later.until_ms == 900 * TQ_MINUTE_MS);
}

TEST(plain_orders_go_by_planned_time)
{
    struct tq_traits narrow = job_of(1, 300, 0);
    struct tq_traits brief = job_of(2, 900, 0);
    brief.planned_ms = 200;
    CU_ASSERT(stand(&tq_shortest, NULL, brief, 0, NULL).priority >
              stand(&tq_shortest, NULL, narrow, 0, NULL).priority);
    CU_ASSERT(stand(&tq_smallest_area, NULL, brief, 0, NULL).priority <
              stand(&tq_smallest_area, NULL, narrow, 0, NULL).priority);
    struct tq_terms terms = { 0 };
    stand(&tq_wfp, NULL, brief, 600, &terms);
    CU_ASSERT_EQUAL(terms.total, 27 * 2);
}

TEST(wfp_orders_as_its_formula_does_and_ties_go_to_the_longer_wait)
{
    enum {
        JOBS = 8 * 6 * 6
    };
    int64_t cores[JOBS], waits[JOBS], limits[JOBS];
    tq_wide priorities[JOBS];
    for (int i = 0; i < JOBS; i++) {
        cores[i] = i % 8 + 1;
        waits[i] = i / 8 % 6 + 1;
        limits[i] = i / 48 + 1;
        struct tq_traits job = job_of(cores[i], limits[i] * TQ_DAY_MS, 0);
        priorities[i] = stand(&tq_wfp, NULL, job, waits[i] * TQ_HOUR_MS, NULL).priority;
    }
    for (int a = 0; a < JOBS; a++) {
        for (int b = 0; b < JOBS; b++) {
            double lead = pow((double)(waits[a] * limits[b]), 3) * (double)cores[a] -
                          pow((double)(waits[b] * limits[a]), 3) * (double)cores[b];
            REQUIRE((priorities[a] > priorities[b]) ==
                    (lead != 0 ? lead > 0 : waits[a] > waits[b]));
        }
    }
}

static int64_t predict(const struct tq_predictor *predictor, int64_t setting, int64_t given_ms)
{
    const struct tq_history history = {
        3, { { .runtime_ms = 1000 }, { .runtime_ms = 3001 }, { .runtime_ms = 10999 } }
    };
    struct tq_prediction_settings settings = { .predictor = predictor, .values = { setting } };
    struct tq_traits job = job_of(1, TQ_HOUR_MS, 0);
    struct tq_forecast_input input = { &settings, &job, &history, given_ms };
    int64_t runtime_ms = job.limit_ms;
    struct tq_error err;
    REQUIRE(predictor->predict(&input, &runtime_ms, &err) == 0);
    return runtime_ms;
}

TEST(predictors_leave_the_limit_until_they_know_better)
{
    CU_ASSERT_EQUAL(predict(&tq_recent_mean, 0, 0), 3000);
    CU_ASSERT_EQUAL(predict(&tq_recent_mean, 3, 0), 5000);
    CU_ASSERT_EQUAL(predict(&tq_recent_mean, 4, 0), TQ_HOUR_MS);
    CU_ASSERT_EQUAL(predict(&tq_trace_predictor, 0, 1234), 1234);
    CU_ASSERT_EQUAL(predict(&tq_trace_predictor, 0, 0), TQ_HOUR_MS);
}
