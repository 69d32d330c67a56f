#include <math.h>
#include <stdlib.h>

#include "workloads/replicate_picks.h"

/* Mending stops here, well inside the tolerance. */
#define AIM (TQ_LOAD_TOLERANCE / 2)
/* A round makes the best of so many changes. With more, fewer picks have to change. */
#define CHANGES_TRIED 32
#define ROUNDS_OF_SWAPS_ALONE 24
#define ROUNDS_FOR_AIM 100
#define ROUNDS_FOR_TOLERANCE 2000
/* Picks of users that start with no share, for mending to fill. */
#define SPARE_USERS 8
/* Times the number of users that the scale suggests. It matters only if few have any work. */
#define MOST_USERS_FACTOR 4
#define BISECTIONS 30

struct selection {
    const struct tq_pieces *pieces;
    double scale;
    TQ_ARRAY(struct tq_pick) picks;
    struct tq_work work; /* with the anchors' */
};

static bool add_pick(struct selection *selection, const struct tq_pick *pick)
{
    tq_work_add(&selection->work, &pick->work, 1);
    return TQ_PUSH(selection->picks, *pick);
}

/* Layer upon layer, each over the whole span: the last that counts is thinned, so that growth is
 * even, and one more is spare. */
static bool pick_blocks(struct selection *selection, gsl_rng *rng)
{
    const struct tq_pieces *pieces = selection->pieces;
    for (size_t layer = 0; (double)layer < selection->scale + 1; layer++) {
        for (size_t block = 0; block < pieces->block_count; block++) {
            struct tq_pick pick = { .block = block };
            tq_pick_draw(&pick, pieces, rng);
            tq_pick_resize(&pick, pieces, fmin(fmax(selection->scale - (double)layer, 0), 1));
            if (!add_pick(selection, &pick))
                return false;
        }
    }
    return true;
}

static void shrink_to(struct tq_pick *pick, const struct tq_pieces *pieces, double core_work)
{
    double low = 0, high = 1;
    for (int step = 0; step < BISECTIONS; step++) {
        tq_pick_resize(pick, pieces, (low + high) / 2);
        *(pick->work.of[TQ_MILLICORES] < core_work ? &low : &high) = pick->share;
    }
}

/* The last user is cut short. To pass over one that is too large would favour the small. */
static bool pick_users(struct selection *selection, gsl_rng *rng)
{
    const struct tq_pieces *pieces = selection->pieces;
    double most = MOST_USERS_FACTOR * ceil(selection->scale * (double)pieces->count);
    bool is_full = false;
    for (size_t spares = 0; spares < SPARE_USERS;) {
        struct tq_pick pick = { 0 };
        tq_pick_draw(&pick, pieces, rng);
        tq_pick_resize(&pick, pieces, is_full ? 0 : 1);
        spares += is_full;
        double lacking = selection->scale - selection->work.of[TQ_MILLICORES];
        if (!is_full && pick.work.of[TQ_MILLICORES] > lacking) {
            shrink_to(&pick, pieces, lacking);
            is_full = true;
        }
        is_full |= (double)selection->picks.count >= most;
        if (!add_pick(selection, &pick))
            return false;
    }
    return true;
}

/* 0 for a resource that the trace does not ask for. */
static double error_in(const struct selection *selection, const struct tq_work *work,
                       enum tq_resource resource)
{
    bool is_asked = resource == TQ_MILLICORES || selection->pieces->total.of[resource] > 0;
    return is_asked ? work->of[resource] / selection->scale - 1 : 0;
}

static double worst_error(const struct selection *selection)
{
    double worst = 0;
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++)
        worst = fmax(worst, fabs(error_in(selection, &selection->work, resource)));
    return worst;
}

static double squared_error(const struct selection *selection, const struct tq_work *work)
{
    double sum = 0;
    for (enum tq_resource resource = 0; resource < TQ_RESOURCE_COUNT; resource++) {
        double error = error_in(selection, work, resource);
        sum += error * error;
    }
    return sum;
}

struct change {
    size_t index;
    struct tq_pick pick;
    struct tq_work work; /* of the selection after it */
    double squared_error;
};

