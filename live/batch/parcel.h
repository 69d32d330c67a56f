/* All that a batch job's nodes are told about its attempt, as one line of text. */
#ifndef TQ_LIVE_BATCH_PARCEL_H
#define TQ_LIVE_BATCH_PARCEL_H

#include <stdio.h>

#include "config/config.h"
#include "core/resources.h"
#include "live/launcher/briefing.h"

/* Messages, for a node's name; and for a folder, a node's name and a cause. */
#define TQ_OTHER_VERSION "%s has another version of twinq than the server"
#define TQ_NO_SCRATCH "cannot make the scratch folder %s on %s: %s"

struct tq_parcel_run {
    struct tq_run run;
    int64_t slots; /* its lines in the node file */
    char node[TQ_NODE_NAME_SIZE];
};

struct tq_parcel {
    int64_t allowed_ms, kill_delay_ms;
    struct tq_parcel_run *runs;
    size_t run_count;
    uint64_t *process_runs; /* for each of the briefing's processes */
    /* For all nodes together. It lacks what only a node knows, such as its GPUs. */
    struct tq_briefing briefing;
};

/* A new line, without its end; or NULL without memory. */
char *tq_parcel_write(const struct tq_parcel *parcel);

/* `parcel` then points into `arena`. False if the line is damaged, or of another version. */
bool tq_parcel_read(struct tq_parcel *parcel, const char *line, struct tq_arena *arena);

/* The last line of a batch script, which is its parcel, as a new text; or NULL. */
char *tq_parcel_line_of(FILE *script);

#endif
