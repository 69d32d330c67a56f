/* The growth at which today's cluster first misses the targets. */
#include <math.h>

#include "experiments/capacity.h"

#define FIRST_PERCENT 10
#define LAST_PERCENT 320
/* The last growth that meets and the first that misses end no further apart than either: */
#define CLOSE_GAP 0.025
#define CLOSE_SHARE 0.1

static int add_rung(struct tq_runway *runway, double growth, const struct tq_candidate *today,
                    struct tq_error *err)
{
    struct tq_rung rung = { growth, today->pass_count, today->meets };
    if (!TQ_PUSH(runway->rungs, rung))
        return tq_out_of_memory(err);
    struct tq_rung *rungs = runway->rungs.items;
    size_t at = runway->rungs.count - 1;
    for (; at > 0 && rungs[at - 1].growth > growth; at--)
        rungs[at] = rungs[at - 1];
    rungs[at] = rung;
    runway->last_met = runway->first_miss = NAN;
    for (size_t i = 0; i < runway->rungs.count && isnan(runway->first_miss); i++)
        *(rungs[i].meets ? &runway->last_met : &runway->first_miss) = rungs[i].growth;
    return 0;
}

static int try_growth(struct tq_capacity *capacity, double growth, struct tq_lab *lab,
                      struct tq_error *err)
{
    struct tq_runway *runway = &capacity->runway;
    struct tq_race *race = tq_capacity_start_race(capacity, growth, err);
    struct tq_candidate *today =
        race ? tq_race_enter(race, (struct tq_layout){ .mix = capacity->site.today_mix }) : NULL;
    int status = !race    ? -1
                 : !today ? tq_out_of_memory(err)
                          : tq_race_run(race, lab, &today, 1, TQ_EVERY_REPLICATE, err);
    if (status == 0) {
        runway->replay_count += tq_race_replay_count(race);
        status = add_rung(runway, growth, today, err);
    } else if (status < 0 && err->kind == TQ_ERROR_INPUT) {
        /* Nobody asked for this growth, so a trace that cannot grow still gets its plan. */
        tq_sentence_add(&runway->obstacle, "%s", err->cause);
        status = 0;
    }
    tq_race_destroy(race);
    return status;
}

/* Doubles until today's cluster misses, and then halves the gap. NAN when it is done. */
static double next_growth(const struct tq_runway *runway)
{
    if (runway->obstacle.text[0])
        return NAN;
    if (runway->rungs.items[0].growth > 0)
        return 0;
    if (isnan(runway->last_met))
        return NAN;
    if (isnan(runway->first_miss)) {
        for (int percent = FIRST_PERCENT; percent <= LAST_PERCENT; percent *= 2)
            if (percent / 100.0 > runway->last_met)
                return percent / 100.0;
        return NAN;
    }
    double gap = runway->first_miss - runway->last_met;
    if (gap <= fmax(CLOSE_GAP, CLOSE_SHARE * runway->first_miss))
        return NAN;
    return round(100 * (runway->last_met + gap / 2)) / 100;
}

int tq_capacity_find_runway(struct tq_capacity *capacity, struct tq_lab *lab, struct tq_error *err)
{
    int status = 0;
    for (size_t i = 0; status == 0 && i < capacity->question->growth_count; i++)
        status = add_rung(&capacity->runway, capacity->scenarios[i].growth,
                          capacity->scenarios[i].today, err);
    tq_lab_announce(lab, "finding when today's cluster runs out");
    while (status == 0 && !isnan(next_growth(&capacity->runway)))
        status = try_growth(capacity, next_growth(&capacity->runway), lab, err);
    return status;
}
