#include "analysis/warnings.h"

#include <stdarg.h>
#include <string.h>

#include "analysis/coverage.h"
#include "analysis/history_text.h"
#include "analysis/rule_warnings.h"
#include "analysis/text.h"
#include "core/features.h"
#include "policies/registry.h"
#include "workloads/structure.h"

#define LEAST_SHARE_WAITING 0.02
#define MOST_WORK_CUT 0.01

bool tq_warn(struct tq_warning *warning, const char *format, ...)
{
    size_t used = strlen(warning->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning->message + used, sizeof warning->message - used, format, arguments);
    va_end(arguments);
    return true;
}

static bool jobs_rejected(const struct tq_summary *summary, struct tq_warning *warning)
{
    size_t rejected = summary->all.outcomes[TQ_OUTCOME_REJECTED];
    const char *cause = summary->config->policy.rules
                            ? "could not run on this machine under its rules"
                            : "could never run on this machine";
    const char *remedy = tq_could_admit_rejected(summary)
                             ? " They really ran: --set sim.recorded_jobs=admit lets such jobs "
                               "past bounds, limits and access lists."
                             : "";
    return rejected > 0 &&
           tq_warn(warning, "%s job%s (%s) %s. Rejected jobs add no load and count in no wait.%s",
                   tq_show_count(rejected).text, tq_plural(rejected),
                   tq_show_share((double)rejected / (double)summary->all.jobs).text, cause, remedy);
}

static bool queue_grows(const struct tq_summary *summary, struct tq_warning *warning)
{
    return tq_backlog_grows(&summary->backlog) &&
           tq_warn(
               warning,
               "The queue grows without bound: at least %s jobs wait throughout the last quarter "
               "of the trace. These waits measure the trace's length more than the policy.",
               tq_show_count(summary->backlog.fewest[TQ_BACKLOG_PARTS - 1]).text);
}

