#include "workloads/replicate_mend.h"

#include <math.h>

/* Mending stops here, well inside the tolerance. */
#define AIM (TQ_LOAD_TOLERANCE / 2)
/* A round makes the best of so many changes. With more, fewer picks have to change. */
#define CHANGES_TRIED 32
#define ROUNDS_OF_SWAPS_ALONE 24
#define ROUNDS_FOR_AIM 100
#define ROUNDS_FOR_TOLERANCE 2000

/* 0 for a resource that the trace does not ask for. */
static double error_in(const struct tq_selection *selection, const struct tq_work *work,
                       enum tq_resource resource)
{
    bool is_asked = resource == TQ_MILLICORES || selection->pieces->total.of[resource] > 0;
    return is_asked ? work->of[resource] / selection->scale - 1 : 0;
}

static double worst_error(const struct tq_selection *selection)
{
    double worst = 0;
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        worst = fmax(worst, fabs(error_in(selection, &selection->work, resource)));
    return worst;
}

static double squared_error(const struct tq_selection *selection, const struct tq_work *work)
{
    double sum = 0;
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++) {
        double error = error_in(selection, work, resource);
        sum += error * error;
    }
    return sum;
}

struct change {
    size_t index;
    struct tq_pick pick;
    struct tq_work work; /* of the selection after it */
    double squared_error;
};

/* Another piece in place of a pick's, another share of it, or both. */
static struct change draw_change(const struct tq_selection *selection, bool may_resize,
                                 gsl_rng *rng)
{
    size_t index = (size_t)(gsl_rng_uniform(rng) * (double)selection->picks.count);
    const struct tq_pick *old = &selection->picks.items[index];
    struct change change = { .index = index, .pick = *old, .work = selection->work };
    enum {
        SWAP,
        RESIZE,
        BOTH,
        KINDS
    } kind = may_resize ? gsl_rng_uniform_int(rng, KINDS) : SWAP;
    if (kind != RESIZE)
        tq_pick_draw(&change.pick, selection->pieces, rng);
    /* The cube makes small steps the commonest. */
    double step = kind == SWAP ? 0 : 2 * gsl_rng_uniform(rng) - 1;
    tq_pick_resize(&change.pick, selection->pieces,
                   fmin(fmax(old->share + step * step * step, 0), 1));
    tq_work_add(&change.work, &old->work, -1);
    tq_work_add(&change.work, &change.pick.work, 1);
    change.squared_error = squared_error(selection, &change.work);
    return change;
}

static void make_best_change(struct tq_selection *selection, bool may_resize, gsl_rng *rng)
{
    struct change best = draw_change(selection, may_resize, rng);
    for (int tried = 1; tried < CHANGES_TRIED; tried++) {
        struct change change = draw_change(selection, may_resize, rng);
        if (change.squared_error < best.squared_error)
            best = change;
    }
    if (best.squared_error < squared_error(selection, &selection->work)) {
        selection->picks.items[best.index] = best.pick;
        selection->work = best.work;
    }
}

double tq_mend_selection(struct tq_selection *selection, gsl_rng *rng)
{
    for (int round = 0; round < ROUNDS_FOR_TOLERANCE; round++) {
        if (worst_error(selection) <= (round < ROUNDS_FOR_AIM ? AIM : TQ_LOAD_TOLERANCE))
            break;
        make_best_change(selection, round >= ROUNDS_OF_SWAPS_ALONE, rng);
    }
    return worst_error(selection);
}
