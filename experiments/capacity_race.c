#include "experiments/capacity_race.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Stands for an undefined value, which is worse than any that a replay gives. */
#define HUGE_EXCESS 1e30

/* The candidates that still run, with their arms after the largest mix's. */
struct field {
    TQ_ARRAY(struct tq_candidate *) runners;
    TQ_ARRAY(struct tq_arm *) arms;
    struct tq_arena arena;
};

struct tq_capacity_rule tq_capacity_rule_of(const struct tq_goal *targets, size_t target_count,
                                            size_t replicate_count, double chance)
{
    static const enum tq_metric always[] = { TQ_METRIC_USE_CORES, TQ_METRIC_USE_MEMORY,
                                             TQ_METRIC_USE_DISK, TQ_METRIC_USE_GPUS,
                                             TQ_METRIC_COST };
    /* 0.55 * 20 is a little over 11. */
    double needed = fmax(1, ceil(chance * (double)replicate_count - 1e-9));
    struct tq_capacity_rule rule = { .targets = targets,
                                     .target_count = target_count,
                                     .replicate_count = replicate_count,
                                     .needed_count = (size_t)needed };
    for (size_t i = 0; i < target_count; i++)
        rule.gauges[rule.gauge_count++] = targets[i].gauge;
    for (size_t i = 0; i < TQ_COUNT_OF(always); i++)
        rule.gauges[rule.gauge_count++].metric = always[i];
    return rule;
}

size_t tq_candidate_tightest(const struct tq_candidate *candidate,
                             const struct tq_capacity_rule *rule)
{
    const size_t *hits = candidate->hit_counts;
    size_t tightest = 0;
    for (size_t i = 1; i < rule->target_count; i++)
        if (hits[i] < hits[tightest] ||
            (hits[i] == hits[tightest] && candidate->excesses[i] > candidate->excesses[tightest]))
            tightest = i;
    return tightest;
}

static double worst_excess(const struct tq_candidate *candidate,
                           const struct tq_capacity_rule *rule)
{
    double worst = -INFINITY;
    for (size_t i = 0; i < rule->target_count; i++)
        worst = fmax(worst, candidate->excesses[i]);
    return worst;
}

bool tq_candidate_is_nearer(const struct tq_candidate *a, const struct tq_candidate *b,
                            const struct tq_capacity_rule *rule)
{
    if (a->fault || b->fault)
        return !a->fault;
    if (a->dropped_count != b->dropped_count)
        return a->dropped_count < b->dropped_count;
    size_t passes[2] = { a->pass_count * b->replicate_count, b->pass_count * a->replicate_count };
    if (passes[0] != passes[1])
        return passes[0] > passes[1];
    return worst_excess(a, rule) < worst_excess(b, rule);
}

static struct tq_contest contest_of(const struct tq_race *race, struct tq_arm *const *arms,
                                    size_t arm_count, size_t replicate_count)
{
    return (struct tq_contest){ .ensemble = race->ensemble,
                                .arms = arms,
                                .arm_count = arm_count,
                                .gauges = race->rule->gauges,
                                .gauge_count = race->rule->gauge_count,
                                .replicate_count = replicate_count,
                                .scoring = TQ_SCORE_BASELINE };
}

struct tq_race *tq_race_create(const struct tq_capacity_site *site,
                               const struct tq_capacity_rule *rule, const struct tq_source *source,
                               const struct tq_ensemble_options *options, struct tq_error *err)
{
    struct tq_race *race = malloc(sizeof *race);
    if (!race) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    *race = (struct tq_race){ .site = site, .rule = rule };
    race->ensemble = tq_ensemble_create(source, options, err);
    struct tq_contest contest = contest_of(race, &site->largest, 1, rule->replicate_count);
    if (race->ensemble && tq_contest_check(&contest, err) == 0)
        return race;
    tq_race_destroy(race);
    return NULL;
}

