/* The text of a script, as people save it. Errors give the line but not the file. */
#ifndef TQ_CONFIG_SCRIPT_SOURCE_H
#define TQ_CONFIG_SCRIPT_SOURCE_H

#include <stddef.h>

#include "core/base/error.h"

/* Each returns UTF-8 text that Lua can compile, which the caller frees; or NULL, with `err`
 * filled. */
char *tq_script_read_source(const char *path, struct tq_error *err);
char *tq_script_copy_source(const char *bytes, size_t size, struct tq_error *err);

/* Of the first line, with whatever ends it; 0 at the end of the text. */
size_t tq_script_line_length(const char *text);

#endif
