/* A workload in memory: one fixed record a job, with requests and names stored once. */
#ifndef TQ_WORKLOADS_TRACE_H
#define TQ_WORKLOADS_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/array.h"
#include "core/base/error.h"
#include "core/base/units.h"
#include "core/outcome.h"
#include "core/request.h"

#define TQ_MAX_TRACE_ROWS 200000000
#define TQ_TOO_MANY_ROWS "a trace may have at most 200,000,000 rows"
#define TQ_MAX_MACHINE_CORES (TQ_MAX_AMOUNT / TQ_MILLI)

/* A text stored once in the trace, numbered densely. 0 is the empty text. */
typedef uint32_t tq_text;

/* How far a record follows a job. Only a finished one is scored. */
enum tq_record_extent {
    TQ_RECORD_FINISHED,
    TQ_RECORD_WITHDRAWN, /* cancelled while it waited; its run time is 0 */
    TQ_RECORD_RUNNING,   /* when the dump was taken; its run time is assumed */
    TQ_RECORD_WAITING,   /* likewise */
};

/* Columns that most traces lack. */

struct tq_trace_details {
    int64_t eligible_ms; /* or TQ_NO_TIME */
    tq_text name, qos, kind, after, memory_use;
    tq_text slurm_job;    /* in a server's history, of a job that was sent to Slurm */
    int64_t predicted_ms; /* 0 if not given */
    uint32_t structure;   /* see workloads/structure.h; 0 if it has none */
    tq_text command;      /* of a job without a structure */
    /* Of a record; each is 0 if it does not apply: */
    enum tq_record_extent extent;
    tq_text hosts;          /* on which it ran, as a pattern of node names */
    int64_t withdrawn_ms;   /* when it was cancelled */
    int64_t first_start_ms; /* of an earlier attempt; the row's start is that of the last */
};

struct tq_trace_job {
    int64_t id; /* the job's number; or, if negative, minus the tq_text of its name */
    int64_t submit_ms;
    int64_t runtime_ms;
    int64_t limit_ms;          /* positive, TQ_UNLIMITED_MS, or TQ_NO_TIME if missing */
    int64_t recorded_start_ms; /* or TQ_NO_TIME */
    uint32_t request;          /* index into `requests` */
    uint32_t details;          /* index into `details`, whose first item is all blank */
    tq_text user, account, queue;
    int32_t priority;
    enum tq_outcome recorded_outcome;
};

/* Rows that a reader or a transform dropped or mended, for one cause. */
struct tq_trace_note {
    bool dropped;
    const char *cause; /* a constant phrase, such as "negative run time" */
    size_t rows;
    double core_ms; /* their cores times their run times; 0 if not known */
    double gpu_ms;  /* likewise */
};

/* How a trace was drawn from another, or from a recipe: see workloads/replicate.h. */
struct tq_trace_draw {
    const char *method; /* NULL if it was not; else "shake", "users", "weeks" and so on */
    const char *block;  /* "week" and so on; NULL unless it was resampled */
    size_t number;      /* from 0 */
    uint64_t seed;
    int64_t shake_ms;
    double load, growth, load_error;
};

/* What a job held before a true start: see workloads/history.h. */
struct tq_past_use {
    int64_t start_ms, end_ms;
    struct tq_resources held;
    tq_text user, account, queue, qos;
};

typedef TQ_ARRAY(struct tq_past_use) tq_past_uses;

struct tq_trace_store;

struct tq_trace {
    TQ_ARRAY(struct tq_trace_job) jobs; /* by submit time, then in input order */
    TQ_ARRAY(struct tq_request) requests;
    TQ_ARRAY(struct tq_trace_details) details;
    TQ_ARRAY(struct tq_trace_note) notes;
    const char *format;   /* "swf", "csv", "yaml" or "generated" */
    size_t rows_read;     /* kept and dropped */
    int64_t header_cores; /* the size of the machine, if the file states one; else 0 */
    /* The Unix time at which the trace's clock reads 0; TQ_NO_TIME if unknown. */
    int64_t epoch_ms;
    /* What submit times were multiplied by. Unless it is 1, recorded waits are still each job's
     * own, but belong to another load, and the recorded starts are no schedule that ever ran. */
    double arrival_factor;
    bool has_exact_limits;             /* the recorded limits were replaced by the run times */
    TQ_ARRAY(tq_text) ignored_columns; /* their names, shortened and safe to print */
    size_t title_lines;                /* skipped above a table's header */
    struct tq_trace_store *store;      /* texts and look-up tables */
    bool has_unix_clock;               /* its file's times were dates, or stated to be Unix time */
    struct tq_trace_draw draw;
    size_t file_count; /* that it was read from */
    /* It is a site's own account of what ran: jobs become eligible when they did, and run for their
     * recorded times even past their limits. */
    bool is_record;
    /* The jobs submitted from the first of these until just before the second are all there. Both
     * 0 if that is not known. */
    int64_t covered_from_ms, covered_to_ms;
    /* Unless it is 0, a replay begins then, and the rows submitted earlier are carried over. */
    int64_t true_start_ms;
    tq_past_uses past;   /* by start; none ends after the true start */
    bool has_slurm_jobs; /* among its `details` */
};

/* An empty trace, or NULL without memory. */
struct tq_trace *tq_trace_create(void);

/* A trace with no jobs, but all else that `model` says of itself, and its texts and requests under
 * the same numbers. Returns NULL and fills `err` on failure. */