static void forget_replays(struct tq_candidate *candidate)
{
    for (size_t i = 0; i < candidate->dropped_jobs.count; i++)
        free(candidate->dropped_jobs.items[i]);
    free(candidate->dropped_jobs.items);
    free(candidate->values);
    const struct tq_candidate blank = { .layout = candidate->layout, .fault = candidate->fault };
    memcpy(candidate, &blank, sizeof blank);
}

void tq_race_destroy(struct tq_race *race)
{
    if (!race)
        return;
    for (size_t i = 0; i < race->candidates.count; i++) {
        forget_replays(race->candidates.items[i]);
        free(race->candidates.items[i]->fault);
        free(race->candidates.items[i]);
    }
    free(race->candidates.items);
    tq_tuples_free(&race->numbers);
    tq_ensemble_destroy(race->ensemble);
    free(race);
}

struct tq_candidate *tq_race_enter(struct tq_race *race, struct tq_layout layout)
{
    size_t words[2 + TQ_MOST_KNOBS] = { layout.extra_class, layout.extra_nodes };
    for (size_t k = 0; k < TQ_MOST_KNOBS; k++)
        words[2 + k] = layout.mix.of[k];
    size_t number = tq_tuples_add(&race->numbers, words, TQ_COUNT_OF(words));
    if (number < race->candidates.count)
        return race->candidates.items[number];
    struct tq_candidate *candidate = number == TQ_NO_NAME ? NULL : calloc(1, sizeof *candidate);
    if (!candidate || !TQ_PUSH(race->candidates, candidate)) {
        free(candidate);
        return NULL;
    }
    candidate->layout = layout;
    return candidate;
}

static double excess_over(const struct tq_goal *target, double value)
{
    double excess = (value - target->bound) / (target->bound != 0 ? fabs(target->bound) : 1);
    return isnan(value) ? HUGE_EXCESS : target->is_upper ? excess : -excess;
}

static void score(struct tq_candidate *candidate, const bool *is_unstable,
                  const struct tq_capacity_rule *rule)
{
    for (size_t r = 0; r < candidate->replicate_count; r++) {
        bool passes = true;
        for (size_t t = 0; t < rule->target_count; t++) {
            double value = tq_candidate_values(candidate, t)[r];
            bool holds = !is_unstable[r] && tq_goal_holds(&rule->targets[t], value);
            candidate->hit_counts[t] += holds;
            candidate->excesses[t] +=
                excess_over(&rule->targets[t], value) / (double)candidate->replicate_count;
            passes &= holds;
        }
        candidate->pass_count += passes;
    }
    if (candidate->dropped_count) {
        candidate->pass_count = 0;
        memset(candidate->hit_counts, 0, sizeof candidate->hit_counts);
    }
    candidate->meets = candidate->replicate_count == rule->replicate_count &&
                       candidate->pass_count >= rule->needed_count;
}

/* Takes the arm's values from the contest. False without memory. */
static bool record(struct tq_candidate *candidate, struct tq_contest *contest, size_t arm,
                   const struct tq_capacity_rule *rule)
{
    struct tq_showing *showing = &contest->showings[arm];
    forget_replays(candidate);
    candidate->replicate_count = contest->replicate_count;
    candidate->values = showing->values;
    showing->values = NULL;
    candidate->unstable_count = showing->unstable_count;
    candidate->dropped_count = showing->dropped.count;
    if (candidate->dropped_count)
        candidate->dropped_text = tq_contest_dropped_text(contest, arm);
    score(candidate, showing->is_unstable, rule);
    for (size_t i = 0; i < showing->dropped.count && i < TQ_MOST_NAMED_JOBS; i++) {
        char buffer[TQ_NUMBER_TEXT_SIZE];
        char *job = strdup(tq_contest_job_id(contest, showing->dropped.items[i], buffer));
        if (!job || !TQ_PUSH(candidate->dropped_jobs, job)) {
            free(job);
            return false;
        }
    }
    return true;
}

