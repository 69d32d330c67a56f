/* A validation for programs. Times are in seconds. */
#include "analysis/context.h"
#include "analysis/demand.h"
#include "experiments/validation.h"

static json_t *waits_json(const struct tq_wait_tally *tally)
{
    return json_pack("{so so}", "jobs", tq_json_count(tally->jobs), "wait.mean",
                     tq_json_gap(tq_mean_wait_s(tally)));
}

static json_t *time_json(const struct tq_validation *validation, int64_t time_ms)
{
    return json_pack("{so ss}", "from_s", tq_json_seconds((double)time_ms), "from",
                     tq_validation_time(validation, time_ms).text);
}

static json_t *periods_json(const struct tq_validation *validation)
{
    json_t *periods = json_array();
    for (size_t i = 0; i < validation->periods.count; i++) {
        struct tq_period_gaps gaps = tq_validation_periods(validation, i, 1);
        json_t *period =
            tq_json_merge(time_json(validation, gaps.from_ms), waits_json(&gaps.waits));
        periods = tq_json_append(
            periods,
            tq_json_merge(period,
                          json_pack("{so so so}", "waiting", tq_json_gap(gaps.queue), "use.cores",
                                    tq_json_gap(gaps.cores), "use.gpus", tq_json_gap(gaps.gpus))));
    }
    return periods;
}

static json_t *groups_json(const struct tq_validation *validation)
{
    json_t *by = json_object();
    for (size_t i = 0; i < TQ_VALIDATED_GROUPINGS; i++) {
        const struct tq_groups *groups =
            validation->fidelity->cohorts.by[tq_validated_groupings[i]];
        json_t *list = json_array();
        for (size_t g = 0; g < groups->list.count; g++)
            list = tq_json_append(
                list, tq_json_merge(json_pack("{ss}", "name", groups->list.items[g].name),
                                    waits_json(&validation->groups[i][g])));
        by = tq_json_set(by, tq_grouping_names[tq_validated_groupings[i]], list);
    }
    return by;
}

static json_t *lulls_json(const struct tq_validation *validation)
{
    json_t *lulls = json_array();
    for (size_t i = 0; i < validation->lulls.count; i++) {
        const struct tq_lull *lull = &validation->lulls.items[i];
        json_t *facts = json_pack(
            "{so ss so so}", "duration_s", tq_json_seconds((double)(lull->to_ms - lull->from_ms)),
            "resource", tq_resource_labels[lull->resource].key, "idle",
            tq_json_number(lull->idle_share), "waiting", tq_json_number(lull->waiting));
        lulls = tq_json_append(lulls, tq_json_merge(time_json(validation, lull->from_ms), facts));
    }
    return lulls;
}

static json_t *start_gap_json(const struct tq_trace *trace, struct tq_start_gap gap)
{
    char buffer[TQ_NUMBER_TEXT_SIZE];
    if (gap.error_ms == 0)
        return json_null();
    return json_pack("{so so}", "job",
                     tq_json_text(tq_trace_job_id(trace, &trace->jobs.items[gap.row], buffer)),
                     "error_s", tq_json_seconds((double)gap.error_ms));
}

int tq_validation_write_json(const struct tq_validation *validation, FILE *out,
                             struct tq_error *err)
{
    const struct tq_fidelity *fidelity = validation->fidelity;
    json_t *metrics = json_object(), *hints = json_array(), *omissions = json_array();
    for (size_t i = 0; i < validation->overall.count; i++)
        metrics = tq_json_set(metrics, tq_metric_facts[validation->overall.items[i].metric].name,
                              tq_json_gap(validation->overall.items[i].gap));
    for (size_t i = 0; i < validation->hints.count; i++)
        hints = tq_json_append(
            hints, json_pack("{ss so}", "code", validation->hints.items[i].code, "message",
                             tq_json_text(validation->hints.items[i].message.text)));
    for (size_t i = 0; i < validation->omissions.count; i++)
        omissions = tq_json_append(omissions, tq_json_text(validation->omissions.items[i]));
    json_t *jobs = json_pack("{so so so so}", "all", tq_json_count(fidelity->trace->jobs.count),
                             "compared", tq_json_count(fidelity->paired_count), "unrecorded",
                             tq_json_count(fidelity->unrecorded_count), "unstarted",
                             tq_json_count(fidelity->unstarted_count));
    json_t *document =
        json_pack("{so so so so so so so so so so so}", "metrics", metrics, "start_error_s",
                  tq_json_distribution(&validation->start_error, TQ_SECOND_MS), "correlation",
                  tq_json_number(validation->correlation), "hints", hints, "jobs", jobs, "trace",
                  tq_json_trace_rows(fidelity->trace), "not_honoured", omissions, "idle_periods",
                  lulls_json(validation), "period_s",
                  tq_json_seconds((double)tq_validation_period_ms(validation)), "periods",
                  periods_json(validation), "by", groups_json(validation));
    document = tq_json_set(
        document, "starts",
        json_pack("{so so so}", "same", tq_json_count(validation->same_starts), "first_different",
                  start_gap_json(fidelity->trace, validation->first_gap), "furthest",
                  start_gap_json(fidelity->trace, validation->widest_gap)));
    return tq_json_write(tq_json_add_provenance(document, validation->provenance), out, err);
}
