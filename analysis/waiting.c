#include "analysis/waiting.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/context.h"
#include "analysis/demand.h"
#include "analysis/ruled.h"
#include "workloads/transform.h"

void tq_snapshots_free(struct tq_snapshots *snapshots)
{
    for (size_t i = 0; i < snapshots->all.count; i++) {
        free(snapshots->all.items[i].waiters.items);
        free(snapshots->all.items[i].holds.items);
    }
    free(snapshots->all.items);
    tq_names_free(&snapshots->texts);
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
    size_t length = strnlen(name, sizeof(struct tq_phrase) / 2);
    while (length > 0 && ((unsigned char)name[length] & 0xc0) == 0x80)
        length--;
    return (int)length;
}

static void append_shortage(struct tq_phrase *phrase, const struct tq_why *why)
{
    append(phrase, "a lack of %s", why->lacks_empty_nodes ? "empty nodes" : "free ");
    const char *joint = "";
    for (unsigned rest = why->lacks_empty_nodes ? 0 : why->lacking; rest;) {
        append(phrase, "%s%s", joint, tq_resource_labels[__builtin_ctz(rest)].name);
        rest &= rest - 1;
        joint = rest & (rest - 1) ? ", " : " and ";
    }
}

/* The same for all jobs that the same thing holds. */
static struct tq_phrase common_hold(const struct tq_why *why)
{
    struct tq_phrase phrase = { "" };
    const char *name = why->name ? why->name : "";
    switch (why->cause) {
    case TQ_CAUSE_LIMIT:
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
        append(&phrase, "%s",
               why->is_beyond_depth ? "its place beyond backfill_depth" : "a job that goes first");
        break;
    case TQ_CAUSE_NONE:
        append(&phrase, "nothing but the wait for a pass");
        break;
    }
    return phrase;
}

struct tq_phrase tq_waiter_hold(const struct tq_trace *trace, const struct tq_waiter *waiter)
{
    const struct tq_why *why = &waiter->why;
    if (why->cause != TQ_CAUSE_PRIORITY || !why->has_job_ahead || why->is_beyond_depth)
        return common_hold(why);
    char buffer[TQ_NUMBER_TEXT_SIZE];
    const char *id = tq_trace_job_id(trace, &trace->jobs.items[why->job_ahead], buffer);
    struct tq_phrase phrase = { "" };
    append(&phrase, "job %.*s, which goes first", shown_bytes(id), id);
    return phrase;
}

struct tq_figure tq_snapshot_date(const struct tq_snapshots *snapshots,
                                  const struct tq_snapshot *snapshot)
{
    struct tq_trace clock = *snapshots->trace;
    clock.epoch_ms = tq_trace_epoch_ms(snapshots->trace, snapshots->config->epoch_ms);
    return tq_show_date(&clock, (double)snapshot->time_ms);
}

/* A copy that lasts as long as the snapshots. NULL without memory. */
static const char *keep_text(struct tq_snapshots *snapshots, const char *text)
{
    size_t number = tq_names_add(&snapshots->texts, text ? text : "");
    return number == TQ_NO_NAME ? NULL : snapshots->texts.texts.items[number];
}

static int compare_id(const void *id, const void *fact)
{
    uint64_t a = *(const uint64_t *)id, b = ((const struct tq_job_fact *)fact)->id;
    return (a > b) - (a < b);
}

static bool add_waiter(struct tq_snapshots *snapshots, struct tq_snapshot *snapshot,
                       const struct tq_state *state, const struct tq_why *why)
{
    const struct tq_job_fact *fact =
        bsearch(&why->job, state->jobs, state->job_count, sizeof *state->jobs, compare_id);
    struct tq_attempt attempt = { .row = why->job };
    if (fact && snapshots->config->policy.rules)
        attempt.credentials = &fact->credentials;
    struct tq_waiter waiter = { *why, tq_attempt_credentials(snapshots->trace, &attempt) };
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        if (!(waiter.credentials.of[c] = keep_text(snapshots, waiter.credentials.of[c])))
            return false;
    return TQ_PUSH(snapshot->waiters, waiter);
}

static int commonest_first(const void *a, const void *b)
{
    const struct tq_hold *x = a, *y = b;
    if (x->jobs != y->jobs)
        return x->jobs > y->jobs ? -1 : 1;
    return (x->first > y->first) - (x->first < y->first);
}

static bool count_holds(struct tq_snapshots *snapshots, struct tq_snapshot *snapshot)
{
    struct tq_names seen = { 0 };
    size_t at = 0;
    for (; at < snapshot->waiters.count; at++) {
        const char *text = keep_text(snapshots, common_hold(&snapshot->waiters.items[at].why).text);
        size_t number = text ? tq_names_add(&seen, text) : TQ_NO_NAME;
        if (number < snapshot->holds.count)
            snapshot->holds.items[number].jobs++;
        else if (number == TQ_NO_NAME || !TQ_PUSH(snapshot->holds, (struct tq_hold){ text, 1, at }))
            break;
    }
    tq_names_free(&seen);
    if (snapshot->holds.count > 0)
        qsort(snapshot->holds.items, snapshot->holds.count, sizeof(struct tq_hold),
              commonest_first);
    return at == snapshot->waiters.count;
}

static int take_snapshot(void *self, const struct tq_state *state, const struct tq_waiting *waiting,
                         struct tq_error *err)
{
    struct tq_snapshots *snapshots = self;
    struct tq_snapshot empty = { .time_ms = state->now_ms,
                                 .running = state->job_count - waiting->count };
    if (!TQ_PUSH(snapshots->all, empty))
        return tq_out_of_memory(err);
    struct tq_snapshot *snapshot = &snapshots->all.items[snapshots->all.count - 1];
    for (size_t i = 0; i < waiting->count; i++)
        if (!add_waiter(snapshots, snapshot, state, &waiting->jobs[i]))
            return tq_out_of_memory(err);
    return count_holds(snapshots, snapshot) ? 0 : tq_out_of_memory(err);
}

struct tq_inquiry tq_snapshots_inquiry(struct tq_snapshots *snapshots, const int64_t *times_ms,
                                       size_t count)
{
    return (struct tq_inquiry){ times_ms, count, snapshots, take_snapshot };
}
