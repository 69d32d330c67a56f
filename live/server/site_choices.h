/* The part of the operation `site` that tells what a job may choose. */
#ifndef TQ_LIVE_SERVER_SITE_CHOICES_H
#define TQ_LIVE_SERVER_SITE_CHOICES_H

#include "live/deployment.h"

/* Adds `templates`, `locations` and `image_stores` to a reply that has its `queues`, and marks the
 * queues and templates that the user may not use. False without memory. */
bool tq_put_site_choices(json_t *reply, const struct tq_deployment *deployment, const char *user);

#endif
