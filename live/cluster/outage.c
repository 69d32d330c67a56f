/* Tells Slurm's passing faults from its refusals, by its words. */
#include <string.h>

#include "live/cluster/cluster.h"

bool tq_cluster_is_outage(const struct tq_program_result *result)
{
    static const char *const signs[] = {
        "Unable to contact",  "timed out",       "Zero Bytes",           "connection",
        "Unable to connect",  "temporarily",     "authentication",       "Munge",
        "standby mode",       "backup mode",     "Unexpected message",   "missing socket",
        "Transport endpoint", "communication",   "configuration source", "cannot run",
        "send failure",       "receive failure", "longer than data",     "Incompatible versions",
        "Rate limit",         "try again",
    };
    for (size_t i = 0; result->failure && i < TQ_COUNT_OF(signs); i++)
        if (strcasestr(result->errors, signs[i]))
            return true;
    return result->exit_code < 0;
}
