/* The operations `info` and `site`. */
#include "live/server/site_view.h"

#include <string.h>
#include <unistd.h>

#include "core/base/array.h"
#include "core/base/units.h"
#include "core/features.h"
#include "core/version.h"
#include "live/server/operations.h"
#include "live/server/redeploy.h"
#include "live/server/site_choices.h"

int tq_op_info(struct tq_server *server, const struct tq_caller *caller, json_t *request,
               json_t *reply, struct tq_refusal *refusal)
{
    (void)request, (void)refusal;
    tq_json_put_text(reply, "version", TQ_VERSION);
    tq_json_put_number(reply, "protocol", TQ_PROTOCOL_VERSION);
    tq_json_put_text(reply, "name", tq_server_name(server));
    tq_json_put_number(reply, "now_ms", tq_server_now_ms(server));
    tq_json_put_number(reply, "pid", getpid());
    tq_json_put_text(reply, "user", caller->user);
    json_object_set_new(reply, "is_operator", json_boolean(caller->is_operator));
    json_object_set_new(reply, "is_shared", json_boolean(server->is_shared));
    tq_json_put_flag(
        reply, "is_discovered",
        tq_json_get_flag(tq_engine_deployment(server->engine)->description, "is_discovered"));
    tq_json_put_text(reply, "executor", server->executor->name);
    tq_json_put_number(reply, "keep_completed_ms", tq_server_settings(server)->keep_completed_ms);
    json_object_set_new(reply, "not_enforced",
                        server->executor->not_enforced(server->executor_self));
    json_t *sources = tq_store_setting(server->store, TQ_SOURCES_SETTING);
    if (sources)
        json_object_set_new(reply, "sources", sources);
    return 0;
}

json_t *tq_features_of_class(const struct tq_node_class *node_class)
{
    json_t *features = json_array();
    for (size_t i = 0; i < node_class->feature_count; i++)
        if (strncmp(node_class->features[i], TQ_NODE_TERM, strlen(TQ_NODE_TERM)) != 0)
            json_array_append_new(features, json_string(node_class->features[i]));
    if (node_class->gpu_model && !tq_json_lists(features, node_class->gpu_model))
        json_array_append_new(features, json_string(node_class->gpu_model));
    return features;
}

json_t *tq_names_of_nodes(const struct tq_config *config, const struct tq_node_set *nodes)
{
    json_t *names = json_array();
    for (size_t i = 0; i < nodes->range_count; i++) {
        for (uint32_t node = nodes->ranges[i].first; node < nodes->ranges[i].end; node++) {
            char name[TQ_NODE_NAME_SIZE];
            json_array_append_new(names,
                                  json_stringn(name, tq_config_node_name(config, node, name)));
        }
    }
    return names;
}

static void put_if_set(json_t *object, const char *key, int64_t number)
{
    /* As a bound, -1 allows none. */
    if (number)
        tq_json_put_number(object, key, tq_max(number, 0));
}

static void put_audience(json_t *object, const struct tq_audience *audience)
{
    static const char *const keys[TQ_CREDENTIAL_COUNT] = { "users", "accounts", "queues", "qos" };
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++) {
        if (audience->of[c].count)
            json_object_set_new(object, keys[c], json_array());
        for (size_t i = 0; i < audience->of[c].count; i++)
            json_array_append_new(json_object_get(object, keys[c]),
                                  json_string(audience->of[c].names[i]));
    }
}

static void put_node_set(json_t *object, const struct tq_config *config,
                         const struct tq_node_set *nodes)
{
    tq_json_put_text(object, "features", nodes->features);
    if (nodes->range_count)
        json_object_set_new(object, "nodes", tq_names_of_nodes(config, nodes));
}

static json_t *view_of_service(const struct tq_service *service)
{
    const struct tq_job_bounds *bounds = &service->bounds;
    json_t *view = json_pack("{s:s, s:i}", "name", service->name, "priority", service->priority);
    tq_json_put_flag(view, "is_default", service->is_default);
    put_if_set(view, "least_limit_ms", bounds->least_limit_ms);
    put_if_set(view, "most_limit_ms", bounds->most_limit_ms);
    put_if_set(view, "least_nodes", bounds->least_nodes);
    put_if_set(view, "most_nodes", bounds->most_nodes);
    put_if_set(view, "least_millicores", bounds->least_millicores);
    put_if_set(view, "most_millicores", bounds->most_millicores);
    put_if_set(view, "least_memory_mib", bounds->least_memory_mib);
    put_if_set(view, "most_memory_mib", bounds->most_memory_mib);
    put_if_set(view, "least_milligpus", bounds->least_milligpus);
    put_if_set(view, "most_milligpus", bounds->most_milligpus);
    put_audience(view, &service->allowed);
    return view;
}

