#include "live/rejection_field.h"

#include <string.h>

#include "core/features.h"
#include "live/job.h"
#include "live/job_field.h"

static const char *const keys_by_reason[TQ_REASON_COUNT] = {
    [TQ_REASON_TOO_MANY_CORES] = "cores",
    [TQ_REASON_TOO_MUCH_MEMORY] = "memory",
    [TQ_REASON_TOO_MUCH_DISK] = "disk",
    [TQ_REASON_TOO_MANY_GPUS] = "gpus",
    [TQ_REASON_TOO_FEW_NODES] = "vnodes",
    [TQ_REASON_SPLIT_GPU] = "gpus",
    [TQ_REASON_NO_SUCH_QUEUE] = "queue",
    [TQ_REASON_NO_SUCH_QOS] = "qos",
    [TQ_REASON_QUEUE_FORBIDDEN] = "queue",
    [TQ_REASON_QOS_FORBIDDEN] = "qos",
    [TQ_REASON_QUEUE_TIME] = "limit",
    [TQ_REASON_QOS_TIME] = "limit",
    [TQ_REASON_NO_ROUTE] = "queue",
    [TQ_REASON_ALWAYS_RESERVED] = "limit",
    [TQ_REASON_NO_SUCH_LICENCE] = "licences",
    [TQ_REASON_TOO_MANY_LICENCES] = "licences",
    [TQ_REASON_NO_LOCATION] = "location",
    [TQ_REASON_NO_SUCH_TEMPLATE] = "template",
    [TQ_REASON_TEMPLATE_FORBIDDEN] = "template",
};

/* Whether a job with just these keys would find a node. */
static bool matches_a_node(json_t *keys, const struct tq_site *site)
{
    struct tq_error err;
    json_t *submission = json_pack("{s:O, s:s}", "job", keys, "directory", "/");
    struct tq_live_job *job = submission ? tq_live_job_read(submission, &err) : NULL;
    bool matches = false;
    for (size_t c = 0; job && !matches && c < site->class_count; c++)
        matches = site->classes[c].count > 0 &&
                  tq_features_match(job->structure.spec.tasks->request.features, &site->classes[c]);
    tq_live_job_destroy(job);
    json_decref(submission);
    return matches;
}

/* The first that leaves no node, together with those before it. If all leave some, those lie
 * outside the job's location or its queue. */
static const char *key_that_leaves_no_node(const json_t *job, size_t task,
                                           const struct tq_site *site)
{
    static const char *const choosing[] = {
        "features",       "on_nodes",        "min_node_cores",
        "max_node_cores", "min_node_memory", "max_node_memory"
    };
    const char *first = NULL, *at_fault = NULL;
    json_t *so_far = json_pack("{s:s}", "command", "true");
    for (size_t i = 0; !at_fault && i < TQ_COUNT_OF(choosing); i++) {
        if (json_object_set(so_far, choosing[i], tq_value_of_task(job, task, choosing[i])) != 0)
            continue;
        first = first ? first : choosing[i];
        at_fault = matches_a_node(so_far, site) ? NULL : choosing[i];
    }
    json_decref(so_far);
    if (at_fault || first)
        return at_fault ? at_fault : first;
    return json_object_get(job, "location") ? "location" : "template";
}

/* Under that name or a rival's. */
static bool is_stated(const json_t *job, size_t task, const char *key)
{
    return tq_value_of_task(job, task, tq_field_of_task(job, task, key).key);
}

struct tq_field tq_field_of_objection(const struct tq_objection *objection, const json_t *job,
                                      const struct tq_site *site)
{
    enum tq_reason reason = objection->reason;
    if (reason == TQ_REASON_COUNT)
        return tq_field_at(0, objection->key);
    if (reason == TQ_REASON_FILTER || reason == TQ_REASON_TOO_MANY_SUBMITTED)
        return tq_field_at(0, NULL);
    if (reason == TQ_REASON_JOB_SIZE)
        return tq_field_at(0, json_object_get(job, "max_cores") ? "max_cores" : "max_nodes");
    const char *key = reason == TQ_REASON_NO_SUCH_FEATURES
                          ? key_that_leaves_no_node(job, objection->task, site)
                          : keys_by_reason[reason];
    key = objection->key ? objection->key : key;
    /* A vnode that is given no cores has one, so it is their number that counts. */
    if (key && strcmp(key, "cores") == 0 && !is_stated(job, objection->task, key) &&
        is_stated(job, objection->task, "vnodes"))
        key = "vnodes";
    return tq_field_of_task(job, objection->task, key);
}
