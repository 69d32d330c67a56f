#include "analysis/toll.h"

static json_t *json_hours(double duration_ms)
{
    return tq_json_number(duration_ms / TQ_HOUR_MS);
}

json_t *tq_json_reasons(const size_t counts[TQ_REASON_COUNT], const char *noun)
{
    json_t *array = json_array();
    for (enum tq_reason reason = 0; reason < TQ_REASON_COUNT; reason++)
        if (counts[reason] > 0)
            array = tq_json_append(array, json_pack("{ss so}", "reason", tq_reason_text(reason),
                                                    noun, tq_json_count(counts[reason])));
    return array;
}

static json_t *json_held(const struct tq_distribution *held)
{
    if (held->count == 0)
        return json_null();
    return json_pack("{so so}", "jobs", tq_json_count(held->count), "wait_s",
                     tq_json_distribution(held, TQ_SECOND_MS));
}

static json_t *json_attempts(const struct tq_effort *effort)
{
    json_t *object = json_pack("{so}", "instances", tq_json_count(effort->instances));
    object = tq_json_set(object, "started", tq_json_count(effort->attempts));
    object = tq_json_set(object, "outcomes", tq_json_outcomes(effort->outcomes));
    object = tq_json_set(object, "retries", tq_json_count(effort->retries));
    object = tq_json_set(object, "wait_s", tq_json_distribution(&effort->wait, TQ_SECOND_MS));
    object = tq_json_set(object, "stopped", tq_json_reasons(effort->stops, "attempts"));
    return tq_json_set(object, "not_run", tq_json_reasons(effort->drops, "instances"));
}

static json_t *json_preemptions(const struct tq_effort *effort)
{
    json_t *modes = json_object();
    for (enum tq_preemption_mode mode = TQ_PREEMPT_REQUEUE; mode < TQ_PREEMPT_NONE; mode++)
        modes =
            tq_json_set(modes, tq_effort_mode_name(mode), tq_json_count(effort->preemptions[mode]));
    return json_pack("{so so so so}", "count", tq_json_count(tq_effort_preemptions(effort)), "jobs",
                     tq_json_count(effort->preempted_jobs), "by_mode", modes,
                     "most_of_one_instance", tq_json_count(effort->most_preemptions));
}

static json_t *json_balance(const struct tq_work *work)
{
    json_t *causes = json_object();
    for (enum tq_outcome outcome = TQ_OUTCOME_FAILED; outcome < TQ_OUTCOME_REJECTED; outcome++)
        causes = tq_json_set(causes, tq_outcome_name(outcome), json_hours(work->lost_ms[outcome]));
    return json_pack("{so so so so so so}", "total", json_hours(tq_work_total_ms(work)), "useful",
                     json_hours(work->useful_ms), "lost", json_hours(tq_work_lost_ms(work)),
                     "launch", json_hours(work->launch_ms), "lost_by", causes, "suspended",
                     json_hours(work->suspended_ms));
}

static json_t *json_work(const struct tq_effort *effort)
{
    return json_pack("{so so}", "core_hours", json_balance(&effort->cores), "gpu_hours",
                     json_balance(&effort->gpus));
}

static json_t *json_refusals(const struct tq_refusals *refusals)
{
    json_t *array = json_array();
    for (size_t i = 0; i < refusals->list.count; i++) {
        const struct tq_refusal *refusal = &refusals->list.items[i];
        array = tq_json_append(
            array, json_pack("{ss ss so}", "reason", tq_reason_text(refusal->reason), "message",
                             refusal->message, "count", tq_json_count(refusal->count)));
    }
    return array;
}

static json_t *add_node_figures(json_t *object, const struct tq_node_figures *figures)
{
    object = tq_json_set(object, "boots", tq_json_count(figures->boots));
    object = tq_json_set(object, "failures", tq_json_count(figures->failures));
    object = tq_json_set(object, "up_hours", json_hours(figures->up_ms));
    object = tq_json_set(object, "drained_hours", json_hours(figures->drained_ms));
    object = tq_json_set(object, "down_hours", json_hours(figures->down_ms));
    object = tq_json_set(object, "billed_hours", json_hours(figures->billed_ms));
    object = tq_json_set(object, "cost", tq_json_number(figures->cost));
    return tq_json_set(object, "energy_kwh", tq_json_number(figures->kilowatt_hours));
}

static json_t *json_fleet(const struct tq_fleet *fleet, const struct tq_site *site)
{
    json_t *classes = json_array();
    for (size_t c = 0; classes && c < site->class_count; c++)
        classes = tq_json_append(classes,
                                 add_node_figures(json_pack("{ss}", "name", site->classes[c].name),
                                                  tq_fleet_class(fleet, c)));
    return tq_json_set(add_node_figures(json_object(), tq_fleet_total(fleet)), "by_class", classes);
}

json_t *tq_json_add_toll(json_t *object, const struct tq_summary *summary)
{
    const struct tq_effort *effort = summary->effort;
    object = tq_json_set(object, "messages", json_refusals(&summary->refusals));
    object = tq_json_set(object, "held", json_held(&summary->held));
    object = tq_json_set(object, "attempts", effort ? json_attempts(effort) : json_null());
    object = tq_json_set(object, "preemptions", effort ? json_preemptions(effort) : json_null());
    object = tq_json_set(object, "work", effort ? json_work(effort) : json_null());
    return tq_json_set(object, "nodes",
                       summary->fleet ? json_fleet(summary->fleet, &summary->config->site)
                                      : json_null());
}
