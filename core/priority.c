#include "core/priority.h"

#include <math.h>

#include "core/directory.h"

const char *tq_term_name(size_t term)
{
    static const char *const names[TQ_TERM_COUNT + 1] = {
        "age",  "xfactor", "bypass", "size", "nodes",   "cores",     "memory", "gpus",
        "time", "queue",   "qos",    "user", "account", "fairshare", "job",
    };
    return names[term];
}

const char *tq_term_group_name(size_t group)
{
    static const char *const names[TQ_TERM_GROUP_COUNT + 1] = { "service", "resources",
                                                                "credentials" };
    return names[group];
}

static int stand_by_rank(void *self, const struct tq_traits *job, int64_t time_ms,
                         struct tq_standing *standing, struct tq_terms *terms, struct tq_error *err)
{
    (void)self, (void)time_ms, (void)err;
    const struct tq_identity *who = job->who;
    const enum tq_term in_turn[] = { TQ_TERM_QUEUE, TQ_TERM_QOS, TQ_TERM_JOB };
    const int32_t ranks[] = { tq_identity_priority(who, TQ_QUEUE),
                              tq_identity_priority(who, TQ_QOS), job->priority };
    for (size_t i = 0; i < TQ_COUNT_OF(ranks); i++) {
        standing->priority = standing->priority * ((tq_wide)1 << 32) + ranks[i];
        if (terms)
            terms->items[terms->count++] =
                (struct tq_term_value){ tq_term_name(in_turn[i]), ranks[i], NAN };
    }
    if (terms)
        terms->total = NAN;
    return 0;
}

const struct tq_order tq_rank = { .name = "rank", .stand = stand_by_rank };
