#include "workloads/replicate_shake.h"

#define USUAL_REACH_MS (300 * TQ_SECOND_MS)
/* Of the mean run time: further than that is no small change to a workload of short jobs. */
#define MOST_REACH_SHARE 0.1
/* From here on, moves by whole seconds are varied enough, and keep a log's times whole. */
#define COARSE_REACH_MS (10 * TQ_SECOND_MS)

static int64_t default_reach_ms(const struct tq_originals *originals)
{
    double sum_ms = 0;
    for (size_t row = originals->first_row; row < originals->end_row; row++)
        sum_ms += (double)originals->trace->jobs.items[row].runtime_ms;
    double mean_ms = sum_ms / (double)(originals->end_row - originals->first_row);
    int64_t reach_s = (int64_t)(mean_ms * MOST_REACH_SHARE) / TQ_SECOND_MS;
    return tq_min(tq_max(reach_s, 1) * TQ_SECOND_MS, USUAL_REACH_MS);
}

struct tq_shaker tq_shaker_for(const struct tq_originals *originals, int64_t reach_ms)
{
    reach_ms = reach_ms > 0 ? tq_min(reach_ms, TQ_LAST_TIME_MS) : default_reach_ms(originals);
    return (struct tq_shaker){ reach_ms, reach_ms >= COARSE_REACH_MS ? TQ_SECOND_MS : 1 };
}

/* A job bounces off the ends of the period, so that none pile up there. The end gives way if it is
 * too near the start. */
static int64_t shaken_ms(struct tq_shaker shaker, const struct tq_originals *originals,
                         int64_t submit_ms, gsl_rng *rng)
{
    int64_t steps = shaker.reach_ms / shaker.step_ms;
    int64_t first_ms = originals->first_ms;
    int64_t last_ms = tq_max(originals->last_ms, first_ms + shaker.reach_ms);
    int64_t drawn = (int64_t)(gsl_rng_uniform(rng) * (double)(2 * steps + 1));
    submit_ms += (drawn - steps) * shaker.step_ms;
    if (submit_ms < first_ms)
        return 2 * first_ms - submit_ms;
    return submit_ms > last_ms ? 2 * last_ms - submit_ms : submit_ms;
}

bool tq_shake(struct tq_shaker shaker, const struct tq_originals *originals, gsl_rng *rng,
              tq_row_copies *copies)
{
    size_t first_row = originals->first_row;
    if (!TQ_RESERVE(*copies, originals->end_row - first_row))
        return false;
    for (size_t row = first_row, count; row < originals->end_row; row++) {
        int64_t submit_ms =
            shaken_ms(shaker, originals, originals->trace->jobs.items[row].submit_ms, rng);
        /* A job that came after one that it waits for still does. */
        const struct tq_dependency *links = tq_original_links(originals, row, &count);
        for (size_t i = 0; i < count; i++)
            if (links[i].on >= first_row && links[i].on < row)
                submit_ms = tq_max(submit_ms, copies->items[links[i].on - first_row].submit_ms);
        copies->items[copies->count++] =
            (struct tq_row_copy){ .submit_ms = submit_ms, .row = (uint32_t)row };
    }
    return true;
}
