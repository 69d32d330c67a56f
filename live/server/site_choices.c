#include "live/server/site_choices.h"

#include "core/directory.h"
#include "core/template.h"
#include "live/wire.h"

/* For a job that names no account or QOS. `queue` may be NULL. */
static void mark_if_forbidden(json_t *view, const struct tq_audience *allowed,
                              const struct tq_directory *directory, const char *user,
                              const char *queue)
{
    struct tq_credentials given = { { [TQ_USER] = user, [TQ_QUEUE] = queue } };
    struct tq_identity who = tq_directory_identify(directory, &given);
    tq_json_put_flag(view, "is_forbidden",
                     !tq_audience_is_empty(allowed) && !tq_audience_has(allowed, &who));
}

static json_t *list_of(const char *const *names, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_string(names[i]));
    return list;
}

static void put_allowed(json_t *view, const char *key, const struct tq_name_list *list)
{
    if (list->count)
        json_object_set_new(view, key, list_of(list->names, list->count));
}

static json_t *view_of_template(const struct tq_template *template)
{
    const struct tq_allowed_span *priority = &template->constraints.spans[TQ_BOUNDED_PRIORITY];
    json_t *view = json_pack("{s:s}", "name", template->name);
    tq_json_put_flag(view, "is_default", template->is_default);
    if (priority->has_least)
        tq_json_put_number(view, "least_priority", priority->least);
    if (priority->has_most)
        tq_json_put_number(view, "most_priority", priority->most);
    if (template->defaults.priority)
        tq_json_put_number(view, "default_priority", template->defaults.priority);
    tq_json_put_text(view, "default_queue", template->defaults.queue);
    tq_json_put_text(view, "default_location", template->defaults.location);
    put_allowed(view, "queues", &template->constraints.queues);
    put_allowed(view, "locations", &template->constraints.locations);
    return view;
}

static json_t *image_stores_of(const struct tq_server_settings *settings)
{
    json_t *stores = json_object();
    for (size_t i = 0; i < settings->image_store_count; i++) {
        const struct tq_image_store *store = &settings->image_stores[i];
        tq_json_put_text(stores, store->location ? store->location : "", store->folder);
    }
    return stores;
}

bool tq_put_site_choices(json_t *reply, const struct tq_deployment *deployment, const char *user)
{
    const struct tq_rules *rules = &deployment->config->rules;
    struct tq_directory directory;
    bool had_memory = tq_directory_init(&directory, rules);
    json_t *templates = json_array();
    for (size_t i = 0; had_memory && i < rules->queue_count; i++) {
        const struct tq_service *queue = &rules->queues[i].service;
        mark_if_forbidden(json_array_get(json_object_get(reply, "queues"), i), &queue->allowed,
                          &directory, user, queue->name);
    }
    for (size_t i = 0; had_memory && i < rules->template_count; i++) {
        json_t *view = view_of_template(&rules->templates[i]);
        mark_if_forbidden(view, &rules->templates[i].allowed, &directory, user, NULL);
        json_array_append_new(templates, view);
    }
    tq_directory_free(&directory);
    struct tq_locations locations;
    (void)tq_site_locations(deployment->site, &locations);
    json_object_set_new(reply, "templates", templates);
    json_object_set_new(reply, "locations", list_of(locations.names, locations.count));
    json_object_set_new(reply, "image_stores", image_stores_of(&deployment->config->server));
    return had_memory;
}
