/* One row of sacct's output, a job or a step, and how its values are written. */
#ifndef TQ_WORKLOADS_SACCT_RECORD_H
#define TQ_WORKLOADS_SACCT_RECORD_H

#include "config/date.h"
#include "workloads/log_text.h"
#include "workloads/record.h"

/* Ends each refusal. docs/sacct.md explains it. */
#define TQ_SACCT_ADVICE                                                                            \
    "; make a dump with: SLURM_BITSTR_LEN=0 SLURM_TIME_FORMAT=%%s sacct -a -X -P -D --noconvert "  \
    "-S now-365days -E now -o JobID,User,Account,Partition,QOS,Constraints,State,Submit,"          \
    "Eligible,Start,End,ElapsedRaw,TimelimitRaw,ReqTRES,AllocTRES,NodeList,JobName"

enum tq_sacct_field {
    TQ_SACCT_IGNORED,
    TQ_SACCT_ID,
    TQ_SACCT_RAW_ID,
    TQ_SACCT_NAME,
    TQ_SACCT_CLUSTER,
    TQ_SACCT_USER,
    TQ_SACCT_UID,
    TQ_SACCT_ACCOUNT,
    TQ_SACCT_PARTITION,
    TQ_SACCT_QOS,
    TQ_SACCT_STATE,
    TQ_SACCT_SUBMIT,
    TQ_SACCT_ELIGIBLE,
    TQ_SACCT_START,
    TQ_SACCT_END,
    TQ_SACCT_PLANNED,
    TQ_SACCT_ELAPSED,
    TQ_SACCT_ELAPSED_SECONDS,
    TQ_SACCT_SUSPENDED,
    TQ_SACCT_CPU_TIME,
    TQ_SACCT_LIMIT,
    TQ_SACCT_LIMIT_MINUTES,
    TQ_SACCT_CPUS,
    TQ_SACCT_NODES,
    TQ_SACCT_ALLOC_NODES,
    TQ_SACCT_ALLOC_TRES,
    TQ_SACCT_ALLOC_GRES,
    TQ_SACCT_REQ_CPUS,
    TQ_SACCT_REQ_NODES,
    TQ_SACCT_REQ_MEMORY,
    TQ_SACCT_REQ_TRES,
    TQ_SACCT_REQ_GRES,
    TQ_SACCT_CONSTRAINTS,
    TQ_SACCT_HOSTS,
    TQ_SACCT_TASKS,
    TQ_SACCT_MAX_RSS,
    TQ_SACCT_MEAN_RSS,
    TQ_SACCT_TOTAL_USAGE,
    TQ_SACCT_FIELD_COUNT
};

/* The text of a field is NULL if the dump has no such column. */
struct tq_sacct_record {
    struct tq_span of[TQ_SACCT_FIELD_COUNT];
};

typedef TQ_ARRAY(char) tq_sacct_text;

/* False without memory. A NUL follows the text, and is not counted. */
bool tq_sacct_append(tq_sacct_text *text, struct tq_span more);

/* As tq_log_count but quicker, for the length of a Unix time. -1 for any other length. */
int64_t tq_sacct_ten_digits(struct tq_span text);

enum tq_sacct_time_form {
    TQ_SACCT_TIME_READ,     /* which includes "Unknown" and the like, as TQ_NO_TIME */
    TQ_SACCT_TIME_RELATIVE, /* it lacks the day, the year or the time of day */
    TQ_SACCT_TIME_TWO_WAYS, /* day and month could be swapped */
    TQ_SACCT_TIME_UNREADABLE,
};

enum tq_sacct_time_form tq_sacct_time(struct tq_span text, enum tq_date_order order,
                                      int64_t *time_ms);

/* Reads "1-02:03:04", "03:04.5", or a bare number of `unit_ms`; TQ_NO_TIME for anything else. */
int64_t tq_sacct_duration_ms(struct tq_span text, int64_t unit_ms);

/* Reads "12", "1.50K", or the least of "2-4". -1 for anything else. */
int64_t tq_sacct_count(struct tq_span text);

/* Reads "2000M" or "62.50G", or a bare number of `unit_bytes`. -1 for anything else. */
double tq_sacct_bytes(struct tq_span text, double unit_bytes);

struct tq_sacct_state {
    const char *name;
    enum tq_row_state state;
    enum tq_outcome outcome;
};

/* Reads "FAILED", "CANCELLED by 7" or "CANCELLED+". NULL for anything else. */
const struct tq_sacct_state *tq_sacct_state(struct tq_span text);

#endif
