#include "tests/core/twin.h"

#include "core/features.h"
#include "policies/registry.h"
#include "tests/support/test.h"

static void decide(struct twin *twin, enum tq_decision_kind kind, const struct twin_job *job)
{
    twin->decisions[twin->decision_count].kind = kind;
    twin->decisions[twin->decision_count++].job = (int)(job - twin->jobs);
}

static bool waits(const struct twin_job *job)
{
    return job->state == TWIN_WAITING || job->state == TWIN_BOOKED;
}

static bool is_planned(const struct twin_job *job)
{
    return job->state == TWIN_RUNNING || job->state == TWIN_BOOKED;
}

static int64_t planned_end_ms(const struct twin *twin, const struct twin_job *job)
{
    int64_t end_ms = job->start_ms + job->limit_ms;
    return job->state == TWIN_RUNNING ? tq_max(end_ms, twin->now_ms + 1) : end_ms;
}

static struct twin_amounts free_at(const struct twin *twin, int64_t time_ms)
{
    struct twin_amounts amounts = twin_capacity(twin);
    for (const struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++)
        if (is_planned(job) && job->start_ms <= time_ms && time_ms < planned_end_ms(twin, job))
            twin_subtract(&amounts, &job->allocation.held);
    return amounts;
}

static struct twin_amounts free_during(const struct twin *twin, int64_t from_ms, int64_t limit_ms)
{
    struct twin_amounts least = free_at(twin, from_ms);
    for (const struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++) {
        if (!is_planned(job) || job->start_ms <= from_ms || job->start_ms >= from_ms + limit_ms)
            continue;
        struct twin_amounts then = free_at(twin, job->start_ms);
        for (int node = 0; node < TWIN_NODES; node++)
            for (int at = 0; at < TWIN_WIDTH; at++)
                least.on[node][at] = tq_min(least.on[node][at], then.on[node][at]);
    }
    return least;
}

static bool fits_at(const struct twin *twin, const struct twin_job *job, int64_t time_ms,
                    const struct twin_guard *guard, struct twin_allocation *allocation)
{
    struct twin_amounts room = free_during(twin, time_ms, job->limit_ms);
    struct twin_amounts idle = free_at(twin, time_ms);
    return twin_place(twin, job, &room, &idle, guard, allocation);
}

/* Only an end can make room, so it tries now and then every end. */
static int64_t earliest_fit(const struct twin *twin, const struct twin_job *job,
                            struct twin_allocation *allocation)
{
    int64_t time_ms = twin->now_ms;
    while (!fits_at(twin, job, time_ms, NULL, allocation)) {
        int64_t next_ms = INT64_MAX;
        for (const struct twin_job *other = twin->jobs; other < twin->jobs + twin->job_count;
             other++)
            if (is_planned(other) && planned_end_ms(twin, other) > time_ms)
                next_ms = tq_min(next_ms, planned_end_ms(twin, other));
        REQUIRE(next_ms != INT64_MAX);
        time_ms = next_ms;
    }
    return time_ms;
}

/* Books the job for then, or starts it if that is now. */
static void put(struct twin *twin, struct twin_job *job, int64_t start_ms,
                const struct twin_allocation *allocation)
{
    job->start_ms = start_ms;
    job->allocation = *allocation;
    job->state = start_ms == twin->now_ms ? TWIN_RUNNING : TWIN_BOOKED;
    if (job->state == TWIN_RUNNING)
        decide(twin, TQ_DECISION_START, job);
}

static void put_earliest(struct twin *twin, struct twin_job *job)
{
    struct twin_allocation allocation;
    put(twin, job, earliest_fit(twin, job, &allocation), &allocation);
}

static bool try_now(struct twin *twin, struct twin_job *job, const struct twin_guard *guard)
{
    struct twin_allocation allocation;
    if (!fits_at(twin, job, twin->now_ms, guard, &allocation))
        return false;
    put(twin, job, twin->now_ms, &allocation);
    return true;
}

/* Fills `queue` with the waiting jobs by that rank, lowest first, then by submission; ends it with
 * NULL. */
static void line_up(struct twin *twin, struct twin_job **queue,
                    int64_t (*rank)(const struct twin_job *))
{
    int count = 0;
    for (struct twin_job *job = twin->jobs; job < twin->jobs + twin->job_count; job++) {
        if (!waits(job))
            continue;
        int at = count++;
        for (; at > 0 && rank(queue[at - 1]) > rank(job); at--)
            queue[at] = queue[at - 1];
        queue[at] = job;
    }
    queue[count] = NULL;
}

static int64_t by_priority(const struct twin_job *job)
{
    return -job->priority;
}

static int64_t by_promise(const struct twin_job *job)
{
    return job->state == TWIN_BOOKED ? job->start_ms : INT64_MAX;
}

static void pass_fcfs_or_easy(struct twin *twin, struct twin_job **queue)
{
    while (*queue && try_now(twin, *queue, NULL))
        queue++;
    if (!*queue || twin->policy.backfill == &tq_fcfs)
        return;
    const struct twin_job *first = *queue;
    struct twin_allocation unused;
    int64_t reserved_ms = earliest_fit(twin, first, &unused);
    while (*++queue) {
        struct twin_amounts future = free_at(twin, reserved_ms);
        struct twin_guard guard = { first, &future };
        try_now(twin, *queue, twin->now_ms + (*queue)->limit_ms > reserved_ms ? &guard : NULL);
    }
}

