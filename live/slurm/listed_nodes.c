/* What sinfo says of nodes. */
#include "config/slurm_files.h"
#include "live/slurm/asking.h"
#include "live/slurm/columns.h"
#include "live/slurm/spelling.h"

/* A node has a row for each of its partitions. */
struct row {
    struct tq_slurm_listed_node node;
    const char *cpus, *gres, *gres_used;
    int64_t sockets, socket_cores;
};

#define OF_ROW(member) offsetof(struct row, member)

static const struct tq_slurm_column columns[] = {
    { "NodeList", TQ_SLURM_AS_TEXT, OF_ROW(node.name) },
    { "PartitionName", TQ_SLURM_AS_TEXT, OF_ROW(node.partitions) },
    { "StateComplete", TQ_SLURM_AS_TEXT, OF_ROW(node.state) },
    { "CPUsState", TQ_SLURM_AS_TERM, OF_ROW(cpus) },
    { "Sockets", TQ_SLURM_AS_COUNT, OF_ROW(sockets) },
    { "Cores", TQ_SLURM_AS_COUNT, OF_ROW(socket_cores) },
    { "Memory", TQ_SLURM_AS_MIB, OF_ROW(node.capacity.of[TQ_MEMORY_MIB]) },
    { "AllocMem", TQ_SLURM_AS_MIB, OF_ROW(node.allocated.of[TQ_MEMORY_MIB]) },
    { "Disk", TQ_SLURM_AS_MIB, OF_ROW(node.capacity.of[TQ_DISK_MIB]) },
    { "Gres", TQ_SLURM_AS_TERM, OF_ROW(gres) },
    { "GresUsed", TQ_SLURM_AS_TERM, OF_ROW(gres_used) },
    { "Reason", TQ_SLURM_AS_TEXT, OF_ROW(node.reason) },
};

static const struct tq_slurm_table table = { columns, TQ_COUNT_OF(columns) };

int tq_slurm_ask_for_nodes(struct tq_slurm_listing *listing, struct tq_slurm_command *command,
                           struct tq_error *err)
{
    const char *format = tq_slurm_table_format(&table, &listing->arena, command, err);
    if (!format)
        return -1;
    const char *words[] = { "sinfo",       "--local",  "--all", "--Node",
                            "--noconvert", "--Format", format,  NULL };
    return tq_slurm_ask(&listing->arena, words, NULL, command, err);
}

/* Of a state such as "idle+drain". */
static bool has_any(const char *state, const char *const *words)
{
    for (struct tq_span rest = tq_log_span(state); rest.length > 0;)
        if (tq_log_find(tq_log_cut(&rest, '+'), words) >= 0)
            return true;
    return false;
}

static void read_state(struct tq_slurm_listed_node *node)
{
    static const char *const down[] = { "down", "future", NULL };
    static const char *const closed[] = { "drain",       "fail",          "error", "unknown",
                                          "invalid_reg", "reboot_issued", NULL };
    static const char *const silent[] = { "not_responding", NULL };
    static const char *const asleep[] = { "powered_down", "powering_down", "powering_up", NULL };
    static const char *const booting[] = { "powering_up", NULL };
    static const char *const maintained[] = { "maint", "maintenance", NULL };
    const char *state = node->state;
    bool is_closed = has_any(state, closed) || (has_any(state, silent) && !has_any(state, asleep));
    node->health = has_any(state, down) ? TQ_DOWN : is_closed ? TQ_DRAINED : TQ_HEALTHY;
    node->is_in_maintenance = node->health == TQ_HEALTHY && has_any(state, maintained);
    if (node->is_in_maintenance)
        node->health = TQ_DRAINED;
    node->power = has_any(state, booting)  ? TQ_POWER_BOOTING
                  : has_any(state, asleep) ? TQ_POWER_OFF
                                           : TQ_POWER_ON;
}

static int finish(struct row *row, struct tq_error *err)
{
    struct tq_slurm_listed_node *node = &row->node;
    struct tq_span cpus = tq_log_span(row->cpus); /* allocated/idle/other/total */
    int64_t allocated = tq_log_count(tq_log_cut(&cpus, '/'));
    tq_log_cut(&cpus, '/');
    tq_log_cut(&cpus, '/');
    int64_t total = tq_log_count(cpus);
    if (allocated < 0 || total < 0 || tq_max(allocated, total) > INT32_MAX)
        return tq_failure(err, "sinfo gives \"%s\" as CPUsState, which twinq cannot read",
                          tq_span_excerpt(tq_log_span(row->cpus)).text);
    node->capacity.of[TQ_MILLICORES] = total * TQ_MILLI;
    node->allocated.of[TQ_MILLICORES] = allocated * TQ_MILLI;
    node->capacity.of[TQ_MILLIGPUS] = tq_slurm_gpus(tq_log_span(row->gres)).count * TQ_MILLI;
    node->allocated.of[TQ_MILLIGPUS] = tq_slurm_gpus(tq_log_span(row->gres_used)).count * TQ_MILLI;
    node->core_threads = tq_max(total / tq_max(row->sockets, 1) / tq_max(row->socket_cores, 1), 1);
    if (strcmp(node->reason, "none") == 0)
        node->reason = "";
    read_state(node);
    return 0;
}

/* False without memory. */
static bool merge(struct tq_slurm_listing *listing, struct tq_names *names,
                  const struct tq_slurm_listed_node *node)
{
    size_t number = tq_names_add(names, node->name);
    if (number == TQ_NO_NAME)
        return false;
    struct tq_slurm_listed_node *kept = &listing->nodes[number];
    if (number < listing->node_count) {
        kept->partitions =
            tq_slurm_print(&listing->arena, "%s,%s", kept->partitions, node->partitions);
        return kept->partitions;
    }
    listing->node_count++;
    *kept = *node;
    return true;
}

int tq_slurm_take_nodes(struct tq_slurm_listing *listing, const struct tq_slurm_command *command,
                        const char *output, size_t size, struct tq_error *err)
{
    struct tq_slurm_rows rows = { .table = &table, .command = command };
    if (tq_slurm_rows_open(&rows, output, size, &listing->arena, err) != 0)
        return -1;
    listing->node_count = 0;
    listing->nodes = tq_arena_alloc(&listing->arena, rows.count * sizeof *listing->nodes);
    struct tq_names names = { 0 };
    int status = listing->nodes ? 1 : tq_out_of_memory(err);
    for (struct row row = { 0 };
         status == 1 && (status = tq_slurm_rows_next(&rows, &row, err)) == 1;)
        if (finish(&row, err) != 0)
            status = -1;
        else if (!merge(listing, &names, &row.node))
            status = tq_out_of_memory(err);
    tq_names_free(&names);
    return status;
}
