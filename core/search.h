/* Offers a policy the waiting jobs that fit now, in backfill order, without walking the queue. Each
 * refusal says which other jobs of the family it covers, and those are skipped by
 * whole subtrees. */
#ifndef TQ_CORE_SEARCH_H
#define TQ_CORE_SEARCH_H

#include "core/view.h"

struct tq_verdict {
    bool started;
    /* If it did not start: no job of its shape with at least this limit can, until
     * another starts. */
    int64_t limit_ms;
    /* ... nor after that, nor with more memory or disk. */
    bool is_firm;
};

struct tq_trial {
    void *self;
    /* Starts `job`, which fits now, or refuses it. It starts no other. */
    struct tq_verdict (*try_start)(void *self, struct tq_job *job);
    /* A job with more cores than `spare_millicores` is offered only if its limit is at most
     * `window_ms`. The policy may lower both as the search goes. */
    int64_t spare_millicores, window_ms;
};

/* False if no job waits behind the first, or if none is small enough for the idle cores. Ask once a
 * round, before any later job starts: this is what settles which job is the first. */
bool tq_search_is_worthwhile(struct tq_view *view);

/* Offers the jobs behind the first that are within their limits and the backfill depth; in the
 * second round, all those over only a soft limit. It leaves every arrival in its bucket or started.
 *
 * `is_settled` promises that the trial would refuse every job that it has refused or was never
 * offered, but for the nodes released since the last search. Then only arrivals are offered, and
 * jobs that could use those nodes. Returns true if every refusal was firm, without which no later
 * search is settled. */
bool tq_search(struct tq_view *view, struct tq_trial *trial, bool is_settled);

#endif
