#include "analysis/warnings.h"

#include <stdarg.h>

#include "analysis/text.h"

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
    return rejected > 0 &&
           say(warning,
               "%s job%s (%s) could never run on this machine. Rejected jobs add no load and "
               "count in no wait.",
               tq_show_count(rejected).text, tq_plural(rejected),
               tq_show_share((double)rejected / (double)summary->all.jobs).text);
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

/* For what a trace carries and a replay does not act on. */
static bool say_of_jobs(const struct tq_trace *trace, job_test *applies, const char *what,
                        struct tq_warning *warning)
{
    if (trace->details.count == 1)
        return false;
    size_t jobs = 0;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_trace_job *job = &trace->jobs.items[row];
        jobs += applies(job, &trace->details.items[job->details]);
    }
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

static const struct {
    const char *code;
    bool (*applies)(const struct tq_summary *summary, struct tq_warning *warning);
} rules[] = {
    { "jobs-rejected", jobs_rejected },       { "queue-grows", queue_grows },
    { "little-waiting", little_waiting },     { "record-exceeds-machine", record_exceeds_machine },
    { "limits-cut-work", limits_cut_work },   { "dependencies-ignored", dependencies_ignored },
    { "eligible-ignored", eligible_ignored }, { "memory-use-ignored", memory_use_ignored },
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
