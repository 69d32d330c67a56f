/* Chooses charts that suit the axes of a study. */
#include <math.h>
#include <stdlib.h>

#include "experiments/study_report.h"

#define MOST_LINES 8
#define MOST_CATEGORIES 24
#define MOST_PANELS 12
/* Values that span this ratio get a logarithmic axis. */
#define WIDE_RATIO 30

/* One axis may run along x, some are shown within a chart, and the rest get a chart, or *panel*,
 * for each of their levels. */
struct design {
    enum tq_chart_kind kind;
    size_t along;
    unsigned within, panel_axes;
};

/* The numeric axis with most levels; the load, if no other has more. `axis_count` if none. */
static size_t longest_numeric_axis(const struct tq_study *study)
{
    size_t longest = study->axis_count, most = 1;
    for (size_t axis = 0; axis < study->axis_count; axis++) {
        if (study->axes[axis].scale != TQ_FACTOR_NAMES && study->axes[axis].count > most) {
            longest = axis;
            most = study->axes[axis].count;
        }
    }
    return longest;
}

static struct design design_for(const struct tq_study *study)
{
    struct design design = { .along = longest_numeric_axis(study) };
    bool has_lines = design.along < study->axis_count;
    design.kind = has_lines ? TQ_CHART_LINES : TQ_CHART_INTERVALS;
    size_t shown = 1;
    for (size_t axis = study->axis_count; axis-- > 0;) {
        size_t count = study->axes[axis].count;
        if (axis == design.along || count == 1)
            continue;
        bool has_room = shown * count <= (has_lines ? MOST_LINES : MOST_CATEGORIES);
        /* Traces have scales of their own, so they share a chart only with each other. */
        if (shown > 1 && (!has_room || axis == TQ_AXIS_TRACE)) {
            design.panel_axes |= 1U << axis;
            continue;
        }
        if (has_lines && !has_room)
            design.kind = TQ_CHART_HEAT;
        design.within |= 1U << axis;
        shown *= count;
    }
    return design;
}

static size_t panel_of(const struct tq_study *study, const struct design *design, size_t point)
{
    size_t panel = 0;
    for (size_t axis = 0; axis < study->axis_count; axis++)
        if (design->panel_axes >> axis & 1)
            panel = panel * study->axes[axis].count + tq_study_level(study, point, axis);
    return panel;
}

struct extent {
    double least, most;
};

#define NO_EXTENT ((struct extent){ INFINITY, -INFINITY })

static struct extent widened(struct extent extent, double value)
{
    return (struct extent){ fmin(extent.least, value), fmax(extent.most, value) };
}

static bool is_wide(struct extent extent)
{
    return extent.least > 0 && extent.most >= WIDE_RATIO * extent.least;
}

/* An axis of a chart, and what values are divided by to be drawn on it. */
struct ruler {
    struct tq_axis axis;
    double divisor;
    struct tq_sentence label;
};

static struct ruler level_ruler(const struct tq_study *study, size_t axis)
{
    const struct tq_factor *factor = &study->axes[axis];
    struct ruler ruler = { .divisor = 1, .axis.is_whole = factor->scale == TQ_FACTOR_NUMBERS };
    struct extent extent = NO_EXTENT;
    for (size_t i = 0; i < factor->count; i++) {
        extent = widened(extent, factor->levels[i].number);
        ruler.axis.is_whole &= factor->levels[i].number == floor(factor->levels[i].number);
    }
    ruler.axis.is_log = is_wide(extent);
    const char *unit = "";
    if (factor->scale == TQ_FACTOR_MIB) {
        ruler.divisor = 1024;
        unit = " (GiB)";
    } else if (factor->scale == TQ_FACTOR_SECONDS && ruler.axis.is_log) {
        ruler.axis.is_duration = true;
    } else if (factor->scale == TQ_FACTOR_SECONDS) {
        bool is_long = extent.most > 2 * 3600;
        ruler.divisor = is_long ? 3600 : 60;
        unit = is_long ? " (hours)" : " (minutes)";
    }
    snprintf(ruler.label.text, sizeof ruler.label.text, "%s%s",
             axis == TQ_AXIS_LOAD ? "offered load (share of capacity)" : factor->key, unit);
    return ruler;
}

struct panel {
    const struct tq_study *study;
    const struct design *design;
    size_t number, gauge;
    struct ruler levels, values;
};

static bool is_in(const struct panel *panel, size_t point)
{
    return panel_of(panel->study, panel->design, point) == panel->number;
}

/* False if the panel has no value. */
static bool rule_values(struct panel *panel)
{
    const struct tq_study *study = panel->study;
    struct extent extent = NO_EXTENT;
    for (size_t point = 0; point < tq_study_point_count(study); point++)
        if (is_in(panel, point))
            extent = widened(extent, tq_study_estimate(study, point, panel->gauge).mean);
    struct tq_axis_unit unit =
        tq_gauge_axis_unit(&study->file.gauges.items[panel->gauge], extent.most);
    panel->values = (struct ruler){ .divisor = unit.divisor };
    panel->values.axis.is_log = is_wide(extent);
    panel->values.axis.starts_at_zero = !is_wide(extent) && extent.least < extent.most / 2;
    snprintf(panel->values.label.text, sizeof panel->values.label.text, "%s", unit.label.text);
    return extent.least <= extent.most;
}

