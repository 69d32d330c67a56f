#include "cli/inputs.h"

#include <string.h>

/* A table may use these names for something else, as accounting logs do. */
static int ignore_lacked_columns(const struct tq_inputs *inputs, struct tq_error *err)
{
    const struct tq_config *config = inputs->config;
    struct tq_lacks lacks = {
        .templates = config->rules.template_count == 0,
        .locations = config->site.class_count == 0 || !config->site.classes->location,
        .licences = config->rules.licence_count == 0,
    };
    return strcmp(inputs->trace->format, "csv") == 0
               ? tq_trace_ignore_what_is_lacked(inputs->trace, lacks, err)
               : 0;
}

int tq_inputs_load(const struct tq_site_options *site, const struct tq_trace_options *trace,
                   struct tq_inputs *inputs, struct tq_error *err)
{
    *inputs = (struct tq_inputs){ .config = tq_site_options_load(site, err) };
    if (!inputs->config)
        return -1;
    bool has_nodes = inputs->config->site.class_count > 0;
    if (has_nodes && trace->cores > 0)
        return tq_bad_input(err, "--cores and the site's `nodes` both give the machine; drop one");
    struct tq_trace_options options = *trace;
    options.transform.has_epoch = inputs->config->epoch_ms != TQ_NO_TIME;
    options.transform.epoch_ms = inputs->config->epoch_ms;
    inputs->trace = tq_trace_options_load(&options, err);
    if (!inputs->trace || ignore_lacked_columns(inputs, err) < 0)
        return -1;
    int64_t cores = inputs->trace->header_cores;
    return !has_nodes && cores > 0 ? tq_config_use_pool(inputs->config, cores, err) : 0;
}

void tq_inputs_free(struct tq_inputs *inputs)
{
    tq_trace_destroy(inputs->trace);
    tq_config_destroy(inputs->config);
}
