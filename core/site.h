/* A cluster's nodes, as plain facts. Nodes are numbered from 0, class after class. */
#ifndef TQ_CORE_SITE_H
#define TQ_CORE_SITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"
#include "core/resources.h"

#define TQ_MAX_NODES 1000000
#define TQ_MAX_GPUS_PER_NODE 64
#define TQ_MAX_LOCATIONS 64

struct tq_node_class {
    const char *name;
    uint32_t count; /* may be 0 */
    /* Of each node: some cores, and whole GPUs. Where no node of the site has memory, memory is not
     * scheduled and requests for it are ignored; likewise disk. */
    struct tq_resources capacity;
    const char *gpu_model;       /* NULL if not given */
    const char *const *features; /* besides `name` and `gpu_model`, which are features too */
    size_t feature_count;
    int64_t millicost_per_hour; /* of one node */
    bool is_kept;               /* only for jobs that cannot run without it */
    int64_t weight;             /* the `weight` placement takes the lowest first */
    int64_t millispeed;         /* divides run times, in the simulator; 0 is as 1000 */
    const char *location;       /* NULL for all classes or for none; a job never spans two */
    /* The last so many of `count` are off until a job needs them. This needs a policy with rules,
     * as more than one location does. */
    uint32_t elastic_count;
    int64_t idle_timeout_ms;
    /* The core does not read these: */
    int64_t boot_ms, billing_step_ms;
    int64_t idle_milliwatts, busy_milliwatts;
};

/* A node takes work while it is healthy and on. */
enum tq_health {
    TQ_HEALTHY,
    TQ_DRAINED,
    TQ_DOWN,
};

enum tq_power {
    TQ_POWER_ON,
    TQ_POWER_OFF,
    TQ_POWER_BOOTING,
};

struct tq_site {
    const struct tq_node_class *classes;
    size_t class_count;
};

/* Returns 0 if the site has nodes and keeps to the above, or -1 with `err` filled. */
int tq_site_check(const struct tq_site *site, struct tq_error *err);

struct tq_locations {
    const char *names[TQ_MAX_LOCATIONS]; /* in the order of the classes */
    size_t count;
};

/* False if there are too many, or some class lacks one. */
bool tq_site_locations(const struct tq_site *site, struct tq_locations *locations);

/* `locations->count` if there is none of that name. */
size_t tq_location_number(const struct tq_locations *locations, const char *name);

/* The part of a class from its node `first` on, counted from 0 within it, and before `end`. */
struct tq_node_class tq_class_piece(const struct tq_node_class *whole, uint32_t first,
                                    uint32_t end);

size_t tq_site_node_count(const struct tq_site *site);

/* The sum over all nodes. */
struct tq_resources tq_site_capacity(const struct tq_site *site);

#endif
