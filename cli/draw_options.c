#include "cli/draw_options.h"

#include <stdlib.h>
#include <string.h>

#include "config/vocabulary.h"
#include "workloads/generate_keys.h"

#define MAX_GROWTH 100

enum option_key {
    KEY_LOAD = 0x100,
    KEY_GROWTH,
    KEY_REPLICATE,
    KEY_DRAW,
    KEY_SHAKE,
    KEY_DRAW_SEED,
};

static const struct argp_option option_list[] = {
    { "load", KEY_LOAD, "F", 0,
      "Resample the trace, with more or fewer users, until its load on the busiest resource is F",
      0 },
    { "growth", KEY_GROWTH, "SHARE", 0, "Resample it with this much more work, such as 20%", 0 },
    { "replicate", KEY_REPLICATE, "K", 0,
      "Draw replicate K of an experiment, with its failures (default 1)", 0 },
    { "draw", KEY_DRAW, "METHOD", 0,
      "shake, users, weeks, none, or resample, which chooses between users and weeks (default: "
      "resample with --load or --growth, else shake)",
      0 },
    { "shake", KEY_SHAKE, "TIME", 0,
      "The furthest that shaking moves a job (default: 5m, or less for short jobs)", 0 },
    { "draw-seed", KEY_DRAW_SEED, "N", 0, "The --seed of that experiment (default 1)", 0 },
    { 0 },
};

enum tq_draw tq_parse_draw_option(const char *text, const struct argp_state *state)
{
    size_t draw = 0;
    if (!tq_find_word(tq_draw_name, text, &draw))
        argp_error(state, "--draw takes %s, not \"%s\"", tq_list_words(tq_draw_name).text, text);
    return (enum tq_draw)draw;
}

int64_t tq_parse_shake_option(const char *text, const struct argp_state *state)
{
    int64_t shake_ms = 0;
    if (!tq_parse_duration(text, strlen(text), &shake_ms) || shake_ms <= 0)
        argp_error(state, "--shake takes a length of time such as 90s or 15m, not \"%s\"", text);
    return shake_ms;
}

double tq_parse_load_option(const char *text, const struct argp_state *state)
{
    double load = 0;
    if (!tq_parse_load(text, &load))
        argp_error(state, "--load takes a number from 0.001 to 10, such as 0.8 or 80%%, not \"%s\"",
                   text);
    return load;
}

uint64_t tq_parse_seed_option(const char *option, const char *text, const struct argp_state *state)
{
    int64_t seed = 0;
    if (!tq_parse_integer(text, strlen(text), &seed) || seed < 0 || seed == INT64_MAX)
        argp_error(state, "%s takes a whole number from 0 up, not \"%s\"", option, text);
    return (uint64_t)seed;
}

double tq_parse_growth_option(const char *text, const struct argp_state *state)
{
    char *end;
    double growth = strtod(text, &end);
    bool is_percent = end > text && *end == '%';
    growth /= is_percent ? 100 : 1;
    if (end == text || end[is_percent] || !(growth > -1 && growth <= MAX_GROWTH))
        argp_error(state, "--growth takes a share such as 0.2, 20%% or -10%%, not \"%s\"", text);
    return growth;
}

static size_t parse_replicate(const char *text, const struct argp_state *state)
{
    int64_t ordinal = 0;
    if (!tq_parse_integer(text, strlen(text), &ordinal) || ordinal < 1 || ordinal > INT32_MAX)
        argp_error(state, "--replicate takes a whole number from 1 up, not \"%s\"", text);
    return (size_t)ordinal - 1;
}

static void settle_draw(struct tq_draw_options *options, const struct argp_state *state)
{
    struct tq_drawing *drawing = &options->drawing;
    if (!options->has_draw)
        drawing->draw =
            drawing->load != 0 || drawing->growth != 0 ? TQ_DRAW_RESAMPLE : TQ_DRAW_SHAKE;
    if (drawing->shake_ms && drawing->draw != TQ_DRAW_SHAKE)
        argp_error(state, "--shake is for --draw shake, which cannot change the load");
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the type */
static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct tq_draw_options *options = state->input;
    struct tq_drawing *drawing = &options->drawing;
    options->is_asked |= key >= KEY_LOAD && key <= KEY_DRAW_SEED;
    switch (key) {
    case ARGP_KEY_INIT:
        drawing->seed = TQ_DEFAULT_DRAW_SEED;
        return 0;
    case KEY_LOAD:
        drawing->load = tq_parse_load_option(text, state);
        return 0;
    case KEY_GROWTH:
        drawing->growth = tq_parse_growth_option(text, state);
        return 0;
    case KEY_REPLICATE:
        options->number = parse_replicate(text, state);
        return 0;
    case KEY_DRAW:
        drawing->draw = tq_parse_draw_option(text, state);
        options->has_draw = true;
        return 0;
    case KEY_SHAKE:
        drawing->shake_ms = tq_parse_shake_option(text, state);
        return 0;
    case KEY_DRAW_SEED:
        drawing->seed = tq_parse_seed_option("--draw-seed", text, state);
        return 0;
    case ARGP_KEY_END:
        settle_draw(options, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp tq_draw_argp = { .options = option_list, .parser = parse_option };
