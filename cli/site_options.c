#include "cli/site_options.h"

#include <errno.h>
#include <stdlib.h>

#include "config/layers.h"

enum {
    OPTION_SET = 0x200
};

static const struct argp_option site_options[] = {
    { "config", 'c', "SITE.yaml", 0, "Read a site file; a later one overrides it key by key", 0 },
    { "preset", 'p', "NAME", 0, "Apply a preset after the files:", 0 },
    { "set", OPTION_SET, "KEY=VALUE", 0, "Set one key last, as in --set nodes.std.count=32", 0 },
    { 0 },
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct tq_site_options *options = state->input;
    switch (key) {
    case 'c':
        return TQ_PUSH(options->files, argument) ? 0 : ENOMEM;
    case 'p':
        return TQ_PUSH(options->presets, argument) ? 0 : ENOMEM;
    case OPTION_SET:
        return TQ_PUSH(options->settings, argument) ? 0 : ENOMEM;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* argp frees the result unless it is `text`. */
static char *add_presets_to_help(int key, const char *text, void *input)
{
    (void)input;
    if (key != 'p')
        return (char *)text;
    char *help = NULL;
    return asprintf(&help, "%s %s", text, tq_list_words(tq_preset_names).text) < 0 ? NULL : help;
}

const struct argp tq_site_argp = {
    .options = site_options,
    .parser = parse_option,
    .help_filter = add_presets_to_help,
};

struct tq_config_sources tq_site_options_layers(const struct tq_site_options *options)
{
    return (struct tq_config_sources){
        .files = options->files.items,
        .file_count = options->files.count,
        .presets = options->presets.items,
        .preset_count = options->presets.count,
        .settings = options->settings.items,
        .setting_count = options->settings.count,
    };
}

struct tq_config *tq_site_options_load(const struct tq_site_options *options, struct tq_error *err)
{
    struct tq_config_sources sources = tq_site_options_layers(options);
    return tq_config_load(&sources, err);
}

void tq_site_options_free(struct tq_site_options *options)
{
    free(options->files.items);
    free(options->presets.items);
    free(options->settings.items);
    *options = (struct tq_site_options){ 0 };
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
error_t tq_parse_site_alone(int key, char *argument, struct argp_state *state)
{
    if (key == ARGP_KEY_ARG)
        argp_error(state, "it takes no arguments; for a site file, write -c %s", argument);
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    state->child_inputs[0] = state->input;
    return 0;
}
