/* twinq logs: prints the files to which a job's attempts write. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/follower.h"
#include "cli/job_choice.h"
#include "cli/job_text.h"
#include "cli/live_client.h"
#include "core/base/units.h"
#include "live/log_file.h"

#define LOOK_EVERY_MS 200

enum {
    OPTION_TASK = 0x300
};

struct reader {
    struct tq_job_choices choices;
    bool follows, reads_errors;
    struct tq_follower follower;
    int64_t task, last_attempt;
    bool has_several_files, has_unread_file;
    json_t *offsets;       /* how much of each path has been printed; -1 once it has failed */
    const char *last_path; /* a key of those */
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct reader *reader = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &reader->choices;
        return 0;
    case 'f':
        reader->follows = true;
        return 0;
    case 'e':
        reader->reads_errors = true;
        return 0;
    case OPTION_TASK:
        reader->choices.task = argument;
        return 0;
    case ARGP_KEY_END:
        if (reader->choices.list.count != 1)
            argp_error(state, "give the id of one job");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp logs_argp = {
    .options =
        (const struct argp_option[]){
            { "stderr", 'e', NULL, 0, "Print its errors, and not its output", 0 },
            { "task", OPTION_TASK, "TASK", 0, "Only that task, by its name or its number from 1",
              0 },
            { "follow", 'f', NULL, 0, "Go on printing until the job has finished", 0 },
            { 0 },
        },
    .parser = parse_option,
    .args_doc = "JOB[[INDEX]]",
    .doc = "Print a job's output, or that of members of a sweep such as 17[3].\vOf several files, "
           "each is named on standard error. With --json each piece is an object on a line of its "
           "own, with its `path` and its `text`.",
    .children = (const struct argp_child[]){ { &tq_job_choices_argp, 0, NULL, 0 }, { 0 } },
};

static void print_piece(struct reader *reader, const char *path, const struct tq_log_piece *piece)
{
    if (reader->choices.json) {
        json_t *line = json_pack("{s:s, s:o}", "path", path, "text", tq_log_text(piece));
        json_dumpf(line, stdout, JSON_COMPACT);
        json_decref(line);
        putchar('\n');
        return;
    }
    if (reader->has_several_files && reader->last_path != path) {
        fflush(stdout);
        fputs("==> ", stderr);
        tq_print_plainly(path, stderr);
        fputs(" <==\n", stderr);
    }
    reader->last_path = path;
    fwrite(piece->bytes, 1, (size_t)(piece->next - piece->offset), stdout);
}

/* Returns the new offset, or -1 with errno set. What is written meanwhile can wait for the next
 * look. */
static int64_t print_rest(struct reader *reader, const char *path, int64_t offset)
{
    static struct tq_log_piece piece;
    for (int64_t size = INT64_MAX; offset < size; offset = piece.next) {
        if (!tq_log_read(&piece, path, offset, 0))
            return -1;
        if (piece.next == piece.offset)
            return piece.next;
        print_piece(reader, path, &piece);
        size = tq_min(size, piece.file_size);
    }
    return offset;
}

static void print_file(struct reader *reader, const char *path, const json_t *attempt)
{
    if (!json_object_get(reader->offsets, path))
        tq_json_put_number(reader->offsets, path, 0);
    int64_t offset = tq_json_get_number(reader->offsets, path, -1);
    if (offset < 0)
        return;
    offset = print_rest(reader, json_object_iter_key(json_object_iter_at(reader->offsets, path)),
                        offset);
    /* An attempt opens its files a moment after it has started. */
    if (offset < 0 && errno == ENOENT && !tq_job_has_finished(attempt))
        return;
    if (offset < 0) {
        struct tq_error err;
        (void)tq_bad_input_at(&err, path, 0, "%s", strerror(errno));
        tq_report_error(&err);
        reader->has_unread_file = true;
    }
    tq_json_put_number(reader->offsets, path, offset);
}

static void print_attempts(struct reader *reader, const json_t *attempts)
{
    for (size_t i = 0; i < json_array_size(attempts); i++) {
        const json_t *attempt = json_array_get(attempts, i);
        const json_t *outputs = json_object_get(attempt, "outputs");
        if (!tq_job_choice_covers(reader->choices.list.items, reader->task, attempt))
            continue;
        reader->has_several_files |= json_array_size(outputs) > 1;
        for (size_t at = 0; at < json_array_size(outputs); at++) {
            const char *path = tq_json_get_text(json_array_get(outputs, at),
                                                reader->reads_errors ? "stderr" : "stdout", NULL);
            if (path)
                print_file(reader, path, attempt);
        }
    }
}

