/* The page of a tuning. */
#include <math.h>

#include "experiments/report_cells.h"
#include "experiments/tune_report.h"

#define CANDIDATES_SHOWN 15
#define WIDE_RATIO 30

static void add_answer(void *page, const char *label, const char *sentence)
{
    (void)label;
    tq_page_answer(page, "%s", sentence);
}

static void add_table(const struct tq_tuning *tuning, struct tq_page *page,
                      void (*tabulate)(const struct tq_tuning *, struct tq_sheet *))
{
    struct tq_sheet sheet = { 0 };
    tabulate(tuning, &sheet);
    if (sheet.lacks_memory || tq_sheet_rows(&sheet) > 0)
        tq_page_table(page, &sheet);
    tq_sheet_free(&sheet);
}

static void add_changes(const struct tq_tuning *tuning, struct tq_page *page)
{
    static const char *const columns[] = { "series", "metric", "change (%)", "low", "high" };
    struct tq_sheet sheet = { 0 };
    for (size_t i = 0; i < TQ_COUNT_OF(columns); i++)
        tq_sheet_column(&sheet, "%s", columns[i]);
    for (size_t gauge = 0; gauge < tuning->gauge_count; gauge++) {
        struct tq_estimate change = tq_tuning_contrast(tuning, gauge).change;
        tq_sheet_text(&sheet, "%s", "");
        tq_sheet_text(&sheet, "%s", tq_gauge_name(&tuning->gauges[gauge]).text);
        tq_sheet_number(&sheet, 100 * change.mean, NULL);
        tq_sheet_number(&sheet, 100 * change.low, NULL);
        tq_sheet_number(&sheet, 100 * change.high, NULL);
    }
    tq_page_chart(page,
                  &(struct tq_chart){
                      .name = "later-period",
                      .title = "The tuned policy against today's, on the later period",
                      .kind = TQ_CHART_INTERVALS,
                      .x = { .label = "change (%)", .has_mark = true, .mark_label = "no change" },
                      .data = &sheet });
    tq_sheet_free(&sheet);
}

struct span {
    struct tq_axis_unit unit;
    bool is_wide;
};

static struct span span_of(const struct tq_tuning *tuning, size_t gauge)
{
    double least = tuning->today.means[gauge], most = least;
    for (size_t i = 0; i < tuning->candidates.count; i++) {
        least = fmin(least, tuning->candidates.items[i].means[gauge]);
        most = fmax(most, tuning->candidates.items[i].means[gauge]);
    }
    return (struct span){ tq_gauge_axis_unit(&tuning->gauges[gauge], most),
                          least > 0 && most >= WIDE_RATIO * least };
}

/* Of the objective against the gauge of the first constraint that has another, or else against
 * the order of trying. */
struct scatter {
    size_t gauge; /* 0 for that order */
    struct span x, y;
    struct tq_sheet sheet;
};

static void add_point(const struct tq_tuning *tuning, struct scatter *scatter, const char *series,
                      const struct tq_candidate *candidate)
{
    double order =
        candidate == &tuning->today ? 0 : (double)(candidate - tuning->candidates.items + 1);
    tq_sheet_text(&scatter->sheet, "%s", series);
    tq_sheet_number(
        &scatter->sheet,
        scatter->gauge ? candidate->means[scatter->gauge] / scatter->x.unit.divisor : order, NULL);
    tq_sheet_number(&scatter->sheet, candidate->means[0] / scatter->y.unit.divisor, NULL);
}

static void add_points(const struct tq_tuning *tuning, struct scatter *scatter)
{
    static const char *const series[] = { "tried", "breaks a constraint", "beaten early",
                                          "drops jobs" };
    for (enum tq_candidate_status status = 0; status < TQ_COUNT_OF(series); status++)
        for (size_t i = 0; i < tuning->candidates.count; i++)
            if (tuning->candidates.items[i].status == status &&
                &tuning->candidates.items[i] != tuning->chosen)
                add_point(tuning, scatter, series[status], &tuning->candidates.items[i]);
    add_point(tuning, scatter, "today", &tuning->today);
    if (tuning->arms[1])
        add_point(tuning, scatter, "chosen", tuning->chosen);
}

static void add_scatter(const struct tq_tuning *tuning, struct tq_page *page)
{
    size_t first = 0;
    while (first < tuning->goal_count && tuning->goal_gauges[first] == 0)
        first++;
    struct scatter scatter = { .gauge =
                                   first < tuning->goal_count ? tuning->goal_gauges[first] : 0 };
    scatter.x = span_of(tuning, scatter.gauge);
    scatter.y = span_of(tuning, 0);
    struct tq_chart chart = {
        .name = "search",
        .title = "Each setting, on the earlier period",
        .kind = TQ_CHART_POINTS,
        .x = { .label = "setting, in the order tried", .is_whole = true },
        .y = { .label = scatter.y.unit.label.text, .is_log = scatter.y.is_wide },
        .data = &scatter.sheet,
    };
    if (scatter.gauge) {
        const struct tq_goal *goal = &tuning->goals[first];
        double bound = goal->is_relative ? tuning->today.means[scatter.gauge] * (1 + goal->bound)
                                         : goal->bound;
        chart.x = (struct tq_axis){ .label = scatter.x.unit.label.text,
                                    .is_log = scatter.x.is_wide,
                                    .has_mark = true,
                                    .mark = bound / scatter.x.unit.divisor,
                                    .mark_label = "constraint" };
    }
    tq_sheet_column(&scatter.sheet, "series");
    tq_sheet_column(&scatter.sheet, "%s", chart.x.label);
    tq_sheet_column(&scatter.sheet, "%s", chart.y.label);
    add_points(tuning, &scatter);
    tq_page_chart(page, &chart);
    tq_sheet_free(&scatter.sheet);
}

static void tabulate_best(const struct tq_tuning *tuning, struct tq_sheet *sheet)
{
    tq_tuning_tabulate_candidates(tuning, CANDIDATES_SHOWN, true, sheet);
}

void tq_tuning_fill_page(const struct tq_tuning *tuning, struct tq_page *page)
{
    tq_tuning_tell_answer(tuning, add_answer, page);
    tq_tuning_tell_warnings(tuning, tq_page_hear_warning, page);
    add_table(tuning, page, tq_tuning_tabulate_settings);
    add_table(tuning, page, tq_tuning_tabulate_goals);
    if (tuning->arms[1]) {
        tq_page_heading(page, "The test");
        add_changes(tuning, page);
        add_table(tuning, page, tq_tuning_tabulate_later);
    }
    tq_page_heading(page, "The search");
    add_scatter(tuning, page);
    tq_page_paragraph(page, "Today's policy and the best settings. settings.csv has them all.");
    add_table(tuning, page, tabulate_best);
    tq_page_heading(page, "Method");
    tq_tuning_tell_method(tuning, tq_page_hear_item, page);
    if (tuning->chosen)
        tq_page_listing(page, "The site file", tuning->site_text);
}
