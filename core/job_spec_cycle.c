#include "core/job_spec_cycle.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_NAME_SHOWN 60
#define LIST_SIZE 400
#define NO_WAITER SIZE_MAX

/* A search in depth, whose path is a list through `child`. */
struct visit {
    enum {
        UNSEEN,
        ON_PATH,
        CLEARED
    } state;
    size_t tried; /* dependencies */
    size_t parent, child;
};

/* A member of a cycle that `root` leads to, or NO_WAITER. */
static size_t search_from(const struct tq_waiters *waiters, struct visit *visits, size_t root)
{
    visits[root] = (struct visit){ .state = ON_PATH, .parent = NO_WAITER };
    for (size_t at = root; at != NO_WAITER;) {
        struct visit *visit = &visits[at];
        size_t count;
        const struct tq_dependency *after = waiters->after(waiters->self, at, &count);
        if (visit->tried == count) {
            visit->state = CLEARED;
            at = visit->parent;
            continue;
        }
        visit->child = (size_t)after[visit->tried++].on;
        struct visit *next = &visits[visit->child];
        if (next->state == ON_PATH)
            return visit->child;
        if (next->state == UNSEEN) {
            *next = (struct visit){ .state = ON_PATH, .parent = at };
            at = visit->child;
        }
    }
    return NO_WAITER;
}

static int describe(const struct tq_waiters *waiters, const struct visit *visits, size_t first,
                    struct tq_error *err)
{
    char buffer[TQ_NUMBER_TEXT_SIZE];
    char list[LIST_SIZE];
    size_t length = 0;
    size_t left_out = 0;
    size_t at = first;
    do {
        if (length + MAX_NAME_SHOWN + sizeof " -> " > sizeof list)
            left_out++;
        else
            length += (size_t)snprintf(list + length, sizeof list - length, "%.*s -> ",
                                       MAX_NAME_SHOWN, waiters->name(waiters->self, at, buffer));
        at = visits[at].child;
    } while (at != first);
    char rest[2 * TQ_NUMBER_TEXT_SIZE] = "";
    if (left_out > 0)
        snprintf(rest, sizeof rest, "(%zu more) -> ", left_out);
    return tq_bad_input(err, "dependency cycle, each %s waiting for the next: %s%s%.*s",
                        waiters->noun, list, rest, MAX_NAME_SHOWN,
                        waiters->name(waiters->self, first, buffer));
}

/* The usual case, which needs no search and no memory. */
static bool all_wait_for_earlier_ones(const struct tq_waiters *waiters)
{
    for (size_t at = 0; at < waiters->count; at++) {
        size_t count;
        const struct tq_dependency *after = waiters->after(waiters->self, at, &count);
        for (size_t i = 0; i < count; i++)
            if (after[i].on >= at)
                return false;
    }
    return true;
}

int tq_refuse_cycles(const struct tq_waiters *waiters, size_t *first, struct tq_error *err)
{
    if (waiters->count == 0 || all_wait_for_earlier_ones(waiters))
        return 0;
    struct visit *visits = calloc(waiters->count, sizeof *visits);
    if (!visits)
        return tq_out_of_memory(err);
    size_t member = NO_WAITER;
    for (size_t root = 0; root < waiters->count && member == NO_WAITER; root++)
        if (visits[root].state == UNSEEN)
            member = search_from(waiters, visits, root);
    int status = 0;
    if (member != NO_WAITER) {
        *first = member;
        status = describe(waiters, visits, member, err);
    }
    free(visits);
    return status;
}
