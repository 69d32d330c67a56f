#include "live/server/node_power.h"

#include <stdlib.h>

#include "live/server/node_states.h"

#define COMMANDS_AT_ONCE 32
#define FIRST_RETRY_MS TQ_SECOND_MS
#define LONGEST_RETRY_MS (10 * TQ_MINUTE_MS)

struct tq_switch {
    uv_timer_t timer; /* for the boot of a class that has no command, or for another try */
    struct tq_node_power *power;
    const char *name;
    bool owes_release, owes_boot; /* in that order */
    bool is_busy;                 /* with a command */
    int64_t retry_ms;
};

static void go_on(struct tq_switch *node);

/* False if the site no longer has the node, or the core is not waiting for it. */
static bool find_booting(const struct tq_switch *node, struct tq_node_fact *fact)
{
    struct tq_error err;
    uint32_t number;
    if (!tq_server_find_node(node->power->server, node->name, &number))
        return false;
    struct tq_node_fact *found = tq_node_states(node->power->server, number, number + 1, &err);
    bool is_booting = found && found->power == TQ_POWER_BOOTING;
    if (is_booting)
        *fact = *found;
    free(found);
    return is_booting;
}

static bool is_taken_out(const struct tq_switch *node, const struct tq_node_fact *fact)
{
    if (fact->health == TQ_HEALTHY)
        return false;
    json_t *notes = tq_node_notes(node->power->server);
    bool has_failed = tq_has_failed_to_boot(notes, node->name);
    json_decref(notes);
    return !has_failed;
}

static void mark(const struct tq_switch *node, uint32_t number, enum tq_health health,
                 const char *note)
{
    struct tq_error err;
    struct tq_server *server = node->power->server;
    (void)tq_set_node_health(server, number, health, &err);
    json_t *notes = tq_node_notes(server);
    json_object_del(notes, node->name);
    tq_json_put_text(notes, node->name, note);
    tq_keep_node_notes(server, notes);
}

static void come_up(struct tq_switch *node)
{
    struct tq_error err;
    struct tq_node_fact fact;
    struct tq_server *server = node->power->server;
    node->owes_boot = false;
    node->retry_ms = 0;
    if (!find_booting(node, &fact))
        return;
    (void)tq_server_step(
        server, &(struct tq_event){ .kind = TQ_EVENT_NODE_BOOTED, .node = fact.node }, &err);
    if (fact.health != TQ_HEALTHY && !is_taken_out(node, &fact))
        mark(node, fact.node, TQ_HEALTHY, NULL);
    tq_tell_of_nodes(server, node->name, NULL, "booted");
}

static void on_boot_time(uv_timer_t *timer)
{
    come_up(timer->data);
}

static void on_retry(uv_timer_t *timer)
{
    struct tq_switch *node = timer->data;
    struct tq_node_fact fact;
    node->owes_boot = find_booting(node, &fact) && !is_taken_out(node, &fact);
    go_on(node);
}

static void go_down(struct tq_switch *node, const char *failure)
{
    struct tq_node_fact fact;
    char note[160];
    snprintf(note, sizeof note, TQ_FAILED_BOOT_NOTE "%s", failure);
    node->retry_ms = node->retry_ms ? tq_min(2 * node->retry_ms, LONGEST_RETRY_MS) : FIRST_RETRY_MS;
    node->owes_boot = find_booting(node, &fact) && !is_taken_out(node, &fact);
    if (!node->owes_boot) {
        tq_server_notice(node->power->server, "node %s: %s", node->name, note);
        return;
    }
    mark(node, fact.node, TQ_DOWN, note);
    tq_server_notice(node->power->server, "node %s is down: %s; it is tried again in %d s",
                     node->name, note, (int)(node->retry_ms / TQ_SECOND_MS));
    uv_timer_start(&node->timer, on_retry, (uint64_t)node->retry_ms, 0);
}

static void on_boot_ended(void *self, const json_t *variables, const char *failure)
{
    (void)variables;
    struct tq_switch *node = self;
    node->is_busy = false;
    if (failure)
        go_down(node, failure);
    else
        come_up(node);
    go_on(node);
}

