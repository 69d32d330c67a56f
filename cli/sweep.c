/* twinq sweep: replays a grid of sites, traces and loads. */
#include <errno.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/experiment.h"
#include "cli/extra_output.h"
#include "experiments/study_report.h"

enum {
    OPTION_TRACE = 0x300,
    OPTION_VARY,
    OPTION_METRIC,
    OPTION_CSV,
};

struct sweep {
    struct tq_experiment experiment;
    struct tq_trace_options reading; /* its path is the study's */
    TQ_ARRAY(const char *) traces, varied, metrics;
    const char *csv_path;
    struct tq_output *csv;
    struct tq_study study;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct sweep *sweep = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &sweep->experiment.ensemble;
        return 0;
    case OPTION_TRACE:
        return TQ_PUSH(sweep->traces, argument) ? 0 : ENOMEM;
    case OPTION_VARY:
        return TQ_PUSH(sweep->varied, argument) ? 0 : ENOMEM;
    case OPTION_METRIC:
        return TQ_PUSH(sweep->metrics, argument) ? 0 : ENOMEM;
    case OPTION_CSV:
        sweep->csv_path = argument;
        return 0;
    case ARGP_KEY_ARG:
        argp_error(state, "give one study; for a trace, write --trace %s", argument);
        return 0;
    case ARGP_KEY_NO_ARGS:
        if (!sweep->reading.path)
            argp_error(state, "name a study file");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp sweep_argp = {
    .options =
        (const struct argp_option[]){
            { "trace", OPTION_TRACE, "FILE", 0,
              "Use this in place of the study's traces; may repeat", 0 },
            { "vary", OPTION_VARY, "KEY=VALUES", 0,
              "Add a key to the grid, or replace its values: a,b,c or LOW..HIGH. The key may be "
              "load",
              0 },
            { "metric", OPTION_METRIC, "NAME", 0,
              "Measure this in place of the study's metrics; may repeat", 0 },
            { "csv", OPTION_CSV, "FILE", 0, "Write the tidy table; - replaces the summary", 0 },
            { 0 },
        },
    .parser = parse_option,
    .children = (const struct argp_child[]){ { &tq_growth_argp, 0, NULL, 0 }, { 0 } },
    .args_doc = "STUDY.yaml",
    .doc = "Replay every cell of a study's grid on each of its traces and loads.\v"
           "A study is such as:\n\n"
           "  site: site.yaml\n"
           "  traces: [jobs.csv, \"generate:jobs=5000\"]\n"
           "  loads: [0.7, 0.8, 0.9]\n"
           "  grid:\n"
           "    policy.backfill: [easy, conservative]\n"
           "  metrics: [wait.mean, wait.p95]\n\n"
           "Options override the study. A -c file that has nodes replaces its site. With -o, DIR "
           "gets results.csv, results.h5, summary.json and report.html.",
};

static void override_method(struct tq_study_file *file, const struct tq_experiment *experiment)
{
    const struct tq_ensemble_options *typed = &experiment->ensemble;
    struct tq_ensemble_options *options = &file->ensemble;
    if (experiment->typed.draw || !file->has_draw)
        options->drawing.draw = typed->drawing.draw;
    if (experiment->typed.seed || !file->has_seed)
        options->drawing.seed = typed->drawing.seed;
    if (experiment->typed.replicates)
        file->replicates = experiment->replicates;
    if (experiment->typed.confidence || file->confidence == 0)
        file->confidence = experiment->confidence;
    if (typed->drawing.shake_ms)
        options->drawing.shake_ms = typed->drawing.shake_ms;
    if (experiment->typed.warmup)
        options->warmup_ms = typed->warmup_ms;
    options->drawing.growth = typed->drawing.growth;
    options->tells_growth = typed->tells_growth;
    options->has_feedback |= typed->has_feedback;
    file->has_draw |= experiment->typed.draw;
}

static int vary(struct tq_study_file *file, const char *text, struct tq_error *err)
{
    struct tq_factor factor;
    if (tq_factor_parse(&factor, text, TQ_RANGE_FOR_GRID, &file->arena, err) < 0)
        return -1;
    return tq_study_file_vary(file, &factor, err);
}

static int override_grid(struct sweep *sweep, struct tq_error *err)
{
    struct tq_study_file *file = &sweep->study.file;
    if (sweep->traces.count) {
        file->traces.count = 0;
        if (!tq_is_recipe(sweep->traces.items[0])) /* a log has a machine of its own */
            file->cores = 0;
    }
    for (size_t i = 0; i < sweep->traces.count; i++)
        if (!TQ_PUSH(file->traces, (struct tq_study_trace){ NULL, sweep->traces.items[i] }))
            return tq_out_of_memory(err);
    if (sweep->metrics.count)
        file->gauges.count = 0;
    for (size_t i = 0; i < sweep->metrics.count; i++)
        if (tq_study_file_measure(file, sweep->metrics.items[i], err) < 0)
            return -1;
    struct tq_sentence loads = { "" };
    for (size_t i = 0; i < sweep->experiment.load_count; i++)
        tq_sentence_add(&loads, "%s%.15g", i ? "," : "load=", sweep->experiment.loads[i]);
    if (*loads.text && vary(file, loads.text, err) < 0)
        return -1;
    for (size_t i = 0; i < sweep->varied.count; i++)
        if (vary(file, sweep->varied.items[i], err) < 0)
            return -1;
    return 0;
}

static int note_inputs(struct sweep *sweep, struct tq_error *err)
{
    const struct tq_study *study = &sweep->study;
    struct tq_provenance *provenance = &sweep->experiment.provenance;
    struct tq_shard shard = tq_shard_from_environment();
    int status = tq_provenance_add_file(provenance, "study", study->file.path, err);
    for (size_t i = 0; status == 0 && study->uses_own_site && i < study->file.site_paths.count; i++)
        status = tq_provenance_add_file(provenance, "site", study->file.site_paths.items[i], err);
    for (size_t cell = 0; status == 0 && cell < study->cell_count; cell++)
        status = tq_provenance_add_arm(provenance, study->arms[cell], err);
    for (size_t i = 0; status == 0 && i < study->file.traces.count; i++) {
        status = tq_provenance_add_source(provenance, study->sources[i], err);
        if (!shard.is_rank || shard.index == 0) {
            tq_report_what_was_ignored(study->sources[i]->trace);
            tq_report_trace_notes(study->sources[i]->trace,
                                  study->file.traces.count > 1 ? study->sources[i]->name : NULL);
        }
    }
    return status;
}

static int prepare(struct sweep *sweep, struct tq_error *err)
{
    struct tq_experiment *experiment = &sweep->experiment;
    const struct tq_trace_options *typed = &sweep->reading;
    struct tq_source_options reading = { NULL, typed->cores, typed->read, typed->transform };
    struct tq_config_sources layers = tq_experiment_layers(experiment);
    if (tq_study_file_read(&sweep->study.file, typed->path, err) < 0)
        return -1;
    override_method(&sweep->study.file, experiment);
    if (override_grid(sweep, err) < 0 ||
        tq_study_prepare(&sweep->study, &layers, &reading, err) < 0 ||
        note_inputs(sweep, err) < 0 || tq_experiment_start(experiment, err) < 0)
        return -1;
    return tq_extra_output_open(experiment, sweep->csv_path, &sweep->csv, err);
}

static int write_text(const void *self, FILE *out, struct tq_error *err)
{
    return tq_study_write_text(&((const struct sweep *)self)->study, out, err);
}

static int write_csv(const void *self, FILE *out, struct tq_error *err)
{
    return tq_study_write_csv(&((const struct sweep *)self)->study, out, err);
}

static int write_hdf5(const void *self, const char *path, struct tq_error *err)
{
    const struct sweep *sweep = self;
    return tq_study_write_hdf5(&sweep->study, &sweep->experiment.provenance, path, err);
}

static json_t *to_json(const void *self)
{
    return tq_study_json(&((const struct sweep *)self)->study);
}

static void fill_page(const void *self, struct tq_page *page)
{
    tq_study_fill_page(&((const struct sweep *)self)->study, page);
}

static void warn(void *self, const char *sentence)
{
    (void)self;
    tq_write_paragraph(stderr, "Warning", "%s", sentence);
}

static int carry_out(struct sweep *sweep, struct tq_error *err)
{
    static const struct tq_conclusion_file files[] = {
        { "results.csv", write_csv, NULL },
        { "results.h5", NULL, write_hdf5 },
    };
    int status = prepare(sweep, err);
    if (status == 0)
        status = tq_study_run(&sweep->study, sweep->experiment.lab, err);
    if (status != 0)
        return status;
    bool prints_csv = sweep->csv_path && !sweep->csv;
    struct tq_conclusion conclusion = { .self = sweep,
                                        .title = sweep->study.file.title,
                                        .write_text = prints_csv ? write_csv : write_text,
                                        .to_json = to_json,
                                        .fill_page = fill_page,
                                        .files = files,
                                        .file_count = TQ_COUNT_OF(files) };
    status = tq_experiment_publish(&sweep->experiment, &conclusion, err);
    if (status == 0 && prints_csv)
        tq_study_tell_warnings(&sweep->study, warn, NULL);
    return status == 0 ? tq_extra_output_write(sweep->csv, write_csv, sweep, err) : status;
}

int tq_sweep_command(int argc, char **argv)
{
    struct sweep sweep = { .experiment = { .ensemble.drawing.draw = TQ_DRAW_SHAKE,
                                           .takes_loads = true } };
    struct tq_error err;
    int status = tq_experiment_parse(&sweep.experiment, argc, argv, &sweep_argp, &sweep,
                                     &sweep.reading, &err);
    if (status == 0)
        status = carry_out(&sweep, &err);
    tq_output_destroy(sweep.csv);
    int exit_status = tq_experiment_end(&sweep.experiment, status, &err);
    tq_study_free(&sweep.study);
    free(sweep.traces.items);
    free(sweep.varied.items);
    free(sweep.metrics.items);
    return exit_status;
}
