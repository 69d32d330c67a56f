#include "analysis/fleet.h"

#include <math.h>
#include <stdlib.h>

#define MILLIWATTS_PER_KILOWATT 1e6

struct node {
    int64_t since_ms, booted_ms;
    uint32_t node_class;
    enum tq_health health;
    enum tq_power power;
    bool is_elastic;
};

struct class_account {
    struct tq_node_figures figures;
    double powered_ms, held_millicore_ms;
};

struct tq_fleet {
    const struct tq_site *site;
    int64_t from_ms, to_ms;
    struct node *nodes;
    size_t node_count;
    struct class_account *classes;
    TQ_ARRAY(struct tq_node_change) pending; /* it is not yet known if they lie within the span */
    struct tq_node_figures total;
};

bool tq_site_has_costs(const struct tq_site *site)
{
    for (size_t i = 0; i < site->class_count; i++)
        if (site->classes[i].millicost_per_hour > 0)
            return true;
    return false;
}

bool tq_site_has_watts(const struct tq_site *site)
{
    for (size_t i = 0; i < site->class_count; i++)
        if (site->classes[i].idle_milliwatts > 0 || site->classes[i].busy_milliwatts > 0)
            return true;
    return false;
}

static void list_nodes(struct tq_fleet *fleet)
{
    struct node *node = fleet->nodes;
    for (uint32_t c = 0; c < fleet->site->class_count; c++) {
        const struct tq_node_class *node_class = &fleet->site->classes[c];
        for (uint32_t n = 0; n < node_class->count; n++) {
            bool is_elastic = n >= node_class->count - node_class->elastic_count;
            *node++ = (struct node){ .node_class = c,
                                     .power = is_elastic ? TQ_POWER_OFF : TQ_POWER_ON,
                                     .is_elastic = is_elastic };
        }
    }
}

struct tq_fleet *tq_fleet_create(const struct tq_site *site, int64_t from_ms)
{
    struct tq_fleet *fleet = malloc(sizeof *fleet);
    if (!fleet)
        return NULL;
    size_t node_count = tq_site_node_count(site);
    *fleet = (struct tq_fleet){
        .site = site,
        .from_ms = from_ms,
        .to_ms = from_ms,
        .nodes = calloc(node_count + 1, sizeof *fleet->nodes),
        .node_count = node_count,
        .classes = calloc(site->class_count + 1, sizeof *fleet->classes),
    };
    if (!fleet->nodes || !fleet->classes) {
        tq_fleet_destroy(fleet);
        return NULL;
    }
    list_nodes(fleet);
    return fleet;
}

void tq_fleet_destroy(struct tq_fleet *fleet)
{
    if (!fleet)
        return;
    free(fleet->nodes);
    free(fleet->classes);
    free(fleet->pending.items);
    free(fleet);
}

static double length_ms(const struct tq_fleet *fleet, int64_t from_ms, int64_t to_ms)
{
    return (double)tq_max(0, to_ms - tq_max(from_ms, fleet->from_ms));
}

/* Accounts for the state that the node has been in. */
static void advance(struct tq_fleet *fleet, struct node *node, int64_t time_ms)
{
    struct class_account *account = &fleet->classes[node->node_class];
    double whole_ms = length_ms(fleet, node->since_ms, time_ms);
    double within_ms = length_ms(fleet, node->since_ms, tq_min(time_ms, fleet->to_ms));
    node->since_ms = time_ms;
    if (node->power == TQ_POWER_OFF)
        return;
    if (node->health == TQ_DOWN) {
        account->figures.down_ms += within_ms;
        return;
    }
    account->powered_ms += node->is_elastic ? whole_ms : within_ms;
    account->figures.up_ms += node->power == TQ_POWER_ON ? within_ms : 0;
    account->figures.drained_ms += node->health == TQ_DRAINED ? within_ms : 0;
}

static void bill(struct tq_fleet *fleet, const struct node *node, int64_t released_ms)
{
    int64_t step_ms = tq_max(fleet->site->classes[node->node_class].billing_step_ms, 1);
    int64_t billed_ms = tq_divide_up(released_ms - node->booted_ms, step_ms) * step_ms;
    fleet->classes[node->node_class].figures.billed_ms +=
        length_ms(fleet, node->booted_ms, node->booted_ms + billed_ms);
}

