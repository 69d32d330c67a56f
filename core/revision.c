#include "core/revision.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/vetting_parts.h"

static bool same_text(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

/* A plain job's record has no place for names, so one that is missing says nothing. */
static bool are_at_odds(const char *a, const char *b)
{
    return a && b && !same_text(a, b);
}

static bool same_dependency(const struct tq_dependency *a, const struct tq_dependency *b)
{
    return a->on == b->on && a->kind == b->kind;
}

static bool same_sweep(const struct tq_sweep *a, const struct tq_sweep *b)
{
    return a->step == b->step && (a->step == 0 || (a->first == b->first && a->last == b->last));
}

/* This and the other functions that end in `_change` give the first term that differs, or NULL. */
static const char *layout_change(const struct tq_task *task, const struct tq_task *next)
{
    const struct tq_task_spec *old = task->spec;
    const struct tq_task_spec *new = next->spec;
    if (are_at_odds(old->name, new->name))
        return "name";
    if (old->role != new->role)
        return "type";
    if (!same_sweep(&old->sweep, &new->sweep))
        return "sweep";
    if (old->is_loose != new->is_loose || task->count != next->count)
        return "number of instances";
    bool is_alike = old->after_count == new->after_count;
    for (size_t i = 0; is_alike && i < old->after_count; i++)
        is_alike = same_dependency(&old->after[i], &new->after[i]);
    return is_alike ? NULL : "dependencies";
}

bool tq_revision_keeps_layout(const struct tq_flow *flow, const struct tq_flow *next)
{
    for (size_t t = 0; t < flow->spec->task_count; t++)
        if (t >= next->spec->task_count || layout_change(&flow->tasks[t], &next->tasks[t]))
            return false;
    return true;
}

static const char *standing_of(const struct tq_flow *flow)
{
    return tq_flow_has_begun(flow) ? "has begun" : "has cancelled instances";
}

static int refuse(const struct tq_flow *flow, const char *term, struct tq_error *err)
{
    return tq_bad_input(err, "job %" PRIu64 " %s, so its %s cannot change", flow->id,
                        standing_of(flow), term);
}

static int refuse_of_task(const struct tq_task *task, const char *term, struct tq_error *err)
{
    const struct tq_flow *flow = task->flow;
    if (flow->spec->task_count == 1)
        return refuse(flow, term, err);
    if (!task->spec->name)
        return tq_bad_input(err, "job %" PRIu64 " %s, so the %s of task %" PRIu32 " cannot change",
                            flow->id, standing_of(flow), term, tq_task_number(task) + 1);
    return tq_bad_input(err, "job %" PRIu64 " %s, so the %s of task \"%.*s\" cannot change",
                        flow->id, standing_of(flow), term, TQ_CLIPPED(task->spec->name));
}

int tq_revision_check_layout(const struct tq_flow *flow, const struct tq_flow *next,
                             struct tq_error *err)
{
    bool is_untouched = !tq_flow_has_begun(flow);
    for (size_t t = 0; t < flow->spec->task_count; t++)
        is_untouched &= flow->tasks[t].progress.finished == 0;
    if (is_untouched)
        return 0;
    if (next->spec->task_count < flow->spec->task_count)
        return tq_bad_input(err, "job %" PRIu64 " %s, so none of its tasks can be removed",
                            flow->id, standing_of(flow));
    for (size_t t = 0; t < flow->spec->task_count; t++) {
        const char *term = layout_change(&flow->tasks[t], &next->tasks[t]);
        if (term)
            return refuse_of_task(&flow->tasks[t], term, err);
    }
    return 0;
}

static bool has_dependency(const struct tq_job_spec *spec, const struct tq_dependency *dependency)
{
    for (size_t i = 0; i < spec->after_count; i++)
        if (same_dependency(&spec->after[i], dependency))
            return true;
    return false;
}

/* If not, it may have been a plain job, which forgets the terms that only matter to several. */
static bool has_several_instances(const struct tq_flow *flow)
{
    return flow->spec->task_count > 1 || flow->first->count > 1;
}

static const char *job_change(const struct tq_flow *flow, const struct tq_job_spec *new)
{
    const struct tq_job_spec *old = flow->spec;
    if (are_at_odds(old->template_name, new->template_name))
        return "template";
    if (are_at_odds(old->location, new->location))
        return "location";
    if (old->is_not_preemptible != new->is_not_preemptible)
        return "`preemptible`";
    if (old->gives_back != new->gives_back && has_several_instances(flow))
        return "`keep`";
    for (size_t i = 0; i < new->after_count; i++)
        if (new->after[i].prospect != TQ_PROSPECT_MET && !has_dependency(old, &new->after[i]))
            return "dependencies";
    return NULL;
}

int tq_revision_check_job(const struct tq_flow *flow, const struct tq_job_spec *spec,
                          struct tq_error *err)
{
    const char *term = job_change(flow, spec);
    if (term)
        return refuse(flow, term, err);
    for (size_t t = flow->spec->task_count; t < spec->task_count; t++)
        if (spec->tasks[t].role != TQ_TASK_ORDINARY)
            return tq_bad_input(err,
                                "job %" PRIu64
                                " has begun, so it cannot get a task that prepares or "
                                "releases nodes",
                                flow->id);
    return 0;
}

static bool same_licences(const struct tq_task_spec *old, const struct tq_task_spec *new)
{
    bool is_alike = old->licence_count == new->licence_count;
    for (size_t i = 0; is_alike && i < old->licence_count; i++)
        is_alike = same_text(old->licences[i].name, new->licences[i].name) &&
                   old->licences[i].count == new->licences[i].count;
    return is_alike;
}

static const char *task_change(const struct tq_task *task, const struct tq_task *next)
{
    static const char *const credentials[TQ_CREDENTIAL_COUNT] = {
        [TQ_USER] = "user", [TQ_ACCOUNT] = "account", [TQ_QUEUE] = "queue", [TQ_QOS] = "QOS"
    };
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        if (!same_text(task->owner->who.names.of[c], next->owner->who.names.of[c]))
            return credentials[c];
    if (!same_licences(task->spec, next->spec))
        return "licences";
    if (task->spec->is_not_rerunnable != next->spec->is_not_rerunnable)
        return "`rerunnable`";
    if (task->spec->fails_job != next->spec->fails_job && has_several_instances(task->flow))
        return "`fail_fast`";
    return NULL;
}

int tq_revision_check_tasks(const struct tq_flow *flow, const struct tq_flow *next,
                            struct tq_error *err)
{
    for (size_t t = 0; t < flow->spec->task_count; t++) {
        const char *term = task_change(&flow->tasks[t], &next->tasks[t]);
        if (term)
            return refuse_of_task(&flow->tasks[t], term, err);
    }
    return 0;
}

/* The jobs that one waits for, directly or through others. */
struct ancestry {
    struct tq_table seen;
    TQ_ARRAY(uint64_t) unvisited;
};

/* False without memory. */
static bool add_parents(struct ancestry *ancestry, const struct tq_flow *flow)
{
    for (size_t i = 0; flow && i < flow->spec->after_count; i++) {
        const struct tq_dependency *dependency = &flow->spec->after[i];
        if (dependency->prospect == TQ_PROSPECT_OPEN &&
            !tq_table_get(&ancestry->seen, dependency->on) &&
            !(tq_table_add(&ancestry->seen, dependency->on, 1) &&
              TQ_PUSH(ancestry->unvisited, dependency->on)))
            return false;
    }
    return true;
}

int tq_revision_check_waits(struct tq_life *life, const struct tq_flow *next, struct tq_error *err)
{
    struct ancestry ancestry = { 0 };
    bool had_memory = add_parents(&ancestry, next);
    while (had_memory && ancestry.unvisited.count > 0)
        had_memory = add_parents(
            &ancestry, tq_flow_find(life, ancestry.unvisited.items[--ancestry.unvisited.count]));
    bool is_own_ancestor = tq_table_get(&ancestry.seen, next->id);
    tq_table_free(&ancestry.seen);
    free(ancestry.unvisited.items);
    if (!tq_view_had_memory(life->view, had_memory))
        return tq_out_of_memory(err);
    if (!is_own_ancestor)
        return 0;
    life->view->objection.key = "after";
    return tq_bad_input(err, "job %" PRIu64 " would wait for itself", next->id);
}
