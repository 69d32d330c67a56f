#include "cli/status_why.h"

#include <stdlib.h>
#include <string.h>

#include "cli/job_text.h"
#include "live/snapshot.h"

/* With more jobs in the queue, why they wait is worked out only on request. */
#define MOST_JOBS_EXPLAINED 2000

static bool could_wait(const json_t *job)
{
    const json_t *counts = json_object_get(job, "instances");
    return strcmp(tq_state_word(job), "suspended") == 0 ||
           (!tq_job_has_finished(job) && !tq_json_get_flag(job, "is_ending") &&
            tq_json_get_number(counts, "total", 0) >
                tq_json_get_number(counts, "running", 0) +
                    tq_json_get_number(counts, "completed", 0) +
                    tq_json_get_number(counts, "failed", 0));
}

static void add_cause(const json_t *by_id, const struct tq_why *why)
{
    char key[TQ_NUMBER_TEXT_SIZE];
    tq_format_integer(key, (int64_t)why->job);
    json_t *causes = json_object_get(json_object_get(by_id, key), "waiting");
    if (!causes)
        return;
    json_t *cause =
        json_pack("{s:I, s:s}", "task", (json_int_t)why->task, "cause", tq_cause_key(why->cause));
    tq_json_put_text(cause, "text", tq_live_hold(why).text);
    json_array_append_new(causes, cause);
}

static int add_causes(const json_t *by_id, struct tq_client *client, struct tq_refusal *refusal)
{
    struct tq_live_snapshot snapshot;
    struct tq_waiting waiting = { 0 };
    int status = tq_live_snapshot_take(&snapshot, client, refusal);
    if (status == 0)
        status = tq_explain_waiting(snapshot.deployment->site, &snapshot.deployment->policy,
                                    &snapshot.state, &waiting, &refusal->error);
    for (size_t i = 0; status == 0 && i < waiting.count; i++)
        add_cause(by_id, &waiting.jobs[i]);
    free(waiting.jobs);
    tq_live_snapshot_free(&snapshot);
    return status;
}

/* 1 if it is, 0 if not, and -1 after a failure. */
static int is_queue_short(struct tq_client *client, struct tq_refusal *refusal)
{
    json_t *reply = tq_client_call(client, json_pack("{s:s}", "op", "counts"), refusal);
    json_t *by_state, *count;
    const char *queue, *state;
    json_int_t total = 0;
    json_object_foreach(json_object_get(reply, "queues"), queue, by_state)
    {
        json_object_foreach(by_state, state, count) total += json_integer_value(count);
    }
    json_decref(reply);
    return reply ? total <= MOST_JOBS_EXPLAINED : -1;
}

int tq_add_why_waiting(const json_t *jobs, bool at_any_length, struct tq_client *client,
                       struct tq_refusal *refusal)
{
    json_t *by_id = json_object(), *job;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        char key[TQ_NUMBER_TEXT_SIZE];
        tq_format_integer(key, tq_json_get_number(job = json_array_get(jobs, i), "id", 0));
        if (could_wait(job))
            json_object_set(by_id, key, job);
    }
    int status = json_object_size(by_id) == 0 ? 0
                 : at_any_length              ? 1
                                              : is_queue_short(client, refusal);
    if (status > 0) {
        const char *key;
        json_object_foreach(by_id, key, job) json_object_set_new(job, "waiting", json_array());
        status = add_causes(by_id, client, refusal);
    }
    json_decref(by_id);
    return status;
}
