#include "core/job.h"

#include <stdlib.h>

#include "core/base/fetch.h"
#include "core/base/seldom.h"

/* A spare record keeps a small array of runs, so that most jobs allocate nothing. */
#define RUNS_KEPT 4
#define SPARES_IN_CACHE 512

bool tq_job_set_runs(struct tq_job *job, const struct tq_run *runs, size_t count)
{
    if (!TQ_RESERVE(job->runs, count))
        return false;
    for (size_t i = 0; i < count; i++)
        job->runs.items[i] = runs[i];
    job->runs.count = count;
    return true;
}

struct tq_traits tq_job_traits(const struct tq_job *job)
{
    return (struct tq_traits){ .who = &job->owner->who,
                               .asked = job->shape->asked,
                               .nodes = job->shape->fewest_nodes,
                               .queue_capacity = &job->owner->scope->capacity,
                               .submit_ms = job->submit_ms,
                               .limit_ms = job->hard_limit_ms,
                               .priority = job->priority,
                               .eligible_ms = job->ruled->eligible_ms,
                               .planned_ms = job->limit_ms,
                               .passed_over = job->ruled->passed_over,
                               .fairshare = job->owner->fairshare };
}

__attribute__((noinline)) static bool add_spare(struct tq_jobs *jobs)
{
    size_t slot = jobs->records.count;
    /* `spare` has room for every record, so that removing a job cannot fail. */
    if (!TQ_RESERVE(jobs->records, slot + 1) || !TQ_RESERVE(jobs->spare, slot + 1))
        return false;
    struct tq_job *job = calloc(1, sizeof *job);
    if (!job)
        return false;
    job->slot = slot;
    jobs->records.items[jobs->records.count++] = job;
    jobs->spare.items[jobs->spare.count++] = job;
    return true;
}

__attribute__((noinline)) static bool add_spare_ruled(struct tq_jobs *jobs)
{
    size_t count = jobs->all_ruled.count + 1;
    struct tq_ruled *ruled = calloc(1, sizeof *ruled);
    if (ruled && TQ_RESERVE(jobs->spare_ruled, count) && TQ_PUSH(jobs->all_ruled, ruled))
        return TQ_PUSH(jobs->spare_ruled, ruled);
    free(ruled);
    return false;
}

bool tq_jobs_begin_wait(struct tq_jobs *jobs, struct tq_job *job)
{
    if (jobs->spare_ruled.count == 0 && !add_spare_ruled(jobs))
        return false;
    job->ruled = jobs->spare_ruled.items[--jobs->spare_ruled.count];
    job->ruled->job = job;
    job->ruled->passed_over = 0;
    return true;
}

struct tq_job *tq_jobs_add_unlisted(struct tq_jobs *jobs, uint64_t id, struct tq_shape *shape)
{
    if (TQ_SELDOM(jobs->spare.count == 0) && !add_spare(jobs))
        return NULL;
    struct tq_job *job = jobs->spare.items[jobs->spare.count - 1];
    if (TQ_SELDOM(jobs->are_ruled) && !tq_jobs_begin_wait(jobs, job))
        return NULL;
    /* After a burst of ends, the spare records are many and cold. */
    if (TQ_SELDOM(--jobs->spare.count > SPARES_IN_CACHE))
        tq_fetch(jobs->spare.items[jobs->spare.count - 1], sizeof *job);
    job->id = id;
    job->shape = shape;
    job->start_ms = TQ_NO_TIME;
    job->runs.count = 0;
    shape->users++;
    return job;
}

struct tq_job *tq_jobs_add(struct tq_jobs *jobs, uint64_t id, struct tq_shape *shape)
{
    struct tq_job *job = tq_jobs_add_unlisted(jobs, id, shape);
    if (!job || !tq_job_index_add(&jobs->by_id, job))
        return NULL;
    job->number = jobs->submitted;
    jobs->submitted += TQ_NUMBERS_PER_JOB;
    return job;
}

void tq_jobs_end_wait(struct tq_jobs *jobs, struct tq_job *job)
{
    if (TQ_SELDOM(job->ruled))
        jobs->spare_ruled.items[jobs->spare_ruled.count++] = job->ruled;
    job->ruled = NULL;
}

void tq_jobs_unlist(struct tq_jobs *jobs, const struct tq_job *job)
{
    tq_job_index_remove(&jobs->by_id, job);
}

void tq_jobs_remove(struct tq_jobs *jobs, struct tq_job *job)
{
    tq_jobs_unlist(jobs, job);
    tq_jobs_remove_unlisted(jobs, job);
}

void tq_jobs_remove_unlisted(struct tq_jobs *jobs, struct tq_job *job)
{
    tq_jobs_end_wait(jobs, job);
    job->shape->users--;
    job->state = TQ_JOB_UNUSED;
    if (TQ_SELDOM(job->runs.room > RUNS_KEPT)) {
        free(job->runs.items);
        free(job->places.items);
        job->runs = (tq_runs){ 0 };
        job->places.items = NULL;
        job->places.room = 0;
    }
    jobs->spare.items[jobs->spare.count++] = job;
}

void tq_jobs_free(struct tq_jobs *jobs)
{
    for (size_t i = 0; i < jobs->records.count; i++) {
        free(jobs->records.items[i]->runs.items);
        free(jobs->records.items[i]->places.items);
        free(jobs->records.items[i]);
    }
    for (size_t i = 0; i < jobs->all_ruled.count; i++)
        free(jobs->all_ruled.items[i]);
    free(jobs->all_ruled.items);
    free(jobs->spare_ruled.items);
    free(jobs->records.items);
    free(jobs->spare.items);
    free(jobs->by_id.chains);
}
