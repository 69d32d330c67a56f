#include "live/launcher/sampler.h"

#include "core/base/units.h"

static void thin(struct tq_sampler *sampler, struct tq_use_sample *samples, uint32_t *count)
{
    *count /= 2;
    for (size_t i = 0; i < *count; i++) {
        int64_t earlier_mib = samples[2 * i].memory_mib;
        samples[i] = samples[2 * i + 1];
        samples[i].memory_mib = tq_max(earlier_mib, samples[i].memory_mib);
    }
    sampler->interval_ms *= 2;
}

static bool offer(struct tq_sampler *sampler, struct tq_use_sample use,
                  struct tq_use_sample *samples, uint32_t *count)
{
    sampler->most_memory_mib = tq_max(sampler->most_memory_mib, use.memory_mib);
    if (use.ran_ms >= sampler->interval_ms && use.ran_ms < sampler->next_ran_ms)
        return false;
    if (*count == TQ_MOST_SAMPLES)
        thin(sampler, samples, count);
    use.memory_mib = sampler->most_memory_mib;
    samples[(*count)++] = use;
    sampler->most_memory_mib = 0;
    sampler->next_ran_ms = (use.ran_ms / sampler->interval_ms + 1) * sampler->interval_ms;
    return true;
}

void tq_sampler_offer(struct tq_sampler *sampler, struct tq_launcher_report *report)
{
    offer(sampler, report->use, report->samples, &report->sample_count);
}

bool tq_sampler_offer_node(struct tq_sampler *sampler, struct tq_use_sample use,
                           struct tq_node_samples *samples)
{
    return offer(sampler, use, samples->items, &samples->count);
}

void tq_sampler_close(const struct tq_sampler *sampler, struct tq_use_sample use,
                      struct tq_use_sample *samples, uint32_t count)
{
    if (!count)
        return;
    struct tq_use_sample *last = &samples[count - 1];
    last->ran_ms = tq_max(last->ran_ms, use.ran_ms);
    last->cpu_ms = tq_max(last->cpu_ms, use.cpu_ms);
    last->memory_mib = tq_max(last->memory_mib, sampler->most_memory_mib);
}
