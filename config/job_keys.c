#include "config/job_keys.h"

#include <string.h>

#include "core/base/units.h"
#include "core/job_spec.h"

#define TEXT TQ_FORM_TEXT, 0, 0
#define TREE TQ_FORM_TREE, 0, 0
#define FLAG TQ_FORM_FLAG, 0, 1
#define MOMENT TQ_FORM_MOMENT, 0, TQ_LAST_TIME_MS
#define DURATION TQ_FORM_DURATION, 0, TQ_LAST_TIME_MS
#define COUNT TQ_FORM_WHOLE, 1, TQ_MAX_VNODES
#define INTEGER TQ_FORM_WHOLE, INT32_MIN, INT32_MAX
#define CORES TQ_FORM_MILLI, 1, TQ_MAX_AMOUNT
#define GPUS TQ_FORM_MILLI, 0, TQ_MAX_AMOUNT
#define SIZE TQ_FORM_SIZE, 0, TQ_MAX_AMOUNT
#define FACTOR TQ_FORM_MILLI, TQ_MILLI, TQ_MAX_RETRY_MILLIFACTOR

const struct tq_job_key_info tq_job_keys[TQ_KEY_COUNT] = {
    [TQ_KEY_JOB] = { "job", TQ_OF_JOB, TEXT },
    [TQ_KEY_SUBMIT] = { "submit", TQ_OF_JOB, MOMENT },
    [TQ_KEY_RUNTIME] = { "runtime", TQ_INHERITED, DURATION },
    [TQ_KEY_LIMIT] = { "limit", TQ_OF_EACH, TQ_FORM_LIMIT, 1, TQ_LAST_TIME_MS },
    [TQ_KEY_NODES] = { "nodes", TQ_INHERITED, COUNT },
    [TQ_KEY_VNODES] = { "vnodes", TQ_INHERITED, COUNT },
    [TQ_KEY_CORES] = { "cores", TQ_INHERITED, CORES },
    [TQ_KEY_MEMORY] = { "memory", TQ_INHERITED, SIZE },
    [TQ_KEY_DISK] = { "disk", TQ_INHERITED, SIZE },
    [TQ_KEY_GPUS] = { "gpus", TQ_INHERITED, GPUS },
    [TQ_KEY_TOTAL_CORES] = { "total_cores", TQ_INHERITED, CORES },
    [TQ_KEY_TOTAL_MEMORY] = { "total_memory", TQ_INHERITED, SIZE },
    [TQ_KEY_TOTAL_DISK] = { "total_disk", TQ_INHERITED, SIZE },
    [TQ_KEY_TOTAL_GPUS] = { "total_gpus", TQ_INHERITED, GPUS },
    [TQ_KEY_FEATURES] = { "features", TQ_INHERITED, TQ_FORM_FEATURES, 0, 0 },
    [TQ_KEY_EXCLUSIVE] = { "exclusive", TQ_INHERITED, FLAG },
    [TQ_KEY_NAME] = { "name", TQ_OF_EACH, TEXT },
    [TQ_KEY_USER] = { "user", TQ_OF_JOB, TEXT },
    [TQ_KEY_ACCOUNT] = { "account", TQ_OF_JOB, TEXT },
    [TQ_KEY_QUEUE] = { "queue", TQ_OF_EACH, TEXT },
    [TQ_KEY_QOS] = { "qos", TQ_OF_JOB, TEXT },
    [TQ_KEY_PRIORITY] = { "priority", TQ_OF_JOB, INTEGER },
    [TQ_KEY_AFTER] = { "after", TQ_OF_EACH, TREE },
    [TQ_KEY_KIND] = { "kind", TQ_OF_JOB, TEXT },
    [TQ_KEY_ELIGIBLE] = { "eligible", TQ_OF_JOB, MOMENT },
    [TQ_KEY_START] = { "start", TQ_OF_JOB, MOMENT },
    [TQ_KEY_OUTCOME] = { "outcome", TQ_OF_JOB, TQ_FORM_OUTCOME, 0, 0 },
    [TQ_KEY_MEMORY_USE] = { "memory_use", TQ_INHERITED, TQ_FORM_MEMORY_STEPS, 0, 0 },
    [TQ_KEY_MACHINE_CORES] = { "machine_cores", TQ_OF_FILE, TQ_FORM_WHOLE, 1,
                               TQ_MAX_AMOUNT / TQ_MILLI },
    [TQ_KEY_UNIX_START_TIME] = { "unix_start_time", TQ_OF_FILE, TQ_FORM_DURATION, -TQ_LAST_TIME_MS,
                                 TQ_LAST_TIME_MS },
    [TQ_KEY_PREDICTED] = { "predicted", TQ_INHERITED, DURATION },
    [TQ_KEY_PREFER] = { "prefer", TQ_INHERITED, TQ_FORM_FEATURES, 0, 0 },
    [TQ_KEY_TEMPLATE] = { "template", TQ_OF_JOB, TEXT },
    [TQ_KEY_LOCATION] = { "location", TQ_OF_JOB, TEXT },
    [TQ_KEY_HOLD] = { "hold", TQ_OF_JOB, FLAG },
    [TQ_KEY_HOLD_UNTIL] = { "hold_until", TQ_OF_JOB, MOMENT },
    [TQ_KEY_KEEP] = { "keep", TQ_OF_JOB, FLAG },
    [TQ_KEY_PREEMPTIBLE] = { "preemptible", TQ_OF_JOB, FLAG },
    [TQ_KEY_MIN_CORES] = { "min_cores", TQ_OF_JOB, CORES },
    [TQ_KEY_MAX_CORES] = { "max_cores", TQ_OF_JOB, CORES },
    [TQ_KEY_MIN_NODES] = { "min_nodes", TQ_OF_JOB, COUNT },
    [TQ_KEY_MAX_NODES] = { "max_nodes", TQ_OF_JOB, COUNT },
    [TQ_KEY_SWEEP] = { "sweep", TQ_INHERITED, TQ_FORM_SWEEP, 0, 0 },
    [TQ_KEY_MAX_RUNNING] = { "max_running", TQ_INHERITED, COUNT },
    [TQ_KEY_TOGETHER] = { "together", TQ_INHERITED, FLAG },
    [TQ_KEY_RETRIES] = { "retries", TQ_INHERITED, TQ_FORM_WHOLE, 0, TQ_MAX_RETRIES },
    [TQ_KEY_RETRY_MEMORY_FACTOR] = { "retry_memory_factor", TQ_INHERITED, FACTOR },
    [TQ_KEY_RETRY_TIME_FACTOR] = { "retry_time_factor", TQ_INHERITED, FACTOR },
    [TQ_KEY_RERUNNABLE] = { "rerunnable", TQ_INHERITED, FLAG },
    [TQ_KEY_FAIL_FAST] = { "fail_fast", TQ_INHERITED, FLAG },
    [TQ_KEY_LICENCES] = { "licences", TQ_INHERITED, TQ_FORM_LICENCES, 0, 0 },
    [TQ_KEY_EXIT_CODE] = { "exit_code", TQ_INHERITED, INTEGER },
    [TQ_KEY_FAILING_ATTEMPTS] = { "failing_attempts", TQ_INHERITED, TQ_FORM_WHOLE, 0, INT32_MAX },
    [TQ_KEY_CHECKPOINT_EVERY] = { "checkpoint_every", TQ_INHERITED, TQ_FORM_DURATION, 1,
                                  TQ_LAST_TIME_MS },
    [TQ_KEY_MIN_NODE_CORES] = { "min_node_cores", TQ_INHERITED, CORES },
    [TQ_KEY_MAX_NODE_CORES] = { "max_node_cores", TQ_INHERITED, CORES },
    [TQ_KEY_MIN_NODE_MEMORY] = { "min_node_memory", TQ_INHERITED, TQ_FORM_SIZE, 1, TQ_MAX_AMOUNT },
    [TQ_KEY_MAX_NODE_MEMORY] = { "max_node_memory", TQ_INHERITED, TQ_FORM_SIZE, 1, TQ_MAX_AMOUNT },
    [TQ_KEY_ON_NODES] = { "on_nodes", TQ_INHERITED, TQ_FORM_NODE_NAMES, 0, 0 },
    [TQ_KEY_COMMAND] = { "command", TQ_INHERITED, TEXT },
    [TQ_KEY_TYPE] = { "type", TQ_OF_TASK, TQ_FORM_ROLE, 0, 0 },
    [TQ_KEY_RECORDED_MEMORY_USE] = { "recorded_memory_use", TQ_OF_JOB, TEXT },
    [TQ_KEY_INCLUDE] = { "include", TQ_OF_EACH, TEXT },
    [TQ_KEY_TASKS] = { "tasks", TQ_OF_JOB, TREE },
};

enum tq_job_key tq_job_key_named(const char *name)
{
    for (enum tq_job_key key = 0; key < TQ_KEY_COUNT; key++)
        if (tq_job_keys[key].name[0] == name[0] && strcmp(tq_job_keys[key].name, name) == 0)
            return key;
    return strcmp(name, TQ_OTHER_SPELLING_OF_LICENCES) == 0 ? TQ_KEY_LICENCES : TQ_KEY_COUNT;
}

uint64_t tq_job_keys_at(enum tq_key_level level)
{
    uint64_t keys = 0;
    for (enum tq_job_key key = 0; key < TQ_KEY_COUNT; key++)
        keys |= (tq_job_keys[key].level & level) == level ? TQ_KEY_BIT(key) : 0;
    return keys;
}
