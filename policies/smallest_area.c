/* The least cores times planned time first. */
#include "policies/registry.h"

static int stand(void *self, const struct tq_traits *job, int64_t time_ms,
                 struct tq_standing *standing, struct tq_terms *terms, struct tq_error *err)
{
    (void)self, (void)time_ms, (void)err;
    tq_wide area = (tq_wide)job->asked.of[TQ_MILLICORES] * job->planned_ms;
    standing->priority = -area;
    if (terms) {
        double core_s = (double)area / (double)(TQ_MILLI * TQ_SECOND_MS);
        *terms = (struct tq_terms){ -core_s, 1, { { "area", core_s, -core_s } } };
    }
    return 0;
}

const struct tq_order tq_smallest_area = { .name = "smallest-area", .stand = stand };
