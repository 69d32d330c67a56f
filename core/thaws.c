#include "core/thaws.h"

#include <stdlib.h>

#include "core/base/units.h"

#define WHOLE 8 /* shares */
#define RESOURCES (TQ_MEMORY_MIB + 1)

static int64_t *times_of(const struct tq_thaws *thaws, int resource, int64_t share)
{
    return thaws->times_ms + (size_t)(share * RESOURCES + resource) * thaws->node_count;
}

bool tq_thaws_init(struct tq_thaws *thaws, size_t node_count)
{
    *thaws = (struct tq_thaws){ .node_count = node_count };
    thaws->times_ms = calloc(node_count * RESOURCES * (WHOLE + 1), sizeof *thaws->times_ms);
    thaws->is_doubted = calloc(node_count, sizeof *thaws->is_doubted);
    thaws->doubted = calloc(node_count, sizeof *thaws->doubted);
    if (!thaws->times_ms || !thaws->is_doubted || !thaws->doubted)
        return false;
    for (uint32_t node = 0; node < node_count; node++)
        tq_thaws_doubt(thaws, node);
    return true;
}

void tq_thaws_free(struct tq_thaws *thaws)
{
    free(thaws->times_ms);
    free(thaws->is_doubted);
    free(thaws->doubted);
}

void tq_thaws_read_last_doubted(struct tq_thaws *thaws, const struct tq_profile *profile,
                                const struct tq_resources *capacity)
{
    uint32_t node = thaws->doubted[--thaws->doubted_count];
    thaws->is_doubted[node] = false;
    int64_t scratch[TQ_RESOURCE_COUNT];
    for (int r = 0; r < RESOURCES; r++) {
        size_t step = 0;
        for (int64_t share = 0; share <= WHOLE; share++) {
            while (step < profile->steps &&
                   tq_profile_amounts(profile, step, scratch)[r] * WHOLE < capacity->of[r] * share)
                step++;
            times_of(thaws, r, share)[node] = tq_profile_begin_ms(profile, step);
        }
    }
}

/* Rounded down. */
static int64_t share_of(int64_t need, int64_t capacity)
{
    return capacity > 0 ? tq_min(need, capacity) * WHOLE / capacity : 0;
}

struct tq_thaw_view tq_thaws_for(const struct tq_thaws *thaws, const struct tq_resources *need,
                                 const struct tq_resources *capacity)
{
    const int64_t *times_ms[RESOURCES];
    for (int r = 0; r < RESOURCES; r++)
        times_ms[r] = times_of(thaws, r, share_of(need->of[r], capacity->of[r]));
    return (struct tq_thaw_view){ times_ms[TQ_MILLICORES], times_ms[TQ_MEMORY_MIB] };
}
