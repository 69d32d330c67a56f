/* The command line of an experiment. */
#include <errno.h>
#include <stdlib.h>

#include "cli/draw_options.h"
#include "cli/experiment.h"
#include "cli/table_output.h"

#define MOST_WORKERS 4096
#define DEFAULT_CONFIDENCE 0.95

enum {
    OPTION_REPLICATES = 0x800,
    OPTION_SEED,
    OPTION_DRAW,
    OPTION_SHAKE,
    OPTION_LOAD,
    OPTION_GROWTH,
    OPTION_WARMUP,
    OPTION_FEEDBACK,
    OPTION_CONFIDENCE,
    OPTION_JSON,
    OPTION_SHARD,
};

static const struct argp_option common_options[] = {
    { NULL, 0, NULL, 0, "Replicates:", 1 },
    { "replicates", OPTION_REPLICATES, "N", 0, "Replay so many workloads like the trace", 0 },
    { "seed", OPTION_SEED, "S", 0, "Draw them, and their failures, from this seed (default 1)", 0 },
    { "draw", OPTION_DRAW, "HOW", 0,
      "shake submit times; resample users, or else weeks; users; weeks; or none", 0 },
    { "shake", OPTION_SHAKE, "DURATION", 0, "Shake a submit time by at most this", 0 },
    { "load", OPTION_LOAD, "F", 0,
      "Resample the trace to this offered load, such as 0.9; compare and sweep take a list", 0 },
    { "warmup", OPTION_WARMUP, "DURATION", 0,
      "Simulate, but do not score, the jobs submitted in the first DURATION", 0 },
    { "feedback", OPTION_FEEDBACK, NULL, 0, "A user submits again only after earlier jobs end", 0 },
    { "confidence", OPTION_CONFIDENCE, "SHARE", 0, "Of the intervals (default 95%)", 0 },
    { NULL, 0, NULL, 0, "Running and results:", 2 },
    { "output", 'o', "DIR", 0,
      "Write a report and the data in DIR, and resume from there after an interruption", 0 },
    { "json", OPTION_JSON, NULL, 0, "Print the answer as JSON", 0 },
    { "workers", 'j', "N", 0, "Run so many replays at once (default: one for each core)", 0 },
    { "shard", OPTION_SHARD, "I/N", 0,
      "Do one of N parts of the work, in a DIR that all share (default: as mpirun, srun or a job "
      "array says)",
      0 },
    { 0 },
};

struct parse {
    struct tq_experiment *experiment;
    void *own_input;
    struct tq_trace_options *trace;
    bool *is_left_out; /* for each word: of the command that is recorded */
};

/* The option that has just been parsed cannot change the results. Words keep their places, since
 * they are parsed in order. */
static void leave_out(const struct argp_state *state, const char *argument)
{
    const struct parse *parse = state->input;
    parse->is_left_out[state->next - 1] = true;
    if (argument == state->argv[state->next - 1])
        parse->is_left_out[state->next - 2] = true;
}

static size_t parse_count(const char *option, const char *text, int64_t most,
                          const struct argp_state *state)
{
    int64_t count = 0;
    if (!tq_parse_integer(text, strlen(text), &count) || count < 1 || count > most)
        argp_error(state, "%s takes a whole number from 1 to %s, not \"%s\"", option,
                   tq_show_count((size_t)most).text, text);
    return (size_t)count;
}

static double parse_confidence(const char *text, const struct argp_state *state)
{
    char *end;
    double confidence = strtod(text, &end);
    bool is_percent = strcmp(end, "%") == 0;
    if (is_percent || confidence > 1)
        confidence /= 100;
    if ((*end && !is_percent) || !(confidence >= 0.5 && confidence <= 0.99999))
        argp_error(state, "--confidence takes a share from 50%% to 99.999%%, not \"%s\"", text);
    return confidence;
}

