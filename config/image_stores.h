/* The site's stores of images: `images` under `server`. See docs/vnodes.md. */
#ifndef TQ_CONFIG_IMAGE_STORES_H
#define TQ_CONFIG_IMAGE_STORES_H

#include "config/config.h"

/* Reads the key of the `server` map, once the site has its nodes. Returns 0, or -1 with `err`
 * naming the file and line. */
int tq_image_stores_read(struct tq_config *config, const struct tq_value *map,
                         struct tq_error *err);

/* The folder of that node's location, or NULL if it has none. */
const char *tq_image_store_of(const struct tq_config *config, uint32_t node);

#endif
