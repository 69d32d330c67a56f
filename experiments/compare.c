#include "experiments/compare.h"

#include <stdlib.h>

#include "analysis/fleet.h"

#define LONGEST_NAME 900

/* Whether the site can give the metric a value. */
static bool is_defined(enum tq_metric metric, const struct tq_site *site)
{
    struct tq_resources capacity = tq_site_capacity(site);
    switch (metric) {
    case TQ_METRIC_USE_MEMORY:
        return capacity.of[TQ_MEMORY_MIB] > 0;
    case TQ_METRIC_USE_DISK:
        return capacity.of[TQ_DISK_MIB] > 0;
    case TQ_METRIC_LOST_GPUS:
    case TQ_METRIC_USEFUL_GPUS:
    case TQ_METRIC_ALLOCATED_GPUS:
    case TQ_METRIC_USE_GPUS:
    case TQ_METRIC_STRANDED_GPUS:
        return capacity.of[TQ_MILLIGPUS] > 0;
    case TQ_METRIC_COST:
        return tq_site_has_costs(site);
    case TQ_METRIC_ENERGY:
        return tq_site_has_watts(site);
    default:
        return true;
    }
}

bool tq_bout_has_feedback(const struct tq_bout *bout)
{
    bool has_feedback = bout->ensemble->options.has_feedback;
    for (size_t arm = 0; arm < bout->arms.count; arm++)
        has_feedback |= bout->arms.items[arm]->config->has_feedback;
    return has_feedback;
}

/* False without memory. */
static bool add_once(struct tq_bout *bout, const struct tq_gauge *gauge)
{
    for (size_t i = 0; i < bout->gauges.count; i++)
        if (tq_gauge_equal(&bout->gauges.items[i], gauge))
            return true;
    return TQ_PUSH(bout->gauges, *gauge);
}

static int add_asked(struct tq_bout *bout, const struct tq_gauge *gauge, struct tq_error *err)
{
    for (size_t arm = 0; arm < bout->arms.count; arm++)
        if (!is_defined(gauge->metric, &bout->arms.items[arm]->config->site))
            return tq_bad_input(err,
                                "the nodes of the arm \"%.200s\" have nothing for %s to measure",
                                bout->arms.items[arm]->name, tq_metric_facts[gauge->metric].name);
    return add_once(bout, gauge) ? 0 : tq_out_of_memory(err);
}

/* False without memory. */
static bool add_groups(struct tq_bout *bout, enum tq_grouping by)
{
    const struct tq_groups *groups = tq_ensemble_groups(bout->ensemble, by);
    enum tq_metric metric = bout->gauges.items[0].metric;
    struct tq_gauge gauge = { tq_metric_is_of_jobs(metric) ? metric : TQ_METRIC_RESPONSE, true, by,
                              "" };
    bout->groups[by].first = bout->gauges.count;
    for (size_t i = 0; groups->list.count > 1 && i < groups->list.count; i++) {
        const char *name = groups->list.items[i].name;
        if (i < TQ_MOST_COMPARED_GROUPS && strlen(name) < sizeof gauge.group) {
            snprintf(gauge.group, sizeof gauge.group, "%s", name);
            if (!TQ_PUSH(bout->gauges, gauge))
                return false;
        }
    }
    bout->groups[by].end = bout->gauges.count;
    return true;
}

/* Each metric widens the others' intervals, so one that says little beside them must be asked for.
 */
static bool is_of_interest(const struct tq_bout *bout, enum tq_metric metric)
{
    switch (metric) {
    case TQ_METRIC_PUT_OFF:
        return tq_bout_has_feedback(bout);
    case TQ_METRIC_USEFUL_GPUS:
    case TQ_METRIC_PREEMPTIONS_MEAN:
    case TQ_METRIC_PREEMPTIONS_MAX:
    case TQ_METRIC_ALLOCATED_CORES:
    case TQ_METRIC_ALLOCATED_GPUS:
        return false;
    default:
        return is_defined(metric, &bout->source->home->config->site);
    }
}

static int choose_gauges(struct tq_bout *bout, const struct tq_compare_options *options,
                         struct tq_error *err)
{
    if (add_asked(bout, &options->primary, err) < 0)
        return -1;
    for (enum tq_metric metric = 0; metric < TQ_METRIC_COUNT; metric++)
        if (is_of_interest(bout, metric) && !add_once(bout, &(struct tq_gauge){ .metric = metric }))
            return tq_out_of_memory(err);
    for (size_t i = 0; i < options->gate.count; i++)
        if (options->gate.items[i].kind == TQ_FAIL_IF_GOAL &&
            add_asked(bout, &options->gate.items[i].goal.gauge, err) < 0)
            return -1;
    bout->others = (struct tq_gauge_range){ 1, bout->gauges.count };
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++)
        if (options->by[by] && !add_groups(bout, by))
            return tq_out_of_memory(err);
    return 0;
}

