/* An attempt's slots: its node file, and the variables that make `mpiexec` start a rank in each. */
#include <stdlib.h>
#include <string.h>

#include "core/base/units.h"
#include "live/brief/brief.h"

#define RANKS_VARIABLE "TWINQ_RANKS_PER_VNODE="
/* No machine runs so many processes, and the node file stays within some megabytes. */
#define MOST_SLOTS (1 << 20)

int64_t tq_ranks_per_vnode(const struct tq_launch *launch)
{
    for (const char *const *variable = launch->environment; variable && *variable; variable++)
        if (strncmp(*variable, RANKS_VARIABLE, strlen(RANKS_VARIABLE)) == 0)
            return tq_max(strtoll(*variable + strlen(RANKS_VARIABLE), NULL, 10), 0);
    return 0;
}

int64_t tq_run_slots(const struct tq_run *run, int64_t ranks)
{
    int64_t each = ranks ? ranks : tq_divide_up(run->vnode_millicores, TQ_MILLI);
    return tq_min(tq_min(each, MOST_SLOTS) * run->vnodes, MOST_SLOTS);
}

/* Returns how many lines it has. */
static int64_t brief_node_file(struct tq_briefer *briefer)
{
    const struct tq_launch *launch = briefer->launch;
    int64_t ranks = tq_ranks_per_vnode(launch), count = 0;
    size_t size = 0;
    for (size_t i = 0; i < launch->run_count; i++) {
        int64_t slots = tq_min(tq_run_slots(&launch->runs[i], ranks), MOST_SLOTS - count);
        size += (size_t)slots * (strlen(launch->node_names[i]) + 1);
        count += slots;
    }
    char *text = tq_arena_alloc(&briefer->arena, size + 1), *end = text;
    briefer->has_failed |= !text;
    for (size_t i = 0; text && i < launch->run_count; i++)
        for (int64_t left = tq_run_slots(&launch->runs[i], ranks); left > 0 && end < text + size;
             left--)
            end = stpcpy(stpcpy(end, launch->node_names[i]), "\n");
    briefer->briefing.cookie =
        tq_brief_set(briefer, "PBS_NODEFILE", tq_brief_file(briefer, "nodes", text, size, 0644));
    return count;
}

/* Version 4 reads the OMPI names, and version 5 the PRTE ones. Ranks are not bound, or those of all
 * jobs would crowd onto the first cores. */
int64_t tq_brief_slots(struct tq_briefer *briefer)
{
    tq_brief_default(briefer, "OMPI_MCA_hwloc_base_binding_policy", "none");
    tq_brief_default(briefer, "PRTE_MCA_hwloc_default_binding_policy", "none");
    tq_brief_default(briefer, "PRTE_MCA_ras", "^pbs"); /* there is no PBS for it to ask */
    if (briefer->launch->owner.uid == 0) {
        tq_brief_default(briefer, "OMPI_ALLOW_RUN_AS_ROOT", "1");
        tq_brief_default(briefer, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    }
    return brief_node_file(briefer);
}
