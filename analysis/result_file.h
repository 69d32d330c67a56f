/* The observer that writes a result file: HDF5, as docs/results.md specifies it. */
#ifndef TQ_ANALYSIS_RESULT_FILE_H
#define TQ_ANALYSIS_RESULT_FILE_H

#include "analysis/digest.h"
#include "analysis/summary.h"

/* Raised only when a name changes its meaning or goes away. Additions leave it as it is. */
#define TQ_RESULT_FORMAT_VERSION 1

struct tq_result_input {
    const char *role; /* "trace" or "site" */
    const char *path;
    char sha256[TQ_DIGEST_TEXT_SIZE]; /* may be empty */
};

/* What was run. */
struct tq_result_origin {
    const struct tq_trace *trace;
    const struct tq_config *config;
    const struct tq_result_input *inputs;
    size_t input_count;
    char *const *command;
    size_t word_count;
};

struct tq_result_file;

/* Replaces the file at `path`, which errors call `name`, and writes the origin. Borrows `name` and
 * the trace for its life. Returns NULL and fills `err` on failure. */
struct tq_result_file *tq_result_file_create(const char *path, const char *name,
                                             const struct tq_result_origin *origin,
                                             struct tq_error *err);

/* Accepts NULL. A file that was not finished is of no use, and the caller removes it. */
void tq_result_file_destroy(struct tq_result_file *file);

struct tq_observer tq_result_file_observer(struct tq_result_file *file);

/* Adds the summary and closes the file. Returns 0, or -1 with `err` filled. */
int tq_result_file_finish(struct tq_result_file *file, const struct tq_summary *summary,
                          struct tq_error *err);

#endif
