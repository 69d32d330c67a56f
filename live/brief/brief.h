/* From a launch to its launcher's briefing: the parts that all executors share. All that they make
 * lies in the briefer's arena. */
#ifndef TQ_LIVE_BRIEF_BRIEF_H
#define TQ_LIVE_BRIEF_BRIEF_H

#include <limits.h>

#include "config/server_settings.h"
#include "live/launch.h"
#include "live/launcher/briefing.h"

/* /tmp is often in memory, where a job's files would count against its request. */
#define TQ_DEFAULT_SCRATCH "/var/tmp"
#define TQ_SCRATCH_SECRET_SIZE 16

#define TQ_MOST_BRIEFED_FILES 4
#define TQ_MOST_BRIEFED_VARIABLES 24

struct tq_briefed_variables {
    const char *items[TQ_MOST_BRIEFED_VARIABLES + 1];
    size_t count;
};

struct tq_briefer {
    const struct tq_launch *launch;
    /* How CUDA knows one of a run's devices; NULL if it may not be used. */
    const char *(*name_gpu)(struct tq_briefer *briefer, size_t run, int device);
    const void *executor; /* for that function */
    struct tq_briefing briefing;
    struct tq_briefed_file files[TQ_MOST_BRIEFED_FILES];
    struct tq_briefed_variables defaults, settings;
    struct tq_arena arena;
    bool has_failed;
};

/* Empty without memory. */
const char *tq_brief_text(struct tq_briefer *briefer, const char *format, ...) TQ_PRINTF(2, 3);

/* Each returns the variable, as NAME=VALUE. The job's own go before a default, and the first
 * default for a name before a later one. */
const char *tq_brief_set(struct tq_briefer *briefer, const char *name, const char *value);
const char *tq_brief_default(struct tq_briefer *briefer, const char *name, const char *value);

/* Borrows the bytes, and returns the file's path. */
const char *tq_brief_file(struct tq_briefer *briefer, const char *name, const void *bytes,
                          size_t size, uint32_t mode);

/* These four come in this order. */

/* The job and its processes. */
void tq_brief_launch(struct tq_briefer *briefer, const struct tq_server_settings *settings);

/* The attempt's folder, its scratch folder and its script. `shared_scratch` is read only if the
 * launch shares one. */
void tq_brief_folders(struct tq_briefer *briefer, const char *folder, const char *shared_scratch);

/* PBS_NODEFILE, and what MPI needs wherever it runs. Returns how many lines the file has. */
int64_t tq_brief_slots(struct tq_briefer *briefer);

/* PBS_GPUFILE and CUDA_VISIBLE_DEVICES. On one machine, a lone process sees all nodes' devices. */
void tq_brief_gpus(struct tq_briefer *briefer, bool is_one_machine);

/* How many devices a value of CUDA_VISIBLE_DEVICES names. */
int64_t tq_count_visible_gpus(const char *list);

/* One of those, counted from 0; NULL if there are too few. */
const char *tq_brief_listed_gpu(struct tq_briefer *briefer, const char *list, int64_t number);

/* 0 for one a core. */
int64_t tq_ranks_per_vnode(const struct tq_launch *launch);

/* A run's lines in the node file. */
int64_t tq_run_slots(const struct tq_run *run, int64_t ranks);

/* A folder in `root` for the attempt of that id, or with 0 for the whole job. Nobody can guess its
 * name without the secret. False if it is too long. */
bool tq_scratch_path(char path[PATH_MAX], const char *root,
                     const uint8_t secret[TQ_SCRATCH_SECRET_SIZE], uint64_t job, uint64_t id);

#endif
