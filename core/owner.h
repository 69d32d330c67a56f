/* An owner is one combination of user, account, queue and QOS, with all that follows from it. It is
 * worked out when first seen, and lasts as long as the core. */
#ifndef TQ_CORE_OWNER_H
#define TQ_CORE_OWNER_H

#include "core/scope.h"

struct tq_limits;

struct tq_owner {
    struct tq_party *party; /* core/limits.h; NULL if no limit applies */
    struct tq_scope *scope;
    struct tq_history *history; /* its user's; NULL with no predictor */
    size_t holder;              /* in the shares; TQ_NO_NAME until it has a job */
    struct tq_identity who;
    /* For core/ranking.c: */
    TQ_ARRAY(struct tq_ruled *) ranked;
    size_t exposed; /* see core/exposure.h */
    tq_wide fairshare;
    struct tq_link among_ranked;
    int64_t number;
    /* For preemption: the part of its jobs' rank that is not their own, and a bit for each rule by
     * which they may be taken. */
    int64_t level;
    uint64_t yields;
    struct tq_ruled *last_placed; /* by core/ranking.c; NULL once that job has left its place */
};

struct tq_licence_list {
    const size_t *pairs; /* for each: its index in the rules, and how many */
    size_t count;
};

struct tq_owners {
    struct tq_directory directory;
    struct tq_scopes scopes;
    struct tq_limits *limits;
    struct tq_names names;
    struct tq_tuples keys;
    TQ_ARRAY(struct tq_owner *) by_key; /* credentials with a default left out lead to the full */
    TQ_ARRAY(struct tq_owner *) all;
    TQ_ARRAY(struct tq_history *) histories; /* by the number of a name; NULL for none */
    struct tq_owner *anonymous;
    struct tq_tuples licence_lists, variant_keys;
    TQ_ARRAY(struct tq_owner *) variants;
};

/* Borrows all three. False without memory; call tq_owners_free all the same. */
bool tq_owners_init(struct tq_owners *owners, const struct tq_site *cut,
                    const struct tq_rules *rules, struct tq_limits *limits);
void tq_owners_free(struct tq_owners *owners);

/* Each returns NULL without memory. */
struct tq_owner *tq_owner_of(struct tq_owners *owners, const struct tq_credentials *credentials);
struct tq_history *tq_history_of(struct tq_owners *owners, const char *user);

/* The same owner, for jobs that also take those licences; or, with none, for what no limit counts.
 */
struct tq_owner *tq_owner_variant(struct tq_owners *owners, const struct tq_owner *base,
                                  struct tq_licence_list licences);

#endif
