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

static bool dependencies_ignored(const struct tq_summary *summary, struct tq_warning *warning)
{
    for (size_t i = 0; i < summary->trace->details.count; i++)
        if (summary->trace->details.items[i].after)
            return say(warning,
                       "The trace has dependencies, but the `after`, `eligible` and `memory_use` "
                       "columns are carried and not replayed: a job may start once submitted.");
    return false;
}

static const struct {
    const char *code;
    bool (*applies)(const struct tq_summary *summary, struct tq_warning *warning);
} rules[] = {
    { "jobs-rejected", jobs_rejected },     { "queue-grows", queue_grows },
    { "little-waiting", little_waiting },   { "record-exceeds-machine", record_exceeds_machine },
    { "limits-cut-work", limits_cut_work }, { "dependencies-ignored", dependencies_ignored },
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
