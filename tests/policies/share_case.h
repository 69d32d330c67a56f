/* Random account trees and histories of jobs, for tests of fairshare. */
#ifndef TQ_TESTS_POLICIES_SHARE_CASE_H
#define TQ_TESTS_POLICIES_SHARE_CASE_H

#include "core/shares.h"
#include "tests/support/random.h"

#define CASE_USERS 5
#define CASE_LISTED_ACCOUNTS 5
#define CASE_ROOT (CASE_LISTED_ACCOUNTS + 1) /* after one account that is not listed */
#define CASE_ACCOUNTS (CASE_ROOT + 1)
#define CASE_QUEUES 2
#define CASE_JOBS 20

/* It is first seen at its start. */
struct case_job {
    int user, account, queue;
    struct tq_resources held;
    int64_t start_ms, end_ms;
};

/* Points into itself. Members of an account are the first few users. */
struct share_case {
    struct tq_rules rules;
    struct tq_account accounts[CASE_LISTED_ACCOUNTS];
    struct tq_member members[CASE_LISTED_ACCOUNTS][CASE_USERS];
    struct tq_user users[CASE_USERS];
    struct tq_queue_rules queues[CASE_QUEUES];
    int64_t origin_ms, tick_ms, end_ms; /* all else happens at a whole number of ticks */
    struct case_job jobs[CASE_JOBS];
};

/* One node of 1,000 cores, 4,000 GiB and 64 GPUs. */
extern const struct tq_site case_site;

void share_case_init(struct share_case *share_case, struct dice *dice);

/* Adds the job's holder. */
size_t case_holder(struct tq_shares *shares, const struct case_job *job, int64_t now_ms);

/* Ends and starts the jobs of that instant. */
void share_case_step(const struct share_case *share_case, struct tq_shares *shares, int64_t now_ms);

/* Exports `shares`, and returns new ones under `rules` with the same running jobs. */
struct tq_shares *share_case_restore(const struct share_case *share_case,
                                     const struct tq_shares *shares, const struct tq_rules *rules,
                                     int64_t now_ms);

/* For a user in an account, with no queue or QOS. */
size_t holder_of(struct tq_shares *shares, const char *user, const char *account, int64_t now_ms);

double factor_of(const struct tq_shares *shares, size_t holder);

/* The factor that the job's holder should have, from the whole history and the published
 * formulas. Rules may give no usage under `users`. */
double twin_factor(const struct share_case *share_case, const struct case_job *job, int64_t now_ms);

#endif
