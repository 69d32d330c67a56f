/* The operations `reload` and `reserve`. */
#include "live/server/redeploy.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/units.h"
#include "live/server/executors.h"
#include "live/server/node_states.h"
#include "live/server/operations.h"
#include "live/server/site_commands.h"
#include "live/server/site_fitting.h"
#include "live/server/turn.h"

bool tq_reservation_is_over(const struct tq_reservation *reservation, int64_t now_ms)
{
    return !reservation->weekdays && reservation->start_ms + reservation->duration_ms <= now_ms;
}

json_t *tq_description_to_change(struct tq_server *server)
{
    const struct tq_deployment *deployment = tq_engine_deployment(server->engine);
    json_t *description = json_pack("{s:{}, s:[]}", "reservations", "moves");
    json_object_update_new(description, json_deep_copy(deployment->description));
    const struct tq_rules *rules = &deployment->config->rules;
    for (size_t i = 0; i < rules->reservation_count; i++)
        if (tq_reservation_is_over(&rules->reservations[i], tq_server_now_ms(server)))
            json_object_del(json_object_get(description, "reservations"),
                            rules->reservations[i].name);
    return description;
}

static void tell(struct tq_server *server, const char *kind, const char *user, json_t *message)
{
    json_t *details = json_pack("{s:o*}", "message", message);
    tq_json_put_text(details, "user", user);
    tq_server_tell(server, kind, details);
}

/* Those that were booted on demand, and have not been released. */
static json_t *rented_nodes(const struct tq_server *server)
{
    struct tq_error err;
    const struct tq_config *config = tq_engine_deployment(server->engine)->config;
    struct tq_node_fact *facts =
        tq_node_states(server, 0, (uint32_t)tq_site_node_count(&config->site), &err);
    json_t *names = json_array();
    uint32_t end = 0;
    for (size_t c = 0; facts && c < config->site.class_count; c++) {
        char name[TQ_NODE_NAME_SIZE];
        end += config->site.classes[c].count;
        for (uint32_t node = end - config->site.classes[c].elastic_count; node < end; node++)
            if (facts[node].power != TQ_POWER_OFF)
                json_array_append_new(names,
                                      json_stringn(name, tq_config_node_name(config, node, name)));
    }
    free(facts);
    return names;
}

static void release(struct tq_server *server, const struct tq_deed *deed)
{
    tq_site_release(server, json_string_value(deed->details));
}

/* The core has forgotten them, and so would never release them. */
static void part_with_lost_nodes(struct tq_server *server, const json_t *rented)
{
    uint32_t node;
    for (size_t i = 0; i < json_array_size(rented); i++) {
        json_t *name = json_array_get(rented, i);
        if (!tq_server_find_node(server, json_string_value(name), &node))
            tq_turn_put_off(server,
                            (struct tq_deed){ .act = release, .details = json_incref(name) });
    }
    json_t *notes = tq_node_notes(server), *note;
    const char *name;
    void *next;
    json_object_foreach_safe(notes, next, name, note)
    {
        if (!tq_server_find_node(server, name, &node))
            json_object_del(notes, name);
    }
    tq_keep_node_notes(server, notes);
}

int tq_deploy_site(struct tq_server *server, const json_t *fitted, const char *user,
                   json_t *warnings, struct tq_error *err)
{
    json_t *description = tq_description_to_change(server);
    json_object_del(description, "is_discovered");
    json_object_update_new(description, json_deep_copy(fitted));
    json_t *rented = rented_nodes(server);
    int status = tq_deploy_with_executor(server, description, err);
    if (status == 0) {
        part_with_lost_nodes(server, rented);
        json_array_extend(warnings, tq_engine_deployment(server->engine)->warnings);
        tell(server, "reloaded", user, NULL);
    }
    json_decref(rented);
    json_decref(description);
    return status;
}

int tq_reload(struct tq_server *server, const char *site_text, const char *user, json_t *warnings,
              struct tq_error *err)
{
    json_t *fitted = tq_fit_site(site_text, warnings, err);
    int status = fitted ? tq_deploy_site(server, fitted, user, warnings, err) : -1;
    json_decref(fitted);
    return status;
}

int tq_op_reload(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                 json_t *reply, struct tq_refusal *refusal)
{
    const char *site_text = tq_json_get_text(request, "site", NULL);
    const json_t *sources = json_object_get(request, "sources");
    if (!site_text || (sources && !json_is_object(sources)))
        return tq_bad_input(&refusal->error, "a reload takes \"site\" as a text, and \"sources\" "
                                             "as a map");
    json_object_set_new(reply, "warnings", json_array());
    if (tq_reload(server, site_text, caller->user, json_object_get(reply, "warnings"),
                  &refusal->error) != 0)
        return -1;
    tq_store_set(server->store, TQ_SOURCES_SETTING, sources);
    return 0;
}

static const struct tq_reservation *find_reservation(const struct tq_deployment *deployment,
                                                     const char *name)
{
    const struct tq_rules *rules = &deployment->config->rules;
    for (size_t i = 0; i < rules->reservation_count; i++)
        if (strcmp(rules->reservations[i].name, name) == 0)
            return &rules->reservations[i];
    return NULL;
}

/* It is tried on a deployment of its own, since a refusal may change nothing. */
static int check_new(struct tq_server *server, json_t *description, const char *name,
                     struct tq_error *err)
{
    struct tq_deployment *trial =
        tq_deployment_follow(description, tq_engine_deployment(server->engine)->description, err);
    if (!trial)
        return -1;
    const struct tq_reservation *made = find_reservation(trial, name);
    bool is_over = made && tq_reservation_is_over(made, tq_server_now_ms(server));
    tq_deployment_destroy(trial);
    return is_over ? tq_bad_input(err, "the reservation \"%.64s\" would be over already", name) : 0;
}

static int change_reservation(struct tq_server *server, json_t *description, const char *name,
                              json_t *keys, struct tq_error *err)
{
    const struct tq_deployment *served = tq_engine_deployment(server->engine);
    json_t *reservations = json_object_get(description, "reservations");
    if (find_reservation(served, name) &&
        !json_object_get(json_object_get(served->description, "reservations"), name))
        return tq_bad_input(err,
                            "the reservation \"%.64s\" is the site file's; change it there, and "
                            "reload",
                            name);
    if (json_is_null(keys))
        return json_object_del(reservations, name) == 0
                   ? 0
                   : tq_bad_input(err, "there is no reservation \"%.64s\"", name);
    if (json_object_set(reservations, name, keys) != 0)
        return tq_out_of_memory(err);
    return check_new(server, description, name, err);
}

int tq_op_reserve(struct tq_server *server, const struct tq_caller *caller, json_t *request,
                  json_t *reply, struct tq_refusal *refusal)
{
    (void)reply;
    const char *name = tq_json_get_text(request, "name", "");
    json_t *keys = json_object_get(request, "reservation");
    if (!*name || !(json_is_object(keys) || json_is_null(keys)))
        return tq_bad_input(&refusal->error, "give a \"name\", and \"reservation\" as a map, or "
                                             "null to remove it");
    json_t *description = tq_description_to_change(server);
    int status = change_reservation(server, description, name, keys, &refusal->error);
    if (status == 0)
        status = tq_server_deploy(server, description, &refusal->error);
    json_decref(description);
    if (status == 0)
        tell(server, "reserved", caller->user,
             json_sprintf("%s was %s", name, json_is_null(keys) ? "removed" : "made"));
    return status;
}
