/* twinq run: replays a trace and prints a summary. */
#include <string.h>
#include <unistd.h>

#include "analysis/jobs_csv.h"
#include "analysis/waiting.h"
#include "analysis/warnings.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/result_output.h"
#include "cli/table_output.h"
#include "sim/unlisted.h"

#define MAX_OBSERVERS 4

struct run {
    struct tq_run_options options;
    struct tq_inputs inputs;
    struct tq_score *score;
    struct tq_output *summary_output; /* NULL when an output file takes standard output */
    struct tq_output *jobs_output;
    struct tq_jobs_csv *jobs;
    struct tq_result_output result;
    struct tq_snapshots snapshots;
};

static bool is_standard_output(const char *path)
{
    return path && tq_same_file(path, "-");
}

static int spare_inputs(const struct tq_run_options *options, const char *path,
                        struct tq_error *err)
{
    if (!path)
        return 0;
    if (tq_output_spare_inputs(path, &options->trace.path, 1, err) < 0)
        return -1;
    return tq_output_spare_inputs(path, options->site.files.items, options->site.files.count, err);
}

static int open_outputs(struct run *run, struct tq_error *err)
{
    const char *jobs_path = run->options.jobs_path, *result_path = run->options.result_path;
    if (jobs_path && result_path && tq_same_file(jobs_path, result_path))
        return tq_bad_input(err, "--jobs and -o name the same file");
    bool replaces_summary = is_standard_output(jobs_path) || is_standard_output(result_path);
    if (replaces_summary && run->options.waiting_at.typed.count > 0)
        return tq_bad_input(
            err, "--waiting-at adds to the summary, which an output named - replaces; name a file");
    if (spare_inputs(&run->options, jobs_path, err) < 0 ||
        spare_inputs(&run->options, result_path, err) < 0)
        return -1;
    if (jobs_path) {
        run->jobs_output = tq_table_output_open(jobs_path, err);
        if (!run->jobs_output)
            return -1;
    }
    if (result_path && tq_result_output_open(&run->result, &run->options, err) < 0)
        return -1;
    if (replaces_summary)
        return 0;
    run->summary_output = tq_output_open("-", err);
    return run->summary_output ? 0 : -1;
}

static int load_inputs(struct run *run, struct tq_error *err)
{
    if (tq_inputs_load(&run->options.site, &run->options.trace, &run->inputs, err) < 0)
        return -1;
    const char *source = tq_trace_source_name(run->options.trace.path);
    if (run->inputs.config->site.class_count == 0)
        return tq_bad_input_at(err, source, 0,
                               "the trace does not say how large the machine is; give --cores N, "
                               "or -c with a site file that has `nodes`");
    if (tq_unlisted_note(run->inputs.trace, run->inputs.config, err) < 0) {
        snprintf(err->file, sizeof err->file, "%s", source);
        return -1;
    }
    if (tq_run_times_resolve(&run->options.waiting_at, &run->inputs, err) < 0)
        return -1;
    return run->inputs.config->is_pool ? tq_trace_flatten(run->inputs.trace, err) : 0;
}

static int start_observers(struct run *run, struct tq_error *err)
{
    const struct tq_inputs *inputs = &run->inputs;
    run->score = tq_score_create(inputs->trace, inputs->config, &run->options.score, err);
    if (!run->score)
        return -1;
    if (run->jobs_output) {
        const char *path = run->options.jobs_path;
        run->jobs =
            tq_jobs_csv_create(inputs->trace, inputs->config, tq_output_stream(run->jobs_output),
                               strcmp(path, "-") == 0 ? "standard output" : path, err);
        if (!run->jobs)
            return -1;
    }
    if (!run->result.output)
        return 0;
    return tq_result_output_start(&run->result, &run->options, inputs, err);
}

