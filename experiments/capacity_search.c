#include "experiments/capacity_search.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/tuples.h"
#include "core/base/units.h"

#define LINE_PARTS 4      /* a line is cut into so many at each step */
#define CLIMB_BATCHES 8   /* a climb takes about so many, so that it does not go far past its end */
#define MOST_REACH 3      /* of the look around the best mix, in places of each knob */
#define MOST_DRAWS 100000 /* of mixes at random, most of which may be known or too dear */

struct search {
    const struct tq_mix_space *space;
    struct tq_mix_judge judge;
    size_t budget;
    struct tq_mix_choice *best;
    struct tq_tuples proposed;
    struct tq_mix batch[TQ_MOST_MIXES_AT_ONCE];
    size_t batch_count;
    uint64_t random_state;
    int status;
    struct tq_error *err;
};

struct mixes {
    struct tq_mix *items;
    size_t count, room;
};

static bool can_go_on(const struct search *search)
{
    return search->status == 0 && search->proposed.by_hash.count < search->budget;
}

static bool would_improve(const struct search *search, const struct tq_mix *mix)
{
    return !search->best->is_found || tq_mix_compare(search->space, mix, &search->best->mix) < 0;
}

/* Says whether the batch held a better mix. */
static bool judge_batch(struct search *search)
{
    size_t count = search->batch_count;
    search->batch_count = 0;
    if (count == 0 || search->status != 0)
        return false;
    bool meets[TQ_MOST_MIXES_AT_ONCE] = { false };
    search->status =
        search->judge.judge(search->judge.self, search->batch, count, meets, search->err);
    search->best->judged_count += count;
    bool has_improved = false;
    for (size_t i = 0; search->status == 0 && i < count; i++) {
        if (meets[i] && would_improve(search, &search->batch[i])) {
            search->best->mix = search->batch[i];
            search->best->is_found = has_improved = true;
        }
    }
    return has_improved;
}

/* Adds a mix to the batch, if it is new and there is room in both the batch and the budget. */
static void enter(struct search *search, const struct tq_mix *mix)
{
    if (!can_go_on(search) || search->batch_count == TQ_MOST_MIXES_AT_ONCE)
        return;
    size_t words[TQ_MOST_KNOBS], known = search->proposed.by_hash.count;
    for (size_t k = 0; k < TQ_MOST_KNOBS; k++)
        words[k] = mix->of[k];
    size_t number = tq_tuples_add(&search->proposed, words, TQ_MOST_KNOBS);
    if (number == TQ_NO_NAME)
        search->status = tq_out_of_memory(search->err);
    else if (number == known)
        search->batch[search->batch_count++] = *mix;
}

static void propose(struct search *search, struct tq_mix mix)
{
    if (would_improve(search, &mix))
        enter(search, &mix);
}

static struct tq_mix corner(const struct tq_mix_space *space, int64_t place)
{
    struct tq_mix mix = { 0 };
    for (size_t k = 0; k < space->knob_count; k++)
        mix.of[k] = tq_knob_value(&space->knobs[k], place);
    return mix;
}

static int64_t place_of(const struct tq_mix_space *space, const struct tq_mix *mix, size_t k)
{
    return tq_knob_place(&space->knobs[k], mix->of[k]);
}

static struct tq_mix moved(const struct tq_mix_space *space, struct tq_mix mix, size_t k,
                           int64_t places)
{
    mix.of[k] = tq_knob_value(&space->knobs[k], place_of(space, &mix, k) + places);
    return mix;
}

static int64_t longest_range(const struct tq_mix_space *space)
{
    int64_t longest = 1;
    for (size_t k = 0; k < space->knob_count; k++)
        longest = tq_max(longest, (int64_t)space->knobs[k].values.count);
    return longest;
}

/* Lists the mixes that would improve on the best, with the knobs before `k` as in `mix` and the
 * others at their least. False if there are more than the budget, or without memory. */
