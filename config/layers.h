/* Site files, presets and single settings, laid over one another as one tree. */
#ifndef TQ_CONFIG_LAYERS_H
#define TQ_CONFIG_LAYERS_H

#include "config/config.h"
#include "config/tree.h"
#include "config/vocabulary.h"

tq_vocabulary tq_preset_names;

/* Each returns a map, or NULL with `err` filled. */

/* A site file, or a table of nodes. */
const struct tq_value *tq_read_site_layer(struct tq_arena *arena, const char *path,
                                          struct tq_error *err);

const struct tq_value *tq_merge_layers(const struct tq_config_sources *sources,
                                       struct tq_arena *arena, struct tq_error *err);

/* Whether easy++, maui or slurm gave this single value. */
bool tq_is_from_preset(const struct tq_value *value);

#endif
