/* A figure, described by its data, and drawn by gnuplot. Any text may come from a trace. */
#ifndef TQ_ANALYSIS_CHART_H
#define TQ_ANALYSIS_CHART_H

#include "analysis/sheet.h"

/* What each kind reads from the columns of its data, in order. A series is a text: rows with the
 * same one get one colour and one entry in the key. Categories keep the order of the rows. A
 * series whose values are all NAN uses up its colour, but is not in the key. */
enum tq_chart_kind {
    TQ_CHART_LINES,       /* series, x, y; and for a band, low and high */
    TQ_CHART_POINTS,      /* series, x, y; and for error bars, low and high */
    TQ_CHART_STACK,       /* series, x, y: areas on top of each other, all with the same x */
    TQ_CHART_BARS,        /* series, category, x: horizontal, with the series end to end */
    TQ_CHART_INTERVALS,   /* series, category, x, low, high: a forest plot */
    TQ_CHART_HEAT,        /* category of x, category of y, value */
    TQ_CHART_PAIRED_BARS, /* series, category, x: horizontal, with the series side by side */
};

struct tq_axis {
    const char *label; /* with its unit */
    bool is_log;
    bool starts_at_zero;
    bool is_whole; /* only whole numbers get a tick */
    bool has_mark; /* a dashed line across the chart, such as a target or "no change" */
    double mark;
    const char *mark_label; /* may be NULL */
    bool is_duration;       /* with `is_log`: seconds, whose ticks read "1 min" or "6 h" */
    bool is_continuous;     /* x of a heat map: the middles of equal steps, ticked as numbers */
};

struct tq_chart {
    const char *name;  /* of its files: lower-case letters, digits and hyphens */
    const char *title; /* may be NULL */
    enum tq_chart_kind kind;
    struct tq_axis x, y;
    struct tq_axis colour; /* of a heat map */
    bool has_markers;      /* on lines */
    const struct tq_sheet *data;
};

enum tq_picture_format {
    TQ_PICTURE_SVG,
    TQ_PICTURE_PNG,
    TQ_PICTURE_PDF,
    TQ_PICTURE_FORMAT_COUNT
};

/* "svg", "png", "pdf" */
extern const char *const tq_picture_format_names[TQ_PICTURE_FORMAT_COUNT];

/* Free `bytes`, which end in a NUL that `size` does not count. */
struct tq_picture {
    char *bytes;
    size_t size;
};

#define TQ_NO_GNUPLOT 1

/* The same chart gives the same bytes. Values that are NAN are left out. On a log axis, zero gets
 * a tick of its own, and a negative value makes the axis linear. Returns 0; TQ_NO_GNUPLOT if that
 * is not on PATH; or -1 with `err` filled. */
int tq_chart_draw(const struct tq_chart *chart, enum tq_picture_format format,
                  struct tq_picture *picture, struct tq_error *err);

/* The same for several charts of series, one below the other in one picture. */
int tq_charts_draw(const struct tq_chart *charts, size_t count, enum tq_picture_format format,
                   struct tq_picture *picture, struct tq_error *err);

#endif
