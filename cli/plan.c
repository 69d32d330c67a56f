/* twinq plan: the cheapest mix of nodes that meets some targets. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/experiment.h"
#include "experiments/capacity_output.h"

#define DEFAULT_REPLICATES 20
#define DEFAULT_CHANCE 0.9
#define DEFAULT_BUDGET 400
#define MOST_GROWTH 10

enum {
    OPTION_VARY = 0x300,
    OPTION_TARGET,
    OPTION_GROWTH,
    OPTION_GROWTH_RATE,
    OPTION_CHANCE,
    OPTION_BUDGET,
    OPTION_EXHAUSTIVE,
};

struct planning {
    struct tq_experiment experiment;
    struct tq_trace_options trace;
    struct tq_capacity_question question;
    struct tq_source *source;
    struct tq_capacity *capacity;
};

/* "0.2" or "20%", which ends at a comma or with the text; `*rest` is left there. NAN for anything
 * else. A bare number above 1 could be a factor or a percentage, and is refused too. */
static double read_share(const char *text, const char **rest)
{
    char *end;
    double share = strtod(text, &end);
    bool is_number = end > text;
    end += strspn(end, " ");
    bool is_percent = *end == '%';
    *rest = end + is_percent + strspn(end + is_percent, " ");
    if (!is_number || (**rest && **rest != ',') || share < 0 || (!is_percent && share > 1))
        return NAN;
    return fabs(is_percent ? share / 100 : share);
}

static double parse_share(const char *option, const char *text, double most,
                          const struct argp_state *state)
{
    const char *rest;
    double share = read_share(text, &rest);
    if (*rest || !(share >= 0.001 && share <= most))
        argp_error(state, "%s takes a share from 0.1%% to %g%%, not \"%s\"", option, 100 * most,
                   text);
    return share;
}

/* Keeps them rising, and each once. */
static void add_growth(struct tq_capacity_question *question, double growth,
                       const struct argp_state *state)
{
    size_t at = 0;
    while (at < question->growth_count && question->growths[at] < growth)
        at++;
    if (at < question->growth_count && question->growths[at] == growth)
        return;
    if (question->growth_count == TQ_MOST_GROWTHS)
        argp_error(state, "--growth takes at most %d values", TQ_MOST_GROWTHS);
    memmove(question->growths + at + 1, question->growths + at,
            (question->growth_count++ - at) * sizeof growth);
    question->growths[at] = growth;
}

static void parse_growths(struct tq_capacity_question *question, const char *text,
                          const struct argp_state *state)
{
    const char *rest = text;
    do {
        double growth = read_share(rest, &rest);
        if (!(growth <= MOST_GROWTH))
            argp_error(state, "--growth takes shares from 0 to %d%%, as in 0,20%%,40%%, not \"%s\"",
                       100 * MOST_GROWTH, text);
        add_growth(question, growth, state);
    } while (*rest++);
}

static void parse_target(struct tq_capacity_question *question, const char *text,
                         const struct argp_state *state)
{
    struct tq_error err;
    if (question->target_count == TQ_MOST_TARGETS)
        argp_error(state, "--target may be given at most %d times", TQ_MOST_TARGETS);
    else if (tq_goal_parse(text, &question->targets[question->target_count++], &err) < 0)
        exit(tq_report_error(&err));
}

