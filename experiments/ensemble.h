/* The replicates of one source, drawn in one way. */
#ifndef TQ_EXPERIMENTS_ENSEMBLE_H
#define TQ_EXPERIMENTS_ENSEMBLE_H

#include "analysis/groups.h"
#include "experiments/sentence.h"
#include "experiments/source.h"
#include "workloads/replicate.h"

struct tq_ensemble_options {
    /* A recipe takes fresh seeds whatever this says. With a load or growth, shaking gives way to
     * resampling. */
    struct tq_drawing drawing;
    int64_t warmup_ms;
    bool tells_growth; /* in its method; a plan has several, and tells them itself */
    bool has_feedback; /* a user submits again only after earlier jobs end */
};

struct tq_ensemble {
    const struct tq_source *source;
    struct tq_ensemble_options options; /* with the drawing settled */
    struct tq_replicator *replicator;   /* NULL for a recipe */
    struct tq_fingerprint fingerprint;
};

/* Borrows `source`. Returns NULL and fills `err` on failure. */
struct tq_ensemble *tq_ensemble_create(const struct tq_source *source,
                                       const struct tq_ensemble_options *options,
                                       struct tq_error *err);

/* Accepts NULL. */
void tq_ensemble_destroy(struct tq_ensemble *ensemble);

/* The groups of the source's jobs, as its home makes them. */
const struct tq_groups *tq_ensemble_groups(const struct tq_ensemble *ensemble, enum tq_grouping by);

/* Returns 0, or -1 with `err` filled. Either way, free `replicate`. */
int tq_ensemble_draw(const struct tq_ensemble *ensemble, size_t number,
                     struct tq_replicate *replicate, struct tq_error *err);

/* Says how the replicates were drawn, and what an interval over them holds for. */
struct tq_sentence tq_ensemble_method(const struct tq_ensemble *ensemble, size_t replicate_count);

#endif
