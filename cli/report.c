/* twinq report: replays a result file, and describes it as one page. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/figure_options.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/trace_options.h"
#include "experiments/report.h"
#include "experiments/rerun.h"

struct reporting {
    const char *result_path, *page_path;
    struct tq_figure_options figures;
    struct tq_rerun *rerun;
    struct tq_report *report;
    struct tq_provenance provenance;
    TQ_ARRAY(const char *) input_paths;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct reporting *reporting = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &reporting->figures;
        return 0;
    case 'o':
        reporting->page_path = argument;
        return 0;
    case ARGP_KEY_ARG:
        if (reporting->result_path)
            argp_error(state, "give one result file, and the page after -o");
        reporting->result_path = argument;
        return 0;
    case ARGP_KEY_END:
        if (!reporting->result_path)
            argp_error(state, "give a result file, as `twinq run -o RUN.h5` writes");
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
    static const struct argp_child children[] = { { &tq_figure_argp, 0, NULL, 0 }, { 0 } };
    static const struct argp argp = {
        .options = options,
        .parser = parse_option,
        .args_doc = "RUN.h5",
        .doc = "Describe a run as one self-contained HTML page.\v"
               "RUN.h5 comes from `twinq run -o`. The charts need gnuplot; without it the page "
               "has only tables.",
        .children = children,
    };
    if (argp_parse(&argp, argc, argv, 0, NULL, reporting) != 0)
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

static int carry_out(struct reporting *reporting, struct tq_error *err)
{
    reporting->rerun = tq_rerun_open(reporting->result_path, err);
    if (!reporting->rerun)
        return -1;
    if (!note_command(reporting) || !note_inputs(reporting))
        return tq_out_of_memory(err);
    struct tq_figure_options *figures = &reporting->figures;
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
    return failed ? tq_report_error(&err) : TQ_EXIT_SUCCESS;
}
