/* A file that an option of an experiment names, outside its folder. Each function returns 0, or -1
 * with `err` filled. */
#ifndef TQ_CLI_EXTRA_OUTPUT_H
#define TQ_CLI_EXTRA_OUTPUT_H

#include "cli/experiment.h"
#include "cli/output.h"

/* Call before the work, so that a bad path wastes none. Leaves `output` NULL if `path` is NULL, or
 * is standard output: the command then prints the file in place of its summary. */
int tq_extra_output_open(const struct tq_experiment *experiment, const char *path,
                         struct tq_output **output, struct tq_error *err);

/* Writes and commits `output`, unless it is NULL. */
int tq_extra_output_write(struct tq_output *output, tq_conclusion_writer *write, const void *self,
                          struct tq_error *err);

#endif
