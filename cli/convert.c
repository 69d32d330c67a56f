#include <stdlib.h>

#include "analysis/context.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/trace_output.h"
#include "workloads/anonymize.h"

#define KEPT_NAMES_SHOWN 100

enum {
    KEY_FORMAT = 0x100,
    KEY_ANONYMIZE,
};

struct arguments {
    struct tq_trace_options trace;
    struct tq_draw_options draw;
    struct tq_site_options site;
    const char *output_path;
    const char *format;
    bool anonymizes;
};

static const struct argp_option option_list[] = {
    { "output", 'o', "FILE", 0,
      "Write to FILE rather than standard output; a name that ends in .gz is compressed", 0 },
    { "format", KEY_FORMAT, "csv|swf|yaml", 0,
      "The format (default: by FILE's extension, or else csv)", 0 },
    { "anonymize", KEY_ANONYMIZE, NULL, 0,
      "Replace the names of users, accounts and jobs, and leave out commands and hosts", 0 },
    { "anonymise", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN, NULL, 0 },
    { 0 },
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &arguments->trace;
        state->child_inputs[1] = &arguments->draw;
        state->child_inputs[2] = &arguments->site;
        return 0;
    case 'o':
        arguments->output_path = argument;
        return 0;
    case KEY_FORMAT:
        arguments->format = argument;
        return 0;
    case KEY_ANONYMIZE:
        arguments->anonymizes = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void report_kept_names(const struct tq_trace *trace, const tq_kept_names *kept)
{
    tq_write_paragraph(stderr, "Replaced",
                       "the names of users, accounts, jobs and tasks, and ids that are no numbers");
    tq_write_paragraph(stderr, "Left out",
                       "commands, hosts, comments, and all that twinq does not read");
    tq_write_paragraph(stderr, "Kept",
                       "times, sizes, limits, priorities, outcomes and job numbers");
    if (kept->count == 0)
        return;
    struct tq_paragraph paragraph = tq_paragraph_start(stderr, "Check");
    tq_paragraph_add(&paragraph,
                     "these names of queues, features and the like, which a site's rules need:");
    for (size_t at = 0; at < kept->count && at < KEPT_NAMES_SHOWN; at++)
        tq_paragraph_item(&paragraph, "%s", tq_trace_text(trace, kept->items[at]));
    if (kept->count > KEPT_NAMES_SHOWN)
        tq_paragraph_add(&paragraph, "and %zu more", kept->count - KEPT_NAMES_SHOWN);
    tq_paragraph_end(&paragraph);
}

static int convert(const struct arguments *arguments, struct tq_error *err)
{
    const struct tq_site_options *site = &arguments->site;
    const char *path = arguments->output_path;
    if (tq_output_spare_trace(path, &arguments->trace, err) < 0 ||
        tq_output_spare_inputs(path, site->files.items, site->files.count, err) < 0)
        return -1;
    struct tq_trace_output *output = tq_trace_output_open(path, arguments->format, err);
    struct tq_inputs inputs = { 0 };
    int status =
        output ? tq_inputs_read(site, &arguments->trace, &arguments->draw, &inputs, err) : -1;
    tq_kept_names kept = { 0 };
    if (status == 0 && arguments->anonymizes)
        status = tq_trace_anonymize(inputs.trace, &kept, err);
    if (status == 0)
        status = tq_trace_output_save(output, inputs.trace, err);
    if (status == 0) {
        tq_report_trace_notes(inputs.trace, NULL);
        tq_write_trace_draw(stderr, inputs.trace);
        if (arguments->anonymizes)
            report_kept_names(inputs.trace, &kept);
    }
    free(kept.items);
    tq_inputs_free(&inputs);
    tq_trace_output_destroy(output);
    return status;
}

int tq_convert_command(int argc, char **argv)
{
    static const struct argp_child children[] = {
        { &tq_trace_argp, 0, "The trace:", 1 },
        { &tq_draw_argp, 0, "A replicate in place of the trace:", 2 },
        { &tq_site_argp, 0, "The site that a replicate is for:", 3 },
        { 0 },
    };
    static const struct argp parser = {
        .options = option_list,
        .parser = parse_option,
        .doc = "Rewrite a trace as CSV, SWF or a job file in YAML, sorted by submit "
               "time.\v" TQ_TRACE_HELP
               "YAML keeps all that a replay uses. So does CSV, but it cannot hold jobs with "
               "tasks. For SWF, whatever it cannot hold is listed on standard error.",
        .children = children,
    };
    struct arguments arguments = { .output_path = "-" };
    struct tq_error err;
    int status = argp_parse(&parser, argc, argv, 0, NULL, &arguments) == 0
                     ? convert(&arguments, &err)
                     : tq_out_of_memory(&err);
    tq_site_options_free(&arguments.site);
    return status == 0 ? TQ_EXIT_SUCCESS : tq_report_error(&err);
}
