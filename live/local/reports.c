#include "live/local/reports.h"

json_t *tq_samples_of_report(const struct tq_launcher_report *report)
{
    json_t *samples = json_array();
    for (uint32_t i = 0; i < report->sample_count; i++) {
        const struct tq_use_sample *sample = &report->samples[i];
        json_array_append_new(samples, json_pack("[III]", (json_int_t)sample->ran_ms,
                                                 (json_int_t)sample->cpu_ms,
                                                 (json_int_t)sample->memory_mib));
    }
    return samples;
}

struct tq_use tq_use_of_report(const struct tq_launcher_report *report)
{
    return (struct tq_use){ .ran_ms = report->use.ran_ms,
                            .cpu_ms = report->use.cpu_ms,
                            .memory_mib = report->use.memory_mib,
                            .peak_memory_mib = report->peak_memory_mib,
                            .pid = report->pid };
}
