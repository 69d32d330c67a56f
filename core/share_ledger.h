/* Usage over time. A ledger changes only when what it is billed for does, and at the end of that
 * period, so what it reads never depends on when else it was read.
 *
 * Decay scales everybody alike, so it is not applied: later usage is made to count for more. Every
 * so many half-lives, at a new era, all amounts are scaled down by a power of two. */
#ifndef TQ_CORE_SHARE_LEDGER_H
#define TQ_CORE_SHARE_LEDGER_H

#include "core/fairshare.h"

/* Rates are whole numbers of such parts of a core, so that their sums are exact. */
#define TQ_RATE_OF_A_CORE 1024000.0

/* Usage is a rate times milliseconds. */
struct tq_ledger {
    double rate;
    int64_t since_ms;
    /* Where usage decays: it was `base` when the clock's level was `mark`, and has grown at
     * `steady_rate` from then to the start of this period, and by `recent` up to `since_ms`. */
    double base, mark, steady_rate, recent;
};

struct tq_share_clock {
    const struct tq_fairshare_settings *settings;
    size_t window_count;            /* 0 where usage decays */
    double weights[TQ_MAX_WINDOWS]; /* of each window, the latest first */
    int64_t origin_ms;              /* given usage is as of then */
    int64_t start_ms, era;          /* of this period */
    double level;                   /* the usage of a rate of 1 up to its start, plus a constant */
    double given_weight;            /* what given usage counts for at its start */
    double earlier_level;           /* at the start of the period before, until that is closed */
};

void tq_share_clock_init(struct tq_share_clock *clock, const struct tq_fairshare_settings *settings,
                         enum tq_usage_kind kind);

/* Moves to the period that holds `time_ms`. Returns by how many eras. */
int64_t tq_share_clock_set(struct tq_share_clock *clock, int64_t time_ms);

/* The part of given usage that has not decayed by `now_ms`. */
double tq_share_clock_left_of_given(const struct tq_share_clock *clock, int64_t now_ms);

/* Below, `windows` is the ledger's usage in each window, the one that holds `since_ms` first. */

/* `now_ms` is in the clock's period. */
void tq_ledger_set_rate(struct tq_ledger *ledger, double *windows,
                        const struct tq_share_clock *clock, double rate, int64_t now_ms);

/* Call when the clock has moved on by eras. */
void tq_ledger_rescale(struct tq_ledger *ledger, int64_t eras);

/* Call when the clock has moved on by one period, if the rate was set in that. */
void tq_ledger_close(struct tq_ledger *ledger, const struct tq_share_clock *clock);

/* At the start of the clock's period, in which the rate has not been set. */
double tq_ledger_read(const struct tq_ledger *ledger, const double *windows,
                      const struct tq_share_clock *clock);

/* As of `now_ms` in the clock's period, and not scaled. */
double tq_ledger_read_plainly(const struct tq_ledger *ledger, const double *windows,
                              const struct tq_share_clock *clock, int64_t now_ms);

#endif
