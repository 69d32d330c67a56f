/* A trace cut into the pieces that resampling draws: its users, or its weeks. */
#ifndef TQ_WORKLOADS_REPLICATE_PIECES_H
#define TQ_WORKLOADS_REPLICATE_PIECES_H

#include "workloads/replicate_work.h"

/* A family is a row with those that dependencies tie to it, within a limit of time. It moves as
 * one, and is known by its first row. Most have no other. */
struct tq_families {
    uint32_t *next_rows;    /* for each row, the next of its family, or 0 */
    struct tq_work *work;   /* for each first row, the family's share of the whole */
    TQ_ARRAY(uint32_t) all; /* in order of time */
};

/* Takes `work`, which is for each row. False without memory. Either way, free `families`. */
bool tq_families_init(struct tq_families *families, const struct tq_originals *originals,
                      struct tq_work *work, int64_t longest_ms);
void tq_families_free(struct tq_families *families);

enum tq_cut {
    /* A piece is one user's families, in order of time. */
    TQ_CUT_BY_USER,
    /* A piece is one block's families, shuffled, so that any stretch of it is a fair sample. The
     * last block is not whole: the end of the one before fills it up. As many pieces again follow,
     * each with as much of its block as fits in that last one. */
    TQ_CUT_BY_BLOCK,
    /* A piece is one family. For a trace that has next to no span. */
    TQ_CUT_BY_FAMILY,
};

/* What a user submits in one block. */
struct tq_spell {
    size_t block;
    struct tq_work work;
};

struct tq_pieces {
    const struct tq_originals *originals;
    enum tq_cut cut;
    int64_t span_ms, block_ms;
    size_t block_count;   /* the last is not whole */
    struct tq_work total; /* of the originals; all other work is a share of it */
    struct tq_families families;
    /* The families of the first and the last row. They are in no piece and stay where they are, so
     * that every replicate has the same span. */
    uint32_t anchors[2];
    size_t anchor_count;

    size_t count;
    size_t *starts;              /* of each piece in `members`, and the end of the last */
    uint32_t *members;           /* families */
    struct tq_work *work_before; /* each member, and after the last */

    /* Unless it is cut by block; see workloads/replicate_levels.h. */
    TQ_ARRAY(struct tq_spell) spells;
    size_t *spell_starts; /* of each piece, and the end of the last */
    double shift_choices; /* on average; at least 1 */
};

/* Settles the drawing's `draw` and `block_ms`. Returns 0, or -1 with `err` filled. Either way, free
 * `pieces`. */
int tq_pieces_init(struct tq_pieces *pieces, const struct tq_originals *originals,
                   struct tq_drawing *drawing, struct tq_error *err);
void tq_pieces_free(struct tq_pieces *pieces);

/* From the start of the span. */
static inline int64_t tq_pieces_offset_ms(const struct tq_pieces *pieces, uint32_t row)
{
    return pieces->originals->trace->jobs.items[row].submit_ms - pieces->originals->first_ms;
}

#endif
