/* The range of an axis of numbers, and its ticks. */
#ifndef TQ_ANALYSIS_CHART_SCALE_H
#define TQ_ANALYSIS_CHART_SCALE_H

#include "analysis/chart.h"
#include "analysis/text.h"

#define TQ_MOST_TICKS 24

struct tq_tick {
    double value;
    struct tq_figure label;
};

/* Start it, show it every value, then settle it. */
struct tq_scale {
    const struct tq_axis *axis;
    double least, most, least_positive; /* of the values */
    bool is_log;
    double zero_stands_at; /* on a log axis */
    double from, to;       /* the ends; on a log axis, their logarithms */
    struct tq_tick ticks[TQ_MOST_TICKS];
    size_t tick_count;
};

enum tq_scale_ends {
    TQ_ENDS_TIGHT,  /* at the least and the greatest value */
    TQ_ENDS_PADDED, /* with room for a marker */
};

struct tq_scale tq_scale_start(const struct tq_axis *axis);

/* Passes over what is not finite. */
void tq_scale_include(struct tq_scale *scale, double value);

/* Ticks are round numbers, at least `least_gap` of the axis apart. */
void tq_scale_settle(struct tq_scale *scale, enum tq_scale_ends ends, double least_gap);

/* From 0 to 1 along the axis. NAN stays so. */
double tq_scale_place(const struct tq_scale *scale, double value);

#endif
