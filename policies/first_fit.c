/* The first node that fits, as the site lists them. */
#include "policies/registry.h"

int64_t tq_any_idle(int64_t idle_millicores)
{
    (void)idle_millicores;
    return 0;
}

const struct tq_placement tq_first_fit = {
    .name = "first-fit",
    .score = tq_any_idle,
    .packs = true,
};
