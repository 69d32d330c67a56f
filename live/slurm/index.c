#include "live/slurm/index.h"

#include <stdio.h>
#include <stdlib.h>

#include "workloads/log_text.h"

static bool chain(struct tq_slurm_index *index, size_t row)
{
    uint64_t array = (uint64_t)index->listing->jobs[row].array_id;
    if ((index->earlier_members[row] = tq_table_get(&index->last_members, array)))
        tq_table_remove(&index->last_members, array, index->earlier_members[row]);
    return tq_table_add(&index->last_members, array, row + 1);
}

bool tq_slurm_index_fill(struct tq_slurm_index *index, const struct tq_slurm_listing *listing)
{
    tq_slurm_index_free(index);
    index->listing = listing;
    bool has_memory =
        (index->earlier_members = calloc(listing->job_count + 1, sizeof *index->earlier_members));
    for (size_t row = 0; has_memory && row < listing->job_count; row++)
        has_memory = tq_table_add(&index->by_id, tq_hash_text(0, listing->jobs[row].id), row + 1) &&
                     (!listing->jobs[row].array_id || chain(index, row));
    return has_memory;
}

void tq_slurm_index_free(struct tq_slurm_index *index)
{
    tq_table_free(&index->by_id);
    tq_table_free(&index->last_members);
    free(index->earlier_members);
    *index = (struct tq_slurm_index){ 0 };
}

const struct tq_slurm_listed_job *tq_slurm_job_named(const struct tq_slurm_index *index,
                                                     const char *id)
{
    uint64_t hash = tq_hash_text(0, id);
    size_t probes = 0;
    for (size_t row; (row = tq_table_next(&index->by_id, hash, &probes));)
        if (strcmp(index->listing->jobs[row - 1].id, id) == 0)
            return &index->listing->jobs[row - 1];
    return NULL;
}

struct condition {
    enum tq_after kind;
    int64_t delay_ms; /* after the start */
};

/* Slurm strikes a condition off, or marks it as failed, before it forgets the job. */
static enum tq_prospect on_unlisted(struct tq_slurm_inquiry *inquiry)
{
    inquiry->needs_all_partitions |= !inquiry->has_all_partitions;
    return inquiry->has_all_partitions ? TQ_PROSPECT_MET : TQ_PROSPECT_OPEN;
}

static enum tq_prospect on_job(struct tq_slurm_inquiry *inquiry,
                               const struct tq_slurm_listed_job *other, struct condition condition)
{
    if (!other)
        return on_unlisted(inquiry);
    if (condition.delay_ms && other->start_ms + condition.delay_ms > inquiry->now_ms)
        return TQ_PROSPECT_OPEN;
    bool has_ended = other->stage == TQ_SLURM_ENDED && !inquiry->may_return(inquiry->self, other);
    return tq_prospect_of(condition.kind, other->stage != TQ_SLURM_WAITING,
                          has_ended ? other->outcome : TQ_OUTCOME_UNKNOWN);
}

/* All must succeed, but one failure among them is enough. */
static enum tq_prospect on_array(struct tq_slurm_inquiry *inquiry, int64_t id,
                                 struct condition condition)
{
    const struct tq_slurm_index *index = inquiry->index;
    size_t row = tq_table_get(&index->last_members, (uint64_t)id);
    bool is_any_met = false, is_any_broken = false;
    if (!row)
        return on_unlisted(inquiry);
    for (; row; row = index->earlier_members[row - 1]) {
        enum tq_prospect prospect = on_job(inquiry, &index->listing->jobs[row - 1], condition);
        if (prospect == TQ_PROSPECT_OPEN)
            return prospect;
        *(prospect == TQ_PROSPECT_MET ? &is_any_met : &is_any_broken) = true;
    }
    return (condition.kind == TQ_AFTER_FAILURE ? is_any_met : !is_any_broken) ? TQ_PROSPECT_MET
                                                                              : TQ_PROSPECT_BROKEN;
}

