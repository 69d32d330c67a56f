/* The site's stores of images (docs/vnodes.md), as this machine shows them to this user. */
#ifndef TQ_LIVE_WEB_IMAGES_H
#define TQ_LIVE_WEB_IMAGES_H

#include <jansson.h>

/* A new map from each key of the site's `image_stores` to the names that a task may give, in
 * order. A store that cannot be read here has none. */
json_t *tq_list_images(json_t *stores);

#endif
