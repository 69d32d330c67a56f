/* Turns the names and numbers under tasks' `after` into dependencies. */
#ifndef TQ_CONFIG_JOB_ORDER_H
#define TQ_CONFIG_JOB_ORDER_H

#include "config/job_tree.h"
#include "core/base/names.h"

/* The tasks of a job by name. A zeroed one is empty. */
struct tq_task_names {
    struct tq_names names;
    size_t *first; /* for each name */
    size_t *next;  /* for each task: the next of its name, or 0 */
};

/* False without memory; call tq_task_names_free all the same. */
bool tq_task_names_init(struct tq_task_names *names, const struct tq_task_spec *tasks,
                        size_t count);
void tq_task_names_free(struct tq_task_names *names);

/* Sets each task's `after`, in `arena`, from the value of the same index, which may be NULL. Their
 * bytes are taken off `room`. Returns 0, or -1 with the reader's `err` filled. */
int tq_job_order_tasks(struct tq_job_tree_reader *reader, struct tq_task_spec *tasks,
                       const struct tq_value *const *afters, size_t count, struct tq_arena *arena,
                       size_t *room);

/* Takes `size` off `room`, which starts at TQ_MAX_EXPANDED_SIZE. A few lines can stand for very
 * much, as when many tasks have one long command. Returns 0, or -1 with `err` filled. */
#define TQ_MAX_EXPANDED_SIZE ((size_t)512 << 20)
int tq_job_take_room(size_t *room, size_t size, const struct tq_value *source,
                     struct tq_error *err);

#endif
