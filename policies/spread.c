/* The node with the most idle cores, so that jobs disturb each other least. */
#include "policies/registry.h"

static int64_t score(int64_t idle_millicores)
{
    return -idle_millicores;
}

const struct tq_placement tq_spread = {
    .name = "spread",
    .score = score,
};
