/* Names, each stored once and numbered from 0 in the order of arrival. A zeroed set is empty. */
#ifndef TQ_CORE_BASE_NAMES_H
#define TQ_CORE_BASE_NAMES_H

#include "core/base/array.h"
#include "core/base/table.h"

#define TQ_NO_NAME SIZE_MAX

struct tq_names {
    TQ_ARRAY(char *) texts; /* copies, which never move */
    struct tq_table by_hash;
};

/* The name's number, or TQ_NO_NAME. */
size_t tq_names_find(const struct tq_names *names, const char *name);

/* The name's number, which is new if the name is. TQ_NO_NAME without memory. */
size_t tq_names_add(struct tq_names *names, const char *name);

void tq_names_free(struct tq_names *names);

#endif
