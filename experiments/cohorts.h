/* A trace's jobs in groups of every sort, as one site's rules make them. */
#ifndef TQ_EXPERIMENTS_COHORTS_H
#define TQ_EXPERIMENTS_COHORTS_H

#include "analysis/groups.h"
#include "analysis/ruled.h"

struct tq_cohorts {
    struct tq_groups *by[TQ_GROUPING_COUNT];
    struct tq_ruled ruled; /* holds the names, where there are rules */
};

/* Borrows both. Returns 0, or -1 with `err` filled. Either way, free `cohorts`. */
int tq_cohorts_init(struct tq_cohorts *cohorts, const struct tq_trace *trace,
                    const struct tq_config *config, struct tq_error *err);

/* Accepts zeroed ones. */
void tq_cohorts_free(struct tq_cohorts *cohorts);

/* Its index in the list, or the list's length if there is none of that name. */
size_t tq_groups_find(const struct tq_groups *groups, const char *name);

#endif
