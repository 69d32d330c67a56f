/* What only scontrol says of jobs. */
#include <stdlib.h>

#include "core/base/array.h"
#include "live/slurm/asking.h"
#include "live/slurm/spelling.h"

enum key {
    NODE_COUNT,
    EXCLUDED,
    CPU_MEMORY,
    THROTTLE,
    EXCLUSIVITY,
    KEY_COUNT
};

static const char *const keys[] = { "NumNodes",          "ExcNodeList", "MinMemoryCPU",
                                    "ArrayTaskThrottle", "Exclusive",   NULL };

struct reading {
    struct tq_slurm_listing *listing;
    TQ_ARRAY(struct tq_slurm_holding) holdings;
    bool *is_seen; /* by job */
};

int tq_slurm_ask_for_details(struct tq_slurm_listing *listing, const char *id,
                             struct tq_slurm_command *command, struct tq_error *err)
{
    const char *kept = id ? tq_slurm_print(&listing->arena, "%s", id) : NULL;
    if (id && !kept)
        return tq_out_of_memory(err);
    const char *words[] = { "scontrol", "--local", "--all", "--details", "--oneliner",
                            "show",     "job",     kept,    NULL };
    command->mark = "";
    return tq_slurm_ask(&listing->arena, words, NULL, command, err);
}

/* Of "0-3,8". */
static int64_t count_ids(struct tq_span ranges)
{
    int64_t count = 0;
    while (ranges.length > 0 && count < INT32_MAX) {
        struct tq_span range = tq_log_cut(&ranges, ',');
        int64_t first = tq_log_count(tq_log_cut(&range, '-'));
        count += tq_min(tq_max(tq_log_count(range) - first, 0), INT32_MAX) + 1;
    }
    return count;
}

/* Of "Nodes=n[1-2] CPU_IDs=0-3 Mem=400 GRES=gpu:1(IDX:0)", a word at a time. False without
 * memory. */
static bool read_holding(struct reading *reading, struct tq_span key, struct tq_span value)
{
    if (tq_log_is(key, "Nodes")) {
        const char *nodes = tq_arena_copy(&reading->listing->arena, value.text, value.length);
        return nodes && TQ_PUSH(reading->holdings, (struct tq_slurm_holding){ .nodes = nodes });
    }
    if (reading->holdings.count == 0)
        return true;
    int64_t *each = reading->holdings.items[reading->holdings.count - 1].each.of;
    if (tq_log_is(key, "CPU_IDs"))
        each[TQ_MILLICORES] = count_ids(value) * TQ_MILLI;
    else if (tq_log_is(key, "Mem"))
        each[TQ_MEMORY_MIB] = tq_slurm_size_mib(value);
    else if (tq_log_is(key, "GRES"))
        each[TQ_MILLIGPUS] = tq_slurm_gpus(value).count * TQ_MILLI;
    return true;
}

/* The job's name is known, and so can be passed over whatever it holds. From the command on,
 * the text is all the user's. False without memory. */
static bool read_words(struct reading *reading, struct tq_span rest, const char *name,
                       struct tq_span values[KEY_COUNT], bool *has_repeats)
{
    reading->holdings.count = 0;
    while (rest.length > 0 && !tq_log_starts(rest, "Command=")) {
        if (tq_log_starts(rest, "JobName=") &&
            tq_log_starts(tq_span_after(rest, strlen("JobName=")), name))
            rest = tq_span_after(rest, strlen("JobName=") + strlen(name));
        struct tq_span value = tq_log_cut(&rest, ' '), key = tq_log_cut(&value, '=');
        int found = tq_log_find(key, keys);
        if (found >= 0) {
            *has_repeats |= values[found].text != NULL;
            values[found] = value;
        } else if (!read_holding(reading, key, value)) {
            return false;
        }
    }
    return true;
}

static const char *keep(struct tq_arena *arena, struct tq_span value)
{
    bool is_unset = value.length == 0 || tq_log_is(value, "(null)");
    return is_unset ? "" : tq_arena_copy(arena, value.text, value.length);
}

static bool read_record(struct reading *reading, struct tq_span record, const char *name,
                        struct tq_slurm_details *details)
{
    struct tq_span values[KEY_COUNT] = { 0 };
    bool has_repeats = false;
    if (!read_words(reading, record, name, values, &has_repeats))
        return false;
    if (has_repeats || !values[NODE_COUNT].text)
        return true;
    struct tq_arena *arena = &reading->listing->arena;
    size_t count = reading->holdings.count;
    *details = (struct tq_slurm_details){
        .are_known = true,
        .names_node_count = tq_log_has(values[NODE_COUNT], '-'),
        .is_memory_per_cpu = values[CPU_MEMORY].text,
        .array_throttle = tq_max(tq_log_count(values[THROTTLE]), 0),
        .excluded_nodes = keep(arena, values[EXCLUDED]),
        .exclusivity = keep(arena, values[EXCLUSIVITY]),
        .holdings =
            tq_arena_copy(arena, reading->holdings.items, count * sizeof *details->holdings),
        .holding_count = count,
    };
    return details->excluded_nodes && details->exclusivity && details->holdings;
}

/* The waiting members of an array share one record. */
static bool take_record(struct reading *reading, struct tq_span record)
{
    struct tq_slurm_listing *listing = reading->listing;
    record = tq_span_after(record, strlen("JobId="));
    int64_t raw_id = tq_log_take_digits(&record);
    struct tq_slurm_listed_job *job = tq_slurm_find_job(listing, raw_id);
    if (!job)
        return true;
    struct tq_slurm_details details = { .excluded_nodes = "", .exclusivity = "" };
    bool *is_seen = &reading->is_seen[job - listing->jobs];
    if (*is_seen && !job->details.are_known)
        return true;
    if (!*is_seen && !read_record(reading, record, job->name, &details))
        return false;
    *is_seen = true;
    for (; job < listing->jobs + listing->job_count && job->raw_id == raw_id; job++)
        job->details = details;
    return true;
}

int tq_slurm_take_details(struct tq_slurm_listing *listing, const char *output, size_t size,
                          struct tq_error *err)
{
    static const char next[] = "\nJobId=";
    if (size > 0 && output[size - 1] != '\n')
        return tq_failure(err, "the output of scontrol is cut short");
    struct reading reading = { listing, .is_seen = calloc(listing->job_count + 1, sizeof(bool)) };
    bool has_memory = reading.is_seen;
    for (struct tq_span rest = { output, size }; has_memory && rest.length > 0;) {
        const char *end = memmem(rest.text, rest.length, next, strlen(next));
        struct tq_span record = { rest.text, end ? (size_t)(end - rest.text) : rest.length - 1 };
        rest = tq_span_after(rest, record.length + 1);
        has_memory = !tq_log_starts(record, next + 1) || take_record(&reading, record);
    }
    free(reading.holdings.items);
    free(reading.is_seen);
    return has_memory ? 0 : tq_out_of_memory(err);
}
