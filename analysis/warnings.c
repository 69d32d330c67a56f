#include "analysis/warnings.h"

#include <stdarg.h>

#include "analysis/text.h"
#include "core/features.h"
#include "policies/registry.h"

#define LEAST_SHARE_WAITING 0.02
#define MOST_WORK_CUT 0.01

static bool say(struct tq_warning *warning, const char *format, ...) TQ_PRINTF(2, 3);

static bool say(struct tq_warning *warning, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning->message, sizeof warning->message, format, arguments);
    va_end(arguments);
    return true;
}

static bool jobs_rejected(const struct tq_summary *summary, struct tq_warning *warning)
{
    size_t rejected = summary->all.outcomes[TQ_OUTCOME_REJECTED];
    const char *cause = summary->config->policy.rules
                            ? "could not run on this machine under its rules"
                            : "could never run on this machine";
    return rejected > 0 &&
           say(warning, "%s job%s (%s) %s. Rejected jobs add no load and count in no wait.",
               tq_show_count(rejected).text, tq_plural(rejected),
               tq_show_share((double)rejected / (double)summary->all.jobs).text, cause);
}

static bool queue_grows(const struct tq_summary *summary, struct tq_warning *warning)
{
    return tq_backlog_grows(&summary->backlog) &&
           say(warning,
               "The queue grows without bound: at least %s jobs wait throughout the last quarter "
               "of the trace. These waits measure the trace's length more than the policy.",
               tq_show_count(summary->backlog.fewest[TQ_BACKLOG_PARTS - 1]).text);
}

static bool little_waiting(const struct tq_summary *summary, struct tq_warning *warning)
{
    size_t started = summary->all.wait.count;
    return (double)summary->waited < LEAST_SHARE_WAITING * (double)started &&
           say(warning,
               "Almost nothing waits (%s of %s job%s), so policies will look alike. An "
               "--arrival-factor below 1 raises the load.",
               tq_show_count(summary->waited).text, tq_show_count(started).text,
               tq_plural(started));
}

static bool record_exceeds_machine(const struct tq_summary *summary, struct tq_warning *warning)
{
    struct tq_resources capacity = tq_site_capacity(&summary->config->site);
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        if (summary->recorded_peak[resource] > (double)capacity.of[resource])
            return say(warning,
                       "The recorded schedule needs %s at once, but the machine has %s. Compare "
                       "the recorded waits with care.",
                       tq_show_amount(resource, summary->recorded_peak[resource]).text,
                       tq_show_amount(resource, (double)capacity.of[resource]).text);
    return false;
}

static bool limits_cut_work(const struct tq_summary *summary, struct tq_warning *warning)
{
    return summary->work_cut > MOST_WORK_CUT &&
           say(warning,
               "Limits cut off %s of the recorded work. To replay all of it, set `overrun: allow` "
               "(--set policy.overrun=allow).",
               tq_show_share(summary->work_cut).text);
}

typedef bool job_test(const struct tq_trace_job *job, const struct tq_trace_details *details);

static bool has_after(const struct tq_trace_job *job, const struct tq_trace_details *details)
{
    (void)job;
    return details->after;
}

static bool was_held(const struct tq_trace_job *job, const struct tq_trace_details *details)
{
    return details->eligible_ms > job->submit_ms;
}

static bool has_memory_use(const struct tq_trace_job *job, const struct tq_trace_details *details)
{
    (void)job;
    return details->memory_use;
}

static size_t count_jobs(const struct tq_trace *trace, job_test *applies)
{
    size_t jobs = 0;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        jobs += applies(job, &trace->details.items[job->details]);
    }
    return jobs;
}

/* For what a trace's details carry and a replay does not act on. */
static bool say_of_jobs(const struct tq_trace *trace, job_test *applies, const char *what,
                        struct tq_warning *warning)
{
    size_t jobs = trace->details.count > 1 ? count_jobs(trace, applies) : 0;
    return jobs > 0 && say(warning, "The replay ignores, for %s job%s, %s.",
                           tq_show_count(jobs).text, tq_plural(jobs), what);
}

static bool dependencies_ignored(const struct tq_summary *summary, struct tq_warning *warning)
{
    return say_of_jobs(summary->trace, has_after,
                       "the dependencies in `after`: a job may start once submitted", warning);
}

static bool eligible_ignored(const struct tq_summary *summary, struct tq_warning *warning)
{
    return say_of_jobs(summary->trace, was_held,
                       "an `eligible` time after the submission: a job may start once submitted",
                       warning);
}

/* Where memory is not scheduled, no use of it can be too much. */
static bool memory_use_ignored(const struct tq_summary *summary, struct tq_warning *warning)
{
    return tq_site_capacity(&summary->config->site).of[TQ_MEMORY_MIB] > 0 &&
           say_of_jobs(summary->trace, has_memory_use,
                       "the recorded `memory_use`: no job runs out of memory", warning);
}

static bool has_prediction(const struct tq_trace_job *job, const struct tq_trace_details *details)
{
    (void)job;
    return details->predicted_ms > 0;
}

static bool predictions_ignored(const struct tq_summary *summary, struct tq_warning *warning)
{
    return summary->config->rules.prediction.predictor != &tq_trace_predictor &&
           say_of_jobs(summary->trace, has_prediction,
                       "the `predicted` time: to plan by it, give --set policy.predictor=trace",
                       warning);
}

static bool predictions_missing(const struct tq_summary *summary, struct tq_warning *warning)
{
    return summary->config->rules.prediction.predictor == &tq_trace_predictor &&
           count_jobs(summary->trace, has_prediction) == 0 &&
           say(warning, "The predictor is `trace`, but no job has a `predicted` time, so plans go "
                        "by limits.");
}

