/* Charts of series: lines, points, stacks, bars and intervals. */
#include <stdlib.h>

#include "analysis/chart_kinds.h"

#define PLOT_HEIGHT_PX 260
#define MOST_PLOT_HEIGHT_PX 2400
#define BAR_STEP_PX 24
#define INTERVAL_STEP_PX 13
#define PAIRED_BAR_PX 8

/* A value with the range about it. That of a bar or a stack is what it covers. */
struct point {
    size_t series, row;
    double at; /* x, or the number of the category */
    double value, low, high;
};

struct drawing {
    struct tq_canvas *canvas;
    const struct tq_chart *chart;
    bool has_categories;
    struct tq_names series, categories;
    bool *has_value;               /* for each series */
    TQ_ARRAY(struct point) points; /* by series, then by `at` */
    struct tq_scale along, values;
};

/* Said of the series within a category. */
static bool lie_side_by_side(const struct tq_chart *chart)
{
    return chart->kind == TQ_CHART_INTERVALS || chart->kind == TQ_CHART_PAIRED_BARS;
}

static int compare_sizes(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int by_place(const void *first, const void *second)
{
    const struct point *a = first, *b = second;
    return a->at != b->at           ? (a->at > b->at) - (a->at < b->at)
           : a->series != b->series ? compare_sizes(a->series, b->series)
                                    : compare_sizes(a->row, b->row);
}

static int by_series(const void *first, const void *second)
{
    const struct point *a = first, *b = second;
    return a->series != b->series ? compare_sizes(a->series, b->series) : by_place(a, b);
}

static void sort_points(struct drawing *drawing, int (*compare)(const void *, const void *))
{
    if (drawing->points.count > 0)
        qsort(drawing->points.items, drawing->points.count, sizeof(struct point), compare);
}

static bool read_points(struct drawing *drawing)
{
    const struct tq_chart *chart = drawing->chart;
    for (size_t row = 0; row < tq_sheet_rows(chart->data); row++) {
        struct point point = {
            .series = tq_names_add(&drawing->series, tq_sheet_cell(chart->data, row, 0)->text),
            .row = row,
            .at = tq_chart_number(chart, row, 1),
            .value = tq_chart_number(chart, row, 2),
            .low = tq_chart_number(chart, row, 3),
            .high = tq_chart_number(chart, row, 4),
        };
        size_t category = 0;
        if (drawing->has_categories) {
            category = tq_names_add(&drawing->categories, tq_sheet_cell(chart->data, row, 1)->text);
            point.at = (double)category;
        }
        if (point.series == TQ_NO_NAME || category == TQ_NO_NAME ||
            (isfinite(point.at) && !TQ_PUSH(drawing->points, point)))
            return false;
    }
    drawing->has_value = calloc(drawing->series.texts.count + 1, sizeof(bool));
    for (size_t i = 0; drawing->has_value && i < drawing->points.count; i++)
        drawing->has_value[drawing->points.items[i].series] |=
            !isnan(drawing->points.items[i].value);
    return drawing->has_value != NULL;
}

/* Values at one place go end to end, the negative ones in the other direction. */
static void pile_up(struct drawing *drawing)
{
    sort_points(drawing, by_place);
    double above = 0, below = 0;
    for (size_t i = 0; i < drawing->points.count; i++) {
        struct point *point = &drawing->points.items[i];
        if (lie_side_by_side(drawing->chart) || (i > 0 && point->at != point[-1].at))
            above = below = 0;
        double *end = point->value < 0 ? &below : &above;
        point->low = *end;
        *end += isfinite(point->value) ? point->value : 0;
        point->value = point->high = *end;
    }
}

static double plot_height_px(const struct drawing *drawing)
{
    if (!drawing->has_categories)
        return PLOT_HEIGHT_PX;
    double count = fmax((double)drawing->categories.texts.count, 1), step_px = BAR_STEP_PX;
    double slots = (double)drawing->points.count / count + 1;
    if (lie_side_by_side(drawing->chart))
        step_px =
            slots * (drawing->chart->kind == TQ_CHART_INTERVALS ? INTERVAL_STEP_PX : PAIRED_BAR_PX);
    return fmin(fmax(count * step_px, 40), MOST_PLOT_HEIGHT_PX);
}

static enum tq_key_symbol key_symbol(const struct tq_chart *chart)
{
    if (chart->kind == TQ_CHART_STACK || chart->kind == TQ_CHART_BARS ||
        chart->kind == TQ_CHART_PAIRED_BARS)
        return TQ_KEY_FILL;
    if (chart->kind != TQ_CHART_LINES)
        return TQ_KEY_POINT;
    return chart->has_markers ? TQ_KEY_LINE_AND_POINT : TQ_KEY_LINE;
}

static void write_frame(struct drawing *drawing, const struct tq_axis *value_axis)
{
    const struct tq_chart *chart = drawing->chart;
    struct tq_frame frame = { .plot_height_px = plot_height_px(drawing),
                              .series = &drawing->series,
                              .is_in_key = drawing->has_value,
                              .symbol = key_symbol(chart),
                              .has_grid = true };
    drawing->along = tq_scale_start(&chart->x);
    drawing->values = tq_scale_start(value_axis);
    for (size_t i = 0; i < drawing->points.count; i++) {
        const struct point *point = &drawing->points.items[i];
        tq_scale_include(&drawing->along, point->at);
        tq_scale_include(&drawing->values, point->value);
        /* An interval that reaches below zero runs off a log axis, rather than undoing it. */
        if (point->low > 0 || !value_axis->is_log)
            tq_scale_include(&drawing->values, point->low);
        tq_scale_include(&drawing->values, point->high);
    }
    if (drawing->has_categories) {
        tq_settle_across(&drawing->values, TQ_ENDS_PADDED);
        frame.x.scale = &drawing->values;
        frame.y.categories = &drawing->categories;
    } else {
        bool is_tight = frame.symbol == TQ_KEY_FILL || frame.symbol == TQ_KEY_LINE;
        tq_settle_across(&drawing->along, is_tight ? TQ_ENDS_TIGHT : TQ_ENDS_PADDED);
        tq_settle_upwards(&drawing->values, TQ_ENDS_PADDED, frame.plot_height_px);
        frame.x.scale = &drawing->along;
        frame.y.scale = &drawing->values;
    }
    tq_canvas_frame(drawing->canvas, &frame);
}

/* Turns `at` into a place on the canvas. */
static void place_points(struct drawing *drawing)
{
    sort_points(drawing, by_place);
    struct point *points = drawing->points.items;
    double categories = (double)drawing->categories.texts.count;
    for (size_t first = 0, end = 0; first < drawing->points.count; first = end) {
        while (end < drawing->points.count && points[end].at == points[first].at)
            end++;
        for (size_t i = first; i < end; i++) {
            double within = lie_side_by_side(drawing->chart)
                                ? (double)(i - first + 1) / (double)(end - first + 1)
                                : 0.5;
            points[i].at = drawing->has_categories ? 1 - (points[i].at + within) / categories
                                                   : tq_scale_place(&drawing->along, points[i].at);
        }
    }
    sort_points(drawing, by_series);
}

static bool continues(const struct drawing *drawing, size_t index, size_t series)
{
    return index < drawing->points.count && drawing->points.items[index].series == series &&
           !isnan(drawing->points.items[index].value);
}

/* Columns: place, value, low, high, and the value again if no line leads to it. A blank line
 * breaks a curve. Every block ends in a point off the canvas, since gnuplot refuses empty ones. */
static void write_blocks(const struct drawing *drawing)
{
    FILE *script = drawing->canvas->script;
    const struct tq_scale *scale = &drawing->values;
    for (size_t series = 0, i = 0; series < drawing->series.texts.count; series++) {
        fprintf(script, "$s%zu << END\n", series);
        for (; i < drawing->points.count && drawing->points.items[i].series == series; i++) {
            const struct point *point = &drawing->points.items[i];
            if (isnan(point->value))
                continue;
            double value = tq_scale_place(scale, point->value);
            bool goes_on = continues(drawing, i + 1, series);
            bool is_alone = !goes_on && (i == 0 || !continues(drawing, i - 1, series));
            fprintf(script, "%.5f %.5f %.5f %.5f %.5f\n%s", point->at, value,
                    isnan(point->low) ? value : tq_scale_place(scale, point->low),
                    isnan(point->high) ? value : tq_scale_place(scale, point->high),
                    is_alone ? value : -9, goes_on ? "" : "\n");
        }
        fputs("-9 -9 -9 -9 -9\nEND\n", script);
    }
}

static void plot_each(const struct drawing *drawing, const char *how, const char *style)
{
    fprintf(drawing->canvas->script, ", for [i=1:%zu] '$s'.(i-1) using %s ls i %s",
            drawing->series.texts.count, how, style);
}

static void plot_bars(const struct drawing *drawing)
{
    double half =
        lie_side_by_side(drawing->chart) ? 0.5 / (double)(drawing->series.texts.count + 1) : 0.36;
    half /= (double)drawing->categories.texts.count;
    char how[128];
    snprintf(how, sizeof how, "2:1:3:4:($1-%.6f):($1+%.6f) with boxxyerror", half, half);
    plot_each(drawing, how, "fs solid 1 noborder");
}

static void write_plots(const struct drawing *drawing)
{
    const struct tq_chart *chart = drawing->chart;
    bool has_ranges = chart->data->columns.count >= 5;
    switch (chart->kind) {
    case TQ_CHART_LINES:
        if (has_ranges)
            plot_each(drawing, "1:3:4 with filledcurves", "fs transparent solid 0.2 noborder");
        plot_each(drawing, "1:2 with lines", "");
        plot_each(drawing, chart->has_markers ? "1:2 with points" : "1:5 with points", "");
        break;
    case TQ_CHART_POINTS:
        if (has_ranges)
            plot_each(drawing, "1:3:(0):($4-$3) with vectors nohead", "dt solid lw 1.2");
        plot_each(drawing, "1:2 with points", "");
        break;
    case TQ_CHART_STACK:
        plot_each(drawing, "1:3:4 with filledcurves", "fs solid 1 noborder");
        plot_each(drawing, "1:($3<$4 ? $5 : -9) with points", "");
        break;
    case TQ_CHART_BARS:
    case TQ_CHART_PAIRED_BARS:
        plot_bars(drawing);
        break;
    default:
        plot_each(drawing, "3:1:($4-$3):(0) with vectors nohead", "dt solid");
        plot_each(drawing, "2:1 with points", "");
    }
}

bool tq_script_series(struct tq_canvas *canvas)
{
    const struct tq_chart *chart = canvas->chart;
    struct drawing drawing = {
        .canvas = canvas,
        .chart = chart,
        .has_categories = chart->kind == TQ_CHART_BARS || lie_side_by_side(chart),
    };
    struct tq_axis value_axis = drawing.has_categories ? chart->x : chart->y;
    bool has_memory = read_points(&drawing);
    if (has_memory) {
        if (key_symbol(chart) == TQ_KEY_FILL) {
            pile_up(&drawing);
            value_axis.starts_at_zero = true;
        }
        write_frame(&drawing, &value_axis);
        place_points(&drawing);
        write_blocks(&drawing);
        fputs("plot -9", canvas->script);
        if (drawing.points.count > 0)
            write_plots(&drawing);
        fputc('\n', canvas->script);
    }
    tq_names_free(&drawing.series);
    tq_names_free(&drawing.categories);
    free(drawing.has_value);
    free(drawing.points.items);
    return has_memory;
}