static void add_estimate(const struct panel *panel, size_t point, struct tq_sheet *sheet)
{
    struct tq_estimate estimate = tq_study_estimate(panel->study, point, panel->gauge);
    /* No metric is negative, and a logarithmic axis has no room for a band that reaches 0. */
    double least = panel->values.axis.is_log ? estimate.mean / 4 : 0;
    tq_sheet_number(sheet, estimate.mean / panel->values.divisor, NULL);
    if (panel->design->kind == TQ_CHART_HEAT)
        return;
    tq_sheet_number(sheet, (estimate.low <= 0 ? least : estimate.low) / panel->values.divisor,
                    NULL);
    tq_sheet_number(sheet, estimate.high / panel->values.divisor, NULL);
}

static void add_row(const struct panel *panel, size_t point, struct tq_sheet *sheet)
{
    const struct tq_study *study = panel->study;
    const struct design *design = panel->design;
    struct tq_sentence label = tq_study_label(study, point, design->within);
    if (design->kind == TQ_CHART_INTERVALS) {
        tq_sheet_text(sheet, "%s", "");
        tq_sheet_text(sheet, "%s", *label.text ? label.text : "the site");
    } else {
        const struct tq_level *level =
            &study->axes[design->along].levels[tq_study_level(study, point, design->along)];
        if (design->kind == TQ_CHART_HEAT)
            tq_sheet_text(sheet, "%s", level->label);
        tq_sheet_text(sheet, "%s", label.text);
        if (design->kind == TQ_CHART_LINES)
            tq_sheet_number(sheet, level->number / panel->levels.divisor, NULL);
    }
    add_estimate(panel, point, sheet);
}

static void add_columns(const struct panel *panel, struct tq_sheet *sheet)
{
    enum tq_chart_kind kind = panel->design->kind;
    if (kind == TQ_CHART_HEAT)
        tq_sheet_column(sheet, "%s", panel->study->axes[panel->design->along].key);
    tq_sheet_column(sheet, "series");
    if (kind != TQ_CHART_HEAT)
        tq_sheet_column(sheet, "%s", kind == TQ_CHART_LINES ? panel->levels.label.text : "cell");
    tq_sheet_column(sheet, "%s", panel->values.label.text);
    if (kind != TQ_CHART_HEAT) {
        tq_sheet_column(sheet, "low");
        tq_sheet_column(sheet, "high");
    }
}

/* Lines must go from left to right, in whatever order the levels were listed. */
static int compare_places(const void *a, const void *b, void *context)
{
    const struct panel *panel = context;
    size_t points[] = { *(const size_t *)a, *(const size_t *)b }, along = panel->design->along;
    double x[2] = { 0 };
    for (size_t i = 0; along < panel->study->axis_count && i < 2; i++)
        x[i] =
            panel->study->axes[along].levels[tq_study_level(panel->study, points[i], along)].number;
    return x[0] != x[1] ? (x[0] > x[1]) - (x[0] < x[1])
                        : (points[0] > points[1]) - (points[0] < points[1]);
}

/* Returns one of the panel's points. */
static size_t fill_sheet(struct panel *panel, struct tq_sheet *sheet)
{
    size_t points[TQ_MAX_STUDY_POINTS] = { 0 }, count = 0;
    for (size_t point = 0; point < tq_study_point_count(panel->study); point++)
        if (is_in(panel, point))
            points[count++] = point;
    qsort_r(points, count, sizeof *points, compare_places, panel);
    add_columns(panel, sheet);
    for (size_t i = 0; i < count; i++)
        add_row(panel, points[i], sheet);
    return points[0];
}

static void draw(struct panel *panel, struct tq_page *page)
{
    const struct design *design = panel->design;
    struct tq_sheet sheet = { 0 };
    struct tq_sentence title =
        tq_study_label(panel->study, fill_sheet(panel, &sheet), design->panel_axes);
    char name[64];
    snprintf(name, sizeof name, "metric-%zu-chart-%zu", panel->gauge + 1, panel->number + 1);
    struct tq_axis levels = panel->levels.axis, values = panel->values.axis;
    levels.label = panel->levels.label.text;
    values.label = panel->values.label.text;
    struct tq_chart chart = {
        .name = name, .title = *title.text ? title.text : NULL, .kind = design->kind, .data = &sheet
    };
    if (design->kind == TQ_CHART_LINES) {
        chart.x = levels;
        chart.y = values;
        chart.has_markers = true;
    } else if (design->kind == TQ_CHART_HEAT) {
        chart.x.label = panel->study->axes[design->along].key;
        chart.colour = values;
    } else {
        chart.x = values;
    }
    tq_page_chart(page, &chart);
    tq_sheet_free(&sheet);
}

void tq_study_add_charts(const struct tq_study *study, size_t gauge, struct tq_page *page)
{
    struct design design = design_for(study);
    struct panel panel = { .study = study, .design = &design, .gauge = gauge };
    if (design.kind == TQ_CHART_LINES)
        panel.levels = level_ruler(study, design.along);
    size_t count = panel_of(study, &design, tq_study_point_count(study) - 1) + 1;
    for (; panel.number < count && panel.number < MOST_PANELS; panel.number++) {
        if (rule_values(&panel))
            draw(&panel, page);
        else
            tq_page_paragraph(page, "The metric has no value here.");
    }
    if (count > MOST_PANELS)
        tq_page_paragraph(page, "These are the first %d charts of %s. results.csv has every value.",
                          MOST_PANELS, tq_show_count(count).text);
}
