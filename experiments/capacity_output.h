/* A capacity plan that has run, for people and for programs. Each function that gives an int
 * returns 0, or -1 with `err` filled. */
#ifndef TQ_EXPERIMENTS_CAPACITY_OUTPUT_H
#define TQ_EXPERIMENTS_CAPACITY_OUTPUT_H

#include "analysis/json.h"
#include "analysis/page.h"
#include "experiments/capacity.h"

int tq_capacity_write_text(const struct tq_capacity *capacity, FILE *out, struct tq_error *err);

/* A row for each mix that was tried, at each growth. */
int tq_capacity_write_csv(const struct tq_capacity *capacity, FILE *out, struct tq_error *err);

/* A site file to lay over today's: the answer at the highest growth that has one. With none, it is
 * only a comment. */
int tq_capacity_write_overlay(const struct tq_capacity *capacity, FILE *out, struct tq_error *err);

/* NULL without memory. */
json_t *tq_capacity_to_json(const struct tq_capacity *capacity);

void tq_capacity_fill_page(const struct tq_capacity *capacity, struct tq_page *page);

/* Tables for people. Free them. */

/* The best mix and its neighbours, in the target that the best comes nearest to missing. */
struct tq_sheet tq_capacity_neighbours(const struct tq_capacity *capacity,
                                       const struct tq_scenario *scenario, bool has_intervals);

/* Each target, under the best mix of each growth. */
struct tq_sheet tq_capacity_chances(const struct tq_capacity *capacity);

/* Each target with no growth, on the trace as it is and on the replicates. */
struct tq_sheet tq_capacity_anchors(const struct tq_capacity *capacity);

struct tq_sheet tq_capacity_probes(const struct tq_capacity *capacity,
                                   const struct tq_bottleneck *bottleneck);

#endif
