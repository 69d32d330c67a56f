/* An attempt's slots: its node file, and the variables that make `mpiexec` start a rank in each. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/text_stream.h"
#include "core/base/array.h"
#include "core/base/units.h"
#include "live/brief/brief.h"
#include "live/vnode_plan.h"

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

/* Returns how many lines it has written. */
static int64_t write_slots(FILE *out, const struct tq_launch *launch)
{
    int64_t ranks = tq_ranks_per_vnode(launch), count = 0;
    uint32_t first_vnode = launch->has_hosts ? launch->processes->vnode : 0;
    for (size_t i = 0; i < launch->run_count; first_vnode += launch->runs[i++].vnodes) {
        int64_t slots = tq_run_slots(&launch->runs[i], ranks);
        for (int64_t slot = 0; slot < slots && count < MOST_SLOTS; slot++, count++) {
            if (launch->has_hosts)
                fprintf(out, TQ_HOST_PREFIX "%" PRId64 "\n",
                        first_vnode + slot * launch->runs[i].vnodes / slots);
            else
                fprintf(out, "%s\n", launch->node_names[i]);
        }
    }
    return count;
}

/* Ranks must start inside the vnodes, which only ssh can reach. */
static void brief_mpi_on_hosts(struct tq_briefer *briefer, const char *node_file)
{
    const char *const defaults[][2] = {
        { "OMPI_MCA_orte_default_hostfile", node_file },
        { "OMPI_MCA_ras", "^slurm,tm" },
        { "OMPI_MCA_plm", "rsh" },
        { "OMPI_MCA_plm_rsh_agent", "ssh" },
        { "PRTE_MCA_prte_default_hostfile", node_file },
        { "PRTE_MCA_ras", "^slurm,pbs" },
        { "PRTE_MCA_plm", "ssh" },
        { "PRTE_MCA_plm_ssh_agent", "ssh" },
        { "HYDRA_HOST_FILE", node_file },
        { "HYDRA_LAUNCHER", "ssh" },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(defaults); i++)
        tq_brief_default(briefer, defaults[i][0], defaults[i][1]);
}

/* Returns how many lines it has. */
static int64_t brief_node_file(struct tq_briefer *briefer)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = tq_text_stream_open(&text, &size);
    int64_t count = out ? write_slots(out, briefer->launch) : 0;
    briefer->has_failed |= !out || fclose(out) != 0;
    const char *lines = tq_brief_text(briefer, "%s", text ? text : "");
    free(text);
    const char *path = tq_brief_file(briefer, "nodes", lines, strlen(lines), 0644);
    briefer->briefing.cookie = tq_brief_set(briefer, "PBS_NODEFILE", path);
    if (briefer->launch->has_hosts)
        brief_mpi_on_hosts(briefer, path);
    return count;
}

/* Version 4 reads the OMPI names, and version 5 the PRTE ones. Ranks are not bound, or those of all
 * jobs would crowd onto the first cores. */
int64_t tq_brief_slots(struct tq_briefer *briefer)
{
    int64_t count = brief_node_file(briefer);
    tq_brief_default(briefer, "OMPI_MCA_hwloc_base_binding_policy", "none");
    tq_brief_default(briefer, "PRTE_MCA_hwloc_default_binding_policy", "none");
    tq_brief_default(briefer, "PRTE_MCA_ras", "^pbs"); /* there is no PBS for it to ask */
    if (briefer->launch->owner.uid == 0) {
        tq_brief_default(briefer, "OMPI_ALLOW_RUN_AS_ROOT", "1");
        tq_brief_default(briefer, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    }
    return count;
}
