/* From the briefing for all nodes to that of one node's launcher. */
#include <ifaddrs.h>
#include <net/if.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config/texts.h"
#include "core/base/units.h"
#include "live/batch/children.h"
#include "live/batch/folder.h"
#include "live/batch/relay.h"
#include "live/brief/brief.h"
#include "live/vnode/meeting.h"

static void *room_for(struct tq_briefer *briefer, size_t count, size_t size)
{
    return tq_needed(tq_arena_alloc(&briefer->arena, (count + 1) * size));
}

static const char *const *joined(struct tq_briefer *briefer, const char *const *first,
                                 const char *const *second)
{
    size_t first_count = tq_count_texts(first), second_count = tq_count_texts(second);
    const char **list = room_for(briefer, first_count + second_count, sizeof *list);
    memcpy(mempcpy(list, first, first_count * sizeof *list), second, second_count * sizeof *list);
    return list;
}

/* A job that was submitted from within another must not take that one's place in Slurm for its own.
 */
static const char *const *without_other_job(struct tq_briefer *briefer, const char *const *list)
{
    bool is_from_a_job = false;
    for (const char *const *variable = list; *variable; variable++)
        is_from_a_job |= strncmp(*variable, "SLURM_JOB_ID=", strlen("SLURM_JOB_ID=")) == 0;
    const char **kept = room_for(briefer, tq_count_texts(list), sizeof *kept);
    for (size_t count = 0; *list; list++)
        if (!is_from_a_job || strncmp(*list, "SLURM", strlen("SLURM")) != 0)
            kept[count++] = *list;
    return kept;
}

/* Where Slurm was asked for no GPUs, as for a fraction, they are those that the core chose. */
static const char *name_gpu(struct tq_briefer *briefer, size_t run, int device)
{
    const struct tq_start_texts *start = briefer->executor;
    const struct tq_launch *launch = briefer->launch;
    if (!*start->gpus[run])
        return tq_brief_text(briefer, "%d", device);
    uint64_t devices = 0;
    for (size_t i = 0; i < launch->run_count; i++)
        devices |= launch->runs[i].node == launch->runs[run].node ? launch->runs[i].devices : 0;
    int rank = __builtin_popcountll(devices & ((UINT64_C(1) << device) - 1));
    return tq_brief_listed_gpu(briefer, start->gpus[run], rank);
}

/* As much of one as says where its GPUs and its processes are. */
static struct tq_launch launch_of(struct tq_briefer *briefer, const struct tq_parcel *parcel)
{
    size_t process_count = parcel->briefing.process_count;
    struct tq_run *runs = room_for(briefer, parcel->run_count, sizeof *runs);
    const char **names = room_for(briefer, parcel->run_count, sizeof *names);
    struct tq_process *processes = room_for(briefer, process_count, sizeof *processes);
    for (size_t i = 0; i < parcel->run_count; i++) {
        runs[i] = parcel->runs[i].run;
        names[i] = parcel->runs[i].node;
    }
    for (size_t i = 0; i < process_count; i++)
        processes[i].run = parcel->process_runs[i];
    return (struct tq_launch){ .runs = runs,
                               .node_names = names,
                               .run_count = parcel->run_count,
                               .processes = processes,
                               .process_count = process_count };
}

static void brief_own_variables(struct tq_briefer *briefer, const struct tq_relay *relay)
{
    static const char *const own[] = { "SLURMD_NODENAME",    "SLURM_CPUS_ON_NODE",
                                       "SLURM_GPUS_ON_NODE", "SLURM_TOPOLOGY_ADDR",
                                       "GPU_DEVICE_ORDINAL", "ROCR_VISIBLE_DEVICES",
                                       "ZE_AFFINITY_MASK" };
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    tq_brief_set(briefer, "HOSTNAME", host);
    tq_brief_set(briefer, "SLURM_NODEID", tq_brief_text(briefer, "%zu", relay->number));
    for (size_t i = 0; i < TQ_COUNT_OF(own); i++)
        if (getenv(own[i]))
            tq_brief_set(briefer, own[i], tq_own_variable(own[i]));
    if (relay->address)
        tq_brief_set(briefer, TQ_ADDRESS_VARIABLE, relay->address);
}

