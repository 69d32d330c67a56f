/* What is remembered of a job from its first attempt to its end, where it may have many. Instances
 * that run straight to their end take no memory. */
#ifndef TQ_ANALYSIS_COURSE_H
#define TQ_ANALYSIS_COURSE_H

#include "core/base/table.h"
#include "sim/sim.h"

/* How an instance's last attempt ended, until the next is reported. */
enum tq_setback {
    TQ_SETBACK_NONE, /* or by its own failure */
    TQ_SETBACK_PREEMPTED,
    TQ_SETBACK_PREEMPTED_WITHOUT_LOSS,
    TQ_SETBACK_OTHER, /* its node failed, or it was requeued */
};

/* Of an instance that was suspended or interrupted, or has saved some of its work. */
struct tq_past {
    int64_t changed_ms; /* when it was last suspended or resumed */
    int64_t saved_ms;   /* by its earlier attempts */
    uint32_t preemptions;
    uint8_t setback;
    bool is_suspended;
};

struct tq_stretch {
    int64_t from_ms, to_ms;
};

/* Areas are in millicores times milliseconds. */
struct tq_course {
    int64_t eligible_ms; /* the earliest of the attempts that started; else TQ_NEVER_MS */
    int64_t run_ms;      /* for which any of them was at work */
    int64_t longest_ms;  /* for which one of them was, though that was lost */
    double area, area_lost, area_cut;
    const struct tq_credentials *credentials;
    uint32_t main_task;
    bool has_attempt, has_main_attempt, lacks_limit, was_preempted;
    TQ_ARRAY(struct tq_stretch) stretches; /* those of `run_ms`: rising, and apart */
    TQ_ARRAY(struct tq_past) pasts;
    struct tq_table by_instance; /* to the index of a past, plus one */
};

/* NULL without memory. */
struct tq_course *tq_course_create(void);

/* Accepts NULL. */
void tq_course_destroy(struct tq_course *course);

/* Some attempt was at work in that stretch, which ends no earlier than any before it. False without
 * memory. */
bool tq_course_add_work(struct tq_course *course, struct tq_stretch stretch);

/* The past of the attempt's instance, valid until another is added. The first gives NULL if there
 * is none, and the second without memory. */
struct tq_past *tq_course_find_past(const struct tq_course *course,
                                    const struct tq_attempt *attempt);
struct tq_past *tq_course_past(struct tq_course *course, const struct tq_attempt *attempt);

#endif
