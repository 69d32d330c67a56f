#include "workloads/replicate.h"

#include <gsl/gsl_errno.h>
#include <stdlib.h>

#include "core/base/table.h"
#include "workloads/replicate_shake.h"

struct tq_replicator {
    struct tq_drawing drawing;
    struct tq_originals originals;
    struct tq_shaker shaker;
};

const char *tq_draw_name(size_t draw)
{
    static const char *const names[] = { "none", "shake", "users", "weeks", "resample", "seeds" };
    return draw < TQ_COUNT_OF(names) ? names[draw] : NULL;
}

const char *tq_block_name(int64_t block_ms)
{
    (void)block_ms;
    return "week";
}

uint64_t tq_replicate_seed(uint64_t seed, size_t number)
{
    uint64_t hash = tq_hash_word(tq_hash_word(1, seed), 0);
    return tq_hash_word(tq_hash_word(hash, number), 0) >> 2;
}

void tq_replicate_free(struct tq_replicate *replicate)
{
    tq_trace_destroy(replicate->trace);
    free(replicate->source_rows);
    *replicate = (struct tq_replicate){ 0 };
}

static int prepare(struct tq_replicator *replicator, const struct tq_trace *source,
                   const struct tq_site *site, struct tq_error *err)
{
    struct tq_drawing *drawing = &replicator->drawing;
    (void)site;
    if (drawing->draw == TQ_DRAW_SEEDS)
        return tq_bad_input(err, "only a generated workload takes fresh seeds; for a trace, use "
                                 "--draw shake or --draw resample");
    bool resamples = drawing->draw != TQ_DRAW_NONE && drawing->draw != TQ_DRAW_SHAKE;
    if (!resamples && (drawing->load != 0 || drawing->growth != 0))
        return tq_bad_input(err, "--draw %s cannot change the load; use --draw resample",
                            tq_draw_name(drawing->draw));
    if (tq_originals_init(&replicator->originals, source, drawing, err) < 0)
        return -1;
    if (resamples)
        return tq_bad_input(err, "this trace cannot be resampled; use --draw shake");
    replicator->shaker = drawing->draw == TQ_DRAW_SHAKE
                             ? tq_shaker_for(&replicator->originals, drawing->shake_ms)
                             : (struct tq_shaker){ .step_ms = 1 };
    drawing->shake_ms = replicator->shaker.reach_ms;
    return 0;
}

struct tq_replicator *tq_replicator_create(const struct tq_trace *source,
                                           const struct tq_site *site,
                                           const struct tq_drawing *drawing, struct tq_error *err)
{
    gsl_set_error_handler_off();
    struct tq_replicator *replicator = calloc(1, sizeof *replicator);
    if (replicator)
        replicator->drawing = *drawing;
    if ((replicator ? prepare(replicator, source, site, err) : tq_out_of_memory(err)) == 0)
        return replicator;
    tq_replicator_destroy(replicator);
    return NULL;
}

void tq_replicator_destroy(struct tq_replicator *replicator)
{
    if (!replicator)
        return;
    tq_originals_free(&replicator->originals);
    free(replicator);
}

const struct tq_drawing *tq_replicator_drawing(const struct tq_replicator *replicator)
{
    return &replicator->drawing;
}

/* NULL without memory. */
static gsl_rng *create_stream(uint64_t replicate_seed, uint64_t purpose)
{
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_taus2);
    if (rng)
        gsl_rng_set(rng, tq_hash_word(tq_hash_word(replicate_seed, purpose), 0) & UINT32_MAX);
    return rng;
}

static int list_copies(const struct tq_replicator *replicator, size_t number, tq_row_copies *copies,
                       struct tq_error *err)
{
    gsl_rng *rng = create_stream(tq_replicate_seed(replicator->drawing.seed, number), 1);
    bool has_room = rng && tq_shake(replicator->shaker, &replicator->originals, rng, copies);
    gsl_rng_free(rng);
    return has_room ? 0 : tq_out_of_memory(err);
}

int tq_replicator_draw(const struct tq_replicator *replicator, size_t number,
                       struct tq_replicate *replicate, struct tq_error *err)
{
    *replicate = (struct tq_replicate){ 0 };
    tq_row_copies copies = { 0 };
    int status = list_copies(replicator, number, &copies, err);
    if (status == 0)
        status = tq_row_copies_sort(&copies)
                     ? tq_replicate_build(&replicator->originals, &copies, replicate, err)
                     : tq_out_of_memory(err);
    free(copies.items);
    return status;
}
