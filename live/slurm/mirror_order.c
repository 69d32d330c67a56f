/* Slurm's priorities hold more than its settings tell: an operator's changes, the site's own
 * factor, and usage that we cannot see. So each job's own priority is made to carry the difference.
 */
#include <math.h>
#include <stdlib.h>

#include "config/slurm_files.h"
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

int tq_mirror_waive_bounds(struct tq_mirror *mirror, struct tq_deployment *deployment,
                           struct tq_error *err)
{
    struct tq_rules *rules =
        tq_arena_copy(&mirror->listing.arena, deployment->policy.rules, sizeof *rules);
    if (!rules)
        return tq_out_of_memory(err);
    rules->vouches_for_accepted = true;
    deployment->policy.rules = rules;
    return 0;
}

/* Whether the rules reject a job that waits in Slurm for one of `reasons`. */
static bool is_rejected(const struct tq_mirror_job *job, double points, const char *reasons)
{
    return isnan(points) && !job->running_count && tq_slurm_is(job->listed->reason, reasons);
}

/* Slurm has exceptions that the import lacks, as where a QOS lifts a partition's time limit. The
 * core can only waive bounds for all, so the jobs that they stop in Slurm too are then held. */
static int follow_exceptions(struct tq_mirror *mirror, struct tq_deployment *deployment,
                             double *points, struct tq_error *err)
{
    static const char usual[] = "Priority Resources Licenses Reservation";
    size_t count = mirror->job_count, first = 0;
    while (first < count && !is_rejected(&mirror->jobs[first], points[first], usual))
        first++;
    if (first == count)
        return 0;
    const struct tq_rules *strict = deployment->policy.rules;
    double *waived = points + count;
    if (tq_mirror_waive_bounds(mirror, deployment, err) != 0 ||
        weigh(mirror, deployment, waived, err) != 0)
        return -1;
    for (size_t at = first; at < count; at++) {
        if (!is_rejected(&mirror->jobs[at], points[at], usual) || isnan(waived[at]))
            continue;
        mirror->waives_bounds = true;
        if (!tq_mirror_leave_out(mirror, "bounds and access lists that Slurm lets it past",
                                 mirror->jobs[at].label))
            return tq_out_of_memory(err);
    }
    for (size_t at = 0; mirror->waives_bounds && at < count; at++) {
        mirror->jobs[at].spec->is_held |=
            is_rejected(&mirror->jobs[at], points[at], "Partition* QOS* Assoc* Account* Max*");
        points[at] = waived[at];
    }
    if (!mirror->waives_bounds)
        deployment->policy.rules = strict;
    return 0;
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

int tq_mirror_match_order(struct tq_mirror *mirror, struct tq_deployment *deployment,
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
    if (status == 0 && (status = follow_exceptions(mirror, deployment, points, err)) == 0)
        correct(mirror, points, points + mirror->job_count);
    free(points);
    return status;
}
