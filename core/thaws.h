/* A node's thaws are the times at which its running jobs first leave an eighth of its cores free,
 * two eighths, and so on; and the same for its memory. No booking can begin there sooner. They lie
 * side by side for all nodes, so a search passes over the busy ones without reading their profiles.
 */
#ifndef TQ_CORE_THAWS_H
#define TQ_CORE_THAWS_H

#include "core/profile.h"
#include "core/resources.h"

struct tq_thaws {
    size_t node_count;
    int64_t *times_ms; /* by share, then resource, then node */
    bool *is_doubted;
    uint32_t *doubted; /* nodes */
    size_t doubted_count;
};

/* Begins with every node doubted. False without memory; call tq_thaws_free all the same, which also
 * takes zeroed thaws. */
bool tq_thaws_init(struct tq_thaws *thaws, size_t node_count);
void tq_thaws_free(struct tq_thaws *thaws);

/* Call when a node's profile changes. */
static inline void tq_thaws_doubt(struct tq_thaws *thaws, uint32_t node)
{
    if (!thaws->is_doubted[node])
        thaws->doubted[thaws->doubted_count++] = node;
    thaws->is_doubted[node] = true;
}

/* Takes the thaws of the last of `doubted` from its profile. */
void tq_thaws_read_last_doubted(struct tq_thaws *thaws, const struct tq_profile *profile,
                                const struct tq_resources *capacity);

/* The thaws that one need must wait for, on the nodes that have one capacity. */
struct tq_thaw_view {
    const int64_t *cores_ms, *memory_ms;
};

struct tq_thaw_view tq_thaws_for(const struct tq_thaws *thaws, const struct tq_resources *need,
                                 const struct tq_resources *capacity);

/* The first node from `node` on that thaws before `before_ms`; or `end`. None may be doubted. */
static inline size_t tq_thaws_next(struct tq_thaw_view view, size_t node, size_t end,
                                   int64_t before_ms)
{
    while (node < end && ((view.cores_ms[node] >= before_ms) | (view.memory_ms[node] >= before_ms)))
        node++;
    return node;
}

#endif
