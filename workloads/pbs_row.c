#include "workloads/pbs_row.h"

#include "workloads/log_text.h"

#define KILLED_BY_TERM 271
#define FIRST_SIGNAL_STATUS 129
#define OLD_TORQUES_OVER_ANY_LIMIT (-10) /* later it stands for memory alone */

/* A negative status is the node daemon's own verdict. */
static enum tq_outcome verdict_of(const struct tq_pbs_facts *facts)
{
    static const struct {
        int32_t torque, pro;
        enum tq_outcome outcome;
    } verdicts[] = {
        { -4, -4, TQ_OUTCOME_NODE_FAILED },   { -5, -5, TQ_OUTCOME_NODE_FAILED },
        { -6, -6, TQ_OUTCOME_NODE_FAILED },   { 0, -14, TQ_OUTCOME_NODE_FAILED },
        { 0, -20, TQ_OUTCOME_NODE_FAILED },   { -10, -26, TQ_OUTCOME_OUT_OF_MEMORY },
        { 0, -27, TQ_OUTCOME_OUT_OF_MEMORY }, { -12, -28, TQ_OUTCOME_TIMEOUT },
        { -11, -29, TQ_OUTCOME_TIMEOUT },     { 0, -11, TQ_OUTCOME_PREEMPTED },
        { 0, -12, TQ_OUTCOME_PREEMPTED },
    };
    for (size_t at = 0; at < TQ_COUNT_OF(verdicts); at++)
        if (facts->exit_status == (facts->is_pro ? verdicts[at].pro : verdicts[at].torque))
            return verdicts[at].outcome;
    return TQ_OUTCOME_FAILED;
}

static enum tq_outcome outcome_of(const struct tq_pbs_attempt *attempt, int64_t runtime_ms)
{
    const struct tq_pbs_facts *facts = attempt->facts;
    if (attempt->state == TQ_ROW_RUNNING || attempt->state == TQ_ROW_WAITING)
        return TQ_OUTCOME_UNKNOWN;
    if (attempt->start_ms == TQ_NO_TIME)
        return TQ_OUTCOME_CANCELLED;
    bool has_reached_limit = facts->limit_ms > 0 && runtime_ms >= facts->limit_ms;
    if (facts->exit_status == OLD_TORQUES_OVER_ANY_LIMIT && !facts->is_pro && has_reached_limit)
        return TQ_OUTCOME_TIMEOUT;
    if (facts->exit_status < 0)
        return verdict_of(facts);
    if (attempt->state == TQ_ROW_INTERRUPTED)
        return TQ_OUTCOME_PREEMPTED;
    /* Maui and Moab enforce a limit by deleting the job. */
    if ((attempt->was_deleted || facts->exit_status >= FIRST_SIGNAL_STATUS) && has_reached_limit)
        return TQ_OUTCOME_TIMEOUT;
    if (attempt->was_deleted || facts->exit_status == KILLED_BY_TERM)
        return TQ_OUTCOME_CANCELLED;
    if (!facts->has_exit_status)
        return TQ_OUTCOME_UNKNOWN;
    return facts->exit_status == 0 ? TQ_OUTCOME_COMPLETED : TQ_OUTCOME_FAILED;
}

static struct tq_span format_id(const struct tq_pbs_record *record, char *text)
{
    size_t length = tq_format_integer(text, record->number);
    if (record->index != TQ_PBS_NO_INDEX) {
        text[length++] = '[';
        length += tq_format_integer(text + length, record->index);
        text[length++] = ']';
    }
    return (struct tq_span){ text, length };
}

static int count_mends(struct tq_trace *trace, const struct tq_pbs_attempt *attempt,
                       int64_t runtime_ms, struct tq_error *err)
{
    const struct tq_pbs_facts *facts = attempt->facts;
    const char *causes[] = {
        attempt->mended,
        facts->has_size ? NULL : "no cores recorded: one, as PBS gives by default",
        facts->has_faulty_value ? "resource whose value cannot be read, left out" : NULL,
        facts->names_hosts ? "asked for hosts by name: may run on any" : NULL,
    };
    double cores = (double)tq_request_amount(&facts->request, TQ_MILLICORES) / TQ_MILLI;
    for (size_t at = 0; at < TQ_COUNT_OF(causes); at++)
        if (causes[at] && tq_record_mended(trace, causes[at], cores * (double)runtime_ms, err) < 0)
            return -1;
    return 0;
}

int tq_pbs_add_attempt(struct tq_trace *trace, const struct tq_pbs_attempt *attempt,
                       struct tq_error *err)
{
    const struct tq_pbs_facts *facts = attempt->facts;
    char id[2 * TQ_NUMBER_TEXT_SIZE + 2];
    struct tq_logged_row row = tq_blank_row();
    row.id = format_id(attempt->record, id);
    row.name = tq_log_span(facts->name);
    row.user = tq_log_span(facts->user);
    row.account = tq_log_span(facts->account);
    row.queue = tq_log_span(facts->queue);
    row.qos = tq_log_span(facts->qos);
    row.submit_ms = facts->submit_ms != TQ_NO_TIME ? facts->submit_ms : attempt->queued_ms;
    row.eligible_ms = facts->eligible_ms;
    row.start_ms = attempt->start_ms;
    row.end_ms = attempt->state == TQ_ROW_RUNNING ? TQ_NO_TIME : attempt->end_ms;
    if (row.start_ms != TQ_NO_TIME) {
        row.hosts = tq_log_span(facts->hosts);
        row.peak_memory_mib = facts->peak_memory_mib;
        if (attempt->end_ms >= row.start_ms)
            row.runtime_ms = tq_max(attempt->end_ms - row.start_ms - attempt->suspended_ms, 0);
    }
    row.limit_ms = facts->limit_ms;
    row.request = facts->request;
    row.state = attempt->state;
    row.is_continuation = attempt->is_continuation;
    row.outcome = outcome_of(attempt, row.runtime_ms);
    if (!tq_request_fault(&row.request) &&
        count_mends(trace, attempt, tq_max(row.runtime_ms, 0), err) < 0)
        return -1;
    return tq_record_row(trace, &row, err);
}
