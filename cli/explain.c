/* twinq explain: says why a job waited, or where two runs part. */
#include <argp.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/table_output.h"
#include "experiments/explain_diff.h"

enum {
    OPTION_JSON = 0x300,
    OPTION_JOB,
    OPTION_NTH,
};

struct explanation {
    const char *paths[TQ_SIDES], *job;
    int run_count;
    size_t nth;
    bool json;
    struct tq_rerun *runs[TQ_SIDES];
    struct tq_timeline *timelines[TQ_SIDES];
    struct tq_diff *diff;
    struct tq_output *output;
};

static bool is_named_like_a_run(const char *word)
{
    struct stat status;
    return tq_has_extension(word, ".h5") || tq_has_extension(word, ".hdf5") ||
           (strchr(word, '/') && stat(word, &status) == 0 && S_ISREG(status.st_mode));
}

/* argp gives the options first, and then all the other words at once. */
static void take_words(struct explanation *explanation, struct argp_state *state)
{
    char **words = state->argv + state->next;
    int count = state->argc - state->next;
    if (count > (explanation->job ? TQ_SIDES : TQ_SIDES + 1))
        argp_error(state, "too many arguments: give one or two runs, and one job");
    if (!explanation->job && (count > TQ_SIDES || (count == 2 && !is_named_like_a_run(words[1]))))
        explanation->job = words[--count];
    if (count == TQ_SIDES && state->argc - state->next > count && !is_named_like_a_run(words[1]) &&
        stat(words[1], &(struct stat){ 0 }) != 0)
        argp_error(state, "one job is explained at a time, and there is no run \"%s\"",
                   tq_show_name(words[1]).text);
    for (; explanation->run_count < count; explanation->run_count++)
        explanation->paths[explanation->run_count] = words[explanation->run_count];
}

