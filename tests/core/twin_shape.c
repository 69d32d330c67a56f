/* Which nodes a job may use, the vnodes that it means there, and what it counts for. */
#include "tests/core/twin_parts.h"

/* How totals are shared out depends on the nodes alone, and has tests of its own. */
static void share_out_totals(const struct twin *twin, struct twin_job *job)
{
    struct tq_node_class *classes = calloc(twin->site->class_count, sizeof *classes);
    REQUIRE(classes);
    struct tq_site usable = { classes, 0 };
    for (size_t i = 0; i < twin->site->class_count; i++) {
        struct tq_node_class *part = &classes[usable.class_count];
        *part = twin->site->classes[i];
        part->count = 0;
        for (int node = 0; node < twin->node_count; node++)
            part->count +=
                twin_has_node(job->nodes, node) && twin->class_of[node] == &twin->site->classes[i];
        usable.class_count += part->count > 0;
    }
    tq_parts parts = { 0 };
    enum tq_reason unused;
    if (tq_parts_resolve(&usable, &job->request, &parts, &unused) == TQ_RESOLVED)
        for (size_t p = 0; p < parts.count; p++)
            for (int64_t i = 0; i < parts.items[p].count; i++)
                job->vnodes[job->vnode_count++] = parts.items[p].need;
    free(parts.items);
    free(classes);
}

static bool could_run_on(const struct twin *twin, struct twin_job *job, twin_nodes nodes)
{
    job->nodes = nodes;
    job->vnode_count = 0;
    if (tq_request_has_total(&job->request))
        share_out_totals(twin, job);
    else
        while (job->vnode_count < (int)job->request.vnodes)
            job->vnodes[job->vnode_count++] = job->request.each;
    struct twin_offer empty = { .job = job, .open = nodes, .room = twin->capacity };
    return job->vnode_count > 0 && twin_fits(twin, &empty);
}

static bool choose_nodes(struct twin *twin, struct twin_job *job, twin_nodes nodes)
{
    twin_nodes kept = 0;
    twin_nodes with_gpus = 0;
    for (int node = 0; node < twin->node_count; node++) {
        kept |= (twin_nodes)twin->class_of[node]->is_kept << node;
        with_gpus |= (twin_nodes)(twin->capacity.on[node][TQ_MILLIGPUS] > 0) << node;
    }
    return could_run_on(twin, job, nodes & ~kept) ||
           twin_note(twin, TWIN_SAW_KEPT_NODE_NEEDED,
                     could_run_on(twin, job, nodes & ~(kept & with_gpus)) ||
                         could_run_on(twin, job, nodes));
}

static int64_t fewest_nodes(const struct twin *twin, const struct twin_job *job)
{
    if (job->request.apart)
        return job->vnode_count;
    int nodes_with_slots[TWIN_VNODES + 1] = { 0 };
    for (int node = 0; node < twin->node_count; node++)
        nodes_with_slots[twin_slots(twin, node, job->vnodes)] += twin_has_node(job->nodes, node);
    int64_t nodes = 0;
    int rest = job->vnode_count;
    for (int slots = TWIN_VNODES; slots > 0; slots--)
        for (int i = 0; i < nodes_with_slots[slots] && rest > 0; i++, nodes++)
            rest -= slots;
    return nodes;
}

/* Of the nodes that could hold its smallest vnode. */
static int64_t least_on_a_node(const struct twin *twin, const struct twin_job *job, int resource)
{
    int64_t least = INT64_MAX;
    for (int node = 0; node < twin->node_count; node++)
        if (twin_has_node(job->nodes, node) &&
            twin_slots(twin, node, &job->vnodes[job->vnode_count - 1]))
            least = tq_min(least, twin->capacity.on[node][resource]);
    return least;
}

static void measure(const struct twin *twin, struct twin_job *job)
{
    job->traits.nodes = fewest_nodes(twin, job);
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++) {
        int64_t asked = 0;
        for (int v = 0; v < job->vnode_count; v++)
            asked += job->vnodes[v].of[r];
        if (job->request.exclusive)
            asked = tq_max(asked, job->traits.nodes * least_on_a_node(twin, job, r));
        job->traits.asked.of[r] = asked;
    }
}

bool twin_shape(struct twin *twin, struct twin_job *job)
{
    static const struct tq_node_set all;
    struct tq_request *request = &job->request;
    for (int r = TQ_MEMORY_MIB; r <= TQ_DISK_MIB; r++)
        if (tq_site_capacity(twin->site).of[r] == 0)
            request->each.of[r] = request->total.of[r] = 0;
    request->apart |= tq_request_has_total(request);
    twin_nodes of_queue = twin_nodes_in(twin, job->who.queue ? &job->who.queue->nodes : &all);
    job->queue_capacity = twin_sum(&twin->capacity, of_queue);
    if (!choose_nodes(twin, job, of_queue & twin_nodes_with(twin, request->features)))
        return false;
    measure(twin, job);
    return true;
}
