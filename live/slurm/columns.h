/* The columns of squeue's and sinfo's long formats, and where each goes in a struct. */
#ifndef TQ_LIVE_SLURM_COLUMNS_H
#define TQ_LIVE_SLURM_COLUMNS_H

#include "live/slurm/listing.h"

enum tq_slurm_form {
    /* These become a text, which is empty for "(null)": */
    TQ_SLURM_AS_TEXT,
    TQ_SLURM_AS_TERM, /* also for "N/A" */
    /* An int64_t: */
    TQ_SLURM_AS_ID,       /* which must be there */
    TQ_SLURM_AS_COUNT,    /* 0 if there is none */
    TQ_SLURM_AS_MIB,      /* likewise */
    TQ_SLURM_AS_TIME,     /* TQ_NO_TIME if there is none */
    TQ_SLURM_AS_DURATION, /* likewise; may be TQ_UNLIMITED_MS */
    /* A bool: */
    TQ_SLURM_AS_FLAG,
};

struct tq_slurm_column {
    const char *name;
    enum tq_slurm_form form;
    size_t offset;
};

struct tq_slurm_table {
    const struct tq_slurm_column *columns;
    size_t column_count;
};

/* Gives the command a new `mark`, and returns the format. NULL with `err` filled. */
const char *tq_slurm_table_format(const struct tq_slurm_table *table, struct tq_arena *arena,
                                  struct tq_slurm_command *command, struct tq_error *err);

struct tq_slurm_rows {
    const struct tq_slurm_table *table;
    const struct tq_slurm_command *command;
    char *next, *end;
    size_t count; /* no more can be read */
};

/* Keeps a copy of the output in `arena`, and passes over its header. Returns 0, or -1 with `err`
 * filled. */
int tq_slurm_rows_open(struct tq_slurm_rows *rows, const char *output, size_t size,
                       struct tq_arena *arena, struct tq_error *err);

/* Fills the columns' members of `row`. Returns 1, 0 after the last, or -1 with `err` filled. */
int tq_slurm_rows_next(struct tq_slurm_rows *rows, void *row, struct tq_error *err);

#endif
