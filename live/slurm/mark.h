/* job_submit.lua, and what it and the server write at the end of a job's AdminComment:
 * "twinq#2: held by its owner", or "twinq#0: refused; no node has that much memory". An
 * owner's hold or release waits at the end of its Comment, until the server has taken it up. */
#ifndef TQ_LIVE_SLURM_MARK_H
#define TQ_LIVE_SLURM_MARK_H

#include <stdio.h>

#include "core/credentials.h"
#include "live/slurm/listing.h"

/* While Slurm has a reservation of this name, the script holds nothing. */
#define TQ_HANDBACK_RESERVATION "twinq-handback"
/* While the state folder has this file, the server takes and starts nothing. */
#define TQ_HANDBACK_FILE "handed-back"
/* The script's text for a change that squeue does not show. */
#define TQ_MARK_CHANGED "changed"

enum tq_mark_state {
    TQ_MARK_NONE,
    TQ_MARK_QUEUED,
    TQ_MARK_REFUSED,
    TQ_MARK_HELD_BY_OWNER,
    TQ_MARK_HELD_BY_OPERATOR,
    TQ_MARK_OWN, /* the server has submitted it */
};

struct tq_slurm_mark {
    enum tq_mark_state state;
    int64_t count;    /* of the holds and releases that were asked of Slurm */
    const char *text; /* may be empty */
    bool is_owners;   /* it is from the Comment, which the owner can write at will */
};

struct tq_slurm_mark tq_slurm_mark_of(const struct tq_slurm_listed_job *job);

static inline bool tq_mark_is_hold(enum tq_mark_state state)
{
    return state == TQ_MARK_HELD_BY_OWNER || state == TQ_MARK_HELD_BY_OPERATOR;
}

/* Whether it is in a reservation with which the executor has spread it over its nodes. */
bool tq_slurm_is_steered(const struct tq_slurm_listed_job *job);

/* Any update of such a job's NumNodes gives it a CPU for each task, which may fit nowhere. */
static inline bool tq_slurm_overcommits(const struct tq_slurm_request *request)
{
    return request->tasks > request->cpus / tq_max(request->cpus_per_task, 1);
}

#define TQ_MARK_WORD_SIZE 1500

/* The word for `scontrol update` that gives the job that mark, or with TQ_MARK_NONE takes its mark
 * away. False if it would change nothing. */
bool tq_slurm_word_mark(const struct tq_slurm_listed_job *job, struct tq_slurm_mark mark,
                        char word[TQ_MARK_WORD_SIZE]);

/* Likewise, to take an owner's request out of its Comment. */
bool tq_slurm_word_comment(const struct tq_slurm_listed_job *job, char word[TQ_MARK_WORD_SIZE]);

/* When TQ_HANDBACK_FILE was made, or 0 if the folder has none. */
int64_t tq_handback_time_ms(const char *state_folder);

/* Writes the script for those partitions. */
void tq_slurm_write_job_submit(const struct tq_name_list *partitions, FILE *out);

#endif
