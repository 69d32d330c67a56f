#include "workloads/sacct_request.h"

#include <math.h>

#define MIB 1048576.0
/* Old versions set this bit in a request that is for each CPU, and some of them print it. */
#define PER_CPU_FLAG_MIB INT64_C(2147483648)

/* Each is 0 or less if it is not known. */
struct amounts {
    int64_t cpus, nodes, memory_mib, gpus;
};

static int64_t whole_mib(double bytes)
{
    double mib = bytes / MIB;
    return mib > 0 ? (int64_t)ceil(mib < 1e15 ? mib : 1e15) : 0;
}

static bool is_key(struct tq_span key, const char *word)
{
    return key.length == strlen(word) && memcmp(key.text, word, key.length) == 0;
}

/* If the item has that key, takes it and its "=" off. */
static inline bool take_key(struct tq_span *item, const char *key)
{
    size_t length = strlen(key);
    if (item->length < length || memcmp(item->text, key, length) != 0 ||
        (item->length > length && item->text[length] != '='))
        return false;
    *item = tq_span_after(*item, length + (item->length > length));
    return true;
}

/* GPUs are listed in all, by model, or both. */
static struct amounts read_tres(struct tq_span list)
{
    struct amounts amounts = { 0 };
    int64_t typed_gpus = 0;
    while (list.length > 0) {
        struct tq_span item = tq_log_cut(&list, ',');
        if (take_key(&item, "cpu")) {
            amounts.cpus = tq_sacct_count(item);
        } else if (take_key(&item, "node")) {
            amounts.nodes = tq_sacct_count(item);
        } else if (take_key(&item, "mem")) {
            amounts.memory_mib = whole_mib(tq_sacct_bytes(item, MIB));
        } else if (take_key(&item, "gres/gpu")) {
            amounts.gpus = tq_sacct_count(item);
        } else if (tq_log_starts(item, "gres/gpu:")) {
            tq_log_cut(&item, '=');
            typed_gpus += tq_max(tq_sacct_count(item), 0);
        }
    }
    amounts.gpus = tq_max(amounts.gpus, typed_gpus);
    return amounts;
}

/* Of "gpu", "gpu:2" or "gpu:a100:2", among others. */
static int64_t gres_gpus(struct tq_span list)
{
    int64_t gpus = 0;
    while (list.length > 0) {
        struct tq_span item = tq_log_cut(&list, ',');
        item = tq_log_cut(&item, '(');
        if (!is_key(tq_log_cut(&item, ':'), "gpu"))
            continue;
        struct tq_span last = tq_log_cut(&item, ':');
        int64_t count = tq_sacct_count(item.length > 0 ? item : last);
        gpus += count < 0 ? 1 : count;
    }
    return gpus;
}

int64_t tq_sacct_count_hosts(struct tq_span list)
{
    double hosts = 0, of_name = 1;
    while (list.length > 0) {
        char next = list.text[0];
        list = tq_span_after(list, 1);
        if (next == '[') {
            double numbers = 0;
            for (struct tq_span ranges = tq_log_cut(&list, ']'); ranges.length > 0;) {
                struct tq_span range = tq_log_cut(&ranges, ',');
                int64_t first = tq_log_count(tq_log_cut(&range, '-'));
                numbers += (double)tq_max(tq_log_count(range) - first, 0) + 1;
            }
            of_name *= numbers;
        } else if (next == ',') {
            hosts += of_name;
            of_name = 1;
        }
    }
    return (int64_t)fmin(hosts + of_name, TQ_MAX_VNODES);
}

/* In all, or with an "n" for each node or a "c" for each CPU. */
static int64_t requested_memory_mib(struct tq_span text, const struct amounts *amounts)
{
    if (text.length == 0)
        return 0;
    char last = text.text[text.length - 1];
    text.length -= last == 'n' || last == 'c';
    int64_t mib = whole_mib(tq_sacct_bytes(text, MIB));
    bool is_flagged = mib >= PER_CPU_FLAG_MIB;
    int64_t times = is_flagged || last == 'c' ? amounts->cpus : last == 'n' ? amounts->nodes : 1;
    return mib % PER_CPU_FLAG_MIB * tq_max(times, 1);
}

static void fill_in(int64_t *amount, int64_t other)
{
    if (*amount <= 0)
        *amount = other;
}

/* For a job with no list of what it was allocated. */
static struct amounts gather_amounts(const struct tq_span *of, bool has_started)
{
    struct amounts asked = read_tres(of[TQ_SACCT_REQ_TRES]);
    fill_in(&asked.cpus, tq_sacct_count(of[TQ_SACCT_REQ_CPUS]));
    fill_in(&asked.nodes, tq_sacct_count(of[TQ_SACCT_REQ_NODES]));
    struct amounts amounts = { .cpus = tq_sacct_count(of[TQ_SACCT_CPUS]),
                               .nodes = tq_sacct_count(of[TQ_SACCT_ALLOC_NODES]),
                               .memory_mib = asked.memory_mib,
                               .gpus = asked.gpus };
    fill_in(&amounts.cpus, asked.cpus);
    fill_in(&amounts.nodes, tq_sacct_count(of[TQ_SACCT_NODES]));
    if (has_started && of[TQ_SACCT_HOSTS].length > 0)
        fill_in(&amounts.nodes, tq_sacct_count_hosts(of[TQ_SACCT_HOSTS]));
    /* One node is also what a job that names none asks for, however many CPUs it wants. */
    if (!has_started && amounts.nodes == 1)
        amounts.nodes = 0;
    fill_in(&amounts.nodes, asked.nodes > 1 ? asked.nodes : 0);
    fill_in(&amounts.memory_mib, requested_memory_mib(of[TQ_SACCT_REQ_MEMORY], &amounts));
    return amounts;
}

