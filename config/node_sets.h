/* The nodes of a queue, a reservation or a rule: its `features` and `nodes`. Each function that
 * gives an int returns 0, or -1 with `err` filled. */
#ifndef TQ_CONFIG_NODE_SETS_H
#define TQ_CONFIG_NODE_SETS_H

#include "config/section.h"

/* Start from zero, and free `items`. */
struct tq_node_ranges {
    struct tq_node_range *items;
    size_t count, room;
};

/* Demands that the set has nodes, or that a move may give it some. `noun` and `name`, which may be
 * NULL, say whose it is. */
int tq_read_node_set(struct tq_config *config, const struct tq_value *map, const char *noun,
                     const char *name, struct tq_node_set *set, struct tq_error *err);

/* Demands that the site gives nodes if the map has the key. A pool that comes later has no names or
 * features. */
int tq_check_site_has_nodes(const struct tq_config *config, const struct tq_value *map,
                            const char *key, struct tq_error *err);

/* Whether the way they are written shows that `set` has every node of `other`. */
bool tq_node_set_covers(const struct tq_node_set *set, const struct tq_node_set *other);

/* In a site without nodes, that is the one node of the pool that comes later. */
struct tq_node_range tq_all_nodes(const struct tq_config *config);

/* Adds the set's nodes to `ranges`, in order. */
int tq_list_node_set(struct tq_config *config, const struct tq_node_set *set,
                     const struct tq_value *where, struct tq_node_ranges *ranges,
                     struct tq_error *err);

/* Adds a range, which joins the last if they touch. False without memory. */
bool tq_node_ranges_add(struct tq_node_ranges *ranges, struct tq_node_range range);

/* Puts them in order, and joins those that touch. */
void tq_node_ranges_sort(struct tq_node_ranges *ranges);

/* Gives `set` a copy of the ranges, in order. */
int tq_keep_node_ranges(struct tq_config *config, struct tq_node_ranges *ranges,
                        struct tq_node_set *set, struct tq_error *err);

/* Demands that so many steps are within the limit that keeps loading quick. */
int tq_check_node_steps(int64_t steps, const struct tq_value *where, struct tq_error *err);

/* Counts the site file's own steps against that limit. */
int tq_take_node_steps(struct tq_config *config, size_t steps, const struct tq_value *where,
                       struct tq_error *err);

#endif
