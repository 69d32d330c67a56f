/* What a trace keeps out of sight. Only for the files that implement it. */
#ifndef TQ_WORKLOADS_TRACE_STORE_H
#define TQ_WORKLOADS_TRACE_STORE_H

#include "config/arena.h"
#include "config/job_file.h"
#include "core/base/table.h"
#include "workloads/hash_index.h"
#include "workloads/trace.h"

struct tq_stored_text {
    const char *bytes;
    uint32_t length;
    uint32_t first_line; /* as a queue or a QOS; 0 if not known */
};

/* A short text that has come up again, by the parts of its print (workloads/text_print.h). */
struct tq_familiar_text {
    uint64_t head, tail;
    uint32_t length;
    tq_text number;
};

/* What a reader keeps from one file to the next, and makes rows of after the last. */
struct tq_pending_rows {
    void *self; /* NULL if there is nothing */
    int (*finish)(void *self, struct tq_trace *trace, struct tq_error *err);
    void (*destroy)(void *self);
};

/* The tables map a hash to one more than an index. */
struct tq_trace_store {
    TQ_ARRAY(struct tq_stored_text) texts;
    TQ_ARRAY(char *) blocks; /* they never move, so that a text stays where it is */
    char *spare;
    size_t spare_size;
    struct tq_hash_index text_index; /* gives the number itself */
    /* Among a million names of jobs, those of users and hosts lie far apart, and finding one would
     * take three waits for memory. Each has one place here. NULL while the texts are few. */
    struct tq_familiar_text *familiar;
    struct tq_table request_table, details_table;
    TQ_ARRAY(struct tq_job_structure *) structures; /* numbered from 1 */
    struct tq_arena arena;                          /* holds them, and all but their texts */
    bool has_after;
    bool awaits_files; /* one of several is being read, so an `after` cannot be looked up yet */
    /* While an accounting log is read; see workloads/record_rows.h. */
    TQ_ARRAY(struct tq_row_mark) marks;
    size_t continuations;
    struct tq_pending_rows pending;
};

/* Points a text, unless it is NULL, to the trace's own copy. */
int tq_trace_keep_text(struct tq_trace *trace, const char **text, struct tq_error *err);

#endif
