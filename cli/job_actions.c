/* twinq cancel, hold, release and requeue: each does one thing to the jobs that are named. */
#include <stdlib.h>
#include <string.h>

#include "cli/job_choice.h"
#include "cli/live_client.h"
#include "core/base/units.h"
#include "live/when.h"

enum {
    OPTION_TASK = 0x300,
    OPTION_KILL_DELAY,
    OPTION_UNTIL,
    OPTION_KIND
};

struct action {
    struct tq_job_choices choices;
    json_t *request; /* but for the job */
    int status;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct action *action = state->input;
    struct tq_error err;
    int64_t time_ms = 0;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &action->choices;
        return 0;
    case OPTION_TASK:
        action->choices.task = argument;
        return 0;
    case OPTION_KILL_DELAY:
        if (!tq_parse_duration(argument, strlen(argument), &time_ms) || time_ms < 0 ||
            time_ms > TQ_HOUR_MS)
            argp_error(state, "--kill-delay takes a duration of up to an hour, such as 0 or 30s");
        tq_json_put_number(action->request, "kill_delay_ms", time_ms);
        return 0;
    case OPTION_UNTIL:
        if ((time_ms = tq_read_when_now("--until", argument, TQ_FUTURE, &err)) == TQ_NO_TIME)
            argp_error(state, "%s", err.cause);
        tq_json_put_number(action->request, "until_ms", time_ms);
        return 0;
    case OPTION_KIND:
        if (!*argument || argument[strspn(argument, "uos")])
            argp_error(state, "--kind takes some of the letters u, o and s");
        tq_json_put_text(action->request, "holds", argument);
        return 0;
    case ARGP_KEY_END:
        if (action->choices.list.count == 0)
            argp_error(state, "give a job's id");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int add_member(json_t *request, const struct tq_job_choice *choice, const char *task_name,
                      struct tq_client *client, struct tq_refusal *refusal)
{
    json_t *reply = tq_client_call(
        client, json_pack("{s:s, s:I}", "op", "job", "id", (json_int_t)choice->id), refusal);
    int64_t task;
    int status = reply ? tq_job_choice_task(choice, task_name, json_object_get(reply, "tasks"),
                                            &task, &refusal->error)
                       : -1;
    json_decref(reply);
    if (status < 0)
        return -1;
    json_t *member = json_pack("{s:I}", "task", (json_int_t)task);
    if (choice->has_indices) {
        tq_json_put_number(member, "first", choice->first);
        tq_json_put_number(member, "last", choice->last);
    }
    return json_object_set_new(request, "member", member) == 0 ? 0
                                                               : tq_out_of_memory(&refusal->error);
}

/* The reply, or the refusal as one. */
static json_t *act_on(struct action *action, const struct tq_job_choice *choice,
                      struct tq_client *client)
{
    struct tq_refusal refusal = { 0 };
    json_t *request = json_copy(action->request), *reply = NULL;
    tq_json_put_number(request, "id", choice->id);
    if (!(choice->has_indices || action->choices.task) ||
        add_member(request, choice, action->choices.task, client, &refusal) == 0)
        reply = tq_client_call(client, json_incref(request), &refusal);
    json_decref(request);
    tq_print_warnings(reply);
    if (!reply) {
        action->status = (int)tq_max(action->status, tq_report_refusal(&refusal));
        reply = tq_refusal_to_reply(&refusal);
    }
    tq_json_put_number(reply, "id", choice->id);
    return reply;
}

/* A job that is refused does not keep the others from their turn. */
static int act(void *self, struct tq_client *client, struct tq_refusal *refusal)
{
    (void)refusal;
    struct action *action = self;
    json_t *replies = json_array();
    for (size_t i = 0; i < action->choices.list.count; i++)
        json_array_append_new(replies, act_on(action, &action->choices.list.items[i], client));
    if (action->choices.json)
        tq_print_json(replies);
    json_decref(replies);
    return 0;
}

static int run(const char *operation, const struct argp_option *options, const char *doc, int argc,
               char **argv)
{
    const bool takes_members = strcmp(operation, "cancel") == 0;
    const struct argp argp = {
        .options = options,
        .parser = parse_option,
        .args_doc = takes_members ? "JOB[[INDEX]]..." : "JOB...",
        .doc = doc,
        .children = (const struct argp_child[]){ { &tq_job_choices_argp, 0, NULL, 0 }, { 0 } },
    };
    struct action action = { .choices.takes_members = takes_members,
                             .request = json_pack("{s:s}", "op", operation) };
    int status = argp_parse(&argp, argc, argv, 0, NULL, &action) == 0 ? tq_live_run(act, &action)
                                                                      : TQ_EXIT_FAILURE;
    json_decref(action.request);
    free(action.choices.list.items);
    return (int)tq_max(status, action.status);
}

int tq_cancel_command(int argc, char **argv)
{
    static const struct argp_option options[] = {
        { "task", OPTION_TASK, "TASK", 0, "Only that task, by its name or its number from 1", 0 },
        { "kill-delay", OPTION_KILL_DELAY, "DURATION", 0, "The time from TERM to KILL", 0 },
        { 0 },
    };
    return run("cancel", options,
               "Cancel jobs, or members of a sweep such as 17[3] or 17[3-5].\vWhat runs gets TERM, "
               "and then KILL. `twinq wait` returns once it has gone.",
               argc, argv);
}

#define KIND_HELP "Only those holds: u is the owner's, and o and s are an operator's"

int tq_hold_command(int argc, char **argv)
{
    static const struct argp_option options[] = {
        { "until", OPTION_UNTIL, "TIME", 0, "Only for a duration, or until a time or a date", 0 },
        { "kind", OPTION_KIND, "LETTERS", 0, KIND_HELP, 0 },
        { 0 },
    };
    return run("hold", options,
               "Keep jobs from starting until `twinq release`.\vInstances that run go on, and no "
               "more start.",
               argc, argv);
}

int tq_release_command(int argc, char **argv)
{
    static const struct argp_option options[] = {
        { "kind", OPTION_KIND, "LETTERS", 0, KIND_HELP, 0 },
        { 0 },
    };
    return run("release", options, "Let held jobs start.", argc, argv);
}

int tq_requeue_command(int argc, char **argv)
{
    return run("requeue", NULL,
               "Stop what jobs are running, and let it wait for another attempt.\vThis uses no "
               "retry. To run a finished job again, use `twinq copy`.",
               argc, argv);
}
