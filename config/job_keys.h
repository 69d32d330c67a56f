/* The keys of a job file. Those before TQ_KEY_TYPE are also the columns of twinq's CSV, under the
 * same numbers. */
#ifndef TQ_CONFIG_JOB_KEYS_H
#define TQ_CONFIG_JOB_KEYS_H

#include <stdbool.h>
#include <stdint.h>

enum tq_job_key {
    TQ_KEY_JOB,
    TQ_KEY_SUBMIT,
    TQ_KEY_RUNTIME,
    TQ_KEY_LIMIT,
    TQ_KEY_NODES,
    TQ_KEY_VNODES,
    TQ_KEY_CORES, /* these four, and the next four, are in the order of enum tq_resource */
    TQ_KEY_MEMORY,
    TQ_KEY_DISK,
    TQ_KEY_GPUS,
    TQ_KEY_TOTAL_CORES,
    TQ_KEY_TOTAL_MEMORY,
    TQ_KEY_TOTAL_DISK,
    TQ_KEY_TOTAL_GPUS,
    TQ_KEY_FEATURES,
    TQ_KEY_EXCLUSIVE,
    TQ_KEY_NAME,
    TQ_KEY_USER,
    TQ_KEY_ACCOUNT,
    TQ_KEY_QUEUE,
    TQ_KEY_QOS,
    TQ_KEY_PRIORITY,
    TQ_KEY_AFTER,
    TQ_KEY_KIND,
    TQ_KEY_ELIGIBLE,
    TQ_KEY_START,
    TQ_KEY_OUTCOME,
    TQ_KEY_MEMORY_USE,
    TQ_KEY_MACHINE_CORES,
    TQ_KEY_UNIX_START_TIME,
    TQ_KEY_PREDICTED,
    TQ_KEY_PREFER,
    TQ_KEY_TEMPLATE,
    TQ_KEY_LOCATION,
    TQ_KEY_HOLD,
    TQ_KEY_HOLD_UNTIL,
    TQ_KEY_KEEP,
    TQ_KEY_PREEMPTIBLE,
    TQ_KEY_MIN_CORES,
    TQ_KEY_MAX_CORES,
    TQ_KEY_MIN_NODES,
    TQ_KEY_MAX_NODES,
    TQ_KEY_MAX_RUNNING,
    TQ_KEY_SWEEP, /* read after `max_running`, which it may set too */
    TQ_KEY_TOGETHER,
    TQ_KEY_RETRIES,
    TQ_KEY_RETRY_MEMORY_FACTOR,
    TQ_KEY_RETRY_TIME_FACTOR,
    TQ_KEY_RERUNNABLE,
    TQ_KEY_FAIL_FAST,
    TQ_KEY_LICENCES,
    TQ_KEY_EXIT_CODE,
    TQ_KEY_FAILING_ATTEMPTS,
    TQ_KEY_CHECKPOINT_EVERY,
    TQ_KEY_MIN_NODE_CORES,
    TQ_KEY_MAX_NODE_CORES,
    TQ_KEY_MIN_NODE_MEMORY,
    TQ_KEY_MAX_NODE_MEMORY,
    TQ_KEY_ON_NODES,
    TQ_KEY_COMMAND,
    TQ_KEY_TYPE,
    TQ_KEY_RECORDED_MEMORY_USE,
    TQ_KEY_INCLUDE,
    TQ_KEY_TASKS,
    TQ_KEY_COUNT
};

/* A set of keys is a word with a bit for each. */
#define TQ_KEY_BIT(key) (UINT64_C(1) << (key))
_Static_assert(TQ_KEY_COUNT <= 64, "a set of keys must fit a word");

/* The first key of a set that is not empty. */
static inline enum tq_job_key tq_first_key(uint64_t keys)
{
    return (enum tq_job_key)__builtin_ctzll(keys);
}

#define TQ_JOBS_KEY "jobs"
#define TQ_OTHER_SPELLING_OF_LICENCES "licenses"

enum tq_key_form {
    /* Numbers */
    TQ_FORM_WHOLE,
    TQ_FORM_MILLI,
    TQ_FORM_SIZE,
    TQ_FORM_DURATION,
    TQ_FORM_LIMIT,  /* a duration, or "unlimited" */
    TQ_FORM_MOMENT, /* a duration on the trace's clock, or a date */
    TQ_FORM_FLAG,
    TQ_FORM_OUTCOME,
    TQ_FORM_ROLE,
    /* Others */
    TQ_FORM_TEXT,
    TQ_FORM_FEATURES,
    TQ_FORM_NODE_NAMES,
    TQ_FORM_SWEEP,
    TQ_FORM_LICENCES,
    TQ_FORM_MEMORY_STEPS,
    TQ_FORM_TREE, /* left to whoever reads the whole job */
};

static inline bool tq_form_is_number(enum tq_key_form form)
{
    return form < TQ_FORM_TEXT;
}

enum tq_key_level {
    TQ_OF_JOB = 1,
    TQ_OF_TASK = 2,
    TQ_OF_EACH = TQ_OF_JOB | TQ_OF_TASK, /* a job has its own, and so has each task */
    TQ_INHERITED = 4 | TQ_OF_EACH,       /* the job's is a default for its tasks */
    TQ_OF_FILE = 8,
};

struct tq_job_key_info {
    const char *name;
    enum tq_key_level level;
    enum tq_key_form form;
    int64_t least, most; /* of a number, in its form's unit */
};

extern const struct tq_job_key_info tq_job_keys[TQ_KEY_COUNT];

/* TQ_KEY_COUNT if there is none. */
enum tq_job_key tq_job_key_named(const char *name);

/* The keys that have all of that level's bits. */
uint64_t tq_job_keys_at(enum tq_key_level level);

#endif