static void check_words(const struct explanation *explanation, struct argp_state *state)
{
    if (explanation->run_count == 0)
        argp_error(state, "name a run, as written by `twinq run -o RUN.h5`, and a job");
    if (explanation->run_count == 1 && !explanation->job)
        argp_error(state, "name a job to explain, or a second run to compare with");
    if (explanation->nth && !explanation->job)
        argp_error(state, "--nth needs a job");
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct explanation *explanation = state->input;
    int64_t nth = 0;
    switch (key) {
    case OPTION_JSON:
        explanation->json = true;
        return 0;
    case OPTION_JOB:
        explanation->job = argument;
        return 0;
    case OPTION_NTH:
        if (!tq_parse_integer(argument, strlen(argument), &nth) || nth < 1)
            argp_error(state, "--nth takes a whole number from 1");
        explanation->nth = (size_t)nth;
        return 0;
    case ARGP_KEY_ARGS:
        take_words(explanation, state);
        return 0;
    case ARGP_KEY_END:
        check_words(explanation, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp explain_argp = {
    .options =
        (const struct argp_option[]){
            { "job", OPTION_JOB, "JOB", 0, "The job; every other argument is then a run", 0 },
            { "nth", OPTION_NTH, "N", 0,
              "Of several jobs with that id or name, the Nth to be submitted", 0 },
            { "json", OPTION_JSON, NULL, 0, "Print the explanation as JSON", 0 },
            { 0 },
        },
    .parser = parse_option,
    .args_doc = "RUN.h5 JOB\nA.h5 B.h5 [JOB]",
    .doc = "Say why a job waited, and which jobs were in its way. Given two runs, find the first "
           "decision that differs, and the jobs that gained and lost most.\v"
           "A run is a file from `twinq run -o`. JOB is a job's id or, if no job has that id, its "
           "name.",
};

/* Of two runs, one may lack the job: its row is then TQ_NO_ROW. */
static int find_rows(const struct explanation *explanation, size_t rows[TQ_SIDES],
                     struct tq_error *err)
{
    rows[0] = rows[1] = TQ_NO_ROW;
    for (int side = explanation->run_count; side-- > 0;)
        if (tq_find_job(explanation->runs[side]->trace, explanation->job, explanation->nth,
                        &rows[side], err) < 0)
            snprintf(err->file, sizeof err->file, "%s", explanation->paths[side]);
    return rows[0] == TQ_NO_ROW && rows[1] == TQ_NO_ROW ? -1 : 0;
}

static int work_out(struct explanation *explanation, struct tq_error *err)
{
    size_t rows[TQ_SIDES] = { TQ_NO_ROW, TQ_NO_ROW };
    for (int side = 0; side < explanation->run_count; side++)
        if (!(explanation->runs[side] = tq_rerun_open(explanation->paths[side], err)))
            return -1;
    if (explanation->job && find_rows(explanation, rows, err) < 0)
        return -1;
    if (explanation->run_count == TQ_SIDES) {
        if (!(explanation->diff = tq_diff_create(explanation->runs, explanation->paths, err)))
            return -1;
        if (rows[0] != TQ_NO_ROW)
            rows[1] = explanation->diff->row_in_b[rows[0]];
    }
    for (int side = 0; side < TQ_SIDES; side++)
        if (rows[side] != TQ_NO_ROW && !(explanation->timelines[side] = tq_timeline_create(
                                             explanation->runs[side], rows[side], err)))
            return -1;
    return 0;
}

static void write_text(const struct explanation *explanation, FILE *out)
{
    if (!explanation->diff) {
        tq_timeline_write_text(explanation->timelines[0], out);
        return;
    }
    tq_diff_write_text(explanation->diff, out);
    for (int side = 0; explanation->job && side < TQ_SIDES; side++) {
        fprintf(out, "\nIn run %c:\n\n", 'A' + side);
        if (explanation->timelines[side])
            tq_timeline_write_text(explanation->timelines[side], out);
        else
            fputs("It does not have that job.\n", out);
    }
}

static json_t *to_json(const struct explanation *explanation)
{
    if (!explanation->diff)
        return tq_timeline_json(explanation->timelines[0]);
    json_t *object = tq_diff_json(explanation->diff);
    for (int side = 0; explanation->job && side < TQ_SIDES; side++)
        object = tq_json_set(object, side ? "job_in_b" : "job_in_a",
                             explanation->timelines[side]
                                 ? tq_timeline_json(explanation->timelines[side])
                                 : json_null());
    return object;
}

static int explain(struct explanation *explanation, struct tq_error *err)
{
    if (work_out(explanation, err) < 0 || !(explanation->output = tq_output_open("-", err)))
        return -1;
    for (int side = 0; side < explanation->run_count; side++)
        if (tq_rerun_mismatch(explanation->runs[side]))
            fprintf(stderr, "twinq: warning: %s: %s What follows explains the replay.\n",
                    tq_show_name(basename(explanation->paths[side])).text,
                    tq_rerun_mismatch(explanation->runs[side]));
    FILE *out = tq_output_stream(explanation->output);
    if (!explanation->json)
        write_text(explanation, out);
    else if (tq_json_write(to_json(explanation), out, err) < 0)
        return -1;
    return tq_output_commit(explanation->output, err);
}

int tq_explain_command(int argc, char **argv)
{
    struct explanation explanation = { 0 };
    struct tq_error err;
    int status = argp_parse(&explain_argp, argc, argv, 0, NULL, &explanation) == 0
                     ? explain(&explanation, &err)
                     : tq_out_of_memory(&err);
    tq_output_destroy(explanation.output);
    tq_diff_destroy(explanation.diff);
    for (int side = 0; side < TQ_SIDES; side++) {
        tq_timeline_destroy(explanation.timelines[side]);
        tq_rerun_destroy(explanation.runs[side]);
    }
    return status < 0 ? tq_report_error(&err) : TQ_EXIT_SUCCESS;
}
