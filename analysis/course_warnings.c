/* The warnings of what becomes of jobs that depend on others, are preempted, or cannot go on. */
#include "analysis/rule_warnings.h"

#define OFTEN_PREEMPTED 10

bool tq_warn_dependencies_ignored(const struct tq_summary *summary, struct tq_warning *warning)
{
    size_t count = summary->unknown_dependencies;
    return count > 0 && tq_warn(warning, "The replay ignores %s %s that the trace does not have.",
                                tq_show_count(count).text,
                                count == 1 ? "dependency in `after`, on a job"
                                           : "dependencies in `after`, on jobs");
}

bool tq_warn_jobs_stranded(const struct tq_summary *summary, struct tq_warning *warning)
{
    size_t count = summary->stranded_jobs;
    return count > 0 &&
           tq_warn(
               warning,
               "%s job%s (%s\"%s\") still waited when nothing more could happen, and %s "
               "cancelled. Look for a hold that is never released, or nodes that never come back.",
               tq_show_count(count).text, tq_plural(count), count == 1 ? "" : "the first is ",
               tq_show_job(summary->trace, summary->first_stranded_row).text,
               count == 1 ? "was" : "were");
}

/* A template or a filter may set a job's priority. */
bool tq_warn_ranks_equal(const struct tq_summary *summary, struct tq_warning *warning)
{
    const struct tq_rules *rules = &summary->config->rules;
    return rules->preemption_count > 0 && rules->pool_count == 0 && rules->template_count == 0 &&
           !rules->filter && summary->all.wait.count > 0 && !summary->ranks_differ &&
           tq_warn(warning,
                   "No rule of preemption can apply: all jobs have the same rank, and there are no "
                   "pools. Rank comes from a queue's `tier`, and the `priority` of a queue, a QOS "
                   "or a job.");
}

bool tq_warn_preempted_often(const struct tq_summary *summary, struct tq_warning *warning)
{
    const struct tq_effort *effort = summary->effort;
    return effort && effort->most_preemptions >= OFTEN_PREEMPTED &&
           tq_warn(warning,
                   "An instance of job \"%s\" was preempted %s times. A rule's `max_preemptions` "
                   "or `min_run` would let it finish sooner.",
                   tq_show_job(summary->trace, effort->most_preempted_row).text,
                   tq_show_count(effort->most_preemptions).text);
}

static bool is_missed(const struct tq_summary *summary, const struct tq_scripted_event *event)
{
    int64_t first_ms = tq_trace_begin_ms(summary->trace);
    int64_t at_ms =
        event->at_ms - (event->is_dated ? tq_replay_epoch_ms(summary->trace, summary->config) : 0);
    if (at_ms > summary->horizon_ms)
        return true;
    return event->job ? at_ms < first_ms
                      : event->duration_ms > 0 && at_ms + event->duration_ms <= first_ms;
}

bool tq_warn_event_missed(const struct tq_summary *summary, struct tq_warning *warning)
{
    const struct tq_happenings *happenings = &summary->config->happenings;
    size_t first = 0;
    size_t missed = 0;
    for (size_t i = 0; summary->all.wait.count > 0 && i < happenings->event_count; i++)
        if (is_missed(summary, &happenings->events[i]) && missed++ == 0)
            first = i + 1;
    return missed > 0 &&
           tq_warn(warning,
                   "%s scripted event%s outside the replay and changed nothing: number %zu%s. `at` "
                   "is a date, or a time on the trace's own clock.",
                   tq_show_count(missed).text, missed == 1 ? " lies" : "s lie", first,
                   missed == 1 ? "" : " and more");
}
