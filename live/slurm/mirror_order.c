/* Slurm's priorities hold more than its settings tell: an operator's changes, the site's own
 * factor, and usage that we cannot see. So each job's own priority is made to carry the difference.
 */
#include <math.h>
#include <stdlib.h>

#include "live/slurm/mirror_parts.h"
#include "workloads/log_text.h"

#define MOST_QUEUES_TRIED 8

/* Fills `points`, by job, with what the imported policy gives it; NAN if it is not in the queue. */
static int weigh(struct tq_mirror *mirror, const struct tq_deployment *deployment, double *points,
                 struct tq_error *err)
{
    struct tq_live_snapshot snapshot = { 0 };
    struct tq_waiting waiting = { 0 };
    int status = tq_mirror_build_state(mirror, deployment, TQ_MIRROR_ALL_QUEUED, &snapshot, err);
    if (status == 0)
        status = tq_explain_waiting(deployment->site, &deployment->policy, &snapshot.state,
                                    &waiting, err);
    for (size_t at = 0; at < mirror->job_count; at++)
        points[at] = NAN;
    for (size_t at = 0; at < waiting.count; at++)
        points[tq_mirror_job_of(mirror, waiting.jobs[at].job) - mirror->jobs] =
            waiting.jobs[at].priority.total;
    free(waiting.jobs);
    tq_live_snapshot_free(&snapshot);
    return status;
}

/* Moves each rejected job to its next partition. Returns how many, or -1 without memory. */
static int64_t try_next_queues(struct tq_mirror *mirror, const double *points)
{
    int64_t count = 0;
    for (size_t at = 0; at < mirror->job_count; at++) {
        struct tq_mirror_job *job = &mirror->jobs[at];
        if (!isnan(points[at]) || job->running_count || !*job->further_queues)
            continue;
        struct tq_span rest = tq_log_span(job->further_queues), next = tq_log_cut(&rest, ',');
        job->further_queues = rest.text;
        job->credentials.of[TQ_QUEUE] =
            tq_arena_copy(&mirror->listing.arena, next.text, next.length);
        if (!job->credentials.of[TQ_QUEUE])
            return -1;
        count++;
    }
    return count;
}

static int by_size(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* NAN if that cannot be said. */
static double difference_of(const struct tq_mirror_job *job, double points)
{
    return job->waiting_count && job->listed->priority > 0 ? (double)job->listed->priority - points
                                                           : NAN;
}

/* Under priority/basic they all differ by about 2^32, so the usual difference counts as none. */
static void correct(struct tq_mirror *mirror, const double *points, double *sorted)
{
    size_t count = 0;
    for (size_t at = 0; at < mirror->job_count; at++)
        if (!isnan(sorted[count] = difference_of(&mirror->jobs[at], points[at])))
            count++;
    qsort(sorted, count, sizeof *sorted, by_size);
    for (size_t at = 0; at < mirror->job_count; at++) {
        struct tq_mirror_job *job = &mirror->jobs[at];
        double difference = difference_of(job, points[at]);
        double priority = job->priority + (isnan(difference) ? 0 : difference - sorted[count / 2]);
        job->matched_priority = (int32_t)lround(fmin(fmax(priority, -INT32_MAX), INT32_MAX));
    }
}

int tq_mirror_match_order(struct tq_mirror *mirror, const struct tq_deployment *deployment,
                          struct tq_error *err)
{
    double *points = calloc(mirror->job_count + 1, 2 * sizeof *points);
    int status = points ? weigh(mirror, deployment, points, err) : tq_out_of_memory(err);
    for (int tried = 1; status == 0 && tried < MOST_QUEUES_TRIED; tried++) {
        int64_t moved = try_next_queues(mirror, points);
        if (moved == 0)
            break;
        status = moved < 0 ? tq_out_of_memory(err) : weigh(mirror, deployment, points, err);
    }
    if (status == 0)
        correct(mirror, points, points + mirror->job_count);
    free(points);
    return status;
}