/* The job's attempts, chosen by one more key, whose value it takes over. */
static json_t *ask(struct reader *reader, const char *key, json_t *value,
                   struct tq_refusal *refusal)
{
    json_t *request = json_pack("{s:s, s:I}", "op", "attempts", "job",
                                (json_int_t)reader->choices.list.items->id);
    json_object_set_new(request, key, value);
    return tq_follower_gather(&reader->follower, request, "attempts", refusal);
}

/* Reads the files of attempts that are new or that ran at the last look, whose list it replaces. */
static int look(struct reader *reader, json_t **running, struct tq_refusal *refusal)
{
    json_t *fresh = ask(reader, "after", json_integer(reader->last_attempt), refusal);
    json_t *unfinished = fresh ? ask(reader, "is_unfinished", json_true(), refusal) : NULL;
    if (unfinished) {
        print_attempts(reader, *running);
        print_attempts(reader, fresh);
        reader->last_attempt = tq_json_get_number(json_array_get(fresh, json_array_size(fresh) - 1),
                                                  "id", reader->last_attempt);
    }
    json_decref(fresh);
    json_decref(*running);
    *running = unfinished;
    return unfinished ? tq_flush_output(&refusal->error) : -1;
}

static int choose_task(struct reader *reader, struct tq_refusal *refusal)
{
    const struct tq_job_choice *choice = reader->choices.list.items;
    json_t *reply = tq_follower_call(
        &reader->follower, json_pack("{s:s, s:I}", "op", "job", "id", (json_int_t)choice->id),
        refusal);
    if (!reply)
        return -1;
    const json_t *tasks = json_object_get(reply, "tasks");
    int status = json_object_get(reply, "submission")
                     ? tq_job_choice_task(choice, reader->choices.task, tasks, &reader->task,
                                          &refusal->error)
                     : tq_refuse(refusal, TQ_REFUSED_NOT_ALLOWED,
                                 "only its owner or an operator may see the output of job %lld",
                                 (long long)choice->id);
    const json_t *whole = reader->task < 0 ? json_object_get(reply, "job")
                                           : json_array_get(tasks, (size_t)reader->task);
    reader->has_several_files =
        choice->has_indices
            ? choice->last > choice->first
            : tq_json_get_number(json_object_get(whole, "instances"), "total", 1) > 1;
    json_decref(reply);
    return status;
}

/* 1 if it has, or has been pruned; 0 if not; -1 after a failure. */
static int has_finished(struct reader *reader, struct tq_refusal *refusal)
{
    json_t *jobs = tq_follower_gather(
        &reader->follower,
        json_pack("{s:s, s:o}", "op", "jobs", "ids", tq_job_choices_ids(&reader->choices)), "jobs",
        refusal);
    int answer =
        !jobs ? -1 : !json_array_size(jobs) || tq_job_has_finished(json_array_get(jobs, 0));
    json_decref(jobs);
    return answer;
}

static int print_logs(struct reader *reader, struct tq_refusal *refusal)
{
    json_t *running = NULL;
    int status = choose_task(reader, refusal);
    for (int is_last = 0; status == 0 && !is_last;) {
        is_last = reader->follows ? has_finished(reader, refusal) : 1;
        status = is_last < 0 ? -1 : look(reader, &running, refusal);
        if (status == 0 && !is_last)
            tq_sleep_ms(LOOK_EVERY_MS);
    }
    json_decref(running);
    if (status == 0 && json_object_size(reader->offsets) == 0)
        tq_print_warning("that has not run, so it has no output");
    return status;
}

int tq_logs_command(int argc, char **argv)
{
    struct reader reader = { .choices.takes_members = true, .offsets = json_object() };
    struct tq_refusal refusal = { 0 };
    int status = argp_parse(&logs_argp, argc, argv, 0, NULL, &reader) == 0
                     ? print_logs(&reader, &refusal)
                     : tq_out_of_memory(&refusal.error);
    tq_client_close(reader.follower.client);
    json_decref(reader.offsets);
    free(reader.choices.list.items);
    if (status < 0)
        return tq_report_refusal(&refusal);
    return reader.has_unread_file ? TQ_EXIT_FAILURE : TQ_EXIT_SUCCESS;
}
