#include "experiments/tune.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A race gives each setting this part of the replicates first, if that is enough to judge by. */
#define RACE_PARTS 3
#define LEAST_RACE_REPLICATES 3
#define RACE_CONFIDENCE 0.9

struct search {
    struct tq_tuning *tuning;
    struct tq_lab *lab;
    char activity[64];
};

/* Candidates that are measured together. */
struct heat {
    struct tq_arm **arms; /* today's, then one for each of `runners` */
    struct tq_candidate **runners;
    size_t count;
};

bool tq_tuning_is_exhaustive(const struct tq_tuning *tuning)
{
    return tq_grid_size(tuning->factors, tuning->factor_count) <= (double)tuning->budget;
}

double tq_goal_measure(const struct tq_goal *goal, double mean, double today_mean)
{
    if (!goal->is_relative)
        return mean;
    return mean == today_mean ? 0 : (mean - today_mean) / today_mean;
}

static bool is_higher_better(const struct tq_tuning *tuning)
{
    return tq_metric_facts[tuning->objective.metric].is_higher_better;
}

static double loss_of(const struct tq_tuning *tuning, const struct tq_candidate *candidate)
{
    double mean = candidate->means[0];
    return isnan(mean) ? INFINITY : is_higher_better(tuning) ? -mean : mean;
}

bool tq_candidate_is_better(const struct tq_tuning *tuning, const struct tq_candidate *candidate,
                            const struct tq_candidate *than)
{
    if (candidate->status != than->status)
        return candidate->status < than->status;
    if (candidate->status == TQ_CANDIDATE_BREAKS && candidate->excess != than->excess)
        return candidate->excess < than->excess;
    return loss_of(tuning, candidate) < loss_of(tuning, than);
}

/* Today's policy wins a tie. NULL if none is feasible. */
static const struct tq_candidate *leader(const struct tq_tuning *tuning)
{
    const struct tq_candidate *best = &tuning->today;
    for (size_t i = 0; i < tuning->candidates.count; i++)
        if (tq_candidate_is_better(tuning, &tuning->candidates.items[i], best))
            best = &tuning->candidates.items[i];
    return best->status == TQ_CANDIDATE_FEASIBLE ? best : NULL;
}

static void judge(const struct tq_tuning *tuning, struct tq_candidate *candidate)
{
    candidate->status = TQ_CANDIDATE_FEASIBLE;
    for (size_t i = 0; i < tuning->goal_count; i++) {
        const struct tq_goal *goal = &tuning->goals[i];
        size_t gauge = tuning->goal_gauges[i];
        double value = tq_goal_measure(goal, candidate->means[gauge], tuning->today.means[gauge]);
        if (tq_goal_holds(goal, value))
            continue;
        double scale = goal->is_relative || goal->bound == 0 ? 1 : fabs(goal->bound);
        candidate->excess += isnan(value) ? INFINITY : fabs(value - goal->bound) / scale;
        candidate->status = TQ_CANDIDATE_BREAKS;
    }
}

static int disqualify(struct tq_tuning *tuning, struct tq_candidate *candidate,
                      enum tq_candidate_status status, const char *cause, struct tq_error *err)
{
    candidate->status = status;
    candidate->cause = tq_arena_copy(&tuning->arena, cause, strlen(cause));
    return candidate->cause ? 0 : tq_out_of_memory(err);
}

/* Leaves it as beaten unless it has had every replicate. */
static int record(struct tq_tuning *tuning, const struct tq_contest *contest, size_t arm,
                  struct tq_candidate *candidate, struct tq_error *err)
{
    size_t count = contest->replicate_count;
    tuning->replay_count += count - candidate->replicate_count;
    candidate->replicate_count = count;
    candidate->objective =
        tq_arena_copy(&tuning->arena, tq_contest_values(contest, arm, 0), count * sizeof(double));
    if (!candidate->objective)
        return tq_out_of_memory(err);
    for (size_t gauge = 0; gauge < tuning->gauge_count; gauge++)
        candidate->means[gauge] =
            tq_estimate_mean(tq_contest_values(contest, arm, gauge), count, tuning->confidence)
                .mean;
    if (contest->showings[arm].dropped.count)
        return disqualify(tuning, candidate, TQ_CANDIDATE_DROPS,
                          tq_contest_dropped_text(contest, arm).text, err);
    if (count == tuning->replicates[TQ_EARLIER])
        judge(tuning, candidate);
    return 0;
}

