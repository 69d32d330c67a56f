#include "analysis/waiting.h"

#include "analysis/demand.h"
#include "config/job_after.h"

static json_t *json_cause(enum tq_cause cause)
{
    return json_string(tq_cause_key(cause));
}

static json_t *json_lacking(const struct tq_why *why)
{
    json_t *array = json_array();
    if (why->cause != TQ_CAUSE_RESOURCES)
        return array;
    if (why->lacks_empty_nodes)
        return tq_json_append(array, json_string("empty_nodes"));
    for (int r = 0; r < TQ_RESOURCE_COUNT; r++)
        if (why->lacking >> r & 1)
            array = tq_json_append(array, json_string(tq_resource_labels[r].key));
    return array;
}

static json_t *json_limit(const struct tq_why *why)
{
    if (why->cause != TQ_CAUSE_LIMIT)
        return json_null();
    return json_pack("{ss? ss sb}", "name", why->name, "key", tq_limit_key(why->measure), "soft",
                     why->is_soft);
}

static json_t *json_dependency(const struct tq_trace *trace, const struct tq_why *why)
{
    if (!tq_why_names_job(why, TQ_CAUSE_DEPENDENCY))
        return json_null();
    return json_pack("{so ss}", "job", tq_json_job(trace, why->job_ahead), "after",
                     tq_after_name(why->after));
}

static json_t *json_time(int64_t time_ms)
{
    return time_ms == TQ_NO_TIME ? json_null() : tq_json_seconds((double)time_ms);
}

static json_t *json_priority(const struct tq_why *why)
{
    json_t *terms = json_array();
    for (size_t i = 0; i < why->priority.count; i++) {
        const struct tq_term_value *term = &why->priority.items[i];
        terms = tq_json_append(terms, json_pack("{ss so so}", "name", term->name, "value",
                                                tq_json_number(term->value), "points",
                                                tq_json_number(term->points)));
    }
    return json_pack("{si so so}", "tier", why->tier, "total", tq_json_number(why->priority.total),
                     "terms", terms);
}

static json_t *json_waiter(const struct tq_trace *trace, int64_t time_ms,
                           const struct tq_waiter *waiter)
{
    const struct tq_why *why = &waiter->why;
    const char *const *names = waiter->credentials.of;
    int64_t submit_ms = waiter->submit_ms;
    bool has_job_ahead = tq_why_names_job(why, TQ_CAUSE_PRIORITY);
    json_t *object =
        json_pack("{so ss ss ss ss}", "job", tq_json_job(trace, why->job), "user", names[TQ_USER],
                  "account", names[TQ_ACCOUNT], "queue", names[TQ_QUEUE], "qos", names[TQ_QOS]);
    object = tq_json_set(object, "task", json_pack("s?", *waiter->task ? waiter->task : NULL));
    object = tq_json_set(object, "submit_s", tq_json_seconds((double)submit_ms));
    object = tq_json_set(object, "ages_from_s", json_time(why->eligible_ms));
    object = tq_json_set(object, "wait_s", tq_json_seconds((double)(time_ms - submit_ms)));
    object = tq_json_set(object, "cause", json_cause(why->cause));
    object = tq_json_set(object, "held_by", json_string(tq_waiter_hold(trace, waiter).text));
    object = tq_json_set(object, "lacking", json_lacking(why));
    object = tq_json_set(object, "limit", json_limit(why));
    object = tq_json_set(object, "reservation",
                         json_pack("s?", why->cause == TQ_CAUSE_RESERVATION ? why->name : NULL));
    object = tq_json_set(object, "job_ahead",
                         has_job_ahead ? tq_json_job(trace, why->job_ahead) : json_null());
    object = tq_json_set(object, "dependency", json_dependency(trace, why));
    object = tq_json_set(object, "licence",
                         json_pack("s?", why->cause == TQ_CAUSE_LICENCE ? why->name : NULL));
    object = tq_json_set(object, "until_s", json_time(tq_why_until_ms(why)));
    return tq_json_set(object, "priority", json_priority(why));
}

static json_t *json_snapshot(const struct tq_snapshots *snapshots,
                             const struct tq_snapshot *snapshot)
{
    json_t *causes = json_array();
    for (size_t i = 0; causes && i < snapshot->holds.count; i++) {
        const struct tq_hold *hold = &snapshot->holds.items[i];
        enum tq_cause cause = snapshot->waiters.items[hold->first].why.cause;
        causes =
            tq_json_append(causes, json_pack("{so ss so}", "cause", json_cause(cause), "held_by",
                                             hold->text, "jobs", tq_json_count(hold->jobs)));
    }
    json_t *jobs = json_array();
    for (size_t i = 0; jobs && i < snapshot->waiters.count; i++)
        jobs = tq_json_append(
            jobs, json_waiter(snapshots->trace, snapshot->time_ms, &snapshot->waiters.items[i]));
    struct tq_figure date = tq_snapshot_date(snapshots, snapshot);
    return json_pack("{so ss? so so so}", "time_s", tq_json_seconds((double)snapshot->time_ms),
                     "date", *date.text ? date.text : NULL, "running",
                     tq_json_count(snapshot->running), "causes", causes, "jobs", jobs);
}

json_t *tq_snapshots_json(const struct tq_snapshots *snapshots)
{
    json_t *array = json_array();
    for (size_t i = 0; array && i < snapshots->all.count; i++)
        array = tq_json_append(array, json_snapshot(snapshots, &snapshots->all.items[i]));
    return array;
}
