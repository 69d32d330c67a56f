/* The fuzzers' targets, and what they share. Each target has the type that libFuzzer calls, and
 * aborts at a fault. Its input is up to twelve parts, with a line of "%%" between each two. */
#ifndef TQ_TESTS_FUZZ_FUZZ_H
#define TQ_TESTS_FUZZ_FUZZ_H

#include <stdint.h>
#include <stdio.h>

#include "config/config.h"
#include "workloads/trace.h"

typedef int fuzz_target(const uint8_t *bytes, size_t size);

fuzz_target fuzz_trace, fuzz_site, fuzz_job, fuzz_socket, fuzz_web, fuzz_pbs, fuzz_foreign;

#define FUZZ_MAX_PARTS 12

struct fuzz_part {
    char *text; /* followed by a NUL; NULL if the input has fewer parts */
    size_t size;
};

/* Gives the parts to `use`. Meanwhile our code finds no file outside the scratch folder, and can
 * neither start a process nor connect to anything. Returns 0. */
int fuzz_confined(const uint8_t *bytes, size_t size, void (*use)(const struct fuzz_part *parts));

/* The scratch folder, which is removed at exit. */
const char *fuzz_folder(void);

/* Writes a file there, and returns its path, which lasts. A missing part removes the file. */
const char *fuzz_file(const char *name, struct fuzz_part part);

/* Takes whatever is written to it. */
FILE *fuzz_sink(void);

/* Aborts unless `holds`, and prints the error. */
void fuzz_require(bool holds, const struct tq_error *err);

/* A site with a little of everything. Destroy it. */
struct tq_config *fuzz_usual_site(void);

/* Plays the first few hundred steps, on a pool if the site has no nodes. It may change both. */
void fuzz_replay(struct tq_trace *trace, struct tq_config *config);

/* Defines what the linker calls in place of a function that fuzz.mk lists, which is then
 * real_NAME. */
#define FUZZ_WRAP(type, name, ...)                                                                 \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                        \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                        \
    type wrap_##name(__VA_ARGS__)

#endif
