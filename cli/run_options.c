#include "cli/run_options.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cited_inputs.h"
#include "workloads/span.h"

enum {
    OPTION_JOBS = 0x300,
    OPTION_JSON,
    OPTION_BY,
    OPTION_WARMUP,
    OPTION_CHECK,
    OPTION_WAITING_AT,
    OPTION_SEED,
    OPTION_REPORT,
    OPTION_BATSIM_JOBS,
};

#define GROUPINGS "queue, qos, user, account, size, kind, gpus, runtime or size-runtime"

static const struct argp_option run_options[] = {
    { "output", 'o', "RUN.h5", 0, "Write every attempt and the time series as HDF5", 0 },
    { "jobs", OPTION_JOBS, "FILE", 0,
      "Write one CSV row for each attempt; a name that ends in .gz is compressed", 0 },
    { "batsim-jobs", OPTION_BATSIM_JOBS, "FILE", 0, "Write Batsim's jobs CSV, which evalys plots",
      0 },
    { "report", OPTION_REPORT, "PAGE.html", 0, "Describe the run as one HTML page, with charts",
      0 },
    { "json", OPTION_JSON, NULL, 0, "Print the summary as JSON", 0 },
    { "by", OPTION_BY, "GROUP", 0, "Also score jobs by " GROUPINGS ", or by several: user,size",
      0 },
    { "warmup", OPTION_WARMUP, "DURATION", 0,
      "Simulate, but do not score, the jobs submitted in the first DURATION", 0 },
    { "waiting-at", OPTION_WAITING_AT, "TIME", 0,
      "Also show the jobs that wait at TIME, what holds each, and its priority. TIME is as for "
      "--from; may repeat",
      0 },
    { "seed", OPTION_SEED, "N", 0, "Draw the failures of nodes from this seed, not from `sim.seed`",
      0 },
    { "check", OPTION_CHECK, NULL, 0, "Test every invariant at every step (slow)", 0 },
    { 0 },
};

struct parse {
    struct tq_run_options *options;
    char **typed; /* argv in the order typed: argp permutes the real one */
};

/* `path` is a word of the command line or the end of one, as in --jobs=FILE. */
static error_t rename_output(struct parse *parse, const char *path, const char *fixed_name)
{
    for (size_t i = 1; parse->typed[i]; i++) {
        const char *word = parse->typed[i];
        if (word + strlen(word) != path + strlen(path))
            continue;
        char *renamed = NULL;
        if (asprintf(&renamed, "%.*s%s", (int)(path - word), word, fixed_name) < 0)
            return ENOMEM;
        free(parse->options->command.items[i + 1]);
        parse->options->command.items[i + 1] = renamed;
    }
    return 0;
}

void tq_parse_groupings(const char *names, struct argp_state *state, bool *by)
{
    for (const char *name = names; name;) {
        size_t length = strcspn(name, ",");
        enum tq_grouping grouping = 0;
        while (grouping < TQ_GROUPING_COUNT &&
               !tq_span_spells((struct tq_span){ name, length }, tq_grouping_names[grouping]))
            grouping++;
        if (grouping == TQ_GROUPING_COUNT)
            argp_error(state, "--by takes " GROUPINGS ", not \"%.*s\"", (int)length, name);
        else
            by[grouping] = true;
        name = name[length] ? name + length + 1 : NULL;
    }
}

static void parse_seed(const char *text, struct argp_state *state, struct tq_run_options *options)
{
    int64_t seed = 0;
    if (!tq_parse_integer(text, strlen(text), &seed) || seed < 0 || seed == INT64_MAX)
        argp_error(state, "--seed takes a whole number from 0 up, not \"%s\"", text);
    snprintf(options->seed_setting, sizeof options->seed_setting, "sim.seed=%" PRId64, seed);
}

static error_t finish_options(struct parse *parse, struct argp_state *state)
{
    struct tq_run_options *options = parse->options;
    tq_run_times_parse(&options->waiting_at, options->trace.read.date_order, state);
    if (options->figures.folder && !options->report_path)
        argp_error(state, "--figures saves the figures of a report; give --report PAGE.html too");
    if (*options->seed_setting && !TQ_PUSH(options->site.settings, options->seed_setting))
        return ENOMEM;
    return options->figures.folder ? rename_output(parse, options->figures.folder, "figures") : 0;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct parse *parse = state->input;
    struct tq_run_options *options = parse->options;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->site;
        state->child_inputs[1] = &options->trace;
        state->child_inputs[2] = &options->figures;
        state->child_inputs[3] = &options->draw;
        return 0;
    case 'o':
        options->result_path = argument;
        return rename_output(parse, argument, "run.h5");
    case OPTION_JOBS:
        options->jobs_path = argument;
        return rename_output(parse, argument, "jobs.csv");
    case OPTION_BATSIM_JOBS:
        options->batsim_path = argument;
        return rename_output(parse, argument, "batsim.csv");
    case OPTION_REPORT:
        options->report_path = argument;
        return rename_output(parse, argument, "report.html");
    case OPTION_JSON:
        options->json = true;
        return 0;
    case OPTION_BY:
        tq_parse_groupings(argument, state, options->score.by);
        return 0;
    case OPTION_WARMUP:
        options->score.warmup_ms = tq_parse_warmup(argument, state);
        return 0;
    case OPTION_CHECK:
        options->check = true;
        return 0;
    case OPTION_WAITING_AT:
        return tq_run_times_add(&options->waiting_at, argument) ? 0 : ENOMEM;
    case OPTION_SEED:
        parse_seed(argument, state, options);
        return 0;
    case ARGP_KEY_END:
        return finish_options(parse, state);
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

int tq_run_options_parse(int argc, char **argv, struct tq_run_options *options,
                         struct tq_error *err)
{
    static const struct argp_child children[] = {
        { &tq_site_argp, 0, "The site and the policy:", 1 },
        { &tq_trace_argp, 0, "The trace:", 2 },
        { &tq_figure_argp, 0, "With --report:", 4 },
        { &tq_draw_argp, 0, "A replicate in place of the trace:", 3 },
        { 0 },
    };
    static const struct argp argp = {
        .options = run_options,
        .parser = parse_option,
        .doc = "Replay a trace under a scheduling policy, and print a summary.\v" TQ_TRACE_HELP
               "Where the site has no nodes, the machine is one pool of --cores, or of the size "
               "that the trace states. An output file named - goes to standard output, in place of "
               "the summary.",
        .children = children,
    };
    *options = (struct tq_run_options){ 0 };
    struct parse parse = { options, calloc((size_t)argc + 1, sizeof *argv) };
    struct tq_provenance cited = { 0 };
    bool is_parsed = parse.typed && tq_cite_command(&cited, argc, argv);
    options->command.items = cited.command.items;
    options->command.count = cited.command.count;
    if (is_parsed) {
        memcpy(parse.typed, argv, (size_t)argc * sizeof *argv);
        is_parsed = argp_parse(&argp, argc, argv, 0, NULL, &parse) == 0;
    }
    free(parse.typed);
    options->score.wants_shares = options->json || options->result_path;
    return is_parsed ? 0 : tq_out_of_memory(err);
}

void tq_run_options_free(struct tq_run_options *options)
{
    tq_site_options_free(&options->site);
    tq_run_times_free(&options->waiting_at);
    for (size_t i = 0; i < options->command.count; i++)
        free(options->command.items[i]);
    free(options->command.items);
}
