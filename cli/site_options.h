/* The options that name a site and a policy: -c, -p and --set. */
#ifndef TQ_CLI_SITE_OPTIONS_H
#define TQ_CLI_SITE_OPTIONS_H

#include <argp.h>

#include "config/config.h"
#include "core/base/array.h"

/* Start from zero. */
struct tq_site_options {
    TQ_ARRAY(const char *) files, presets, settings;
};

/* A child parser, whose input is a struct tq_site_options. */
extern const struct argp tq_site_argp;

struct tq_config_sources tq_site_options_layers(const struct tq_site_options *options);

/* Returns NULL and fills `err` on failure. */
struct tq_config *tq_site_options_load(const struct tq_site_options *options, struct tq_error *err);

void tq_site_options_free(struct tq_site_options *options);

/* The parser of a command that takes only tq_site_argp's options, as its first child. */
error_t tq_parse_site_alone(int key, char *argument, struct argp_state *state);

#endif
