/* The jobs of a trace that are more than one plain instance, and the dependencies between rows. */
#ifndef TQ_WORKLOADS_STRUCTURE_H
#define TQ_WORKLOADS_STRUCTURE_H

#include "config/job_file.h"
#include "workloads/trace.h"

/* NULL for a plain job, which its row describes in full. Otherwise the row's request, limit and run
 * time are those of its first ordinary task, and the structure's are the ones to go by. Its `spec`
 * has passed tq_job_spec_check, and has no `after`: see below. It may be shared between rows. A
 * task whose limit is missing has its run time, and at least a second, as `limit_ms`. */
const struct tq_job_structure *tq_trace_structure(const struct tq_trace *trace,
                                                  const struct tq_trace_job *job);

/* Whether any job has a structure or an `after`. It takes no look at the rows. */
bool tq_trace_has_structure(const struct tq_trace *trace);

/* For readers and the generator. It keeps a copy, and gives the number for
 * `tq_trace_details.structure`. Returns 0, or -1 with `err` filled. */
int tq_trace_add_structure(struct tq_trace *trace, const struct tq_job_structure *structure,
                           uint32_t *number, struct tq_error *err);

/* Every row's `after`, with `on` as the other's row. For a trace that no longer changes. */
struct tq_links;

/* Returns NULL and fills `err` for a cycle, naming the jobs in it, or without memory. */
struct tq_links *tq_links_create(const struct tq_trace *trace, struct tq_error *err);

/* Accepts NULL. */
void tq_links_destroy(struct tq_links *links);

/* Each is open. Those on jobs that the trace does not have are left out, and counted below. */
const struct tq_dependency *tq_links_of(const struct tq_links *links, size_t row, size_t *count);
size_t tq_links_unknown_count(const struct tq_links *links);

#endif
