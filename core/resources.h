/* What nodes have and jobs ask for. */
#ifndef TQ_CORE_RESOURCES_H
#define TQ_CORE_RESOURCES_H

#include <stddef.h>
#include <stdint.h>

enum tq_resource {
    TQ_MILLICORES,
    TQ_MEMORY_MIB,
    TQ_DISK_MIB,
    TQ_MILLIGPUS,
    TQ_RESOURCE_COUNT
};

struct tq_resources {
    int64_t of[TQ_RESOURCE_COUNT];
};

/* The most of any resource in one node or one vnode: the sum over the largest site
 * cannot overflow. */
#define TQ_MAX_AMOUNT INT64_C(1000000000000)

/* Some of a job's vnodes on one node. An allocation is an array of runs, in the order of their
 * nodes. A node has several runs only when GPU fractions lie on several of its devices. */
struct tq_run {
    uint32_t node;
    uint32_t vnodes;
    int64_t vnode_millicores; /* what each vnode asked for */
    struct tq_resources held; /* by all of them together; the whole node if the job is exclusive */
    uint64_t devices;         /* a bit for each GPU; they share the held GPUs equally */
};

static inline struct tq_resources tq_runs_held(const struct tq_run *runs, size_t count)
{
    struct tq_resources sum = { { 0 } };
    for (size_t i = 0; i < count; i++)
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            sum.of[r] += runs[i].held.of[r];
    return sum;
}

#endif
