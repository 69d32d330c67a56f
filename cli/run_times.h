/* The times that `twinq run --waiting-at` names. */
#ifndef TQ_CLI_RUN_TIMES_H
#define TQ_CLI_RUN_TIMES_H

#include "cli/inputs.h"

/* Start from zero. */
struct tq_run_times {
    TQ_ARRAY(struct tq_typed_time) typed;
    TQ_ARRAY(int64_t) on_clock_ms; /* rising */
};

/* Borrows the text. False without memory. */
bool tq_run_times_add(struct tq_run_times *times, const char *text);

/* Exits on a text that is no time. */
void tq_run_times_parse(struct tq_run_times *times, enum tq_date_order order,
                        const struct argp_state *state);

/* Fills `on_clock_ms`. Returns 0, or -1 with `err` filled. */
int tq_run_times_resolve(struct tq_run_times *times, const struct tq_inputs *inputs,
                         struct tq_error *err);

void tq_run_times_free(struct tq_run_times *times);

#endif
