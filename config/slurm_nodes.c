/* Nodes, sets of them, and power saving. */
#include <stdlib.h>
#include <string.h>

#include "config/date.h"
#include "config/name_rules.h"
#include "config/slurm_site.h"
#include "config/texts.h"
#include "core/priority.h"
#include "core/site.h"

#define MOST_CPUS 65535 /* as in Slurm */

static int64_t count_of(struct tq_slurm *slurm, const struct tq_slurm_record *node, const char *key,
                        int64_t otherwise)
{
    int64_t count = tq_slurm_number(slurm, node, key, otherwise);
    if (count <= MOST_CPUS && count >= 0)
        return count;
    tq_slurm_fail(slurm, node->origin, "%s must be from 0 to 65,535", key);
    return otherwise;
}

static int64_t count_listed_cpus(struct tq_slurm *slurm, const struct tq_slurm_record *node)
{
    const char *list = tq_slurm_text(node, "CpuSpecList");
    struct tq_names ids = { 0 };
    if (list)
        tq_slurm_expand(slurm, tq_slurm_format(slurm, "[%s]", list), node->origin, &ids);
    int64_t count = (int64_t)ids.texts.count;
    tq_names_free(&ids);
    return count;
}

static void note_allocation_unit(struct tq_slurm *slurm, bool counts_threads)
{
    const struct tq_slurm_record *options =
        tq_slurm_parts(slurm, slurm->cluster, "SelectTypeParameters", TQ_SLURM_OPTIONS);
    if (counts_threads && !tq_slurm_setting(options, "CR_CPU") &&
        !tq_slurm_setting(options, "CR_CPU_Memory"))
        tq_draft_omit(slurm->draft, (struct tq_draft_origin){ 0 },
                      "Each thread counts as a core, as in sacct. A recorded job has the whole "
                      "cores that it was given, but others are not rounded up to them.",
                      "ThreadsPerCore above 1");
}

/* Those that jobs can have. */
static int64_t count_cpus(struct tq_slurm *slurm, const struct tq_slurm_record *node)
{
    int64_t boards = count_of(slurm, node, "Boards", 1);
    int64_t per_board = count_of(slurm, node, "SocketsPerBoard", 0);
    int64_t sockets = count_of(slurm, node, "Sockets", 0);
    int64_t threads = tq_max(1, count_of(slurm, node, "ThreadsPerCore", 1));
    int64_t cores = (per_board ? boards * per_board : boards * tq_max(sockets, 1)) *
                    count_of(slurm, node, "CoresPerSocket", 1);
    int64_t cpus = count_of(slurm, node, "CPUs", tq_min(cores, MOST_CPUS) * threads);
    if (node->is_shown)
        cores /= tq_max(boards, 1);
    bool counts_threads = threads > 1 && cpus != cores;
    note_allocation_unit(slurm, counts_threads);
    int64_t kept =
        tq_max(count_of(slurm, node, "CoreSpecCount", 0) * (counts_threads ? threads : 1),
               count_listed_cpus(slurm, node));
    cpus = count_of(slurm, node, "CPUEfctv", cpus - kept);
    if (cpus < 1)
        tq_slurm_fail(slurm, node->origin, "%.80sit has no CPUs for jobs", node->label);
    return cpus;
}

static struct tq_draft_node describe(struct tq_slurm *slurm, const struct tq_slurm_record *record,
                                     bool has_memory)
{
    struct tq_draft_node node = { .millicores = count_cpus(slurm, record) * TQ_MILLI,
                                  .disk_mib = tq_max(0, tq_slurm_mib(slurm, record, "TmpDisk", 0)),
                                  .features = tq_slurm_text(record, "Features"),
                                  .has_weight = true,
                                  .weight = tq_slurm_number(slurm, record, "Weight", 1) };
    if (node.weight < 0 || node.weight > TQ_MAX_WEIGHT)
        node.weight = TQ_MAX_WEIGHT;
    int64_t memory_mib = tq_slurm_mib(slurm, record, "RealMemory", 0) -
                         tq_max(0, tq_slurm_mib(slurm, record, "MemSpecLimit", 0));
    /* 1 is Slurm's default, and so says nothing. */
    node.memory_mib = has_memory && memory_mib > 1 ? memory_mib : 0;
    tq_slurm_read_gres(slurm, record, &node);
    return node;
}

static bool is_in_state(struct tq_slurm *slurm, const struct tq_slurm_record *node,
                        const char *states)
{
    const char *state = tq_slurm_text(node, "State");
    for (size_t length; state && *state; state += length + !length) {
        length = strcspn(state, "+*,");
        if (tq_slurm_is(tq_slurm_format(slurm, "%.*s", (int)length, state), states))
            return true;
    }
    return false;
}