static void on_release_ended(void *self, const json_t *variables, const char *failure)
{
    (void)variables;
    struct tq_switch *node = self;
    node->is_busy = false;
    if (failure)
        tq_server_notice(node->power->server, "node %s may still be on: its release command %s",
                         node->name, failure);
    go_on(node);
}

static void run(struct tq_switch *node, const char *class_name, bool is_boot)
{
    const struct tq_server_settings *settings = tq_server_settings(node->power->server);
    struct tq_site_command command = {
        .text = is_boot ? settings->boot_command : settings->release_command,
        .arguments = json_pack("[s, s]", is_boot ? "twinq-boot" : "twinq-release", node->name),
        .variables = json_pack("{s:s, s:s}", "TWINQ_NODE", node->name, "TWINQ_CLASS", class_name),
        .limit_ms = settings->hook_limit_ms,
        .outlives_server = !is_boot,
        .ended = is_boot ? on_boot_ended : on_release_ended,
        .self = node,
    };
    node->is_busy = true;
    if (!tq_lane_add(&node->power->lane, &command))
        command.ended(node, NULL, "could not be started: out of memory");
}

static void go_on(struct tq_switch *node)
{
    struct tq_server *server = node->power->server;
    const struct tq_server_settings *settings = tq_server_settings(server);
    uint32_t number;
    if (node->is_busy || uv_is_active((uv_handle_t *)&node->timer))
        return;
    const struct tq_node_class *node_class =
        tq_server_find_node(server, node->name, &number)
            ? tq_class_of_node(tq_engine_deployment(server->engine)->site, number)
            : NULL;
    bool releases = node->owes_release && settings->release_command;
    node->owes_release = false;
    node->owes_boot = node->owes_boot && node_class;
    if (releases)
        run(node, node_class ? node_class->name : "", false);
    else if (node->owes_boot && settings->boot_command)
        run(node, node_class->name, true);
    else if (node->owes_boot)
        uv_timer_start(&node->timer, on_boot_time, (uint64_t)node_class->boot_ms, 0);
}

/* NULL without memory, of which it tells. */
static struct tq_switch *switch_of(struct tq_node_power *power, const char *name)
{
    size_t count = power->switches.count;
    size_t index = tq_names_find(&power->names, name);
    if (index != TQ_NO_NAME)
        return power->switches.items[index];
    struct tq_switch *node = calloc(1, sizeof *node);
    if (!node || !TQ_RESERVE(power->switches, count + 1) ||
        tq_names_add(&power->names, name) == TQ_NO_NAME) {
        free(node);
        tq_server_notice(power->server, "node %s cannot be switched: out of memory", name);
        return NULL;
    }
    power->switches.items[power->switches.count++] = node;
    node->power = power;
    node->name = power->names.texts.items[count];
    uv_timer_init(power->server->loop, &node->timer);
    node->timer.data = node;
    return node;
}

void tq_node_power_boot(struct tq_node_power *power, const char *name)
{
    struct tq_switch *node = switch_of(power, name);
    if (!node)
        return;
    if (node->retry_ms)
        uv_timer_stop(&node->timer);
    node->owes_boot = true;
    go_on(node);
}

void tq_node_power_release(struct tq_node_power *power, const char *name)
{
    struct tq_switch *node = switch_of(power, name);
    if (!node)
        return;
    uv_timer_stop(&node->timer);
    node->owes_boot = false;
    node->owes_release = true;
    go_on(node);
}

void tq_node_power_init(struct tq_node_power *power, struct tq_server *server)
{
    *power = (struct tq_node_power){ .server = server };
    tq_child_queue_init(&power->lane, server->loop, COMMANDS_AT_ONCE);
}

static void on_closed(uv_handle_t *handle)
{
    free(handle->data);
}

size_t tq_node_power_close(struct tq_node_power *power)
{
    for (size_t i = 0; i < power->switches.count; i++)
        uv_close((uv_handle_t *)&power->switches.items[i]->timer, on_closed);
    free(power->switches.items);
    tq_names_free(&power->names);
    return tq_child_queue_close(&power->lane);
}
