/* Benchmarks: what a replay and its passes cost, and a hash of what they decided. */
#ifndef TQ_EXPERIMENTS_BENCH_H
#define TQ_EXPERIMENTS_BENCH_H

#include "sim/sim.h"

#define TQ_BENCH_MOST_CASES 64
#define TQ_BENCH_MOST_RUNS 100

enum tq_bench_kind {
    TQ_BENCH_WHOLE, /* all of a generated workload's replay */
    TQ_BENCH_DEEP,  /* only the stretch in which at least `waiting` jobs wait */
    TQ_BENCH_PLAN,  /* the one pass that books `waiting` jobs */
    TQ_BENCH_OWN,   /* the replay of `trace` on `config`; with `waiting`, that stretch */
};

struct tq_bench_case {
    char name[32];
    const char *group, *about;
    enum tq_bench_kind kind;
    const char *policy; /* the site's `policy`, in YAML */
    size_t nodes;       /* 0 for one pool of cores */
    size_t model_nodes; /* unless 0, the jobs are made for so many, and then come faster */
    size_t jobs, waiting;
    size_t rushed; /* so many of the jobs come in the first minutes, and are not measured */
    double load, urgent_share, structured_share;
    const struct tq_trace *trace; /* borrowed, as `config` is */
    const struct tq_config *config;
};

/* What one replay found, of the stretch that its case measures. */
struct tq_bench_run {
    size_t jobs; /* submitted or started, whichever is more; or planned */
    double cpu_s;
    size_t peak_bytes; /* of the whole process */
    /* Only where the replay was watched: */
    size_t passes;
    double mean_waiting;
    double median_pass_us, p99_pass_us, max_pass_us;
    uint64_t hash; /* of every decision from the beginning */
};

struct tq_bench_result {
    struct tq_bench_run watched;
    double cpu_s[TQ_BENCH_MOST_RUNS]; /* of the runs that were not watched, rising */
    size_t run_count;
    size_t peak_bytes;
    int64_t instructions; /* 0 unless they were counted */
};

struct tq_bench {
    struct tq_bench_case cases[TQ_BENCH_MOST_CASES];
    struct tq_bench_result results[TQ_BENCH_MOST_CASES];
    size_t count;
    bool is_small, is_scaling;
    bool counts_instructions;
    size_t run_count;
    FILE *terminal; /* NULL, or where to say which run is under way */
    /* The command line, ending with NULL, for valgrind to run again with TQ_BENCH_COUNTED_OPTION
     * and the index of a case. It must then call tq_bench_replay for that case, unwatched. */
    char *const *arguments;
};

#define TQ_BENCH_COUNTED_OPTION "counted-case"

/* Fills `cases` and `count` with all that `is_small` and `is_scaling` offer. */
void tq_bench_list_cases(struct tq_bench *bench);

/* Each returns 0, or -1 with `err` filled. */

/* Makes up a case's site and workload. Either way, the caller destroys both. */
int tq_bench_make_inputs(const struct tq_bench_case *bench_case, struct tq_config **config,
                         struct tq_trace **trace, struct tq_error *err);

/* In this process. Watching times each pass and hashes the decisions, which adds to `cpu_s`. */
int tq_bench_replay(const struct tq_bench_case *bench_case, bool is_watched,
                    struct tq_bench_run *run, struct tq_error *err);

/* Fills `results`, with each replay in a process of its own. */
int tq_bench_measure(struct tq_bench *bench, struct tq_error *err);

int tq_bench_count_instructions(const struct tq_bench *bench, size_t index, int64_t *instructions,
                                struct tq_error *err);

/* The measured stretch lies between the calls of these two, which valgrind finds by name. */
void tq_bench_stretch_begins(void);
void tq_bench_stretch_ends(void);

/* The compiler, the kind of processor and the flags, but for those of debugging information. */
extern const char tq_bench_build[];

/* Sorts them, rising. */
void tq_bench_sort(double *values, size_t count);

#endif
