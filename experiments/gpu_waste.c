#include "experiments/gpu_waste.h"

#include <stdlib.h>

static int attempt_ended(void *self, const struct tq_attempt *attempt, struct tq_error *err)
{
    struct tq_gpu_waste *waste = self;
    int64_t milligpus = attempt->held.of[TQ_MILLIGPUS];
    if (attempt->start_ms == TQ_NO_TIME || milligpus == 0)
        return 0;
    bool is_lost_whole = waste->is_plain && attempt->outcome != TQ_OUTCOME_COMPLETED;
    if (attempt->start_ms >= waste->from_ms)
        waste->lost +=
            (double)milligpus *
            (double)(is_lost_whole ? attempt->end_ms - attempt->start_ms : attempt->lost_ms);
    if (attempt->start_ms <= attempt->eligible_ms)
        return 0;
    return TQ_PUSH(waste->waits, (struct tq_stretch){ attempt->eligible_ms, attempt->start_ms })
               ? 0
               : tq_out_of_memory(err);
}

static int instant_ended(void *self, const struct tq_sample *sample, struct tq_error *err)
{
    struct tq_gpu_waste *waste = self;
    struct tq_gpu_level level = { sample->time_ms, sample->held.of[TQ_MILLIGPUS] };
    size_t count = waste->levels.count;
    if (count > 0 && waste->levels.items[count - 1].held_milligpus == level.held_milligpus)
        return 0;
    return TQ_PUSH(waste->levels, level) ? 0 : tq_out_of_memory(err);
}

struct tq_observer tq_gpu_waste_observer(struct tq_gpu_waste *waste)
{
    return (struct tq_observer){ .self = waste,
                                 .attempt_ended = attempt_ended,
                                 .instant_ended = instant_ended };
}

static int compare_starts(const void *left, const void *right)
{
    const struct tq_stretch *a = left, *b = right;
    return (a->from_ms > b->from_ms) - (a->from_ms < b->from_ms);
}

double tq_gpu_waste_stranded(struct tq_gpu_waste *waste, int64_t site_milligpus)
{
    if (waste->waits.count == 0)
        return 0;
    qsort(waste->waits.items, waste->waits.count, sizeof(struct tq_stretch), compare_starts);
    const struct tq_gpu_level *level = waste->levels.items;
    const struct tq_gpu_level *last = level + waste->levels.count - 1;
    tq_wide total = 0;
    int64_t from_ms = waste->from_ms;
    for (size_t i = 0; i < waste->waits.count; i++) {
        struct tq_stretch wait = waste->waits.items[i];
        for (from_ms = tq_max(from_ms, wait.from_ms); from_ms < wait.to_ms;) {
            while (level < last && level[1].from_ms <= from_ms)
                level++;
            int64_t to_ms = level < last ? tq_min(level[1].from_ms, wait.to_ms) : wait.to_ms;
            total += (tq_wide)(site_milligpus - level->held_milligpus) * (to_ms - from_ms);
            from_ms = to_ms;
        }
    }
    return (double)total;
}

void tq_gpu_waste_free(struct tq_gpu_waste *waste)
{
    free(waste->waits.items);
    free(waste->levels.items);
}
