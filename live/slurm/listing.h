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
    const char *program; /* for messages, since `words` may begin with env */
};

enum tq_slurm_stage {
    TQ_SLURM_WAITING,
    TQ_SLURM_RUNNING, /* or configuring */
    TQ_SLURM_SUSPENDED,
    TQ_SLURM_COMPLETING, /* its nodes are not yet free */
    TQ_SLURM_ENDED,
};

/* So much for the job, and for each of its nodes, sockets and tasks, as in "gres/gpu:a100:2". */
struct tq_slurm_generic {
    const char *of_job, *of_node, *of_socket, *of_task;
    const char *cpus_per_gpu, *memory_per_gpu;
};

/* What a job asks for. A count that is not set is 0. Once the job has nodes, `totals` and the
 * counts of nodes and CPUs are those that it was given. */
struct tq_slurm_request {
    const char *totals; /* "cpu=6,mem=600M,node=1" */
    int64_t nodes;      /* if the job names no count, Slurm's guess at the fewest */
    int64_t most_nodes, cpus, tasks, cpus_per_task, tasks_per_node, least_node_cpus;
    int64_t sockets_per_node, threads_per_core, tasks_per_core;
    int64_t memory_mib; /* for each node or for each CPU: squeue does not say which */
    int64_t disk_mib;   /* that each node must have installed */
    struct tq_slurm_generic generic;
    const char *features, *preferred, *licences;
    const char *sharing; /* "OK", "YES", "NO" for whole nodes, "USER" or "MCS" */
    int64_t nice;
    bool is_requeueable, is_contiguous;
};

/* What a job holds of each node of a host list. */
struct tq_slurm_holding {
    const char *nodes;
    struct tq_resources each;
};

/* What squeue cannot tell. It is all 0, and its text empty, until tq_slurm_take_details finds it.
 */
struct tq_slurm_details {
    bool are_known;
    bool names_node_count; /* as -N does */
    bool is_memory_per_cpu;
    int64_t array_throttle;
    const char *excluded_nodes;
    const char *exclusivity; /* from 26.05 on, in place of `sharing`: "NO", "NODE" or "USER" */
    const struct tq_slurm_holding *holdings;
    size_t holding_count;
};

/* What the cluster makes of a request. Likewise, until tq_slurm_take_settings. */
struct tq_slurm_surroundings {
    int64_t core_threads;        /* if its partition gives whole cores, and each has so many */
    bool is_memory_ignored;      /* Slurm hands out none */
    const char *permitted_nodes; /* those of its partition, if it excludes any */
    const char *partition_nodes; /* all those that it does not exclude; NULL until then */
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
    int64_t limit_ms;       /* may be TQ_UNLIMITED_MS */
    int64_t accrue_ms;      /* since when its age counts */
    bool is_batch;          /* or else salloc or srun waits for it */
    int64_t leader_id;      /* of a heterogeneous job, for each of its components; else 0 */
    const char *dependency; /* what is still unmet: "afterok:7(unfulfilled),afterany:8_*(failed)" */
    const char *reservation;
    const char *command, *directory;
    const char *input, *output, *errors; /* paths, in which Slurm may have left a "%j" */
    struct tq_slurm_request request;
    struct tq_slurm_details details;
    struct tq_slurm_surroundings surroundings;
};

struct tq_slurm_listed_node {
    const char *name, *state, *reason;
    const char *partitions; /* with commas between */
    enum tq_health health;  /* one that does not answer is drained, since its jobs may live */
    struct tq_resources capacity, allocated;
    bool is_in_maintenance; /* and drained only for that, until a reservation ends */
    enum tq_power power;
    int64_t core_threads; /* how many of its CPUs are one core */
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

/* The same for the jobs' `details`, once the jobs are taken. A job that sbatch sent needs them for
 * its terms to be exact. `id` is a job's or an array's, and NULL means all. scontrol has no format
 * that keeps users' text apart, so a job of which it seems to say anything twice gets none. */
int tq_slurm_ask_for_details(struct tq_slurm_listing *listing, const char *id,
                             struct tq_slurm_command *command, struct tq_error *err);
int tq_slurm_take_details(struct tq_slurm_listing *listing, const char *output, size_t size,
                          struct tq_error *err);

/* The first job with that `raw_id`, or NULL. */
struct tq_slurm_listed_job *tq_slurm_find_job(const struct tq_slurm_listing *listing,
                                              int64_t raw_id);

/* The same for the `surroundings`, once jobs, details and nodes are all taken. The output, which is
 * that of `scontrol show config`, changes only with slurm.conf and may be kept. */
int tq_slurm_ask_for_settings(struct tq_slurm_listing *listing, struct tq_slurm_command *command,
                              struct tq_error *err);
int tq_slurm_take_settings(struct tq_slurm_listing *listing, const char *output, size_t size,
                           struct tq_error *err);

/* What the job asks for, as a new map with the keys of a job file. It has no command, dependency,
 * sweep or `hold`, and of several partitions the first is its queue. NULL with `err` filled if
 * twinq has no such request. */
json_t *tq_slurm_job_terms(const struct tq_slurm_listed_job *job, struct tq_error *err);

/* The same, but it leaves out what twinq has no request for. `*left_out` is then a constant phrase,
 * such as "contiguous nodes", and else NULL. Returns NULL only without memory. */
json_t *tq_slurm_nearest_terms(const struct tq_slurm_listed_job *job, const char **left_out);

#endif
