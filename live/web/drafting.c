#include "live/web/drafting.h"

#include <string.h>

#include "live/job_draft.h"
#include "live/web/images.h"

static json_t *ask_for_site(const struct tq_errand *errand, struct tq_refusal *refusal)
{
    return tq_client_call(errand->server, json_pack("{s:s}", "op", "site"), refusal);
}

static json_t *without_forbidden(const json_t *all)
{
    json_t *allowed = json_array();
    for (size_t i = 0; i < json_array_size(all); i++)
        if (!tq_json_get_flag(json_array_get(all, i), "is_forbidden"))
            json_array_append(allowed, json_array_get(all, i));
    return allowed;
}

int tq_web_choices(const struct tq_errand *errand, json_t *request, json_t *reply,
                   struct tq_refusal *refusal)
{
    (void)request;
    json_t *site = ask_for_site(errand, refusal);
    if (!site)
        return -1;
    tq_json_put_text(reply, "home", errand->home);
    json_object_set_new(reply, "queues", without_forbidden(json_object_get(site, "queues")));
    json_object_set_new(reply, "templates", without_forbidden(json_object_get(site, "templates")));
    tq_json_copy_key(reply, site, "locations");
    tq_json_copy_key(reply, site, "features");
    json_object_set_new(reply, "images", tq_list_images(json_object_get(site, "image_stores")));
    json_decref(site);
    return 0;
}

static int warn_of_images(const struct tq_errand *errand, const json_t *job, json_t *warnings,
                          struct tq_refusal *refusal)
{
    if (!tq_names_an_image(job))
        return 0;
    json_t *site = ask_for_site(errand, refusal);
    if (!site)
        return -1;
    tq_warn_of_missing_image(job, json_object_get(site, "image_stores"), warnings);
    json_decref(site);
    return 0;
}

int tq_web_preview(const struct tq_errand *errand, json_t *request, json_t *reply,
                   struct tq_refusal *refusal)
{
    tq_errand_complete_submission(errand, request);
    json_object_set_new(request, "op", json_string("rehearse"));
    json_t *rehearsal = tq_client_call(errand->server, json_incref(request), refusal);
    if (!rehearsal)
        return -1;
    tq_json_copy_key(reply, rehearsal, "warnings");
    json_t *warnings = json_object_get(reply, "warnings");
    json_object_set_new(rehearsal, "op", json_string("preview"));
    int status = warn_of_images(errand, json_object_get(rehearsal, "job"), warnings, refusal);
    if (status == 0)
        status = tq_errand_ask_surveyor(errand, json_incref(rehearsal), reply, refusal);
    const char *cause = tq_json_get_text(reply, "refusal", NULL);
    if (cause)
        json_array_append_new(warnings, json_sprintf("it would never start: %s", cause));
    json_decref(rehearsal);
    return status;
}

/* Whoever sends new tasks means them to run instead of the old, and the job may just have begun. */
int tq_web_modify(const struct tq_errand *errand, json_t *request, json_t *reply,
                  struct tq_refusal *refusal)
{
    if (json_object_get(json_object_get(request, "changes"), "tasks") &&
        !json_object_get(request, "unless_begun"))
        tq_json_put_flag(request, "unless_begun", true);
    return tq_errand_ask_server(errand, json_incref(request), reply, refusal);
}

int tq_web_read_file(const struct tq_errand *errand, json_t *request, json_t *reply,
                     struct tq_refusal *refusal)
{
    (void)errand;
    const json_t *text = json_object_get(request, "text");
    const char *kind =
        json_object_get(request, "kind") ? tq_json_get_text(request, "kind", "") : "job";
    bool is_task = strcmp(kind, "task") == 0;
    if (!json_is_string(text))
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "the request has no \"text\"");
    if (!is_task && strcmp(kind, "job") != 0)
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST, "\"kind\" must be job or task");
    json_t *warnings = json_array();
    json_t *draft = tq_job_draft_read(json_string_value(text), is_task, warnings, &refusal->error);
    json_object_set_new(reply, "warnings", warnings);
    return json_object_set_new(reply, kind, draft);
}

int tq_web_write_file(const struct tq_errand *errand, json_t *request, json_t *reply,
                      struct tq_refusal *refusal)
{
    (void)errand;
    json_t *job = json_object_get(request, "job"), *task = json_object_get(request, "task");
    if ((job && task) || !json_is_object(job ? job : task))
        return tq_refuse(refusal, TQ_REFUSED_BAD_REQUEST,
                         "the request must have either a \"job\" or a \"task\", as a map");
    return json_object_set_new(reply, "text",
                               tq_job_draft_write(job ? job : task, !job, &refusal->error));
}
