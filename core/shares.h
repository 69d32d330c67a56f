/* Who has used how much, and the fairshare factor that follows. A factor depends only on what ran
 * and when, never on when it was asked for. No time that is passed in goes back. */
#ifndef TQ_CORE_SHARES_H
#define TQ_CORE_SHARES_H

#include "core/directory.h"
#include "core/room.h"

struct tq_shares;

/* Borrows both. The rules have a fairshare algorithm. Usage that they give is as of the first time
 * that is passed in. NULL without memory. */
struct tq_shares *tq_shares_create(const struct tq_rules *rules, const struct tq_site *site);

/* Accepts NULL. */
void tq_shares_destroy(struct tq_shares *shares);

/* Gives a number to the holder of these credentials, who joins the tree if the rules do not list
 * them. Credentials that are billed alike get the same number. `who` is borrowed for the call.
 * TQ_NO_NAME without memory. */
size_t tq_shares_add_holder(struct tq_shares *shares, const struct tq_identity *who,
                            int64_t now_ms);

/* A job of the holder takes `held`, or gives it back. */
void tq_shares_change(struct tq_shares *shares, size_t holder, const struct tq_resources *held,
                      enum tq_direction direction, int64_t now_ms);

/* Whether factors follow what is held at each moment, and not usage at each period. */
bool tq_shares_are_instant(const struct tq_shares *shares);

/* Brings the factors up to date, which is cheap if they are. True if any may have changed. */
bool tq_shares_update(struct tq_shares *shares, int64_t now_ms);

/* In points, as of the last update; 0 for a holder who has joined since. */
tq_wide tq_shares_factor(const struct tq_shares *shares, size_t holder);

/* Usage as plain facts: see core/usage.h. */
struct tq_usage;

/* The result owns all that it points to. NULL without memory. */
struct tq_usage *tq_shares_export(const struct tq_shares *shares);

/* Accepts NULL. */
void tq_usage_destroy(struct tq_usage *usage);

/* Call first, on new shares. The facts replace the usage that the rules give. Then add each holder
 * that has a job, and call tq_shares_resume for each running job. Under the same rules, every later
 * factor is the same to the last bit. Returns 0, or -1 with `err` filled. */
int tq_shares_restore(struct tq_shares *shares, const struct tq_usage *usage, int64_t now_ms,
                      struct tq_error *err);
void tq_shares_resume(struct tq_shares *shares, size_t holder, const struct tq_resources *held);

#endif
