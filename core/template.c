#include "core/template.h"

#include <string.h>

const struct tq_template *tq_template_find(const struct tq_rules *rules, const char *name)
{
    for (size_t i = 0; i < rules->template_count; i++) {
        const struct tq_template *template = &rules->templates[i];
        if (name ? strcmp(template->name, name) == 0 : template->is_default)
            return template;
    }
    return NULL;
}

struct tq_bounded_names tq_bounded_names(enum tq_bounded quantity)
{
    static const struct tq_bounded_names names[TQ_BOUNDED_COUNT] = {
        [TQ_BOUNDED_LIMIT_MS] = { "limit", "min_time", "max_time" },
        [TQ_BOUNDED_MILLICORES] = { "cores", "min_cores", "max_cores" },
        [TQ_BOUNDED_NODES] = { "nodes", "min_nodes", "max_nodes" },
        [TQ_BOUNDED_MEMORY_MIB] = { "memory", "min_memory", "max_memory" },
        [TQ_BOUNDED_MILLIGPUS] = { "gpus", "min_gpus", "max_gpus" },
        [TQ_BOUNDED_RETRIES] = { "retries", "min_retries", "max_retries" },
        [TQ_BOUNDED_PRIORITY] = { "priority", "min_priority", "max_priority" },
    };
    return names[quantity];
}

bool tq_list_allows(const struct tq_name_list *list, const char *name)
{
    for (size_t i = 0; name && i < list->count; i++)
        if (strcmp(list->names[i], name) == 0)
            return true;
    return list->count == 0;
}
