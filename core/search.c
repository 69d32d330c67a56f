#include "core/search.h"

#include "core/shortage.h"

struct search {
    struct tq_view *view;
    struct tq_trial *trial;
    struct tq_key after; /* jobs up to here have had their turn */
};

/* What is ruled out in one bucket, besides its refusals. */
struct sieve {
    const struct tq_bucket *bucket;
    struct tq_key after;
    int64_t longest_ms, unfit_memory_mib;
};

static struct tq_job *job_of(const struct tq_link *link)
{
    return TQ_OWNER(link, struct tq_job, in_bucket);
}

static int64_t longest_ms(const struct tq_trial *trial, int64_t millicores)
{
    return millicores > trial->spare_millicores ? trial->window_ms : INT64_MAX;
}

static bool rules_out(const struct sieve *sieve, const struct tq_job_summary *jobs)
{
    if (jobs->least_limit_ms > sieve->longest_ms ||
        jobs->least_memory_mib >= sieve->unfit_memory_mib)
        return true;
    size_t count = sieve->bucket->refusal_count;
    for (size_t i = 0; i < count && i < TQ_REFUSALS_KEPT; i++) {
        const struct tq_refusal *refusal = &sieve->bucket->refusals[i];
        if (jobs->least_limit_ms >= refusal->limit_ms &&
            jobs->least_memory_mib >= refusal->least_memory_mib &&
            jobs->most_memory_mib <= refusal->most_memory_mib)
            return true;
    }
    return false;
}

static struct tq_job *first_under(const struct sieve *sieve, const struct tq_link *link)
{
    for (; link && !rules_out(sieve, &job_of(link)->subtree); link = link->child[TQ_RIGHT]) {
        if (!tq_key_before(sieve->after, link->key))
            continue;
        struct tq_job *found = first_under(sieve, link->child[TQ_LEFT]);
        if (found)
            return found;
        struct tq_job *job = job_of(link);
        int64_t memory_mib = job->shape->memory_mib;
        if (!rules_out(sieve, &(struct tq_job_summary){ job->limit_ms, memory_mib, memory_mib }))
            return job;
    }
    return NULL;
}

/* Enters the bucket's next job that is not ruled out. */
static void nominate(struct search *search, const struct tq_bucket *bucket)
{
    struct tq_view *view = search->view;
    const struct tq_job *root = job_of(bucket->jobs.root);
    int64_t millicores = bucket->by_cores.key.major;
    struct sieve sieve = { bucket, search->after, longest_ms(search->trial, millicores),
                           INT64_MAX };
    if (!root || millicores > view->cluster.idle_millicores ||
        root->subtree.least_limit_ms > sieve.longest_ms)
        return;
    if (bucket->short_of.count > 0)
        sieve.unfit_memory_mib = tq_unfit_memory_mib(&view->cluster, root->shape->family);
    const struct tq_job *job = first_under(&sieve, bucket->jobs.root);
    if (job)
        tq_view_had_memory(view, tq_heap_push(&view->candidates, tq_job_key(job), job->slot));
}

static void nominate_from_every_bucket(struct search *search)
{
    struct tq_view *view = search->view;
    view->candidates.count = 0;
    for (struct tq_link *link = view->queue.buckets.first;
         link && link->key.major <= view->cluster.idle_millicores;
         link = tq_link_step(link, TQ_RIGHT)) {
        struct tq_bucket *bucket = TQ_OWNER(link, struct tq_bucket, by_cores);
        bucket->refusal_count = 0;
        nominate(search, bucket);
    }
}

static bool is_eligible(const struct tq_view *view, const struct tq_trial *trial,
                        const struct tq_job *job)
{
    return job->limit_ms <= longest_ms(trial, job->shape->millicores) &&
           !tq_known_not_to_fit(&view->cluster, job->shape) &&
           tq_fits_now(&view->cluster, job->shape);
}

static void note_refusal(const struct tq_job *job, struct tq_verdict verdict)
{
    struct tq_bucket *bucket = job->shape->bucket;
    int64_t memory_mib = job->shape->memory_mib;
    bucket->refusals[bucket->refusal_count++ % TQ_REFUSALS_KEPT] =
        (struct tq_refusal){ verdict.limit_ms, memory_mib,
                             verdict.is_firm ? INT64_MAX : memory_mib };
}

static void index_arrivals(struct tq_queue *queue)
{
    for (struct tq_job *job; (job = tq_queue_first_arrival(queue));)
        tq_queue_index(queue, job);
}

bool tq_search_queue(struct tq_view *view, struct tq_trial *trial)
{
    index_arrivals(&view->queue);
    struct search search = { view, trial, view->queue.order.first->key };
    bool all_firm = true;
    bool has_loose_refusal = false;
    nominate_from_every_bucket(&search);
    while (view->candidates.count > 0 && !view->out_of_memory) {
        struct tq_job *job = view->jobs.records.items[tq_heap_pop(&view->candidates)];
        search.after = tq_job_key(job);
        if (is_eligible(view, trial, job)) {
            struct tq_verdict verdict = trial->try_start(trial->self, job);
            if (verdict.started && has_loose_refusal) {
                has_loose_refusal = false;
                nominate_from_every_bucket(&search);
                continue;
            }
            if (!verdict.started) {
                note_refusal(job, verdict);
                has_loose_refusal |= !verdict.is_firm;
                all_firm &= verdict.is_firm;
            }
        }
        nominate(&search, job->shape->bucket);
    }
    return all_firm;
}

bool tq_search_arrivals(struct tq_view *view, struct tq_trial *trial)
{
    const struct tq_job *first = tq_queue_first(&view->queue);
    bool all_firm = true;
    for (struct tq_job *job; (job = tq_queue_first_arrival(&view->queue));) {
        if (job != first && is_eligible(view, trial, job)) {
            struct tq_verdict verdict = trial->try_start(trial->self, job);
            if (verdict.started)
                continue;
            all_firm &= verdict.is_firm;
        }
        tq_queue_index(&view->queue, job);
    }
    return all_firm;
}

bool tq_search_is_worthwhile(struct tq_view *view)
{
    struct tq_queue *queue = &view->queue;
    int64_t idle_millicores = view->cluster.idle_millicores;
    if (queue->order.first == queue->order.last)
        return false;
    for (struct tq_job *job; (job = tq_queue_first_arrival(queue)); tq_queue_index(queue, job))
        if (job->shape->millicores <= idle_millicores)
            return true;
    return queue->buckets.first->key.major <= idle_millicores;
}
