/* YAML into a tree. Anchors and `<<` are resolved, and a key given twice is an error. */
#ifndef TQ_CONFIG_YAML_READ_H
#define TQ_CONFIG_YAML_READ_H

#include <stdio.h>

#include "config/tree.h"

/* Each returns NULL and fills `err` on failure. An empty document is a blank. */

const struct tq_value *tq_yaml_read_file(struct tq_arena *arena, const char *path,
                                         struct tq_error *err);

/* `origin` stands for the file in errors, and must last as long as the tree. The stream is closed.
 */
const struct tq_value *tq_yaml_read_stream(struct tq_arena *arena, const char *origin, FILE *stream,
                                           struct tq_error *err);
const struct tq_value *tq_yaml_read_text(struct tq_arena *arena, const char *origin,
                                         const char *text, struct tq_error *err);

/* Whether YAML reads this text as null when it is not quoted. */
bool tq_yaml_is_null(const char *text);

#endif
