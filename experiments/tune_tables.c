/* The tables of a tuning. */
#include <math.h>
#include <stdlib.h>

#include "experiments/study_report.h"
#include "experiments/tune_report.h"

const char *tq_candidate_status_name(enum tq_candidate_status status)
{
    static const char *const names[TQ_CANDIDATE_STATUS_COUNT] = {
        "feasible", "breaks-constraint", "beaten-early", "drops-jobs", "invalid",
    };
    return names[status];
}

static void add_metric(struct tq_sheet *sheet, const struct tq_gauge *gauge, double value)
{
    tq_sheet_number(sheet, value, tq_show_metric(gauge->metric, value).text);
}

static const char *today_value(const struct tq_tuning *tuning, size_t axis)
{
    return tuning->today_values[axis] ? tuning->today_values[axis] : "(default)";
}

static struct tq_sentence describe_levels(const struct tq_factor *factor)
{
    struct tq_sentence words;
    if (factor->scale == TQ_FACTOR_NAMES || factor->count == 1)
        snprintf(words.text, sizeof words.text, "%zu value%s", factor->count,
                 tq_plural(factor->count));
    else
        snprintf(words.text, sizeof words.text, "%zu from %s to %s", factor->count,
                 factor->levels[0].label, factor->levels[factor->count - 1].label);
    return words;
}

void tq_tuning_tabulate_settings(const struct tq_tuning *tuning, struct tq_sheet *sheet)
{
    const struct tq_candidate *featured = tq_tuning_featured(tuning);
    tq_sheet_column(sheet, "Key");
    tq_sheet_column(sheet, "Today");
    if (featured)
        tq_sheet_column(sheet, "%s", tuning->chosen ? "Tuned" : "Nearest");
    tq_sheet_column(sheet, "Among");
    for (size_t axis = 0; axis < tuning->factor_count; axis++) {
        const struct tq_factor *factor = &tuning->factors[axis];
        tq_sheet_text(sheet, "%s", factor->key);
        tq_sheet_text(sheet, "%s", tq_show_name(today_value(tuning, axis)).text);
        if (featured)
            tq_sheet_text(sheet, "%s", factor->levels[featured->point.levels[axis]].label);
        tq_sheet_text(sheet, "%s", describe_levels(factor).text);
    }
}

void tq_tuning_tabulate_later(const struct tq_tuning *tuning, struct tq_sheet *sheet)
{
    static const char *const columns[] = { "Later period", "Today",    "Tuned",
                                           "Change",       "Interval", "Verdict" };
    for (size_t i = 0; i < TQ_COUNT_OF(columns); i++)
        tq_sheet_column(sheet, "%s", columns[i]);
    for (size_t index = 0; tuning->arms[1] && index < tuning->gauge_count; index++) {
        const struct tq_gauge *gauge = &tuning->gauges[index];
        struct tq_contrast contrast = tq_tuning_contrast(tuning, index);
        struct tq_estimate change = contrast.change;
        tq_sheet_text(sheet, "%s", tq_gauge_name(gauge).text);
        add_metric(sheet, gauge, tq_tuning_later(tuning, false, index).mean);
        add_metric(sheet, gauge, tq_tuning_later(tuning, true, index).mean);
        tq_sheet_number(sheet, change.mean, tq_show_change(change.mean).text);
        if (isfinite(change.low))
            tq_sheet_text(sheet, "%s to %s", tq_show_change(change.low).text,
                          tq_show_change(change.high).text);
        else
            tq_sheet_text(sheet, "-");
        tq_sheet_text(sheet, "%s", tq_finding_name(contrast.finding));
    }
}

static void add_measure(struct tq_sheet *sheet, const struct tq_goal *goal, double mean,
                        double today_mean)
{
    double measure = tq_goal_measure(goal, mean, today_mean);
    if (goal->is_relative)
        tq_sheet_number(sheet, measure, tq_show_change(measure).text);
    else
        add_metric(sheet, &goal->gauge, measure);
}