struct tq_trace *tq_trace_create_like(const struct tq_trace *model, struct tq_error *err);

/* Accepts NULL. */
void tq_trace_destroy(struct tq_trace *trace);

/* Each returns 0, or -1 with `err` filled. An equal text or request gets the same number.
 * A text must be UTF-8. A request's expressions are copied. Details with a time, an `after` or a
 * structure belong to one job; others may be shared. Adding a job counts it in `rows_read`. */
int tq_trace_add_text(struct tq_trace *trace, const char *text, size_t length, tq_text *number,
                      struct tq_error *err);
int tq_trace_add_request(struct tq_trace *trace, const struct tq_request *request, uint32_t *number,
                         struct tq_error *err);
int tq_trace_add_details(struct tq_trace *trace, const struct tq_trace_details *details,
                         uint32_t *number, struct tq_error *err);
int tq_trace_add_job(struct tq_trace *trace, const struct tq_trace_job *job, struct tq_error *err);

/* Counts a row that a reader leaves out, in `rows_read` and under its cause. */
int tq_trace_drop_row(struct tq_trace *trace, const char *cause, struct tq_error *err);
int tq_trace_drop_work(struct tq_trace *trace, const char *cause, double core_ms,
                       struct tq_error *err);

/* Adds to the note with the same cause, or starts one. A note of no rows is left out. */
int tq_trace_add_note(struct tq_trace *trace, struct tq_trace_note note, struct tq_error *err);

/* Empties `requests`, for a transform that then gives every job a new one. */
void tq_trace_clear_requests(struct tq_trace *trace);

/* Orders the jobs by submit time, keeping the order of equals. */
int tq_trace_sort(struct tq_trace *trace, struct tq_error *err);

/* Valid for the trace's life. Texts are valid UTF-8. */
const char *tq_trace_text(const struct tq_trace *trace, tq_text number);
size_t tq_trace_text_count(const struct tq_trace *trace);

/* The number of a text that the trace has, or else 0. */
tq_text tq_trace_find_text(const struct tq_trace *trace, const char *text, size_t length);

/* Only a hint that the text will be added soon. Among a million, that is mostly a wait for memory.
 */
void tq_trace_expect_text(const struct tq_trace *trace, const char *text, size_t length);

/* Whether a job of that `job` has a number for its id. Only one that is written back the same way
 * counts: "007" is a name. */
bool tq_parse_job_number(const char *text, size_t length, int64_t *number);

/* The line of the input on which a queue or a QOS of that name first appears; 0 if not known. */
unsigned long tq_trace_first_line(const struct tq_trace *trace, tq_text queue_or_qos);

/* For readers. Only the first call for a name counts. */
void tq_trace_note_line(struct tq_trace *trace, tq_text queue_or_qos, unsigned long line);

/* The `job` column. The result is `buffer` or a text of the trace. */
const char *tq_trace_job_id(const struct tq_trace *trace, const struct tq_trace_job *job,
                            char buffer[TQ_NUMBER_TEXT_SIZE]);

/* Cores times run time; 0 for a run time that is not known. */
static inline double tq_core_ms(const struct tq_request *request, int64_t runtime_ms)
{
    return (double)tq_request_amount(request, TQ_MILLICORES) * (double)tq_max(runtime_ms, 0) /
           (double)TQ_MILLI;
}

static inline double tq_gpu_ms(const struct tq_request *request, int64_t runtime_ms)
{
    return (double)tq_request_amount(request, TQ_MILLIGPUS) * (double)tq_max(runtime_ms, 0) /
           (double)TQ_MILLI;
}

/* Counts one row, which held `request` for that long. */
static inline struct tq_trace_note tq_note_of_row(bool dropped, const char *cause,
                                                  const struct tq_request *request,
                                                  int64_t runtime_ms)
{
    return (struct tq_trace_note){ dropped, cause, 1, tq_core_ms(request, runtime_ms),
                                   tq_gpu_ms(request, runtime_ms) };
}

/* Of a job with a structure, it counts one instance of the first task. */
static inline double tq_trace_job_core_ms(const struct tq_trace *trace,
                                          const struct tq_trace_job *job)
{
    return tq_core_ms(&trace->requests.items[job->request], job->runtime_ms);
}

/* Whether they hold times, which must move when the job's submission does. */
static inline bool tq_details_have_times(const struct tq_trace_details *details)
{
    return details->eligible_ms != TQ_NO_TIME || details->extent == TQ_RECORD_WITHDRAWN ||
           details->first_start_ms;
}

/* Moves those times, but not before 0 or beyond the last time. False if one would be beyond it. */
bool tq_details_shift(struct tq_trace_details *details, int64_t shift_ms);

/* The same for all of a job's times, but for the hold of one with a structure. */
bool tq_trace_shift_job(struct tq_trace *trace, struct tq_trace_job *job, int64_t shift_ms);

/* The limit that a replay uses: a job with none gets its run time, and at least a second. */
static inline int64_t tq_trace_job_limit_ms(const struct tq_trace_job *job)
{
    return job->limit_ms != TQ_NO_TIME ? job->limit_ms : tq_max(job->runtime_ms, TQ_SECOND_MS);
}

/* Whether any job names a user, and whether any has a recorded start. */
bool tq_trace_has_users(const struct tq_trace *trace);
bool tq_trace_has_starts(const struct tq_trace *trace);

#endif
