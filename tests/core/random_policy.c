/* Random orders, fairshare, predictors and keys of backfill. */
#include "policies/registry.h"
#include "tests/core/random_rules.h"

static uint64_t hash_all(uint64_t hash, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = tq_hash_word(hash, (uint64_t)values[i]);
    return tq_hash_word(0, hash);
}

static uint64_t hash_fixed_traits(const struct tq_traits *job)
{
    const int64_t values[] = { job->nodes, job->submit_ms, job->limit_ms, job->priority };
    uint64_t hash = hash_all(0, values, TQ_COUNT_OF(values));
    hash = hash_all(hash, job->asked.of, TQ_RESOURCE_COUNT);
    return hash_all(hash, job->queue_capacity->of, TQ_RESOURCE_COUNT);
}

static unsigned reads_all(const struct tq_rules *rules)
{
    (void)rules;
    return TQ_READS_TIME | TQ_READS_FAIRSHARE | TQ_READS_PASSED_OVER;
}

/* The worst that a script could do: a new line every so often, which any trait changes. */
static int stand_scrambled(void *self, const struct tq_traits *job, int64_t time_ms,
                           struct tq_standing *standing, struct tq_terms *terms,
                           struct tq_error *err)
{
    (void)terms, (void)err;
    int64_t span_ms = *(const int64_t *)self;
    const int64_t values[] = { time_ms / span_ms, job->eligible_ms, job->planned_ms,
                               job->passed_over, (int64_t)job->fairshare };
    uint64_t hash = hash_all(hash_fixed_traits(job), values, TQ_COUNT_OF(values));
    standing->slope = hash / 5 % 4;
    standing->priority =
        ((tq_wide)(hash % 5) - 2) * span_ms + standing->slope * (time_ms % span_ms);
    standing->until_ms = (time_ms / span_ms + 1) * span_ms;
    return 0;
}

static const struct tq_order scrambled_order = { .name = "scrambled",
                                                 .reads = reads_all,
                                                 .stand = stand_scrambled };

/* Any trait or past job changes its answer, which may be 0 or beyond the limit. */
static int predict_scrambled(const struct tq_forecast_input *input, int64_t *runtime_ms,
                             struct tq_error *err)
{
    (void)err;
    uint64_t hash = hash_fixed_traits(input->job);
    for (size_t i = 0; i < input->history->count; i++) {
        const struct tq_past_job *past = &input->history->jobs[i];
        const int64_t values[] = { past->runtime_ms, past->limit_ms, past->end_ms,
                                   past->millicores };
        hash = hash_all(hash, values, TQ_COUNT_OF(values));
    }
    *runtime_ms = *runtime_ms * (int64_t)(hash % 6) / 4;
    return 0;
}

static const struct tq_predictor scrambled_predictor = { .name = "scrambled",
                                                         .predict = predict_scrambled };

static void make_weights(struct tq_priority_settings *priority, int64_t tick_ms, struct dice *dice)
{
    static const int64_t weights[] = { 1, 1, 3, 10, 100, 1000 };
    static const int64_t millicaps[] = { 100, 500, 1500, 3000, 20000 };
    int64_t rarity = roll(dice, 3, 8);
    bool has_caps = one_in(dice, 2);
    priority->is_raw = one_in(dice, 2);
    for (int term = 0; term < TQ_TERM_COUNT; term++) {
        bool is_used = one_in(dice, term <= TQ_TERM_BYPASS ? 2 : rarity);
        priority->terms[term].weight = is_used ? PICK(dice, weights) : 0;
        priority->terms[term].millicap = has_caps && one_in(dice, 3) ? PICK(dice, millicaps) : 0;
    }
    for (int group = 0; group < TQ_TERM_GROUP_COUNT; group++)
        priority->group_caps[group] = has_caps && one_in(dice, 3) ? PICK(dice, weights) : 0;
    priority->max_age_ms = tick_ms * roll(dice, 5, 100);
    priority->max_millixfactor = 500 * roll(dice, 3, 20);
    priority->max_bypass = roll(dice, 1, 6);
    priority->xfactor_least_limit_ms = tick_ms * roll(dice, 1, 10);
    priority->favours_small = one_in(dice, 2);
    priority->has_least = has_caps && one_in(dice, 3);
    priority->has_most = has_caps && one_in(dice, 3);
    priority->least = PICK(dice, weights);
    priority->most = priority->least + PICK(dice, weights);
}

static void make_fairshare(struct tq_fairshare_settings *fairshare, int64_t tick_ms,
                           struct dice *dice)
{
    static const struct tq_fairshare *const algorithms[] = { &tq_fair_tree, &tq_classic,
                                                             &tq_windows, &tq_drf };
    fairshare->algorithm = PICK(dice, algorithms);
    fairshare->period_ms = tick_ms * roll(dice, 1, 12);
    fairshare->half_life_ms = one_in(dice, 4) ? 0 : tick_ms * roll(dice, 5, 100);
    fairshare->billing.of[TQ_MEMORY_MIB] = 100000 * one_in_up_to(dice, 3, 3);
    fairshare->billing.of[TQ_MILLIGPUS] = 1000 * one_in_up_to(dice, 3, 4);
    fairshare->bills_largest = one_in(dice, 4);
    fairshare->window_ms = fairshare->period_ms * roll(dice, 1, 4);
    fairshare->window_count = roll(dice, 1, 4);
    fairshare->millidecay = 250 * roll(dice, 1, 4);
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        fairshare->gap_weights[c] = roll(dice, 0, 3);
}

static void make_order(struct random_rules *made, int64_t tick_ms, struct dice *dice)
{
    static const struct tq_order *const orders[] = { &tq_weighted,      &tq_weighted,
                                                     &tq_weighted,      &tq_shortest,
                                                     &tq_smallest_area, &tq_wfp,
                                                     &scrambled_order };
    struct tq_priority_settings *priority = &made->rules.priority;
    priority->order = PICK(dice, orders);
    priority->period_ms = tick_ms * one_in_up_to(dice, 3, 12);
    made->scramble_ms = tick_ms * roll(dice, 1, 40);
    priority->script = &made->scramble_ms;
    make_weights(priority, tick_ms, dice);
}

void random_policy_init(struct random_rules *made, int64_t tick_ms, struct dice *dice)
{
    static const struct tq_predictor *const predictors[] = { &tq_recent_mean, &tq_trace_predictor,
                                                             &tq_trace_predictor,
                                                             &scrambled_predictor };
    struct tq_rules *rules = &made->rules;
    if (one_in(dice, 2))
        make_order(made, tick_ms, dice);
    if (one_in(dice, made->rarity)) {
        make_fairshare(&rules->fairshare, tick_ms, dice);
        rules->priority.terms[TQ_TERM_FAIRSHARE].weight = one_in(dice, 2) ? 1000 : 3;
        rules->priority.order = rules->priority.order ? rules->priority.order : &tq_weighted;
    }
    if (one_in(dice, made->rarity)) {
        rules->prediction.predictor = PICK(dice, predictors);
        if (rules->prediction.predictor == &tq_recent_mean)
            rules->prediction.values[0] = roll(dice, 0, 3);
    }
    if (one_in(dice, made->rarity))
        rules->backfill_order = one_in(dice, 2) ? TQ_BACKFILL_SHORTEST : TQ_BACKFILL_BEST_FIT;
    rules->backfill_depth = one_in_up_to(dice, made->rarity, 5);
}