/* scontrol ends a reason with who gave it and when: "fan [root@2026-04-20T11:38:57]". */
static bool add_open_event(struct tq_slurm *slurm, const struct tq_slurm_record *node)
{
    const char *reason = node->is_shown ? tq_slurm_peek(node, "Reason") : NULL;
    const char *mark = reason ? strrchr(reason, '@') : NULL;
    struct tq_date date;
    if (!mark || !tq_parse_local_date(mark + 1, strcspn(mark + 1, "]"), 0, &date) ||
        tq_date_in_order(date, TQ_DATE_ORDER_UNKNOWN) == TQ_NO_TIME)
        return false;
    struct tq_slurm_record *event = tq_slurm_add(slurm, TQ_SLURM_EVENT, node->name, node->origin);
    tq_slurm_set(slurm, event, "StartTime",
                 tq_slurm_format(slurm, "%.*s", (int)strcspn(mark + 1, "]"), mark + 1),
                 node->origin);
    tq_draft_note(slurm->draft,
                  "Nodes that scontrol shows as down or drained stay so, from the "
                  "time of their Reason on. To have them back, delete those `events`.");
    return true;
}

static bool has_open_event(struct tq_slurm *slurm, const struct tq_slurm_record *node)
{
    TQ_SLURM_EACH (event, slurm, TQ_SLURM_EVENT)
        if (strcmp(event->name, node->name) == 0 &&
            tq_slurm_date_ms(slurm, event, "EndTime") == TQ_NO_TIME)
            return true;
    return false;
}

static void note_outage(struct tq_slurm *slurm, const struct tq_slurm_record *node)
{
    bool is_out =
        node->kind == TQ_SLURM_DOWN_NODES || is_in_state(slurm, node, "DOWN DRAIN* FAIL*");
    if (is_out && !has_open_event(slurm, node) && !add_open_event(slurm, node))
        tq_draft_omit(slurm->draft, node->origin,
                      "The file does not say from when to when, so the node is up. Add the output "
                      "of `sacctmgr -P show event start=DATE`.",
                      "%sState=%s", node->label,
                      tq_slurm_peek(node, "State") ? tq_slurm_text(node, "State") : "DOWN");
}

static void add_nodes(struct tq_slurm *slurm, const struct tq_slurm_record *record, bool has_memory)
{
    struct tq_draft_node node = describe(slurm, record, has_memory);
    note_outage(slurm, record);
    if (is_in_state(slurm, record, "FUTURE")) {
        tq_slurm_omit(slurm, record, "State", "A node that does not exist yet is left out.");
        return;
    }
    struct tq_value where = { .file = record->origin.file, .line = record->origin.line };
    struct tq_names names = { 0 };
    tq_slurm_expand(slurm, record->name, record->origin, &names);
    for (size_t i = 0; i < names.texts.count && !slurm->has_failed; i++) {
        node.name = names.texts.items[i];
        slurm->has_failed = tq_check_name(TQ_NAME_OF_NODE, node.name, &where, slurm->err) != 0;
        if (!record->is_shown && tq_draft_find_node(slurm->draft, node.name))
            tq_slurm_fail(slurm, record->origin, "the node %s is defined twice", node.name);
        tq_draft_add_node(slurm->draft, &node);
        if (tq_draft_node_count(slurm->draft) > TQ_MAX_NODES)
            tq_slurm_fail(slurm, record->origin, "the site has more than 1,000,000 nodes");
    }
    tq_names_free(&names);
}

void tq_slurm_draft_nodes(struct tq_slurm *slurm)
{
    bool has_memory = tq_slurm_schedules_memory(slurm);
    TQ_SLURM_EACH (record, slurm, TQ_SLURM_NODE)
        add_nodes(slurm, record, has_memory);
    TQ_SLURM_EACH (record, slurm, TQ_SLURM_DOWN_NODES)
        note_outage(slurm, record);
    if (!tq_draft_node_count(slurm->draft) && !slurm->import->has_other_files)
        tq_slurm_fail(slurm, (struct tq_draft_origin){ 0 },
                      "no file gives the site's nodes; add the part of slurm.conf that has the "
                      "NodeName lines, or the output of `scontrol show nodes`");
    tq_slurm_apply_gres_conf(slurm);
}

/* With no feature, all. */
static void add_nodes_with(struct tq_slurm *slurm, const char *feature, struct tq_names *names)
{
    for (size_t i = 0; i < tq_draft_node_count(slurm->draft); i++) {
        const struct tq_draft_node *node = tq_draft_node_at(slurm->draft, i);
        if (!feature || tq_list_has(node->features, feature))
            tq_slurm_has(slurm, tq_names_add(names, node->name) != TQ_NO_NAME);
    }
}

static void add_listed(struct tq_slurm *slurm, const char *list, struct tq_draft_origin origin,
                       struct tq_names *names)
{
    struct tq_names listed = { 0 };
    tq_slurm_expand(slurm, list, origin, &listed);
    size_t missing = 0;
    const char *first = NULL;
    for (size_t i = 0; i < listed.texts.count; i++) {
        const char *name = listed.texts.items[i];
        if (tq_draft_find_node(slurm->draft, name))
            tq_slurm_has(slurm, tq_names_add(names, name) != TQ_NO_NAME);
        else if (!missing++)
            first = name;
    }
    if (first)
        tq_draft_omit(slurm->draft, origin, "The site has no such node.", "%s%s", first,
                      missing > 1 ? tq_slurm_format(slurm, " and %zu more", missing - 1) : "");
    tq_names_free(&listed);
}

