/* The tasks of a surveyed trace, one after another. A plain job counts as one. */
#ifndef TQ_ANALYSIS_SURVEY_TASKS_H
#define TQ_ANALYSIS_SURVEY_TASKS_H

#include "analysis/survey.h"
#include "core/job_spec.h"

/* Start from zero. */
struct tq_surveyed_task {
    size_t row, number;
    const struct tq_task_spec *spec; /* NULL for a plain job */
    const char *command;             /* or NULL */
    struct tq_request request;       /* of one instance, with its queue's defaults */
    int64_t instances;               /* 0 for a task that runs on each node */
    int64_t runtime_ms, limit_ms;    /* as in a row */
    size_t next_row, next_number;
};

/* False if none is left. */
bool tq_survey_next_task(const struct tq_survey *survey, struct tq_surveyed_task *task);

/* How many it gives in all. */
size_t tq_survey_count_tasks(const struct tq_survey *survey);

/* The amount times the run time, of all its instances. */
static inline double tq_surveyed_work(const struct tq_surveyed_task *task,
                                      enum tq_resource resource)
{
    return (double)tq_request_amount(&task->request, resource) * (double)task->runtime_ms *
           (double)task->instances;
}

#define TQ_MOST_TASKS_LISTED 20

/* A task as the survey lists it. Long texts are cut. */
struct tq_task_listing {
    char job[128], name[128];
    const char *type;
    int64_t instances;
    double core_hours;
    char first_command[256], last_command[256]; /* with their indexes; empty if it has none */
};

/* Lists the first tasks that have a name, a command, several instances or others in their job.
 * Returns how many such tasks there are in all. */
size_t tq_survey_list_tasks(const struct tq_survey *survey,
                            struct tq_task_listing listings[TQ_MOST_TASKS_LISTED]);

#endif
