/* What a node remembers of the jobs that it has led for one user. A controller that crashes forgets
 * its last seconds, and may then start a job again. The ledger lies in shared memory and has a
 * fixed size, so nobody need clear it. Where there can be none, every start counts as the first. */
#ifndef TQ_LIVE_BATCH_LEDGER_H
#define TQ_LIVE_BATCH_LEDGER_H

#include "live/launcher/record.h"

/* `folder` is the attempt's. Enters this Slurm job; or if it has been here before, returns false
 * with `end` as it ended then. */
bool tq_ledger_enter(const char *folder, struct tq_launcher_report *end);

void tq_ledger_enter_end(const char *folder, const struct tq_launcher_report *end);

#endif
