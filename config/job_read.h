/* Reads a job file: one job, or a list of them. docs/job-files.md has the keys. */
#ifndef TQ_CONFIG_JOB_READ_H
#define TQ_CONFIG_JOB_READ_H

#include "config/job_values.h"

#define TQ_MAX_JOB_FILE_SIZE ((size_t)128 << 20)
#define TQ_JOB_FILE_TOO_LARGE "a job file may be at most 128 MiB"

/* It lasts for one visit. */
struct tq_file_job {
    const struct tq_value *source;
    const struct tq_job_values *values; /* the job's own keys, such as `submit` and `user` */
    /* Its `spec` has passed tq_job_spec_check. A task with no limit is unlimited there, and has
     * `is_limit_missing`. */
    struct tq_job_structure structure;
    const char *after; /* other jobs, as in config/job_after.h; "" if none */
};

/* Returning -1, with `err` filled, ends the reading. An error with no file gets the job's place. */
typedef int tq_job_visitor(void *self, const struct tq_file_job *job, struct tq_error *err);

struct tq_job_reading {
    const char *path; /* `include` starts from its folder; NULL for the working directory */
    /* By every task: TQ_KEY_RUNTIME to replay, TQ_KEY_COMMAND to run, TQ_KEY_COUNT for none. */
    enum tq_job_key needed;
    tq_job_visitor *visit;
    void *self;
    /* May be NULL. Keys of a job or of the file that are left to `visit`, in its `source`. */
    const char *(*own_keys)(size_t index);
    /* May be NULL. Else, with no `include`, what a task points to lies in it or in the tree. */
    struct tq_arena *arena;
    /* May be NULL. If an error has the line of a whole task or job, it may get the key to mend. */
    enum tq_job_key *key_at_fault;
};

/* What holds for all of a file. */
struct tq_job_file_facts {
    int64_t machine_cores; /* or 0 */
    int64_t epoch_ms;      /* `unix_start_time`, or TQ_NO_TIME */
    bool is_dated;         /* its times are dates, and so in Unix time */
};

/* Visits the jobs in order. Returns 0, or -1 with `err` naming the file and line. */
int tq_job_file_read(const struct tq_value *root, const struct tq_job_reading *reading,
                     struct tq_job_file_facts *facts, struct tq_error *err);

#endif
