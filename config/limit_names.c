/* Names for the limits that have none: "per user in queue batch". */
#include <stdarg.h>

#include "config/credential_keys.h"
#include "config/limits.h"

#define NAMES_SHOWN 2

/* There is room for eight lists of the longest names. */
struct description {
    char text[2 * TQ_CREDENTIAL_COUNT * (NAMES_SHOWN + 1) * TQ_NODE_NAME_SIZE];
    size_t length;
};

static void add(struct description *description, const char *format, ...) TQ_PRINTF(2, 3);

static void add(struct description *description, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    description->length +=
        (size_t)vsnprintf(description->text + description->length,
                          sizeof description->text - description->length, format, arguments);
    va_end(arguments);
}

/* " in queues a, b and 3 more" */
static void add_list(struct description *description, const char *link,
                     enum tq_credential credential, const struct tq_name_list *list)
{
    add(description, " %s %s%s %s", link, tq_credential_noun(credential),
        list->count > 1 && credential != TQ_QOS ? "s" : "", list->names[0]);
    if (list->count == NAMES_SHOWN)
        add(description, " and %s", list->names[1]);
    else if (list->count > NAMES_SHOWN)
        add(description, ", %s and %zu more", list->names[1], list->count - NAMES_SHOWN);
}

static void describe(const struct tq_limit *limit, struct description *description)
{
    static const char *const links[] = {
        [TQ_USER] = "of", [TQ_ACCOUNT] = "in", [TQ_QUEUE] = "in", [TQ_QOS] = "with"
    };
    description->length = 0;
    for (enum tq_credential c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        if (limit->per & 1U << c)
            add(description, "%s %s", description->length ? " and" : "per", tq_credential_noun(c));
    if (!limit->per)
        add(description, "all jobs");
    for (enum tq_credential c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        if (limit->only.of[c].count)
            add_list(description, limit->per & 1U << c ? "for" : links[c], c, &limit->only.of[c]);
    const char *link = "except";
    for (enum tq_credential c = 0; c < TQ_CREDENTIAL_COUNT; c++) {
        if (limit->except.of[c].count) {
            add_list(description, link, c, &limit->except.of[c]);
            link = "or";
        }
    }
}

/* `repeats` says, by a name's number, how many limits were numbered after it. False without
 * memory. */
static bool name_limit(struct tq_limit *limit, struct tq_names *taken, size_t *repeats)
{
    struct description description;
    describe(limit, &description);
    size_t first = tq_names_find(taken, description.text);
    size_t length = description.length;
    while (tq_names_find(taken, description.text) != TQ_NO_NAME) {
        description.length = length;
        add(&description, " (%zu)", ++repeats[first] + 1);
    }
    size_t number = tq_names_add(taken, description.text);
    if (number != TQ_NO_NAME)
        limit->name = taken->texts.items[number];
    return limit->name;
}

int tq_finish_limits(struct tq_config *config, struct tq_error *err)
{
    struct tq_config_store *store = config->store;
    size_t *repeats = tq_arena_alloc(&store->arena, store->limits.count * sizeof *repeats);
    if (!repeats)
        return tq_out_of_memory(err);
    for (size_t i = 0; i < store->limits.count; i++) {
        struct tq_limit *limit = &store->limits.items[i];
        if (!limit->name && !name_limit(limit, &store->limit_names, repeats))
            return tq_out_of_memory(err);
    }
    config->rules.limits = store->limits.items;
    config->rules.limit_count = store->limits.count;
    return 0;
}
