/* Output files that appear whole or not at all. */
#ifndef TQ_CLI_OUTPUT_H
#define TQ_CLI_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

#include "core/base/error.h"

struct tq_output;

/* Starts a file that will replace `path`; "-" is standard output. A symbolic link stays, and what
 * it leads to is replaced. A device or a pipe is written to directly. Returns NULL and fills `err`
 * on failure. An interrupt removes what is unfinished. */
struct tq_output *tq_output_open(const char *path, struct tq_error *err);

/* Makes the file gzip. Call it before taking the stream. Returns 0 or -1. */
int tq_output_compress(struct tq_output *output, struct tq_error *err);

/* Never `stdout` itself, and it has no descriptor. It is closed by the commit. */
FILE *tq_output_stream(struct tq_output *output);

/* The unfinished file, for a library that opens files itself and closes them before the commit.
 * NULL for standard output, a device or a pipe. */
const char *tq_output_path(struct tq_output *output);

/* Flushes, reports any write that failed, and puts the file in place. Returns 0 or -1. */
int tq_output_commit(struct tq_output *output, struct tq_error *err);

/* Removes the file unless it was committed. Accepts NULL. */
void tq_output_destroy(struct tq_output *output);

/* All of the above, for bytes that are at hand. Returns 0 or -1. */
int tq_output_write_whole(const char *path, const void *bytes, size_t size, struct tq_error *err);

/* Makes the folder unless it is there. Returns 0 or -1. */
int tq_output_make_folder(const char *path, struct tq_error *err);

/* Whether two output paths lead to one file, which need not exist yet. "-" is standard output.
 * Outputs may share a device such as /dev/null, unless both are "-". */
bool tq_same_file(const char *a, const char *b);

/* Fails if `path` is one of the files in `inputs`, where "-" is standard input, and a folder or a
 * pattern stands for its files. */
int tq_output_spare_inputs(const char *path, const char *const *inputs, size_t input_count,
                           struct tq_error *err);

#endif
