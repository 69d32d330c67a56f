/* An attempt's briefing where all nodes are this machine, whatever their names. */
#include <sys/resource.h>
#include <unistd.h>

#include "core/base/names.h"
#include "core/base/units.h"
#include "live/launcher/annex.h"
#include "live/local/local.h"

/* Open MPI runs it in place of ssh for the nodes of a host file. Daemons that think themselves on
 * different machines must not share their files, and the loopback may be the only way between them.
 */
static const char agent[] =
    "while [ \"${1#-}\" != \"$1\" ]; do shift; done\n"
    "shift\n"
    "TMPDIR=$(mktemp -d \"${TMPDIR:-/tmp}/node.XXXXXX\") || exit\n"
    "export TMPDIR OMPI_MCA_btl_vader_backing_directory=\"$TMPDIR\"\n"
    "export OMPI_MCA_btl_sm_backing_directory=\"$TMPDIR\"\n"
    "[ -n \"$OMPI_MCA_btl_tcp_if_include$OMPI_MCA_btl_tcp_if_exclude\" ] ||\n"
    "    export OMPI_MCA_btl_tcp_if_exclude=sppp\n"
    "exec /bin/sh -c \"$*\"\n";

static rlim_t first_open_files;

/* Before the server raises the limit for its connections. */
__attribute__((constructor)) static void note_open_files(void)
{
    struct rlimit files;
    first_open_files = getrlimit(RLIMIT_NOFILE, &files) == 0 ? files.rlim_cur : RLIM_INFINITY;
}

static void brief_groups(struct tq_briefer *briefer, struct tq_groups_cache *cache)
{
    const struct tq_owner_groups *groups = tq_groups_of(cache, &briefer->launch->owner);
    briefer->has_failed |= !groups;
    briefer->briefing.groups = groups ? groups->items : NULL;
    briefer->briefing.group_count = groups ? groups->count : 0;
}

static void brief_scratch(struct tq_briefer *briefer, struct tq_local_attempt *attempt)
{
    const struct tq_launch *launch = briefer->launch;
    char folder[PATH_MAX], shared[PATH_MAX];
    briefer->has_failed |= !tq_local_scratch_path(attempt->local, launch->job, launch->id, folder);
    *shared = 0;
    if (launch->shares_scratch)
        briefer->has_failed |= !tq_local_shared_scratch(attempt, launch->owner.uid, shared);
    tq_brief_folders(briefer, folder, shared);
}

static void brief_cgroup(struct tq_briefer *briefer, struct tq_local_attempt *attempt,
                         char name[TQ_CGROUP_NAME_SIZE])
{
    struct tq_cgroup_pool *pool = &attempt->local->cgroups;
    struct tq_briefing_numbers *numbers = &briefer->briefing.numbers;
    attempt->cgroup = (struct tq_lent_cgroup){ .number = attempt->id,
                                               .millicores = numbers->millicores,
                                               .memory_mib = numbers->memory_mib };
    attempt->has_cgroup = true;
    attempt->reuses_cgroup = numbers->is_cgroup_ready = tq_cgroup_pool_take(pool, &attempt->cgroup);
    briefer->briefing.cgroup = tq_cgroup_pool_describe(pool, attempt->cgroup.number, name);
}

static void brief_open_mpi(struct tq_briefer *briefer, int64_t slot_count, bool is_site_oversized)
{
    const char *slots = tq_brief_text(briefer, "%lld", (long long)tq_max(slot_count, 1));
    /* An agent that cannot be executed would fail even an mpiexec that needs none. */
    const char *agent_command = tq_brief_text(
        briefer, "/bin/sh %s", tq_brief_file(briefer, "agent", agent, sizeof agent - 1, 0644));
    tq_brief_default(briefer, "OMPI_MCA_orte_set_default_slots", slots);
    tq_brief_default(briefer, "PRTE_MCA_prte_set_default_slots", slots);
    tq_brief_default(briefer, "OMPI_MCA_plm_rsh_agent", agent_command);
    tq_brief_default(briefer, "PRTE_MCA_plm_ssh_agent", agent_command);
    tq_brief_default(briefer, "OMPI_MCA_if_base_do_not_resolve", "1");
    tq_brief_default(briefer, "PRTE_MCA_prte_do_not_resolve", "1");
    if (is_site_oversized)
        tq_brief_default(briefer, "OMPI_MCA_mpi_yield_when_idle", "1");
}

