/* Random rules for a random case. Each kind of rule is switched on by a roll of its own, and some
 * cases have few, so that the simple mixes are tested densely too. */
#ifndef TQ_TESTS_CORE_RANDOM_RULES_H
#define TQ_TESTS_CORE_RANDOM_RULES_H

#include "tests/core/random_case.h"
#include "tests/core/twin.h"

#define CASE_NAMES 4 /* of each credential */

struct random_rules {
    struct tq_rules rules;
    int64_t rarity; /* one in so many kinds of rule is on */
    bool has_missing_limits, has_unknown_names;

    /* What `rules` points to: */
    struct tq_queue_rules queues[CASE_NAMES];
    const struct tq_queue_rules *routes[CASE_NAMES];
    struct tq_service qos[CASE_NAMES];
    struct tq_account accounts[CASE_NAMES];
    struct tq_member members[CASE_NAMES][CASE_NAMES];
    struct tq_user users[CASE_NAMES];
    struct tq_limit limits[TWIN_LIMITS];
    struct tq_reservation reservations[TWIN_RESERVATIONS];
    struct tq_node_range ranges[CASE_NAMES + TWIN_RESERVATIONS][2];
    size_t range_sets_used;
    int64_t scramble_ms;
};

/* Also changes the case's tick, classes and requests, and the policy's placement. The policy points
 * into `made`, which must stay where it is. */
void random_rules_init(struct random_rules *made, struct random_case *random_case,
                       struct tq_policy *policy, struct dice *dice);

/* Adds to a submission what only rules look at. Its credentials are `*credentials`. */
void random_rules_dress(const struct random_rules *made, const struct random_case *random_case,
                        struct dice *dice, struct tq_submission *submission,
                        struct tq_credentials *credentials);

/* The order, fairshare, the predictor and the keys of backfill (random_policy.c). */
void random_policy_init(struct random_rules *made, int64_t tick_ms, struct dice *dice);

#define PICK(dice, choices) ((choices)[roll((dice), 0, TQ_COUNT_OF(choices) - 1)])

/* From 1 to `most`, or else, at those odds against, 0. */
static inline int64_t one_in_up_to(struct dice *dice, int64_t chances, int64_t most)
{
    return one_in(dice, chances) ? roll(dice, 1, most) : 0;
}

#endif
