#include "workloads/replicate_picks.h"

static size_t draw_below(gsl_rng *rng, size_t bound)
{
    return (size_t)(gsl_rng_uniform(rng) * (double)bound);
}

static size_t size_of(const struct tq_pieces *pieces, size_t piece)
{
    return pieces->starts[piece + 1] - pieces->starts[piece];
}

/* Of a piece in order of time. */
static size_t count_before(const struct tq_pieces *pieces, size_t piece, int64_t offset_ms)
{
    const uint32_t *members = pieces->members + pieces->starts[piece];
    size_t low = 0, high = size_of(pieces, piece);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (tq_pieces_offset_ms(pieces, members[middle]) < offset_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int64_t length_ms(const struct tq_pieces *pieces, size_t block_count)
{
    return (int64_t)block_count * pieces->block_ms;
}

/* What a shift takes past the end of the last block comes in again at the start. */
void tq_pick_shift(struct tq_pick *pick, const struct tq_pieces *pieces, size_t block_count)
{
    pick->block = block_count;
    int64_t shift_ms = length_ms(pieces, pick->block);
    pick->start =
        count_before(pieces, pick->piece, length_ms(pieces, pieces->block_count) - shift_ms);
    pick->usable = size_of(pieces, pick->piece) - pick->start +
                   count_before(pieces, pick->piece, pieces->span_ms - shift_ms + 1);
}

static void draw_user(struct tq_pick *pick, const struct tq_pieces *pieces, gsl_rng *rng)
{
    pick->piece = draw_below(rng, pieces->count);
    tq_pick_shift(pick, pieces, draw_below(rng, pieces->block_count));
}

static void draw_block(struct tq_pick *pick, const struct tq_pieces *pieces, gsl_rng *rng)
{
    /* By a moment of the span, so that the last block counts for no more than its length. */
    pick->piece = pick->block + 1 < pieces->block_count
                      ? draw_below(rng, (size_t)pieces->span_ms) / (size_t)pieces->block_ms
                      : pieces->block_count + draw_below(rng, pieces->block_count);
    pick->usable = size_of(pieces, pick->piece);
    pick->start = draw_below(rng, pick->usable);
}

void tq_pick_draw(struct tq_pick *pick, const struct tq_pieces *pieces, gsl_rng *rng)
{
    (pieces->cut == TQ_CUT_BY_BLOCK ? draw_block : draw_user)(pick, pieces, rng);
    pick->is_from_end = gsl_rng_uniform(rng) < 0.5;
    pick->dither = gsl_rng_uniform(rng);
}

/* Members of the pick's piece. Neither end goes round it twice. */
struct stretch {
    size_t start, end;
};

static struct stretch taken_by(const struct tq_pick *pick)
{
    int64_t wanted = (int64_t)(pick->share * (double)pick->usable + pick->dither);
    size_t count = (size_t)tq_min(wanted, (int64_t)pick->usable);
    size_t start = pick->start + (pick->is_from_end ? pick->usable - count : 0);
    return (struct stretch){ start, start + count };
}

static void add_work_between(struct tq_work *work, const struct tq_work *before, size_t start,
                             size_t end)
{
    for (enum tq_resource resource = 0; start < end && resource < TQ_RESOURCE_COUNT; resource++)
        work->of[resource] += before[end].of[resource] - before[start].of[resource];
}

void tq_pick_resize(struct tq_pick *pick, const struct tq_pieces *pieces, double share)
{
    pick->share = share;
    pick->work = (struct tq_work){ 0 };
    struct stretch taken = taken_by(pick);
    size_t size = size_of(pieces, pick->piece);
    const struct tq_work *before = pieces->work_before + pieces->starts[pick->piece];
    add_work_between(&pick->work, before, taken.start, taken.end < size ? taken.end : size);
    if (taken.end > size)
        add_work_between(&pick->work, before, taken.start > size ? taken.start - size : 0,
                         taken.end - size);
}

bool tq_family_copy(const struct tq_pieces *pieces, struct tq_row_copy model, tq_row_copies *copies)
{
    const struct tq_trace_job *jobs = pieces->originals->trace->jobs.items;
    int64_t shift_ms = model.submit_ms - jobs[model.row].submit_ms;
    do {
        model.submit_ms = tq_min(jobs[model.row].submit_ms + shift_ms, pieces->originals->last_ms);
        if (!TQ_PUSH(*copies, model))
            return false;
    } while ((model.row = pieces->families.next_rows[model.row]));
    return true;
}

bool tq_pick_copy(const struct tq_pick *pick, const struct tq_pieces *pieces, size_t number,
                  uint32_t person, tq_row_copies *copies)
{
    const uint32_t *members = pieces->members + pieces->starts[pick->piece];
    size_t size = size_of(pieces, pick->piece);
    bool is_block = pieces->cut == TQ_CUT_BY_BLOCK;
    int64_t lap_ms = length_ms(pieces, is_block ? 1 : pieces->block_count);
    int64_t shift_ms = length_ms(pieces, pick->block);
    int64_t origin_ms = is_block ? length_ms(pieces, pick->piece % pieces->block_count) : 0;
    struct stretch taken = taken_by(pick);
    for (size_t at = taken.start; at < taken.end; at++) {
        uint32_t family = members[at < size ? at : at - size];
        int64_t offset_ms = tq_pieces_offset_ms(pieces, family) - origin_ms + shift_ms;
        /* The families that go round are no longer in step with the others. */
        int laps = is_block ? offset_ms < shift_ms : -(offset_ms >= lap_ms);
        struct tq_row_copy model = { pieces->originals->first_ms + offset_ms + laps * lap_ms,
                                     family, (uint32_t)(2 * number + (laps != 0)), person };
        if (!tq_family_copy(pieces, model, copies))
            return false;
    }
    return true;
}
