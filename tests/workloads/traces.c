#include "tests/workloads/traces.h"

#include "workloads/write.h"

struct tq_trace *read_text_with(const char *text, struct tq_read_options options)
{
    struct tq_error err;
    struct tq_trace *trace = tq_trace_read(test_text_file("trace", text), &options, &err);
    if (!trace)
        printf("\nline %lu: %s\n", err.line, err.cause);
    REQUIRE(trace);
    return trace;
}

struct tq_trace *read_text(const char *text)
{
    return read_text_with(text, (struct tq_read_options){ 0 });
}

bool path_is_refused(const char *path, unsigned long line, const char *cause_part)
{
    struct tq_error err = { .cause = "it was accepted" };
    struct tq_trace *trace = tq_trace_read(path, &(struct tq_read_options){ 0 }, &err);
    bool is_as_expected = !trace && err.kind == TQ_ERROR_INPUT && strcmp(err.file, path) == 0 &&
                          err.line == line && strstr(err.cause, cause_part);
    if (!is_as_expected)
        printf("\nline %lu: %s\n", err.line, err.cause);
    tq_trace_destroy(trace);
    return is_as_expected;
}

bool is_refused(const char *text, unsigned long line, const char *cause_part)
{
    return path_is_refused(test_text_file("trace", text), line, cause_part);
}

char *written_by(int (*write)(const struct tq_trace *, FILE *, struct tq_error *),
                 const struct tq_trace *trace)
{
    char *text = NULL;
    size_t size;
    struct tq_error err;
    FILE *out = open_memstream(&text, &size);
    REQUIRE(out);
    CU_ASSERT_EQUAL(write(trace, out, &err), 0);
    CU_ASSERT_EQUAL(fclose(out), 0);
    return text;
}

bool writes_as(const struct tq_trace *trace, const char *csv)
{
    char *written = written_by(tq_trace_write_csv, trace);
    bool is_same = strcmp(written, csv) == 0;
    if (!is_same)
        printf("\n%s", written);
    free(written);
    return is_same;
}

bool reads_as(const char *text, const char *csv)
{
    struct tq_trace *trace = read_text(text);
    bool is_same = writes_as(trace, csv);
    tq_trace_destroy(trace);
    return is_same;
}

size_t rows_noted(const struct tq_trace *trace, bool dropped, const char *cause_part)
{
    for (size_t at = 0; at < trace->notes.count; at++) {
        const struct tq_trace_note *note = &trace->notes.items[at];
        if (note->dropped == dropped && strstr(note->cause, cause_part))
            return note->rows;
    }
    return 0;
}