static int create_arms(struct tq_bout *bout, const struct tq_compare_options *options,
                       const struct tq_config_sources *common, struct tq_error *err)
{
    if (!TQ_RESERVE(bout->arms, options->arms.count))
        return tq_out_of_memory(err);
    for (size_t i = 0; i < options->arms.count; i++) {
        struct tq_overlay overlay = { .word = options->arms.items[i] };
        struct tq_arm *arm =
            tq_arm_create(overlay.word, common, &overlay, bout->source->pool_cores, err);
        if (!arm)
            return -1;
        bout->arms.items[bout->arms.count++] = arm;
    }
    return 0;
}

/* Sets up the last bout. */
static int prepare_bout(struct tq_comparison *comparison, const struct tq_config_sources *common,
                        const struct tq_ensemble_options *drawing, struct tq_error *err)
{
    struct tq_bout *bout = &comparison->bouts.items[comparison->bouts.count - 1];
    struct tq_sentence name = { "" };
    tq_sentence_add_cut(&name, bout->source->name, LONGEST_NAME);
    if (comparison->options->load_count > 1)
        tq_sentence_add(&name, " at load %g", drawing->drawing.load);
    if (!(bout->name = strdup(name.text)))
        return tq_out_of_memory(err);
    if (create_arms(bout, comparison->options, common, err) < 0 ||
        !(bout->ensemble = tq_ensemble_create(bout->source, drawing, err)) ||
        choose_gauges(bout, comparison->options, err) < 0)
        return -1;
    struct tq_contest contest = { .ensemble = bout->ensemble,
                                  .arms = bout->arms.items,
                                  .arm_count = bout->arms.count,
                                  .gauges = bout->gauges.items,
                                  .gauge_count = bout->others.end,
                                  .replicate_count = comparison->options->replicates };
    if (tq_contest_check(&contest, err) < 0)
        return -1;
    contest.gauge_count = bout->gauges.count;
    return TQ_PUSH(comparison->contests, contest) ? 0 : tq_out_of_memory(err);
}

int tq_comparison_add(struct tq_comparison *comparison, struct tq_source *source,
                      const struct tq_config_sources *common,
                      const struct tq_ensemble_options *drawing, struct tq_error *err)
{
    const struct tq_compare_options *options = comparison->options;
    for (size_t i = 0; i < comparison->bouts.count; i++)
        if (strcmp(comparison->bouts.items[i].source->name, source->name) == 0)
            source->name = source->options.path;
    struct tq_ensemble_options at_load = *drawing;
    for (size_t i = 0; i == 0 || i < options->load_count; i++) {
        if (!TQ_PUSH(comparison->bouts,
                     (struct tq_bout){ .source = source, .is_further_load = i > 0 })) {
            tq_source_destroy(i > 0 ? NULL : source);
            return tq_out_of_memory(err);
        }
        if (options->load_count > 0)
            at_load.drawing.load = options->loads[i];
        if (prepare_bout(comparison, common, &at_load, err) < 0)
            return -1;
    }
    return 0;
}

/* The intervals of a range hold together, for all arms and traces. */
static void contrast_range(struct tq_comparison *comparison, size_t index,
                           struct tq_gauge_range range)
{
    struct tq_bout *bout = &comparison->bouts.items[index];
    const struct tq_contest *contest = &comparison->contests.items[index];
    double confidence = tq_confidence_for_each(comparison->options->confidence,
                                               comparison->bouts.count * (contest->arm_count - 1) *
                                                   (range.end - range.first));
    for (size_t arm = 1; arm < contest->arm_count; arm++) {
        for (size_t gauge = range.first; gauge < range.end; gauge++) {
            bool is_higher_better = tq_metric_facts[contest->gauges[gauge].metric].is_higher_better;
            struct tq_contrast contrast = tq_contrast_of(
                tq_contest_values(contest, 0, gauge), tq_contest_values(contest, arm, gauge),
                contest->replicate_count, is_higher_better, confidence);
            if (gauge > 0 && gauge < bout->others.end && contest->distinct_count > 1)
                tq_contrast_admit_steady_loss(&contrast, is_higher_better);
            if (contrast.finding == TQ_BETTER && contest->showings[arm].dropped.count > 0)
                contrast.finding = TQ_INCONCLUSIVE;
            bout->contrasts[arm * contest->gauge_count + gauge] = contrast;
        }
    }
}

