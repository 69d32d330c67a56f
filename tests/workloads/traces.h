/* What the tests of reading, transforming and writing have in common. */
#ifndef TQ_TESTS_WORKLOADS_TRACES_H
#define TQ_TESTS_WORKLOADS_TRACES_H

#include <stdio.h>

#include "tests/support/test.h"
#include "workloads/read.h"

/* Reads `text` as a file, and abandons the test if that fails. */
struct tq_trace *read_text_with(const char *text, struct tq_read_options options);
struct tq_trace *read_text(const char *text);

/* These print what they got instead, if they return false. */
bool path_is_refused(const char *path, unsigned long line, const char *cause_part);
bool is_refused(const char *text, unsigned long line, const char *cause_part);
bool writes_as(const struct tq_trace *trace, const char *csv);
bool reads_as(const char *text, const char *csv);

/* The caller frees the text. */
char *written_by(int (*write)(const struct tq_trace *, FILE *, struct tq_error *),
                 const struct tq_trace *trace);

/* The rows of the note whose cause contains `cause_part`, or 0. */
size_t rows_noted(const struct tq_trace *trace, bool dropped, const char *cause_part);

#endif
