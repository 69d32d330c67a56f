#include "cli/commands.h"
#include "cli/output.h"
#include "cli/trace_options.h"
#include "cli/trace_output.h"

enum {
    KEY_FORMAT = 0x100
};

struct arguments {
    struct tq_trace_options trace;
    const char *output_path;
    const char *format;
};

static const struct argp_option option_list[] = {
    { "output", 'o', "FILE", 0,
      "Write to FILE rather than standard output; a name that ends in .gz is compressed", 0 },
    { "format", KEY_FORMAT, "csv|swf|yaml", 0,
      "The format (default: by FILE's extension, or else csv)", 0 },
    { 0 },
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->trace;
        return 0;
    case 'o':
        arguments->output_path = argument;
        return 0;
    case KEY_FORMAT:
        arguments->format = argument;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int convert(const struct arguments *arguments, struct tq_error *err)
{
    if (tq_output_spare_inputs(arguments->output_path, &arguments->trace.path, 1, err) < 0)
        return -1;
    struct tq_trace_output *output =
        tq_trace_output_open(arguments->output_path, arguments->format, err);
    struct tq_trace *trace = output ? tq_trace_options_load(&arguments->trace, err) : NULL;
    int status = trace ? tq_trace_output_save(output, trace, err) : -1;
    if (status == 0)
        tq_report_trace_notes(trace);
    tq_trace_destroy(trace);
    tq_trace_output_destroy(output);
    return status;
}

int tq_convert_command(int argc, char **argv)
{
    static const struct argp_child children[] = { { &tq_trace_argp, 0, "The trace:", 1 }, { 0 } };
    static const struct argp parser = {
        .options = option_list,
        .parser = parse_option,
        .doc = "Rewrite a trace as CSV, SWF or a job file in YAML, sorted by submit time.\v"
               "TRACE is SWF, CSV or a job file, plain or gzipped, or - for standard input. YAML "
               "keeps all that "
               "a replay uses. So does CSV, but it cannot hold jobs with tasks. For SWF, whatever "
               "it cannot hold is listed on standard error.",
        .children = children,
    };
    struct arguments arguments = { .output_path = "-" };
    if (argp_parse(&parser, argc, argv, 0, NULL, &arguments) != 0)
        return TQ_EXIT_BAD_INPUT;
    struct tq_error err;
    return convert(&arguments, &err) == 0 ? TQ_EXIT_SUCCESS : tq_report_error(&err);
}
