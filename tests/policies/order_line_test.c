/* Every order keeps the contract of core/priority.h, for ordinary settings and for the largest. */
#include <math.h>

#include "core/directory.h"
#include "policies/registry.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

#define SEEDS 6000
#define PIECES 6

struct trial {
    struct dice dice;
    bool is_extreme;
    struct tq_rules rules;
    struct tq_node_class nodes;
    struct tq_resources capacity;
    struct tq_queue_rules queue;
    struct tq_user user;
    struct tq_identity who;
    struct tq_traits job;
    const struct tq_order *order;
    void *self;
};

/* From 1 up, with every order of magnitude as likely as another. */
static int64_t amount(struct trial *trial, int64_t usual, int64_t most)
{
    if (!trial->is_extreme)
        most = tq_min(usual, most);
    else if (one_in(&trial->dice, 3))
        return one_in(&trial->dice, 2) ? most : 1;
    int64_t shift = roll(&trial->dice, 0, 63 - __builtin_clzll((uint64_t)most));
    return roll(&trial->dice, 1, most >> shift);
}

static int64_t signed_amount(struct trial *trial, int64_t usual, int64_t most)
{
    int64_t value = amount(trial, usual, most);
    return one_in(&trial->dice, 3) ? -value : value;
}

static int64_t sometimes(struct trial *trial, int64_t usual, int64_t most)
{
    return one_in(&trial->dice, 3) ? amount(trial, usual, most) : 0;
}

static void roll_settings(struct trial *trial)
{
    struct tq_priority_settings *settings = &trial->rules.priority;
    for (int term = 0; term < TQ_TERM_COUNT; term++) {
        bool is_given = one_in(&trial->dice, term <= TQ_TERM_XFACTOR || trial->is_extreme ? 2 : 4);
        settings->terms[term].weight = is_given ? amount(trial, 1000, TQ_MAX_WEIGHT) : 0;
        settings->terms[term].millicap = sometimes(trial, 100000, INT64_MAX);
    }
    for (int group = 0; group < TQ_TERM_GROUP_COUNT; group++)
        settings->group_caps[group] = sometimes(trial, 10000, INT64_MAX);
    settings->is_raw = one_in(&trial->dice, 2);
    settings->favours_small = one_in(&trial->dice, 2);
    settings->max_age_ms = amount(trial, TQ_DAY_MS, TQ_LAST_TIME_MS);
    settings->max_millixfactor = amount(trial, 100000, INT64_MAX);
    settings->max_bypass = amount(trial, 100, INT64_MAX);
    settings->xfactor_least_limit_ms = sometimes(trial, TQ_HOUR_MS, TQ_LAST_TIME_MS);
    settings->has_least = one_in(&trial->dice, 3);
    settings->has_most = one_in(&trial->dice, 3);
    settings->least = signed_amount(trial, 1000, INT64_MAX / 2);
    settings->most = settings->least + amount(trial, 100000, INT64_MAX / 2);
    trial->rules.fairshare.algorithm = tq_fairshares[roll(&trial->dice, 0, 3)];
    trial->rules.fairshare.gap_weights[TQ_USER] = amount(trial, 2, TQ_MAX_WEIGHT);
}

static tq_wide roll_factor(struct trial *trial)
{
    const struct tq_fairshare_settings *settings = &trial->rules.fairshare;
    if (!settings->algorithm->reach)
        return TQ_POINT * roll(&trial->dice, 0, 7) / 7;
    return TQ_POINT * (int64_t)settings->algorithm->reach(settings) * roll(&trial->dice, -3, 3) / 3;
}

