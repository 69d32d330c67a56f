#include "experiments/tune_search.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>
#include <string.h>

/* Small rounds let a good point cut the later ones short; their size owes nothing to the cores. */
#define ROUND_SIZE 16
#define FIRST_STRIDES_IN_AXIS 4

struct visit {
    unsigned halvings; /* of its stride */
    bool is_spent;     /* all its neighbours have been tried */
};

struct walk {
    const struct tq_grid_search *search;
    struct tq_grid_point *points; /* with room for the budget, as `visits` has */
    struct visit *visits;
    size_t count, tried_count;
    struct tq_table numbers; /* from the hash of a point to its number, plus one */
    bool lacks_memory;
};

double tq_grid_size(const struct tq_factor *factors, size_t factor_count)
{
    double size = 1;
    for (size_t i = 0; i < factor_count; i++)
        size *= (double)factors[i].count;
    return size;
}

/* Passes over a point that is known, or beyond the budget. */
static void propose(struct walk *walk, const struct tq_grid_point *point, unsigned halvings)
{
    uint64_t hash = tq_hash_bytes(0, point, sizeof *point);
    for (size_t probes = 0, found; (found = tq_table_next(&walk->numbers, hash, &probes));)
        if (memcmp(&walk->points[found - 1], point, sizeof *point) == 0)
            return;
    if (walk->count == walk->search->budget)
        return;
    walk->visits[walk->count].halvings = halvings;
    walk->points[walk->count++] = *point;
    walk->lacks_memory |= !tq_table_add(&walk->numbers, hash, walk->count);
}

static int try_proposed(struct walk *walk, size_t round_size, struct tq_error *err)
{
    int status = walk->lacks_memory ? tq_out_of_memory(err) : 0;
    while (status == 0 && walk->tried_count < walk->count) {
        size_t left = walk->count - walk->tried_count;
        size_t count = left < round_size ? left : round_size;
        status = walk->search->try_points(walk->search->self, walk->points + walk->tried_count,
                                          count, err);
        walk->tried_count += count;
    }
    return status;
}

static void propose_all(struct walk *walk, size_t size)
{
    for (size_t number = 0; number < size; number++) {
        struct tq_grid_point point = { 0 };
        for (size_t axis = walk->search->factor_count, rest = number; axis-- > 0;) {
            point.levels[axis] = rest % walk->search->factors[axis].count;
            rest /= walk->search->factors[axis].count;
        }
        propose(walk, &point, 0);
    }
}

/* Each axis is cut into `count` equal parts, and each part gets one point. */
static void propose_hypercube(struct walk *walk, size_t count)
{
    const struct tq_grid_search *search = walk->search;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    struct tq_grid_point *points = calloc(count, sizeof *points);
    size_t *parts = calloc(count, sizeof *parts);
    if (random && points && parts) {
        gsl_rng_set(random, tq_hash_word(1, search->seed));
        for (size_t axis = 0; axis < search->factor_count; axis++) {
            size_t levels = search->factors[axis].count;
            for (size_t i = 0; i < count; i++)
                parts[i] = i;
            gsl_ran_shuffle(random, parts, count, sizeof *parts);
            for (size_t i = 0; i < count; i++)
                points[i].levels[axis] =
                    (parts[i] * levels + gsl_rng_uniform_int(random, levels)) / count;
        }
        for (size_t i = 0; i < count; i++)
            propose(walk, &points[i], 0);
    } else {
        walk->lacks_memory = true;
    }
    gsl_rng_free(random);
    free(points);
    free(parts);
}

/* Returns the stride. Among names, every other level is a neighbour. */
static size_t propose_along(struct walk *walk, size_t centre, size_t axis)
{
    const struct tq_factor *factor = &walk->search->factors[axis];
    struct tq_grid_point point = walk->points[centre];
    unsigned halvings = walk->visits[centre].halvings;
    if (factor->scale == TQ_FACTOR_NAMES) {
        for (point.levels[axis] = 0; point.levels[axis] < factor->count; point.levels[axis]++)
            propose(walk, &point, halvings);
        return 1;
    }
    size_t level = point.levels[axis], stride = factor->count / FIRST_STRIDES_IN_AXIS >> halvings;
    stride = stride ? stride : 1;
    point.levels[axis] = level > stride ? level - stride : 0;
    propose(walk, &point, halvings);
    point.levels[axis] = level + stride < factor->count ? level + stride : factor->count - 1;
    propose(walk, &point, halvings);
    return stride;
}

/* Some point is not spent, since the grid is connected and has more points than were tried. */
static size_t best_unspent(const struct walk *walk)
{
    size_t best = SIZE_MAX;
    for (size_t number = 0; number < walk->count; number++)
        if (!walk->visits[number].is_spent &&
            (best == SIZE_MAX || walk->search->is_better(walk->search->self, number, best)))
            best = number;
    return best;
}

static void propose_neighbours(struct walk *walk)
{
    size_t centre = best_unspent(walk);
    bool is_finest = true;
    for (size_t axis = 0; axis < walk->search->factor_count; axis++)
        is_finest &= propose_along(walk, centre, axis) == 1;
    walk->visits[centre].is_spent = is_finest;
    walk->visits[centre].halvings++;
}

static int explore(struct walk *walk, struct tq_error *err)
{
    const struct tq_grid_search *search = walk->search;
    double size = tq_grid_size(search->factors, search->factor_count);
    if (size <= (double)search->budget) {
        propose_all(walk, (size_t)size);
        return try_proposed(walk, search->budget, err);
    }
    propose_hypercube(walk, (search->budget + 1) / 2);
    int status = try_proposed(walk, ROUND_SIZE, err);
    while (status == 0 && walk->count < search->budget) {
        propose_neighbours(walk);
        status = try_proposed(walk, ROUND_SIZE, err);
    }
    return status;
}

int tq_grid_search_run(const struct tq_grid_search *search, struct tq_error *err)
{
    struct walk walk = { .search = search,
                         .points = calloc(search->budget, sizeof *walk.points),
                         .visits = calloc(search->budget, sizeof *walk.visits) };
    int status = walk.points && walk.visits ? explore(&walk, err) : tq_out_of_memory(err);
    free(walk.points);
    free(walk.visits);
    tq_table_free(&walk.numbers);
    return status;
}
