#include "analysis/summary.h"

#include "analysis/context.h"
#include "analysis/fairness.h"
#include "analysis/history_text.h"
#include "analysis/toll.h"
#include "analysis/warnings.h"
#include "core/version.h"

static json_t *json_rules(const struct tq_rules *rules)
{
    const struct tq_order *order = rules->priority.order ? rules->priority.order : &tq_rank;
    const struct tq_fairshare *algorithm = rules->fairshare.algorithm;
    const struct tq_predictor *predictor = rules->prediction.predictor;
    json_t *object = json_pack("{ss ss? ss ss}", "priority", order->name, "fairshare",
                               algorithm ? algorithm->name : NULL, "predictor",
                               predictor ? predictor->name : "limit", "backfill_order",
                               tq_backfill_order_name(rules->backfill_order));
    object = tq_json_set(object, "backfill_depth",
                         rules->backfill_depth ? json_integer(rules->backfill_depth) : json_null());
    if (rules->has_tie_seed)
        object = tq_json_set(object, "tie_seed", json_integer(rules->tie_seed));
    object = tq_json_set(object, "limits", tq_json_count(rules->limit_count));
    return tq_json_set(object, "reservations", tq_json_count(rules->reservation_count));
}

static json_t *json_policy(const struct tq_summary *summary)
{
    const struct tq_config *config = summary->config;
    enum tq_overrun overrun = tq_replay_overrun(summary->trace, config);
    const struct tq_policy *policy = &config->policy;
    json_t *object = json_pack("{ss}", "backfill", policy->backfill->name);
    for (size_t i = 0; i < TQ_MAX_POLICY_KEYS && policy->backfill->keys[i].name; i++) {
        int64_t setting = policy->backfill_settings[i];
        object = tq_json_set(object, policy->backfill->keys[i].name,
                             setting ? json_integer(setting) : json_null());
    }
    object = tq_json_merge(object, json_pack("{ss ss ss}", "placement", policy->placement->name,
                                             "overrun", tq_overrun_name(overrun), "passes",
                                             tq_passes_name(config->passes)));
    object = tq_json_set(object, "preemption_rules", tq_json_count(config->rules.preemption_count));
    object = tq_json_set(object, "pools", tq_json_count(config->rules.pool_count));
    object = tq_json_set(object, "templates", tq_json_count(config->rules.template_count));
    return tq_json_merge(object, json_rules(&config->rules));
}

static json_t *json_recorded(const struct tq_metrics *metrics)
{
    if (metrics->recorded_wait.count == 0)
        return json_null();
    return json_pack("{so so so}", "jobs", tq_json_count(metrics->recorded_wait.count), "wait_s",
                     tq_json_distribution(&metrics->recorded_wait, TQ_SECOND_MS),
                     "simulated_wait_s", tq_json_distribution(&metrics->paired_wait, TQ_SECOND_MS));
}

static json_t *add_metrics(json_t *object, const struct tq_metrics *metrics)
{
    object = tq_json_set(object, "jobs", tq_json_count(metrics->jobs));
    object = tq_json_set(object, "outcomes", tq_json_outcomes(metrics->outcomes));
    object = tq_json_set(object, "wait_s", tq_json_distribution(&metrics->wait, TQ_SECOND_MS));
    object = tq_json_set(object, "recorded", json_recorded(metrics));
    object = tq_json_set(object, "bounded_slowdown", tq_json_number(metrics->bounded_slowdown));
    object =
        tq_json_set(object, "area_weighted_response_s", tq_json_seconds(metrics->area_response_ms));
    object = tq_json_set(object, "core_hours", tq_json_number(metrics->core_ms / TQ_HOUR_MS));
    return tq_json_set(object, "lost_core_hours",
                       tq_json_number(metrics->lost_core_ms / TQ_HOUR_MS));
}

static json_t *json_predictions(const struct tq_predictions *predictions)
{
    if (predictions->jobs == 0)
        return json_null();
    double jobs = (double)predictions->jobs;
    return json_pack("{so so so so}", "jobs", tq_json_count(predictions->jobs), "outlived_share",
                     tq_json_number((double)predictions->outlived / jobs), "mean_error_s",
                     tq_json_seconds(predictions->error_ms / jobs), "mean_absolute_error_s",
                     tq_json_seconds(predictions->absolute_error_ms / jobs));
}