/* Another piece in place of a pick's, another share of it, or both. */
static struct change draw_change(const struct selection *selection, bool may_resize, gsl_rng *rng)
{
    size_t index = (size_t)(gsl_rng_uniform(rng) * (double)selection->picks.count);
    const struct tq_pick *old = &selection->picks.items[index];
    struct change change = { .index = index, .pick = *old, .work = selection->work };
    enum {
        SWAP,
        RESIZE,
        BOTH,
        KINDS
    } kind = may_resize ? gsl_rng_uniform_int(rng, KINDS) : SWAP;
    if (kind != RESIZE)
        tq_pick_draw(&change.pick, selection->pieces, rng);
    /* The cube makes small steps the commonest. */
    double step = kind == SWAP ? 0 : 2 * gsl_rng_uniform(rng) - 1;
    tq_pick_resize(&change.pick, selection->pieces,
                   fmin(fmax(old->share + step * step * step, 0), 1));
    tq_work_add(&change.work, &old->work, -1);
    tq_work_add(&change.work, &change.pick.work, 1);
    change.squared_error = squared_error(selection, &change.work);
    return change;
}

static void make_best_change(struct selection *selection, bool may_resize, gsl_rng *rng)
{
    struct change best = draw_change(selection, may_resize, rng);
    for (int tried = 1; tried < CHANGES_TRIED; tried++) {
        struct change change = draw_change(selection, may_resize, rng);
        if (change.squared_error < best.squared_error)
            best = change;
    }
    if (best.squared_error < squared_error(selection, &selection->work)) {
        selection->picks.items[best.index] = best.pick;
        selection->work = best.work;
    }
}

static void mend(struct selection *selection, gsl_rng *rng)
{
    for (int round = 0; round < ROUNDS_FOR_TOLERANCE; round++) {
        if (worst_error(selection) <= (round < ROUNDS_FOR_AIM ? AIM : TQ_LOAD_TOLERANCE))
            return;
        make_best_change(selection, round >= ROUNDS_OF_SWAPS_ALONE, rng);
    }
}

/* Each further copy of a user is another person, and so are those of each further layer. */
static uint32_t person_of(const struct selection *selection, size_t number, uint32_t *uses)
{
    const struct tq_pieces *pieces = selection->pieces;
    const struct tq_pick *pick = &selection->picks.items[number];
    if (pieces->cut == TQ_CUT_BY_BLOCK)
        return (uint32_t)(number / pieces->block_count);
    return pieces->cut == TQ_CUT_BY_USER && pick->share > 0 ? uses[pick->piece]++ : 0;
}

static int copy_all(const struct selection *selection, tq_row_copies *copies, struct tq_error *err)
{
    const struct tq_pieces *pieces = selection->pieces;
    uint32_t *uses = calloc(pieces->count, sizeof *uses);
    bool has_room = uses != NULL;
    for (size_t i = 0; has_room && i < pieces->anchor_count; i++) {
        uint32_t row = pieces->anchors[i];
        struct tq_row_copy model = { pieces->originals->trace->jobs.items[row].submit_ms, row,
                                     .batch = UINT32_MAX };
        has_room = tq_family_copy(pieces, model, copies);
    }
    for (size_t i = 0; has_room && i < selection->picks.count && copies->count <= TQ_MAX_TRACE_ROWS;
         i++)
        has_room = tq_pick_copy(&selection->picks.items[i], pieces, i,
                                person_of(selection, i, uses), copies);
    free(uses);
    if (!has_room)
        return tq_out_of_memory(err);
    if (copies->count == 0)
        return tq_bad_input(err, "so little of the trace leaves no jobs");
    return copies->count > TQ_MAX_TRACE_ROWS ? tq_bad_input(err, TQ_TOO_MANY_ROWS) : 0;
}

int tq_resample(const struct tq_pieces *pieces, double scale, gsl_rng *picking, gsl_rng *mending,
                tq_row_copies *copies, double *load_error, struct tq_error *err)
{
    struct selection selection = { .pieces = pieces, .scale = scale };
    for (size_t i = 0; i < pieces->anchor_count; i++)
        tq_work_add(&selection.work, &pieces->families.work[pieces->anchors[i]], 1);
    bool has_room =
        (pieces->cut == TQ_CUT_BY_BLOCK ? pick_blocks : pick_users)(&selection, picking);
    if (has_room)
        mend(&selection, mending);
    *load_error = worst_error(&selection);
    int status = has_room ? copy_all(&selection, copies, err) : tq_out_of_memory(err);
    free(selection.picks.items);
    return status;
}
