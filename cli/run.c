/* twinq run: replays a trace and prints a summary. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/batsim_csv.h"
#include "analysis/context.h"
#include "analysis/jobs_csv.h"
#include "analysis/waiting.h"
#include "analysis/warnings.h"
#include "cli/cited_inputs.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/result_output.h"
#include "cli/table_output.h"
#include "experiments/report.h"

#define MAX_OBSERVERS (5 + TQ_REPORT_OBSERVERS)

struct run {
    struct tq_run_options options;
    struct tq_inputs inputs;
    struct tq_score *score;
    struct tq_output *summary_output; /* NULL when an output file takes standard output */
    struct tq_output *jobs_output;
    struct tq_jobs_csv *jobs;
    struct tq_output *batsim_output;
    struct tq_batsim_csv *batsim;
    struct tq_result_output result;
    struct tq_snapshots snapshots;
    struct tq_report *report;
    TQ_ARRAY(const char *) paths; /* of every input and output */
    struct tq_digest trace_digest;
    struct tq_provenance provenance; /* its command is borrowed from the options */
};

static bool is_standard_output(const char *path)
{
    return path && tq_same_file(path, "-");
}

/* Lists the inputs, which no output may replace, and then the outputs. */
static int check_paths(struct run *run, struct tq_error *err)
{
    const struct tq_run_options *options = &run->options;
    const char *const flags[] = { "--jobs", "-o", "--report", "--batsim-jobs" };
    const char *const outputs[] = { options->jobs_path, options->result_path, options->report_path,
                                    options->batsim_path };
    bool is_listed = TQ_PUSH(run->paths, options->trace.path);
    for (size_t i = 0; i < options->trace.read.more_path_count; i++)
        is_listed = is_listed && TQ_PUSH(run->paths, options->trace.read.more_paths[i]);
    for (size_t i = 0; i < options->site.files.count; i++)
        is_listed = is_listed && TQ_PUSH(run->paths, options->site.files.items[i]);
    size_t input_count = run->paths.count;
    for (size_t i = 0; i < TQ_COUNT_OF(outputs); i++) {
        if (!outputs[i])
            continue;
        for (size_t j = 0; j < i; j++)
            if (outputs[j] && tq_same_file(outputs[j], outputs[i]))
                return tq_bad_input(err, "%s and %s name the same file", flags[j], flags[i]);
        if (tq_output_spare_inputs(outputs[i], run->paths.items, input_count, err) < 0)
            return -1;
        is_listed = is_listed && TQ_PUSH(run->paths, outputs[i]);
    }
    return is_listed ? 0 : tq_out_of_memory(err);
}

static int open_outputs(struct run *run, struct tq_error *err)
{
    const char *jobs_path = run->options.jobs_path, *result_path = run->options.result_path;
    if (check_paths(run, err) < 0)
        return -1;
    bool replaces_summary = is_standard_output(jobs_path) || is_standard_output(result_path) ||
                            is_standard_output(run->options.report_path) ||
                            is_standard_output(run->options.batsim_path);
    if (replaces_summary && run->options.waiting_at.typed.count > 0)
        return tq_bad_input(
            err, "--waiting-at adds to the summary, which an output named - replaces; name a file");
    if (jobs_path) {
        run->jobs_output = tq_table_output_open(jobs_path, err);
        if (!run->jobs_output)
            return -1;
    }
    if (run->options.batsim_path) {
        run->batsim_output = tq_table_output_open(run->options.batsim_path, err);
        if (!run->batsim_output)
            return -1;
    }
    if (result_path && tq_result_output_open(&run->result, &run->options, err) < 0)
        return -1;
    if (replaces_summary)
        return 0;
    run->summary_output = tq_output_open("-", err);
    return run->summary_output ? 0 : -1;
}

static int hash_inputs(struct run *run, struct tq_error *err)
{
    const struct tq_run_options *options = &run->options;
    struct tq_provenance *provenance = &run->provenance;
    provenance->command.items = options->command.items;
    provenance->command.count = options->command.count;
    return tq_cite_files(provenance, &options->site, &options->trace, &run->trace_digest, err);
}

