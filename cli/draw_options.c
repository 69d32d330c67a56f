#include "cli/draw_options.h"

#include <string.h>

#include "config/vocabulary.h"
#include "workloads/generate_keys.h"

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
