/* The site's stores of images (docs/vnodes.md), as this machine shows them to this user. */
#ifndef TQ_LIVE_WEB_IMAGES_H
#define TQ_LIVE_WEB_IMAGES_H

#include <jansson.h>
#include <stdbool.h>

/* A new map from each key of the site's `image_stores` to the names that a task may give, in
 * order. A store that cannot be read here has none. */
json_t *tq_list_images(json_t *stores);

/* Adds a sentence to `warnings` for the first image of the job's that is in none of the stores, if
 * they can all be read here. That is no cause to refuse it: an image is sought as its task starts.
 */
void tq_warn_of_missing_image(const json_t *job, json_t *stores, json_t *warnings);

/* Whether any of the job's tasks names one. */
bool tq_names_an_image(const json_t *job);

#endif
