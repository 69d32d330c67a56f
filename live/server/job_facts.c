#include "live/server/job_facts.h"

bool tq_job_facts_take(const struct tq_server *server, uint64_t id, struct tq_job_facts *facts)
{
    struct tq_error err;
    struct tq_state *state = tq_sched_export_job(tq_engine_core(server->engine), id, &err);
    *facts = (struct tq_job_facts){ .state = state };
    if (state && state->flow_count > 0) {
        facts->flow = state->flows;
        facts->spec = facts->flow->spec;
        facts->credentials = &facts->flow->credentials;
        facts->progress = facts->flow->progress;
    } else if (state && state->job_count > 0) {
        const struct tq_job_fact *job = state->jobs;
        facts->plain_task = (struct tq_task_spec){ .request = job->request,
                                                   .limit_ms = job->limit_ms,
                                                   .is_limit_missing = job->is_limit_missing };
        facts->plain_spec = (struct tq_job_spec){ .tasks = &facts->plain_task, .task_count = 1 };
        facts->spec = &facts->plain_spec;
        facts->credentials = &job->credentials;
        facts->progress.priority = job->priority;
    } else {
        tq_state_destroy(state);
        facts->state = NULL;
    }
    return facts->state != NULL;
}

void tq_job_facts_free(struct tq_job_facts *facts)
{
    tq_state_destroy(facts->state);
}

bool tq_instance_is_stopped_for_good(const struct tq_server *server, uint64_t id, uint32_t task,
                                     uint32_t instance)
{
    struct tq_job_facts facts;
    if (!tq_job_facts_take(server, id, &facts))
        return true;
    bool is_final = facts.progress.is_ending;
    for (size_t i = 0; facts.flow && i < facts.flow->instance_count; i++) {
        const struct tq_instance_progress *progress = &facts.flow->instances[i].progress;
        is_final |= progress->task == task && progress->number == instance && progress->is_final;
    }
    tq_job_facts_free(&facts);
    return is_final;
}

bool tq_instance_waits_again(const struct tq_server *server, uint64_t id, uint32_t task,
                             uint32_t instance)
{
    struct tq_job_facts facts;
    if (!tq_job_facts_take(server, id, &facts))
        return false;
    bool waits = false;
    for (size_t i = 0; facts.flow && i < facts.flow->instance_count; i++) {
        const struct tq_instance_progress *progress = &facts.flow->instances[i].progress;
        waits |= progress->task == task && progress->number == instance;
    }
    tq_job_facts_free(&facts);
    return waits;
}
