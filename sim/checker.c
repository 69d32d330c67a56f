#include "sim/checker.h"

#include <stdlib.h>
#include <string.h>

#include "sim/roll.h"

struct tq_checker {
    const struct tq_trace *trace;
    const struct tq_policy *policy;
    struct tq_roll roll;
    size_t submitted; /* rows come in their order */
};

struct tq_checker *tq_checker_create(const struct tq_trace *trace, const struct tq_config *config)
{
    struct tq_checker *checker = calloc(1, sizeof *checker);
    if (!checker)
        return NULL;
    checker->trace = trace;
    checker->policy = &config->policy;
    if (tq_roll_init(&checker->roll, trace, config))
        return checker;
    tq_checker_destroy(checker);
    return NULL;
}

void tq_checker_destroy(struct tq_checker *checker)
{
    if (!checker)
        return;
    tq_roll_free(&checker->roll);
    free(checker);
}

static int breach(const struct tq_checker *checker, size_t row, const char *fault,
                  struct tq_error *err)
{
    char time[TQ_NUMBER_TEXT_SIZE];
    char id[TQ_NUMBER_TEXT_SIZE];
    tq_format_milli(time, checker->roll.now_ms);
    return tq_failure(err, "check failed at %s s, job %s: %s", time,
                      tq_trace_job_id(checker->trace, &checker->trace->jobs.items[row], id), fault);
}

static int check_event(struct tq_checker *checker, const struct tq_event *event,
                       struct tq_error *err)
{
    size_t row = event->job;
    if (event->kind == TQ_EVENT_SUBMIT) {
        if (row != checker->submitted++ ||
            event->time_ms != checker->trace->jobs.items[row].submit_ms)
            return breach(checker, row, "it was submitted twice or at the wrong time", err);
        return tq_roll_submit(&checker->roll, row, &event->submission) ? 0 : tq_out_of_memory(err);
    }
    struct tq_rolled *job = checker->roll.by_row[row];
    if (!job || !job->runs)
        return breach(checker, row, "it ended without running", err);
    tq_roll_remove(&checker->roll, job);
    return 0;
}

static bool has_credentials(const struct tq_decision *start, const struct tq_identity *who)
{
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        if (strcmp(start->credentials->of[c], who->names.of[c]) != 0)
            return false;
    return true;
}

static const char *rule_fault(const struct tq_roll *roll, const struct tq_ticket *ticket,
                              const struct tq_decision *start)
{
    const char *fault;
    if (!has_credentials(start, &ticket->who))
        return "it started under another user, account, queue or QOS than its own";
    if (start->limit_ms != ticket->limit_ms)
        return "its limit is not the one that it or its queue gave";
    if (start->planned_ms <= 0 || start->planned_ms > ticket->limit_ms)
        return "it is planned for no time, or for more than its limit";
    if (tq_rulebook_allows(&roll->book, ticket, &fault) == TQ_NO)
        return fault;
    if (tq_tallies_test(&roll->book.tallies, ticket, TQ_WITHIN_HARD, roll->now_ms) == TQ_NO)
        return "it started over a hard limit";
    return NULL;
}

static const char *start_fault(struct tq_checker *checker, const struct tq_rolled *job,
                               const struct tq_decision *start)
{
    struct tq_roll *roll = &checker->roll;
    const struct tq_ticket *ticket = &job->ticket;
    const char *fault = roll->book.has_rules ? rule_fault(roll, ticket, start) : NULL;
    if (fault)
        return fault;
    bool runs_on =
        checker->policy->overrun == TQ_OVERRUN_ALLOW || ticket->limit_ms == TQ_UNLIMITED_MS;
    if (start->deadline_ms != (runs_on ? TQ_NEVER_MS : roll->now_ms + ticket->limit_ms))
        return "its deadline is not its limit";
    if (start->reason == TQ_REASON_FIRST_IN_QUEUE && tq_roll_is_behind_another(roll, job))
        return "it started as the first in the queue, and is not";
    struct tq_request request = tq_rulebook_request(&roll->book, ticket);
    tq_rulebook_bar_nodes_at(&roll->book, ticket, roll->now_ms);
    return tq_ledger_take(&roll->book.ledger, &request, start->runs, start->run_count);
}

