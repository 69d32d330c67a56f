/* What the server has done on nodes in its own name, with `srun --no-allocate`, which needs no job:
 * the site's hooks, a look at a logbook, and the removal of folders that jobs have left. */
#ifndef TQ_LIVE_CLUSTER_ERRANDS_H
#define TQ_LIVE_CLUSTER_ERRANDS_H

#include "live/cluster/cluster.h"

/* errands.c */

void tq_cluster_open_errands(struct tq_cluster *cluster);
void tq_cluster_close_errands(struct tq_cluster *cluster);

/* Runs twinq-batch on a node. The call's `words` are its arguments: one or two. False with `err`
 * filled. */
bool tq_cluster_send_errand(struct tq_cluster *cluster, struct tq_runner *runner, const char *node,
                            struct tq_program_call call, struct tq_error *err);

/* The rest of the next line of `*output` that starts with `mark`; false if there is none. */
bool tq_errand_take_line(const char **output, const char *mark, char *rest, size_t size);

/* Why an errand gave no answer. True if it would fail in the same way again. */
bool tq_errand_word_failure(const struct tq_program_result *result, char *cause, size_t size);

/* hooks.c: each is a step, as in steps.h. */

bool tq_cluster_run_prologue(struct tq_cluster_attempt *attempt);
bool tq_cluster_run_epilogue(struct tq_cluster_attempt *attempt);

/* recall.c */

uint64_t tq_cluster_logbook_place(const struct tq_cluster_attempt *attempt);

/* Asks its first node's logbook, once. False until that has answered, or failed to. An end that it
 * knows is taken as a post. */
bool tq_cluster_has_recalled(struct tq_cluster_attempt *attempt);

/* leftovers.c */

/* Before its job is submitted: notes the folders that it will have. False with errno set. */
bool tq_cluster_note_folders(struct tq_cluster_attempt *attempt, const struct tq_launch *launch);

/* For one that has ended: its folders are to go, unless its nodes have said that they have. */
void tq_cluster_give_up_folders(struct tq_cluster_attempt *attempt);

/* In each round: has the nodes remove what is due. */
void tq_cluster_sweep(struct tq_cluster *cluster);

#endif
