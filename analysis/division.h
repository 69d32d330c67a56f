/* How a replay's usage was divided between users and between accounts, beside how it was due.
 * Usage is billed, in core-milliseconds. It needs 32 bytes a job, or 40 a stint. */
#ifndef TQ_ANALYSIS_DIVISION_H
#define TQ_ANALYSIS_DIVISION_H

#include "analysis/claims.h"
#include "sim/sim.h"

#define TQ_MOST_INTERVALS 60
#define TQ_MOST_FOLLOWED 200

struct tq_portion {
    double received, due;
};

/* A user or an account. */
struct tq_recipient {
    const char *name; /* empty for the jobs that have none */
    struct tq_portion total;
    struct tq_portion *by_interval; /* NULL but for the first TQ_MOST_FOLLOWED */
};

struct tq_recipients {
    enum tq_basis basis;
    size_t count;
    struct tq_recipient *by_number; /* of their names */
    struct tq_recipient **ranked;   /* by falling usage received, then by name */
    /* The usage that went to others than it was due to. */
    double misplaced, misplaced_by_interval[TQ_MOST_INTERVALS];
};

/* A job that ran, or a stint. */
struct tq_spell {
    int64_t start_ms, end_ms;
    double rate;       /* billed cores */
    uint32_t claimant; /* index into the claimants */
    bool counts;
};

struct tq_division {
    int64_t from_ms, to_ms;
    int64_t interval_ms; /* the last is cut short at `to_ms` */
    size_t interval_count;
    double usage, usage_by_interval[TQ_MOST_INTERVALS];
    struct tq_recipients of[TQ_OWNER_KINDS];
    /* Each account that has others below it, counted with them all. Nothing is `misplaced`. */
    struct tq_recipients parents;

    /* What it is made from: */
    const struct tq_trace *trace;
    const struct tq_rules *rules;
    struct tq_spell *spells; /* by row; or, once it is finished, the stints */
    struct tq_claimants claimants;
    struct tq_table by_source, by_names; /* to a claimant's index, plus one */
    const struct tq_account **listed;    /* by the number of an account's name; NULL if it is not */
    size_t *parent_numbers;              /* by listed account: its number in `parents`, plus one */
    TQ_ARRAY(struct tq_spell) stints;
    size_t spell_count;
    uint32_t *by_start; /* the order of the stints; NULL if there are none */
};

/* Borrows both. Nothing before `from_ms` counts. NULL without memory. */
struct tq_division *tq_division_create(const struct tq_trace *trace, const struct tq_rules *rules,
                                       int64_t from_ms);

/* Accepts NULL. */
void tq_division_destroy(struct tq_division *division);

/* For each attempt that started, in a plain replay. False without memory. */
bool tq_division_see(struct tq_division *division, const struct tq_attempt *attempt);

/* Instead, in any other: the owner of the attempt had work in that stint, and held so much for it,
 * which may be nothing. False without memory. */
bool tq_division_see_stint(struct tq_division *division, const struct tq_attempt *attempt,
                           int64_t from_ms, int64_t to_ms, const struct tq_resources *held);

/* Call once, after the whole replay. False without memory. */
bool tq_division_finish(struct tq_division *division);

/* In parts of all usage, which are NAN if there was none. */
struct tq_portion tq_recipient_parts(const struct tq_division *division,
                                     const struct tq_recipient *recipient);

/* The same, by name. One that ran nothing has 0 of each. */
struct tq_portion tq_division_parts(const struct tq_division *division, enum tq_credential kind,
                                    const char *name);

#endif