static int run_heat(struct search *search, const struct heat *heat, size_t replicates,
                    struct tq_error *err)
{
    struct tq_contest contest =
        tq_tuning_contest(search->tuning, TQ_EARLIER, heat->arms, heat->count + 1);
    contest.replicate_count = replicates;
    int status = heat->count ? tq_contests_run(search->lab, &contest, 1, TQ_STAGE_SEARCH, err) : 0;
    for (size_t i = 0; status == 0 && i < heat->count; i++)
        status = record(search->tuning, &contest, i + 1, heat->runners[i], err);
    tq_contest_free(&contest);
    return status;
}

static bool is_out(const struct tq_tuning *tuning, const struct tq_candidate *runner,
                   const struct tq_candidate *best)
{
    return runner->status == TQ_CANDIDATE_DROPS ||
           (best && tq_contrast_of(best->objective, runner->objective, runner->replicate_count,
                                   is_higher_better(tuning), RACE_CONFIDENCE)
                            .finding == TQ_WORSE);
}

static void thin_out(const struct tq_tuning *tuning, struct heat *heat)
{
    const struct tq_candidate *best = leader(tuning);
    size_t kept = 0;
    for (size_t i = 0; i < heat->count; i++) {
        if (is_out(tuning, heat->runners[i], best)) {
            tq_arm_destroy(heat->arms[i + 1]);
        } else {
            heat->arms[kept + 1] = heat->arms[i + 1];
            heat->runners[kept++] = heat->runners[i];
        }
    }
    heat->count = kept;
}

static int race(struct search *search, struct heat *heat, struct tq_error *err)
{
    size_t all = search->tuning->replicates[TQ_EARLIER], first = all / RACE_PARTS;
    if (first >= LEAST_RACE_REPLICATES && !tq_tuning_is_exhaustive(search->tuning)) {
        int status = run_heat(search, heat, first, err);
        if (status != 0)
            return status;
        thin_out(search->tuning, heat);
    }
    return run_heat(search, heat, all, err);
}

static int enter(struct tq_tuning *tuning, const struct tq_grid_point *point, struct heat *heat,
                 struct tq_error *err)
{
    struct tq_candidate *candidate = &tuning->candidates.items[tuning->candidates.count++];
    *candidate = (struct tq_candidate){ .point = *point, .status = TQ_CANDIDATE_BEATEN };
    for (size_t gauge = 0; gauge < tuning->gauge_count; gauge++)
        candidate->means[gauge] = NAN;
    struct tq_arm *arm = tq_tuning_arm(tuning, point, tuning->source->pool_cores, err);
    struct tq_contest alone = tq_tuning_contest(tuning, TQ_EARLIER, &arm, 1);
    if (arm && tq_contest_check(&alone, err) == 0) {
        heat->runners[heat->count++] = candidate;
        heat->arms[heat->count] = arm;
        return 0;
    }
    tq_arm_destroy(arm);
    if (err->kind != TQ_ERROR_INPUT)
        return -1;
    return disqualify(tuning, candidate, TQ_CANDIDATE_INVALID, err->cause, err);
}

