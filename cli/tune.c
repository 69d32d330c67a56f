/* twinq tune: searches for better policy settings, and tests them on a later period. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/experiment.h"
#include "cli/extra_output.h"
#include "experiments/tune_report.h"

#define DEFAULT_BUDGET 64
#define DEFAULT_EARLIER_SHARE 0.75
#define SEARCH_REPLICATES 12
#define TEST_REPLICATES 30
#define SITE_FILE "site.yaml"

enum {
    OPTION_VARY = 0x300,
    OPTION_METRIC,
    OPTION_CONSTRAINT,
    OPTION_SPLIT,
    OPTION_BUDGET,
    OPTION_WRITE_SITE,
};

struct tune {
    struct tq_experiment experiment;
    struct tq_trace_options trace;
    const char *split, *site_path;
    struct tq_output *site;
    struct tq_source *source;
    struct tq_tuning tuning;
    TQ_ARRAY(const char *) varied;
};

/* Left until all options are in, since --date-order may follow. */
static void parse_split(struct tune *tune, const struct argp_state *state)
{
    char *end;
    double share = strtod(tune->split, &end);
    bool is_percent = strcmp(end, "%") == 0;
    if (!is_percent && (*end || share > 1)) {
        tune->tuning.split =
            tq_parse_time_option("--split", tune->split, tune->trace.read.date_order, state);
        return;
    }
    tune->tuning.earlier_share = is_percent ? share / 100 : share;
    if (!(tune->tuning.earlier_share > 0 && tune->tuning.earlier_share < 1))
        argp_error(state, "--split takes a share between 0%% and 100%%, or a time; not \"%s\"",
                   tune->split);
}

static size_t parse_budget(const char *text, const struct argp_state *state)
{
    int64_t budget = 0;
    if (!tq_parse_integer(text, strlen(text), &budget) || budget < 1 || budget > TQ_MAX_BUDGET)
        argp_error(state, "--budget takes a whole number from 1 to 10,000, not \"%s\"", text);
    return (size_t)budget;
}

