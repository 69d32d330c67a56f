/* What a job uses: from its cgroup, and else from /proc and rusage. It all goes into the report. */
#ifndef TQ_LIVE_LAUNCHER_METER_H
#define TQ_LIVE_LAUNCHER_METER_H

#include <sys/resource.h>

#include "live/launcher/node_meter.h"

/* A zeroed one is ready for tq_meter_start. */
struct tq_meter {
    int64_t next_look_ms;   /* by tq_steady_ms */
    int64_t earlier_cpu_ms; /* of the cgroup, which other attempts may have had */
    int64_t reaped_cpu_us, reaped_io_bytes, largest_process_bytes;
    struct tq_sampler sampler;
    struct tq_node_meter nodes;
};

/* Borrows `first_pids`, where the briefing's processes will have theirs. */
void tq_meter_start(struct tq_meter *meter, const struct tq_launcher *launcher,
                    const pid_t *first_pids);

void tq_meter_add_reaped(struct tq_meter *meter, pid_t pid, const struct rusage *usage);

/* Measures the job, whose `ran_ms` is up to date. True if it has used more memory than it may. */
bool tq_meter_look(struct tq_meter *meter, struct tq_launcher *launcher);

/* Likewise, once nothing of it runs. It also settles whether the cgroup can serve again. */
bool tq_meter_finish(struct tq_meter *meter, struct tq_launcher *launcher);

#endif
