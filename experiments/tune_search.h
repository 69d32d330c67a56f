/* Chooses which points of a grid to try, knowing only which of two was better.
 *
 * A grid that fits the budget is tried whole. Otherwise a Latin hypercube takes half of the budget,
 * and a compass search the rest: it tries the neighbours of the best point along each axis, halves
 * its stride when none is better, and at a stride of one goes on from the next best point. */
#ifndef TQ_EXPERIMENTS_TUNE_SEARCH_H
#define TQ_EXPERIMENTS_TUNE_SEARCH_H

#include "experiments/study_factor.h"

struct tq_grid_point {
    size_t levels[TQ_MAX_VARIED_KEYS]; /* 0 beyond the factors */
};

struct tq_grid_search {
    const struct tq_factor *factors; /* only their counts and scales are read */
    size_t factor_count;
    size_t budget; /* the most points to try */
    uint64_t seed;
    void *self;
    /* Points are numbered in the order in which they come here, and none comes twice. Returns 0,
     * or else what ends the search. */
    int (*try_points)(void *self, const struct tq_grid_point *points, size_t count,
                      struct tq_error *err);
    bool (*is_better)(void *self, size_t number, size_t than);
};

/* How many points the grid has, which may be more than a size_t holds. */
double tq_grid_size(const struct tq_factor *factors, size_t factor_count);

/* Returns 0, what `try_points` did if that is not 0, or -1 with `err` filled. */
int tq_grid_search_run(const struct tq_grid_search *search, struct tq_error *err);

#endif
