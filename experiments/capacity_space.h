/* The mixes of nodes that a plan may choose from, and which of two is the cheaper. */
#ifndef TQ_EXPERIMENTS_CAPACITY_SPACE_H
#define TQ_EXPERIMENTS_CAPACITY_SPACE_H

#include <stdint.h>

#include "core/base/array.h"
#include "core/base/error.h"

#define TQ_MOST_KNOBS 8

/* A number of nodes that may vary. */
struct tq_knob {
    char *class_name;
    bool is_max;               /* it is the class's `max`, not its `count` */
    TQ_ARRAY(uint32_t) values; /* rising, and not empty */
    int64_t millicost;         /* of one more, for an hour; 0 where only nodes are counted */
};

/* Start from zero. */
struct tq_mix_space {
    struct tq_knob knobs[TQ_MOST_KNOBS];
    size_t knob_count;
};

/* A value for each knob, which need not be in its range; the rest are 0. */
struct tq_mix {
    uint32_t of[TQ_MOST_KNOBS];
};

/* Adds a knob: "nodes.gpu.count=4..32", "nodes.std.max=8..64:8,100". Returns 0, or -1 with `err`
 * filled. */
int tq_mix_space_add(struct tq_mix_space *space, const char *text, struct tq_error *err);

void tq_mix_space_free(struct tq_mix_space *space);

/* How many mixes there are. */
double tq_mix_space_size(const struct tq_mix_space *space);

bool tq_mix_space_has(const struct tq_mix_space *space, const struct tq_mix *mix);

/* The place among the knob's values of the last that is at most `value`; -1 if there is none. */
int64_t tq_knob_place(const struct tq_knob *knob, int64_t value);

/* The value at a place, or at the end of the range that is nearest to it. */
uint32_t tq_knob_value(const struct tq_knob *knob, int64_t place);

/* Negative if `a` is the cheaper: by cost, then by nodes, then by each knob in turn. Only equal
 * mixes tie, and raising any knob makes a mix dearer. */
int tq_mix_compare(const struct tq_mix_space *space, const struct tq_mix *a,
                   const struct tq_mix *b);

#endif
