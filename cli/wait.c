/* twinq wait: waits for jobs to finish. */
#include "cli/wait.h"

#include <stdlib.h>
#include <string.h>

#include "cli/follower.h"
#include "cli/job_choice.h"
#include "cli/job_text.h"
#include "cli/live_client.h"
#include "core/base/units.h"

enum {
    OPTION_TIMEOUT = 0x300
};

struct waiter {
    struct tq_job_choices choices;
    int64_t timeout_ms; /* or TQ_NO_TIME */
    struct tq_follower follower;
    json_t *ids;
    json_t *jobs; /* as each was last seen, by its id as a text */
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct waiter *waiter = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &waiter->choices;
        return 0;
    case OPTION_TIMEOUT:
        if (!tq_parse_duration(argument, strlen(argument), &waiter->timeout_ms) ||
            waiter->timeout_ms < 0 || waiter->timeout_ms > TQ_LAST_TIME_MS)
            argp_error(state, "--timeout takes a duration such as 90s, 15m or 4h");
        return 0;
    case ARGP_KEY_END:
        if (waiter->choices.list.count == 0)
            argp_error(state, "give the jobs to wait for");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp wait_argp = {
    .options =
        (const struct argp_option[]){
            { "timeout", OPTION_TIMEOUT, "DURATION", 0, "Give up after so long; the jobs go on",
              0 },
            { 0 },
        },
    .parser = parse_option,
    .args_doc = "JOB...",
    .doc = "Wait for jobs to finish, even across a restart of the server.\vThe exit status is 0 "
           "only if all of them completed. Each that did not is named on standard error.",
    .children = (const struct argp_child[]){ { &tq_job_choices_argp, 0, NULL, 0 }, { 0 } },
};

static json_t *last_seen(const struct waiter *waiter, const json_t *id)
{
    char key[TQ_NUMBER_TEXT_SIZE];
    tq_format_integer(key, json_integer_value(id));
    return json_object_get(waiter->jobs, key);
}

/* Takes over `ids`. */
static int look_at(struct waiter *waiter, json_t *ids, struct tq_refusal *refusal)
{
    json_t *jobs = tq_follower_gather(
        &waiter->follower, json_pack("{s:s, s:o}", "op", "jobs", "ids", ids), "jobs", refusal);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        char key[TQ_NUMBER_TEXT_SIZE];
        tq_format_integer(key, tq_json_get_number(json_array_get(jobs, i), "id", 0));
        json_object_set(waiter->jobs, key, json_array_get(jobs, i));
    }
    json_decref(jobs);
    return jobs ? 0 : -1;
}

static json_t *unfinished_ids(const struct waiter *waiter)
{
    json_t *ids = json_array();
    for (size_t i = 0; i < json_array_size(waiter->ids); i++)
        if (!tq_job_has_finished(last_seen(waiter, json_array_get(waiter->ids, i))))
            json_array_append(ids, json_array_get(waiter->ids, i));
    return ids;
}

/* Takes over `ids`, and moves `after` on. */
static int await_ends(struct waiter *waiter, json_t *ids, int64_t *after,
                      struct tq_refusal *refusal)
{
    json_t *reply =
        tq_follower_call(&waiter->follower,
                         json_pack("{s:s, s:I, s:o, s:[s], s:b}", "op", "events", "after",
                                   (json_int_t)*after, "ids", ids, "kinds", "finished", "wait", 1),
                         refusal);
    if (!reply)
        return -1;
    *after = tq_json_get_number(reply, "next", *after);
    json_t *events = json_object_get(reply, "events"), *ended = json_array();
    for (size_t i = 0; i < json_array_size(events); i++)
        json_array_append(ended, json_object_get(json_array_get(events, i), "job"));
    int status = json_array_size(ended) ? look_at(waiter, json_incref(ended), refusal) : 0;
    json_decref(ended);
    json_decref(reply);
    return status;
}

/* The place in the events is taken first, so that no end is missed. */
static int await_all(struct waiter *waiter, struct tq_refusal *refusal)
{
    int64_t after = tq_follower_latest_event(&waiter->follower, refusal);
    if (after < 0 || look_at(waiter, json_incref(waiter->ids), refusal) < 0)
        return -1;
    for (size_t i = 0; i < json_array_size(waiter->ids); i++)
        if (!last_seen(waiter, json_array_get(waiter->ids, i)))
            return tq_refuse(refusal, TQ_REFUSED_UNKNOWN_JOB, "job %lld is not known",
                             json_integer_value(json_array_get(waiter->ids, i)));
    if (waiter->timeout_ms != TQ_NO_TIME)
        tq_follower_set_timeout(waiter->timeout_ms);
    json_t *ids;
    while (json_array_size(ids = unfinished_ids(waiter)) > 0)
        if (await_ends(waiter, ids, &after, refusal) < 0)
            return tq_follower_has_timed_out() ? 0 : -1;
    json_decref(ids);
    return 0;
}

static int report(const struct waiter *waiter, json_t *jobs)
{
    int status = TQ_EXIT_SUCCESS;
    for (size_t i = 0; i < json_array_size(waiter->ids); i++) {
        json_t *job = last_seen(waiter, json_array_get(waiter->ids, i));
        json_array_append(jobs, job);
        if (tq_job_has_finished(job) && tq_json_says(job, "outcome", "completed"))
            continue;
        struct tq_error err;
        (void)tq_failure(&err, "job %lld: %s", (long long)tq_json_get_number(job, "id", 0),
                         tq_job_has_finished(job) ? tq_show_ending(job).text
                                                  : "it has not finished, and the time is up");
        status = tq_report_error(&err);
    }
    return status;
}

/* `jobs` gets each of them as it was last seen, unless the server fails. */
static int wait_for(struct waiter *waiter, json_t *jobs)
{
    struct tq_refusal refusal = { 0 };
    waiter->jobs = json_object();
    int status =
        await_all(waiter, &refusal) < 0 ? tq_report_refusal(&refusal) : report(waiter, jobs);
    tq_client_close(waiter->follower.client);
    json_decref(waiter->jobs);
    json_decref(waiter->ids);
    return status;
}

int tq_announce_jobs(json_t *replies, bool json, bool waits)
{
    struct waiter waiter = { .timeout_ms = TQ_NO_TIME,
                             .follower.has_been_answered = true,
                             .ids = waits ? json_array() : NULL };
    for (size_t i = 0; i < json_array_size(replies); i++) {
        json_t *id = json_object_get(json_array_get(replies, i), "id");
        json_array_append(waiter.ids, id);
        if (!json)
            printf("%lld\n", json_integer_value(id));
    }
    if (json)
        tq_print_json(json_array_size(replies) == 1 ? json_array_get(replies, 0) : replies);
    if (!waits)
        return TQ_EXIT_SUCCESS;
    fflush(stdout);
    return wait_for(&waiter, NULL);
}

int tq_wait_command(int argc, char **argv)
{
    struct waiter waiter = { .timeout_ms = TQ_NO_TIME };
    if (argp_parse(&wait_argp, argc, argv, 0, NULL, &waiter) != 0)
        return TQ_EXIT_FAILURE;
    waiter.ids = tq_job_choices_ids(&waiter.choices);
    json_t *jobs = json_array();
    int status = wait_for(&waiter, jobs);
    if (waiter.choices.json && json_array_size(jobs) > 0)
        tq_print_json(jobs);
    json_decref(jobs);
    free(waiter.choices.list.items);
    return status;
}