static bool little_waiting(const struct tq_summary *summary, struct tq_warning *warning)
{
    size_t started = summary->all.wait.count;
    const struct tq_effort *effort = summary->effort;
    if (effort && (double)effort->waited >= LEAST_SHARE_WAITING * (double)effort->attempts)
        return false;
    return (double)summary->waited < LEAST_SHARE_WAITING * (double)started &&
           tq_warn(warning,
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
            return tq_warn(
                warning,
                "The recorded schedule needs %s at once, but the machine has %s. Compare "
                "the recorded waits with care.",
                tq_show_amount(resource, summary->recorded_peak[resource]).text,
                tq_show_amount(resource, (double)capacity.of[resource]).text);
    return false;
}

static bool limits_cut_work(const struct tq_summary *summary, struct tq_warning *warning)
{
    return summary->work_cut > MOST_WORK_CUT &&
           tq_warn(
               warning,
               "Limits cut off %s of the recorded work. To replay all of it, set `overrun: allow` "
               "(--set policy.overrun=allow).",
               tq_show_share(summary->work_cut).text);
}

typedef bool job_test(const struct tq_trace *trace, const struct tq_trace_job *job);

static const struct tq_trace_details *details_of(const struct tq_trace *trace,
                                                 const struct tq_trace_job *job)
{
    return &trace->details.items[job->details];
}

/* A dependency or a hold would account for it. */
static bool was_held(const struct tq_trace *trace, const struct tq_trace_job *job)
{
    const struct tq_trace_details *details = details_of(trace, job);
    if (trace->is_record || details->eligible_ms <= job->submit_ms || details->after)
        return false;
    const struct tq_job_structure *structure = tq_trace_structure(trace, job);
    return !structure || !(structure->spec.is_held || structure->spec.hold_until_ms);
}

/* Use that has steps is in the job's structure instead, and is replayed. */
static bool has_memory_use(const struct tq_trace *trace, const struct tq_trace_job *job)
{
    return details_of(trace, job)->memory_use;
}

static size_t count_jobs(const struct tq_trace *trace, job_test *applies)
{
    size_t jobs = 0;
    for (size_t row = 0; row < trace->jobs.count; row++)
        jobs += applies(trace, &trace->jobs.items[row]);
    return jobs;
}

/* For what a trace's details carry and a replay does not act on. */
static bool say_of_jobs(const struct tq_trace *trace, job_test *applies, const char *what,
                        struct tq_warning *warning)
{
    size_t jobs = trace->details.count > 1 ? count_jobs(trace, applies) : 0;
    return jobs > 0 && tq_warn(warning, "The replay ignores, for %s job%s, %s.",
                               tq_show_count(jobs).text, tq_plural(jobs), what);
}

static bool eligible_ignored(const struct tq_summary *summary, struct tq_warning *warning)
{
    return say_of_jobs(summary->trace, was_held,
                       "an `eligible` time after the submission: a job may start once submitted, "
                       "unless it has `after` or `hold_until`",
                       warning);
}

/* Where memory is not scheduled, no use of it can be too much. A record only ever has peaks. */
static bool memory_use_ignored(const struct tq_summary *summary, struct tq_warning *warning)
{
    return tq_site_capacity(&summary->config->site).of[TQ_MEMORY_MIB] > 0 &&
           !summary->trace->is_record &&
           say_of_jobs(
               summary->trace, has_memory_use,
               "a `memory_use` with no times: only steps such as `0:1G;1h:14G` can end a job",
               warning);
}

static bool has_prediction(const struct tq_trace *trace, const struct tq_trace_job *job)
{
    if (!details_of(trace, job)->structure)
        return details_of(trace, job)->predicted_ms > 0;
    const struct tq_job_spec *spec = &tq_trace_structure(trace, job)->spec;
    for (size_t t = 0; t < spec->task_count; t++)
        if (spec->tasks[t].predicted_ms > 0)
            return true;
    return false;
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
           tq_warn(warning,
                   "The predictor is `trace`, but no job has a `predicted` time, so plans go "
                   "by limits.");
}

static bool any_node_has(const struct tq_site *site, const char *features)
{
    for (size_t i = 0; i < site->class_count; i++)
        if (site->classes[i].count > 0 && tq_features_match(features, &site->classes[i]))
            return true;
    return false;
}

static bool moves_nodes(const struct tq_happenings *happenings)
{
    for (size_t i = 0; i < happenings->event_count; i++)
        if (happenings->events[i].kind == TQ_SCRIPTED_MOVE)
            return true;
    return false;
}

/* The classes do not show the features that a move or a node's name gives. */
static bool prefer_unmatched(const struct tq_summary *summary, struct tq_warning *warning)
{
    if (moves_nodes(&summary->config->happenings))
        return false;
    for (size_t i = 0; i < summary->trace->requests.count; i++) {
        const char *prefer = summary->trace->requests.items[i].prefer;
        if (prefer && !strstr(prefer, TQ_NODE_TERM) &&
            !any_node_has(&summary->config->site, prefer))
            return tq_warn(warning, "Jobs prefer \"%s\", which no node matches.",
                           tq_show_name(prefer).text);
    }
    return false;
}

static const struct {
    const char *code;
    tq_warning_test *applies;
} rules[] = {
    { "jobs-rejected", jobs_rejected },
    { "rules-waived", tq_warn_rules_waived },
    { "start-overfull", tq_warn_start_overfull },
    { "record-gap", tq_warn_record_gap },
    { "jobs-stranded", tq_warn_jobs_stranded },
    { "queue-grows", queue_grows },
    { "little-waiting", little_waiting },
    { "record-exceeds-machine", record_exceeds_machine },
    { "limits-cut-work", limits_cut_work },
    { "dependencies-ignored", tq_warn_dependencies_ignored },
    { "eligible-ignored", eligible_ignored },
    { "memory-use-ignored", memory_use_ignored },
    { "predictions-ignored", predictions_ignored },
    { "predictions-missing", predictions_missing },
    { "users-missing", tq_warn_users_missing },
    { "credential-missing", tq_warn_credential_missing },
    { "names-unknown", tq_warn_names_unknown },
    { "pool-limits", tq_warn_pool_limits },
    { "priorities-ignored", tq_warn_priorities_ignored },
    { "shares-ignored", tq_warn_shares_ignored },
    { "targets-ignored", tq_warn_targets_ignored },
    { "targets-missing", tq_warn_targets_missing },
    { "prefer-unmatched", prefer_unmatched },
    { "reservation-missed", tq_warn_reservation_missed },
    { "epoch-ignored", tq_warn_epoch_ignored },
    { "event-missed", tq_warn_event_missed },
    { "ranks-equal", tq_warn_ranks_equal },
    { "preempted-often", tq_warn_preempted_often },
};

bool tq_next_warning(const struct tq_summary *summary, size_t *cursor, struct tq_warning *warning)
{
    while (*cursor < TQ_COUNT_OF(rules)) {
        warning->code = rules[*cursor].code;
        warning->message[0] = '\0';
        if (rules[(*cursor)++].applies(summary, warning))
            return true;
    }
    return false;
}
