/* The least planned time first. */
#include "policies/registry.h"

static int stand(void *self, const struct tq_traits *job, int64_t time_ms,
                 struct tq_standing *standing, struct tq_terms *terms, struct tq_error *err)
{
    (void)self, (void)time_ms, (void)err;
    standing->priority = -job->planned_ms;
    if (terms) {
        double planned_s = (double)job->planned_ms / TQ_SECOND_MS;
        *terms = (struct tq_terms){ -planned_s, 1, { { "time", planned_s, -planned_s } } };
    }
    return 0;
}

const struct tq_order tq_shortest = { .name = "shortest", .stand = stand };
