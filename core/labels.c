#include "core/labels.h"

#define STRIDE (INT64_C(1) << 24)
#define LEAST_GAP 64

static void relabel(struct tq_link *link, int64_t label)
{
    struct tq_job *job = TQ_RULED_JOB(link, in_ranking);
    job->key.minor = label;
    link->key = job->in_queue.key = job->in_bucket.key = job->key;
}

/* Spreads out the shortest stretch from `first` on that is sparse enough: the longer, the sparser
 * (Dietz and Sleator, 1987). */
static void make_room(int64_t base, struct tq_link *first)
{
    int64_t count = 1;
    const struct tq_link *end = first;
    for (; end && (end->key.minor - base) / count < LEAST_GAP * count; count++)
        end = tq_link_step(end, TQ_RIGHT);
    int64_t gap = end ? (end->key.minor - base) / count : STRIDE;
    for (struct tq_link *link = first; link != end; link = tq_link_step(link, TQ_RIGHT))
        relabel(link, base += gap);
}

struct tq_key tq_label_between(const struct tq_link *ahead, struct tq_link *behind)
{
    if (!behind)
        return (struct tq_key){ 0, ahead ? ahead->key.minor + STRIDE : 0 };
    if (!ahead)
        return (struct tq_key){ 0, behind->key.minor - STRIDE };
    int64_t base = ahead->key.minor;
    if (behind->key.minor - base < 2)
        make_room(base, behind);
    return (struct tq_key){ 0, base + (behind->key.minor - base) / 2 };
}
