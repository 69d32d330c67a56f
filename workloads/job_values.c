#include "workloads/job_values.h"

static void set_unless(struct tq_job_values *values, enum tq_job_key key, int64_t number,
                       int64_t absent)
{
    if (number != absent)
        tq_job_set_number(values, key, number);
}

static void add_record(const struct tq_trace *trace, const struct tq_trace_job *job,
                       struct tq_job_values *values)
{
    const struct tq_trace_details *details = &trace->details.items[job->details];
    const struct {
        enum tq_job_key key;
        tq_text text;
    } texts[] = {
        { TQ_KEY_NAME, details->name },
        { TQ_KEY_USER, job->user },
        { TQ_KEY_ACCOUNT, job->account },
        { TQ_KEY_QUEUE, job->queue },
        { TQ_KEY_QOS, details->qos },
        { TQ_KEY_KIND, details->kind },
        { TQ_KEY_RECORDED_MEMORY_USE, details->memory_use },
        { TQ_KEY_COMMAND, details->command },
    };
    for (size_t i = 0; i < TQ_COUNT_OF(texts); i++)
        tq_job_set_text(values, texts[i].key, tq_trace_text(trace, texts[i].text));
    tq_job_set_number(values, TQ_KEY_SUBMIT, job->submit_ms);
    set_unless(values, TQ_KEY_PRIORITY, job->priority, 0);
    set_unless(values, TQ_KEY_ELIGIBLE, details->eligible_ms, TQ_NO_TIME);
    set_unless(values, TQ_KEY_START, job->recorded_start_ms, TQ_NO_TIME);
    set_unless(values, TQ_KEY_OUTCOME, job->recorded_outcome, TQ_OUTCOME_UNKNOWN);
}

bool tq_trace_job_values(const struct tq_trace *trace, const struct tq_trace_job *job,
                         struct tq_job_values *values)
{
    const struct tq_job_structure *structure = tq_trace_structure(trace, job);
    values->given = 0;
    if (structure)
        tq_job_values_add_spec(values, &structure->spec);
    add_record(trace, job, values);
    if (!structure) {
        tq_job_set_number(values, TQ_KEY_RUNTIME, job->runtime_ms);
        set_unless(values, TQ_KEY_LIMIT, job->limit_ms, TQ_NO_TIME);
        set_unless(values, TQ_KEY_PREDICTED, trace->details.items[job->details].predicted_ms, 0);
        tq_job_values_add_request(values, &trace->requests.items[job->request]);
        return true;
    }
    if (structure->spec.states & TQ_STATES_PRIORITY)
        tq_job_set_number(values, TQ_KEY_PRIORITY, job->priority);
    set_unless(values, TQ_KEY_LIMIT, structure->spec.limit_ms, 0);
    if (!tq_job_is_its_own_task(&structure->spec))
        return false;
    tq_job_values_add_task(values, structure->spec.tasks, structure->work);
    return true;
}
