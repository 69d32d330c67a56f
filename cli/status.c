/* twinq status: the queue, or one job in detail. */
#include <stdlib.h>
#include <string.h>

#include "cli/job_choice.h"
#include "cli/job_text.h"
#include "cli/lists.h"
#include "cli/live_client.h"
#include "cli/status_job.h"
#include "cli/status_why.h"
#include "config/vocabulary.h"
#include "core/base/units.h"

/* Samples are fetched for a job with no more attempts, or for members that are named. */
#define MOST_ATTEMPTS_SAMPLED 100

enum {
    OPTION_TASK = 0x300,
    OPTION_WHY
};

TQ_VOCABULARY(states, "waiting", "held", "running", "suspended", "finished")

struct query {
    struct tq_job_choices choices;
    bool shows_all, explains;
    json_t *request; /* for a list */
};

static void check_choices(const struct query *query, struct argp_state *state)
{
    size_t count = query->choices.list.count;
    bool has_part = query->choices.task;
    for (size_t i = 0; i < count; i++)
        has_part |= query->choices.list.items[i].has_indices;
    if (has_part && count != 1)
        argp_error(state, "tasks and members are shown for one job at a time");
    if (count > 0 && json_object_size(query->request) > 1)
        argp_error(state, "give jobs, or options that choose them, but not both");
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct query *query = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &query->choices;
        return 0;
    case 'a':
        query->shows_all = true;
        return 0;
    case 'u':
    case 'q':
        tq_add_from_option(state, query->request, key == 'u' ? "users" : "queues", argument);
        return 0;
    case 's':
        tq_add_words_from_option(state, query->request, "states", argument, "--state", states);
        return 0;
    case OPTION_TASK:
        query->choices.task = argument;
        return 0;
    case OPTION_WHY:
        query->explains = true;
        return 0;
    case ARGP_KEY_END:
        check_choices(query, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp status_argp = {
    .options =
        (const struct argp_option[]){
            { "all", 'a', NULL, 0, "Every finished job that is kept; of one job, every attempt",
              0 },
            { "user", 'u', "USER,...", 0, "Only their jobs", 0 },
            { "queue", 'q', "QUEUE,...", 0, "Only the jobs in those", 0 },
            { "state", 's', "STATE,...", 0,
              "Only waiting, held, running, suspended or finished jobs", 0 },
            { "task", OPTION_TASK, "TASK", 0, "Of one job, only the attempts of that task", 0 },
            { "why", OPTION_WHY, NULL, 0, "Say why jobs wait even in a queue of over 2,000", 0 },
            { 0 },
        },
    .parser = parse_option,
    .args_doc = "[JOB...]\nJOB[[INDEX]]",
    .doc = "List the jobs that are unfinished or have just finished, or describe one.\vOne job is "
           "shown with why it waits, its tasks and attempts, and what it has used against what it "
           "asked for. With --json it is an object, and a list is an array.",
    .children = (const struct argp_child[]){ { &tq_job_choices_argp, 0, NULL, 0 }, { 0 } },
};

static struct tq_items note_of(const json_t *job)
{
    struct tq_items words = { "" }, holds = tq_show_holds(job);
    const json_t *cause = json_array_get(json_object_get(job, "waiting"), 0);
    if (tq_job_has_finished(job))
        return tq_show_cause(job);
    if (json_object_get(job, "held_millicores"))
        tq_items_add(&words, "", "on %s", tq_show_name(tq_json_get_text(job, "nodes", "")).text);
    if (*holds.text)
        tq_items_add(&words, ", the rest held ", "until %s", holds.text);
    else if (cause && !*words.text)
        tq_items_add(&words, "", "held by %s", tq_json_get_text(cause, "text", ""));
    if (json_object_get(job, "message"))
        tq_items_add(&words, "; ", "%s", tq_show_cause(job).text);
    return words;
}

static void add_row(struct tq_sheet *sheet, const json_t *job, int64_t now_ms)
{
    const json_t *counts = json_object_get(job, "instances");
    int64_t start_ms = tq_json_get_number(job, "start_ms", TQ_NO_TIME);
    int64_t total = tq_json_get_number(counts, "total", 1);
    int64_t millicores =
        tq_json_get_number(job, "held_millicores",
                           tq_json_get_number(json_object_get(job, "request"), "millicores", 0));
    char id[TQ_NUMBER_TEXT_SIZE];
    tq_format_integer(id, tq_json_get_number(job, "id", 0));
    tq_sheet_number(sheet, 0, id);
    tq_sheet_text(sheet, "%s", tq_show_name(tq_json_get_text(job, "name", "")).text);
    tq_sheet_text(sheet, "%s", tq_json_get_text(job, "user", "-"));
    tq_sheet_text(sheet, "%s", tq_json_get_text(job, "queue", "-"));
    tq_sheet_text(sheet, "%s", tq_state_word(job));
    tq_sheet_number(sheet, (double)millicores / TQ_MILLI, NULL);
    int64_t time_ms = total == 1 ? tq_json_get_number(json_object_get(job, "used"), "ran_ms", 0)
                                 : tq_json_get_number(job, "end_ms", now_ms) - tq_max(start_ms, 0);
    tq_sheet_number(sheet, 0, tq_show_span(start_ms == TQ_NO_TIME ? TQ_NO_TIME : time_ms).text);
    struct tq_items note = { "" }, rest = note_of(job);
    if (json_object_get(job, "slurm_job"))
        tq_items_add(&note, "", "Slurm %s", tq_json_get_text(job, "slurm_job", ""));
    if (total > 1)
        tq_items_add(&note, "", "%lld/%lld completed",
                     (long long)tq_json_get_number(counts, "completed", 0), (long long)total);
    if (*rest.text)
        tq_items_add(&note, ", ", "%s", rest.text);
    tq_sheet_text(sheet, "%s", note.text);
}

static int print_list(const json_t *jobs, int64_t now_ms, struct tq_error *err)
{
    static const char *const columns[] = { "JOB",   "NAME", "USER", "QUEUE", "STATE",
                                           "CORES", "TIME", "NOTE", NULL };
    struct tq_sheet sheet = { 0 };
    for (size_t i = 0; i < json_array_size(jobs); i++)
        add_row(&sheet, json_array_get(jobs, i), now_ms);
    return tq_print_sheet(&sheet, columns, err);
}

static int list_jobs(void *self, struct tq_client *client, struct tq_refusal *refusal)
{
    struct query *query = self;
    json_t *info = tq_client_call(client, json_pack("{s:s}", "op", "info"), refusal);
    int64_t now_ms = tq_json_get_number(info, "now_ms", 0);
    tq_json_put_number(
        query->request, "finished_since_ms",
        query->shows_all ? 0 : now_ms - tq_json_get_number(info, "keep_completed_ms", 0));
    json_decref(info);
    if (query->choices.list.count > 0)
        json_object_set_new(query->request, "ids", tq_job_choices_ids(&query->choices));
    json_t *jobs =
        info ? tq_client_gather(client, json_incref(query->request), "jobs", refusal) : NULL;
    int status = jobs ? tq_add_why_waiting(jobs, query->explains, client, refusal) : -1;
    if (status == 0 && query->choices.json)
        tq_print_json(jobs);
    else if (status == 0)
        status = print_list(jobs, now_ms, &refusal->error);
    fflush(stdout);
    if (status == 0)
        status = tq_check_all_known(&query->choices, jobs, refusal);
    json_decref(jobs);
    return status;
}

struct picker {
    const struct tq_job_choice *choice;
    int64_t task;
    json_t *attempts;
};

static int pick_attempt(void *self, json_t *attempt, struct tq_refusal *refusal)
{
    const struct picker *picker = self;
    return !tq_job_choice_covers(picker->choice, picker->task, attempt) ||
                   json_array_append(picker->attempts, attempt) == 0
               ? 0
               : tq_out_of_memory(&refusal->error);
}

static int add_attempts(const struct query *query, json_t *job, struct tq_client *client,
                        struct tq_refusal *refusal)
{
    struct picker picker = { query->choices.list.items, -1, json_array() };
    if (json_object_set_new(job, "attempt_list", picker.attempts) != 0)
        return tq_out_of_memory(&refusal->error);
    if (tq_job_choice_task(picker.choice, query->choices.task, json_object_get(job, "tasks"),
                           &picker.task, &refusal->error) < 0)
        return -1;
    json_t *request = json_pack(
        "{s:s, s:I, s:b}", "op", "attempts", "job", (json_int_t)picker.choice->id, "with_samples",
        picker.choice->has_indices ||
            tq_json_get_number(job, "attempts", 0) <= MOST_ATTEMPTS_SAMPLED);
    return tq_client_list(client, request, "attempts", pick_attempt, &picker, refusal);
}

static int describe_job(void *self, struct tq_client *client, struct tq_refusal *refusal)
{
    struct query *query = self;
    json_t *reply = tq_client_call(
        client,
        json_pack("{s:s, s:I}", "op", "job", "id", (json_int_t)query->choices.list.items->id),
        refusal);
    json_t *job = json_object_get(reply, "job"), *jobs = json_pack("[O*]", job);
    json_object_set(job, "tasks", json_object_get(reply, "tasks"));
    json_object_set(job, "submission", json_object_get(reply, "submission"));
    int status = job && add_attempts(query, job, client, refusal) == 0
                     ? tq_add_why_waiting(jobs, true, client, refusal)
                     : -1;
    if (status == 0 && query->choices.json)
        tq_print_json(job);
    else if (status == 0)
        status = tq_print_job(job, query->shows_all, &refusal->error);
    json_decref(jobs);
    json_decref(reply);
    return status;
}

int tq_status_command(int argc, char **argv)
{
    struct query query = { .choices.takes_members = true,
                           .request = json_pack("{s:s}", "op", "jobs") };
    int status = argp_parse(&status_argp, argc, argv, 0, NULL, &query) == 0
                     ? tq_live_run(query.choices.list.count == 1 ? describe_job : list_jobs, &query)
                     : TQ_EXIT_FAILURE;
    json_decref(query.request);
    free(query.choices.list.items);
    return status;
}
