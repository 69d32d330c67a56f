#include "core/state.h"

#include <stdlib.h>
#include <string.h>

#include "core/roster.h"

void tq_state_destroy(struct tq_state *state)
{
    if (!state)
        return;
    for (size_t i = 0; i < state->job_count; i++) {
        struct tq_job_fact *fact = &state->jobs[i];
        tq_request_free(&fact->request);
        free((struct tq_run *)fact->runs);
        for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
            free((char *)fact->credentials.of[c]);
    }
    for (size_t i = 0; i < state->history_count; i++)
        free((char *)state->histories[i].user);
    free(state->jobs);
    free(state->histories);
    tq_usage_destroy(state->usage);
    free(state);
}

static bool export_runs(const struct tq_job *job, struct tq_job_fact *fact)
{
    struct tq_run *runs = calloc(job->runs.count, sizeof *runs);
    if (!runs)
        return false;
    fact->start_ms = job->start_ms;
    fact->runs = memcpy(runs, job->runs.items, job->runs.count * sizeof *runs);
    fact->run_count = job->runs.count;
    return true;
}

static bool export_job(const struct tq_view *view, const struct tq_job *job,
                       struct tq_job_fact *fact)
{
    *fact =
        (struct tq_job_fact){ .id = job->id,
                              .submit_ms = job->submit_ms,
                              .limit_ms = job->hard_limit_ms,
                              .priority = job->priority,
                              .is_running = job->state == TQ_JOB_RUNNING,
                              .start_ms = TQ_NO_TIME,
                              .is_limit_missing = job->is_limit_missing,
                              .planned_ms = job->limit_ms < job->hard_limit_ms ? job->limit_ms : 0,
                              .is_kept_out = job->state == TQ_JOB_KEPT_OUT };
    if (job->ruled) {
        fact->kept_out_ms = job->ruled->eligible_ms - job->submit_ms;
        fact->passed_over = job->ruled->passed_over;
    }
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++) {
        const char *name = job->owner->who.names.of[c];
        if (*name && !(fact->credentials.of[c] = strdup(name)))
            return false;
    }
    bool has_runs =
        job->start_ms != TQ_NO_TIME && (fact->is_running || view->policy.backfill->keeps_promises);
    return tq_request_copy(&fact->request, &job->shape->request) &&
           (!has_runs || export_runs(job, fact));
}

static bool export_histories(const struct tq_owners *owners, struct tq_state *state)
{
    state->histories = calloc(owners->histories.count + 1, sizeof *state->histories);
    for (size_t i = 0; state->histories && i < owners->histories.count; i++) {
        const struct tq_history *history = owners->histories.items[i];
        if (!history || history->count == 0)
            continue;
        struct tq_history_fact *fact = &state->histories[state->history_count++];
        fact->history = *history;
        if (!(fact->user = strdup(owners->names.texts.items[i])))
            return false;
    }
    return state->histories != NULL;
}

static bool export_jobs(const struct tq_view *view, struct tq_state *state)
{
    struct tq_roster roster;
    bool had_memory = tq_roster_init(&roster, view) &&
                      (state->jobs = calloc(roster.entries.count + 1, sizeof *state->jobs));
    for (struct tq_roster_entry entry; had_memory && tq_roster_next(&roster, &entry);)
        had_memory = entry.flow || export_job(view, entry.job, &state->jobs[state->job_count++]);
    tq_roster_free(&roster);
    return had_memory;
}

struct tq_state *tq_sched_export(const struct tq_sched *sched, struct tq_error *err)
{
    const struct tq_view *view = &sched->view;
    struct tq_state *state = view->out_of_memory ? NULL : calloc(1, sizeof *state);
    if (state && export_jobs(view, state) && export_histories(&sched->owners, state) &&
        (!view->shares || (state->usage = tq_shares_export(view->shares)))) {
        state->now_ms = view->now_ms;
        state->left_since_pass = view->left_since_pass;
        return state;
    }
    tq_state_destroy(state);
    (void)tq_out_of_memory(err);
    return NULL;
}