static int64_t in_thousandths(int64_t count)
{
    return tq_min(tq_max(count, 0), TQ_MAX_AMOUNT) * TQ_MILLI;
}

struct tq_request tq_sacct_request(const struct tq_sacct_record *record, bool has_started)
{
    const struct tq_span *of = record->of;
    struct amounts amounts = read_tres(of[TQ_SACCT_ALLOC_TRES]);
    if (amounts.cpus <= 0)
        amounts = gather_amounts(of, has_started);
    int64_t nodes = tq_min(tq_max(amounts.nodes, 0), TQ_MAX_VNODES);
    fill_in(&amounts.gpus, gres_gpus(of[TQ_SACCT_ALLOC_GRES]));
    fill_in(&amounts.gpus, tq_min(gres_gpus(of[TQ_SACCT_REQ_GRES]), INT32_MAX) * tq_max(nodes, 1));
    struct tq_resources all = {
        { [TQ_MILLICORES] = amounts.cpus > 0 ? in_thousandths(tq_max(amounts.cpus, nodes)) : 0,
          [TQ_MEMORY_MIB] = amounts.memory_mib,
          [TQ_MILLIGPUS] = in_thousandths(amounts.gpus) }
    };
    /* Slurm does not say how a job lay over its nodes, and totals may lie unevenly. */
    struct tq_request request = { .vnodes = (uint32_t)nodes, .apart = true };
    *(nodes == 1 ? &request.each : &request.total) = all;
    return request;
}

/* Empty unless it asked for just one. */
static struct tq_span requested_model(const struct tq_span *of)
{
    bool is_tres = of[TQ_SACCT_REQ_GRES].length == 0;
    struct tq_span list = of[is_tres ? TQ_SACCT_REQ_TRES : TQ_SACCT_REQ_GRES], model = { "", 0 };
    const char *start = is_tres ? "gres/gpu:" : "gpu:";
    if (!tq_log_has(list, ':'))
        return model;
    while (list.length > 0) {
        struct tq_span item = tq_log_cut(&list, ',');
        if (!tq_log_starts(item, start))
            continue;
        item = tq_span_after(item, strlen(start));
        struct tq_span name = tq_log_cut(&item, is_tres ? '=' : ':');
        if (!is_tres && tq_sacct_count(name) >= 0)
            continue;
        if (model.length > 0)
            return (struct tq_span){ "", 0 };
        model = name;
    }
    return model;
}

/* Slurm's "[a|b]" wants all nodes alike, which "(a|b)" allows. */
static void translate_constraints(tq_sacct_text *text)
{
    static const char slurms[] = "[],", ours[] = "()&";
    for (char *at = text->items; (at = strpbrk(at, slurms)); at++)
        *at = ours[strchr(slurms, *at) - slurms];
}

int tq_sacct_features(const struct tq_sacct_record *record, tq_sacct_text *features)
{
    struct tq_span constraints = record->of[TQ_SACCT_CONSTRAINTS];
    struct tq_span model = requested_model(record->of);
    /* "a*2" holds for only some of a job's nodes. */
    bool has_counts = tq_log_has(constraints, '*');
    if (has_counts || tq_log_is(constraints, "(null)"))
        constraints.length = 0;
    bool has_both = constraints.length > 0 && model.length > 0;
    features->count = 0;
    if (constraints.length == 0 && model.length == 0)
        return has_counts;
    if (!tq_sacct_append(features, tq_log_span(has_both ? "(" : "")) ||
        !tq_sacct_append(features, constraints))
        return -1;
    if (constraints.length > 0)
        translate_constraints(features);
    if (!tq_sacct_append(features, tq_log_span(has_both ? ")&" : "")) ||
        !tq_sacct_append(features, model))
        return -1;
    return has_counts;
}

/* MaxRSS is that of the largest task, and so the least that all of them used. */
int64_t tq_sacct_peak_memory_mib(const struct tq_sacct_record *record)
{
    const struct tq_span *of = record->of;
    if (!(of[TQ_SACCT_TOTAL_USAGE].length | of[TQ_SACCT_MEAN_RSS].length |
          of[TQ_SACCT_MAX_RSS].length))
        return 0;
    double bytes = 0;
    for (struct tq_span list = of[TQ_SACCT_TOTAL_USAGE]; list.length > 0;) {
        struct tq_span item = tq_log_cut(&list, ',');
        if (take_key(&item, "mem"))
            bytes = tq_sacct_bytes(item, 1);
    }
    if (bytes <= 0)
        bytes = tq_sacct_bytes(of[TQ_SACCT_MEAN_RSS], 1) *
                (double)tq_max(tq_sacct_count(of[TQ_SACCT_TASKS]), 1);
    return whole_mib(fmax(bytes, tq_sacct_bytes(of[TQ_SACCT_MAX_RSS], 1)));
}
