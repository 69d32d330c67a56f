/* twinq modify and twinq copy: change a job, or submit it again with changes. */
#include <errno.h>
#include <stdlib.h>

#include "cli/job_choice.h"
#include "cli/job_options.h"
#include "cli/job_source.h"
#include "cli/live_client.h"
#include "cli/wait.h"
#include "live/job.h"

enum {
    OPTION_ADD_TASKS = 0x300
};

struct change {
    struct tq_job_choices choices;
    json_t *keys, *added_tasks;
    TQ_ARRAY(const char *) task_files;
    bool waits;
    json_t *reply;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct change *change = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &change->choices;
        state->child_inputs[1] = change->keys;
        return 0;
    case OPTION_ADD_TASKS:
        return TQ_PUSH(change->task_files, argument) ? 0 : ENOMEM;
    case 'w':
        change->waits = true;
        return 0;
    case ARGP_KEY_END:
        if (change->choices.list.count != 1)
            argp_error(state, "give the id of one job");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* Only `copy` has the first. */
static const struct argp_option options[] = {
    { "wait", 'w', NULL, 0, "Wait for the end, and exit 0 only if it completed", 0 },
    { "add-tasks", OPTION_ADD_TASKS, "FILE", 0,
      "Add the task, the list of tasks or the job's tasks in a YAML or XML file", 0 },
    { 0 },
};

static const struct argp_child children[] = {
    { &tq_job_choices_argp, 0, NULL, 0 },
    { &tq_job_argp, 0, "The changes:", 1 },
    { 0 },
};

static const struct argp modify_argp = {
    .options = options + 1,
    .parser = parse_option,
    .args_doc = "JOB",
    .doc = "Change a job that has not finished, or add tasks to it.\vA change that the site's "
           "rules refuse leaves the job as it was. An added task may name the others in `after`.",
    .children = children,
};

static const struct argp copy_argp = {
    .options = options,
    .parser = parse_option,
    .args_doc = "JOB",
    .doc = "Submit a job again, with any changes, and print the new id.\vThe copy has the "
           "original's directory, variables, script and dependencies, but not its holds.",
    .children = children,
};

static json_t *request_of(const struct change *change)
{
    json_t *request =
        json_pack("{s:s, s:I, s:O}", "op", "modify", "id",
                  (json_int_t)change->choices.list.items->id, "changes", change->keys);
    if (json_array_size(change->added_tasks) > 0)
        json_object_set(request, "add_tasks", change->added_tasks);
    return request;
}

static int modify(struct change *change)
{
    if (json_object_size(change->keys) + json_array_size(change->added_tasks) == 0) {
        struct tq_error err;
        (void)tq_bad_input(&err,
                           "nothing is to be changed; `twinq modify --help` lists the options");
        return tq_report_error(&err);
    }
    int status = tq_live_call(request_of(change), &change->reply);
    json_object_del(change->reply, "ok");
    tq_json_put_number(change->reply, "id", change->choices.list.items->id);
    if (status == TQ_EXIT_SUCCESS && change->choices.json)
        tq_print_json(change->reply);
    return status;
}

static int send_copy(struct change *change, json_t *original, struct tq_client *client,
                     struct tq_refusal *refusal)
{
    json_object_del(json_object_get(original, "job"), "hold");
    json_object_del(json_object_get(original, "job"), "hold_until");
    json_t *request = request_of(change);
    json_t *submission = tq_submission_modified(original, request, &refusal->error);
    json_decref(request);
    if (submission)
        change->reply = tq_client_call(
            client, json_pack("{s:s, s:o}", "op", "submit", "submission", submission), refusal);
    return change->reply ? 0 : -1;
}

/* An operator may see any job, but a copy would run its commands with the operator's rights. */
static int fetch_and_send(void *self, struct tq_client *client, struct tq_refusal *refusal)
{
    struct change *change = self;
    json_int_t id = change->choices.list.items->id;
    json_t *info = tq_client_call(client, json_pack("{s:s}", "op", "info"), refusal);
    json_t *reply =
        info ? tq_client_call(client, json_pack("{s:s, s:I}", "op", "job", "id", id), refusal)
             : NULL;
    int status = -1;
    if (json_object_get(json_object_get(reply, "job"), "slurm_job"))
        (void)tq_refuse(refusal, TQ_REFUSED_WRONG_STATE,
                        "job %lld was sent to Slurm, which has its script; send it there again",
                        id);
    else if (json_equal(json_object_get(info, "user"),
                        json_object_get(json_object_get(reply, "job"), "user")))
        status = send_copy(change, json_object_get(reply, "submission"), client, refusal);
    else if (reply)
        (void)tq_refuse(refusal, TQ_REFUSED_NOT_ALLOWED, "only its owner may copy job %lld", id);
    json_decref(reply);
    json_decref(info);
    return status;
}

static int copy(struct change *change)
{
    int status = tq_live_run(fetch_and_send, change);
    if (status != TQ_EXIT_SUCCESS)
        return status;
    tq_print_warnings(change->reply);
    json_object_del(change->reply, "ok");
    json_t *replies = json_pack("[O]", change->reply);
    status = tq_announce_jobs(replies, change->choices.json, change->waits);
    json_decref(replies);
    return status;
}

static int read_tasks(struct change *change, struct tq_error *err)
{
    for (size_t i = 0; i < change->task_files.count; i++) {
        json_t *tasks = tq_read_added_tasks(change->task_files.items[i], err);
        if (!tasks)
            return -1;
        int status = json_array_extend(change->added_tasks, tasks);
        json_decref(tasks);
        if (status != 0)
            return tq_out_of_memory(err);
    }
    return 0;
}

static int run(const struct argp *argp, int (*act)(struct change *), int argc, char **argv)
{
    struct change change = { .keys = json_object(), .added_tasks = json_array() };
    struct tq_error err;
    int status = argp_parse(argp, argc, argv, 0, NULL, &change) == 0 ? read_tasks(&change, &err)
                                                                     : tq_out_of_memory(&err);
    status = status < 0 ? tq_report_error(&err) : act(&change);
    json_decref(change.keys);
    json_decref(change.added_tasks);
    json_decref(change.reply);
    free(change.task_files.items);
    free(change.choices.list.items);
    return status;
}

int tq_modify_command(int argc, char **argv)
{
    return run(&modify_argp, modify, argc, argv);
}

int tq_copy_command(int argc, char **argv)
{
    return run(&copy_argp, copy, argc, argv);
}
