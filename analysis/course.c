#include "analysis/course.h"

#include <stdlib.h>

struct tq_course *tq_course_create(void)
{
    struct tq_course *course = malloc(sizeof *course);
    if (course)
        *course = (struct tq_course){ .eligible_ms = TQ_NEVER_MS };
    return course;
}

void tq_course_destroy(struct tq_course *course)
{
    if (!course)
        return;
    free(course->stretches.items);
    free(course->pasts.items);
    tq_table_free(&course->by_instance);
    free(course);
}

bool tq_course_add_work(struct tq_course *course, struct tq_stretch stretch)
{
    if (stretch.from_ms >= stretch.to_ms)
        return true;
    for (; course->stretches.count > 0; course->stretches.count--) {
        struct tq_stretch last = course->stretches.items[course->stretches.count - 1];
        if (last.to_ms < stretch.from_ms)
            break;
        stretch.from_ms = tq_min(stretch.from_ms, last.from_ms);
        course->run_ms -= last.to_ms - last.from_ms;
    }
    course->run_ms += stretch.to_ms - stretch.from_ms;
    return TQ_PUSH(course->stretches, stretch);
}

static uint64_t key_of(const struct tq_attempt *attempt)
{
    return (uint64_t)attempt->task << 32 | attempt->instance;
}

struct tq_past *tq_course_find_past(const struct tq_course *course,
                                    const struct tq_attempt *attempt)
{
    size_t found = tq_table_get(&course->by_instance, key_of(attempt));
    return found ? &course->pasts.items[found - 1] : NULL;
}

struct tq_past *tq_course_past(struct tq_course *course, const struct tq_attempt *attempt)
{
    size_t found = tq_table_get(&course->by_instance, key_of(attempt));
    if (found)
        return &course->pasts.items[found - 1];
    bool is_added = TQ_PUSH(course->pasts, (struct tq_past){ 0 }) &&
                    tq_table_add(&course->by_instance, key_of(attempt), course->pasts.count);
    return is_added ? &course->pasts.items[course->pasts.count - 1] : NULL;
}
