#include "experiments/cohorts.h"

#include <string.h>

int tq_cohorts_init(struct tq_cohorts *cohorts, const struct tq_trace *trace,
                    const struct tq_config *config, struct tq_error *err)
{
    *cohorts = (struct tq_cohorts){ 0 };
    if (config->policy.rules) {
        if (!tq_ruled_init(&cohorts->ruled, trace, config->policy.rules))
            return tq_out_of_memory(err);
        if (tq_ruled_add_all(&cohorts->ruled, config, err) < 0)
            return -1;
        trace = cohorts->ruled.trace;
    }
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++)
        if (!(cohorts->by[by] = tq_groups_create(trace, &config->site, by, 0, err)))
            return -1;
    return 0;
}

void tq_cohorts_free(struct tq_cohorts *cohorts)
{
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++)
        tq_groups_destroy(cohorts->by[by]);
    tq_ruled_free(&cohorts->ruled);
}

size_t tq_groups_find(const struct tq_groups *groups, const char *name)
{
    size_t index = 0;
    while (index < groups->list.count && strcmp(groups->list.items[index].name, name) != 0)
        index++;
    return index;
}