static bool is_done(const struct tq_candidate *candidate, const struct tq_capacity_rule *rule,
                    enum tq_race_length length)
{
    size_t left = rule->replicate_count - candidate->replicate_count;
    bool is_lost = candidate->dropped_count || candidate->pass_count + left < rule->needed_count;
    return candidate->fault || left == 0 || (length == TQ_UNTIL_DECIDED && is_lost);
}

static int line_up(const struct tq_race *race, struct field *field, struct tq_candidate *candidate,
                   struct tq_error *err)
{
    for (size_t i = 0; i < field->runners.count; i++)
        if (field->runners.items[i] == candidate)
            return 0;
    struct tq_arm *arm = tq_layout_create_arm(race->site, &candidate->layout, &field->arena, err);
    bool is_valid = arm != NULL;
    if (is_valid && TQ_PUSH(field->runners, candidate) && TQ_PUSH(field->arms, arm))
        return 0;
    tq_arm_destroy(arm);
    if (!is_valid && err->kind != TQ_ERROR_INPUT)
        return -1;
    return !is_valid && (candidate->fault = strdup(err->cause)) ? 0 : tq_out_of_memory(err);
}

static int run_lap(struct tq_race *race, struct tq_lab *lab, struct field *field,
                   size_t replicate_count, struct tq_error *err)
{
    struct tq_contest contest =
        contest_of(race, field->arms.items, field->arms.count, replicate_count);
    int status = tq_contests_run(lab, &contest, 1, TQ_STAGE_SEARCH, err);
    for (size_t i = 0; status == 0 && i < field->runners.count; i++)
        if (!record(field->runners.items[i], &contest, i + 1, race->rule))
            status = tq_out_of_memory(err);
    if (status == 0 && replicate_count > race->replicate_count) {
        race->replicate_count = replicate_count;
        race->unscored_count = contest.unscored_count;
        race->distinct_count = contest.distinct_count;
        race->load_error = contest.load_error;
    }
    tq_contest_free(&contest);
    return status;
}

static void retire(struct field *field, const struct tq_capacity_rule *rule,
                   enum tq_race_length length)
{
    size_t kept = 0;
    for (size_t i = 0; i < field->runners.count; i++) {
        if (is_done(field->runners.items[i], rule, length)) {
            tq_arm_destroy(field->arms.items[i + 1]);
        } else {
            field->runners.items[kept++] = field->runners.items[i];
            field->arms.items[kept] = field->arms.items[i + 1];
        }
    }
    field->runners.count = kept;
    field->arms.count = kept + 1;
}

int tq_race_run(struct tq_race *race, struct tq_lab *lab, struct tq_candidate *const *candidates,
                size_t count, enum tq_race_length length, struct tq_error *err)
{
    const struct tq_capacity_rule *rule = race->rule;
    struct field field = { 0 };
    int status = TQ_PUSH(field.arms, race->site->largest) ? 0 : tq_out_of_memory(err);
    for (size_t i = 0; status == 0 && i < count; i++)
        if (!is_done(candidates[i], rule, length))
            status = line_up(race, &field, candidates[i], err);
    /* The first lap is the shortest that can rule a mix out. Later ones repeat it, for nothing. */
    size_t all = rule->replicate_count;
    size_t lap = length == TQ_UNTIL_DECIDED ? all - rule->needed_count + 1 : all;
    for (; status == 0 && field.runners.count > 0; lap *= 2) {
        status = run_lap(race, lab, &field, lap < all ? lap : all, err);
        retire(&field, rule, length);
    }
    for (size_t i = 1; i < field.arms.count; i++)
        tq_arm_destroy(field.arms.items[i]);
    free(field.arms.items);
    free(field.runners.items);
    tq_arena_free(&field.arena);
    return status;
}

size_t tq_race_replay_count(const struct tq_race *race)
{
    const struct tq_layout largest = { .mix = race->site->largest_mix };
    size_t count = race->replicate_count;
    for (size_t i = 0; i < race->candidates.count; i++)
        if (memcmp(&race->candidates.items[i]->layout, &largest, sizeof largest) != 0)
            count += race->candidates.items[i]->replicate_count;
    return count;
}
