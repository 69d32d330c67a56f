/* Where Slurm keeps a job to its memory, the kernel kills in a cgroup that no launcher made. */
#ifndef TQ_LIVE_BATCH_MEMORY_KILLS_H
#define TQ_LIVE_BATCH_MEMORY_KILLS_H

#include "live/launcher/record.h"

/* Whether the kernel has killed a process of the caller's step for want of memory. */
bool tq_is_step_out_of_memory(void);

/* Gives a launcher's report that outcome, and the job's error stream the line that tells of it. */
void tq_end_as_out_of_memory(const struct tq_briefing *briefing, struct tq_launcher_report *report);

#endif
