/* The keys of a job file that say how a task is run. A replay does not act on them. */
#ifndef TQ_CONFIG_JOB_RUNNING_H
#define TQ_CONFIG_JOB_RUNNING_H

#include <stdint.h>

#include "config/job_mounts.h"
#include "config/tree.h"

enum tq_running_key {
    TQ_RUNNING_DIRECTORY, /* these four are paths */
    TQ_RUNNING_STDIN,
    TQ_RUNNING_STDOUT,
    TQ_RUNNING_STDERR,
    TQ_RUNNING_JOIN,
    TQ_RUNNING_RUN_ON,
    TQ_RUNNING_KILL_DELAY,
    TQ_RUNNING_ENVIRONMENT,
    TQ_RUNNING_IMAGE,
    TQ_RUNNING_HOSTS,
    TQ_RUNNING_MOUNTS,
    TQ_RUNNING_MAIL_ON, /* only a job has these two, and each of its tasks gets a copy */
    TQ_RUNNING_MAIL_TO,
    TQ_RUNNING_KEY_COUNT
};

#define TQ_RUNNING_PATH_COUNT TQ_RUNNING_JOIN

/* What may stand in braces in a path. */
enum tq_path_word {
    TQ_PATH_JOB,
    TQ_PATH_TASK,
    TQ_PATH_INDEX,
    TQ_PATH_VNODE,
    TQ_PATH_ATTEMPT,
    TQ_PATH_LABEL,
    TQ_PATH_WORD_COUNT
};

struct tq_variable {
    const char *name;
    const char *value; /* NULL removes it */
};

/* What is not given is zero. */
struct tq_running {
    unsigned given, taken_back; /* a bit for each key */
    const char *paths[TQ_RUNNING_PATH_COUNT];
    bool joins, runs_on_all;
    int64_t kill_delay_ms;
    const struct tq_variable *variables; /* no two have the same name */
    size_t variable_count;
    unsigned mail_on; /* a bit for each tq_mail_occasion_name */
    const char *mail_to;
    const char *image; /* a name in the site's store */
    bool has_hosts;
    struct tq_mounts mounts;
};

static inline bool tq_running_has(const struct tq_running *running, enum tq_running_key key)
{
    return running && (running->given >> key & 1);
}

static inline bool tq_running_makes_hosts(const struct tq_running *running)
{
    return running && (running->has_hosts || running->image);
}

/* These three are vocabularies (config/vocabulary.h). */
const char *tq_running_key_name(size_t key);
const char *tq_run_on_name(size_t runs_on_all);
const char *tq_mail_occasion_name(size_t bit);

bool tq_is_image_name(const char *name);

/* If `text` starts with a word in braces, gives it and returns the length of that; else 0. */
size_t tq_path_word_at(const char *text, enum tq_path_word *word);

/* Reads the one key of a map into `running`, which borrows from the tree and from `arena`. Returns
 * 0, or -1 with `err` naming the file and line. */
int tq_running_read(const struct tq_value *one_entry, enum tq_running_key key,
                    struct tq_arena *arena, struct tq_running *running, struct tq_error *err);

/* Replaces `upper` by what it says when laid over `lower`. Either may be NULL. False without
 * memory. */
bool tq_running_inherit(const struct tq_running **upper, const struct tq_running *lower,
                        struct tq_arena *arena);

/* The bytes that a copy takes. Accepts NULL. */
size_t tq_running_size(const struct tq_running *running);

#endif
