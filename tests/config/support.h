/* Loads site files from text. */
#ifndef TQ_TESTS_CONFIG_SUPPORT_H
#define TQ_TESTS_CONFIG_SUPPORT_H

#include "config/config.h"
#include "core/base/array.h"
#include "tests/support/test.h"

/* Each list may be left out, and ends at its first NULL. The files are 1.yaml, 2.yaml, ... */
struct layers {
    const char *files[4], *presets[4], *settings[4];
};

/* Returns NULL and fills `err` on failure. */
struct tq_config *try_load(struct layers layers, struct tq_error *err);

/* These leave the test if the site is refused. */
struct tq_config *load_layers(struct layers layers);
struct tq_config *load(const char *yaml);

/* Demands bad input, with a file that ends in `file`, this line, and `cause` in its cause. */
void assert_layers_refused(struct layers layers, const char *file, unsigned long line,
                           const char *cause);
void assert_refused(const char *yaml, unsigned long line, const char *cause);

/* What tq_config_write gives. The caller frees it. */
char *written(const struct tq_config *config);
struct tq_config *write_and_load(const struct tq_config *config);

/* Demands that the set's ranges are these, written as "0-2 5-6 ". */
void assert_ranges(const struct tq_node_set *set, const char *ranges);

/* `first`, then `middle` so many times, then `last`. The caller frees it. */
char *repeat(const char *first, const char *middle, size_t times, const char *last);

/* The names of all nodes, each followed by a space. The caller frees it. */
char *all_node_names(const struct tq_config *config);

#endif
