/* The warnings of rules that cannot do what their author must have meant. */
#ifndef TQ_ANALYSIS_RULE_WARNINGS_H
#define TQ_ANALYSIS_RULE_WARNINGS_H

#include "analysis/warnings.h"

/* Adds to the message, and returns true. */
bool tq_warn(struct tq_warning *warning, const char *format, ...) TQ_PRINTF(2, 3);

/* Whether the warning applies. If so, it has written the message, which comes empty. */
typedef bool tq_warning_test(const struct tq_summary *summary, struct tq_warning *warning);

/* rule_warnings.c */
tq_warning_test tq_warn_credential_missing, tq_warn_names_unknown, tq_warn_pool_limits,
    tq_warn_reservation_missed, tq_warn_epoch_ignored;

/* order_warnings.c */
tq_warning_test tq_warn_users_missing, tq_warn_priorities_ignored, tq_warn_shares_ignored,
    tq_warn_targets_ignored, tq_warn_targets_missing;

/* course_warnings.c */
tq_warning_test tq_warn_dependencies_ignored, tq_warn_jobs_stranded, tq_warn_ranks_equal,
    tq_warn_preempted_often, tq_warn_event_missed;

/* What goes before item `index` of `count`, in "a, b and c". */
static inline const char *tq_list_separator(size_t index, size_t count)
{
    if (index == 0)
        return "";
    return index + 1 < count ? ", " : " and ";
}

#endif