static const char *parse_folder(const char *path, const struct argp_state *state)
{
    static const char *const misleading[] = { ".csv", ".json", ".h5", ".html", ".yaml", ".txt" };
    bool is_file = !*path || strcmp(path, "-") == 0;
    for (size_t i = 0; i < TQ_COUNT_OF(misleading); i++)
        is_file |= tq_has_extension(path, misleading[i]);
    if (is_file)
        argp_error(state, "-o names a folder for several files, not \"%s\"", path);
    return path;
}

static void add_load(struct tq_experiment *experiment, const char *text,
                     const struct argp_state *state)
{
    double load = tq_parse_load_option(text, state);
    for (size_t i = 0; i < experiment->load_count; i++)
        if (experiment->loads[i] == load)
            argp_error(state, "--load has %s twice", text);
    if (experiment->load_count == TQ_MOST_TYPED_LOADS)
        argp_error(state, "--load takes at most %d values", TQ_MOST_TYPED_LOADS);
    else
        experiment->loads[experiment->load_count++] = load;
}

static error_t parse_loads(struct tq_experiment *experiment, const char *text,
                           const struct argp_state *state)
{
    char *copy = strdup(text);
    if (!copy)
        return ENOMEM;
    experiment->load_count = 0;
    for (char *rest = copy; rest;)
        add_load(experiment, strsep(&rest, experiment->takes_loads ? "," : ""), state);
    experiment->ensemble.drawing.load = experiment->loads[0];
    free(copy);
    return 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_growth(int key, char *argument, struct argp_state *state)
{
    struct tq_ensemble_options *ensemble = state->input;
    if (key != OPTION_GROWTH)
        return ARGP_ERR_UNKNOWN;
    ensemble->drawing.growth = tq_parse_growth_option(argument, state);
    ensemble->tells_growth = true;
    return 0;
}

const struct argp tq_growth_argp = {
    .options =
        (const struct argp_option[]){
            { "growth", OPTION_GROWTH, "SHARE", 0,
              "Resample each trace with this much more work, such as 20%", 0 },
            { 0 },
        },
    .parser = parse_growth,
};

static error_t parse_replicate_option(int key, const char *argument, struct argp_state *state)
{
    struct tq_experiment *experiment = ((struct parse *)state->input)->experiment;
    struct tq_ensemble_options *ensemble = &experiment->ensemble;
    switch (key) {
    case OPTION_REPLICATES:
        experiment->replicates = parse_count("--replicates", argument, TQ_MOST_REPLICATES, state);
        experiment->typed.replicates = true;
        return 0;
    case OPTION_SEED:
        ensemble->drawing.seed = tq_parse_seed_option("--seed", argument, state);
        experiment->typed.seed = true;
        return 0;
    case OPTION_DRAW:
        ensemble->drawing.draw = tq_parse_draw_option(argument, state);
        experiment->typed.draw = true;
        return 0;
    case OPTION_SHAKE:
        ensemble->drawing.shake_ms = tq_parse_shake_option(argument, state);
        return 0;
    case OPTION_LOAD:
        return parse_loads(experiment, argument, state);
    case OPTION_WARMUP:
        ensemble->warmup_ms = tq_parse_warmup(argument, state);
        experiment->typed.warmup = true;
        return 0;
    case OPTION_FEEDBACK:
        ensemble->has_feedback = true;
        return 0;
    case OPTION_CONFIDENCE:
        experiment->confidence = parse_confidence(argument, state);
        experiment->typed.confidence = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void check_together(const struct tq_experiment *experiment, const struct argp_state *state)
{
    const struct tq_drawing *drawing = &experiment->ensemble.drawing;
    if (experiment->lab_options.shard.count > 1 && !experiment->folder)
        argp_error(state, "--shard needs -o DIR, a folder that all the shards share");
    if (experiment->typed.draw && drawing->draw <= TQ_DRAW_SHAKE &&
        (drawing->load != 0 || drawing->growth != 0))
        argp_error(state, "%s resamples the trace, so it cannot go with --draw %s",
                   drawing->load != 0 ? "--load" : "--growth", tq_draw_name(drawing->draw));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct parse *parse = state->input;
    struct tq_experiment *experiment = parse->experiment;
    struct tq_error err;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = parse->own_input;
        state->child_inputs[1] = &experiment->figures;
        state->child_inputs[2] = &experiment->site;
        if (parse->trace)
            state->child_inputs[3] = parse->trace;
        return 0;
    case ARGP_KEY_ARG:
        if (!parse->trace || parse->trace->path)
            return ARGP_ERR_UNKNOWN;
        parse->trace->path = argument;
        return 0;
    case ARGP_KEY_END:
        check_together(experiment, state);
        return 0;
    case 'o':
        experiment->folder = parse_folder(argument, state);
        break;
    case OPTION_JSON:
        experiment->json = true;
        break;
    case 'j':
        experiment->lab_options.workers = parse_count("-j", argument, MOST_WORKERS, state);
        break;
    case OPTION_SHARD:
        if (tq_shard_parse(argument, &experiment->lab_options.shard, &err) < 0)
            argp_error(state, "%s", err.cause);
        break;
    default:
        return parse_replicate_option(key, argument, state);
    }
    leave_out(state, argument);
    return 0;
}

static bool record_word(struct tq_provenance *provenance, const char *word)
{
    return TQ_RESERVE(provenance->command, provenance->command.count + 1) &&
           (provenance->command.items[provenance->command.count++] = strdup(word));
}

/* argv[0] is two words, such as "twinq plan". False without memory. */
static bool record_command(const struct parse *parse, int argc, char **argv)
{
    struct tq_provenance *provenance = &parse->experiment->provenance;
    bool has_memory =
        record_word(provenance, "twinq") && record_word(provenance, strrchr(argv[0], ' ') + 1);
    for (int i = 1; has_memory && i < argc; i++)
        has_memory = parse->is_left_out[i] || record_word(provenance, argv[i]);
    return has_memory && record_word(provenance, "-o") && record_word(provenance, "results");
}

static bool parse_words(struct parse *parse, int argc, char **argv, const struct argp *own)
{
    struct argp own_options = *own, trace_options = tq_trace_argp;
    own_options.doc = own_options.args_doc = trace_options.args_doc = NULL;
    const struct argp_child children[] = {
        { &own_options, 0, NULL, 0 },
        { &tq_figure_argp, 0, NULL, 2 },
        { &tq_site_argp, 0, "The site and the policy:", 3 },
        { parse->trace ? &trace_options : NULL, 0, "The trace:", 4 },
        { 0 },
    };
    const struct argp whole = { .options = common_options,
                                .parser = parse_option,
                                .args_doc = own->args_doc ? own->args_doc : "TRACE",
                                .doc = own->doc,
                                .children = children };
    return argp_parse(&whole, argc, argv, ARGP_IN_ORDER, NULL, parse) == 0;
}

int tq_experiment_parse(struct tq_experiment *experiment, int argc, char **argv,
                        const struct argp *own, void *own_input, struct tq_trace_options *trace,
                        struct tq_error *err)
{
    experiment->confidence = DEFAULT_CONFIDENCE;
    experiment->ensemble.drawing.seed = TQ_DEFAULT_DRAW_SEED;
    struct parse parse = { experiment, own_input, trace, calloc((size_t)argc, sizeof(bool)) };
    bool is_parsed = parse.is_left_out && parse_words(&parse, argc, argv, own) &&
                     record_command(&parse, argc, argv);
    free(parse.is_left_out);
    if (!is_parsed)
        return tq_out_of_memory(err);
    for (size_t i = 0; i < experiment->site.files.count; i++)
        if (tq_provenance_add_file(&experiment->provenance, "site", experiment->site.files.items[i],
                                   err) < 0)
            return -1;
    return 0;
}
