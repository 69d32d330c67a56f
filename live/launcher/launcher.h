/* The launcher: one process that looks after one attempt, whether or not a server is there. It has
 * every signal blocked, and touches a user's paths only in children, which it can kill. */
#ifndef TQ_LIVE_LAUNCHER_LAUNCHER_H
#define TQ_LIVE_LAUNCHER_LAUNCHER_H

#include "core/outcome.h"
#include "live/launcher/record.h"

struct tq_launcher {
    struct tq_briefing briefing;
    struct tq_orders orders; /* as last read */
    struct tq_launcher_report report;
    bool is_dismissed; /* it was itself told to end, as at a shutdown */
    bool has_streams;  /* the output files have been emptied, so all that follows appends */
    struct tq_heading heading;
};

/* Writes the report to the record. */
bool tq_launcher_publish(struct tq_launcher *launcher);

/* Sets the outcome and its message, unless there is one already. */
void tq_launcher_conclude(struct tq_launcher *launcher, enum tq_outcome outcome, const char *format,
                          ...) TQ_PRINTF(3, 4);

void tq_launcher_conclude_out_of_memory(struct tq_launcher *launcher);

/* For the operator. The first is kept. */
void tq_launcher_notice(struct tq_launcher *launcher, const char *format, ...) TQ_PRINTF(2, 3);

/* Sleeps until that time, a child's end or new orders, which it reads. */
void tq_launcher_await(struct tq_launcher *launcher, int64_t until_ms);

/* For an attempt whose job has not started: true, and it is concluded, if it is not to. */
bool tq_launcher_is_called_off(struct tq_launcher *launcher);

/* A job that was lost before it began is started again at once, which must not become a busy loop.
 */
int64_t tq_pause_before_next_try_ms(const struct tq_briefing *briefing);
void tq_launcher_pause_before_next_try(struct tq_launcher *launcher);

/* Work that may hang, or that must be done as the owner. It runs in a child with a session of its
 * own, and returns the exit code. */
typedef int tq_errand(const struct tq_launcher *launcher);

enum {
    TQ_ERRAND_NOT_RUN = -1, /* errno is set */
    TQ_ERRAND_CUT_SHORT = -2,
};

/* Returns one of those, or a status as wait(2) gives it. Before the attempt has an outcome, a stop
 * cuts it short too. */
int tq_launcher_run_errand(struct tq_launcher *launcher, tq_errand *errand, int64_t limit_ms);

#endif
