/* Typed values from the maps of a tree. Each function returns 0, or -1 with `err` naming the file
 * and line. A reader leaves its result as it is when the key is absent. */
#ifndef TQ_CONFIG_KEYS_H
#define TQ_CONFIG_KEYS_H

#include <stdint.h>

#include "config/tree.h"
#include "config/vocabulary.h"

/* The keys that one kind of map may have. */
struct tq_key_group {
    const char *place; /* "under policy" */
    tq_vocabulary *keys;
    /* Optional: other systems' names for keys, in pairs such as "cpus", "cores"; then NULL. */
    const char *const *foreign_names;
};

/* Demands a map, or a blank, which has no entries. `name` is its key. */
int tq_check_map(const struct tq_value *map, const char *name, struct tq_error *err);

/* Demands that all keys of a map belong to `group`. The error points to the nearest known key,
 * which may be in another of `all_groups`, a list that ends with NULL. */
int tq_check_keys(const struct tq_value *map, const struct tq_key_group *group,
                  const struct tq_key_group *const *all_groups, struct tq_error *err);

enum tq_number_kind {
    TQ_NUMBER_WHOLE,
    TQ_NUMBER_MILLI, /* read in thousandths */
    TQ_NUMBER_SIZE,  /* read in MiB */
};

struct tq_number_key {
    const char *name;
    enum tq_number_kind kind;
    int64_t least, most;
};

int tq_read_number(const struct tq_value *map, const struct tq_number_key *key, int64_t *number,
                   struct tq_error *err);

/* Gives a value of kind TQ_VALUE_TEXT. */
int tq_read_text(const struct tq_value *map, const char *key, const struct tq_value **text,
                 struct tq_error *err);

int tq_read_choice(const struct tq_value *map, const char *key, tq_vocabulary *choices,
                   size_t *index, struct tq_error *err);

struct tq_texts {
    const char **items;
    size_t count;
};

/* Called for each text of a list; returning -1, with `err` filled, ends the reading. */
typedef int tq_text_visitor(void *self, const struct tq_value *text, struct tq_error *err);

/* Reads a list of texts, or one text as a list of one. */
int tq_read_texts(const struct tq_value *map, const char *key, tq_text_visitor *visit, void *self,
                  struct tq_arena *arena, struct tq_texts *texts, struct tq_error *err);

#endif
