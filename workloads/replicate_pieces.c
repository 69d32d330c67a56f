#include "workloads/replicate_pieces.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>

#define LEAST_BLOCKS 4
#define LEAST_USERS 10
#define MOST_SHARE_OF_ONE_USER 0.5
#define MOST_PIECES_OF_A_FAMILY 2

static const struct {
    int64_t length_ms;
    const char *name;
} blocks[] = {
    { 7 * TQ_DAY_MS, "week" },       { TQ_DAY_MS, "day" },       { TQ_HOUR_MS, "hour" },
    { 60 * TQ_SECOND_MS, "minute" }, { TQ_SECOND_MS, "second" }, { 0, "job" },
};

static size_t longest_block_within(int64_t length_ms)
{
    size_t at = 0;
    while (blocks[at].length_ms > tq_max(length_ms, 0))
        at++;
    return at;
}

const char *tq_block_name(int64_t block_ms)
{
    return blocks[longest_block_within(block_ms)].name;
}

/* Where no job has any work, the number of jobs stands in for it. */
static void turn_into_shares(struct tq_pieces *pieces, struct tq_work *work)
{
    const struct tq_originals *originals = pieces->originals;
    const double *total = pieces->total.of;
    for (size_t row = originals->first_row; row < originals->end_row; row++)
        tq_work_add(&pieces->total, &work[row], 1);
    for (size_t row = originals->first_row; row < originals->end_row; row++) {
        for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
            work[row].of[resource] /= total[resource] > 0 ? total[resource] : 1;
        if (total[TQ_MILLICORES] == 0)
            work[row].of[TQ_MILLICORES] = 1 / (double)(originals->end_row - originals->first_row);
    }
}

static void set_anchors_aside(struct tq_pieces *pieces)
{
    struct tq_families *families = &pieces->families;
    size_t kept = 0;
    for (size_t i = 0; i < families->all.count; i++) {
        uint32_t family = families->all.items[i], last = family;
        while (families->next_rows[last])
            last = families->next_rows[last];
        if (i == 0 || last + 1 == pieces->originals->end_row)
            pieces->anchors[pieces->anchor_count++] = family;
        else
            families->all.items[kept++] = family;
    }
    families->all.count = kept;
}

static tq_text user_of(const struct tq_pieces *pieces, uint32_t row)
{
    return pieces->originals->trace->jobs.items[row].user;
}

/* Jobs with no user count as one user's. */
struct census {
    struct tallied_user {
        uint32_t piece; /* plus one; 0 for a text that is no user's name */
        double share;
    } * by_text;
    size_t count;
    double largest_share;
};

static bool take_census(struct census *census, const struct tq_pieces *pieces)
{
    census->by_text =
        calloc(tq_trace_text_count(pieces->originals->trace), sizeof *census->by_text);
    for (size_t i = 0; census->by_text && i < pieces->families.all.count; i++) {
        uint32_t family = pieces->families.all.items[i];
        struct tallied_user *user = &census->by_text[user_of(pieces, family)];
        if (!user->piece)
            user->piece = (uint32_t)++census->count;
        user->share += pieces->families.work[family].of[TQ_MILLICORES];
        if (user->share > census->largest_share)
            census->largest_share = user->share;
    }
    return census->by_text != NULL;
}

static int choose_cut(struct tq_pieces *pieces, const struct census *census,
                      struct tq_drawing *drawing, struct tq_error *err)
{
    if (census->count == 0)
        return tq_bad_input(err, "the trace has too few separate jobs to be resampled; use a "
                                 "longer one, or --draw shake");
    if (drawing->draw == TQ_DRAW_USERS && census->count == 1)
        return tq_bad_input(err, "the trace does not tell users apart; use --draw weeks");
    if (drawing->draw == TQ_DRAW_RESAMPLE)
        drawing->draw =
            census->count >= LEAST_USERS && census->largest_share <= MOST_SHARE_OF_ONE_USER
                ? TQ_DRAW_USERS
                : TQ_DRAW_WEEKS;
    if (drawing->draw == TQ_DRAW_USERS) {
        pieces->cut = TQ_CUT_BY_USER;
        pieces->count = census->count;
    } else if (drawing->block_ms) {
        pieces->cut = TQ_CUT_BY_BLOCK;
        pieces->count = 2 * pieces->block_count;
    } else {
        pieces->cut = TQ_CUT_BY_FAMILY;
        pieces->count = pieces->families.all.count;
    }
    return 0;
}

