/* Amounts and lists, in the spellings of Slurm's releases. */
#ifndef TQ_LIVE_SLURM_SPELLING_H
#define TQ_LIVE_SLURM_SPELLING_H

#include "core/base/error.h"
#include "core/base/names.h"
#include "workloads/log_text.h"

struct tq_slurm_gpus {
    int64_t count;
    struct tq_span model; /* empty unless they are all of one that is named */
    struct tq_span other; /* the first generic resource that is no GPU, if any */
};

/* Of a list such as "gpu:2(IDX:0,2)", "gres:gpu", "gres/gpu:a100:2" or "cpu=4,gres/gpu=1". */
struct tq_slurm_gpus tq_slurm_gpus(struct tq_span list);

/* The value of `key` in "cpu=6,mem=600M"; empty if it is not there. */
struct tq_span tq_slurm_total(const char *totals, const char *key);

/* The least that a size may stand for, which Slurm rounds to "62.51G". 0 if it is none. */
int64_t tq_slurm_size_mib(struct tq_span size);

/* Of "Key = value" in the output of `scontrol show config`; empty if it is not there. */
struct tq_span tq_slurm_shown_setting(struct tq_span config, const char *key);

/* Whether a list with commas has that item, in any case. */
bool tq_slurm_lists(struct tq_span list, const char *item);

/* Adds the names of a host list. Returns 0, or -1 with `err` filled. */
int tq_slurm_add_hosts(struct tq_names *names, const char *list, struct tq_error *err);

#endif