static void roll_job(struct trial *trial)
{
    struct tq_traits *job = &trial->job;
    trial->nodes.count = (uint32_t)amount(trial, 100, TQ_MAX_NODES);
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++) {
        bool has_some = r == TQ_MILLICORES || one_in(&trial->dice, 2);
        trial->nodes.capacity.of[r] = has_some ? amount(trial, 64000, TQ_MAX_AMOUNT) : 0;
        trial->capacity.of[r] = trial->nodes.capacity.of[r] * trial->nodes.count;
        job->asked.of[r] = amount(trial, INT64_MAX, tq_max(trial->capacity.of[r], 1));
    }
    trial->queue.service.priority = (int32_t)signed_amount(trial, 100, INT32_MAX);
    trial->user.priority = (int32_t)signed_amount(trial, 100, INT32_MAX);
    trial->rules.queues = trial->who.queue = &trial->queue;
    trial->rules.users = trial->who.user = &trial->user;
    trial->rules.queue_count = trial->rules.user_count = 1;
    job->who = &trial->who;
    job->queue_capacity = &trial->capacity;
    job->nodes = amount(trial, 100, trial->nodes.count);
    job->limit_ms = amount(trial, TQ_DAY_MS, TQ_UNLIMITED_MS);
    job->planned_ms = amount(trial, TQ_DAY_MS, job->limit_ms);
    job->priority = (int32_t)signed_amount(trial, 100, INT32_MAX);
    job->eligible_ms = amount(trial, TQ_DAY_MS, TQ_LAST_TIME_MS);
    job->passed_over = sometimes(trial, 200, INT64_C(1) << 40);
    job->fairshare = roll_factor(trial);
}

static struct tq_standing stand(const struct trial *trial, const struct tq_traits *job,
                                int64_t time_ms, struct tq_terms *terms)
{
    struct tq_standing line = { .until_ms = TQ_NEVER_MS };
    struct tq_error err;
    REQUIRE(trial->order->stand(trial->self, job, time_ms, &line, terms, &err) == 0);
    REQUIRE(line.priority >= -TQ_MAX_PRIORITY && line.priority <= TQ_MAX_PRIORITY);
    REQUIRE(line.slope >= 0 && line.slope <= TQ_MAX_SLOPE && line.until_ms > time_ms);
    return line;
}

/* What the line foretells, at a later time and, if it says so, with another factor. */
static void check_point(struct trial *trial, struct tq_standing line, int64_t from_ms,
                        int64_t time_ms)
{
    struct tq_traits job = trial->job;
    unsigned reads = trial->order->reads ? trial->order->reads(&trial->rules) : 0;
    REQUIRE(reads & TQ_READS_TIME || (line.slope == 0 && line.until_ms == TQ_NEVER_MS));
    if (!(reads & TQ_READS_PASSED_OVER))
        job.passed_over++;
    if (line.is_linear_in_fairshare || !(reads & TQ_READS_FAIRSHARE))
        job.fairshare = roll_factor(trial);
    struct tq_standing later = stand(trial, &job, time_ms, NULL);
    REQUIRE(later.slope == line.slope);
    REQUIRE(later.priority == line.priority + line.slope * (time_ms - from_ms) +
                                  line.fairshare_weight * (job.fairshare - trial->job.fairshare));
}

static void check_terms(const struct tq_terms *terms)
{
    double sum = 0;
    double size = 0;
    for (size_t i = 0; i < terms->count; i++) {
        sum += terms->items[i].points;
        size += fabs(terms->items[i].points);
    }
    REQUIRE(isnan(terms->total) || fabs(sum - terms->total) <= size * 1e-14);
}

static void follow_pieces(struct trial *trial)
{
    int64_t time_ms = amount(trial, TQ_DAY_MS, TQ_LAST_TIME_MS);
    tq_wide reached = -TQ_MAX_PRIORITY;
    for (int piece = 0; piece < PIECES && time_ms <= TQ_LAST_TIME_MS; piece++) {
        struct tq_terms terms = { 0 };
        struct tq_standing line = stand(trial, &trial->job, time_ms, &terms);
        check_terms(&terms);
        REQUIRE(line.priority >= reached);
        int64_t last_ms = tq_min(line.until_ms - 1, TQ_LAST_TIME_MS);
        check_point(trial, line, time_ms, roll(&trial->dice, time_ms, last_ms));
        check_point(trial, line, time_ms, last_ms);
        reached = line.priority + line.slope * (last_ms - time_ms);
        time_ms = line.until_ms;
    }
}

TEST(a_standing_is_an_exact_line_until_it_bends)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct trial trial = { { seed }, .is_extreme = seed % 2, .rules = tq_default_rules() };
        roll_settings(&trial);
        roll_job(&trial);
        struct tq_site site = { &trial.nodes, 1 };
        for (const struct tq_order *const *order = tq_orders; *order; order++) {
            trial.order = *order;
            trial.self = trial.order->create ? trial.order->create(&trial.rules, &site) : NULL;
            follow_pieces(&trial);
            if (trial.order->destroy)
                trial.order->destroy(trial.self);
        }
    }
}
