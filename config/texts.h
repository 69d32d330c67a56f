/* Texts that end in a NUL, and lists of them that end in NULL. */
#ifndef TQ_CONFIG_TEXTS_H
#define TQ_CONFIG_TEXTS_H

#include <stdbool.h>
#include <string.h>

static inline bool tq_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Accepts NULL. */
static inline size_t tq_count_texts(const char *const *texts)
{
    size_t count = 0;
    while (texts && texts[count])
        count++;
    return count;
}

/* `list` has commas between its names, as Slurm writes them. Accepts NULL. */
static inline bool tq_list_has(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = list; at; at = strchr(at, ','), at += at != NULL)
        if (strncmp(at, name, length) == 0 && (!at[length] || at[length] == ','))
            return true;
    return false;
}

#endif