static int load_inputs(struct run *run, struct tq_error *err)
{
    bool wants_hashes = run->options.result_path || run->options.report_path;
    if (wants_hashes)
        run->options.trace.read.observer = tq_digest_start(&run->trace_digest);
    if (tq_inputs_load(&run->options.site, &run->options.trace, &run->options.draw, &run->inputs,
                       err) < 0)
        return -1;
    if (wants_hashes && hash_inputs(run, err) < 0)
        return -1;
    if (tq_inputs_prepare_replay(&run->inputs, run->options.trace.path, err) < 0)
        return -1;
    return tq_run_times_resolve(&run->options.waiting_at, &run->inputs, err);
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
    if (run->batsim_output) {
        run->batsim = tq_batsim_csv_create(inputs->trace, inputs->config);
        if (!run->batsim)
            return tq_out_of_memory(err);
    }
    if (!run->result.output)
        return 0;
    return tq_result_output_start(&run->result, &run->options, inputs, &run->provenance, err);
}

static int replay(struct run *run, struct tq_error *err)
{
    struct tq_observer observers[MAX_OBSERVERS];
    size_t count = 0;
    observers[count++] = tq_score_observer(run->score);
    if (run->jobs)
        observers[count++] = tq_jobs_csv_observer(run->jobs);
    if (run->batsim)
        observers[count++] = tq_batsim_csv_observer(run->batsim);
    if (run->result.file)
        observers[count++] = tq_result_file_observer(run->result.file);
    if (run->report) {
        tq_report_observers(run->report, &observers[count]);
        count += TQ_REPORT_OBSERVERS;
    }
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

static const char *trace_name(const struct run *run)
{
    return tq_trace_short_name(run->options.trace.path);
}

static int fill_report(void *self, struct tq_page *page, struct tq_error *err)
{
    struct run *run = self;
    struct tq_report_origin origin = { .trace_name = trace_name(run),
                                       .provenance = &run->provenance };
    run->report =
        tq_report_create(run->inputs.trace, run->inputs.config, run->options.score.warmup_ms, err);
    if (!run->report || replay(run, err) < 0)
        return -1;
    return tq_report_write(run->report, &origin, page, err);
}

/* The page is opened first, so that a path which cannot be written wastes no replay. */
static int replay_with_report(struct run *run, struct tq_error *err)
{
    struct tq_figure_options figures = run->options.figures;
    figures.spared = run->paths.items;
    figures.spared_count = run->paths.count;
    return tq_write_page(run->options.report_path, tq_report_title(trace_name(run)).text, &figures,
                         fill_report, run, err);
}

/* The files are finished before any is put in place. */
static int commit_files(struct run *run, const struct tq_summary *summary, struct tq_error *err)
{
    if (run->result.output && tq_result_output_finish(&run->result, summary, err) < 0)
        return -1;
    if (run->batsim &&
        (tq_batsim_csv_write(run->batsim, tq_output_stream(run->batsim_output), err) < 0 ||
         tq_output_commit(run->batsim_output, err) < 0))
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
        tq_summary_write_text(summary, trace_name(run), out);
        if (run->options.check)
            fputs("\nChecked   every invariant held at every step\n", out);
        tq_snapshots_write_text(&run->snapshots, out);
    } else if (write_json(run, summary, out, err) < 0) {
        return -1;
    }
    return tq_output_commit(run->summary_output, err);
}

static void print_caveats(const struct tq_summary *summary)
{
    tq_report_trace_notes(summary->trace, NULL);
    tq_write_trace_draw(stderr, summary->trace);
    struct tq_warning warning;
    for (size_t cursor = 0; tq_next_warning(summary, &cursor, &warning);)
        fprintf(stderr, "twinq: warning: %s\n", warning.message);
}

static int carry_out(struct run *run, struct tq_error *err)
{
    if (open_outputs(run, err) < 0 || load_inputs(run, err) < 0 || start_observers(run, err) < 0 ||
        (run->options.report_path ? replay_with_report(run, err) : replay(run, err)) < 0)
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
    tq_batsim_csv_destroy(run.batsim);
    tq_output_destroy(run.batsim_output);
    tq_output_destroy(run.summary_output);
    tq_snapshots_free(&run.snapshots);
    tq_report_destroy(run.report);
    free(run.provenance.inputs.items);
    tq_digest_free(&run.trace_digest);
    free(run.paths.items);
    tq_score_destroy(run.score);
    tq_inputs_free(&run.inputs);
    tq_run_options_free(&run.options);
    return failed ? tq_report_error(&err) : TQ_EXIT_SUCCESS;
}
