#include "core/kept_out.h"

static bool is_full(const struct tq_counter *counter)
{
    return counter->queued >= counter->limit->most_waiting;
}

struct tq_counter *tq_party_full_counter(const struct tq_party *party)
{
    for (size_t i = 0; i < party->counter_count; i++)
        if (is_full(party->counters[i]))
            return party->counters[i];
    return NULL;
}

static struct tq_party *first_party(const struct tq_tree *parties)
{
    return TQ_OWNER(parties->first, struct tq_party, among_kept_out);
}

/* Parties go by their first jobs. `parties` is NULL for a party that has none left. */
static void move(struct tq_party *party, struct tq_tree *parties)
{
    if (party->kept_out_among)
        tq_tree_remove(party->kept_out_among, &party->among_kept_out);
    party->kept_out_among = parties;
    if (parties)
        tq_tree_insert(parties, &party->among_kept_out, party->kept_out.first->key);
}

void tq_kept_out_release(struct tq_limits *limits, const struct tq_party *party)
{
    for (size_t i = 0; i < party->counter_count; i++)
        if (party->counters[i]->parked.first && !is_full(party->counters[i]))
            move(first_party(&party->counters[i]->parked), &limits->kept_out);
}

void tq_kept_out_add(struct tq_limits *limits, struct tq_job *job)
{
    struct tq_party *party = job->owner->party;
    job->state = TQ_JOB_KEPT_OUT;
    tq_tree_insert(&party->kept_out, &job->in_queue, (struct tq_key){ 0, job->number });
    if (party->kept_out.first == &job->in_queue)
        move(party, party->kept_out_among ? party->kept_out_among : &limits->kept_out);
}

void tq_kept_out_remove(struct tq_limits *limits, struct tq_job *job)
{
    struct tq_party *party = job->owner->party;
    tq_tree_remove(&party->kept_out, &job->in_queue);
    move(party, party->kept_out.root ? party->kept_out_among : NULL);
    tq_kept_out_release(limits, party);
}

struct tq_job *tq_kept_out_next(struct tq_limits *limits)
{
    for (struct tq_party *party; (party = first_party(&limits->kept_out));) {
        struct tq_counter *full = tq_party_full_counter(party);
        if (!full)
            return TQ_OWNER(party->kept_out.first, struct tq_job, in_queue);
        move(party, &full->parked);
        tq_kept_out_release(limits, party);
    }
    return NULL;
}