static void brief_slots(struct tq_briefer *briefer, const struct tq_local *local)
{
    brief_open_mpi(briefer, tq_brief_slots(briefer), local->is_site_oversized);
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    tq_brief_default(briefer, "HOSTNAME", host);
    /* MPICH finds the node file by itself. */
    tq_brief_default(briefer, "HYDRA_LAUNCHER", "fork");
}

static int64_t first_device_of(const struct tq_site *site, uint32_t node)
{
    int64_t first = 0;
    for (size_t c = 0; c < site->class_count; c++) {
        uint32_t count = node < site->classes[c].count ? node : site->classes[c].count;
        first += count * (site->classes[c].capacity.of[TQ_MILLIGPUS] / TQ_MILLI);
        node -= count;
    }
    return first;
}

/* The site's nodes have the machine's devices, in the order of the nodes. */
static const char *name_gpu(struct tq_briefer *briefer, size_t run, int device)
{
    const struct tq_local *local = briefer->executor;
    int64_t number =
        first_device_of(local->deployment->site, briefer->launch->runs[run].node) + device;
    return local->visible_gpus ? tq_brief_listed_gpu(briefer, local->visible_gpus, number)
                               : tq_brief_text(briefer, "%lld", (long long)number);
}

static struct tq_annex annex_of(struct tq_briefer *briefer)
{
    const struct tq_launch *launch = briefer->launch;
    struct tq_annex annex = { .run_count = launch->run_count };
    struct tq_names nodes = { 0 };
    int64_t ranks = tq_ranks_per_vnode(launch);
    annex.runs = tq_arena_alloc(&briefer->arena, annex.run_count * sizeof *annex.runs);
    briefer->has_failed |= !annex.runs;
    for (size_t i = 0; !briefer->has_failed && i < annex.run_count; i++) {
        annex.runs[i] =
            (struct tq_annex_run){ .node = tq_names_add(&nodes, launch->node_names[i]),
                                   .vnodes = launch->runs[i].vnodes,
                                   .slots = (uint64_t)tq_run_slots(&launch->runs[i], ranks) };
        briefer->has_failed = annex.runs[i].node == TQ_NO_NAME;
    }
    annex.node_count = nodes.texts.count;
    tq_names_free(&nodes);
    return annex;
}

char *tq_local_brief(struct tq_local_attempt *attempt, const struct tq_launch *launch, size_t *size)
{
    struct tq_local *local = attempt->local;
    struct tq_briefer briefer = { .launch = launch, .executor = local, .name_gpu = name_gpu };
    char cgroup_name[TQ_CGROUP_NAME_SIZE];
    tq_brief_launch(&briefer, &local->deployment->config->server);
    briefer.briefing.numbers.server_pid = local->pid;
    briefer.briefing.numbers.open_files = (int64_t)first_open_files;
    briefer.briefing.numbers.resets_oom_score = local->is_oom_shielded;
    if (geteuid() == 0)
        brief_groups(&briefer, &local->groups);
    brief_scratch(&briefer, attempt);
    brief_cgroup(&briefer, attempt, cgroup_name);
    brief_slots(&briefer, local);
    tq_brief_gpus(&briefer, true);
    struct tq_annex annex = launch->run_count > 1 ? annex_of(&briefer) : (struct tq_annex){ 0 };
    attempt->lacks_annex = annex.node_count < 2;
    char *record = briefer.has_failed ? NULL
                                      : tq_record_compose(&briefer.briefing, &attempt->orders,
                                                          local->boot_id, size);
    if (record && !attempt->lacks_annex)
        record = tq_annex_append(record, size, &annex);
    tq_arena_free(&briefer.arena);
    return record;
}
