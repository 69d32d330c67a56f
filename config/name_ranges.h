/* Lists of names with ranges, as in "login,n[01-16,20],r[1-2]n[1-4]-ib". A number is as wide as the
 * start of its range, and the last bracket of a name counts fastest. */
#ifndef TQ_CONFIG_NAME_RANGES_H
#define TQ_CONFIG_NAME_RANGES_H

#include "config/tree.h"

/* `name` has a NUL and is shorter than TQ_NODE_NAME_SIZE. Returning -1 ends the expansion. */
typedef int tq_name_visitor(void *self, const char *name, size_t length, struct tq_error *err);

/* Visits the names in the text `pattern`. Returns 0, or -1 with `err` filled. */
int tq_expand_names(const struct tq_value *pattern, tq_name_visitor *visit, void *self,
                    struct tq_error *err);

#endif