static bool has_only_loopback(void)
{
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0)
        return false;
    const struct ifaddrs *next = all;
    while (next && (next->ifa_flags & IFF_LOOPBACK || !(next->ifa_flags & IFF_UP)))
        next = next->ifa_next;
    bool has_other = next;
    freeifaddrs(all);
    return !has_other;
}

/* All of Slurm's nodes are then this machine, and Open MPI shuns the loopback unless it is told. */
static void brief_loopback(struct tq_briefer *briefer)
{
    static const char *const names[] = { "OMPI_MCA_oob_tcp_if_include",
                                         "OMPI_MCA_btl_tcp_if_include",
                                         "PRTE_MCA_prte_if_include" };
    for (size_t i = 0; i < TQ_COUNT_OF(names); i++)
        tq_brief_default(briefer, names[i], "lo");
}

static void keep_own_share(struct tq_briefing *briefing, const struct tq_relay *relay)
{
    const struct tq_parcel *parcel = &relay->parcel;
    struct tq_briefing_numbers *numbers = &briefing->numbers;
    size_t count = 0;
    for (size_t i = 0; i < briefing->process_count; i++)
        if (tq_relay_runs_process(relay, i))
            briefing->processes[count++] = briefing->processes[i];
    numbers->appends |= briefing->prologue || briefing->process_count > 1;
    briefing->process_count = count;
    numbers->memory_mib = 0;
    for (size_t i = 0; i < parcel->run_count; i++)
        if (strcmp(parcel->runs[i].node, relay->name) == 0)
            numbers->memory_mib += parcel->runs[i].run.held.of[TQ_MEMORY_MIB];
}

/* The hooks are the server's to run. The folders must outlast this node's launcher, so that gets an
 * empty one of its own. */
static void leave_to_others(struct tq_briefer *briefer, const struct tq_relay *relay)
{
    struct tq_briefing *briefing = &briefer->briefing;
    briefing->prologue = briefing->epilogue = NULL;
    briefing->folder = tq_brief_text(briefer, "%s/launcher-%zu", briefing->folder, relay->number);
    briefing->file_count = 0;
    briefing->numbers.shares_scratch = true;
    briefing->numbers.server_pid = getpid();
}

/* A launcher of root's sets them anew. */
static void brief_groups(struct tq_briefer *briefer)
{
    int count = (int)tq_max(getgroups(0, NULL), 0);
    gid_t *groups = room_for(briefer, (size_t)count, sizeof *groups);
    briefer->briefing.groups = groups;
    briefer->briefing.group_count = (size_t)tq_max(getgroups(count, groups), 0);
}

bool tq_relay_brief(struct tq_relay *relay, const struct tq_start_texts *start)
{
    struct tq_briefer briefer = { .name_gpu = name_gpu,
                                  .executor = start,
                                  .briefing = relay->parcel.briefing,
                                  .arena = relay->arena };
    struct tq_launch launch = launch_of(&briefer, &relay->parcel);
    struct tq_briefing *own = &briefer.briefing;
    briefer.launch = &launch;
    own->files = briefer.files;
    own->file_count = 0;
    tq_brief_gpus(&briefer, false);
    bool is_written = tq_write_briefed_files(own);
    brief_own_variables(&briefer, relay);
    brief_groups(&briefer);
    if (has_only_loopback())
        brief_loopback(&briefer);
    own->defaults = joined(&briefer, own->defaults, briefer.defaults.items);
    own->environment = without_other_job(&briefer, own->environment);
    own->settings =
        joined(&briefer, joined(&briefer, start->variables, own->settings), briefer.settings.items);
    keep_own_share(own, relay);
    leave_to_others(&briefer, relay);
    tq_needed(briefer.has_failed ? NULL : own);
    relay->arena = briefer.arena;
    relay->briefing = *own;
    relay->briefing.files = NULL;
    return is_written;
}
