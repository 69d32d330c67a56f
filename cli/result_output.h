/* The file that `twinq run -o` writes, from opening it to putting it in place. */
#ifndef TQ_CLI_RESULT_OUTPUT_H
#define TQ_CLI_RESULT_OUTPUT_H

#include "analysis/result_file.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/run_options.h"
#include "experiments/provenance.h"

/* Start from zero. Each function returns 0, or -1 with `err` filled. */
struct tq_result_output {
    struct tq_output *output;
    struct tq_output *staging; /* HDF5 must seek, so what is bound for a pipe is built here first */
    struct tq_result_file *file;
};

int tq_result_output_open(struct tq_result_output *result, const struct tq_run_options *options,
                          struct tq_error *err);

/* Creates `file`, for the replay to observe. */
int tq_result_output_start(struct tq_result_output *result, const struct tq_run_options *options,
                           const struct tq_inputs *inputs, const struct tq_provenance *provenance,
                           struct tq_error *err);

/* Leaves `output` ready for its commit. */
int tq_result_output_finish(struct tq_result_output *result, const struct tq_summary *summary,
                            struct tq_error *err);

void tq_result_output_free(struct tq_result_output *result);

#endif
