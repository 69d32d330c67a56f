/* An output file of rows of text, which is what its name says it is. */
#ifndef TQ_CLI_TABLE_OUTPUT_H
#define TQ_CLI_TABLE_OUTPUT_H

#include "cli/output.h"

/* Whether `path` ends in `extension`, or in that and ".gz", in any case. */
bool tq_has_extension(const char *path, const char *extension);

/* As tq_output_open, but compresses if the name ends in ".gz", and refuses a name that promises
 * another format, such as ".xlsx". */
struct tq_output *tq_table_output_open(const char *path, struct tq_error *err);

#endif
