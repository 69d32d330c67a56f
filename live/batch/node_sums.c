#include "live/batch/node_sums.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/units.h"
#include "live/batch/children.h"

/* A launcher looks once a second, and so does its relay. */
#define MOST_DELAY_MS (2 * TQ_SECOND_MS)

void tq_node_sums_init(struct tq_node_sums *sums, size_t count, int64_t sample_interval_ms)
{
    *sums = (struct tq_node_sums){ .nodes = tq_needed(calloc(count, sizeof *sums->nodes)),
                                   .count = count,
                                   .total = { .stage = TQ_STAGE_RUNNING, .exit_code = -1 },
                                   .sampler.interval_ms = tq_max(sample_interval_ms, 1) };
}

void tq_node_sums_sample_apart(struct tq_node_sums *sums, size_t node)
{
    if (sums->count == 1 || sums->nodes[node].samples ||
        sums->sampled_count == TQ_MOST_SAMPLED_NODES)
        return;
    if (!sums->sampled)
        sums->sampled = tq_needed(calloc(TQ_MOST_SAMPLED_NODES, sizeof *sums->sampled));
    sums->nodes[node].sampler = sums->sampler;
    sums->nodes[node].samples = &sums->sampled[sums->sampled_count++];
}

void tq_node_sums_conclude(struct tq_node_sums *sums, enum tq_outcome outcome, const char *message)
{
    if (sums->total.outcome != TQ_OUTCOME_UNKNOWN)
        return;
    sums->total.outcome = (int32_t)outcome;
    snprintf(sums->total.message, sizeof sums->total.message, "%s", message);
}

static void add_evenly(struct tq_use_sample *samples, size_t count, int64_t from_ms, int64_t to_ms,
                       int64_t cpu_ms)
{
    for (; count && samples[count - 1].ran_ms > from_ms; count--)
        samples[count - 1].cpu_ms +=
            cpu_ms * (samples[count - 1].ran_ms - from_ms) / (to_ms - from_ms);
}

/* CPU time is told some time after it was used. The samples that were taken meanwhile get their
 * share, or they would show a pause and then more cores than there are. */
static void backdate(struct tq_launcher_report *total, struct tq_node_use *node, int64_t cpu_ms)
{
    int64_t to_ms = total->use.ran_ms, from_ms = tq_max(node->busy_ms, to_ms - MOST_DELAY_MS);
    node->busy_ms = to_ms;
    add_evenly(total->samples, total->sample_count, from_ms, to_ms, cpu_ms);
    if (node->samples)
        add_evenly(node->samples->items, node->samples->count, from_ms, to_ms, cpu_ms);
}

/* The peak is the sum of the nodes' peaks, even if they were at different times. */
static void take_use(struct tq_launcher_report *total, struct tq_node_use *node,
                     const struct tq_launcher_report *report)
{
    int64_t cpu_ms = tq_max(report->use.cpu_ms, node->use.cpu_ms);
    total->use.ran_ms = tq_max(total->use.ran_ms, report->use.ran_ms);
    if (cpu_ms > node->use.cpu_ms)
        backdate(total, node, cpu_ms - node->use.cpu_ms);
    total->use.cpu_ms += cpu_ms - node->use.cpu_ms;
    total->use.memory_mib += report->use.memory_mib - node->use.memory_mib;
    total->peak_memory_mib += report->peak_memory_mib - node->peak_memory_mib;
    total->pid = total->pid ? total->pid : report->pid;
    node->use = (struct tq_use_sample){ .cpu_ms = cpu_ms, .memory_mib = report->use.memory_mib };
    node->peak_memory_mib = report->peak_memory_mib;
}

/* A process that merely fails leaves the others to run. One that could not start has no status. */
static void take_outcome(struct tq_node_sums *sums, const struct tq_launcher_report *report)
{
    struct tq_launcher_report *total = &sums->total;
    bool has_failed = report->outcome == TQ_OUTCOME_FAILED;
    if (has_failed && *report->message && !sums->has_status) {
        sums->has_status = true;
        total->exit_code = -1;
    }
    if (report->stage >= TQ_STAGE_ENDED && !sums->has_status &&
        (report->exit_code >= 0 || report->signal)) {
        total->exit_code = report->exit_code;
        total->signal = report->signal;
        sums->has_status = report->exit_code != 0;
    }
    sums->has_failure |= has_failed;
    if (has_failed ? *report->message : report->outcome > TQ_OUTCOME_COMPLETED)
        tq_node_sums_conclude(sums, (enum tq_outcome)report->outcome, report->message);
}

void tq_node_sums_take(struct tq_node_sums *sums, size_t node,
                       const struct tq_launcher_report *report)
{
    struct tq_node_use *known = &sums->nodes[node];
    take_use(&sums->total, known, report);
    take_outcome(sums, report);
    while ((int32_t)known->stage < report->stage)
        sums->reached[++known->stage]++;
}

void tq_node_sums_sample(struct tq_node_sums *sums)
{
    struct tq_launcher_report *total = &sums->total;
    int64_t last_ms = total->sample_count ? total->samples[total->sample_count - 1].ran_ms : 0;
    if (total->use.ran_ms <= last_ms)
        return;
    tq_sampler_offer(&sums->sampler, total);
    for (struct tq_node_use *node = sums->nodes; node < sums->nodes + sums->count; node++) {
        node->use.ran_ms = total->use.ran_ms;
        if (node->samples)
            tq_sampler_offer_node(&node->sampler, node->use, node->samples);
    }
}

static void close_samples(struct tq_node_sums *sums)
{
    struct tq_launcher_report *total = &sums->total;
    tq_sampler_close(&sums->sampler, total->use, total->samples, total->sample_count);
    for (struct tq_node_use *node = sums->nodes; node < sums->nodes + sums->count; node++) {
        node->use.ran_ms = total->use.ran_ms;
        if (node->samples)
            tq_sampler_close(&node->sampler, node->use, node->samples->items, node->samples->count);
    }
}

void tq_node_sums_close(struct tq_node_sums *sums)
{
    close_samples(sums);
    bool is_cleared = sums->reached[TQ_STAGE_CLEARED] == sums->count;
    sums->total.stage = is_cleared ? TQ_STAGE_CLEARED : TQ_STAGE_ENDED;
    sums->total.use.memory_mib = 0;
    tq_node_sums_conclude(sums, sums->has_failure ? TQ_OUTCOME_FAILED : TQ_OUTCOME_COMPLETED, "");
}
