/* Worker processes, which each run one piece of a batch at a time. They are processes because a
 * site's Lua state cannot be shared between threads. */
#ifndef TQ_EXPERIMENTS_CREW_H
#define TQ_EXPERIMENTS_CREW_H

#include "experiments/lab.h"

struct tq_crew;

/* Borrows `batch`. Workers are started as they are needed. NULL without memory. */
struct tq_crew *tq_crew_create(const struct tq_batch *batch, size_t most_workers);

/* Ends the workers, busy or not. Accepts NULL. */
void tq_crew_destroy(struct tq_crew *crew);

size_t tq_crew_busy_count(const struct tq_crew *crew);

/* Fewer than the most must be busy. Returns 0, or -1 with `err` filled. */
int tq_crew_assign(struct tq_crew *crew, size_t piece, struct tq_error *err);

/* Waits at most so long for a result, which the caller frees; `*memo` is NULL if none came. Returns
 * 0, or -1 with `err` filled, as when the piece failed. */
int tq_crew_collect(struct tq_crew *crew, int timeout_ms, struct tq_memo **memo,
                    struct tq_error *err);

#endif