static void parse_constraint(struct tq_tuning *tuning, const char *text,
                             const struct argp_state *state)
{
    struct tq_error err;
    if (tuning->goal_count == TQ_MAX_CONSTRAINTS)
        argp_error(state, "--constraint may be given at most %d times", TQ_MAX_CONSTRAINTS);
    else if (tq_goal_parse(text, &tuning->goals[tuning->goal_count++], &err) < 0)
        argp_error(state, "%s", err.cause);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct tune *tune = state->input;
    struct tq_error err;
    switch (key) {
    case OPTION_VARY:
        return TQ_PUSH(tune->varied, argument) ? 0 : ENOMEM;
    case OPTION_METRIC:
        if (tq_gauge_parse(argument, &tune->tuning.objective, &err) < 0)
            argp_error(state, "%s", err.cause);
        return 0;
    case OPTION_CONSTRAINT:
        parse_constraint(&tune->tuning, argument, state);
        return 0;
    case OPTION_SPLIT:
        tune->split = argument;
        return 0;
    case OPTION_BUDGET:
        tune->tuning.budget = parse_budget(argument, state);
        return 0;
    case OPTION_WRITE_SITE:
        tune->site_path = argument;
        return 0;
    case ARGP_KEY_END:
        if (tune->split && tq_is_recipe(tune->trace.path))
            argp_error(state, "a generated workload is tested on other seeds, and has no --split");
        else if (tune->split)
            parse_split(tune, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp tune_argp = {
    .options =
        (const struct argp_option[]){
            { "vary", OPTION_VARY, "KEY=VALUES", 0,
              "Search these values of a key: a,b,c or LOW..HIGH, which may end in :STEP or :log; "
              "may repeat (default: backfill, predictor, order and placement)",
              0 },
            { "metric", OPTION_METRIC, "NAME", 0,
              "The objective (default: response, the area-weighted response time)", 0 },
            { "objective", OPTION_METRIC, NULL, OPTION_ALIAS, NULL, 0 },
            { "constraint", OPTION_CONSTRAINT, "GOAL", 0,
              "Such as 'wait.p95<4h', or against today's policy 'wait.max<+10%'; may repeat", 0 },
            { "split", OPTION_SPLIT, "SHARE|TIME", 0,
              "Search on the jobs before this, and test on the rest (default: 75% of the jobs)",
              0 },
            { "budget", OPTION_BUDGET, "N", 0, "Try at most so many settings (default 64)", 0 },
            { "write-site", OPTION_WRITE_SITE, "FILE", 0,
              "Write the whole tuned site; - replaces the summary", 0 },
            { 0 },
        },
    .parser = parse_option,
    .doc = "Search policy settings on the earlier part of a trace, and test the best against "
           "today's policy on the later part.\v"
           "Today's policy is that of -c, -p and --set. The search has 12 replicates by default, "
           "and the test 30. With -o, DIR gets site.yaml, settings.csv, summary.json and "
           "report.html. The exit status is 1 if nothing meets the constraints.",
};

static void settle_method(struct tune *tune)
{
    const struct tq_experiment *experiment = &tune->experiment;
    struct tq_tuning *tuning = &tune->tuning;
    tuning->source = tune->source;
    tuning->layers = tq_experiment_layers(experiment);
    tuning->options = experiment->ensemble;
    tuning->confidence = experiment->confidence;
    if (experiment->typed.replicates)
        tuning->replicates[TQ_EARLIER] = tuning->replicates[TQ_LATER] = experiment->replicates;
}

/* Tuning DIR/site.yaml into DIR again is an easy slip, so it is caught before the search. */
static int spare_site(const struct tq_experiment *experiment, struct tq_error *err)
{
    char *path = NULL;
    if (!experiment->folder)
        return 0;
    if (asprintf(&path, "%s/" SITE_FILE, experiment->folder) < 0)
        return tq_out_of_memory(err);
    int status = tq_output_spare_inputs(path, experiment->site.files.items,
                                        experiment->site.files.count, err);
    free(path);
    return status;
}

static int prepare(struct tune *tune, struct tq_error *err)
{
    struct tq_experiment *experiment = &tune->experiment;
    for (size_t i = 0; i < tune->varied.count; i++)
        if (tq_tuning_vary(&tune->tuning, tune->varied.items[i], err) < 0)
            return -1;
    tune->source = tq_experiment_open_source(experiment, &tune->trace, tune->trace.path, NULL, err);
    if (!tune->source)
        return -1;
    settle_method(tune);
    if ((tune->varied.count == 0 && tq_tuning_vary_usual(&tune->tuning, err) < 0) ||
        tq_tuning_prepare(&tune->tuning, err) < 0 || spare_site(experiment, err) < 0 ||
        tq_experiment_start(experiment, err) < 0)
        return -1;
    return tq_extra_output_open(experiment, tune->site_path, &tune->site, err);
}

static int write_text(const void *tuning, FILE *out, struct tq_error *err)
{
    return tq_tuning_write_text(tuning, out, err);
}

static int write_csv(const void *tuning, FILE *out, struct tq_error *err)
{
    return tq_tuning_write_csv(tuning, out, err);
}

static int write_site(const void *self, FILE *out, struct tq_error *err)
{
    const struct tq_tuning *tuning = self;
    if (!tuning->chosen)
        return tq_failure(err, "nothing meets the constraints, so there is no site to write");
    tq_tuning_write_site(tuning, out);
    return 0;
}

static json_t *to_json(const void *tuning)
{
    return tq_tuning_json(tuning);
}

static void fill_page(const void *tuning, struct tq_page *page)
{
    tq_tuning_fill_page(tuning, page);
}

static int carry_out(struct tune *tune, struct tq_error *err)
{
    static const struct tq_conclusion_file files[] = {
        { "settings.csv", write_csv, NULL },
        { SITE_FILE, write_site, NULL },
    };
    int status = prepare(tune, err);
    if (status == 0)
        status = tq_tuning_run(&tune->tuning, tune->experiment.lab, err);
    if (status != 0)
        return status;
    bool has_site = tune->tuning.chosen, prints_site = tune->site_path && !tune->site;
    struct tq_conclusion conclusion = { .self = &tune->tuning,
                                        .title = "Tuning a policy",
                                        .write_text = prints_site ? write_site : write_text,
                                        .to_json = to_json,
                                        .fill_page = fill_page,
                                        .files = files,
                                        .file_count = TQ_COUNT_OF(files) - !has_site };
    status = tq_experiment_publish(&tune->experiment, &conclusion, err);
    return status == 0 && has_site
               ? tq_extra_output_write(tune->site, write_site, &tune->tuning, err)
               : status;
}

int tq_tune_command(int argc, char **argv)
{
    struct tune tune = {
        .experiment.ensemble.drawing.draw = TQ_DRAW_SHAKE,
        .tuning = { .budget = DEFAULT_BUDGET,
                    .earlier_share = DEFAULT_EARLIER_SHARE,
                    .replicates = { SEARCH_REPLICATES, TEST_REPLICATES } },
    };
    struct tq_error err;
    int status =
        tq_experiment_parse(&tune.experiment, argc, argv, &tune_argp, &tune, &tune.trace, &err);
    if (status == 0)
        status = carry_out(&tune, &err);
    bool is_infeasible = status == 0 && !tune.tuning.chosen;
    tq_output_destroy(tune.site);
    int exit_status = tq_experiment_end(&tune.experiment, status, &err);
    tq_tuning_free(&tune.tuning);
    tq_source_destroy(tune.source);
    free(tune.varied.items);
    return is_infeasible ? TQ_EXIT_FAILURE : exit_status;
}
