#include <stdlib.h>
#include <string.h>

#include "config/yaml_read.h"
#include "live/slurm/mirror_parts.h"
#include "sim/groups.h"

bool tq_mirror_leave_out(struct tq_mirror *mirror, const char *what, const char *job)
{
    size_t number = tq_names_add(&mirror->gap_names, what);
    if (number == TQ_NO_NAME ||
        (number == mirror->gaps.count &&
         !TQ_PUSH(mirror->gaps, (struct tq_mirror_gap){ mirror->gap_names.texts.items[number],
                                                        .first_job = job })))
        return false;
    struct tq_mirror_gap *gap = &mirror->gaps.items[number];
    gap->job_count += job != gap->last_job;
    gap->last_job = job;
    return true;
}

/* As live/deployment.h has it. NULL without memory. */
static json_t *describe(const struct tq_mirror *mirror)
{
    struct tq_names terms = { 0 };
    bool has_memory = true;
    for (size_t at = 0; has_memory && at < mirror->job_count; at++)
        has_memory = tq_add_node_terms(&terms, &mirror->jobs[at].spec->tasks->request);
    json_t *list = has_memory ? json_array() : NULL;
    for (size_t at = 0; at < terms.texts.count; at++)
        json_array_append_new(list, json_string(terms.texts.items[at]));
    tq_names_free(&terms);
    return json_pack("{s:s, s:o}", "site", mirror->site, "node_terms", list);
}

static int read_slurm(struct tq_mirror *mirror, int64_t limit_ms, struct tq_error *err)
{
    struct tq_span shown[TQ_SHOWN_COUNT] = { 0 };
    int status = tq_mirror_ask(mirror, limit_ms, shown, err) == 0
                     ? tq_mirror_import(mirror, shown, err)
                     : -1;
    for (size_t at = 0; at < TQ_SHOWN_COUNT; at++)
        free((char *)shown[at].text);
    return status == 0 && tq_mirror_gather(mirror, err) == 0 ? tq_mirror_link(mirror, err) : -1;
}

/* Of a state, which lists what it has of the jobs in their order. False without memory. */
static bool note_unseated(struct tq_mirror *mirror, const struct tq_state *state)
{
    const struct tq_flow_fact *flow = state->flows, *end = flow + state->flow_count;
    for (const struct tq_mirror_job *job = mirror->jobs; job < mirror->jobs + mirror->job_count;
         job++) {
        size_t seated = flow < end && flow->id == job->id ? flow++->instance_count : 0;
        if (job->listed && seated < job->running_count &&
            !tq_mirror_leave_out(mirror, "a running job that shares its cores with others",
                                 job->label))
            return false;
    }
    return true;
}

int tq_mirror_take(struct tq_mirror *mirror, int64_t limit_ms, struct tq_live_snapshot *today,
                   struct tq_error *err)
{
    *today = (struct tq_live_snapshot){ 0 };
    if (read_slurm(mirror, limit_ms, err) != 0)
        return -1;
    json_t *description = describe(mirror);
    if (!description)
        return tq_out_of_memory(err);
    today->deployment = tq_deployment_create(description, NULL, err);
    json_decref(description);
    if (!today->deployment || tq_mirror_match_order(mirror, today->deployment, err) != 0 ||
        tq_mirror_build_state(mirror, today->deployment, TQ_MIRROR_IN_SLURMS_ORDER, today, err) !=
            0)
        return -1;
    return note_unseated(mirror, &today->state) ? 0 : tq_out_of_memory(err);
}

/* The sections that say how things stand, and so lie under any other site. NULL with `err` filled.
 */
static const struct tq_value *standing_facts(struct tq_mirror *mirror, struct tq_error *err)
{
    static const char *const keys[] = { "reservations", "licences", "accounts" };
    struct tq_arena *arena = &mirror->listing.arena;
    const struct tq_value *site = tq_yaml_read_text(arena, NULL, mirror->site, err);
    if (!site)
        return NULL;
    const struct tq_value *facts = tq_value_create(arena, site, NULL, 0);
    for (size_t at = 0; at < TQ_COUNT_OF(keys); at++)
        if (tq_value_given(site, keys[at]))
            facts = tq_value_with(arena, facts, keys[at], tq_value_given(site, keys[at]));
    if (!facts)
        (void)tq_out_of_memory(err);
    return facts;
}

static bool weigh_alike(const struct tq_policy *a, const struct tq_policy *b)
{
    const struct tq_priority_settings *x = &a->rules->priority, *y = &b->rules->priority;
    bool are_alike = x->order == y->order && x->is_raw == y->is_raw;
    for (size_t term = 0; term < TQ_TERM_COUNT; term++)
        are_alike &= x->terms[term].weight == y->terms[term].weight;
    return are_alike;
}

int tq_mirror_vary(struct tq_mirror *mirror, const struct tq_live_snapshot *today,
                   const struct tq_config_sources *layers, struct tq_live_snapshot *varied,
                   struct tq_error *err)
{
    *varied = (struct tq_live_snapshot){ 0 };
    const struct tq_value *facts = standing_facts(mirror, err);
    struct tq_config_sources all = *layers;
    all.base_trees = &facts;
    all.base_tree_count = 1;
    if (!facts ||
        !(varied->deployment = tq_deployment_create(today->deployment->description, &all, err)))
        return -1;
    if (mirror->waives_bounds && tq_mirror_waive_bounds(mirror, varied->deployment, err) != 0)
        return -1;
    enum tq_mirror_view view = weigh_alike(&today->deployment->policy, &varied->deployment->policy)
                                   ? TQ_MIRROR_IN_SLURMS_ORDER
                                   : TQ_MIRROR_AS_ASKED;
    return tq_mirror_build_state(mirror, today->deployment, view, varied, err) == 0
               ? tq_state_redeploy(&varied->state, today->deployment, varied->deployment, err)
               : -1;
}

static int compare_id(const void *key, const void *job)
{
    uint64_t id = *(const uint64_t *)key, other = ((const struct tq_mirror_job *)job)->id;
    return (id > other) - (id < other);
}

struct tq_mirror_job *tq_mirror_job_of(const struct tq_mirror *mirror, uint64_t id)
{
    return bsearch(&id, mirror->jobs, mirror->job_count, sizeof *mirror->jobs, compare_id);
}

void tq_mirror_free(struct tq_mirror *mirror)
{
    for (size_t at = 0; at < mirror->job_count; at++)
        free(mirror->jobs[at].spec);
    free(mirror->jobs);
    free(mirror->places);
    free(mirror->reservations.items);
    free(mirror->gaps.items);
    tq_names_free(&mirror->gap_names);
    tq_draft_destroy(mirror->draft);
    tq_arena_free(&mirror->listing.arena);
}
