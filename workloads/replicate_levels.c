#include "workloads/replicate_levels.h"

#include <stdlib.h>

bool tq_list_spells(struct tq_pieces *pieces)
{
    size_t *starts = pieces->spell_starts = calloc(pieces->count + 1, sizeof *starts);
    for (size_t piece = 0; starts && piece < pieces->count; piece++) {
        for (size_t at = pieces->starts[piece]; at < pieces->starts[piece + 1]; at++) {
            uint32_t family = pieces->members[at];
            size_t block = (size_t)(tq_pieces_offset_ms(pieces, family) / pieces->block_ms);
            bool is_new = pieces->spells.count == starts[piece] ||
                          pieces->spells.items[pieces->spells.count - 1].block != block;
            if (is_new && !TQ_PUSH(pieces->spells, (struct tq_spell){ .block = block }))
                return false;
            tq_work_add(&pieces->spells.items[pieces->spells.count - 1].work,
                        &pieces->families.work[family], 1);
        }
        starts[piece + 1] = pieces->spells.count;
    }
    return starts != NULL;
}

static size_t shifted(const struct tq_pieces *pieces, const struct tq_spell *spell, size_t shift)
{
    size_t block = spell->block + shift;
    return block < pieces->block_count ? block : block - pieces->block_count;
}

static double product(const struct tq_work *a, const struct tq_work *b)
{
    double sum = 0;
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        sum += a->of[resource] * b->of[resource];
    return sum;
}

static double overlap(const struct tq_work *levels, const struct tq_pieces *pieces, size_t piece,
                      size_t shift)
{
    double sum = 0;
    for (size_t at = pieces->spell_starts[piece]; at < pieces->spell_starts[piece + 1]; at++) {
        const struct tq_spell *spell = &pieces->spells.items[at];
        sum += product(&spell->work, &levels[shifted(pieces, spell, shift)]);
    }
    return sum;
}

void tq_levels_fit(const struct tq_work *levels, const struct tq_pieces *pieces,
                   struct tq_pick *pick, gsl_rng *rng)
{
    size_t best = pick->block, choices = (size_t)(pieces->shift_choices + gsl_rng_uniform(rng));
    double least = overlap(levels, pieces, pick->piece, best);
    for (size_t choice = 1; choice < choices; choice++) {
        size_t shift = gsl_rng_uniform_int(rng, pieces->block_count);
        double found = overlap(levels, pieces, pick->piece, shift);
        if (found < least) {
            least = found;
            best = shift;
        }
    }
    tq_pick_shift(pick, pieces, best);
}

void tq_levels_add(struct tq_work *levels, const struct tq_pieces *pieces,
                   const struct tq_pick *pick)
{
    const size_t *start = &pieces->spell_starts[pick->piece];
    for (size_t at = start[0]; at < start[1]; at++) {
        const struct tq_spell *spell = &pieces->spells.items[at];
        tq_work_add(&levels[shifted(pieces, spell, pick->block)], &spell->work, pick->share);
    }
}

double tq_levels_unevenness(const struct tq_work *levels, const struct tq_pieces *pieces)
{
    size_t count = pieces->block_count - 1;
    struct tq_work mean = { 0 };
    for (size_t block = 0; block < count; block++)
        tq_work_add(&mean, &levels[block], 1 / (double)count);
    double sum = 0;
    for (size_t block = 0; block < count; block++) {
        struct tq_work difference = levels[block];
        tq_work_add(&difference, &mean, -1);
        sum += product(&difference, &difference);
    }
    return sum;
}