/* An effect on a metric that no record has is carried over as a share of the baseline's value. */
static int find_model_error(struct tq_bout *bout, struct tq_error *err)
{
    struct tq_model_error *error = &bout->model_error;
    if (tq_model_errors_find(bout->ensemble, bout->gauges.items, 1, error, err) < 0)
        return -1;
    for (size_t arm = 1; error->is_known && arm < bout->arms.count; arm++) {
        const struct tq_contrast *contrast = tq_bout_contrast(bout, arm, 0);
        double effect = tq_gauge_equal(&error->gauge, bout->gauges.items)
                            ? contrast->difference.mean
                            : contrast->change.mean * error->gap.of[TQ_SIMULATED];
        error->is_decisive |= fabs(tq_gap_error(error->gap)) > (isnan(effect) ? 0 : fabs(effect));
    }
    return 0;
}

int tq_comparison_run(struct tq_comparison *comparison, struct tq_lab *lab, struct tq_error *err)
{
    int status = tq_contests_run(lab, comparison->contests.items, comparison->contests.count,
                                 TQ_STAGE_LAST, err);
    if (status != 0)
        return status;
    for (size_t i = 0; i < comparison->bouts.count; i++) {
        struct tq_bout *bout = &comparison->bouts.items[i];
        bout->contrasts = calloc(bout->arms.count * bout->gauges.count, sizeof *bout->contrasts);
        if (!bout->contrasts)
            return tq_out_of_memory(err);
        contrast_range(comparison, i, (struct tq_gauge_range){ 0, 1 });
        contrast_range(comparison, i, bout->others);
        for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++)
            contrast_range(comparison, i, bout->groups[by]);
        if (!bout->is_further_load && find_model_error(bout, err) < 0)
            return -1;
    }
    return tq_comparison_test_gate(comparison) ? 0 : tq_out_of_memory(err);
}

struct tq_estimate tq_comparison_level(const struct tq_comparison *comparison, size_t bout,
                                       size_t arm, size_t gauge)
{
    const struct tq_contest *contest = &comparison->contests.items[bout];
    struct tq_estimate level =
        tq_estimate_mean(tq_contest_values(contest, arm, gauge), contest->replicate_count,
                         comparison->options->confidence);
    if (contest->distinct_count < 2)
        level.low = level.high = NAN;
    return level;
}

size_t tq_comparison_count(const struct tq_comparison *comparison, size_t arm,
                           enum tq_finding finding)
{
    size_t count = 0;
    for (size_t i = 0; i < comparison->bouts.count; i++)
        count += tq_bout_contrast(&comparison->bouts.items[i], arm, 0)->finding == finding;
    return count;
}

enum tq_finding tq_comparison_verdict(const struct tq_comparison *comparison, size_t arm)
{
    bool is_better = tq_comparison_count(comparison, arm, TQ_BETTER) > 0;
    if (tq_comparison_count(comparison, arm, TQ_WORSE) > 0)
        return is_better ? TQ_INCONCLUSIVE : TQ_WORSE;
    for (size_t i = 0; i < comparison->contests.count; i++)
        is_better &= comparison->contests.items[i].showings[arm].dropped.count == 0;
    return is_better ? TQ_BETTER : TQ_INCONCLUSIVE;
}

size_t tq_comparison_best(const struct tq_comparison *comparison)
{
    double sign = tq_metric_facts[comparison->options->primary.metric].is_higher_better ? 1 : -1;
    double best_gain = 0;
    size_t best = 0;
    for (size_t arm = 1; arm < comparison->options->arms.count; arm++) {
        double gain = 0;
        for (size_t i = 0; i < comparison->bouts.count; i++) {
            double change = tq_bout_contrast(&comparison->bouts.items[i], arm, 0)->change.mean;
            gain += isnan(change) ? 0 : sign * change;
        }
        if (tq_comparison_verdict(comparison, arm) == TQ_BETTER && (!best || gain > best_gain)) {
            best = arm;
            best_gain = gain;
        }
    }
    return best;
}

void tq_comparison_free(struct tq_comparison *comparison)
{
    for (size_t i = 0; i < comparison->contests.count; i++)
        tq_contest_free(&comparison->contests.items[i]);
    for (size_t i = comparison->bouts.count; i-- > 0;) {
        struct tq_bout *bout = &comparison->bouts.items[i];
        for (size_t arm = 0; arm < bout->arms.count; arm++)
            tq_arm_destroy(bout->arms.items[arm]);
        free(bout->arms.items);
        free(bout->gauges.items);
        free(bout->contrasts);
        tq_ensemble_destroy(bout->ensemble);
        tq_source_destroy(bout->is_further_load ? NULL : bout->source);
        free(bout->name);
    }
    free(comparison->bouts.items);
    free(comparison->contests.items);
    free(comparison->breaches.items);
}