static int replay(struct run *run, struct tq_error *err)
{
    struct tq_observer observers[MAX_OBSERVERS];
    size_t count = 0;
    observers[count++] = tq_score_observer(run->score);
    if (run->jobs)
        observers[count++] = tq_jobs_csv_observer(run->jobs);
    if (run->result.file)
        observers[count++] = tq_result_file_observer(run->result.file);
    struct tq_progress progress = { 0 };
    bool rows_share_terminal = !run->summary_output && isatty(STDOUT_FILENO);
    if (isatty(STDERR_FILENO) && !rows_share_terminal)
        observers[count++] = tq_progress_start(&progress, run->inputs.trace->jobs.count);
    const struct tq_run_times *times = &run->options.waiting_at;
    run->snapshots =
        (struct tq_snapshots){ .trace = run->inputs.trace, .config = run->inputs.config };
    struct tq_replay replay = {
        .trace = run->inputs.trace,
        .config = run->inputs.config,
        .observers = observers,
        .observer_count = count,
        .check = run->options.check,
        .inquiry = tq_snapshots_inquiry(&run->snapshots, times->on_clock_ms.items,
                                        times->on_clock_ms.count),
    };
    int status = tq_simulate(&replay, err);
    tq_progress_end(&progress);
    return status;
}

/* Both files are finished before either is put in place. */
static int commit_files(struct run *run, const struct tq_summary *summary, struct tq_error *err)
{
    if (run->result.output && tq_result_output_finish(&run->result, summary, err) < 0)
        return -1;
    if (run->jobs_output && tq_output_commit(run->jobs_output, err) < 0)
        return -1;
    return run->result.output ? tq_output_commit(run->result.output, err) : 0;
}

static int write_json(const struct run *run, const struct tq_summary *summary, FILE *out,
                      struct tq_error *err)
{
    if (run->snapshots.all.count == 0)
        return tq_summary_write_json(summary, out, err);
    json_t *waiting = tq_snapshots_json(&run->snapshots);
    return tq_json_write(tq_json_set(tq_summary_json(summary), "waiting", waiting), out, err);
}

static int print_summary(struct run *run, const struct tq_summary *summary, struct tq_error *err)
{
    FILE *out = tq_output_stream(run->summary_output);
    if (!run->options.json) {
        tq_summary_write_text(summary, basename(tq_trace_source_name(run->options.trace.path)),
                              out);
        tq_snapshots_write_text(&run->snapshots, out);
    } else if (write_json(run, summary, out, err) < 0) {
        return -1;
    }
    return tq_output_commit(run->summary_output, err);
}

static void print_caveats(const struct tq_summary *summary)
{
    tq_report_trace_notes(summary->trace);
    struct tq_warning warning;
    for (size_t cursor = 0; tq_next_warning(summary, &cursor, &warning);)
        fprintf(stderr, "twinq: warning: %s\n", warning.message);
}

static int carry_out(struct run *run, struct tq_error *err)
{
    if (open_outputs(run, err) < 0 || load_inputs(run, err) < 0 || start_observers(run, err) < 0 ||
        replay(run, err) < 0)
        return -1;
    const struct tq_summary *summary = tq_score_finish(run->score, err);
    if (!summary || commit_files(run, summary, err) < 0)
        return -1;
    if (run->summary_output)
        return print_summary(run, summary, err);
    print_caveats(summary);
    return 0;
}

int tq_run_command(int argc, char **argv)
{
    struct run run = { 0 };
    struct tq_error err;
    bool failed =
        tq_run_options_parse(argc, argv, &run.options, &err) < 0 || carry_out(&run, &err) < 0;
    tq_result_output_free(&run.result);
    tq_jobs_csv_destroy(run.jobs);
    tq_output_destroy(run.jobs_output);
    tq_output_destroy(run.summary_output);
    tq_snapshots_free(&run.snapshots);
    tq_score_destroy(run.score);
    tq_inputs_free(&run.inputs);
    tq_run_options_free(&run.options);
    return failed ? tq_report_error(&err) : TQ_EXIT_SUCCESS;
}