static const struct tq_slurm_listed_job *member_of(const struct tq_slurm_index *index, int64_t id,
                                                   int64_t number)
{
    char name[2 * TQ_NUMBER_TEXT_SIZE];
    snprintf(name, sizeof name, "%lld_%lld", (long long)id, (long long)number);
    return tq_slurm_job_named(index, name);
}

static enum tq_prospect on_namesakes(struct tq_slurm_inquiry *inquiry,
                                     const struct tq_slurm_listed_job *job)
{
    const struct tq_slurm_listing *listing = inquiry->index->listing;
    for (const struct tq_slurm_listed_job *other = listing->jobs;
         other < listing->jobs + listing->job_count; other++)
        if (other->uid == job->uid && other->stage != TQ_SLURM_ENDED &&
            (other < job || other->stage != TQ_SLURM_WAITING) &&
            strcmp(other->name, job->name) == 0)
            return TQ_PROSPECT_OPEN;
    return on_unlisted(inquiry);
}

/* Of "afterok:7(unfulfilled)", with "7_3", "7_*" or "7+10" too. */
static enum tq_prospect on_condition(struct tq_slurm_inquiry *inquiry,
                                     const struct tq_slurm_listed_job *job, struct tq_span text)
{
    static const char *const words[] = { "after",   "afternotok", "afterany", "afterburstbuffer",
                                         "afterok", "aftercorr",  NULL };
    static const enum tq_after kinds[] = { TQ_AFTER_START, TQ_AFTER_FAILURE, TQ_AFTER_END,
                                           TQ_AFTER_END,   TQ_AFTER_SUCCESS, TQ_AFTER_SUCCESS };
    struct tq_span target = tq_log_cut(&text, '('), word = tq_log_cut(&target, ':');
    int found = tq_log_find(word, words);
    if (tq_log_starts(text, "failed"))
        return TQ_PROSPECT_BROKEN;
    if (found < 0) /* Slurm will strike off one that we cannot read */
        return tq_log_is(word, "singleton") ? on_namesakes(inquiry, job) : TQ_PROSPECT_OPEN;
    struct tq_span name = tq_log_cut(&target, '+');
    struct condition condition = {
        kinds[found], tq_min(tq_max(tq_log_count(target), 0), INT32_MAX) * TQ_MINUTE_MS
    };
    int64_t id = tq_log_take_digits(&name);
    const struct tq_slurm_listed_job *twin = tq_log_is(word, "aftercorr") && job->array_id
                                                 ? member_of(inquiry->index, id, job->array_index)
                                                 : NULL;
    if (twin)
        return on_job(inquiry, twin, condition);
    if (tq_log_is(name, "_*"))
        return on_array(inquiry, id, condition);
    return on_job(inquiry,
                  name.length ? member_of(inquiry->index, id, tq_log_count(tq_span_after(name, 1)))
                              : tq_slurm_find_job(inquiry->index->listing, id),
                  condition);
}

enum tq_prospect tq_slurm_prospect(struct tq_slurm_inquiry *inquiry,
                                   const struct tq_slurm_listed_job *job)
{
    struct tq_span list = tq_log_span(job->dependency);
    bool will_any_do = tq_log_has(list, '?'), is_open = false;
    enum tq_prospect decisive = will_any_do ? TQ_PROSPECT_MET : TQ_PROSPECT_BROKEN;
    while (list.length > 0) {
        enum tq_prospect prospect =
            on_condition(inquiry, job, tq_log_cut(&list, will_any_do ? '?' : ','));
        if (prospect == decisive)
            return prospect;
        is_open |= prospect == TQ_PROSPECT_OPEN;
    }
    return is_open ? TQ_PROSPECT_OPEN : will_any_do ? TQ_PROSPECT_BROKEN : TQ_PROSPECT_MET;
}
