/* twinq compare: says whether one policy is better than another. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/experiment.h"
#include "cli/run_options.h"
#include "cli/table_output.h"
#include "config/layers.h"
#include "experiments/compare.h"

#define DEFAULT_REPLICATES 30

enum {
    OPTION_METRIC = 0x300,
    OPTION_FAIL_IF,
    OPTION_BY,
    OPTION_TRACE,
};

struct compare {
    struct tq_experiment experiment;
    struct tq_trace_options trace;
    TQ_ARRAY(const char *) more_traces;
    struct tq_compare_options options;
    struct tq_comparison comparison;
};

static bool is_trace(const char *word)
{
    size_t index;
    return tq_is_recipe(word) ||
           (access(word, F_OK) == 0 && !tq_find_word(tq_preset_names, word, &index) &&
            (tq_has_extension(word, ".swf") || tq_has_extension(word, ".csv") ||
             tq_has_extension(word, ".gz")));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct compare *compare = state->input;
    struct tq_compare_options *options = &compare->options;
    struct tq_gate_rule rule;
    struct tq_error err;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &compare->experiment.ensemble;
        return 0;
    case OPTION_METRIC:
        if (tq_gauge_parse(argument, &options->primary, &err) < 0)
            argp_error(state, "%s", err.cause);
        return 0;
    case OPTION_FAIL_IF:
        if (tq_gate_rule_parse(argument, &rule, &err) < 0)
            argp_error(state, "%s", err.cause);
        return TQ_PUSH(options->gate, rule) ? 0 : ENOMEM;
    case OPTION_BY:
        tq_parse_groupings(argument, state, options->by);
        return 0;
    case OPTION_TRACE:
    case ARGP_KEY_ARG:
        if (key == OPTION_TRACE || is_trace(argument))
            return TQ_PUSH(compare->more_traces, argument) ? 0 : ENOMEM;
        return TQ_PUSH(options->arms, argument) ? 0 : ENOMEM;
    case ARGP_KEY_END:
        if (options->arms.count < 2)
            argp_error(state, "name a trace and two arms or more, as in: jobs.csv fcfs easy");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp compare_argp = {
    .options =
        (const struct argp_option[]){
            { "metric", OPTION_METRIC, "NAME", 0,
              "Judge by this, such as wait.p95 or 'wait.mean[kind=gpu]' (default: response, the "
              "area-weighted response time)",
              0 },
            { "fail-if", OPTION_FAIL_IF, "CONDITION", 0,
              "Exit 1 if an arm is worse, inconclusive, not-better or any-worse, or if a bound "
              "such as 'wait.p95>+10%' holds; may repeat",
              0 },
            { "by", OPTION_BY, "GROUP", 0,
              "Also say who gains by user, queue, qos, gpus, runtime or size-runtime, besides "
              "account, size and kind",
              0 },
            { "trace", OPTION_TRACE, "FILE", 0, "Compare on this trace too; may repeat", 0 },
            { 0 },
        },
    .parser = parse_option,
    .children = (const struct argp_child[]){ { &tq_growth_argp, 0, NULL, 0 }, { 0 } },
    .args_doc = "TRACE... BASELINE ARM...",
    .doc = "Replay the same replicates of a trace under each arm, and say whether it is better "
           "than the baseline.\v"
           "An arm is a preset, a site file laid over -c, or KEY=VALUE. A TRACE may be a generated "
           "workload, as generate:jobs=5000,load=0.9. After the first, a trace that does not end "
           "in .swf, .csv or .gz needs --trace. There are 30 replicates by default, with submit "
           "times shaken.",
};

static int add_trace(struct compare *compare, const char *path, struct tq_error *err)
{
    struct tq_experiment *experiment = &compare->experiment;
    struct tq_overlay baseline = { .word = compare->options.arms.items[0] };
    struct tq_config_sources common = tq_experiment_layers(experiment);
    struct tq_source *source =
        tq_experiment_open_source(experiment, &compare->trace, path, &baseline, err);
    return source ? tq_comparison_add(&compare->comparison, source, &common, &experiment->ensemble,
                                      err)
                  : -1;
}

static int prepare(struct compare *compare, struct tq_error *err)
{
    compare->options.replicates = compare->experiment.replicates;
    compare->options.confidence = compare->experiment.confidence;
    compare->options.loads = compare->experiment.loads;
    compare->options.load_count = compare->experiment.load_count;
    compare->experiment.has_many_traces = compare->more_traces.count > 0;
    compare->comparison.options = &compare->options;
    if (add_trace(compare, compare->trace.path, err) < 0)
        return -1;
    for (size_t i = 0; i < compare->more_traces.count; i++)
        if (add_trace(compare, compare->more_traces.items[i], err) < 0)
            return -1;
    const struct tq_bout *bout = compare->comparison.bouts.items;
    for (size_t arm = 0; arm < bout->arms.count; arm++)
        if (tq_provenance_add_arm(&compare->experiment.provenance, bout->arms.items[arm], err) < 0)
            return -1;
    return tq_experiment_start(&compare->experiment, err);
}

static int carry_out(struct compare *compare, struct tq_error *err)
{
    static const struct tq_conclusion_file files[] = {
        { "replicates.csv", tq_comparison_write_replicates, NULL },
        { "differences.csv", tq_comparison_write_contrasts, NULL },
    };
    int status = prepare(compare, err);
    if (status == 0)
        status = tq_comparison_run(&compare->comparison, compare->experiment.lab, err);
    if (status != 0)
        return status;
    struct tq_conclusion conclusion = { .self = &compare->comparison,
                                        .title = "A comparison of policies",
                                        .write_text = tq_comparison_write_text,
                                        .to_json = tq_comparison_json,
                                        .fill_page = tq_comparison_fill_page,
                                        .files = files,
                                        .file_count = TQ_COUNT_OF(files) };
    return tq_experiment_publish(&compare->experiment, &conclusion, err);
}

int tq_compare_command(int argc, char **argv)
{
    struct compare compare = {
        .experiment = { .replicates = DEFAULT_REPLICATES,
                        .ensemble.drawing.draw = TQ_DRAW_SHAKE,
                        .takes_loads = true },
        .options.by = { [TQ_BY_ACCOUNT] = true, [TQ_BY_SIZE] = true, [TQ_BY_KIND] = true },
    };
    struct tq_error err;
    int status = tq_experiment_parse(&compare.experiment, argc, argv, &compare_argp, &compare,
                                     &compare.trace, &err);
    if (status == 0)
        status = carry_out(&compare, &err);
    bool is_breached = status == 0 && compare.comparison.breaches.count > 0;
    int exit_status = tq_experiment_end(&compare.experiment, status, &err);
    tq_comparison_free(&compare.comparison);
    free(compare.more_traces.items);
    free(compare.options.arms.items);
    free(compare.options.gate.items);
    return is_breached ? TQ_EXIT_FAILURE : exit_status;
}
