/* A vnode's memory and disk: the amounts in which the jobs of one family differ. */
#ifndef TQ_CORE_SPACE_H
#define TQ_CORE_SPACE_H

#include "core/base/units.h"
#include "core/resources.h"

struct tq_space {
    int64_t memory_mib, disk_mib;
};

#define TQ_BOUNDLESS_SPACE ((struct tq_space){ INT64_MAX, INT64_MAX })

static inline struct tq_space tq_space_of(const int64_t amounts[TQ_RESOURCE_COUNT])
{
    return (struct tq_space){ amounts[TQ_MEMORY_MIB], amounts[TQ_DISK_MIB] };
}

static inline void tq_space_put(struct tq_resources *amounts, struct tq_space space)
{
    amounts->of[TQ_MEMORY_MIB] = space.memory_mib;
    amounts->of[TQ_DISK_MIB] = space.disk_mib;
}

static inline bool tq_space_within(struct tq_space space, struct tq_space bound)
{
    return space.memory_mib <= bound.memory_mib && space.disk_mib <= bound.disk_mib;
}

static inline struct tq_space tq_space_min(struct tq_space a, struct tq_space b)
{
    return (struct tq_space){ tq_min(a.memory_mib, b.memory_mib), tq_min(a.disk_mib, b.disk_mib) };
}

static inline struct tq_space tq_space_max(struct tq_space a, struct tq_space b)
{
    return (struct tq_space){ tq_max(a.memory_mib, b.memory_mib), tq_max(a.disk_mib, b.disk_mib) };
}

#endif
