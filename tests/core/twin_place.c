#include "core/features.h"
#include "policies/registry.h"
#include "tests/core/twin.h"

static const struct tq_node_class *class_of(const struct twin *twin, int node)
{
    for (size_t i = 0; i < twin->site->class_count; i++) {
        node -= (int)twin->site->classes[i].count;
        if (node < 0)
            return &twin->site->classes[i];
    }
    return NULL;
}

struct twin_amounts twin_capacity(const struct twin *twin)
{
    struct twin_amounts capacity = { 0 };
    for (int node = 0; node < TWIN_NODES && class_of(twin, node); node++) {
        const int64_t *size = class_of(twin, node)->capacity.of;
        for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
            capacity.on[node][r] = size[r];
        for (int gpu = 0; gpu < size[TQ_MILLIGPUS] / 1000; gpu++)
            capacity.on[node][TQ_RESOURCE_COUNT + gpu] = 1000;
    }
    return capacity;
}

void twin_subtract(struct twin_amounts *amounts, const struct twin_amounts *taken)
{
    for (int node = 0; node < TWIN_NODES; node++)
        for (int at = 0; at < TWIN_WIDTH; at++)
            amounts->on[node][at] -= taken->on[node][at];
}

/* Adds a vnode to what the job holds on a node that has `room`, or returns false. */
static bool add_vnode(int64_t *held, const int64_t *room, const struct tq_resources *need)
{
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        if ((held[r] += need->of[r]) > room[r])
            return false;
    int64_t piece = tq_min(need->of[TQ_MILLIGPUS], 1000);
    for (int64_t rest = need->of[TQ_MILLIGPUS]; rest > 0; rest -= piece) {
        int fullest = 0;
        for (int at = TQ_RESOURCE_COUNT; at < TWIN_WIDTH; at++)
            if (room[at] - held[at] >= piece &&
                (!fullest || room[at] - held[at] < room[fullest] - held[fullest]))
                fullest = at;
        if (!fullest)
            return false;
        held[fullest] += piece;
    }
    return true;
}

static bool goes_before(const struct twin *twin, int a, int64_t idle_a, int b, int64_t idle_b)
{
    const int64_t *x = class_of(twin, a)->capacity.of;
    const int64_t *y = class_of(twin, b)->capacity.of;
    if (twin->policy.placement == &tq_first_fit)
        return a < b;
    if (twin->policy.placement == &tq_spread)
        return idle_a != idle_b ? idle_a > idle_b : a < b;
    if (x[TQ_MILLIGPUS] != y[TQ_MILLIGPUS])
        return x[TQ_MILLIGPUS] < y[TQ_MILLIGPUS];
    if (x[TQ_MEMORY_MIB] != y[TQ_MEMORY_MIB])
        return x[TQ_MEMORY_MIB] < y[TQ_MEMORY_MIB];
    if (x[TQ_MILLICORES] != y[TQ_MILLICORES])
        return x[TQ_MILLICORES] < y[TQ_MILLICORES];
    return idle_a != idle_b ? idle_a < idle_b : a < b;
}

static struct twin_allocation completed(const struct twin *twin, const struct twin_job *job,
                                        struct twin_allocation allocation)
{
    if (!job->request.exclusive)
        return allocation;
    struct twin_amounts capacity = twin_capacity(twin);
    for (int node = 0; node < TWIN_NODES; node++)
        for (int at = 0; at < TWIN_WIDTH && allocation.asked_millicores[node]; at++)
            allocation.held.on[node][at] = capacity.on[node][at];
    return allocation;
}

static bool may_use(const struct twin *twin, const struct twin_job *job, int node,
                    const struct twin_amounts *room, const struct twin_allocation *so_far)
{
    const struct tq_node_class *node_class = class_of(twin, node);
    bool apart = job->request.apart || tq_request_has_total(&job->request);
    bool is_empty = room->on[node][TQ_MILLICORES] == node_class->capacity.of[TQ_MILLICORES];
    return tq_features_match(job->request.features, node_class) &&
           (is_empty || !job->request.exclusive) && !(apart && so_far->asked_millicores[node]);
}

static bool leaves_room(const struct twin *twin, const struct twin_guard *guard,
                        struct twin_allocation taken)
{
    struct twin_amounts left = *guard->future;
    twin_subtract(&left, &taken.held);
    return twin_place(twin, guard->job, &left, &left, NULL, &taken);
}

bool twin_place(const struct twin *twin, const struct twin_job *job,
                const struct twin_amounts *room, const struct twin_amounts *idle,
                const struct twin_guard *guard, struct twin_allocation *allocation)
{
    struct twin_allocation so_far = { 0 };
    for (int v = 0; v < job->vnode_count; v++) {
        int best = -1;
        int64_t best_idle = 0;
        struct twin_allocation chosen = so_far;
        for (int node = 0; node < TWIN_NODES && class_of(twin, node); node++) {
            int64_t idle_here = idle->on[node][TQ_MILLICORES] - so_far.asked_millicores[node];
            if (!may_use(twin, job, node, room, &so_far) ||
                (best >= 0 && !goes_before(twin, node, idle_here, best, best_idle)))
                continue;
            struct twin_allocation tried = so_far;
            tried.asked_millicores[node] += job->vnodes[v].of[TQ_MILLICORES];
            if (add_vnode(tried.held.on[node], room->on[node], &job->vnodes[v]) &&
                (!guard || leaves_room(twin, guard, completed(twin, job, tried)))) {
                best = node;
                best_idle = idle_here;
                chosen = tried;
            }
        }
        if (best < 0)
            return false;
        so_far = chosen;
    }
    *allocation = completed(twin, job, so_far);
    return true;
}
