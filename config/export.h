/* A site as Slurm's settings. docs/export.md gives each equivalent. */
#ifndef TQ_CONFIG_EXPORT_H
#define TQ_CONFIG_EXPORT_H

#include "config/config.h"

/* Each is a text to free(), even after a failure. */
struct tq_slurm_export {
    char *conf;      /* lines for slurm.conf */
    char *commands;  /* of sacctmgr, one a line, for a POSIX shell; may be empty */
    char *omissions; /* what has no equivalent, as lines of comment; may be empty */
};

/* Returns 0, or -1 with `err` filled. */
int tq_export_slurm(const struct tq_config *config, struct tq_slurm_export *export,
                    struct tq_error *err);

/* The files of a Slurm that only launches what twinq decides. Each is a text to free(), even after
 * a failure, and its first line is TQ_WHOLE_SLURM_TITLE. */
struct tq_whole_slurm {
    char *slurm_conf, *gres_conf, *cgroup_conf;
    char *cautions; /* what to mend or to know, as lines of comment, with no title; may be empty */
};

#define TQ_WHOLE_SLURM_TITLE "# From `twinq export slurm --whole`. See twinq's docs/deploy.md.\n"

/* `controller` is the host name of slurmctld's machine. Returns 0, or -1 with `err` filled. */
int tq_export_whole_slurm(const struct tq_config *config, const char *controller,
                          struct tq_whole_slurm *whole, struct tq_error *err);

#endif
