/* Finds the cheapest mix that a judge accepts. It never infers one mix's fate from another's, so a
 * judge may accept 9 nodes and refuse 10. docs/plan.md gives the method. */
#ifndef TQ_EXPERIMENTS_CAPACITY_SEARCH_H
#define TQ_EXPERIMENTS_CAPACITY_SEARCH_H

#include "experiments/capacity_space.h"

#define TQ_MOST_MIXES_AT_ONCE 32

struct tq_mix_judge {
    void *self;
    /* Sets `meets` for each of at most TQ_MOST_MIXES_AT_ONCE mixes, none of which it has been given
     * before. Anything but 0 ends the search. */
    int (*judge)(void *self, const struct tq_mix *mixes, size_t count, bool *meets,
                 struct tq_error *err);
};

struct tq_mix_choice {
    bool is_found;
    struct tq_mix mix;
    /* Every cheaper mix was judged and refused; with none found, every mix was. */
    bool is_proven;
    size_t judged_count;
};

/* Judges at most `budget` mixes. The choice is proven if the space has no more than that. Which
 * mixes are judged together depends only on the space, the budget and the judgements. Returns 0,
 * what the judge returned, or -1 with `err` filled. */
int tq_capacity_search(const struct tq_mix_space *space, size_t budget, struct tq_mix_judge judge,
                       struct tq_mix_choice *choice, struct tq_error *err);

/* Judges every mix, of which there must be few enough to list. Returns likewise. */
int tq_capacity_try_all(const struct tq_mix_space *space, struct tq_mix_judge judge,
                        struct tq_mix_choice *choice, struct tq_error *err);

#endif
