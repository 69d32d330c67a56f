#include "live/history.h"

#include <argp.h>

#include "analysis/text.h"
#include "cli/live_client.h"
#include "cli/table_output.h"
#include "cli/trace_output.h"
#include "config/job_values.h"
#include "live/when.h"
#include "workloads/structure.h"

enum {
    KEY_FORMAT = 0x100,
    KEY_SINCE,
    KEY_UNFINISHED,
};

struct arguments {
    const char *output_path, *format;
    struct tq_history_query query;
};

static const struct argp_option option_list[] = {
    { "output", 'o', "FILE", 0,
      "Write to FILE rather than standard output; a name that ends in .gz is compressed", 0 },
    { "format", KEY_FORMAT, "csv|swf|yaml", 0,
      "The format (default: by FILE's extension; or else csv, or yaml if a job has tasks)", 0 },
    { "since", KEY_SINCE, "TIME", 0,
      "Leave out the jobs that ended before then: a date, a time of day, or so long ago, as in 7d",
      0 },
    { "unfinished", KEY_UNFINISHED, NULL, 0, "Also write the jobs that still run or wait", 0 },
    { 0 },
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    struct tq_error err;
    switch (key) {
    case 'o':
        arguments->output_path = argument;
        return 0;
    case KEY_FORMAT:
        arguments->format = argument;
        return 0;
    case KEY_SINCE:
        arguments->query.since_ms = tq_read_when_now("--since", argument, TQ_PAST, &err);
        if (arguments->query.since_ms == TQ_NO_TIME)
            argp_error(state, "%s", err.cause);
        return 0;
    case KEY_UNFINISHED:
        arguments->query.with_unfinished = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const char *format_for(const struct arguments *arguments, const struct tq_trace *trace)
{
    const char *path = arguments->output_path;
    if (arguments->format || tq_has_extension(path, ".csv") || tq_has_extension(path, ".swf"))
        return arguments->format;
    for (size_t row = 0; row < trace->jobs.count; row++) {
        const struct tq_job_structure *structure =
            tq_trace_structure(trace, &trace->jobs.items[row]);
        if (structure && !tq_job_is_its_own_task(&structure->spec))
            return "yaml";
    }
    return NULL;
}

static void report(const struct tq_trace *trace, const struct tq_history_notes *notes)
{
    if (trace->jobs.count == 0)
        fputs("twinq: the server knows no job that has finished in that time\n", stderr);
    if (notes->unfinished > 0)
        fprintf(stderr, "twinq: left out %s unfinished job%s; --unfinished writes those too\n",
                tq_show_count(notes->unfinished).text, tq_plural(notes->unfinished));
    if (notes->averaged > 0)
        fprintf(stderr, "twinq: in %s job%s, the instances of a task have their mean run time\n",
                tq_show_count(notes->averaged).text, tq_plural(notes->averaged));
}

static int write_history(void *self, struct tq_client *client, struct tq_refusal *refusal)
{
    const struct arguments *arguments = self;
    struct tq_history_notes notes;
    struct tq_trace *trace = tq_history_fetch(client, &arguments->query, &notes, refusal);
    if (!trace)
        return -1;
    refusal->kind = TQ_REFUSED_BAD_REQUEST;
    struct tq_trace_output *output =
        tq_trace_output_open(arguments->output_path, format_for(arguments, trace), &refusal->error);
    int status = output ? tq_trace_output_save(output, trace, &refusal->error) : -1;
    if (status == 0)
        report(trace, &notes);
    tq_trace_output_destroy(output);
    tq_trace_destroy(trace);
    return status;
}

int tq_history_command(int argc, char **argv)
{
    static const struct argp parser = {
        .options = option_list,
        .parser = parse_option,
        .doc = "Write what the server has run as a trace, for run, inspect, validate and "
               "report.\vIt holds no command, script or environment.",
    };
    struct arguments arguments = { .output_path = "-" };
    if (argp_parse(&parser, argc, argv, 0, NULL, &arguments) != 0)
        return TQ_EXIT_FAILURE;
    return tq_live_run(write_history, &arguments);
}