void tq_tuning_tabulate_goals(const struct tq_tuning *tuning, struct tq_sheet *sheet)
{
    const struct tq_candidate *shown = tuning->chosen ? tuning->chosen : tq_tuning_featured(tuning);
    tq_sheet_column(sheet, "Constraint");
    tq_sheet_column(sheet, "%s", tuning->chosen ? "In the search" : "Today");
    tq_sheet_column(sheet, "%s", tuning->chosen ? "Later" : "Nearest");
    tq_sheet_column(sheet, "%s", "");
    for (size_t i = 0; i < tuning->goal_count; i++) {
        const struct tq_goal *goal = &tuning->goals[i];
        size_t gauge = tuning->goal_gauges[i];
        double today = tuning->today.means[gauge], mean = shown ? shown->means[gauge] : NAN;
        tq_sheet_text(sheet, "%s", tq_goal_name(goal).text);
        add_measure(sheet, goal, tuning->chosen ? mean : today, today);
        if (tuning->chosen)
            add_measure(sheet, goal, tq_tuning_later(tuning, true, gauge).mean,
                        tq_tuning_later(tuning, false, gauge).mean);
        else
            add_measure(sheet, goal, mean, today);
        bool holds = tuning->chosen ? tq_tuning_holds_later(tuning, true, i)
                                    : tq_goal_holds(goal, tq_goal_measure(goal, mean, today));
        tq_sheet_text(sheet, "%s", holds ? "holds" : "broken");
    }
}

static void add_candidate(const struct tq_tuning *tuning, const struct tq_candidate *candidate,
                          size_t gauge_count, struct tq_sheet *sheet)
{
    bool is_today = candidate == &tuning->today;
    if (is_today)
        tq_sheet_text(sheet, "today");
    else
        tq_sheet_text(sheet, "%td", candidate - tuning->candidates.items + 1);
    for (size_t axis = 0; axis < tuning->factor_count; axis++)
        tq_sheet_text(sheet, "%s",
                      is_today ? today_value(tuning, axis)
                               : tuning->factors[axis].levels[candidate->point.levels[axis]].label);
    for (size_t gauge = 0; gauge < gauge_count; gauge++)
        add_metric(sheet, &tuning->gauges[gauge], candidate->means[gauge]);
    tq_sheet_number(sheet, (double)candidate->replicate_count, NULL);
    tq_sheet_text(sheet, "%s",
                  candidate == tuning->chosen ? "chosen"
                                              : tq_candidate_status_name(candidate->status));
}

static int compare_ranks(const void *a, const void *b, void *context)
{
    const struct tq_tuning *tuning = context;
    const struct tq_candidate *first = &tuning->candidates.items[*(const size_t *)a];
    const struct tq_candidate *second = &tuning->candidates.items[*(const size_t *)b];
    int order = tq_candidate_is_better(tuning, second, first) -
                tq_candidate_is_better(tuning, first, second);
    return order ? order : (first > second) - (first < second);
}

void tq_tuning_tabulate_candidates(const struct tq_tuning *tuning, size_t most, bool is_for_people,
                                   struct tq_sheet *sheet)
{
    size_t gauge_count = is_for_people ? 1 : tuning->gauge_count, ranked[TQ_MAX_BUDGET];
    for (size_t i = 0; i < tuning->goal_count; i++)
        if (tuning->goal_gauges[i] >= gauge_count)
            gauge_count = tuning->goal_gauges[i] + 1;
    tq_sheet_column(sheet, "setting");
    for (size_t axis = 0; axis < tuning->factor_count; axis++)
        tq_sheet_column(sheet, "%s", tuning->factors[axis].key);
    for (const struct tq_gauge *gauge = tuning->gauges; gauge < tuning->gauges + gauge_count;
         gauge++)
        tq_sheet_column(sheet, "%s",
                        is_for_people ? tq_gauge_name(gauge).text
                                      : tq_study_metric_column(gauge).text);
    tq_sheet_column(sheet, "replicates");
    tq_sheet_column(sheet, "status");
    add_candidate(tuning, &tuning->today, gauge_count, sheet);
    for (size_t i = 0; i < tuning->candidates.count; i++)
        ranked[i] = i;
    qsort_r(ranked, tuning->candidates.count, sizeof *ranked, compare_ranks, (void *)tuning);
    for (size_t i = 0; i < tuning->candidates.count && i < most; i++)
        add_candidate(tuning, &tuning->candidates.items[ranked[i]], gauge_count, sheet);
}

int tq_tuning_write_csv(const struct tq_tuning *tuning, FILE *out, struct tq_error *err)
{
    struct tq_sheet sheet = { 0 };
    tq_tuning_tabulate_candidates(tuning, SIZE_MAX, false, &sheet);
    int status = tq_sheet_write_csv(&sheet, out, err);
    tq_sheet_free(&sheet);
    return status;
}