static void apply(struct tq_fleet *fleet, const struct tq_node_change *change)
{
    struct node *node = &fleet->nodes[change->node];
    struct tq_node_figures *figures = &fleet->classes[node->node_class].figures;
    bool was_off = node->power == TQ_POWER_OFF, is_off = change->power == TQ_POWER_OFF;
    bool counts = change->time_ms >= fleet->from_ms;
    advance(fleet, node, change->time_ms);
    if (was_off && !is_off) {
        node->booted_ms = change->time_ms;
        figures->boots += counts;
    }
    if (is_off && !was_off)
        bill(fleet, node, change->time_ms);
    if (change->health == TQ_DOWN && node->health != TQ_DOWN && !was_off)
        figures->failures += counts && change->time_ms <= fleet->to_ms;
    node->health = change->health;
    node->power = change->power;
}

bool tq_fleet_change(struct tq_fleet *fleet, const struct tq_node_change *change)
{
    return TQ_PUSH(fleet->pending, *change);
}

void tq_fleet_hold(struct tq_fleet *fleet, const struct tq_attempt *attempt, int64_t held_ms)
{
    for (size_t i = 0; i < attempt->run_count; i++) {
        const struct tq_run *run = &attempt->runs[i];
        fleet->classes[fleet->nodes[run->node].node_class].held_millicore_ms +=
            (double)run->held.of[TQ_MILLICORES] * (double)held_ms;
    }
}

void tq_fleet_reach(struct tq_fleet *fleet, int64_t time_ms)
{
    fleet->to_ms = tq_max(fleet->to_ms, time_ms);
    for (size_t i = 0; i < fleet->pending.count; i++)
        apply(fleet, &fleet->pending.items[i]);
    fleet->pending.count = 0;
}

static void close_node(struct tq_fleet *fleet, struct node *node)
{
    advance(fleet, node, tq_max(node->since_ms, fleet->to_ms));
    if (!node->is_elastic)
        fleet->classes[node->node_class].figures.billed_ms +=
            length_ms(fleet, fleet->from_ms, fleet->to_ms);
    else if (node->power != TQ_POWER_OFF)
        bill(fleet, node, node->since_ms);
}

static double cost_of(const struct class_account *account, const struct tq_node_class *node_class)
{
    return account->figures.billed_ms * (double)node_class->millicost_per_hour /
           (TQ_MILLI * TQ_HOUR_MS);
}

static double kilowatt_hours_of(const struct class_account *account,
                                const struct tq_node_class *node_class)
{
    double busy_ms = account->held_millicore_ms / (double)node_class->capacity.of[TQ_MILLICORES];
    int64_t rise = tq_max(0, node_class->busy_milliwatts - node_class->idle_milliwatts);
    return (account->powered_ms * (double)node_class->idle_milliwatts + busy_ms * (double)rise) /
           (MILLIWATTS_PER_KILOWATT * TQ_HOUR_MS);
}

static void add_figures(struct tq_node_figures *total, const struct tq_node_figures *part)
{
    total->boots += part->boots;
    total->failures += part->failures;
    total->up_ms += part->up_ms;
    total->down_ms += part->down_ms;
    total->drained_ms += part->drained_ms;
    total->billed_ms += part->billed_ms;
    total->cost += part->cost;
    total->kilowatt_hours += part->kilowatt_hours;
}

void tq_fleet_finish(struct tq_fleet *fleet, int64_t end_ms)
{
    const struct tq_site *site = fleet->site;
    tq_fleet_reach(fleet, end_ms);
    for (size_t n = 0; n < fleet->node_count; n++)
        close_node(fleet, &fleet->nodes[n]);
    bool has_costs = tq_site_has_costs(site), has_watts = tq_site_has_watts(site);
    for (size_t c = 0; c < site->class_count; c++) {
        struct class_account *account = &fleet->classes[c];
        account->figures.cost = has_costs ? cost_of(account, &site->classes[c]) : NAN;
        account->figures.kilowatt_hours =
            has_watts ? kilowatt_hours_of(account, &site->classes[c]) : NAN;
        add_figures(&fleet->total, &account->figures);
    }
}

const struct tq_node_figures *tq_fleet_total(const struct tq_fleet *fleet)
{
    return &fleet->total;
}

const struct tq_node_figures *tq_fleet_class(const struct tq_fleet *fleet, size_t node_class)
{
    return &fleet->classes[node_class].figures;
}

double tq_fleet_capacity_ms(const struct tq_fleet *fleet, enum tq_resource resource)
{
    double capacity_ms = 0;
    for (size_t c = 0; c < fleet->site->class_count; c++)
        capacity_ms +=
            fleet->classes[c].figures.up_ms * (double)fleet->site->classes[c].capacity.of[resource];
    return capacity_ms;
}
