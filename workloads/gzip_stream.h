/* Compresses what is written to a stream. */
#ifndef TQ_WORKLOADS_GZIP_STREAM_H
#define TQ_WORKLOADS_GZIP_STREAM_H

#include <stdio.h>

/* Returns a stream that writes gzip to `out`, or NULL without memory. Closing it ends the gzip
 * data and leaves `out` open; a failed write shows in ferror(out). */
FILE *tq_gzip_stream_open(FILE *out);

#endif
