/* Output files that appear whole or not at all. */
#ifndef TQ_CLI_OUTPUT_H
#define TQ_CLI_OUTPUT_H

#include <stdio.h>

#include "core/base/error.h"

struct tq_output;

/* Starts a file that will replace `path`; "-" is standard output. Returns NULL and fills `err` on
 * failure. An interrupt removes what is unfinished. */
struct tq_output *tq_output_open(const char *path, struct tq_error *err);

FILE *tq_output_stream(struct tq_output *output);

/* Flushes, reports any write that failed, and puts the file in place. Returns 0 or -1. */
int tq_output_commit(struct tq_output *output, struct tq_error *err);

/* Removes the file unless it was committed. Accepts NULL. */
void tq_output_destroy(struct tq_output *output);

#endif
