/* Routes, defaults, and every cause for a rejection. */
#include "tests/core/twin_parts.h"

static int64_t default_limit_ms(const struct tq_identity *who)
{
    int64_t limit_ms = 0;
    if (who->queue)
        limit_ms = who->queue->default_limit_ms ? who->queue->default_limit_ms
                                                : who->queue->service.bounds.most_limit_ms;
    int64_t of_qos_ms = who->qos ? who->qos->bounds.most_limit_ms : 0;
    return of_qos_ms && (!limit_ms || of_qos_ms < limit_ms) ? of_qos_ms : limit_ms;
}

static void apply_default_amounts(struct twin *twin, const struct tq_queue_rules *queue,
                                  struct tq_request *request)
{
    int64_t *each = request->each.of;
    int64_t *total = request->total.of;
    if (request->has_default_cores && queue->default_millicores)
        each[TQ_MILLICORES] = queue->default_millicores;
    if (each[TQ_MEMORY_MIB] || total[TQ_MEMORY_MIB])
        return;
    each[TQ_MEMORY_MIB] = queue->default_memory_mib;
    if (twin_note(twin, TWIN_SAW_DEFAULT_MEMORY, queue->memory_mib_per_core > 0)) {
        each[TQ_MEMORY_MIB] = tq_divide_up(each[TQ_MILLICORES] * queue->memory_mib_per_core, 1000);
        total[TQ_MEMORY_MIB] =
            tq_divide_up(total[TQ_MILLICORES] * queue->memory_mib_per_core, 1000);
    }
}

/* Makes the job what it would be with those credentials. */
static void draft(struct twin *twin, struct twin_job *job, const struct tq_submission *submission,
                  const struct tq_credentials *credentials)
{
    *job = (struct twin_job){ .who = tq_directory_identify(&twin->directory, credentials),
                              .request = *submission->request };
    job->traits = (struct tq_traits){ .who = &job->who,
                                      .queue_capacity = &job->queue_capacity,
                                      .submit_ms = twin->now_ms,
                                      .eligible_ms = twin->now_ms,
                                      .limit_ms = submission->limit_ms,
                                      .priority = submission->priority };
    if (twin_note(twin, TWIN_SAW_DEFAULT_TIME,
                  submission->is_limit_missing && default_limit_ms(&job->who)))
        job->traits.limit_ms = default_limit_ms(&job->who);
    if (job->who.queue)
        apply_default_amounts(twin, job->who.queue, &job->request);
    twin_join_groups(twin, job);
}

static bool names_the_unknown(const struct twin *twin, const struct tq_identity *who)
{
    return (twin->rules->queue_count && !who->queue) ||
           (twin->rules->qos_count && *who->names.of[TQ_QOS] && !who->qos);
}

static bool is_between(int64_t amount, int64_t least, int64_t most)
{
    return amount >= least && (most == 0 || amount <= tq_max(most, 0));
}

static bool is_in_bounds(const struct tq_traits *job, const struct tq_job_bounds *bounds)
{
    const int64_t *asked = job->asked.of;
    return is_between(job->limit_ms, bounds->least_limit_ms, bounds->most_limit_ms) &&
           is_between(job->nodes, bounds->least_nodes, bounds->most_nodes) &&
           is_between(asked[TQ_MILLICORES], bounds->least_millicores, bounds->most_millicores) &&
           is_between(asked[TQ_MEMORY_MIB], bounds->least_memory_mib, bounds->most_memory_mib) &&
           is_between(asked[TQ_MILLIGPUS], bounds->least_milligpus, bounds->most_milligpus);
}

static bool is_refused_by(struct twin *twin, const struct twin_job *job,
                          const struct tq_service *service)
{
    bool has_access =
        tq_audience_is_empty(&service->allowed) || tq_audience_has(&service->allowed, &job->who);
    return twin_note(twin, TWIN_SAW_NO_ACCESS, !has_access) ||
           twin_note(twin, TWIN_SAW_OUT_OF_BOUNDS, !is_in_bounds(&job->traits, &service->bounds));
}

static bool queue_takes(struct twin *twin, struct twin_job *job)
{
    return twin_shape(twin, job) &&
           !(job->who.queue && is_refused_by(twin, job, &job->who.queue->service));
}

/* If there is ever time enough, it is now or at the end of a reservation within a week. */
static bool is_always_reserved(const struct twin *twin, const struct twin_job *job)
{
    for (int64_t time_ms = twin->now_ms; time_ms <= twin->now_ms + TWIN_WEEK_MS;
         time_ms = twin_reservation_end_ms(twin, time_ms, true)) {
        struct twin_offer empty = { .job = job, .open = job->nodes, .room = twin->capacity };
        twin_apply_reservations(twin, time_ms, true, &empty);
        if (twin_fits(twin, &empty))
            return false;
    }
    return true;
}

static bool could_run(struct twin *twin, struct twin_job *job)
{
    return queue_takes(twin, job) && !(job->who.qos && is_refused_by(twin, job, job->who.qos)) &&
           !twin_note(twin, TWIN_SAW_ALONE_OVER_LIMIT, twin_is_alone_over_limit(twin, job)) &&
           !twin_note(twin, TWIN_SAW_ALWAYS_RESERVED, is_always_reserved(twin, job));
}

static bool finds_a_queue(struct twin *twin, struct twin_job *job,
                          const struct tq_submission *submission)
{
    struct tq_credentials credentials = { { 0 } };
    if (submission->credentials)
        credentials = *submission->credentials;
    draft(twin, job, submission, &credentials);
    if (twin_note(twin, TWIN_SAW_UNKNOWN_NAME, names_the_unknown(twin, &job->who)))
        return false;
    const struct tq_queue_rules *named = job->who.queue;
    if (!named || !named->route_count)
        return could_run(twin, job);
    if (!queue_takes(twin, job))
        return false;
    for (size_t i = 0; i < named->route_count; i++) {
        credentials.of[TQ_QUEUE] = named->routes[i]->service.name;
        draft(twin, job, submission, &credentials);
        if (could_run(twin, job)) {
            twin_note(twin, TWIN_SAW_LATER_ROUTE, i > 0);
            return true;
        }
    }
    return false;
}

struct twin_job *twin_submit(struct twin *twin, const struct tq_submission *submission)
{
    struct twin_job *job = &twin->jobs[twin->job_count++];
    if (finds_a_queue(twin, job, submission) &&
        !twin_note(twin, TWIN_SAW_TOO_MANY_SUBMITTED, twin_is_one_too_many(twin, job)))
        job->state = twin_has_waiting_limit(twin, job) ? TWIN_KEPT_OUT : TWIN_WAITING;
    return job;
}
