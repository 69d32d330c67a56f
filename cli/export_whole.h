/* `twinq export slurm --whole`. */
#ifndef TQ_CLI_EXPORT_WHOLE_H
#define TQ_CLI_EXPORT_WHOLE_H

#include "cli/site_options.h"

/* Writes Slurm's files into `folder`, which it makes, and replaces none that twinq did not write.
 * A NULL `controller` is this machine. Returns 0, or -1 with `err` filled. */
int tq_save_whole_slurm(const struct tq_site_options *site, const char *controller,
                        const char *folder, struct tq_error *err);

#endif
