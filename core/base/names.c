#include "core/base/names.h"

#include <stdlib.h>
#include <string.h>

size_t tq_names_find(const struct tq_names *names, const char *name)
{
    uint64_t hash = tq_hash_text(0, name);
    size_t probes = 0;
    for (size_t found; (found = tq_table_next(&names->by_hash, hash, &probes));)
        if (strcmp(names->texts.items[found - 1], name) == 0)
            return found - 1;
    return TQ_NO_NAME;
}

size_t tq_names_add(struct tq_names *names, const char *name)
{
    size_t number = tq_names_find(names, name);
    if (number != TQ_NO_NAME)
        return number;
    number = names->texts.count;
    char *copy = TQ_RESERVE(names->texts, number + 1) ? strdup(name) : NULL;
    if (!copy || !tq_table_add(&names->by_hash, tq_hash_text(0, name), number + 1)) {
        free(copy);
        return TQ_NO_NAME;
    }
    names->texts.items[names->texts.count++] = copy;
    return number;
}

void tq_names_free(struct tq_names *names)
{
    for (size_t i = 0; i < names->texts.count; i++)
        free(names->texts.items[i]);
    free(names->texts.items);
    tq_table_free(&names->by_hash);
}
