/* All that an executor needs to run one attempt. */
#ifndef TQ_LIVE_LAUNCH_H
#define TQ_LIVE_LAUNCH_H

#include <sys/types.h>

#include "config/arena.h"
#include "core/sched.h"
#include "live/job.h"

struct tq_person {
    uid_t uid;
    gid_t gid;
    const char *user, *group, *home, *shell;
};

/* One run of a task's command: there is one, or with `run_on: all` one for each vnode. A task
 * whose vnodes are hosts has a process for each even so, and the later ones' command is empty. */
struct tq_process {
    uint32_t vnode;
    size_t run;          /* which of the launch's has that vnode */
    const char *command; /* for `/bin/sh -c` */
    /* Absolute. `input` may be NULL. Two equal paths share one stream. */
    const char *input, *output, *error;
    const char *const *environment; /* NAME=VALUE, then NULL; laid over the launch's */
};

struct tq_launch {
    /* The server gives these: */
    uint64_t id; /* of the attempt; never used again */
    uint64_t job;
    uint32_t task, instance;
    int32_t attempt;
    struct tq_person owner;
    struct tq_credentials credentials; /* none is NULL */
    const char *server_name, *state_folder;
    const struct tq_run *runs;
    const char *const *node_names; /* for each run */
    size_t run_count;
    int64_t limit_ms;      /* as the job was given it; may be TQ_UNLIMITED_MS */
    int64_t allowed_ms;    /* after so long, less suspensions, it is ended; may be TQ_NEVER_MS */
    int64_t kill_delay_ms; /* from TERM to KILL; the site's, until the task's own replaces it */

    /* tq_launch_compose gives the rest: */
    const char *job_name;
    const char *label;     /* what PBS calls it: "17.head" or "17[3].head" */
    const char *requested; /* as Torque's hooks get it: "nodes=1:ppn=2,walltime=00:10:00" */
    const char *directory;
    mode_t umask;
    /* All of it, but for what only the executor knows: TMPDIR, PBSTMPDIR, TWINQ_SCRIPT,
     * PBS_NODEFILE, PBS_GPUFILE, CUDA_VISIBLE_DEVICES and MPI's settings. */
    const char *const *environment;
    const void *script; /* may be NULL */
    size_t script_size;
    const struct tq_process *processes;
    size_t process_count;
    bool appends;        /* to its output files, which other attempts write too, or wrote */
    bool shares_scratch; /* with the job's other attempts; else it has a folder of its own */

    /* From the server: the held job that a user has sent to Slurm, and that this attempt is; or 0.
     * Nothing need then be composed. */
    int64_t slurm_id;

    const char *image_store; /* the server gives this too; may be NULL. No executor needs it. */
    bool has_hosts;          /* its vnodes go by their own names, and each has a process */

    /* With `slurm_id`: "17_3", if that is an array of which this is a member. Else NULL. */
    const char *slurm_member;
};

/* What it fills in lies in `arena` and `job`. It touches no file. Returns 0, or -1 with `err`
 * filled. */
int tq_launch_compose(struct tq_launch *launch, const struct tq_live_job *job,
                      struct tq_arena *arena, struct tq_error *err);

#endif