static size_t parse_budget(const char *text, const struct argp_state *state)
{
    int64_t budget = 0;
    if (!tq_parse_integer(text, strlen(text), &budget) || budget < 1 ||
        budget > TQ_MOST_MIXES_TRIED)
        argp_error(state, "--budget takes a whole number from 1 to %s, not \"%s\"",
                   tq_show_count(TQ_MOST_MIXES_TRIED).text, text);
    return (size_t)budget;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct tq_capacity_question *question = state->input;
    struct tq_error err;
    switch (key) {
    case OPTION_VARY:
        if (tq_mix_space_add(&question->space, argument, &err) < 0)
            exit(tq_report_error(&err));
        return 0;
    case OPTION_TARGET:
        parse_target(question, argument, state);
        return 0;
    case OPTION_GROWTH:
        parse_growths(question, argument, state);
        return 0;
    case OPTION_GROWTH_RATE:
        question->yearly_growth = parse_share("--growth-rate", argument, MOST_GROWTH, state);
        return 0;
    case OPTION_CHANCE:
        question->chance = parse_share("--chance", argument, 1, state);
        return 0;
    case OPTION_BUDGET:
        question->budget = parse_budget(argument, state);
        return 0;
    case OPTION_EXHAUSTIVE:
        question->is_exhaustive = true;
        return 0;
    case ARGP_KEY_END:
        if (!question->space.knob_count)
            argp_error(state, "say what may change, as in --vary nodes.gpu.count=4..32");
        if (!question->target_count)
            argp_error(state, "say what must hold, as in --target 'wait.p95<4h'");
        if (!question->growth_count)
            add_growth(question, 0, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp plan_argp = {
    .options =
        (const struct argp_option[]){
            { "vary", OPTION_VARY, "KEY=RANGE", 0,
              "nodes.CLASS.count or nodes.CLASS.max, over 4..32, 4..32:4 or 4,8,16; may be "
              "repeated",
              0 },
            { "target", OPTION_TARGET, "GOAL", 0,
              "What must hold, such as 'wait.p95[queue=gpu]<4h'; may be repeated", 0 },
            { "growth", OPTION_GROWTH, "LIST", 0,
              "Plan for so much more work, such as 0,20%,40% (default 0)", 0 },
            { "growth-rate", OPTION_GROWTH_RATE, "SHARE", 0,
              "The growth in a year, to give the month in which today's cluster runs out", 0 },
            { "chance", OPTION_CHANCE, "SHARE", 0,
              "The targets must hold in this share of the replicates (default 90%)", 0 },
            { "budget", OPTION_BUDGET, "N", 0,
              "Search at most so many mixes at each growth (default 400)", 0 },
            { "exhaustive", OPTION_EXHAUSTIVE, NULL, 0, "Try every mix on every replicate", 0 },
            { 0 },
        },
    .parser = parse_option,
    .doc =
        "Find the cheapest mix of nodes that meets the targets.\v"
        "Today's cluster is the site as it is given. By default there are 20 replicates, with "
        "users or weeks resampled. The exit status is 1 if, at some growth, nothing in range will "
        "do.",
};

static int write_text(const void *capacity, FILE *out, struct tq_error *err)
{
    return tq_capacity_write_text(capacity, out, err);
}

static int write_csv(const void *capacity, FILE *out, struct tq_error *err)
{
    return tq_capacity_write_csv(capacity, out, err);
}

static int write_overlay(const void *capacity, FILE *out, struct tq_error *err)
{
    return tq_capacity_write_overlay(capacity, out, err);
}

static json_t *to_json(const void *capacity)
{
    return tq_capacity_to_json(capacity);
}

static void fill_page(const void *capacity, struct tq_page *page)
{
    tq_capacity_fill_page(capacity, page);
}

static int publish(struct planning *planning, struct tq_error *err)
{
    static const struct tq_conclusion_file files[] = {
        { .name = "mixes.csv", .write = write_csv },
        { .name = "nodes.yaml", .write = write_overlay },
    };
    char title[256];
    snprintf(title, sizeof title, "Capacity plan for %s",
             tq_show_name(planning->source->name).text);
    const struct tq_conclusion conclusion = { .self = planning->capacity,
                                              .title = title,
                                              .write_text = write_text,
                                              .to_json = to_json,
                                              .fill_page = fill_page,
                                              .files = files,
                                              .file_count = TQ_COUNT_OF(files) };
    return tq_experiment_publish(&planning->experiment, &conclusion, err);
}

static int plan(struct planning *planning, struct tq_error *err)
{
    struct tq_experiment *experiment = &planning->experiment;
    struct tq_capacity_question *question = &planning->question;
    question->ensemble = experiment->ensemble;
    question->replicate_count = experiment->replicates;
    question->confidence = experiment->confidence;
    planning->source =
        tq_experiment_open_source(experiment, &planning->trace, planning->trace.path, NULL, err);
    if (!planning->source)
        return -1;
    struct tq_config_sources layers = tq_experiment_layers(experiment);
    planning->capacity = tq_capacity_create(question, planning->source, &layers, err);
    if (!planning->capacity || tq_experiment_start(experiment, err) < 0)
        return -1;
    int status = tq_capacity_run(planning->capacity, experiment->lab, err);
    return status == 0 ? publish(planning, err) : status;
}

int tq_plan_command(int argc, char **argv)
{
    struct planning planning = {
        .experiment = { .replicates = DEFAULT_REPLICATES,
                        .ensemble.drawing.draw = TQ_DRAW_RESAMPLE },
        .question = { .chance = DEFAULT_CHANCE, .budget = DEFAULT_BUDGET },
    };
    struct tq_error err;
    int status = tq_experiment_parse(&planning.experiment, argc, argv, &plan_argp,
                                     &planning.question, &planning.trace, &err);
    if (status == 0)
        status = plan(&planning, &err);
    bool is_missed = status == 0 && !tq_capacity_is_met(planning.capacity);
    tq_capacity_destroy(planning.capacity);
    tq_source_destroy(planning.source);
    tq_mix_space_free(&planning.question.space);
    int exit_status = tq_experiment_end(&planning.experiment, status, &err);
    return is_missed ? TQ_EXIT_FAILURE : exit_status;
}
