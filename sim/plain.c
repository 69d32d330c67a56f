/* Whether a replay needs any more than starts and ends. */
#include "sim/sim.h"

#include <string.h>

#include "workloads/structure.h"

static bool has_fixed_nodes_in_one_place(const struct tq_site *site)
{
    for (size_t i = 0; i < site->class_count; i++) {
        const struct tq_node_class *node_class = &site->classes[i];
        const char *first = site->classes[0].location;
        if (node_class->elastic_count > 0 ||
            (first && node_class->location && strcmp(node_class->location, first) != 0))
            return false;
    }
    return true;
}

/* Templates and filters may give a job retries, hold it or requeue it. */
static bool leaves_jobs_alone(const struct tq_rules *rules)
{
    return !rules || (rules->preemption_count == 0 && rules->template_count == 0 && !rules->filter);
}

static bool is_uneventful(const struct tq_happenings *happenings)
{
    return happenings->event_count == 0 && happenings->failure_count == 0 &&
           happenings->launch_delay_ms == 0 && happenings->checkpoint_every_ms == 0;
}

bool tq_replay_is_plain(const struct tq_trace *trace, const struct tq_config *config)
{
    return !tq_trace_has_structure(trace) && !config->has_feedback &&
           is_uneventful(&config->happenings) && leaves_jobs_alone(config->policy.rules) &&
           has_fixed_nodes_in_one_place(&config->site);
}
