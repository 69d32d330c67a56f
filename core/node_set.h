/* Queues, reservations and preemption rules may name single nodes. The core cuts the site's classes
 * wherever such a set begins or ends, so that every set is whole classes and the rest of it need
 * know no better. */
#ifndef TQ_CORE_NODE_SET_H
#define TQ_CORE_NODE_SET_H

#include "core/rules.h"

/* Nodes keep their numbers. Free `cut->classes`. False without memory. */
bool tq_site_cut(const struct tq_site *site, const struct tq_rules *rules, struct tq_site *cut);

/* A set of classes has a bit for each, in so many words. */
static inline size_t tq_class_words(const struct tq_site *site)
{
    return site->class_count / 64 + 1;
}

static inline bool tq_has_class(const uint64_t *classes, size_t class_index)
{
    return classes[class_index / 64] >> (class_index % 64) & 1;
}

static inline void tq_add_class(uint64_t *classes, size_t class_index)
{
    classes[class_index / 64] |= UINT64_C(1) << (class_index % 64);
}

/* Adds to `classes` those of a cut site that lie in the set. */
void tq_node_set_mark(const struct tq_node_set *set, const struct tq_site *cut, uint64_t *classes);

#endif
