/* What the files behind live/launch.h share. */
#ifndef TQ_LIVE_LAUNCH_PARTS_H
#define TQ_LIVE_LAUNCH_PARTS_H

#include "config/job_running.h"
#include "live/launch.h"

/* Without memory the functions give harmless values, so that it is checked once, at the end. */
struct tq_composer {
    struct tq_launch *launch;
    const struct tq_live_job *job;
    struct tq_arena *arena;
    bool has_failed;
    const struct tq_task_spec *task;
    const struct tq_running *running; /* never NULL */
    int64_t index;                    /* or TQ_NO_INDEX */
    const char *task_name;            /* its own with the index put in, or else its number from 1 */
    uint32_t vnode_count;
    struct tq_resources held;
    bool is_from_qsub;
    bool is_array; /* the job is one sweep */
};

const char *tq_compose_text(struct tq_composer *composer, const char *format, ...) TQ_PRINTF(2, 3);

/* As tq_put_index. */
const char *tq_compose_indexed(struct tq_composer *composer, const char *text);

/* 0; but an instance that is one vnode of several, or one node's preparation, has that number. */
uint32_t tq_compose_first_vnode(const struct tq_composer *composer);

/* The launch's `directory` and `appends`. */
void tq_compose_directory(struct tq_composer *composer);

/* The process's three paths. It has its `vnode`, and the launch its directory. */
void tq_compose_streams(struct tq_composer *composer, struct tq_process *process);

/* As live/vnode_plan.h says, or NULL if it needs none. The launch has all of its processes. */
const char *tq_compose_vnode_plan(struct tq_composer *composer, const struct tq_process *process);
const char *tq_compose_vnode_party(struct tq_composer *composer);

/* The launch's environment, and a process's. */
void tq_compose_environment(struct tq_composer *composer);
void tq_compose_process_environment(struct tq_composer *composer, struct tq_process *process);

#endif
