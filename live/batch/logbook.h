/* What a node remembers of the jobs that it has led for one user. A controller that crashes forgets
 * its last seconds, and may then start a job again; and any forgets an end after some minutes. The
 * logbook lies in shared memory and has a fixed size, so nobody need clear it. Where there can be
 * none, nothing is remembered. */
#ifndef TQ_LIVE_BATCH_LOGBOOK_H
#define TQ_LIVE_BATCH_LOGBOOK_H

#include <sys/types.h>

#include "live/launcher/record.h"

struct tq_logbook_key {
    uid_t uid;
    uint64_t place; /* any number; those of jobs that run at about the same time should be close */
    uint64_t slurm_id;
    const char *folder; /* the attempt's; with NULL nothing is remembered */
};

/* False if the job has not begun here. Else `end` has no outcome unless it has ended by itself. */
bool tq_logbook_read(const struct tq_logbook_key *key, struct tq_launcher_report *end);

/* Whether the job's place is free, or has not been written since that time on the Unix clock. */
bool tq_logbook_is_blank(const struct tq_logbook_key *key, int64_t since_ms);

/* As its owner. */
void tq_logbook_write(const struct tq_logbook_key *key, const struct tq_launcher_report *end);

#endif
