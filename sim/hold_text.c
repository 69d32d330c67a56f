#include "sim/hold_text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "config/job_after.h"
#include "config/utf8.h"

const char *tq_cause_key(enum tq_cause cause)
{
    static const char *const names[] = { [TQ_CAUSE_LIMIT] = "limit",
                                         [TQ_CAUSE_RESOURCES] = "resources",
                                         [TQ_CAUSE_RESERVATION] = "reservation",
                                         [TQ_CAUSE_PRIORITY] = "priority",
                                         [TQ_CAUSE_NONE] = "none",
                                         [TQ_CAUSE_DEPENDENCY] = "dependency",
                                         [TQ_CAUSE_HOLD] = "hold",
                                         [TQ_CAUSE_VICTIMS] = "victims",
                                         [TQ_CAUSE_FILTER] = "filter",
                                         [TQ_CAUSE_SUSPENDED] = "suspended",
                                         [TQ_CAUSE_NODES_DOWN] = "nodes-down",
                                         [TQ_CAUSE_LICENCE] = "licence" };
    return names[cause];
}

const char *tq_limit_key(enum tq_measure measure)
{
    static const char *const keys[TQ_MEASURE_COUNT + 1] = {
        [TQ_MEASURE_JOBS] = "max_jobs",        [TQ_MEASURE_NODES] = "max_nodes",
        [TQ_MEASURE_MILLICORES] = "max_cores", [TQ_MEASURE_MEMORY_MIB] = "max_memory",
        [TQ_MEASURE_MILLIGPUS] = "max_gpus",   [TQ_MEASURE_CORE_MS] = "max_core_time",
        [TQ_MEASURE_COUNT] = "max_waiting",
    };
    return keys[measure];
}

static void append(struct tq_phrase *phrase, const char *format, ...) TQ_PRINTF(2, 3);

static void append(struct tq_phrase *phrase, const char *format, ...)
{
    size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}

/* How many bytes of a name to show: few enough for a phrase, and whole characters. */
static int shown_bytes(const char *name)
{
    return (int)tq_utf8_cut(name, strnlen(name, sizeof(struct tq_phrase) / 2));
}

static void append_shortage(struct tq_phrase *phrase, const struct tq_why *why)
{
    static const char *const names[TQ_RESOURCE_COUNT] = { "cores", "memory", "disk", "GPUs" };
    append(phrase, "a lack of %s", why->lacks_empty_nodes ? "empty nodes" : "free ");
    const char *joint = "";
    for (unsigned rest = why->lacks_empty_nodes ? 0 : why->lacking; rest;) {
        append(phrase, "%s%s", joint, names[__builtin_ctz(rest)]);
        rest &= rest - 1;
        joint = rest & (rest - 1) ? ", " : " and ";
    }
}

struct tq_phrase tq_common_hold(const struct tq_why *why)
{
    static const char *const fixed[] = {
        [TQ_CAUSE_NONE] = "nothing but the wait for a pass",
        [TQ_CAUSE_DEPENDENCY] = "a dependency",
        [TQ_CAUSE_HOLD] = "a hold",
        [TQ_CAUSE_VICTIMS] = "the jobs that it preempted",
        [TQ_CAUSE_FILTER] = "an activation filter",
        [TQ_CAUSE_SUSPENDED] = "its suspension",
        [TQ_CAUSE_NODES_DOWN] = "a lack of nodes that are up",
    };
    struct tq_phrase phrase = { "" };
    const char *name = why->name ? why->name : "";
    switch (why->cause) {
    case TQ_CAUSE_LIMIT:
        if (strcmp(name, TQ_OWN_LIMIT) == 0)
            append(&phrase, "%s " TQ_OWN_LIMIT,
                   why->measure == TQ_MEASURE_JOBS ? "max_running" : tq_limit_key(why->measure));
        else
            append(&phrase, "%s%s of limit \"%.*s\"", why->is_soft ? "soft " : "",
                   tq_limit_key(why->measure), shown_bytes(name), name);
        break;
    case TQ_CAUSE_RESOURCES:
        append_shortage(&phrase, why);
        break;
    case TQ_CAUSE_RESERVATION:
        append(&phrase, "reservation \"%.*s\"", shown_bytes(name), name);
        break;
    case TQ_CAUSE_PRIORITY:
        if (why->is_beyond_depth)
            append(&phrase, "its place beyond %s", why->name ? why->name : "backfill_depth");
        else
            append(&phrase, "a job that goes first");
        break;
    case TQ_CAUSE_LICENCE:
        append(&phrase, "a lack of licence \"%.*s\"", shown_bytes(name), name);
        break;
    default:
        append(&phrase, "%s", fixed[why->cause]);
    }
    return phrase;
}

bool tq_why_names_job(const struct tq_why *why, enum tq_cause cause)
{
    return why->cause == cause && why->has_job_ahead;
}

int64_t tq_why_until_ms(const struct tq_why *why)
{
    bool has_end = (why->cause == TQ_CAUSE_HOLD || why->cause == TQ_CAUSE_VICTIMS) &&
                   why->until_ms != TQ_NEVER_MS;
    return has_end ? why->until_ms : TQ_NO_TIME;
}

static struct tq_phrase hold_by_job(const struct tq_why *why, const char *id)
{
    struct tq_phrase phrase = { "" };
    if (why->cause == TQ_CAUSE_DEPENDENCY)
        append(&phrase, "its need for the %s of job %.*s", tq_after_name(why->after),
               shown_bytes(id), id);
    else if (why->job_ahead == why->job)
        append(&phrase, "another of its tasks, which goes first");
    else
        append(&phrase, "job %.*s, which goes first", shown_bytes(id), id);
    return phrase;
}

struct tq_phrase tq_own_hold(const struct tq_why *why, const char *job_ahead, const char *until)
{
    if (tq_why_names_job(why, TQ_CAUSE_DEPENDENCY) ||
        (tq_why_names_job(why, TQ_CAUSE_PRIORITY) && !why->is_beyond_depth))
        return hold_by_job(why, job_ahead);
    struct tq_phrase phrase = tq_common_hold(why);
    if (tq_why_until_ms(why) != TQ_NO_TIME)
        append(&phrase, ", until %s", until);
    return phrase;
}
