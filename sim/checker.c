#include "sim/checker.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/heap.h"
#include "sim/ledger.h"

enum stage {
    UNSUBMITTED,
    WAITING,
    RUNNING,
    FINISHED
};

struct holding {
    struct tq_link by_end;
    size_t run_count;
    struct tq_run runs[];
};

struct checked_job {
    enum stage stage;
    struct holding *holding; /* while it runs */
};

struct tq_checker {
    const struct tq_trace *trace;
    const struct tq_policy *policy;
    struct tq_ledger ledger;
    struct checked_job *jobs; /* by row */
    struct tq_heap queue;     /* rows; those that no longer wait are dropped from the top */
    struct tq_tree running;   /* holdings, by expected end */
    int64_t now_ms;
};

struct tq_checker *tq_checker_create(const struct tq_trace *trace, const struct tq_config *config)
{
    struct tq_checker *checker = calloc(1, sizeof *checker);
    if (!checker)
        return NULL;
    checker->trace = trace;
    checker->policy = &config->policy;
    checker->jobs = calloc(trace->jobs.count + 1, sizeof *checker->jobs);
    if (checker->jobs && tq_ledger_init(&checker->ledger, &config->site))
        return checker;
    tq_checker_destroy(checker);
    return NULL;
}

void tq_checker_destroy(struct tq_checker *checker)
{
    if (!checker)
        return;
    for (size_t row = 0; checker->jobs && row < checker->trace->jobs.count; row++)
        free(checker->jobs[row].holding);
    tq_ledger_free(&checker->ledger);
    free(checker->jobs);
    free(checker->queue.items);
    free(checker);
}

static int breach(const struct tq_checker *checker, size_t row, const char *fault,
                  struct tq_error *err)
{
    char time[TQ_NUMBER_TEXT_SIZE];
    char id[TQ_NUMBER_TEXT_SIZE];
    tq_format_milli(time, checker->now_ms);
    return tq_failure(err, "check failed at %s s, job %s: %s", time,
                      tq_trace_job_id(checker->trace, &checker->trace->jobs.items[row], id), fault);
}

static const struct tq_request *request_of(const struct tq_checker *checker, size_t row)
{
    return &checker->trace->requests.items[checker->trace->jobs.items[row].request];
}

/* SIZE_MAX if none waits. */
static size_t first_waiting(struct tq_checker *checker)
{
    struct tq_heap *queue = &checker->queue;
    while (queue->count > 0 && checker->jobs[queue->items[0].value].stage != WAITING)
        tq_heap_pop(queue);
    return queue->count > 0 ? queue->items[0].value : SIZE_MAX;
}

static int check_event(struct tq_checker *checker, const struct tq_event *event,
                       struct tq_error *err)
{
    size_t row = event->job;
    struct checked_job *job = &checker->jobs[row];
    if (event->kind == TQ_EVENT_SUBMIT) {
        const struct tq_trace_job *record = &checker->trace->jobs.items[row];
        if (job->stage != UNSUBMITTED || event->time_ms != record->submit_ms)
            return breach(checker, row, "it was submitted twice or at the wrong time", err);
        job->stage = WAITING;
        struct tq_key key = { -(int64_t)record->priority, (int64_t)row };
        return tq_heap_push(&checker->queue, key, row) ? 0 : tq_out_of_memory(err);
    }
    if (job->stage != RUNNING)
        return breach(checker, row, "it ended without running", err);
    tq_ledger_give(&checker->ledger, job->holding->runs, job->holding->run_count);
    tq_tree_remove(&checker->running, &job->holding->by_end);
    free(job->holding);
    *job = (struct checked_job){ .stage = FINISHED };
    return 0;
}

static int check_start(struct tq_checker *checker, const struct tq_decision *start,
                       struct tq_error *err)
{
    size_t row = start->job;
    int64_t limit_ms = tq_trace_job_limit_ms(&checker->trace->jobs.items[row]);
    bool runs_on = checker->policy->overrun == TQ_OVERRUN_ALLOW || limit_ms == TQ_UNLIMITED_MS;
    if (start->deadline_ms != (runs_on ? TQ_NEVER_MS : checker->now_ms + limit_ms))
        return breach(checker, row, "its deadline is not its limit", err);
    if (start->reason == TQ_REASON_FIRST_IN_QUEUE && first_waiting(checker) != row)
        return breach(checker, row, "it started as the first in the queue, and is not", err);
    const char *fault =
        tq_ledger_take(&checker->ledger, request_of(checker, row), start->runs, start->run_count);
    if (fault)
        return breach(checker, row, fault, err);
    struct holding *holding = malloc(sizeof *holding + start->run_count * sizeof *start->runs);
    if (!holding)
        return tq_out_of_memory(err);
    holding->run_count = start->run_count;
    memcpy(holding->runs, start->runs, start->run_count * sizeof *start->runs);
    tq_tree_insert(&checker->running, &holding->by_end,
                   (struct tq_key){ checker->now_ms + limit_ms, (int64_t)row });
    checker->jobs[row] = (struct checked_job){ RUNNING, holding };
    return 0;
}

