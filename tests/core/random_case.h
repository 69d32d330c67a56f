/* Small random clusters and requests that crowd each other in every way. */
#ifndef TQ_TESTS_CORE_RANDOM_CASE_H
#define TQ_TESTS_CORE_RANDOM_CASE_H

#include "core/sched.h"
#include "tests/support/random.h"

#define CASE_CLASSES 4
#define CASE_REQUESTS 12

struct random_case {
    struct tq_node_class classes[CASE_CLASSES];
    struct tq_site site;
    /* Jobs draw from a few requests, so that families have several members. */
    struct tq_request requests[CASE_REQUESTS];
    int64_t tick_ms; /* at 1, limits come close to the moment granted to an overrun */
    bool has_priorities, has_unlimited;
};

/* The site points into `random_case`, which must stay where it is. */
void random_case_init(struct random_case *random_case, struct dice *dice);

/* Leaves it one node with only cores. */
void random_case_make_pool(struct random_case *random_case, struct dice *dice);

/* Its request is `*request`. */
struct tq_submission random_submission(const struct random_case *random_case, struct dice *dice,
                                       struct tq_request *request);

#endif
