/* The generator's settings as text, for the options of `twinq generate` and the keys of a recipe.
 */
#ifndef TQ_WORKLOADS_GENERATE_KEYS_H
#define TQ_WORKLOADS_GENERATE_KEYS_H

#include "workloads/generate.h"

/* "jobs", "duration" and so on; NULL after the last. */
const char *tq_generate_key_name(size_t index);

struct tq_generate_keys {
    struct tq_generate_options options;
    const char *dashes;   /* what a key's name starts with in a message: "--" or "" */
    const char *site_key; /* one that was given and that only TQ_MODEL_SITE has; or NULL */
};

/* With the defaults. */
struct tq_generate_keys tq_generate_keys_start(const char *dashes);

/* Each returns 0, or -1 with `err` filled. */

/* May take `text` apart, and may keep it. */
int tq_generate_keys_set(struct tq_generate_keys *keys, const char *key, char *text,
                         struct tq_error *err);

/* After the last key: checks them against each other, and settles the length. */
int tq_generate_keys_finish(struct tq_generate_keys *keys, struct tq_error *err);

/* "0.8" or "80%", from 0.001 to 10. */
bool tq_parse_load(const char *text, double *load);

#endif
