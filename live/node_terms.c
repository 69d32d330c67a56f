#include "live/node_terms.h"

#include <stdlib.h>
#include <string.h>

#include "core/features.h"
#include "live/wire.h"
#include "sim/groups.h"

/* These three are false without memory. */

static bool add_of_spec(struct tq_names *terms, const struct tq_job_spec *spec)
{
    for (size_t i = 0; spec && i < spec->task_count; i++)
        if (!tq_add_node_terms(terms, &spec->tasks[i].request))
            return false;
    return true;
}

static bool add_of_event(struct tq_names *terms, const struct tq_event *event)
{
    if (!event || (event->kind != TQ_EVENT_SUBMIT && event->kind != TQ_EVENT_MODIFY))
        return true;
    return add_of_spec(terms, event->submission.spec);
}

static bool add_of_state(struct tq_names *terms, const struct tq_state *state)
{
    for (size_t i = 0; i < state->job_count; i++)
        if (!tq_add_node_terms(terms, &state->jobs[i].request))
            return false;
    for (size_t i = 0; i < state->flow_count; i++)
        if (!add_of_spec(terms, state->flows[i].spec))
            return false;
    return true;
}

static int check_term(const struct tq_config *config, const char *term, struct tq_error *err)
{
    struct tq_node_set nodes;
    if (tq_config_find_nodes(config, term + strlen(TQ_NODE_TERM), &nodes, err) != 0)
        return -1;
    free((struct tq_node_range *)nodes.ranges);
    return 1;
}

int tq_event_needs_terms(const struct tq_event *event, const struct tq_deployment *deployment,
                         struct tq_error *err)
{
    const json_t *given = json_object_get(deployment->description, "node_terms");
    struct tq_names terms = { 0 };
    int answer = add_of_event(&terms, event) ? 0 : tq_out_of_memory(err);
    for (size_t i = 0; answer >= 0 && i < terms.texts.count; i++)
        if (!tq_json_lists(given, terms.texts.items[i]))
            answer = check_term(deployment->config, terms.texts.items[i], err);
    tq_names_free(&terms);
    return answer;
}

size_t tq_task_with_unknown_nodes(const struct tq_job_spec *spec, const struct tq_config *config)
{
    struct tq_names terms = { 0 };
    struct tq_error err;
    size_t task = 0, checked = 0;
    bool are_known = true;
    while (are_known && task < spec->task_count &&
           tq_add_node_terms(&terms, &spec->tasks[task++].request))
        while (are_known && checked < terms.texts.count)
            are_known = check_term(config, terms.texts.items[checked++], &err) > 0;
    tq_names_free(&terms);
    return are_known ? 0 : task;
}

json_t *tq_list_node_terms(const struct tq_state *state, const struct tq_event *event,
                           const json_t *kept)
{
    struct tq_names terms = { 0 };
    bool has_memory = add_of_state(&terms, state) && add_of_event(&terms, event);
    for (size_t i = 0; has_memory && i < json_array_size(kept); i++)
        has_memory = tq_names_add(&terms, json_string_value(json_array_get(kept, i))) != TQ_NO_NAME;
    json_t *list = has_memory ? json_array() : NULL;
    for (size_t i = 0; list && i < terms.texts.count; i++)
        json_array_append_new(list, json_string(terms.texts.items[i]));
    tq_names_free(&terms);
    return list;
}

struct tq_sched *tq_restore_with_terms(struct tq_deployment **deployment, json_t *terms,
                                       const struct tq_state *state, struct tq_error *err)
{
    json_t *description = json_copy((*deployment)->description);
    struct tq_deployment *next = NULL;
    if (json_object_set(description, "node_terms", terms) == 0)
        next = tq_deployment_create(description, NULL, err);
    else
        (void)tq_out_of_memory(err);
    json_decref(description);
    struct tq_sched *core = next ? tq_deployment_restore(next, state, err) : NULL;
    if (core)
        *deployment = next;
    else
        tq_deployment_destroy(next);
    return core;
}
