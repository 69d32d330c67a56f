/* jobvis: graphs of the cores and the memory that an attempt uses on each node. */
#include <stdlib.h>
#include <string.h>

#include "cli/job_choice.h"
#include "cli/job_text.h"
#include "cli/live_client.h"
#include "cli/output.h"
#include "cli/use_graphs.h"
#include "core/base/units.h"
#include "live/one_attempt.h"
#include "live/use_series.h"

enum {
    OPTION_TASK = 0x300,
    OPTION_ATTEMPT,
};

struct viewer {
    struct tq_job_choices choices;
    const char *path; /* of the picture, or NULL */
    enum tq_picture_format format;
    int64_t task;    /* -1 for any */
    int64_t attempt; /* from 1; 0 for any */
};

static bool choose_format(struct viewer *viewer)
{
    const char *ending = strrchr(viewer->path, '.');
    for (viewer->format = 0; ending && viewer->format < TQ_PICTURE_FORMAT_COUNT; viewer->format++)
        if (strcasecmp(ending + 1, tq_picture_format_names[viewer->format]) == 0)
            return true;
    return false;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct viewer *viewer = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &viewer->choices;
        return 0;
    case 'o':
        viewer->path = argument;
        if (!choose_format(viewer))
            argp_error(state, "the name of the picture must end in .svg, .png or .pdf");
        return 0;
    case OPTION_TASK:
        viewer->choices.task = argument;
        return 0;
    case OPTION_ATTEMPT:
        if (!tq_parse_integer(argument, strlen(argument), &viewer->attempt) || viewer->attempt < 1)
            argp_error(state, "--attempt takes a number from 1");
        return 0;
    case ARGP_KEY_END:
        if (viewer->choices.list.count != 1)
            argp_error(state, "give the id of one job");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp jobvis_argp = {
    .options =
        (const struct argp_option[]){
            { "output", 'o', "FILE", 0, "Draw with gnuplot, into a .svg, .png or .pdf file", 0 },
            { "task", OPTION_TASK, "TASK", 0, "That task, by its name or its number from 1", 0 },
            { "attempt", OPTION_ATTEMPT, "N", 0, "That attempt, where 1 is the first try", 0 },
            { 0 },
        },
    .parser = parse_option,
    .args_doc = "JOB[[INDEX]]",
    .doc = "Graph the CPU and the memory that a job uses on each node, against what it asked for."
           "\vIt shows one attempt: the last to have started, of those that are chosen. A member "
           "of a sweep is named as 17[3].",
    .children = (const struct argp_child[]){ { &tq_job_choices_argp, 0, NULL, 0 }, { 0 } },
};

static bool is_chosen(const void *self, const json_t *attempt)
{
    const struct viewer *viewer = self;
    return tq_job_choice_covers(viewer->choices.list.items, viewer->task, attempt) &&
           (!viewer->attempt || tq_json_get_number(attempt, "attempt", 0) == viewer->attempt);
}

/* "17[3], align, task 2 (sort), attempt 1". `job` is the reply to that operation. */
static struct tq_items title_of(const json_t *job, const json_t *attempt)
{
    struct tq_items title = { "" };
    const json_t *tasks = json_object_get(job, "tasks");
    size_t task = (size_t)tq_json_get_number(attempt, "task", 0);
    const char *name = tq_json_get_text(json_object_get(job, "job"), "name", NULL);
    const char *task_name = tq_json_get_text(json_array_get(tasks, task), "name", NULL);
    tq_items_add(&title, "", "%lld", (long long)tq_json_get_number(attempt, "job", 0));
    if (json_object_get(attempt, "index"))
        tq_items_add(&title, "", "[%lld]", (long long)tq_json_get_number(attempt, "index", 0));
    if (name)
        tq_items_add(&title, ", ", "%s", tq_show_name(name).text);
    if (json_array_size(tasks) > 1)
        tq_items_add(&title, ", ", "task %zu", task + 1);
    if (json_array_size(tasks) > 1 && task_name)
        tq_items_add(&title, " ", "(%s)", tq_show_name(task_name).text);
    tq_items_add(&title, ", ", "attempt %lld",
                 (long long)tq_json_get_number(attempt, "attempt", 1));
    return title;
}

static const char *why_unsampled(const json_t *job, const json_t *attempt)
{
    if (json_object_get(json_object_get(job, "job"), "slurm_job"))
        return "it was sent with sbatch, and twinq takes no samples of such jobs";
    if (!tq_job_has_finished(attempt))
        return "it has no samples yet; ask again in a moment";
    return tq_json_get_outcome(attempt, "outcome") == TQ_OUTCOME_NODE_FAILED
               ? "it was lost, and has left no samples"
               : "it ended too soon to be sampled";
}

static void print_heading(const json_t *job, const json_t *attempt)
{
    const json_t *used = json_object_get(attempt, "used");
    int64_t ran_ms = tq_json_get_number(used, "ran_ms", 0);
    int64_t peak_mib = tq_json_get_number(used, "peak_memory_mib", 0);
    int64_t started = tq_json_get_number(json_object_get(job, "job"), "attempts", 1);
    tq_write_paragraph(stdout, "Job", "%s", title_of(job, attempt).text);
    tq_write_paragraph(stdout, "State", "%s; run time %s",
                       tq_job_has_finished(attempt) ? tq_show_ending(attempt).text
                                                    : tq_state_word(attempt),
                       tq_show_span(ran_ms).text);
    if (peak_mib > 0)
        tq_write_paragraph(stdout, "Memory", "a peak of %s in all", tq_show_memory(peak_mib).text);
    if (started > 1)
        tq_write_paragraph(stdout, "Others",
                           "it has had %s attempts; choose with JOB[INDEX], --task or --attempt",
                           tq_show_count((size_t)started).text);
}

static void print_graphs(const json_t *job, const json_t *attempt, const json_t *usage)
{
    const json_t *nodes = json_object_get(usage, "nodes");
    size_t shown = json_array_size(nodes) - 1;
    print_heading(job, attempt);
    if (tq_use_extent(nodes, TQ_USE_TIME) == 0) {
        tq_write_paragraph(stdout, "Use", "%s", why_unsampled(job, attempt));
        return;
    }
    if (json_object_get(usage, "nodes_left_out") && shown)
        tq_write_paragraph(stdout, "Nodes", "the first %zu are also shown one by one", shown);
    else if (json_object_get(usage, "nodes_left_out"))
        tq_write_paragraph(stdout, "Nodes", "only their sum was recorded");
    tq_print_use_graphs(nodes, stdout);
}

static int save_picture(const struct viewer *viewer, const json_t *job, const json_t *attempt,
                        const json_t *nodes, struct tq_error *err)
{
    struct tq_items title = { "Job" };
    struct tq_picture picture;
    tq_items_add(&title, " ", "%s", title_of(job, attempt).text);
    if (tq_use_extent(nodes, TQ_USE_TIME) == 0)
        return tq_failure(err, "there is nothing to draw: %s", why_unsampled(job, attempt));
    int status = tq_draw_use_graphs(nodes, title.text, viewer->format, &picture, err);
    if (status != 0)
        return status < 0 ? -1 : tq_failure(err, "a picture needs gnuplot, which is not on PATH");
    status = tq_output_write_whole(viewer->path, picture.bytes, picture.size, err);
    free(picture.bytes);
    return status;
}

static int show(const struct viewer *viewer, const json_t *job, const json_t *attempt,
                struct tq_error *err)
{
    json_t *usage = json_object();
    tq_put_use_series(usage, attempt);
    int status =
        viewer->path ? save_picture(viewer, job, attempt, json_object_get(usage, "nodes"), err) : 0;
    if (status == 0 && viewer->choices.json)
        tq_print_json(usage);
    else if (!viewer->path)
        print_graphs(job, attempt, usage);
    json_decref(usage);
    return status;
}

static int refuse_unstarted(const struct viewer *viewer, const json_t *job,
                            struct tq_refusal *refusal)
{
    long long id = viewer->choices.list.items->id;
    if (!json_object_get(job, "start_ms"))
        return tq_refuse(refusal, TQ_REFUSED_WRONG_STATE,
                         "job %lld has not run, so it has used nothing; %s %s", id,
                         tq_job_has_finished(job) ? "it ended as" : "it is", tq_state_word(job));
    if (viewer->attempt)
        return tq_refuse(refusal, TQ_REFUSED_WRONG_STATE, "no attempt %lld of that has started",
                         (long long)viewer->attempt);
    return tq_refuse(refusal, TQ_REFUSED_WRONG_STATE,
                     "that part of job %lld has not run, so it has used nothing", id);
}

static int view_job(struct viewer *viewer, struct tq_client *client, const json_t *job,
                    struct tq_refusal *refusal)
{
    const struct tq_job_choice *choice = viewer->choices.list.items;
    if (tq_job_choice_task(choice, viewer->choices.task, json_object_get(job, "tasks"),
                           &viewer->task, &refusal->error) < 0)
        return -1;
    int64_t id = tq_find_latest_attempt(client, choice->id, is_chosen, viewer, refusal);
    if (id == 0)
        return refuse_unstarted(viewer, json_object_get(job, "job"), refusal);
    json_t *attempt = id < 0 ? NULL : tq_fetch_attempt(client, choice->id, id, true, refusal);
    int status = attempt ? show(viewer, job, attempt, &refusal->error) : -1;
    json_decref(attempt);
    return status;
}

static int view(void *self, struct tq_client *client, struct tq_refusal *refusal)
{
    struct viewer *viewer = self;
    json_t *job = tq_client_call(
        client,
        json_pack("{s:s, s:I}", "op", "job", "id", (json_int_t)viewer->choices.list.items->id),
        refusal);
    int status = job ? view_job(viewer, client, job, refusal) : -1;
    json_decref(job);
    return status;
}

int tq_jobvis_command(int argc, char **argv)
{
    struct viewer viewer = { .choices.takes_members = true };
    int status = argp_parse(&jobvis_argp, argc, argv, 0, NULL, &viewer) == 0
                     ? tq_live_run(view, &viewer)
                     : TQ_EXIT_FAILURE;
    free(viewer.choices.list.items);
    return status;
}