void tq_slurm_find_nodes(struct tq_slurm *slurm, const char *list, struct tq_draft_origin origin,
                         struct tq_names *names)
{
    for (const char *const *part = tq_slurm_split(slurm, list); *part; part++) {
        const struct tq_slurm_record *set = tq_slurm_find(slurm, TQ_SLURM_NODE_SET, *part);
        const char *nodes = set ? tq_slurm_text(set, "Nodes") : *part;
        if (tq_slurm_text(set, "Feature"))
            add_nodes_with(slurm, tq_slurm_text(set, "Feature"), names);
        if (tq_slurm_is(nodes, "ALL"))
            add_nodes_with(slurm, NULL, names);
        else
            add_listed(slurm, nodes, set ? set->origin : origin, names);
    }
}

/* `record` is the cluster or a partition. A negative time keeps the nodes on. A node that is among
 * the `timed`, unless that is NULL, keeps a longer time that it has; any other joins them. */
static void save_power(struct tq_slurm *slurm, const struct tq_slurm_record *record,
                       const char *list, int64_t idle_s, struct tq_names *timed)
{
    int64_t boot_s = tq_slurm_number(slurm, record, "ResumeTimeout",
                                     tq_slurm_number(slurm, slurm->cluster, "ResumeTimeout", 60));
    struct tq_names names = { 0 };
    tq_slurm_find_nodes(slurm, list, record->origin, &names);
    for (size_t i = 0; i < names.texts.count; i++) {
        struct tq_draft_node node = *tq_draft_find_node(slurm->draft, names.texts.items[i]);
        if (timed && idle_s >= 0 && tq_names_find(timed, node.name) != TQ_NO_NAME &&
            (!node.is_elastic || node.idle_timeout_ms > idle_s * TQ_SECOND_MS))
            continue;
        if (timed)
            tq_slurm_has(slurm, tq_names_add(timed, node.name) != TQ_NO_NAME);
        node.is_elastic = idle_s >= 0;
        node.idle_timeout_ms = node.is_elastic ? idle_s * TQ_SECOND_MS : 0;
        node.boot_ms = node.is_elastic ? tq_max(boot_s, 0) * TQ_SECOND_MS : 0;
        tq_draft_add_node(slurm->draft, &node);
    }
    tq_names_free(&names);
    if (idle_s >= 0)
        tq_draft_omit(slurm->draft, (struct tq_draft_origin){ 0 },
                      "It is the most that a node may take to start, and is used as its `boot`. "
                      "Put in the usual time.",
                      "%sResumeTimeout=%lld", record->label, (long long)boot_s);
}

void tq_slurm_draft_power(struct tq_slurm *slurm)
{
    const struct tq_slurm_record *cluster = slurm->cluster;
    bool has_programs = tq_slurm_text(cluster, "SuspendProgram");
    int64_t idle_s = tq_slurm_number(slurm, cluster, "SuspendTime", -1);
    if (idle_s > 0 && !has_programs)
        tq_slurm_omit(slurm, cluster, "SuspendTime", "It does nothing without a SuspendProgram.");
    save_power(slurm, cluster, "ALL", has_programs && idle_s > 0 ? idle_s : -1, NULL);
    const char *spared = tq_slurm_text(cluster, "SuspendExcParts");
    struct tq_names timed = { 0 };
    TQ_SLURM_EACH (partition, slurm, TQ_SLURM_PARTITION) {
        int64_t own_s = tq_slurm_number(slurm, partition, "SuspendTime", idle_s);
        bool sets_time = tq_slurm_number(slurm, partition, "SuspendTime", INT64_MIN) != INT64_MIN;
        if (has_programs && (sets_time || tq_slurm_number(slurm, partition, "ResumeTimeout", 0)))
            save_power(slurm, partition, tq_slurm_peek(partition, "Nodes"), own_s ? own_s : -1,
                       &timed);
    }
    tq_names_free(&timed);
    for (const char *const *name = tq_slurm_split(slurm, spared); *name; name++) {
        const struct tq_slurm_record *partition = tq_slurm_find(slurm, TQ_SLURM_PARTITION, *name);
        save_power(slurm, cluster, tq_slurm_peek(partition, "Nodes"), -1, NULL);
    }
    const char *kept_on = tq_slurm_text(cluster, "SuspendExcNodes");
    if (kept_on && strchr(kept_on, ':'))
        tq_slurm_omit(slurm, cluster, "SuspendExcNodes",
                      "Give the class a `count` of the nodes that stay on.");
    else
        save_power(slurm, cluster, kept_on, -1, NULL);
}
