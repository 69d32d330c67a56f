#include "live/local/reports.h"

static json_t *list_of(const struct tq_use_sample *samples, uint32_t count)
{
    json_t *list = json_array();
    for (const struct tq_use_sample *sample = samples; sample < samples + count; sample++)
        json_array_append_new(list, json_pack("[III]", (json_int_t)sample->ran_ms,
                                              (json_int_t)sample->cpu_ms,
                                              (json_int_t)sample->memory_mib));
    return list;
}

json_t *tq_samples_of_report(const struct tq_launcher_report *report,
                             const struct tq_node_samples *nodes, size_t node_count)
{
    json_t *samples = list_of(report->samples, report->sample_count);
    if (!node_count)
        return samples;
    json_t *by_node = json_array();
    for (size_t i = 0; i < node_count; i++)
        json_array_append_new(by_node, list_of(nodes[i].items, nodes[i].count));
    return json_pack("{s:o, s:o}", "samples", samples, "node_samples", by_node);
}

struct tq_use tq_use_of_report(const struct tq_launcher_report *report)
{
    return (struct tq_use){ .ran_ms = report->use.ran_ms,
                            .cpu_ms = report->use.cpu_ms,
                            .memory_mib = report->use.memory_mib,
                            .peak_memory_mib = report->peak_memory_mib,
                            .pid = report->pid };
}
