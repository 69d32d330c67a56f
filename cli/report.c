/* twinq report: describes a stored run, or what a trace records, as one page. */
#include <hdf5.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cited_inputs.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/progress.h"

#include "experiments/report.h"
#include "experiments/rerun.h"
#include "experiments/sentence.h"
#include "sim/playback.h"
#include "workloads/files.h"

struct reporting {
    const char *result_path, *page_path;
    struct tq_cited_inputs cited; /* of a result file, only the figures */
    struct tq_rerun *rerun;
    struct tq_report *report;
    struct tq_provenance provenance;
    TQ_ARRAY(const char *) input_paths;
};

/* A damaged one is known by its name, so that the error speaks of a result file. */
static bool is_result_file(const char *path)
{
    const char *suffix = strrchr(path, '.');
    struct stat facts;
    if (suffix && (strcmp(suffix, ".h5") == 0 || strcmp(suffix, ".hdf5") == 0))
        return true;
    H5dont_atexit(); /* it counts only before the library's first use */
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && access(path, R_OK) == 0 &&
           H5Fis_hdf5(path) > 0;
}

static void choose_input(struct reporting *reporting, const struct argp_state *state)
{
    const struct tq_trace_options *trace = &reporting->cited.trace;
    const struct tq_site_options *site = &reporting->cited.site;
    if (!is_result_file(trace->path))
        return;
    reporting->result_path = trace->path;
    if (trace->read.more_path_count > 0)
        argp_error(state, "give one result file, and the page after -o");
    if (site->files.count + site->presets.count + site->settings.count > 0 || trace->cores ||
        trace->from || trace->to || trace->transform.arrival_factor ||
        trace->transform.exact_limits)
        argp_error(state, "a result file has its own site and jobs; to change them, use `twinq run "
                          "--report`");
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct reporting *reporting = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &reporting->cited.figures;
        state->child_inputs[1] = &reporting->cited.site;
        state->child_inputs[2] = &reporting->cited.trace;
        return 0;
    case 'o':
        reporting->page_path = argument;
        return 0;
    case ARGP_KEY_NO_ARGS:
        if (!reporting->cited.trace.path)
            argp_error(state, "give a result file, as `twinq run -o RUN.h5` writes, or a trace");
        return 0;
    case ARGP_KEY_END:
        choose_input(reporting, state);
        if (!reporting->page_path && isatty(STDOUT_FILENO))
            argp_error(state, "name the page with -o PAGE.html");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int parse_arguments(int argc, char **argv, struct reporting *reporting, struct tq_error *err)
{
    static const struct argp_option options[] = {
        { "output", 'o', "PAGE.html", 0, "Write the page here, and not to standard output", 0 },
        { 0 },
    };
    static const struct argp_child children[] = {
        { &tq_figure_argp, 0, NULL, 0 },
        { &tq_site_argp, 0, "With a trace, the site that it ran on:", 1 },
        { &tq_trace_argp, 0, "The trace:", 2 },
        { 0 },
    };
    static const struct argp argp = {
        .options = options,
        .parser = parse_option,
        .args_doc = "RUN.h5\n",
        .doc =
            "Describe a run, or the history that a trace records, as one self-contained HTML "
            "page.\v"
            "RUN.h5 comes from `twinq run -o`. A TRACE is not simulated. The charts need gnuplot; "
            "without it the page has only tables.",
        .children = children,
    };
    if (!tq_cite_command(&reporting->cited.provenance, argc, argv) ||
        argp_parse(&argp, argc, argv, 0, NULL, reporting) != 0)
        return tq_out_of_memory(err);
    if (!reporting->page_path)
        reporting->page_path = "-";
    return 0;
}

/* The page has a fixed name in the command, so that it does not depend on where it is put. */
static bool note_command(struct reporting *reporting)
{
    const char *const words[] = { "twinq", "report", reporting->result_path, "-o", "report.html" };
    for (size_t i = 0; i < TQ_COUNT_OF(words); i++) {
        char *word = strdup(words[i]);
        if (!word || !TQ_PUSH(reporting->provenance.command, word)) {
            free(word);
            return false;
        }
    }
    return true;
}

static bool note_input(struct reporting *reporting, struct tq_result_input input)
{
    return TQ_PUSH(reporting->provenance.inputs, input) &&
           (strcmp(input.path, "-") == 0 || TQ_PUSH(reporting->input_paths, input.path));
}

static bool note_inputs(struct reporting *reporting)
{
    const struct tq_rerun *rerun = reporting->rerun;
    struct tq_result_input result = { .role = "result", .path = reporting->result_path };
    memcpy(result.sha256, rerun->sha256, sizeof result.sha256);
    bool is_noted = note_input(reporting, result);
    for (size_t i = 0; is_noted && i < rerun->inputs.count; i++)
        is_noted = note_input(reporting, rerun->inputs.items[i]);
    return is_noted;
}

static const char *trace_name(const struct reporting *reporting)
{
    const struct tq_rerun *rerun = reporting->rerun;
    return basename(rerun->inputs.count > 0 ? tq_trace_source_name(rerun->inputs.items[0].path)
                                            : reporting->result_path);
}

static int replay(struct reporting *reporting, struct tq_error *err)
{
    struct tq_rerun *rerun = reporting->rerun;
    struct tq_observer observers[TQ_REPORT_OBSERVERS + 2];
    size_t count = TQ_REPORT_OBSERVERS;
    tq_report_observers(reporting->report, observers);
    observers[count++] = tq_rerun_observer(rerun);
    struct tq_progress progress = { 0 };
    if (isatty(STDERR_FILENO))
        observers[count++] = tq_progress_start(&progress, rerun->trace->jobs.count);
    struct tq_replay replay = { .trace = rerun->trace,
                                .config = rerun->config,
                                .observers = observers,
                                .observer_count = count };
    int status = tq_simulate(&replay, err);
    tq_progress_end(&progress);
    return status;
}

static int fill_page(void *self, struct tq_page *page, struct tq_error *err)
{
    struct reporting *reporting = self;
    const struct tq_rerun *rerun = reporting->rerun;
    reporting->report = tq_report_create(rerun->trace, rerun->config, rerun->warmup_ms, err);
    if (!reporting->report || replay(reporting, err) < 0)
        return -1;
    struct tq_report_origin origin = { .trace_name = trace_name(reporting),
                                       .doubt = tq_rerun_mismatch(rerun),
                                       .provenance = &reporting->provenance,
                                       .run_command = rerun->command.items,
                                       .run_word_count = rerun->command.count };
    if (origin.doubt)
        fputs("twinq: warning: the replay differs from the stored run; the page says how\n",
              stderr);
    return tq_report_write(reporting->report, &origin, page, err);
}

static int fill_record_page(void *self, struct tq_page *page, struct tq_error *err)
{
    const struct tq_cited_inputs *cited = self;
    struct tq_report_origin origin = { .trace_name = tq_trace_short_name(cited->trace.path),
                                       .provenance = &cited->provenance };
    return tq_report_write_record(cited->loaded.trace, cited->loaded.config, origin, page, err);
}

static int report_record(struct reporting *reporting, struct tq_error *err)
{
    struct tq_cited_inputs *cited = &reporting->cited;
    if (tq_cited_inputs_load(cited, reporting->page_path, err) < 0)
        return -1;
    if (!tq_trace_records_starts(cited->loaded.trace))
        return tq_bad_input_at(err, tq_trace_source_name(cited->trace.path), 0,
                               "this is neither a result file nor a trace that records when jobs "
                               "started; to replay it, use `twinq run --report`");
    struct tq_sentence title = { "" };
    tq_sentence_add(&title, "History of %s",
                    tq_show_name(tq_trace_short_name(cited->trace.path)).text);
    return tq_write_page(reporting->page_path, title.text, &cited->figures, fill_record_page, cited,
                         err);
}

static int carry_out(struct reporting *reporting, struct tq_error *err)
{
    if (!reporting->result_path)
        return report_record(reporting, err);
    reporting->rerun = tq_rerun_open(reporting->result_path, err);
    if (!reporting->rerun)
        return -1;
    if (!note_command(reporting) || !note_inputs(reporting))
        return tq_out_of_memory(err);
    struct tq_figure_options *figures = &reporting->cited.figures;
    figures->spared = reporting->input_paths.items;
    figures->spared_count = reporting->input_paths.count;
    if (tq_output_spare_inputs(reporting->page_path, figures->spared, figures->spared_count, err) <
        0)
        return -1;
    return tq_write_page(reporting->page_path, tq_report_title(trace_name(reporting)).text, figures,
                         fill_page, reporting, err);
}

int tq_report_command(int argc, char **argv)
{
    struct reporting reporting = { 0 };
    struct tq_error err;
    bool failed =
        parse_arguments(argc, argv, &reporting, &err) < 0 || carry_out(&reporting, &err) < 0;
    tq_report_destroy(reporting.report);
    tq_provenance_free(&reporting.provenance);
    free(reporting.input_paths.items);
    tq_rerun_destroy(reporting.rerun);
    tq_cited_inputs_free(&reporting.cited);
    return failed ? tq_report_error(&err) : TQ_EXIT_SUCCESS;
}
