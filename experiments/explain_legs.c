/* From probes to a few legs. Like probes are joined, and then the neighbours whose mixes of causes
 * differ least for their lengths, which is Ward's method. */
#include <stdlib.h>
#include <string.h>

#include "experiments/explain_inquest.h"

#define CAUSE_COUNT (TQ_CAUSE_LICENCE + 1)
/* Each cause with and without a part of the job running; and running alone. */
#define RUNNING (2 * (size_t)CAUSE_COUNT)
#define STATE_COUNT (RUNNING + 1)
/* Where causes alternate, neighbours must differ by as much as four samples would make them. */
#define NOISE_SPACINGS 8

struct piece {
    size_t first_probe;
    double length_ms, by_state_ms[STATE_COUNT];
};

/* A list of pieces, by their indexes, with the cost of joining each to the next. */
struct joint {
    size_t piece;
    double cost;
};

typedef TQ_ARRAY(struct piece) piece_list;

static size_t state_of(const struct tq_restraint *restraint)
{
    return restraint->text ? 2 * (size_t)restraint->cause + restraint->is_running : RUNNING;
}

static bool list_pieces(const struct tq_inquest *inquest, piece_list *pieces)
{
    for (size_t at = 0; at < inquest->probes.count; at++) {
        const struct tq_probe *probe = &inquest->probes.items[at];
        if ((at == 0 || !tq_restraints_are_alike(&probe[-1].restraint, &probe->restraint)) &&
            !TQ_PUSH(*pieces, (struct piece){ .first_probe = at }))
            return false;
        struct piece *piece = &pieces->items[pieces->count - 1];
        piece->length_ms += (double)tq_probe_length_ms(inquest, at);
        piece->by_state_ms[state_of(&probe->restraint)] = piece->length_ms;
    }
    return true;
}

static void price(struct joint *joint, const struct piece *pieces)
{
    const struct piece *a = &pieces[joint[0].piece], *b = &pieces[joint[1].piece];
    double distance = 1e-6; /* so that of like neighbours the shortest are joined first */
    for (size_t s = 0; s < STATE_COUNT; s++) {
        double gap = a->by_state_ms[s] / a->length_ms - b->by_state_ms[s] / b->length_ms;
        distance += gap * gap;
    }
    /* A start or a stop is the last thing to be blurred. */
    if ((a->by_state_ms[RUNNING] == a->length_ms) != (b->by_state_ms[RUNNING] == b->length_ms))
        distance *= 1e15;
    joint->cost = distance * a->length_ms * b->length_ms / (a->length_ms + b->length_ms);
}

static size_t cheapest(const struct joint *joints, size_t count)
{
    size_t at = 0;
    for (size_t i = 1; i + 1 < count; i++)
        if (joints[i].cost < joints[at].cost)
            at = i;
    return at;
}

static void join(struct joint *joints, size_t count, size_t at, struct piece *pieces)
{
    struct piece *kept = &pieces[joints[at].piece], *next = &pieces[joints[at + 1].piece];
    kept->length_ms += next->length_ms;
    for (size_t s = 0; s < STATE_COUNT; s++)
        kept->by_state_ms[s] += next->by_state_ms[s];
    memmove(&joints[at + 1], &joints[at + 2], (count - at - 2) * sizeof *joints);
    if (at > 0)
        price(&joints[at - 1], pieces);
    if (at + 2 < count)
        price(&joints[at], pieces);
}

bool tq_inquest_cut(struct tq_inquest *inquest)
{
    piece_list pieces = { 0 };
    struct joint *joints =
        list_pieces(inquest, &pieces) ? calloc(pieces.count + 1, sizeof *joints) : NULL;
    size_t count = joints ? pieces.count : 0;
    for (size_t i = 0; i < count; i++)
        joints[i].piece = i;
    for (size_t i = 0; i + 1 < count; i++)
        price(&joints[i], pieces.items);
    /* Mixed legs take more lines, so where there must be some, there are fewer legs. */
    size_t most = count > TQ_MOST_LEGS ? TQ_MOST_LEGS / 2 : count;
    for (bool alternates = count > TQ_MOST_LEGS / 2; alternates && count > 1; count--) {
        size_t at = cheapest(joints, count);
        if (count <= most && joints[at].cost >= NOISE_SPACINGS * inquest->spacing_ms)
            break;
        join(joints, count, at, pieces.items);
    }
    for (size_t i = 0; i < count; i++)
        inquest->leg_starts[i] = pieces.items[joints[i].piece].first_probe;
    inquest->timeline->leg_count = count;
    bool had_memory = joints != NULL;
    free(joints);
    free(pieces.items);
    return had_memory;
}
