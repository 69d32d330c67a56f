/* What only a record has, as columns of twinq's CSV and keys of a job file. They stand apart from
 * config/job_keys.h, since nobody submits a job with them. */
#ifndef TQ_WORKLOADS_RECORD_FIELDS_H
#define TQ_WORKLOADS_RECORD_FIELDS_H

#include "workloads/span.h"
#include "workloads/trace.h"

enum tq_record_field {
    TQ_FIELD_EXTENT, /* a trace in which some job has one is a record */
    TQ_FIELD_HOSTS,
    TQ_FIELD_WITHDRAWN, /* times, from here on */
    TQ_FIELD_FIRST_START,
    TQ_FIELD_FROM, /* these two hold for the whole trace */
    TQ_FIELD_TO,
    TQ_FIELD_COUNT
};

/* The last column of a server's history, if it has such jobs. It is not read back. */
#define TQ_SLURM_JOB_COLUMN "slurm_job"

/* "record_extent" and so on; NULL after the last. */
const char *tq_record_field_name(size_t field);

/* "finished", "withdrawn", "running", "waiting"; NULL after the last. */
const char *tq_record_extent_name(size_t extent);

/* False if `text` spells none of those. */
bool tq_parse_record_extent(struct tq_span text, enum tq_record_extent *extent);

/* The value as it is written, which may lie in `buffer`; "" if there is none. */
const char *tq_record_field_text(const struct tq_trace *trace, const struct tq_trace_job *job,
                                 enum tq_record_field field, char buffer[TQ_NUMBER_TEXT_SIZE]);

/* What one job says. Start from zero. */
struct tq_record_fields {
    bool has_extent; /* without it the others count for nothing */
    enum tq_record_extent extent;
    tq_text hosts;
    int64_t times_ms[TQ_FIELD_COUNT]; /* 0 if not given */
};

/* Gives them to a job that is about to be added, and to its trace. Returns 0, or -1 with `err`
 * filled if they contradict each other or earlier jobs. */
int tq_record_fields_apply(const struct tq_record_fields *fields, struct tq_trace *trace,
                           struct tq_trace_job *job, struct tq_trace_details *details,
                           struct tq_error *err);

#endif
