/* Clocks, folders, and the kernel's small files. */
#ifndef TQ_LIVE_SYSTEM_H
#define TQ_LIVE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define TQ_MIB (INT64_C(1) << 20)

int64_t tq_read_clock_ms(clockid_t clock);

/* Limits and orders go by this clock, which nobody can set. */
int64_t tq_steady_ms(void);

/* As much of the file as fits, with a NUL. False, with errno set, if it cannot be read. */
bool tq_read_small_file(const char *path, char *text, size_t size);

/* To a file that exists. False with errno set. */
bool tq_write_small_file(const char *path, const char *text);

/* False with errno set. */
bool tq_write_fully(int fd, const void *bytes, size_t size);

typedef void tq_number_visitor(void *self, uint64_t number);

/* For each name in the folder that is `prefix` and a number. A missing folder has none. */
void tq_visit_numbered_names(const char *folder, const char *prefix, tq_number_visitor *visit,
                             void *self);

/* The number after `key` at the start of a line, or -1. */
int64_t tq_number_after(const char *text, const char *key);

#endif
