/* What holds a mix back: its busiest resource, and the class in which more nodes help most. */
#include <math.h>

#include "experiments/capacity.h"

/* A probe adds one node for each so many that the class has, since one among many is lost in the
 * noise. */
#define NODES_FOR_EACH_ADDED 10

static void find_busiest(const struct tq_capacity *capacity, struct tq_bottleneck *bottleneck)
{
    const struct tq_candidate *subject = bottleneck->subject;
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++) {
        const double *use = tq_candidate_values(subject, capacity->rule.target_count + (size_t)r);
        bottleneck->use[r] =
            tq_estimate_mean(use, subject->replicate_count, capacity->question->confidence).mean;
        if (bottleneck->use[r] > bottleneck->use[bottleneck->busiest])
            bottleneck->busiest = (enum tq_resource)r;
    }
}

static void add_probe(const struct tq_capacity_site *site, struct tq_bottleneck *bottleneck,
                      size_t class_index)
{
    for (size_t i = 0; i < bottleneck->probe_count; i++)
        if (bottleneck->probes[i].class_index == class_index)
            return;
    uint32_t nodes = tq_layout_class_nodes(site, &bottleneck->subject->layout, class_index);
    if (bottleneck->probe_count < TQ_MOST_PROBES)
        bottleneck->probes[bottleneck->probe_count++] =
            (struct tq_probe){ .class_index = class_index,
                               .nodes = (uint32_t)tq_max(nodes / NODES_FOR_EACH_ADDED, 1) };
}

/* Running more of the jobs comes before shortening the waits of the others. */
static bool helps_more(const struct tq_probe *probe, const struct tq_bottleneck *bottleneck,
                       bool is_lower_better)
{
    const struct tq_probe *other = bottleneck->most_helpful;
    size_t dropped = (other ? other->candidate : bottleneck->subject)->dropped_count;
    if (probe->candidate->dropped_count != dropped)
        return probe->candidate->dropped_count < dropped;
    double change = probe->contrast.difference.mean / probe->nodes;
    double other_change = other ? other->contrast.difference.mean / other->nodes : 0;
    return is_lower_better ? change < other_change : change > other_change;
}

static void compare_probes(const struct tq_capacity *capacity, struct tq_bottleneck *bottleneck)
{
    const struct tq_candidate *subject = bottleneck->subject;
    bool is_lower_better = capacity->rule.targets[bottleneck->target].is_upper;
    size_t valid_count = 0;
    for (size_t i = 0; i < bottleneck->probe_count; i++) {
        if (bottleneck->probes[i].candidate->fault)
            continue;
        struct tq_probe *probe = &bottleneck->probes[valid_count++];
        *probe = bottleneck->probes[i];
        probe->contrast = tq_contrast_of(tq_candidate_values(subject, bottleneck->target),
                                         tq_candidate_values(probe->candidate, bottleneck->target),
                                         subject->replicate_count, !is_lower_better,
                                         capacity->question->confidence);
        if (helps_more(probe, bottleneck, is_lower_better))
            bottleneck->most_helpful = probe;
    }
    bottleneck->probe_count = valid_count;
}

static int examine(struct tq_capacity *capacity, const struct tq_scenario *scenario,
                   const struct tq_candidate *subject, struct tq_lab *lab, struct tq_error *err)
{
    if (subject->fault)
        return 0;
    const struct tq_capacity_site *site = &capacity->site;
    struct tq_bottleneck *bottleneck = &capacity->bottlenecks[capacity->bottleneck_count++];
    bottleneck->scenario = scenario;
    bottleneck->subject = subject;
    bottleneck->target = tq_candidate_tightest(subject, &capacity->rule);
    find_busiest(capacity, bottleneck);
    for (size_t k = 0; k < site->space->knob_count; k++)
        add_probe(site, bottleneck, site->class_of[k]);
    for (size_t i = 0; i < site->today->site.class_count; i++)
        if (site->today->site.classes[i].count)
            add_probe(site, bottleneck, i);
    struct tq_candidate *candidates[TQ_MOST_PROBES];
    for (size_t i = 0; i < bottleneck->probe_count; i++) {
        struct tq_probe *probe = &bottleneck->probes[i];
        probe->candidate = candidates[i] =
            tq_race_enter(scenario->race, tq_layout_with(site, subject->layout.mix,
                                                         probe->class_index, probe->nodes));
        if (!candidates[i])
            return tq_out_of_memory(err);
    }
    int status = tq_race_run(scenario->race, lab, candidates, bottleneck->probe_count,
                             TQ_EVERY_REPLICATE, err);
    if (status == 0)
        compare_probes(capacity, bottleneck);
    return status;
}

int tq_capacity_find_bottlenecks(struct tq_capacity *capacity, struct tq_lab *lab,
                                 struct tq_error *err)
{
    const struct tq_scenario *least = &capacity->scenarios[0];
    const struct tq_scenario *highest = &capacity->scenarios[capacity->question->growth_count - 1];
    tq_lab_announce(lab, "finding the bottleneck");
    int status = examine(capacity, least, least->today, lab, err);
    if (status == 0 && highest->best != least->today)
        status = examine(capacity, highest, highest->best, lab, err);
    return status;
}
