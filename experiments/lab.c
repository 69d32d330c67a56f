#include "experiments/lab.h"

#include <stdlib.h>

#include "core/base/array.h"
#include "core/base/table.h"
#include "experiments/crew.h"
#include "experiments/meter.h"

/* How often a shard looks at what the others have done. */
#define REFRESH_MS 50

struct tq_lab {
    struct tq_lab_options options;
    struct tq_journal *journal;
    struct tq_meter meter;
    int64_t refreshed_ms;
    bool is_follower; /* a rank that writes no answer */
};

/* One batch, as this shard goes through it. */
struct shift {
    struct tq_lab *lab;
    const struct tq_batch *batch;
    TQ_ARRAY(size_t) pieces;
    struct tq_table listed; /* by key, to a piece plus one */
    size_t next, done_count;
};

static bool is_known(const struct shift *shift, size_t piece)
{
    return tq_journal_find(shift->lab->journal, shift->batch->keys[piece]);
}

/* False without memory. */
static bool list_piece(struct shift *shift, size_t piece)
{
    const struct tq_fingerprint *keys = shift->batch->keys;
    for (size_t probes = 0, at;
         (at = tq_table_next(&shift->listed, keys[piece].words[0], &probes));)
        if (tq_fingerprint_compare(&keys[at - 1], &keys[piece]) == 0)
            return true;
    return is_known(shift, piece) ||
           (TQ_PUSH(shift->pieces, piece) &&
            tq_table_add(&shift->listed, keys[piece].words[0], piece + 1));
}

/* Pieces are dealt out in turn. A shard that needs them all never waits for another, which may be
 * dead or not yet started: after its own, it takes the others' from their far ends. */
static bool list_pieces(struct shift *shift, bool needs_all)
{
    const struct tq_shard *shard = &shift->lab->options.shard;
    size_t count = shift->batch->count;
    for (size_t piece = shard->index; piece < count; piece += shard->count)
        if (!list_piece(shift, piece))
            return false;
    for (size_t step = 1; needs_all && step < shard->count; step++) {
        size_t owner = (shard->index + step) % shard->count;
        for (size_t left = (count + shard->count - 1 - owner) / shard->count; left > 0; left--)
            if (!list_piece(shift, owner + (left - 1) * shard->count))
                return false;
    }
    return true;
}

static int look_at_others(struct tq_lab *lab, int64_t unless_within_ms, struct tq_error *err)
{
    if (lab->options.shard.count == 1 || tq_clock_ms() - lab->refreshed_ms < unless_within_ms)
        return 0;
    int status = tq_journal_refresh(lab->journal, err);
    lab->refreshed_ms = tq_clock_ms();
    return status;
}

static int hand_out(struct shift *shift, struct tq_crew *crew, struct tq_error *err)
{
    while (shift->next < shift->pieces.count &&
           tq_crew_busy_count(crew) < shift->lab->options.workers) {
        size_t piece = shift->pieces.items[shift->next++];
        if (look_at_others(shift->lab, REFRESH_MS, err) < 0)
            return -1;
        if (is_known(shift, piece))
            shift->done_count++;
        else if (tq_crew_assign(crew, piece, err) < 0)
            return -1;
    }
    return 0;
}

static int work(struct shift *shift, struct tq_crew *crew, struct tq_error *err)
{
    struct tq_lab *lab = shift->lab;
    lab->meter.started_ms = tq_clock_ms();
    while (hand_out(shift, crew, err) == 0) {
        if (tq_crew_busy_count(crew) == 0)
            return 0;
        tq_meter_show(&lab->meter, shift->done_count, shift->pieces.count - shift->done_count);
        struct tq_memo *memo;
        if (tq_crew_collect(crew, TQ_METER_REFRESH_MS, &memo, err) < 0)
            break;
        shift->done_count += memo != NULL;
        if (memo && tq_journal_add(lab->journal, memo, err) < 0)
            break;
    }
    return -1;
}

static int settle(const struct shift *shift, struct tq_error *err)
{
    if (look_at_others(shift->lab, 0, err) < 0)
        return -1;
    for (size_t piece = 0; piece < shift->batch->count; piece++)
        if (!is_known(shift, piece))
            return TQ_LEFT_TO_OTHERS;
    return 0;
}

int tq_lab_run(struct tq_lab *lab, const struct tq_batch *batch, enum tq_lab_stage stage,
               struct tq_error *err)
{
    if (lab->is_follower && !lab->options.folder)
        return TQ_LEFT_TO_OTHERS;
    const struct tq_shard *shard = &lab->options.shard;
    struct shift shift = { .lab = lab, .batch = batch };
    struct tq_crew *crew = tq_crew_create(batch, lab->options.workers);
    bool needs_all = stage == TQ_STAGE_SEARCH || (shard->is_rank && shard->index == 0);
    int status =
        crew && list_pieces(&shift, needs_all) ? work(&shift, crew, err) : tq_out_of_memory(err);
    tq_crew_destroy(crew);
    free(shift.pieces.items);
    tq_table_free(&shift.listed);
    if (status < 0 || stage == TQ_STAGE_LAST)
        tq_meter_erase(&lab->meter);
    if (status < 0)
        return -1;
    return stage == TQ_STAGE_LAST && lab->is_follower ? TQ_LEFT_TO_OTHERS : settle(&shift, err);
}

const struct tq_memo *tq_lab_result(const struct tq_lab *lab, struct tq_fingerprint key)
{
    return tq_journal_find(lab->journal, key);
}

int tq_lab_finish(struct tq_lab *lab, struct tq_error *err)
{
    tq_meter_erase(&lab->meter);
    return lab->is_follower ? TQ_LEFT_TO_OTHERS : tq_journal_compact(lab->journal, err);
}

void tq_lab_announce(struct tq_lab *lab, const char *activity)
{
    lab->meter.activity = activity;
}

struct tq_lab *tq_lab_create(const struct tq_lab_options *options, struct tq_error *err)
{
    struct tq_lab *lab = malloc(sizeof *lab);
    if (!lab) {
        (void)tq_out_of_memory(err);
        return NULL;
    }
    *lab = (struct tq_lab){ .options = *options,
                            .journal = tq_journal_open(options->folder, err),
                            .meter = tq_meter_on(options->progress) };
    if (options->workers == 0)
        lab->options.workers = tq_shard_cores();
    if (options->shard.count == 0 || !options->folder)
        lab->options.shard = (struct tq_shard){ .count = 1 };
    lab->is_follower = options->shard.is_rank && options->shard.index > 0;
    if (lab->journal)
        return lab;
    free(lab);
    return NULL;
}

void tq_lab_destroy(struct tq_lab *lab)
{
    if (!lab)
        return;
    tq_meter_erase(&lab->meter);
    tq_journal_destroy(lab->journal);
    free(lab);
}