static bool list_cheaper(struct search *search, struct tq_mix mix, size_t k, struct mixes *list)
{
    if (k == search->space->knob_count) {
        if (!TQ_PUSH(*list, mix))
            search->status = tq_out_of_memory(search->err);
        return search->status == 0 && list->count <= search->budget;
    }
    const struct tq_knob *knob = &search->space->knobs[k];
    for (size_t i = 0; i < knob->values.count; i++) {
        mix.of[k] = knob->values.items[i];
        if (!would_improve(search, &mix))
            break;
        if (!list_cheaper(search, mix, k + 1, list))
            return false;
    }
    return true;
}

static int compare_mixes(const void *a, const void *b, void *search)
{
    return tq_mix_compare(((const struct search *)search)->space, a, b);
}

/* Goes up through all the cheaper mixes, if they are few enough, so the first to pass is the
 * cheapest of all. Says whether it set out. */
static bool climb(struct search *search)
{
    struct mixes list = { 0 };
    bool is_listed = list_cheaper(search, corner(search->space, 0), 0, &list);
    if (is_listed && list.count > 1)
        qsort_r(list.items, list.count, sizeof *list.items, compare_mixes, search);
    int64_t batch_size =
        tq_min(tq_divide_up((int64_t)list.count, CLIMB_BATCHES), TQ_MOST_MIXES_AT_ONCE);
    size_t next = 0;
    bool has_passed = false;
    while (is_listed && !has_passed && next < list.count && can_go_on(search)) {
        while (next < list.count && (int64_t)search->batch_count < batch_size && can_go_on(search))
            propose(search, list.items[next++]);
        has_passed = judge_batch(search);
    }
    search->best->is_proven = is_listed && (has_passed || next == list.count);
    free(list.items);
    return is_listed;
}

/* The mix that is `at` steps of `steps` along the line between two. */
static struct tq_mix along(const struct tq_mix_space *space, const struct tq_mix ends[2],
                           int64_t at, int64_t steps)
{
    struct tq_mix mix = ends[0];
    for (size_t k = 0; k < space->knob_count; k++)
        mix = moved(space, mix, k,
                    (place_of(space, &ends[1], k) - place_of(space, &ends[0], k)) * at / steps);
    return mix;
}

/* Narrows in on where the line from `low` up to the best mix begins to pass. */
static void descend_towards(struct search *search, struct tq_mix low)
{
    const struct tq_mix_space *space = search->space;
    const struct tq_mix ends[2] = { low, search->best->mix };
    int64_t steps = 0;
    for (size_t k = 0; k < space->knob_count; k++)
        steps = tq_max(steps, place_of(space, &ends[1], k) - place_of(space, &low, k));
    for (int64_t refused = -1, passed = steps; passed - refused > 1 && can_go_on(search);) {
        int64_t stride = tq_divide_up(passed - refused, LINE_PARTS);
        for (int64_t at = passed - stride; at > refused; at -= stride)
            propose(search, along(space, ends, at, steps));
        judge_batch(search);
        for (; passed - stride > refused; passed -= stride) {
            struct tq_mix mix = along(space, ends, passed - stride, steps);
            if (would_improve(search, &mix))
                break;
        }
        refused = tq_max(refused, passed - stride);
    }
}

/* Lowers each knob as far as it will go, beginning with that which has the most to save. */
static void descend_each(struct search *search)
{
    const struct tq_mix_space *space = search->space;
    for (unsigned done = 0, turn = 0; turn < space->knob_count; turn++) {
        struct tq_mix lowest = search->best->mix;
        size_t chosen = 0;
        for (size_t k = 0; k < space->knob_count; k++) {
            struct tq_mix low = moved(space, search->best->mix, k, -INT32_MAX);
            if (!(done >> k & 1) && tq_mix_compare(space, &low, &lowest) <= 0) {
                lowest = low;
                chosen = k;
            }
        }
        done |= 1U << chosen;
        descend_towards(search, lowest);
    }
}

