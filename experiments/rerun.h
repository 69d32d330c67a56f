/* A result file, read back so that it can be replayed. */
#ifndef TQ_EXPERIMENTS_RERUN_H
#define TQ_EXPERIMENTS_RERUN_H

#include "analysis/result_file.h"

struct tq_rerun {
    struct tq_trace *trace;
    struct tq_config *config;
    int64_t warmup_ms;
    TQ_ARRAY(struct tq_result_input) inputs; /* of the run that was stored */
    TQ_ARRAY(char *) command;                /* likewise */
    char *twinq_version;                     /* that wrote it */
    char sha256[TQ_DIGEST_TEXT_SIZE];        /* of the file */
    struct tq_rerun_store *store;
};

/* It forks, so call it before starting threads. Returns NULL and fills `err` on failure. */
struct tq_rerun *tq_rerun_open(const char *path, struct tq_error *err);

/* Accepts NULL. */
void tq_rerun_destroy(struct tq_rerun *rerun);

/* Compares one replay with the stored attempts. */
struct tq_observer tq_rerun_observer(struct tq_rerun *rerun);

/* After that replay: NULL if it made the stored schedule, or else a sentence on how it differs. */
const char *tq_rerun_mismatch(const struct tq_rerun *rerun);

#endif