static int try_points(void *self, const struct tq_grid_point *points, size_t count,
                      struct tq_error *err)
{
    struct search *search = self;
    struct tq_tuning *tuning = search->tuning;
    snprintf(search->activity, sizeof search->activity, "settings %zu to %zu of %.0f",
             tuning->candidates.count + 1, tuning->candidates.count + count,
             fmin(tq_grid_size(tuning->factors, tuning->factor_count), (double)tuning->budget));
    tq_lab_announce(search->lab, search->activity);
    struct heat heat = { .arms = calloc(count + 1, sizeof(struct tq_arm *)),
                         .runners = calloc(count, sizeof(struct tq_candidate *)) };
    bool has_room = TQ_RESERVE(tuning->candidates, tuning->candidates.count + count);
    int status = heat.arms && heat.runners && has_room ? 0 : tq_out_of_memory(err);
    for (size_t i = 0; status == 0 && i < count; i++)
        status = enter(tuning, &points[i], &heat, err);
    if (status == 0) {
        heat.arms[0] = tuning->arms[0];
        status = race(search, &heat, err);
    }
    for (size_t i = 0; i < heat.count; i++)
        tq_arm_destroy(heat.arms[i + 1]);
    free(heat.arms);
    free(heat.runners);
    return status;
}

static bool is_better(void *self, size_t number, size_t than)
{
    const struct tq_tuning *tuning = ((const struct search *)self)->tuning;
    return tq_candidate_is_better(tuning, &tuning->candidates.items[number],
                                  &tuning->candidates.items[than]);
}

static int measure_today(struct tq_tuning *tuning, struct tq_lab *lab, struct tq_error *err)
{
    struct tq_contest contest = tq_tuning_contest(tuning, TQ_EARLIER, tuning->arms, 1);
    tq_lab_announce(lab, "today's policy");
    int status = tq_contests_run(lab, &contest, 1, TQ_STAGE_SEARCH, err);
    if (status == 0)
        status = record(tuning, &contest, 0, &tuning->today, err);
    tq_contest_free(&contest);
    for (size_t i = 0; status == 0 && i <= tuning->goal_count; i++) {
        size_t gauge = i ? tuning->goal_gauges[i - 1] : 0;
        if (isnan(tuning->today.means[gauge]))
            status = tq_bad_input(err, "%s has no value in the earlier period",
                                  tq_gauge_name(&tuning->gauges[gauge]).text);
    }
    return status;
}

/* The pool that stands in for missing nodes is the trace's, and no part of the site. */
static int write_site(struct tq_tuning *tuning, struct tq_error *err)
{
    struct tq_arm *arm = tuning->chosen == &tuning->today
                             ? tq_arm_create("today", &tuning->layers, NULL, 0, err)
                             : tq_tuning_arm(tuning, &tuning->chosen->point, 0, err);
    if (!arm)
        return -1;
    tuning->site_text = strdup(arm->site_text);
    tq_arm_destroy(arm);
    return tuning->site_text ? 0 : tq_out_of_memory(err);
}

static int check_later(struct tq_tuning *tuning, struct tq_lab *lab, struct tq_error *err)
{
    bool is_change = tuning->chosen != &tuning->today;
    if (is_change && !(tuning->arms[1] = tq_tuning_arm(tuning, &tuning->chosen->point,
                                                       tuning->source->pool_cores, err)))
        return -1;
    if (write_site(tuning, err) < 0)
        return -1;
    tuning->check = tq_tuning_contest(tuning, TQ_LATER, tuning->arms, is_change ? 2 : 1);
    tq_lab_announce(lab, "the later period");
    return tq_contests_run(lab, &tuning->check, 1, TQ_STAGE_LAST, err);
}

int tq_tuning_run(struct tq_tuning *tuning, struct tq_lab *lab, struct tq_error *err)
{
    struct search search = { .tuning = tuning, .lab = lab };
    struct tq_grid_search grid = { .factors = tuning->factors,
                                   .factor_count = tuning->factor_count,
                                   .budget = tuning->budget,
                                   .seed = tuning->options.drawing.seed,
                                   .self = &search,
                                   .try_points = try_points,
                                   .is_better = is_better };
    int status = measure_today(tuning, lab, err);
    if (status == 0)
        status = tq_grid_search_run(&grid, err);
    tq_lab_announce(lab, "");
    if (status != 0 || !(tuning->chosen = leader(tuning)))
        return status;
    return check_later(tuning, lab, err);
}
