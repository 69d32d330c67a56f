/* Resampling can move waits far from the trace's own, so a plan is checked against those. */
#include <math.h>

#include "experiments/capacity.h"

#define FAR_FACTOR 2
#define STRAY_SHARE 0.1    /* of the replicates may lie beyond a value that is far from them */
#define TRIFLING_SHARE 0.1 /* of a target's bound: below it, no factor matters */

static bool needs_anchor(const struct tq_capacity *capacity)
{
    const struct tq_drawing *drawing = &capacity->scenarios[0].race->ensemble->options.drawing;
    return drawing->draw != TQ_DRAW_SEEDS && drawing->draw != TQ_DRAW_NONE && drawing->load == 0;
}

static bool is_far(const struct tq_candidate *drawn, size_t gauge, double own, double bound)
{
    const double *values = tq_candidate_values(drawn, gauge);
    double count = (double)drawn->replicate_count, mean = 0, above = 0, below = 0;
    for (size_t i = 0; i < drawn->replicate_count; i++) {
        mean += values[i] / count;
        above += values[i] >= own;
        below += values[i] <= own;
    }
    return fmax(own, mean) > FAR_FACTOR * fmin(own, mean) &&
           fmin(above, below) <= STRAY_SHARE * count && fmax(own, mean) > TRIFLING_SHARE * bound;
}

static void judge(struct tq_anchored_mix *mix, const struct tq_capacity_rule *rule)
{
    for (size_t t = 0; t < rule->target_count; t++)
        mix->is_far[t] =
            is_far(mix->drawn, t, *tq_candidate_values(mix->own, t), rule->targets[t].bound);
}

static int replay(struct tq_capacity *capacity, struct tq_mix mix, struct tq_lab *lab,
                  struct tq_error *err)
{
    struct tq_anchor *anchor = &capacity->anchor;
    const struct tq_layout layout = { .mix = mix };
    struct tq_candidate *own = tq_race_enter(anchor->own, layout);
    struct tq_candidate *drawn = tq_race_enter(anchor->drawn, layout);
    if (!own || !drawn)
        return tq_out_of_memory(err);
    if (own->replicate_count > 0)
        return 0;
    int status = tq_race_run(anchor->own, lab, &own, 1, TQ_EVERY_REPLICATE, err);
    if (status == 0)
        status = tq_race_run(anchor->drawn, lab, &drawn, 1, TQ_EVERY_REPLICATE, err);
    if (status != 0 || own->fault)
        return status;
    struct tq_anchored_mix *anchored = &anchor->mixes[anchor->mix_count++];
    *anchored = (struct tq_anchored_mix){ .own = own, .drawn = drawn };
    judge(anchored, &capacity->rule);
    return 0;
}

int tq_capacity_find_anchor(struct tq_capacity *capacity, struct tq_lab *lab, struct tq_error *err)
{
    if (!needs_anchor(capacity))
        return 0;
    const struct tq_capacity_question *question = capacity->question;
    const struct tq_scenario *least = &capacity->scenarios[0];
    struct tq_anchor *anchor = &capacity->anchor;
    struct tq_ensemble_options options = least->race->ensemble->options;
    options.drawing.growth = 0;
    anchor->drawn =
        tq_race_create(&capacity->site, &capacity->rule, capacity->source, &options, err);
    if (!anchor->drawn)
        return -1;
    options.drawing = (struct tq_drawing){ .draw = TQ_DRAW_NONE, .seed = options.drawing.seed };
    anchor->rule = tq_capacity_rule_of(question->targets, question->target_count, 1, 1);
    anchor->own = tq_race_create(&capacity->site, &anchor->rule, capacity->source, &options, err);
    if (!anchor->own)
        return -1;
    tq_lab_announce(lab, "replaying the trace as it is");
    int status = replay(capacity, capacity->site.today_mix, lab, err);
    return status == 0 ? replay(capacity, least->best->layout.mix, lab, err) : status;
}
