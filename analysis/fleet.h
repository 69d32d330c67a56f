/* What became of the nodes in a replay: how long they were up and down, what they cost, and what
 * they drew. docs/nodes.md has the rules. It needs 32 bytes a node. */
#ifndef TQ_ANALYSIS_FLEET_H
#define TQ_ANALYSIS_FLEET_H

#include "sim/sim.h"

/* Of a set of nodes. Times are summed over them. */
struct tq_node_figures {
    size_t boots, failures;
    double up_ms;               /* on, and not down */
    double down_ms, drained_ms; /* of nodes that are not off */
    double billed_ms;
    double cost, kilowatt_hours; /* NAN where no class gives a cost, or watts */
};

struct tq_fleet;

/* Whether any class has a cost, and watts. */
bool tq_site_has_costs(const struct tq_site *site);
bool tq_site_has_watts(const struct tq_site *site);

/* Borrows `site`. Nothing before `from_ms` counts. NULL without memory. */
struct tq_fleet *tq_fleet_create(const struct tq_site *site, int64_t from_ms);

/* Accepts NULL. */
void tq_fleet_destroy(struct tq_fleet *fleet);

/* In the order of time. False without memory. */
bool tq_fleet_change(struct tq_fleet *fleet, const struct tq_node_change *change);

/* The attempt held its cores for so long. */
void tq_fleet_hold(struct tq_fleet *fleet, const struct tq_attempt *attempt, int64_t held_ms);

/* The replay's span reaches at least to that time, up to which all changes have been given. */
void tq_fleet_reach(struct tq_fleet *fleet, int64_t time_ms);

/* Call once, after the whole replay. Past its end, only an elastic node goes on to cost and draw,
 * until it is released. */
void tq_fleet_finish(struct tq_fleet *fleet, int64_t end_ms);

const struct tq_node_figures *tq_fleet_total(const struct tq_fleet *fleet);
const struct tq_node_figures *tq_fleet_class(const struct tq_fleet *fleet, size_t node_class);

/* The amount that was up, times how long. */
double tq_fleet_capacity_ms(const struct tq_fleet *fleet, enum tq_resource resource);

#endif
