#include "live/launcher/meter.h"

#include <stdlib.h>

#include "core/base/units.h"
#include "live/launcher/processes.h"
#include "live/system.h"

/* Looks grow further apart from the first to the second, so that short jobs are measured too. */
#define LEAST_GAP_MS 50
#define MOST_GAP_MS 1000
#define GAP_PER_COST 100
/* A cgroup keeps its peak, and the files that it has cached. One that has never held this much can
 * do the next attempt no harm. */
#define REUSABLE_BYTES (8 * TQ_MIB)

void tq_meter_start(struct tq_meter *meter, const struct tq_launcher *launcher,
                    const pid_t *first_pids)
{
    const struct tq_briefing *briefing = &launcher->briefing;
    meter->nodes.first_pids = first_pids;
    meter->next_look_ms = tq_steady_ms() + LEAST_GAP_MS;
    meter->sampler.interval_ms = tq_max(briefing->numbers.sample_interval_ms, 1);
    if (briefing->numbers.is_cgroup_ready)
        meter->earlier_cpu_ms = tq_max(tq_cgroup_cpu_ms(&briefing->cgroup), 0);
}

void tq_meter_add_reaped(struct tq_meter *meter, pid_t pid, const struct rusage *usage)
{
    int64_t cpu_us = (int64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000000 +
                     usage->ru_utime.tv_usec + usage->ru_stime.tv_usec;
    meter->reaped_cpu_us += cpu_us;
    tq_node_meter_add_reaped(&meter->nodes, pid, cpu_us / 1000);
    meter->reaped_io_bytes += (int64_t)(usage->ru_inblock + usage->ru_oublock) * 512;
    meter->largest_process_bytes =
        tq_max(meter->largest_process_bytes, (int64_t)usage->ru_maxrss * 1024);
}

struct tree_use {
    int64_t cpu_ms, memory_bytes;
};

static struct tree_use use_of_descendants(int64_t memory_limit_mib)
{
    struct tree_use use = { 0 };
    tq_seen_processes tree = tq_see_descendants();
    for (size_t i = 0; i < tree.count; i++) {
        use.cpu_ms += tree.items[i].cpu_ms;
        use.memory_bytes += tree.items[i].resident_bytes;
    }
    /* That counts a shared page in each process, which is not good enough to end a job by. */
    if (memory_limit_mib && use.memory_bytes / TQ_MIB >= memory_limit_mib) {
        use.memory_bytes = 0;
        for (size_t i = 0; i < tree.count; i++)
            use.memory_bytes += tq_max(tq_process_share_bytes(tree.items[i].pid), 0);
    }
    free(tree.items);
    return use;
}

static void plan_next_look(struct tq_meter *meter, int64_t ran_ms, int64_t cost_ms)
{
    int64_t gap_ms = tq_min(tq_max(ran_ms / 2, LEAST_GAP_MS), MOST_GAP_MS);
    gap_ms = tq_min(gap_ms, meter->sampler.next_ran_ms - ran_ms);
    meter->next_look_ms = tq_steady_ms() + tq_max(gap_ms, cost_ms * GAP_PER_COST);
}

bool tq_meter_look(struct tq_meter *meter, struct tq_launcher *launcher)
{
    const struct tq_cgroup *cgroup = &launcher->briefing.cgroup;
    struct tq_launcher_report *report = &launcher->report;
    int64_t limit_mib = launcher->briefing.numbers.memory_mib;
    int64_t own_cpu_ms = tq_read_clock_ms(CLOCK_PROCESS_CPUTIME_ID);
    int64_t cpu_ms = tq_cgroup_cpu_ms(cgroup) - meter->earlier_cpu_ms;
    int64_t memory_bytes = tq_cgroup_memory_bytes(cgroup);
    bool counts_files = memory_bytes < 0;
    if (cpu_ms < 0 || memory_bytes < 0) {
        struct tree_use tree = use_of_descendants(memory_bytes < 0 ? limit_mib : 0);
        cpu_ms = cpu_ms < 0 ? tree.cpu_ms + meter->reaped_cpu_us / 1000 : cpu_ms;
        memory_bytes = memory_bytes < 0 ? tree.memory_bytes : memory_bytes;
    }
    report->use.cpu_ms = tq_max(report->use.cpu_ms, cpu_ms);
    report->use.memory_mib = tq_divide_up(memory_bytes, TQ_MIB);
    report->peak_memory_mib = tq_max(report->peak_memory_mib, report->use.memory_mib);
    tq_sampler_offer(&meter->sampler, report);
    tq_node_meter_look(&meter->nodes, launcher, counts_files);
    plan_next_look(meter, report->use.ran_ms,
                   tq_read_clock_ms(CLOCK_PROCESS_CPUTIME_ID) - own_cpu_ms - 1);
    return (limit_mib && report->use.memory_mib > limit_mib) || tq_cgroup_oom_kills(cgroup) > 0;
}

/* The kernel's peak misses no spike, but counts cached files: at most what was read and written. */
static int64_t peak_bytes(const struct tq_meter *meter, int64_t cgroup_peak_bytes)
{
    if (cgroup_peak_bytes < 0)
        return meter->largest_process_bytes;
    int64_t of_one_process = tq_min(meter->largest_process_bytes, cgroup_peak_bytes);
    if (cgroup_peak_bytes < REUSABLE_BYTES)
        return of_one_process;
    return tq_max(of_one_process, cgroup_peak_bytes - meter->reaped_io_bytes);
}

bool tq_meter_finish(struct tq_meter *meter, struct tq_launcher *launcher)
{
    const struct tq_cgroup *cgroup = &launcher->briefing.cgroup;
    struct tq_launcher_report *report = &launcher->report;
    int64_t cpu_ms = tq_cgroup_cpu_ms(cgroup) - meter->earlier_cpu_ms;
    int64_t cgroup_peak_bytes = tq_cgroup_peak_bytes(cgroup);
    bool was_killed = tq_cgroup_oom_kills(cgroup) > 0;
    report->use.cpu_ms = tq_max(report->use.cpu_ms, tq_max(cpu_ms, meter->reaped_cpu_us / 1000));
    report->use.memory_mib = 0;
    report->peak_memory_mib =
        tq_max(report->peak_memory_mib, tq_divide_up(peak_bytes(meter, cgroup_peak_bytes), TQ_MIB));
    bool is_small = cgroup_peak_bytes >= 0 ? cgroup_peak_bytes < REUSABLE_BYTES
                                           : !cgroup->parents[TQ_CONTROLS_MEMORY];
    report->leaves_cgroup =
        cgroup->name && is_small && !was_killed && report->outcome == TQ_OUTCOME_UNKNOWN;
    tq_sampler_close(&meter->sampler, report->use, report->samples, report->sample_count);
    tq_node_meter_finish(&meter->nodes, launcher);
    return was_killed;
}