/* The same, unless no knob can give up even one place, which is quicker to find out. */
static void use_slack(struct search *search)
{
    for (size_t k = 0; k < search->space->knob_count; k++)
        propose(search, moved(search->space, search->best->mix, k, -1));
    if (judge_batch(search))
        descend_each(search);
}

/* `mix` with as much more of a knob as leaves it cheaper than the best. */
static struct tq_mix spend_on(const struct search *search, struct tq_mix mix, size_t k)
{
    for (int64_t places = INT64_C(1) << 20; places > 0; places /= 2) {
        struct tq_mix raised = moved(search->space, mix, k, places);
        if (would_improve(search, &raised))
            mix = raised;
    }
    return mix;
}

/* Gives up some of one knob for some of another, in ever smaller amounts. */
static void trade(struct search *search)
{
    const struct tq_mix_space *space = search->space;
    for (int64_t places = longest_range(space) / 2; places > 0 && can_go_on(search);) {
        for (size_t from = 0; from < space->knob_count; from++)
            for (size_t to = 0; to < space->knob_count; to++)
                if (to != from)
                    propose(search,
                            spend_on(search, moved(space, search->best->mix, from, -places), to));
        if (judge_batch(search))
            use_slack(search);
        else
            places /= 2;
    }
}

/* Judges a batch of mixes drawn from within `reach` places of `centre`. */
static bool scatter(struct search *search, struct tq_mix centre, int64_t reach)
{
    for (size_t i = 0; i < MOST_DRAWS && search->batch_count < TQ_MOST_MIXES_AT_ONCE; i++) {
        struct tq_mix mix = centre;
        for (size_t k = 0; k < search->space->knob_count; k++) {
            uint64_t random = tq_hash_word(0, tq_hash_word(0, ++search->random_state));
            mix =
                moved(search->space, mix, k, (int64_t)(random % (uint64_t)(2 * reach + 1)) - reach);
        }
        propose(search, mix);
    }
    return judge_batch(search);
}

/* Too many mixes for a proof: finds one that passes, and makes it cheaper. */
static void explore(struct search *search)
{
    const struct tq_mix_space *space = search->space;
    const struct tq_mix ends[2] = { corner(space, 0), corner(space, INT32_MAX) };
    for (int64_t at = LINE_PARTS; at > 0; at--)
        propose(search, along(space, ends, at, LINE_PARTS));
    if (!judge_batch(search) &&
        !scatter(search, along(space, ends, 1, 2), longest_range(space) / 2))
        return;
    descend_towards(search, ends[0]);
    descend_each(search);
    trade(search);
    while (can_go_on(search) && !climb(search) && scatter(search, search->best->mix, MOST_REACH))
        use_slack(search);
}

int tq_capacity_search(const struct tq_mix_space *space, size_t budget, struct tq_mix_judge judge,
                       struct tq_mix_choice *choice, struct tq_error *err)
{
    *choice = (struct tq_mix_choice){ 0 };
    struct search search = {
        .space = space, .judge = judge, .budget = budget, .best = choice, .err = err
    };
    if (!climb(&search))
        explore(&search);
    tq_tuples_free(&search.proposed);
    return search.status;
}

int tq_capacity_try_all(const struct tq_mix_space *space, struct tq_mix_judge judge,
                        struct tq_mix_choice *choice, struct tq_error *err)
{
    *choice = (struct tq_mix_choice){ .is_proven = true };
    struct search search = {
        .space = space, .judge = judge, .budget = SIZE_MAX, .best = choice, .err = err
    };
    struct mixes list = { 0 };
    list_cheaper(&search, corner(space, 0), 0, &list);
    for (size_t i = 0; i < list.count; i++) {
        enter(&search, &list.items[i]);
        if (search.batch_count == TQ_MOST_MIXES_AT_ONCE || i + 1 == list.count)
            judge_batch(&search);
    }
    free(list.items);
    tq_tuples_free(&search.proposed);
    return search.status;
}