static int check_decision(struct tq_checker *checker, const struct tq_decision *decision,
                          struct tq_error *err)
{
    size_t row = decision->job;
    if (row >= checker->trace->jobs.count)
        return tq_failure(err, "check failed: a decision names a job that does not exist");
    if (checker->jobs[row].stage != WAITING || decision->kind == TQ_DECISION_STOP)
        return breach(checker, row, "a decision names it, and it is not waiting", err);
    if (decision->kind == TQ_DECISION_START)
        return check_start(checker, decision, err);
    const struct tq_request *request = request_of(checker, row);
    if (tq_ledger_can_count(request) &&
        tq_ledger_slots_when_empty(&checker->ledger, request) >= request->vnodes)
        return breach(checker, row, "it was rejected, and fits the empty cluster", err);
    checker->jobs[row].stage = FINISHED;
    return 0;
}

/* When the job could be placed, if every running job lasted to its limit or, past it, a moment
 * more. */
static int64_t earliest_start_ms(struct tq_checker *checker, size_t row)
{
    const struct tq_request *request = request_of(checker, row);
    int64_t slots = tq_ledger_slots_now(&checker->ledger, request);
    int64_t time_ms = checker->now_ms;
    struct tq_link *unreleased = checker->running.first;
    for (; unreleased && slots < request->vnodes; unreleased = tq_link_step(unreleased, TQ_RIGHT)) {
        const struct holding *holding = TQ_OWNER(unreleased, struct holding, by_end);
        slots += tq_ledger_suppose(&checker->ledger, request, holding->runs, holding->run_count,
                                   TQ_GIVE);
        time_ms = tq_max(unreleased->key.major, checker->now_ms + 1);
    }
    for (struct tq_link *link = checker->running.first; link != unreleased;
         link = tq_link_step(link, TQ_RIGHT)) {
        const struct holding *holding = TQ_OWNER(link, struct holding, by_end);
        tq_ledger_suppose(&checker->ledger, request, holding->runs, holding->run_count, TQ_TAKE);
    }
    return time_ms;
}

/* The first waiting job, if no other may be put before it and the ledger can tell;
 * else SIZE_MAX. */
static size_t protected_job(struct tq_checker *checker)
{
    size_t first = first_waiting(checker);
    bool is_protected = first != SIZE_MAX && !checker->policy->backfill->keeps_promises &&
                        tq_ledger_can_count(request_of(checker, first));
    return is_protected ? first : SIZE_MAX;
}

static int check_pass(struct tq_checker *checker, const struct tq_decisions *decisions,
                      struct tq_error *err)
{
    size_t passed = SIZE_MAX;
    int64_t due_ms = 0;
    for (size_t i = 0; i < decisions->count; i++) {
        size_t first = protected_job(checker);
        if (first != passed && first != SIZE_MAX && first != decisions->items[i].job) {
            passed = first;
            due_ms = earliest_start_ms(checker, first);
        }
        if (check_decision(checker, &decisions->items[i], err) != 0)
            return -1;
    }
    size_t first = protected_job(checker);
    if (first == SIZE_MAX)
        return 0;
    const struct tq_request *request = request_of(checker, first);
    if (tq_ledger_slots_now(&checker->ledger, request) >= request->vnodes)
        return breach(checker, first, "it is first in the queue and fits, and was not started",
                      err);
    if (first == passed && earliest_start_ms(checker, first) > due_ms)
        return breach(checker, first, "it is first in the queue, and a later job delays it", err);
    return 0;
}

int tq_checker_step(struct tq_checker *checker, const struct tq_event *event,
                    const struct tq_decisions *decisions, struct tq_error *err)
{
    if (event->time_ms < checker->now_ms)
        return tq_failure(err, "check failed: time went back");
    checker->now_ms = event->time_ms;
    if (event->kind == TQ_EVENT_PASS)
        return check_pass(checker, decisions, err);
    if (check_event(checker, event, err) != 0)
        return -1;
    for (size_t i = 0; i < decisions->count; i++)
        if (check_decision(checker, &decisions->items[i], err) != 0)
            return -1;
    return 0;
}

int tq_checker_finish(const struct tq_checker *checker, struct tq_error *err)
{
    for (size_t row = 0; row < checker->trace->jobs.count; row++)
        if (checker->jobs[row].stage != FINISHED)
            return breach(checker, row, "it never reached an end", err);
    return 0;
}
