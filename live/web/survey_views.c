#include "live/web/survey_views.h"

#include <string.h>

/* The job may have moved on since the surveyor looked, and the server has the last word. */
static const char *true_group(const json_t *job, const json_t *row)
{
    if (tq_json_says(job, "state", "finished"))
        return "finished";
    if (tq_json_says(job, "state", "held"))
        return "blocked";
    if (!tq_json_says(job, "state", "waiting"))
        return "running";
    bool is_blocked = tq_json_says(row, "listed_as", "blocked") && json_object_get(row, "cause") &&
                      !tq_json_says(row, "cause", "hold") &&
                      !tq_json_says(row, "cause", "dependency");
    return is_blocked ? "blocked" : "waiting";
}

/* Gives the job what the surveyor knows of it. False if it is no longer among those asked for. */
static bool merge(json_t *job, json_t *row, const json_t *request)
{
    const char *group = true_group(job, row), *asked = tq_json_get_text(request, "group", "");
    if (tq_json_says(row, "listed_as", group))
        json_object_update(job, row);
    else
        tq_json_put_text(job, "listed_as", group);
    return *asked ? strcmp(group, asked) == 0 : strcmp(group, "finished") != 0;
}

/* The server's jobs are in the order of the rows, less any that have been pruned. */
static json_t *merge_all(const json_t *jobs, const json_t *rows, const json_t *request)
{
    json_t *merged = json_array();
    for (size_t i = 0, at = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i), *job = json_array_get(jobs, at);
        if (tq_json_get_number(job, "id", 0) != tq_json_get_number(row, "id", 0))
            continue;
        at++;
        if (merge(job, row, request))
            json_array_append(merged, job);
    }
    return merged;
}

int tq_web_queue(const struct tq_errand *errand, json_t *request, json_t *reply,
                 struct tq_refusal *refusal)
{
    if (tq_errand_ask_surveyor(errand, json_incref(request), reply, refusal) != 0)
        return -1;
    const json_t *rows = json_object_get(reply, "jobs");
    if (json_array_size(rows) == 0)
        return 0;
    json_t *ids = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_array_append(ids, json_object_get(json_array_get(rows, i), "id"));
    json_t *jobs = tq_client_gather(
        errand->server, json_pack("{s:s, s:o}", "op", "jobs", "ids", ids), "jobs", refusal);
    if (!jobs)
        return -1;
    int status = json_object_set_new(reply, "jobs", merge_all(jobs, rows, request));
    json_decref(jobs);
    return status == 0 ? 0 : tq_out_of_memory(&refusal->error);
}

int tq_web_plan(const struct tq_errand *errand, json_t *request, json_t *reply,
                struct tq_refusal *refusal)
{
    if (tq_errand_ask_surveyor(errand, json_incref(request), reply, refusal) != 0)
        return -1;
    json_t *site = tq_client_call(errand->server, json_pack("{s:s}", "op", "site"), refusal);
    if (!site)
        return -1;
    tq_json_copy_key(reply, site, "reservations");
    json_decref(site);
    return 0;
}

int tq_web_shares(const struct tq_errand *errand, json_t *request, json_t *reply,
                  struct tq_refusal *refusal)
{
    return tq_errand_ask_surveyor(errand, json_incref(request), reply, refusal);
}
