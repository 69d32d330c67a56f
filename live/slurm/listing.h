/* What Slurm's commands say of its jobs and nodes. Each listing is asked for in an explicit format,
 * whose fields are parted by a random mark, so that no user's text can pass for another field or
 * row. Nothing here runs a command. */
#ifndef TQ_LIVE_SLURM_LISTING_H
#define TQ_LIVE_SLURM_LISTING_H

#include <jansson.h>
#include <sys/types.h>

#include "config/arena.h"
#include "core/state.h"

struct tq_slurm_command {
    const char *const *words;     /* the program first, and NULL last */
    const char *const *variables; /* NAME=VALUE, to lay over the caller's; NULL last */
    const char *mark;
};

enum tq_slurm_stage {
    TQ_SLURM_WAITING,
    TQ_SLURM_RUNNING, /* or configuring */
    TQ_SLURM_SUSPENDED,
    TQ_SLURM_COMPLETING, /* its nodes are not yet free */
    TQ_SLURM_ENDED,
};

/* No text is NULL, and one that Slurm leaves unset is empty. So is a time TQ_NO_TIME. */
struct tq_slurm_listed_job {
    const char *id;   /* as Slurm's commands take it: "17", or "17_3" for a member of an array */
    int64_t raw_id;   /* the waiting members of an array may share one */
    int64_t array_id; /* 0 unless it is a member */
    int64_t array_index;
    enum tq_slurm_stage stage;
    const char *state, *reason; /* in Slurm's words: "PENDING", "JobHeldAdmin" */
    enum tq_outcome outcome;    /* once it has ended */
    int exit_code, signal;      /* -1 and 0 if there is none */
    int64_t restarts;
    uid_t uid;
    gid_t gid;
    const char *user, *account, *partition, *qos, *name, *comment, *admin_comment;
    const char *nodes, *required_nodes; /* host lists */
    int64_t priority;                   /* 0 while it is held */
    int64_t submit_ms, eligible_ms, start_ms, end_ms, ran_ms;
    int64_t limit_ms; /* may be TQ_UNLIMITED_MS */
};

struct tq_slurm_listed_node {
    const char *name, *state, *reason;
    const char *partitions; /* with commas between */
    enum tq_health health;
    struct tq_resources capacity, allocated;
};

struct tq_slurm_listing {
    struct tq_slurm_listed_job *jobs; /* by rising `raw_id`, and then `array_index` */
    size_t job_count;
    struct tq_slurm_listed_node *nodes; /* each once */
    size_t node_count;
    struct tq_arena arena;
};

/* Each of these returns 0, or -1 with `err` filled. All that they make lies in `listing->arena`. */

/* For jobs in every state, a row for each member of an array. `partitions` has commas between its
 * names, and NULL means all. */
int tq_slurm_ask_for_jobs(struct tq_slurm_listing *listing, const char *partitions,
                          struct tq_slurm_command *command, struct tq_error *err);
int tq_slurm_ask_for_nodes(struct tq_slurm_listing *listing, struct tq_slurm_command *command,
                           struct tq_error *err);

/* Of what that command wrote. Output that is cut short is an error. */
int tq_slurm_take_jobs(struct tq_slurm_listing *listing, const struct tq_slurm_command *command,
                       const char *output, size_t size, struct tq_error *err);
int tq_slurm_take_nodes(struct tq_slurm_listing *listing, const struct tq_slurm_command *command,
                        const char *output, size_t size, struct tq_error *err);

/* What the job asks for, as a new map with the keys of a job file. NULL with `err` filled if twinq
 * has no such request. */
json_t *tq_slurm_job_terms(const struct tq_slurm_listed_job *job, struct tq_error *err);

#endif
