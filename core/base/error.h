/* An error that says where and why. Bad input is an error; a broken invariant is an assertion. */
#ifndef TQ_CORE_BASE_ERROR_H
#define TQ_CORE_BASE_ERROR_H

#define TQ_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

enum tq_error_kind {
    TQ_ERROR_INPUT,   /* the user or the caller can mend it */
    TQ_ERROR_FAILURE, /* no memory, a full disk, a failed check */
};

struct tq_error {
    enum tq_error_kind kind;
    char file[512];     /* empty when no file is involved */
    unsigned long line; /* counted from 1; 0 when unknown */
    char cause[512];    /* shown as: jobs.csv:42: limit "2x" is not a duration */
};

/* Fills all of `err`. `file` may be NULL. The arguments may not point into `err`. */
__attribute__((cold)) void tq_error_fill(struct tq_error *err, enum tq_error_kind kind,
                                         const char *file, unsigned long line, const char *format,
                                         ...) TQ_PRINTF(5, 6);

/* Each fills `err` and gives -1, so that a function can `return tq_bad_input(...)`. */
#define tq_bad_input_at(err, file, line, ...)                                                      \
    (tq_error_fill((err), TQ_ERROR_INPUT, (file), (line), __VA_ARGS__), -1)
#define tq_bad_input(err, ...) tq_bad_input_at((err), 0, 0, __VA_ARGS__)
#define tq_failure(err, ...) (tq_error_fill((err), TQ_ERROR_FAILURE, 0, 0, __VA_ARGS__), -1)
#define tq_out_of_memory(err) tq_failure((err), "out of memory")

#endif
