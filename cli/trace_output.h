/* Saves a trace in the format that a file's name asks for. */
#ifndef TQ_CLI_TRACE_OUTPUT_H
#define TQ_CLI_TRACE_OUTPUT_H

#include "workloads/trace.h"

struct tq_trace_output;

/* `path` may be "-". `format` is "csv", "swf", "yaml", or NULL to go by the extension, and CSV
 * failing that. A name that ends in .gz is compressed. Returns NULL and fills `err` on failure. */
struct tq_trace_output *tq_trace_output_open(const char *path, const char *format,
                                             struct tq_error *err);

/* Writes and commits the file, and says on standard error what the format cannot hold. */
int tq_trace_output_save(struct tq_trace_output *output, const struct tq_trace *trace,
                         struct tq_error *err);

/* Leaves no file unless it was saved. Accepts NULL. */
void tq_trace_output_destroy(struct tq_trace_output *output);

#endif
