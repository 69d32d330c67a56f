/* The command line of `twinq bench`. */
#ifndef TQ_CLI_BENCH_OPTIONS_H
#define TQ_CLI_BENCH_OPTIONS_H

#include <jansson.h>

#include "cli/inputs.h"
#include "experiments/bench.h"

struct tq_bench_request {
    struct tq_bench bench;
    TQ_ARRAY(const char *) names; /* of cases and groups */
    struct tq_site_options site;
    struct tq_trace_options trace;
    bool lists, json;
    const char *folder, *against;
    int64_t runs, tolerance_milli, counted; /* -1 where not given */
    int64_t waiting;

    TQ_ARRAY(char *) arguments; /* as typed */

    /* What the options name, once it is loaded: */
    struct tq_inputs inputs;
    json_t *baseline;
};

/* Also leaves in `bench` the cases that were asked for. Returns 0, or -1 with `err` filled; argp
 * exits on bad usage. */
int tq_bench_request_parse(struct tq_bench_request *request, int argc, char **argv,
                           struct tq_error *err);

#endif
