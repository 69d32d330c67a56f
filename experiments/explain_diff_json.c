/* Two runs compared, for programs. */
#include "experiments/explain_diff.h"

static json_t *json_deed(const struct tq_diff *diff, const struct tq_deed *deed)
{
    const char *run = deed->kind == TQ_DEED_PLACE ? "both" : deed->side ? "b" : "a";
    return json_pack(
        "{ss ss so sI sI si ss? ss? so}", "run", run, "event", tq_deed_name(deed), "job",
        tq_json_job(diff->runs[deed->side]->trace, deed->rows[deed->side]), "task_number",
        (json_int_t)deed->task, "instance", (json_int_t)deed->instance, "attempt", deed->attempt,
        "reason", *deed->reason ? deed->reason : NULL, "other_held_by",
        *deed->held_elsewhere.text ? deed->held_elsewhere.text : NULL, "other_time_s",
        deed->other_ms == TQ_NO_TIME ? json_null() : tq_json_seconds((double)deed->other_ms));
}

static json_t *json_parting(const struct tq_diff *diff, const struct tq_parting *parting)
{
    if (parting->count == 0)
        return json_null();
    json_t *deeds = json_array();
    for (size_t i = 0; i < parting->count && i < TQ_DEEDS_SHOWN; i++)
        deeds = tq_json_append(deeds, json_deed(diff, &parting->deeds[i]));
    return json_pack("{so so so}", "time_s", tq_json_seconds((double)parting->time_ms), "count",
                     tq_json_count(parting->count), "decisions", deeds);
}

static json_t *json_list(const struct tq_diff *diff, const struct tq_job_list *list, bool has_waits)
{
    json_t *jobs = json_array();
    for (size_t i = 0; i < list->count && i < TQ_MOVERS_SHOWN; i++) {
        const struct tq_job_pair *pair = &list->first[i];
        json_t *job = json_pack("{so}", "job", tq_json_job(diff->runs[0]->trace, pair->rows[0]));
        for (int side = 0; has_waits && side < TQ_SIDES; side++)
            job = tq_json_set(job, side ? "wait_b_s" : "wait_a_s",
                              tq_json_seconds((double)pair->waited_ms[side]));
        jobs = tq_json_append(jobs, job);
    }
    json_t *object = json_pack("{so so}", "count", tq_json_count(list->count), "jobs", jobs);
    return has_waits ? tq_json_set(object, "change_s", tq_json_seconds(list->change_ms)) : object;
}

static json_t *json_run(const struct tq_diff *diff, int side)
{
    return json_pack("{ss so so so so sb}", "sha256", diff->runs[side]->sha256, "jobs",
                     tq_json_count(diff->runs[side]->trace->jobs.count), "jobs_only_here",
                     tq_json_count(diff->only_in[side]), "ran_only_here",
                     json_list(diff, &diff->ran_only_in[side], false), "mean_wait_s",
                     tq_json_seconds(diff->mean_wait_ms[side]), "matches_file",
                     !diff->mismatches[side]);
}

json_t *tq_diff_json(const struct tq_diff *diff)
{
    return json_pack(
        "{sb sb so so so so so so so so}", "identical", diff->first.count == 0, "same_workload",
        tq_diff_has_one_workload(diff), "jobs_changed", tq_json_count(diff->changed),
        "first_difference", json_parting(diff, &diff->first), "first_difference_in_time",
        json_parting(diff, &diff->first_in_time), "jobs_compared", tq_json_count(diff->compared),
        "gained", json_list(diff, &diff->gainers, true), "lost",
        json_list(diff, &diff->losers, true), "a", json_run(diff, 0), "b", json_run(diff, 1));
}
