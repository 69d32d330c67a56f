/* A site and a policy under test. */
#ifndef TQ_EXPERIMENTS_ARM_H
#define TQ_EXPERIMENTS_ARM_H

#include "config/config.h"
#include "config/tree.h"

/* What an arm lays over the common layers. Any may be NULL or empty. */
struct tq_overlay {
    const char *word;            /* a preset, a site file, or KEY=VALUE */
    const char *const *settings; /* KEY=VALUE, after the common ones */
    size_t setting_count;
    const struct tq_value *const *trees; /* maps, last of all; they must outlast the arm */
    size_t tree_count;
};

struct tq_arm {
    char *name;
    struct tq_config *config;
    char *site_text;  /* as tq_config_write gives it */
    const char *file; /* the overlay's word, if that is a file; else NULL */
};

/* Where no layer gives nodes, the machine is a pool of `pool_cores`, unless that is 0. `overlay`
 * may be NULL. Returns NULL and fills `err` on failure. */
struct tq_arm *tq_arm_create(const char *name, const struct tq_config_sources *common,
                             const struct tq_overlay *overlay, int64_t pool_cores,
                             struct tq_error *err);

/* Accepts NULL. */
void tq_arm_destroy(struct tq_arm *arm);

#endif
