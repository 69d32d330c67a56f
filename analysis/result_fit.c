/* Finds the longest texts that /attempts can get, since its strings have a fixed width. */
#include <stdlib.h>

#include "analysis/result_tables.h"
#include "core/template.h"

struct fitter {
    struct tq_h5_table *table;
    const struct tq_trace *trace;
    struct tq_attempt_notes notes;
};

static void fit_attempt(struct fitter *fitter, const struct tq_attempt *attempt)
{
    struct tq_h5_row row = tq_attempt_row(fitter->trace, attempt, &fitter->notes);
    tq_h5_table_fit(fitter->table, &row);
}

/* A name that a default may give. Accepts NULL. */
static void fit_name(struct fitter *fitter, enum tq_credential credential, const char *name)
{
    struct tq_credentials names = { { "", "", "", "" } };
    names.of[credential] = name ? name : "";
    fit_attempt(fitter, &(struct tq_attempt){ .credentials = &names });
}

static void fit_rules(struct fitter *fitter, const struct tq_rules *rules)
{
    for (size_t i = 0; i < rules->queue_count; i++)
        fit_name(fitter, TQ_QUEUE, rules->queues[i].service.name);
    for (size_t i = 0; i < rules->qos_count; i++)
        fit_name(fitter, TQ_QOS, rules->qos[i].name);
    for (size_t i = 0; i < rules->account_count; i++)
        fit_name(fitter, TQ_ACCOUNT, rules->accounts[i].name);
    for (size_t i = 0; i < rules->user_count; i++) {
        fit_name(fitter, TQ_ACCOUNT, rules->users[i].account);
        fit_name(fitter, TQ_QOS, rules->users[i].qos);
    }
    for (size_t i = 0; i < rules->template_count; i++) {
        fit_name(fitter, TQ_QUEUE, rules->templates[i].defaults.queue);
        fit_name(fitter, TQ_QOS, rules->templates[i].defaults.qos);
    }
}

/* A filter may give a job any name. */
static void fit_filters(struct tq_h5_table *table, const struct tq_rules *rules)
{
    bool can_rename = rules->filter && rules->filter->submit;
    for (size_t i = 0; i < rules->template_count; i++)
        can_rename |= rules->templates[i].filter && rules->templates[i].filter->submit;
    if (!can_rename)
        return;
    tq_h5_table_fit_any(table, "account");
    tq_h5_table_fit_any(table, "queue");
    tq_h5_table_fit_any(table, "qos");
}

/* A name is longest at one end of its sweep. False without memory. */
static bool fit_tasks(struct fitter *fitter, const struct tq_job_structure *structure)
{
    for (uint32_t t = 0; t < structure->spec.task_count; t++) {
        const struct tq_task_spec *task = &structure->spec.tasks[t];
        const uint32_t ends[] = { 0, (uint32_t)(tq_task_instance_count(task) - 1) };
        for (size_t i = 0; i < TQ_COUNT_OF(ends); i++) {
            if (!tq_label_set(&fitter->notes.label, structure, t, ends[i]))
                return false;
            fit_name(fitter, TQ_QUEUE, task->queue);
        }
    }
    return true;
}

bool tq_fit_attempts(struct tq_h5_table *table, const struct tq_trace *trace,
                     const struct tq_rules *rules)
{
    if (trace->jobs.count == 0)
        return true;
    struct fitter fitter = { .table = table, .trace = trace, .notes.label.task = "" };
    struct tq_attempt attempt = { 0 };
    bool is_done = true;
    for (; is_done && attempt.row < trace->jobs.count; attempt.row++) {
        fit_attempt(&fitter, &attempt);
        const struct tq_job_structure *structure = tq_attempt_structure(trace, &attempt);
        is_done = !structure || fit_tasks(&fitter, structure);
    }
    for (enum tq_outcome outcome = 0; outcome < TQ_OUTCOME_COUNT; outcome++)
        fit_attempt(&fitter, &(struct tq_attempt){ .outcome = outcome });
    for (enum tq_reason reason = 0; reason < TQ_REASON_COUNT; reason++)
        fit_attempt(&fitter, &(struct tq_attempt){ .reason = reason, .stop_reason = reason });
    fit_rules(&fitter, rules);
    fit_filters(table, rules);
    free(fitter.notes.label.buffer.items);
    return is_done;
}
