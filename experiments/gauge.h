/* What an experiment measures: a metric, of all jobs or of a group, as in "wait.p95[kind=gpu]". */
#ifndef TQ_EXPERIMENTS_GAUGE_H
#define TQ_EXPERIMENTS_GAUGE_H

#include "analysis/groups.h"
#include "analysis/text.h"

enum tq_metric {
    /* Of jobs, and so of any group: */
    TQ_METRIC_RESPONSE, /* area-weighted */
    TQ_METRIC_WAIT_MEAN,
    TQ_METRIC_WAIT_MEDIAN,
    TQ_METRIC_WAIT_P90,
    TQ_METRIC_WAIT_P95,
    TQ_METRIC_WAIT_P99,
    TQ_METRIC_WAIT_MAX,
    TQ_METRIC_SLOWDOWN,
    TQ_METRIC_COMPLETED, /* the share of the jobs */
    TQ_METRIC_PUT_OFF,   /* the mean delay of a submission, under feedback */
    TQ_METRIC_LOST_CORES,
    TQ_METRIC_LOST_GPUS, /* with no group, of the whole replay */
    TQ_METRIC_USEFUL_GPUS,
    /* Of the whole replay: */
    TQ_METRIC_PREEMPTIONS,
    TQ_METRIC_PREEMPTIONS_MEAN, /* for each scored job */
    TQ_METRIC_PREEMPTIONS_MAX,  /* of one instance */
    TQ_METRIC_MAKESPAN,
    TQ_METRIC_THROUGHPUT, /* jobs a day */
    TQ_METRIC_USE_CORES,
    TQ_METRIC_USE_MEMORY,
    TQ_METRIC_USE_DISK,
    TQ_METRIC_USE_GPUS,
    TQ_METRIC_ALLOCATED_CORES, /* the share held until the last submission */
    TQ_METRIC_ALLOCATED_GPUS,
    TQ_METRIC_STRANDED_GPUS, /* the share of GPU time that was idle while a GPU job waited */
    TQ_METRIC_COST,
    TQ_METRIC_ENERGY,
    TQ_METRIC_COUNT
};

enum tq_unit {
    TQ_UNIT_SECONDS,
    TQ_UNIT_SHARE, /* from 0 to 1 */
    TQ_UNIT_NUMBER,
};

struct tq_metric_facts {
    const char *name;      /* "wait.p95" */
    const char *title;     /* "95th percentile of wait" */
    const char *unit_name; /* "s", "share", "core-hours"; may be empty */
    enum tq_unit unit;
    bool is_higher_better;
};

extern const struct tq_metric_facts tq_metric_facts[TQ_METRIC_COUNT];

static inline bool tq_metric_is_of_jobs(enum tq_metric metric)
{
    return metric <= TQ_METRIC_USEFUL_GPUS;
}

#define TQ_GROUP_NAME_SIZE 256

struct tq_gauge {
    enum tq_metric metric;
    bool has_group;
    enum tq_grouping by;
    char group[TQ_GROUP_NAME_SIZE];
};

bool tq_gauge_equal(const struct tq_gauge *a, const struct tq_gauge *b);

/* A bound on a gauge, as in "wait.p95[queue=gpu]<4h" or "use.gpus>=60%". */
struct tq_goal {
    struct tq_gauge gauge;
    bool is_upper, allows_equal;
    /* It was written with a sign and a percent, as "+5%", and is a change from a baseline: 0.05. */
    bool is_relative;
    double bound; /* else in the metric's unit */
};

/* Each returns 0, or -1 with `err` filled. An unknown metric lists the valid ones. */
int tq_gauge_parse(const char *text, struct tq_gauge *gauge, struct tq_error *err);
int tq_goal_parse(const char *text, struct tq_goal *goal, struct tq_error *err);

/* False for NAN. */
bool tq_goal_holds(const struct tq_goal *goal, double value);

struct tq_caption {
    char text[TQ_GROUP_NAME_SIZE + 128];
};

/* As they are typed. */
struct tq_caption tq_gauge_name(const struct tq_gauge *gauge);
struct tq_caption tq_goal_name(const struct tq_goal *goal);

/* "1.91 h", "69.9%", "92.7" */
struct tq_figure tq_show_metric(enum tq_metric metric, double value);

/* In the same unit as `other`, unless they are far apart. */
struct tq_figure tq_show_metric_beside(enum tq_metric metric, double value, double other);

/* "+5.2%", for 0.052 */
struct tq_figure tq_show_change(double change);

/* The unit in which an axis that reaches to `largest` is best drawn: values are divided by
 * `divisor`, and `label` is such as "wait.p95 (hours)". */
struct tq_axis_unit {
    double divisor;
    struct tq_caption label;
};

struct tq_axis_unit tq_gauge_axis_unit(const struct tq_gauge *gauge, double largest);

#endif