static void pass_conservative(struct twin *twin, struct twin_job **queue)
{
    int64_t depth = twin->policy.backfill_settings[0];
    int64_t booked = 0;
    for (struct twin_job **job = queue; *job; job++)
        if (!try_now(twin, *job, NULL) && (depth == 0 || booked++ < depth))
            put_earliest(twin, *job);
    for (struct twin_job **job = queue; *job; job++)
        if ((*job)->state == TWIN_BOOKED)
            (*job)->state = TWIN_WAITING;
}

static bool promise_holds(const struct twin *twin, const struct twin_job *job)
{
    struct twin_amounts left = free_during(twin, job->start_ms, job->limit_ms);
    twin_subtract(&left, &job->allocation.held);
    for (int node = 0; node < TWIN_NODES; node++)
        for (int at = 0; at < TWIN_WIDTH; at++)
            if (left.on[node][at] < 0)
                return false;
    return job->start_ms >= twin->now_ms;
}

/* Starts the jobs that are due, and moves those whose place an overrun has taken. */
static void keep_promises(struct twin *twin)
{
    struct twin_job *queue[TWIN_JOBS + 1];
    line_up(twin, queue, by_promise);
    int promised = 0;
    for (; queue[promised] && queue[promised]->state == TWIN_BOOKED; promised++)
        queue[promised]->state = TWIN_WAITING;
    for (int i = 0; i < promised; i++) {
        if (promise_holds(twin, queue[i]))
            put(twin, queue[i], queue[i]->start_ms, &queue[i]->allocation);
        else
            put_earliest(twin, queue[i]);
    }
}

static void pass_guaranteed(struct twin *twin, struct twin_job **queue)
{
    keep_promises(twin);
    for (struct twin_job **job = queue; *job && twin->left_since_pass; job++) {
        if ((*job)->state != TWIN_BOOKED)
            continue;
        (*job)->state = TWIN_WAITING;
        struct twin_allocation allocation;
        int64_t start_ms = earliest_fit(twin, *job, &allocation);
        REQUIRE(start_ms <= (*job)->start_ms);
        put(twin, *job, start_ms, start_ms < (*job)->start_ms ? &allocation : &(*job)->allocation);
    }
    for (struct twin_job **job = queue; *job; job++)
        if ((*job)->state == TWIN_WAITING)
            put_earliest(twin, *job);
}

static void on_pass(struct twin *twin)
{
    struct twin_job *queue[TWIN_JOBS + 1];
    line_up(twin, queue, by_priority);
    if (twin->policy.backfill == &tq_guaranteed)
        pass_guaranteed(twin, queue);
    else if (twin->policy.backfill == &tq_conservative)
        pass_conservative(twin, queue);
    else
        pass_fcfs_or_easy(twin, queue);
    twin->left_since_pass = false;
}

/* How totals are shared out depends on the site alone, and has tests of its own. */
static void share_out_totals(const struct twin *twin, struct twin_job *job)
{
    struct tq_node_class classes[TWIN_NODES];
    struct tq_site matching = { classes, 0 };
    for (size_t i = 0; i < twin->site->class_count; i++)
        if (twin->site->classes[i].count &&
            tq_features_match(job->request.features, &twin->site->classes[i]))
            classes[matching.class_count++] = twin->site->classes[i];
    tq_parts parts = { 0 };
    enum tq_reason unused;
    if (tq_parts_resolve(&matching, &job->request, &parts, &unused) == TQ_RESOLVED)
        for (size_t p = 0; p < parts.count; p++)
            for (int64_t i = 0; i < parts.items[p].count; i++)
                job->vnodes[job->vnode_count++] = parts.items[p].need;
    free(parts.items);
}

static void on_submit(struct twin *twin, const struct tq_submission *submission)
{
    struct twin_job *job = &twin->jobs[twin->job_count++];
    *job = (struct twin_job){ .request = *submission->request,
                              .limit_ms = submission->limit_ms,
                              .priority = submission->priority };
    for (int r = TQ_MEMORY_MIB; r <= TQ_DISK_MIB; r++)
        if (tq_site_capacity(twin->site).of[r] == 0)
            job->request.each.of[r] = job->request.total.of[r] = 0;
    if (tq_request_has_total(&job->request))
        share_out_totals(twin, job);
    else
        while (job->vnode_count < (int)job->request.vnodes)
            job->vnodes[job->vnode_count++] = job->request.each;
    struct twin_amounts empty = twin_capacity(twin);
    if (job->vnode_count > 0 && twin_place(twin, job, &empty, &empty, NULL, &job->allocation))
        job->state = TWIN_WAITING;
    else
        decide(twin, TQ_DECISION_REJECT, job);
}

void twin_step(struct twin *twin, const struct tq_event *event)
{
    struct twin_job *job = &twin->jobs[event->job];
    twin->now_ms = event->time_ms;
    twin->decision_count = 0;
    if (event->kind == TQ_EVENT_SUBMIT) {
        on_submit(twin, &event->submission);
    } else if (event->kind == TQ_EVENT_PASS) {
        on_pass(twin);
    } else if (event->kind == TQ_EVENT_CANCEL && job->state == TWIN_RUNNING) {
        decide(twin, TQ_DECISION_STOP, job);
    } else {
        job->state = TWIN_GONE;
        twin->left_since_pass = true;
    }
}
