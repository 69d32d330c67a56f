/* Applies the rules to a submission: defaults, routes, access and bounds. For core/ alone. */
#ifndef TQ_CORE_ADMISSION_H
#define TQ_CORE_ADMISSION_H

#include "core/core.h"

struct tq_admission {
    struct tq_owner *owner;
    struct tq_shape *shape; /* lasts until the next admission, unless a job takes it */
    int64_t limit_ms;
    bool is_limit_missing;
    bool is_rejected;
    uint8_t size_at_fault; /* an enum tq_bounded, where a queue or a QOS does not take its size */
    enum tq_reason rejection;
    int32_t further_instances; /* see struct tq_job */
};

enum tq_applicant {
    TQ_APPLICANT_NEW,
    TQ_APPLICANT_WAITING, /* it was accepted before: it takes no defaults, and is not one too many
                           */
    TQ_APPLICANT_RUNNING, /* no rule can turn it away, and it may be on any node */
    TQ_APPLICANT_VOUCHED, /* it is new, and its submission says so */
};

static inline enum tq_applicant tq_new_applicant(const struct tq_submission *submission)
{
    return submission->is_vouched ? TQ_APPLICANT_VOUCHED : TQ_APPLICANT_NEW;
}

/* From when its age counts. */
static inline int64_t tq_aged_from_ms(const struct tq_submission *submission, int64_t now_ms)
{
    return submission->waited_ms > 0 ? tq_max(now_ms - submission->waited_ms, 0) : now_ms;
}

/* Changes nothing that a driver could see. Returns 0, or -1 with `err` filled. */
int tq_admit(struct tq_sched *sched, uint64_t id, const struct tq_submission *submission,
             enum tq_applicant applicant, struct tq_admission *admission, struct tq_error *err);

struct tq_objection tq_objection_of(const struct tq_admission *admission, uint32_t task);

void tq_reject(struct tq_view *view, uint64_t id, const struct tq_admission *admission);

/* Makes the record of a job that was not rejected. It is planned by its limit, and is in no queue
 * yet. NULL without memory. */
struct tq_job *tq_enrol(struct tq_sched *sched, uint64_t id, const struct tq_admission *admission,
                        int32_t priority, int64_t submit_ms);

/* The parts of that, for other records. The first is false without memory. */
bool tq_join_shares(struct tq_view *view, struct tq_owner *owner);
void tq_give_terms(struct tq_job *job, const struct tq_admission *admission, int32_t priority,
                   int64_t submit_ms);

/* Plans a waiting job by its predicted time, if there is a predictor. */
void tq_predict(struct tq_view *view, struct tq_job *job, int64_t given_ms);

/* Each returns 0, or -1 with `err` filled. */
int tq_check_new_id(const struct tq_sched *sched, uint64_t id, struct tq_error *err);
int tq_submit_plain(struct tq_sched *sched, uint64_t id, const struct tq_submission *submission,
                    struct tq_error *err);

/* Undoes the enrolment of a plain job, whether it waits or runs. */
void tq_forget(struct tq_sched *sched, struct tq_job *job);

#endif
