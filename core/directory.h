/* Finds what the rules say of a job's credentials. */
#ifndef TQ_CORE_DIRECTORY_H
#define TQ_CORE_DIRECTORY_H

#include "core/base/names.h"
#include "core/rules.h"

struct tq_identity {
    struct tq_credentials names; /* with the defaults filled in; "" where there is still none */
    /* Each is NULL if the rules do not list it. */
    const struct tq_user *user;
    const struct tq_account *account;
    const struct tq_member *member;
    const struct tq_queue_rules *queue;
    const struct tq_service *qos;
};

struct tq_directory {
    const struct tq_rules *rules;
    struct tq_table listed[TQ_CREDENTIAL_COUNT]; /* a name's hash to its index, plus one */
    TQ_ARRAY(struct tq_membership) memberships;
    struct tq_table by_member, by_user; /* to a membership's index, plus one */
    const char *default_queue, *default_qos;
};

/* Borrows `rules`. False without memory; call tq_directory_free all the same. */
bool tq_directory_init(struct tq_directory *directory, const struct tq_rules *rules);
void tq_directory_free(struct tq_directory *directory);

/* The result borrows its names from `given` and the rules. A job with no account has its user's, or
 * else the first that lists the user; with no queue, the default one, or else the first; with no
 * QOS, its user's, or else the default one. */
struct tq_identity tq_directory_identify(const struct tq_directory *directory,
                                         const struct tq_credentials *given);

static inline int32_t tq_identity_tier(const struct tq_identity *who)
{
    return who->queue ? who->queue->tier : 0;
}

/* The `priority` that the rules give to that credential of the identity; 0 if none. */
int32_t tq_identity_priority(const struct tq_identity *who, enum tq_credential credential);

/* The name in that list by which the identity is in it, or NULL. Of accounts, the nearest. */
const char *tq_audience_entry(const struct tq_audience *audience, enum tq_credential credential,
                              const struct tq_identity *who);

/* Whether it is in every list that has names. */
bool tq_audience_has_in_each(const struct tq_audience *audience, const struct tq_identity *who);

/* Whether it is in any of the lists. */
bool tq_audience_has(const struct tq_audience *audience, const struct tq_identity *who);

#endif
