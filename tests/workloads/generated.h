/* A site with three kinds of node, and workloads for it. */
#ifndef TQ_TESTS_WORKLOADS_GENERATED_H
#define TQ_TESTS_WORKLOADS_GENERATED_H

#include "tests/support/test.h"
#include "workloads/generate.h"

#define NODES(number, cores, gib, gpus)                                                            \
    {                                                                                              \
        .name = "n", .count = (number), .capacity.of = {                                           \
            [TQ_MILLICORES] = (cores)*TQ_MILLI,                                                    \
            [TQ_MEMORY_MIB] = (gib)*INT64_C(1024),                                                 \
            [TQ_MILLIGPUS] = (gpus)*TQ_MILLI,                                                      \
        }                                                                                          \
    }

static const struct tq_node_class mixed_classes[] = { NODES(64, 32, 128, 0), NODES(4, 32, 1024, 0),
                                                      NODES(8, 64, 512, 4) };
static const struct tq_site mixed = { mixed_classes, TQ_COUNT_OF(mixed_classes) };

static inline struct tq_trace *generate(const struct tq_site *site,
                                        struct tq_generate_options options)
{
    struct tq_error err;
    struct tq_generated_load offered;
    struct tq_trace *trace = tq_generate(site, &options, &offered, &err);
    if (!trace)
        test_abandon(__FILE__, __LINE__, err.cause);
    return trace;
}

#endif