static bool has_user(const struct tq_trace_job *job, const struct tq_trace_details *details)
{
    (void)details;
    return job->user;
}

/* What would tell users apart, or NULL. Fairshare between accounts needs no users. */
static const char *rule_by_user(const struct tq_summary *summary)
{
    const struct tq_rules *rules = &summary->config->rules;
    for (size_t i = 0; i < rules->limit_count; i++)
        if (rules->limits[i].per & 1u << TQ_USER)
            return "a limit per user";
    if (rules->fairshare.algorithm && summary->division->of[TQ_ACCOUNT].count < 2)
        return "fairshare";
    return rules->prediction.predictor == &tq_recent_mean ? "the predictor" : NULL;
}

static bool users_missing(const struct tq_summary *summary, struct tq_warning *warning)
{
    const char *rule = rule_by_user(summary);
    return rule && count_jobs(summary->trace, has_user) == 0 &&
           say(warning, "The trace names no user, so %s takes all jobs for one user's.", rule);
}

static bool shares_ignored(const struct tq_summary *summary, struct tq_warning *warning)
{
    const struct tq_rules *rules = &summary->config->rules;
    const struct tq_order *order = rules->priority.order;
    if (!tq_rules_divide_usage(rules))
        return false;
    if (!order || !order->reads || !(order->reads(rules) & TQ_READS_FAIRSHARE))
        return say(warning, "Fairshare has no weight in the priority, so shares and targets change "
                            "nothing. Give it one, as in `priority: {fairshare: 1000}`.");
    return !rules->fairshare.algorithm &&
           say(warning, "There is no `policy.fairshare`, so shares and targets change nothing.");
}

static bool any_node_has(const struct tq_site *site, const char *features)
{
    for (size_t i = 0; i < site->class_count; i++)
        if (site->classes[i].count > 0 && tq_features_match(features, &site->classes[i]))
            return true;
    return false;
}

static bool prefer_unmatched(const struct tq_summary *summary, struct tq_warning *warning)
{
    for (size_t i = 0; i < summary->trace->requests.count; i++) {
        const char *prefer = summary->trace->requests.items[i].prefer;
        if (prefer && !any_node_has(&summary->config->site, prefer))
            return say(warning, "Jobs prefer \"%s\", which no node matches.",
                       tq_show_name(prefer).text);
    }
    return false;
}

/* Whether it holds its nodes at any time in that period, given in Unix time. */
static bool is_in_force(const struct tq_reservation *reservation, int64_t epoch_ms, int64_t from_ms,
                        int64_t to_ms)
{
    if (!reservation->weekdays) {
        int64_t start_ms = reservation->start_ms + (reservation->is_dated ? 0 : epoch_ms);
        return start_ms < to_ms && start_ms + reservation->duration_ms > from_ms;
    }
    const int64_t thursday = 3; /* day 0 */
    int64_t day = (from_ms - reservation->start_ms - reservation->duration_ms) / TQ_DAY_MS - 1;
    for (int64_t start_ms; (start_ms = day * TQ_DAY_MS + reservation->start_ms) < to_ms; day++)
        if (reservation->weekdays >> (day % 7 + 7 + thursday) % 7 & 1 &&
            start_ms + reservation->duration_ms > from_ms)
            return true;
    return false;
}

static bool reservation_missed(const struct tq_summary *summary, struct tq_warning *warning)
{
    const struct tq_trace *trace = summary->trace;
    const struct tq_rules *rules = &summary->config->rules;
    int64_t epoch_ms = tq_replay_epoch_ms(trace, summary->config);
    const struct tq_reservation *first = NULL;
    size_t missed = 0;
    for (size_t i = 0; summary->all.wait.count > 0 && i < rules->reservation_count; i++)
        if (!is_in_force(&rules->reservations[i], epoch_ms,
                         epoch_ms + trace->jobs.items[0].submit_ms,
                         epoch_ms + summary->horizon_ms) &&
            missed++ == 0)
            first = &rules->reservations[i];
    if (!first)
        return false;
    bool lacks_dates = trace->epoch_ms == TQ_NO_TIME && summary->config->epoch_ms == TQ_NO_TIME &&
                       (first->is_dated || first->weekdays);
    return say(warning, "%s reservation%s outside the replay and changed nothing: \"%s\"%s.%s",
               tq_show_count(missed).text, missed == 1 ? " lies" : "s lie",
               tq_show_name(first->name).text, missed == 1 ? "" : " and more",
               lacks_dates ? " The trace has no dates; `sim.epoch` says when its clock reads 0."
                           : "");
}

static const struct {
    const char *code;
    bool (*applies)(const struct tq_summary *summary, struct tq_warning *warning);
} rules[] = {
    { "jobs-rejected", jobs_rejected },
    { "queue-grows", queue_grows },
    { "little-waiting", little_waiting },
    { "record-exceeds-machine", record_exceeds_machine },
    { "limits-cut-work", limits_cut_work },
    { "dependencies-ignored", dependencies_ignored },
    { "eligible-ignored", eligible_ignored },
    { "memory-use-ignored", memory_use_ignored },
    { "predictions-ignored", predictions_ignored },
    { "predictions-missing", predictions_missing },
    { "users-missing", users_missing },
    { "shares-ignored", shares_ignored },
    { "prefer-unmatched", prefer_unmatched },
    { "reservation-missed", reservation_missed },
};

bool tq_next_warning(const struct tq_summary *summary, size_t *cursor, struct tq_warning *warning)
{
    while (*cursor < TQ_COUNT_OF(rules)) {
        warning->code = rules[*cursor].code;
        if (rules[(*cursor)++].applies(summary, warning))
            return true;
    }
    return false;
}
