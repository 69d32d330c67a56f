#include "core/site.h"

size_t tq_site_node_count(const struct tq_site *site)
{
    size_t count = 0;
    for (size_t i = 0; i < site->class_count; i++)
        count += site->classes[i].count;
    return count;
}

struct tq_resources tq_site_capacity(const struct tq_site *site)
{
    struct tq_resources sum = { { 0 } };
    for (size_t i = 0; i < site->class_count; i++)
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            sum.of[r] += site->classes[i].count * site->classes[i].capacity.of[r];
    return sum;
}