static json_t *view_of_queue(const struct tq_config *config, const struct tq_queue_rules *queue)
{
    json_t *view = view_of_service(&queue->service);
    tq_json_put_number(view, "tier", queue->tier);
    tq_json_put_number(view, "priority_cap",
                       queue->has_priority_cap ? queue->priority_cap : TQ_NO_TIME);
    put_if_set(view, "default_limit_ms", queue->default_limit_ms);
    put_if_set(view, "default_millicores", queue->default_millicores);
    put_if_set(view, "default_memory_mib", queue->default_memory_mib);
    put_if_set(view, "memory_mib_per_core", queue->memory_mib_per_core);
    tq_json_put_flag(view, "is_exclusive", queue->is_exclusive);
    put_node_set(view, config, &queue->nodes);
    if (queue->route_count)
        json_object_set_new(view, "routes", json_array());
    for (size_t i = 0; i < queue->route_count; i++)
        json_array_append_new(json_object_get(view, "routes"),
                              json_string(queue->routes[i]->service.name));
    return view;
}

/* When it last began, if that is not yet over; else when it next does. */
static int64_t current_start_ms(const struct tq_reservation *reservation, int64_t now_ms)
{
    if (!reservation->weekdays)
        return reservation->start_ms;
    /* 1970 began on a Thursday. */
    for (int64_t day = tq_max(0, now_ms / TQ_DAY_MS - 10);; day++) {
        int64_t start_ms = day * TQ_DAY_MS + reservation->start_ms;
        if ((reservation->weekdays >> (day + 3) % 7 & 1) &&
            start_ms + reservation->duration_ms > now_ms)
            return start_ms;
    }
}

static json_t *view_of_reservation(const struct tq_deployment *deployment,
                                   const struct tq_reservation *reservation, int64_t now_ms)
{
    static const char *const days[] = { "mon", "tue", "wed", "thu", "fri", "sat", "sun" };
    int64_t start_ms = current_start_ms(reservation, now_ms);
    json_t *view = json_pack("{s:s}", "name", reservation->name);
    tq_json_put_number(view, "start_ms", start_ms);
    tq_json_put_number(view, "end_ms", start_ms + reservation->duration_ms);
    tq_json_put_flag(view, "is_active", start_ms <= now_ms);
    if (reservation->weekdays)
        json_object_set_new(view, "days", json_array());
    for (size_t day = 0; day < TQ_COUNT_OF(days); day++)
        if (reservation->weekdays >> day & 1)
            json_array_append_new(json_object_get(view, "days"), json_string(days[day]));
    put_node_set(view, deployment->config, &reservation->nodes);
    put_audience(view, &reservation->allowed);
    const json_t *by_command = json_object_get(deployment->description, "reservations");
    tq_json_put_flag(view, "is_in_site_file", !json_object_get(by_command, reservation->name));
    return view;
}

static json_t *all_features(const struct tq_site *site)
{
    json_t *seen = json_object(), *all = json_array();
    for (size_t c = 0; c < site->class_count; c++) {
        json_t *features = tq_features_of_class(&site->classes[c]);
        json_array_insert_new(features, 0, json_string(site->classes[c].name));
        for (size_t i = 0; site->classes[c].count && i < json_array_size(features); i++) {
            json_t *feature = json_array_get(features, i);
            if (!json_object_get(seen, json_string_value(feature)))
                json_array_append(all, feature);
            json_object_set(seen, json_string_value(feature), feature);
        }
        json_decref(features);
    }
    json_decref(seen);
    return all;
}

int tq_op_site(struct tq_server *server, const struct tq_caller *caller, json_t *request,
               json_t *reply, struct tq_refusal *refusal)
{
    (void)request;
    const struct tq_deployment *deployment = tq_engine_deployment(server->engine);
    const struct tq_rules *rules = &deployment->config->rules;
    int64_t now_ms = tq_server_now_ms(server);
    json_t *queues = json_array(), *qos = json_array();
    json_t *licences = json_array(), *reservations = json_array();
    for (size_t i = 0; i < rules->queue_count; i++)
        json_array_append_new(queues, view_of_queue(deployment->config, &rules->queues[i]));
    for (size_t i = 0; i < rules->qos_count; i++)
        json_array_append_new(qos, view_of_service(&rules->qos[i]));
    for (size_t i = 0; i < rules->licence_count; i++)
        json_array_append_new(licences, json_pack("{s:s, s:I}", "name", rules->licences[i].name,
                                                  "count", (json_int_t)rules->licences[i].count));
    for (size_t i = 0; i < rules->reservation_count; i++)
        if (!tq_reservation_is_over(&rules->reservations[i], now_ms))
            json_array_append_new(reservations,
                                  view_of_reservation(deployment, &rules->reservations[i], now_ms));
    json_object_set_new(reply, "queues", queues);
    json_object_set_new(reply, "qos", qos);
    json_object_set_new(reply, "licences", licences);
    json_object_set_new(reply, "features", all_features(deployment->site));
    json_object_set_new(reply, "reservations", reservations);
    return tq_put_site_choices(reply, deployment, caller->user) ? 0
                                                                : tq_out_of_memory(&refusal->error);
}
