/* Writes one YAML document. The first failure is kept, and reported at the end. */
#ifndef TQ_CONFIG_YAML_WRITE_H
#define TQ_CONFIG_YAML_WRITE_H

#include <stdint.h>
#include <stdio.h>

#include "config/tree.h"

struct tq_yaml_writer;

/* Returns NULL without memory. */
struct tq_yaml_writer *tq_yaml_writer_create(FILE *out);

/* Ends the document and frees the writer. Returns 0, or -1 with `err` filled. */
int tq_yaml_writer_finish(struct tq_yaml_writer *writer, struct tq_error *err);

/* Within a map, keys and values alternate. */
void tq_yaml_begin_map(struct tq_yaml_writer *writer);
void tq_yaml_end_map(struct tq_yaml_writer *writer);
void tq_yaml_write_text(struct tq_yaml_writer *writer, const char *text);

/* All of it, so that it is read back the same, nulls too. From then on no line is folded. */
void tq_yaml_write_tree(struct tq_yaml_writer *writer, const struct tq_value *value);

/* Each writes a key and its value. */
void tq_yaml_put_map(struct tq_yaml_writer *writer, const char *key); /* only begins the map */
void tq_yaml_put_text(struct tq_yaml_writer *writer, const char *key, const char *text);
void tq_yaml_put_null(struct tq_yaml_writer *writer, const char *key);
void tq_yaml_put_list(struct tq_yaml_writer *writer, const char *key, const char *const *texts,
                      size_t count);
/* `format` is one of those in core/base/units.h. */
void tq_yaml_put_number(struct tq_yaml_writer *writer, const char *key, int64_t number,
                        size_t (*format)(char *text, int64_t number));

/* Copies the key from `map`, unless it is missing or empty, and leaves out what is unset in it. */
void tq_yaml_put_given(struct tq_yaml_writer *writer, const struct tq_value *map, const char *key);

#endif
