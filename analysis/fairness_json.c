#include "analysis/fairness.h"

/* `--by` lists them all, and the result file follows more. */
#define MOST_LISTED 12

_Static_assert(MOST_LISTED <= TQ_MOST_FOLLOWED, "each has its intervals");

json_t *tq_json_add_parts(json_t *object, struct tq_portion parts)
{
    object = tq_json_set(object, "received_share", tq_json_number(parts.received));
    return tq_json_set(object, "due_share", tq_json_number(parts.due));
}

/* Each interval's part of its own usage. */
static json_t *json_over_time(const struct tq_division *division, const double *usage)
{
    json_t *array = json_array();
    for (size_t i = 0; i < division->interval_count; i++)
        array = tq_json_append(array,
                               tq_json_number(tq_ratio(usage[i], division->usage_by_interval[i])));
    return array;
}

static json_t *json_recipient(const struct tq_division *division,
                              const struct tq_recipient *recipient)
{
    double received[TQ_MOST_INTERVALS], due[TQ_MOST_INTERVALS];
    for (size_t i = 0; i < TQ_MOST_INTERVALS; i++) {
        received[i] = recipient->by_interval[i].received;
        due[i] = recipient->by_interval[i].due;
    }
    json_t *object = tq_json_add_parts(json_pack("{ss}", "name", recipient->name),
                                       tq_recipient_parts(division, recipient));
    object = tq_json_set(object, "received_over_time", json_over_time(division, received));
    return tq_json_set(object, "due_over_time", json_over_time(division, due));
}

static json_t *json_largest(const struct tq_division *division,
                            const struct tq_recipients *recipients, size_t most)
{
    json_t *largest = json_array();
    for (size_t i = 0; i < recipients->count && i < most; i++)
        largest = tq_json_append(largest, json_recipient(division, recipients->ranked[i]));
    return largest;
}

static json_t *json_recipients(const struct tq_division *division, enum tq_credential kind)
{
    const struct tq_recipients *recipients = &division->of[kind];
    return json_pack("{ss so so so so}", "basis", tq_basis_name(recipients->basis), "count",
                     tq_json_count(recipients->count), "gap",
                     tq_json_number(tq_ratio(recipients->misplaced, division->usage)),
                     "gap_over_time", json_over_time(division, recipients->misplaced_by_interval),
                     "largest", json_largest(division, recipients, MOST_LISTED));
}

static json_t *json_shares(const struct tq_division *division)
{
    if (!division)
        return json_null();
    json_t *usage = json_array();
    for (size_t i = 0; i < division->interval_count; i++)
        usage = tq_json_append(usage, tq_json_number(division->usage_by_interval[i] / TQ_HOUR_MS));
    return json_pack("{so so so so so so so}", "from_s", tq_json_seconds((double)division->from_ms),
                     "interval_s", tq_json_seconds((double)division->interval_ms),
                     "billed_core_hours", tq_json_number(division->usage / TQ_HOUR_MS),
                     "billed_over_time", usage, "account", json_recipients(division, TQ_ACCOUNT),
                     "user", json_recipients(division, TQ_USER), "parent_accounts",
                     json_largest(division, &division->parents, TQ_MOST_FOLLOWED));
}

static json_t *json_user_waits(const struct tq_summary *summary)
{
    const struct tq_user_waits *waits = &summary->user_waits;
    return json_pack("{so so ss so}", "users", tq_json_count(waits->means.count), "mean_wait_s",
                     tq_json_distribution(&waits->means, TQ_SECOND_MS), "worst_user",
                     tq_trace_text(summary->trace, waits->worst_user), "jain_index",
                     tq_json_number(waits->jain_index));
}

static json_t *json_starved(const struct tq_summary *summary)
{
    const struct tq_trace *trace = summary->trace;
    const struct tq_trace_job *job = &trace->jobs.items[summary->user_waits.starved_row];
    char id[TQ_NUMBER_TEXT_SIZE];
    return json_pack(
        "{ss ss so so}", "job", tq_trace_job_id(trace, job, id), "user",
        tq_trace_text(trace, job->user), "submit_s",
        tq_json_seconds((double)tq_summary_submit_ms(summary, summary->user_waits.starved_row)),
        "wait_s", tq_json_seconds(summary->all.wait.max));
}

json_t *tq_json_fairness(const struct tq_summary *summary)
{
    bool any_started = summary->all.wait.count > 0;
    return json_pack("{so so so}", "user_waits",
                     any_started ? json_user_waits(summary) : json_null(), "starved",
                     any_started ? json_starved(summary) : json_null(), "shares",
                     json_shares(summary->division));
}
