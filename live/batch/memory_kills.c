#include "live/batch/memory_kills.h"

#include <string.h>

#include "live/launcher/owner.h"
#include "live/local/hierarchy.h"

/* Unless Slurm has made one for the step, the relay's cgroup is that of all the node's jobs. */
bool tq_is_step_out_of_memory(void)
{
    static struct tq_hierarchy own;
    if (!own.cgroup.name)
        tq_hierarchy_find_own(&own, "/proc/self/mountinfo", "/proc/self/cgroup");
    const char *folder = own.cgroup.parents[TQ_CONTROLS_MEMORY];
    return folder && strstr(folder, "/step_") && tq_cgroup_oom_kills(&own.cgroup) > 0;
}

void tq_end_as_out_of_memory(const struct tq_briefing *briefing, struct tq_launcher_report *report)
{
    struct tq_launcher launcher = { .briefing = *briefing, .report = *report };
    launcher.report.outcome = TQ_OUTCOME_UNKNOWN;
    tq_launcher_conclude_out_of_memory(&launcher);
    *report = launcher.report;
    tq_write_last_words(&launcher);
}
