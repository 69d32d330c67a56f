#include "sim/lacked.h"

#include <string.h>

#include "workloads/transform.h"

int tq_ignore_lacked_columns(struct tq_trace *trace, const struct tq_config *config,
                             struct tq_error *err)
{
    struct tq_lacks lacks = {
        .templates = config->rules.template_count == 0,
        .locations = config->site.class_count == 0 || !config->site.classes->location,
        .licences = config->rules.licence_count == 0,
    };
    return strcmp(trace->format, "csv") == 0 ? tq_trace_ignore_what_is_lacked(trace, lacks, err)
                                             : 0;
}
