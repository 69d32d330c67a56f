/* What the sections of users, accounts, queues and QOS levels share, and the keys that refer to
 * them. They are read as in config/keys.h. */
#ifndef TQ_CONFIG_CREDENTIAL_KEYS_H
#define TQ_CONFIG_CREDENTIAL_KEYS_H

#include "config/section.h"

#define TQ_AUDIENCE_KEYS "users", "accounts", "queues", "qos"

/* By enum tq_credential: "user", "account", ... and "users", "accounts", ... */
tq_vocabulary tq_credential_key, tq_credential_list_key;

/* "user" or "QOS", for a message. */
const char *tq_credential_noun(enum tq_credential credential);

/* Adds the keys of a map that are not unset. `most_text` is `most` in words, as "1,000 pools". */
int tq_list_names(const struct tq_value *map, size_t most, const char *most_text,
                  struct tq_names *names, struct tq_error *err);

/* Fills `store->listed` before any section is read, since sections name each other. */
int tq_list_credentials(struct tq_config_store *store, struct tq_error *err);

/* Reads one entry of a section into `item`, which comes zeroed. */
typedef int tq_entry_reader(struct tq_config *config, const struct tq_entry *entry, void *item,
                            struct tq_error *err);

struct tq_listing {
    enum tq_credential credential;
    const struct tq_key_group *keys;
    size_t item_size;
    tq_entry_reader *read;
};

/* Gives the array of a section's items and their count, or NULL with `err` filled. */
void *tq_read_listing(struct tq_config *config, const struct tq_value *map,
                      const struct tq_listing *listing, size_t *count, struct tq_error *err);

/* The entry of the section's item with that index. It scans, so it is for errors. */
const struct tq_entry *tq_listed_entry(const struct tq_value *map, size_t index);

/* Demands that `name` is among `known`, and points to the nearest if it is not. */
int tq_find_known(const struct tq_names *known, const char *noun, const char *name,
                  const struct tq_value *where, size_t *index, struct tq_error *err);

/* Reads `name`, which joins `taken` and must be new there. `things` says what has such names. */
int tq_read_unique_name(const struct tq_value *map, const char *things, struct tq_names *taken,
                        const char **name, struct tq_error *err);

/* A queue or a QOS must be listed, unless the site lists none. */
int tq_read_credential(const struct tq_config_store *store, const struct tq_value *map,
                       enum tq_credential credential, const char **name, struct tq_error *err);

/* Gives the key under which a map has the list: "users", or else "user". */
int tq_find_credential_list(const struct tq_value *map, enum tq_credential credential,
                            const char **key, struct tq_error *err);

int tq_read_name_list(struct tq_config_store *store, const struct tq_value *map,
                      enum tq_credential credential, struct tq_name_list *list,
                      struct tq_error *err);

int tq_read_audience(struct tq_config_store *store, const struct tq_value *map,
                     struct tq_audience *audience, struct tq_error *err);

/* Reads `shares`, `target` and `usage`. */
int tq_read_share(const struct tq_value *map, struct tq_share *share, struct tq_error *err);

#endif
