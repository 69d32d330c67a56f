#include "cli/inputs.h"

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
    if (!inputs->trace)
        return -1;
    int64_t cores = inputs->trace->header_cores;
    return !has_nodes && cores > 0 ? tq_config_use_pool(inputs->config, cores, err) : 0;
}

void tq_inputs_free(struct tq_inputs *inputs)
{
    tq_trace_destroy(inputs->trace);
    tq_config_destroy(inputs->config);
}