static json_t *json_feedback(const struct tq_summary *summary)
{
    if (!summary->config->has_feedback)
        return json_null();
    return json_pack("{so so}", "jobs_put_off", tq_json_count(summary->put_off.count), "put_off_s",
                     tq_json_distribution(&summary->put_off, TQ_SECOND_MS));
}

static json_t *json_groups(const struct tq_summary *summary, enum tq_grouping by)
{
    const struct tq_breakdown *breakdown = &summary->by[by];
    json_t *array = json_array();
    for (size_t i = 0; array && i < breakdown->groups->list.count; i++) {
        const char *name = breakdown->groups->list.items[i].name;
        json_t *group = add_metrics(json_pack("{ss}", "name", name), &breakdown->metrics[i]);
        group = tq_json_set(group, "useful_gpu_hours",
                            tq_json_number(breakdown->metrics[i].useful_gpu_ms / TQ_HOUR_MS));
        group = tq_json_set(group, "lost_gpu_hours",
                            tq_json_number(breakdown->metrics[i].lost_gpu_ms / TQ_HOUR_MS));
        struct tq_portion parts;
        if (tq_group_parts(summary, by, name, &parts))
            group = tq_json_add_parts(group, parts);
        array = tq_json_append(array, group);
    }
    return array;
}

static json_t *json_breakdowns(const struct tq_summary *summary)
{
    json_t *object = json_object();
    for (enum tq_grouping by = 0; by < TQ_GROUPING_COUNT; by++)
        if (summary->by[by].groups)
            object = tq_json_set(object, tq_grouping_names[by], json_groups(summary, by));
    return object;
}

static json_t *json_warnings(const struct tq_summary *summary)
{
    json_t *array = json_array();
    struct tq_warning warning;
    for (size_t cursor = 0; tq_next_warning(summary, &cursor, &warning);)
        array = tq_json_append(
            array, json_pack("{ss ss}", "code", warning.code, "message", warning.message));
    return array;
}

json_t *tq_summary_json(const struct tq_summary *summary)
{
    double missing_share = tq_ratio((double)summary->missing_limits, (double)summary->all.jobs);
    json_t *root = json_pack("{ss}", "twinq_version", TQ_VERSION);
    root = tq_json_set(root, "trace", tq_json_trace_rows(summary->trace));
    root = tq_json_set(root, "machine", tq_json_machine(&summary->config->site));
    root = tq_json_set(root, "policy", json_policy(summary));
    root = tq_json_set(root, "warmup_s", tq_json_seconds((double)summary->warmup_ms));
    root = tq_json_set(root, "warmup_jobs", tq_json_count(summary->warmup_jobs));
    root = tq_json_set(root, "history", tq_json_history(summary));
    root = add_metrics(root, &summary->all);
    root = tq_json_set(root, "slowdown_tau_s", tq_json_seconds(TQ_SLOWDOWN_TAU_MS));
    root = tq_json_set(root, "makespan_s", tq_json_seconds(summary->makespan_ms));
    root = tq_json_set(root, "use", tq_json_shares(summary->use));
    root = tq_json_set(root, "allocated", tq_json_shares(summary->allocated));
    root = tq_json_set(root, "rejections", tq_json_reasons(summary->rejections, "jobs"));
    root = tq_json_add_toll(root, summary);
    root = tq_json_set(root, "missing_limit_share", tq_json_number(missing_share));
    root = tq_json_set(root, "work_cut_share", tq_json_number(summary->work_cut));
    root = tq_json_set(root, "recorded_peak", tq_json_amounts(summary->recorded_peak));
    root = tq_json_set(root, "predictions", json_predictions(&summary->predictions));
    root = tq_json_set(root, "feedback", json_feedback(summary));
    root = tq_json_set(root, "fairness", tq_json_fairness(summary));
    root = tq_json_set(root, "by", json_breakdowns(summary));
    return tq_json_set(root, "warnings", json_warnings(summary));
}

int tq_summary_write_json(const struct tq_summary *summary, FILE *out, struct tq_error *err)
{
    return tq_json_write(tq_summary_json(summary), out, err);
}
