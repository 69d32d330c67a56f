/* WFP: the highest (wait / planned time)^3 x cores first. Its cube root gives the same order, and
 * is a straight line in time. */
#include <math.h>

#include "policies/registry.h"

/* Only billions of cores, planned for milliseconds, come to the steepest slope. */
#define SCALE 0x1p58
#define STEEPEST (TQ_MAX_PRIORITY >> 48)
/* Added to each slope. It outweighs their rounding, so that a true tie goes to the longer wait. */
#define TIE_BREAK 16

static unsigned reads(const struct tq_rules *rules)
{
    (void)rules;
    return TQ_READS_TIME;
}

static int stand(void *self, const struct tq_traits *job, int64_t time_ms,
                 struct tq_standing *standing, struct tq_terms *terms, struct tq_error *err)
{
    (void)self, (void)err;
    double millicores = (double)job->asked.of[TQ_MILLICORES];
    int64_t planned_ms = tq_max(job->planned_ms, 1);
    int64_t wait_ms = tq_max(time_ms - job->eligible_ms, 0);
    if (time_ms < job->eligible_ms) {
        standing->until_ms = job->eligible_ms;
    } else {
        tq_wide slope = (tq_wide)(cbrt(millicores) * SCALE) / planned_ms + TIE_BREAK;
        standing->slope = slope < STEEPEST ? slope : STEEPEST;
        standing->priority = standing->slope * wait_ms;
    }
    if (terms) {
        double ratio = (double)wait_ms / (double)planned_ms;
        double wfp = ratio * ratio * ratio * millicores / TQ_MILLI;
        *terms = (struct tq_terms){ wfp, 1, { { "wfp", wfp, wfp } } };
    }
    return 0;
}

const struct tq_order tq_wfp = { .name = "wfp", .reads = reads, .stand = stand };
