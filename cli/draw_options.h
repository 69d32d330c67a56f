/* The options that draw a replicate from a trace. */
#ifndef TQ_CLI_DRAW_OPTIONS_H
#define TQ_CLI_DRAW_OPTIONS_H

#include <argp.h>

#include "workloads/replicate.h"

#define TQ_DEFAULT_DRAW_SEED 1

/* Start from zero. Holds nothing to free. */
struct tq_draw_options {
    bool is_asked; /* any of the options was given */
    bool has_draw;
    struct tq_drawing drawing;
    size_t number; /* from 0 */
};

/* A child parser, whose input is a struct tq_draw_options. */
extern const struct argp tq_draw_argp;

/* The values of --draw, --shake, --load, --growth and a seed. Each exits if `text` is not one. */
enum tq_draw tq_parse_draw_option(const char *text, const struct argp_state *state);
int64_t tq_parse_shake_option(const char *text, const struct argp_state *state);
double tq_parse_load_option(const char *text, const struct argp_state *state);
double tq_parse_growth_option(const char *text, const struct argp_state *state);
uint64_t tq_parse_seed_option(const char *option, const char *text, const struct argp_state *state);

#endif