/* The pieces that have the family at `index`. Returns their number. */
static size_t pieces_with(const struct tq_pieces *pieces, const struct census *census, size_t index,
                          size_t found[MOST_PIECES_OF_A_FAMILY])
{
    uint32_t family = pieces->families.all.items[index];
    if (pieces->cut != TQ_CUT_BY_BLOCK) {
        found[0] = pieces->cut == TQ_CUT_BY_USER
                       ? census->by_text[user_of(pieces, family)].piece - 1
                       : index;
        return 1;
    }
    int64_t offset_ms = tq_pieces_offset_ms(pieces, family);
    size_t block = (size_t)(offset_ms / pieces->block_ms), count = 0;
    found[count++] = block;
    if (offset_ms % pieces->block_ms <= pieces->span_ms % pieces->block_ms)
        found[count++] = pieces->block_count + block;
    else if (block + 2 == pieces->block_count)
        found[count++] = block + 1;
    return count;
}

/* A counting sort, which leaves each piece in order of time. */
static bool deal_members(struct tq_pieces *pieces, const struct census *census)
{
    size_t found[MOST_PIECES_OF_A_FAMILY];
    size_t *starts = pieces->starts = calloc(pieces->count + 2, sizeof *starts);
    if (!starts)
        return false;
    for (size_t i = 0; i < pieces->families.all.count; i++)
        for (size_t left = pieces_with(pieces, census, i, found); left-- > 0;)
            starts[found[left] + 2]++;
    for (size_t piece = 0; piece < pieces->count; piece++)
        starts[piece + 2] += starts[piece + 1];
    pieces->members = calloc(starts[pieces->count + 1] + 1, sizeof *pieces->members);
    for (size_t i = 0; pieces->members && i < pieces->families.all.count; i++)
        for (size_t left = pieces_with(pieces, census, i, found); left-- > 0;)
            pieces->members[starts[found[left] + 1]++] = pieces->families.all.items[i];
    return pieces->members != NULL;
}

static bool shuffle_members(const struct tq_pieces *pieces)
{
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_taus2);
    if (!rng)
        return false;
    gsl_rng_set(rng, 1);
    for (size_t piece = 0; piece < pieces->count; piece++) {
        size_t start = pieces->starts[piece], size = pieces->starts[piece + 1] - start;
        if (size > 1)
            gsl_ran_shuffle(rng, pieces->members + start, size, sizeof *pieces->members);
    }
    gsl_rng_free(rng);
    return true;
}

static bool sum_work(struct tq_pieces *pieces)
{
    size_t count = pieces->starts[pieces->count];
    struct tq_work *before = pieces->work_before = calloc(count + 1, sizeof *before);
    for (size_t i = 0; before && i < count; i++) {
        before[i + 1] = before[i];
        tq_work_add(&before[i + 1], &pieces->families.work[pieces->members[i]], 1);
    }
    return before != NULL;
}

static int cut(struct tq_pieces *pieces, struct tq_drawing *drawing, struct tq_error *err)
{
    struct census census = { 0 };
    int status = take_census(&census, pieces) ? choose_cut(pieces, &census, drawing, err)
                                              : tq_out_of_memory(err);
    if (status == 0 &&
        !(deal_members(pieces, &census) &&
          (pieces->cut != TQ_CUT_BY_BLOCK || shuffle_members(pieces)) && sum_work(pieces)))
        status = tq_out_of_memory(err);
    free(census.by_text);
    return status;
}

int tq_pieces_init(struct tq_pieces *pieces, const struct tq_originals *originals,
                   struct tq_drawing *drawing, struct tq_error *err)
{
    int64_t span_ms = originals->last_ms - originals->first_ms;
    drawing->block_ms = blocks[longest_block_within(span_ms / LEAST_BLOCKS)].length_ms;
    int64_t block_ms = drawing->block_ms ? drawing->block_ms : span_ms + 1;
    *pieces = (struct tq_pieces){ .originals = originals,
                                  .span_ms = span_ms,
                                  .block_ms = block_ms,
                                  .block_count = (size_t)(span_ms / block_ms) + 1 };
    struct tq_work *work = tq_work_of_rows(originals, drawing);
    if (!work)
        return tq_out_of_memory(err);
    turn_into_shares(pieces, work);
    /* A short block is no reason to break up a workflow. */
    int64_t longest_family_ms = tq_max(block_ms, tq_min(span_ms / LEAST_BLOCKS, blocks->length_ms));
    if (!tq_families_init(&pieces->families, originals, work, longest_family_ms))
        return tq_out_of_memory(err);
    if (span_ms > 0)
        set_anchors_aside(pieces);
    return cut(pieces, drawing, err);
}

void tq_pieces_free(struct tq_pieces *pieces)
{
    tq_families_free(&pieces->families);
    free(pieces->starts);
    free(pieces->members);
    free(pieces->work_before);
    free(pieces->spells.items);
    free(pieces->spell_starts);
}
