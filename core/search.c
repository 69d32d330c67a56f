#include "core/search.h"

#include "core/shortage.h"

/* Past this many, looking at each released node for each bucket costs more than it saves. */
#define MOST_RELEASES_READ 16

struct search {
    struct tq_view *view;
    struct tq_trial *trial;
    struct tq_key after; /* jobs up to here have had their turn */
    bool is_settled;
    uint64_t first_release; /* if settled: the position of the first that is new */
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
        struct tq_job_summary alone = tq_job_summary(job);
        if (!rules_out(sieve, &alone))
            return job;
    }
    return NULL;
}

/* The least memory with which no vnode of the family fits on a newly released node. */
static int64_t too_much_for_released_mib(const struct search *search, const struct tq_shape *family)
{
    const struct tq_cluster *cluster = &search->view->cluster;
    int64_t most_mib = -1;
    for (uint64_t position = search->first_release; position < cluster->releases.end; position++) {
        const struct tq_node *node =
            &cluster->nodes[tq_change_at(&cluster->releases, position)->node];
        if (tq_shape_can_use(family, node->class_index) &&
            tq_room_slots(node->room, node->node_class, tq_shape_smallest_part(family)) > 0)
            most_mib = tq_max(most_mib, node->room[TQ_MEMORY_MIB]);
    }
    return family->parts.count > 1 && most_mib >= 0 ? INT64_MAX : most_mib + 1;
}

static void enter(struct tq_view *view, const struct tq_job *job)
{
    tq_view_had_memory(view, tq_heap_push(&view->candidates, tq_job_key(job), job->slot));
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
    const struct tq_shape *family = root->shape->family;
    if (search->is_settled)
        sieve.unfit_memory_mib = too_much_for_released_mib(search, family);
    if (root->subtree.least_memory_mib >= sieve.unfit_memory_mib)
        return;
    if (bucket->short_of.count > 0)
        sieve.unfit_memory_mib =
            tq_min(sieve.unfit_memory_mib, tq_unfit_memory_mib(&view->cluster, family));
    const struct tq_job *job = first_under(&sieve, bucket->jobs.root);
    if (job)
        enter(view, job);
}

static void nominate_from_every_bucket(struct search *search)
{
    struct tq_view *view = search->view;
    for (struct tq_link *link = view->queue.buckets.first;
         link && link->key.major <= view->cluster.idle_millicores;
         link = tq_link_step(link, TQ_RIGHT)) {
        struct tq_bucket *bucket = TQ_OWNER(link, struct tq_bucket, by_cores);
        bucket->refusal_count = 0;
        nominate(search, bucket);
    }
}

static void nominate_all(struct search *search)
{
    struct tq_view *view = search->view;
    struct tq_queue *queue = &view->queue;
    view->candidates.count = 0;
    for (struct tq_link *link = queue->arrivals.first; link;) {
        struct tq_job *job = job_of(link);
        link = tq_link_step(link, TQ_RIGHT);
        if (job != tq_queue_first(queue))
            enter(view, job);
        else
            tq_queue_index(queue, job);
    }
    if (!search->is_settled || search->first_release < view->cluster.releases.end)
        nominate_from_every_bucket(search);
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

/* Gives the job its turn, and enters the next of its bucket. */

static struct tq_verdict offer(struct search *search, struct tq_job *job)
{
    struct tq_view *view = search->view;
    struct tq_verdict verdict = { .is_firm = true };
    bool is_arrival = job->state == TQ_JOB_ARRIVED;
    search->after = tq_job_key(job);
    if (is_eligible(view, search->trial, job)) {
        verdict = search->trial->try_start(search->trial->self, job);
        if (!verdict.started)
            note_refusal(job, verdict);
    }
    if (!is_arrival)
        nominate(search, job->shape->bucket);
    else if (!verdict.started)
        tq_queue_index(&view->queue, job);
    return verdict;
}

bool tq_search(struct tq_view *view, struct tq_trial *trial, bool is_settled)
{
    const struct tq_change_log *releases = &view->cluster.releases;
    int64_t worth_reading = tq_min(MOST_RELEASES_READ, (int64_t)view->cluster.node_count - 1);
    is_settled &= tq_change_log_reaches(releases, view->searched_at, (uint64_t)worth_reading);
    struct search search = { view, trial, view->queue.order.first->key, is_settled,
                             view->searched_at };
    view->searched_at = releases->end;
    bool all_firm = true;
    bool has_loose_refusal = false;
    nominate_all(&search);
    while (view->candidates.count > 0 && !view->out_of_memory) {
        struct tq_verdict verdict =
            offer(&search, view->jobs.records.items[tq_heap_pop(&view->candidates)]);
        if (!verdict.started && !verdict.is_firm) {
            has_loose_refusal = true;
            all_firm = false;
        } else if (verdict.started && has_loose_refusal) {
            has_loose_refusal = false;
            nominate_all(&search);
        }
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
