/* The site file's `server` section: see docs/server.md. A replay does not read it. */
#ifndef TQ_CONFIG_SERVER_SETTINGS_H
#define TQ_CONFIG_SERVER_SETTINGS_H

#include <stdint.h>

#include "core/credentials.h"

enum tq_executor_kind {
    TQ_EXECUTOR_LOCAL,
    TQ_EXECUTOR_SLURM,
};

struct tq_image_store {
    const char *location; /* NULL for all */
    const char *folder;
};

/* With defaults applied. A text that is not given is NULL. */
struct tq_server_settings {
    const char *name;              /* in PBS's job ids, instead of the host's */
    struct tq_name_list operators; /* besides root and the server's own user; "@name" is a group */
    const char *prologue, *epilogue; /* absolute paths of programs */
    int64_t hook_limit_ms;           /* for those two, and for the three commands below */
    const char *mail_command, *boot_command, *release_command; /* for `/bin/sh -c` */
    const char *scratch; /* the absolute folder in which jobs get theirs */
    int64_t kill_delay_ms;
    int checkpoint_signal;
    int64_t sample_interval_ms;
    int64_t keep_completed_ms;                /* in qstat's and status's lists */
    int64_t keep_history_ms, keep_journal_ms; /* may be TQ_UNLIMITED_MS */
    int64_t most_jobs_per_user;               /* unfinished */
    int64_t most_connections_per_user;
    int64_t client_timeout_ms;
    int64_t least_free_mib;     /* on the store's disk, to take new jobs; -1: by the disk's size */
    int64_t most_kill_delay_ms; /* that others than operators may ask for */
    enum tq_executor_kind executor;
    /* Under Slurm: */
    struct tq_name_list partitions; /* at least one */
    int64_t poll_interval_ms;
    int64_t command_timeout_ms; /* for each of Slurm's commands */
    int64_t start_timeout_ms;   /* for a job that has been released */
    const struct tq_image_store *image_stores;
    size_t image_store_count;
};

#endif
