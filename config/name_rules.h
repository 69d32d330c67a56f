/* What a name may hold, so that it reads back from a feature expression and from a list of nodes
 * such as std1*32+std2*8. */
#ifndef TQ_CONFIG_NAME_RULES_H
#define TQ_CONFIG_NAME_RULES_H

#include "config/tree.h"

/* A class's name leaves room for this many after it. */
#define TQ_MAX_NODE_DIGITS 7

enum tq_name_kind {
    TQ_NAME_OF_CLASS,
    TQ_NAME_OF_NODE,
    TQ_NAME_OF_FEATURE,
    TQ_NAME_OF_GPU_MODEL,
    TQ_NAME_OF_LOCATION,
    TQ_NAME_IN_RULES, /* of a user, account, queue, QOS, limit, reservation, pool or licence */
};

/* `name` is valid UTF-8. Returns 0, or -1 with `err` pointing to `where`. */
int tq_check_name(enum tq_name_kind kind, const char *name, const struct tq_value *where,
                  struct tq_error *err);

#endif
