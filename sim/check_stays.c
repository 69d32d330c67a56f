#include "sim/check_stays.h"

#include "sim/check_progress.h"

static bool has_stays(const struct tq_rolled_job *job)
{
    return job->prepare || job->release || job->spec->least_nodes || job->spec->most_nodes;
}

/* A node that goes down leaves every job, with no release. */
static void forget_if_failed(const struct tq_roll *roll, struct tq_stay *stay)
{
    uint64_t failures = roll->book.ledger.nodes[stay->node].failures;
    if (stay->node_failures != failures && stay->presence == TQ_JOINED)
        stay->presence = TQ_ABSENT;
    stay->node_failures = failures;
}

/* NULL without memory. */
static struct tq_stay *stay_on(const struct tq_roll *roll, struct tq_rolled_job *job, uint32_t node)
{
    size_t number = tq_table_get(&job->stays_by_node, node);
    if (number == 0) {
        number = job->stays.count + 1;
        if (!TQ_PUSH(job->stays, (struct tq_stay){ .node = node }) ||
            !tq_table_add(&job->stays_by_node, node, number))
            return NULL;
    }
    forget_if_failed(roll, &job->stays.items[number - 1]);
    return &job->stays.items[number - 1];
}

static int64_t spare_nodes(const struct tq_rolled *rolled)
{
    const struct tq_stint *stint = &rolled->stint;
    int64_t nodes = 1;
    for (size_t i = 1; i < stint->run_count; i++)
        nodes += stint->runs[i].node != stint->runs[i - 1].node;
    return nodes - rolled->ticket.least[TQ_MEASURE_NODES];
}

static const char *occupy(struct tq_roll *roll, const struct tq_rolled *rolled)
{
    struct tq_rolled_job *job = rolled->task->job;
    int64_t earlier_nodes = job->node_count;
    for (size_t i = 0; i < rolled->stint.run_count; i++) {
        struct tq_stay *stay = stay_on(roll, job, rolled->stint.runs[i].node);
        if (!stay)
            return tq_check_no_memory;
        if (stay->presence == TQ_RELEASING)
            return "it started on a node that is being released";
        if (job->prepare && stay->presence != TQ_JOINED)
            return "it started on a node that is not prepared";
        stay->presence = TQ_JOINED;
        job->node_count += stay->occupants++ == 0;
    }
    job->spare_nodes += spare_nodes(rolled);
    bool is_bounded = job->spec->most_nodes && !job->is_altered && job->node_count > earlier_nodes;
    return is_bounded && job->node_count - job->spare_nodes > job->spec->most_nodes
               ? "its job is on more nodes than max_nodes"
               : NULL;
}

static const char *release_fault(const struct tq_stay *stay, const struct tq_decision *start)
{
    bool is_retry = stay->presence == TQ_ABSENT && stay->of_role[TQ_TASK_RELEASE].failures > 0;
    if (stay->presence != TQ_JOINED && !is_retry)
        return "it releases a node that has not joined the job";
    if (stay->occupants > 0)
        return "it releases a node on which the job still runs";
    return tq_runs_held(start->runs, start->run_count).of[TQ_MILLICORES] > TQ_MILLI
               ? "it releases a node with more than a core"
               : NULL;
}

static const char *begin_role(struct tq_roll *roll, struct tq_rolled *rolled,
                              const struct tq_decision *start)
{
    const struct tq_rolled_task *task = rolled->task;
    enum tq_task_role role = task->spec->role;
    if (start->runs[0].node != start->instance ||
        start->runs[start->run_count - 1].node != start->instance)
        return "it is not on the node that it prepares or releases";
    struct tq_stay *stay = stay_on(roll, task->job, start->instance);
    if (!stay)
        return tq_check_no_memory;
    bool may_have_left = stay->presence == TQ_JOINED && stay->occupants == 0 && !task->job->release;
    if (role == TQ_TASK_PREPARE && stay->presence != TQ_ABSENT && !may_have_left)
        return "it prepares a node that has not left the job";
    if (role == TQ_TASK_RELEASE && release_fault(stay, start))
        return release_fault(stay, start);
    if (start->attempt == 1)
        stay->of_role[role].attempts = stay->of_role[role].failures = 0;
    if (start->attempt != ++stay->of_role[role].attempts)
        return "its attempts are not numbered in order";
    if (stay->of_role[role].failures > task->spec->retries && !task->job->is_altered)
        return "it has no retry left";
    stay->presence = role == TQ_TASK_PREPARE ? TQ_PREPARING : TQ_RELEASING;
    return NULL;
}

const char *tq_check_arrival(struct tq_roll *roll, struct tq_rolled *rolled,
                             const struct tq_decision *start)
{
    if (!has_stays(rolled->task->job))
        return NULL;
    return tq_task_is_ordinary(rolled->task) ? occupy(roll, rolled)
                                             : begin_role(roll, rolled, start);
}

static bool end_role(struct tq_roll *roll, const struct tq_rolled_task *task, struct tq_stay *stay,
                     enum tq_outcome outcome)
{
    struct tq_rolled_job *job = task->job;
    enum tq_task_role role = task->spec->role;
    bool is_prepared = role == TQ_TASK_PREPARE && outcome == TQ_OUTCOME_COMPLETED &&
                       roll->book.ledger.nodes[stay->node].health != TQ_DOWN;
    stay->presence = is_prepared ? TQ_JOINED : TQ_ABSENT;
    if (outcome == TQ_OUTCOME_COMPLETED)
        stay->of_role[role].failures = 0;
    if (!tq_outcome_uses_retry(outcome) || ++stay->of_role[role].failures <= task->spec->retries ||
        role != TQ_TASK_PREPARE || job->is_altered)
        return true;
    job->has_failed_fast = true;
    return tq_check_note_ending(roll, job, outcome);
}

bool tq_check_note_departure(struct tq_roll *roll, const struct tq_rolled *rolled,
                             enum tq_outcome outcome)
{
    struct tq_rolled_job *job = rolled->task->job;
    if (!has_stays(job))
        return true;
    for (size_t i = 0; i < rolled->stint.run_count; i++) {
        struct tq_stay *stay = stay_on(roll, job, rolled->stint.runs[i].node);
        if (!stay)
            return false;
        if (!tq_task_is_ordinary(rolled->task))
            return end_role(roll, rolled->task, stay, outcome);
        job->node_count -= --stay->occupants == 0;
    }
    job->spare_nodes -= spare_nodes(rolled);
    return true;
}

const char *tq_check_empty_nodes(const struct tq_roll *roll, struct tq_rolled_job *job,
                                 bool last_chance)
{
    for (size_t i = 0; i < job->stays.count; i++) {
        struct tq_stay *stay = &job->stays.items[i];
        forget_if_failed(roll, stay);
        if (stay->presence != TQ_JOINED || stay->occupants > 0)
            continue;
        if (!job->release)
            stay->presence = TQ_ABSENT;
        else if (last_chance || roll->book.ledger.nodes[stay->node].room[TQ_MILLICORES] >= TQ_MILLI)
            return "it has left a node, and not released it";
    }
    return NULL;
}