static int check_start(struct tq_checker *checker, struct tq_rolled *job,
                       const struct tq_decision *start, struct tq_error *err)
{
    struct tq_roll *roll = &checker->roll;
    if (job->open_route && !tq_roll_close_route(roll, job, start->credentials->of[TQ_QUEUE]))
        return tq_out_of_memory(err);
    const char *fault =
        job->open_route ? "its queue is not on its route" : start_fault(checker, job, start);
    if (fault)
        return breach(checker, start->job, fault, err);
    return tq_roll_start(roll, job, start) ? 0 : tq_out_of_memory(err);
}

static int check_decision(struct tq_checker *checker, const struct tq_decision *decision,
                          struct tq_error *err)
{
    size_t row = decision->job;
    if (row >= checker->trace->jobs.count)
        return tq_failure(err, "check failed: a decision names a job that does not exist");
    struct tq_rolled *job = checker->roll.by_row[row];
    if (!job || job->runs || decision->kind == TQ_DECISION_STOP)
        return breach(checker, row, "a decision names it, and it is not waiting", err);
    if (decision->kind == TQ_DECISION_START)
        return check_start(checker, job, decision, err);
    if (job->is_welcome == TQ_YES)
        return breach(checker, row, "it was rejected, and fits the empty cluster and the rules",
                      err);
    tq_roll_remove(&checker->roll, job);
    return 0;
}

/* The first waiting job, if no other may be put before it and the ledger can tell; else NULL. */
static const struct tq_rolled *protected_job(const struct tq_checker *checker)
{
    const struct tq_rolled *first =
        checker->policy->backfill->keeps_promises ? NULL : tq_roll_first(&checker->roll);
    if (!first)
        return NULL;
    struct tq_request request = tq_rulebook_request(&checker->roll.book, &first->ticket);
    return tq_ledger_can_count(&request) ? first : NULL;
}

static int check_pass(struct tq_checker *checker, const struct tq_decisions *decisions,
                      struct tq_error *err)
{
    struct tq_roll *roll = &checker->roll;
    size_t passed = SIZE_MAX;
    int64_t due_ms = 0;
    tq_roll_drop_outlived_predictions(roll);
    for (size_t i = 0; i < decisions->count; i++) {
        const struct tq_rolled *first = protected_job(checker);
        if (first && first->ticket.row != passed && first->ticket.row != decisions->items[i].job) {
            passed = first->ticket.row;
            due_ms = tq_roll_earliest_start_ms(roll, first);
        }
        if (check_decision(checker, &decisions->items[i], err) != 0)
            return -1;
    }
    const struct tq_rolled *first = protected_job(checker);
    if (!first)
        return 0;
    size_t row = first->ticket.row;
    if (tq_roll_fits_now(roll, first))
        return breach(checker, row, "it is first in the queue and fits, and was not started", err);
    if (row == passed && tq_roll_earliest_start_ms(roll, first) > due_ms)
        return breach(checker, row, "it is first in the queue, and a later job delays it", err);
    return 0;
}

int tq_checker_step(struct tq_checker *checker, const struct tq_event *event,
                    const struct tq_decisions *decisions, struct tq_error *err)
{
    if (event->time_ms < checker->roll.now_ms)
        return tq_failure(err, "check failed: time went back");
    checker->roll.now_ms = event->time_ms;
    if (event->kind == TQ_EVENT_PASS)
        return check_pass(checker, decisions, err);
    if (check_event(checker, event, err) != 0)
        return -1;
    for (size_t i = 0; i < decisions->count; i++)
        if (check_decision(checker, &decisions->items[i], err) != 0)
            return -1;
    const struct tq_rolled *job = checker->roll.by_row[event->job];
    if (job && job->is_welcome == TQ_NO)
        return breach(checker, event->job, "it should have been rejected", err);
    return 0;
}

void tq_checker_regroup(struct tq_checker *checker, const struct tq_site *site)
{
    tq_ledger_regroup(&checker->roll.book.ledger, site);
}

int tq_checker_attempt(struct tq_checker *checker, const struct tq_attempt *attempt,
                       struct tq_error *err)
{
    return attempt->end_ms >= attempt->start_ms
               ? 0
               : breach(checker, attempt->row, "it is reported to end before its start", err);
}

int tq_checker_job_end(struct tq_checker *checker, const struct tq_job_end *job,
                       struct tq_error *err)
{
    return job->end_ms >= job->first_start_ms
               ? 0
               : breach(checker, job->row, "it is reported to end before its start", err);
}

int tq_checker_finish(const struct tq_checker *checker, struct tq_error *err)
{
    for (size_t row = 0; row < checker->trace->jobs.count; row++)
        if (row >= checker->submitted || checker->roll.by_row[row])
            return breach(checker, row, "it never reached an end", err);
    return 0;
}
