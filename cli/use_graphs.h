/* Graphs of the cores and the memory that an attempt has used. `nodes` is the list that
 * tq_put_use_series gives, and some of them have points. */
#ifndef TQ_CLI_USE_GRAPHS_H
#define TQ_CLI_USE_GRAPHS_H

#include "analysis/chart.h"
#include "live/wire.h"

/* In the order of a point's parts. */
enum tq_use_part {
    TQ_USE_TIME,
    TQ_USE_CORES,
    TQ_USE_MEMORY,
};

struct tq_use_unit {
    const char *name; /* "min", "cores", "GiB" */
    double size;      /* in those of a point */
};

double tq_use_at(const json_t *node, size_t point, enum tq_use_part part);

/* The cores or the memory that it was given; 0 if that has no limit. */
double tq_use_asked(const json_t *node, enum tq_use_part part);

/* How far an axis must reach to show all the nodes, and what they asked for. */
double tq_use_extent(const json_t *nodes, enum tq_use_part part);

struct tq_use_unit tq_use_unit_for(enum tq_use_part part, double extent);

/* For each node, both graphs side by side in 80 columns of ASCII. */
void tq_print_use_graphs(const json_t *nodes, FILE *out);

/* Nodes that asked for the same share a chart of each. Returns as tq_chart_draw does. */
int tq_draw_use_graphs(const json_t *nodes, const char *title, enum tq_picture_format format,
                       struct tq_picture *picture, struct tq_error *err);

#endif
