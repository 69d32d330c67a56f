/* Slurm's dependencies, as the core's. */
#include <stdio.h>
#include <stdlib.h>

#include "live/slurm/mirror_parts.h"
#include "workloads/log_text.h"

/* The listed rows of an array, as a chain from the last. Each link is a row plus one. */
struct arrays {
    struct tq_table last_by_id;
    size_t *earlier;
};

struct linker {
    struct tq_mirror *mirror;
    struct tq_mirror_job *job;
    TQ_ARRAY(struct tq_dependency) after;
    struct arrays arrays;
    struct tq_names namesakes;       /* a user and a job's name */
    TQ_ARRAY(uint64_t) last_of_name; /* by those */
    bool has_memory;
};

static void leave_out(struct linker *linker, const char *what)
{
    linker->has_memory &= tq_mirror_leave_out(linker->mirror, what, linker->job->label);
}

static void add(struct linker *linker, uint64_t id, enum tq_after kind, enum tq_prospect prospect)
{
    if (prospect != TQ_PROSPECT_MET && id != linker->job->id)
        linker->has_memory &= TQ_PUSH(linker->after, (struct tq_dependency){ id, kind, prospect });
}

static void add_on_row(struct linker *linker, size_t row, enum tq_after kind)
{
    const struct tq_slurm_listed_job *other = &linker->mirror->listing.jobs[row];
    const struct tq_mirror_job *job = linker->mirror->places[row].job;
    enum tq_outcome outcome = other->outcome;
    if (other->stage == TQ_SLURM_COMPLETING)
        outcome = other->exit_code > 0 || other->signal ? TQ_OUTCOME_FAILED : TQ_OUTCOME_COMPLETED;
    add(linker, job ? job->id : (uint64_t)other->raw_id, kind,
        tq_prospect_of(kind, other->stage != TQ_SLURM_WAITING, outcome));
}

/* An `index` of -1 is every member. False if none is listed. */
static bool add_on_array(struct linker *linker, int64_t id, int64_t index, enum tq_after kind)
{
    const struct tq_mirror *mirror = linker->mirror;
    bool is_found = false;
    for (size_t link = tq_table_get(&linker->arrays.last_by_id, (uint64_t)id); link;
         link = linker->arrays.earlier[link - 1]) {
        size_t row = link - 1;
        const struct tq_slurm_listed_job *first = &mirror->listing.jobs[row];
        const struct tq_mirror_job *job = mirror->places[row].job;
        size_t count = job && job->listed == first ? job->waiting_count : 1;
        if (index >= 0 &&
            (index < first->array_index || index > first[count - (count > 0)].array_index))
            continue;
        if (index >= 0 && job && job->running_count + job->waiting_count > 1)
            leave_out(linker, "that it needs only one member of an array");
        add_on_row(linker, row, kind);
        is_found = true;
    }
    return is_found;
}

/* Of "7", "7_3", "7_*" or "7+10". */
static void add_on(struct linker *linker, struct tq_span target, enum tq_after kind,
                   bool has_failed)
{
    const struct tq_slurm_listing *listing = &linker->mirror->listing;
    int64_t id = tq_log_take_digits(&target);
    if (id <= 0) {
        leave_out(linker, "a dependency that twinq cannot read");
        return;
    }
    if (tq_log_has(target, '+'))
        leave_out(linker, "the delay after a dependency");
    if (has_failed) {
        add(linker, (uint64_t)id, kind, TQ_PROSPECT_BROKEN);
        return;
    }
    if (tq_log_starts(target, "_")) {
        target = tq_span_after(target, 1);
        if (add_on_array(linker, id, tq_log_take_digits(&target), kind))
            return;
    } else if (tq_slurm_find_job(listing, id)) {
        add_on_row(linker, (size_t)(tq_slurm_find_job(listing, id) - listing->jobs), kind);
        return;
    }
    leave_out(linker, "a job that it waits for, which Slurm does not show");
    add(linker, (uint64_t)id, kind, TQ_PROSPECT_OPEN);
}

/* Of "afterok:7(unfulfilled)". `namesake` is the job before it with its user and name, or 0. */
static void add_condition(struct linker *linker, struct tq_span text, uint64_t namesake)
{
    static const char *const words[] = { "after",     "afternotok", "afterany", "afterburstbuffer",
                                         "aftercorr", "afterok",    NULL };
    static const enum tq_after kinds[] = { TQ_AFTER_START, TQ_AFTER_FAILURE, TQ_AFTER_END,
                                           TQ_AFTER_END,   TQ_AFTER_SUCCESS, TQ_AFTER_SUCCESS };
    struct tq_span targets = tq_log_cut(&text, '('), word = tq_log_cut(&targets, ':');
    int found = tq_log_find(word, words);
    if (tq_log_is(word, "singleton") && namesake)
        add(linker, namesake, TQ_AFTER_END, TQ_PROSPECT_OPEN);
    else if (found < 0 && !tq_log_is(word, "singleton"))
        leave_out(linker, "a dependency that twinq cannot read");
    else if (tq_log_is(word, "aftercorr"))
        leave_out(linker, "that it needs only one member of an array");
    while (found >= 0 && targets.length > 0)
        add_on(linker, tq_log_cut(&targets, ':'), kinds[found], tq_log_starts(text, "failed"));
}

/* Of those between question marks, the first that a success would meet. */
static struct tq_span choose(struct tq_span choices)
{
    struct tq_span choice = choices;
    while (choices.length > 0) {
        choice = tq_log_cut(&choices, '?');
        if (!tq_log_starts(choice, "afternotok") &&
            !memmem(choice.text, choice.length, "(failed)", strlen("(failed)")))
            break;
    }
    return choice;
}

static uint64_t take_turn_of_name(struct linker *linker)
{
    const struct tq_mirror_job *job = linker->job;
    char *key;
    size_t number = TQ_NO_NAME;
    if (asprintf(&key, "%u %s", job->listed->uid, job->listed->name) >= 0) {
        number = tq_names_add(&linker->namesakes, key);
        free(key);
    }
    if (number >= linker->last_of_name.count) {
        linker->has_memory &= number != TQ_NO_NAME && TQ_PUSH(linker->last_of_name, job->id);
        return 0;
    }
    uint64_t last = linker->last_of_name.items[number];
    linker->last_of_name.items[number] = job->id;
    return last;
}

static void link_job(struct linker *linker)
{
    struct tq_mirror_job *job = linker->job;
    uint64_t namesake = take_turn_of_name(linker);
    struct tq_span list = tq_log_span(job->running_count ? "" : job->listed->dependency);
    if (tq_log_has(list, '?')) {
        leave_out(linker, "all but one of the dependencies of which any will do");
        list = choose(list);
    }
    linker->after.count = 0;
    while (list.length > 0)
        add_condition(linker, tq_log_cut(&list, ','), namesake);
    if ((job->after_count = linker->after.count) == 0)
        return;
    job->after = tq_arena_copy(&linker->mirror->listing.arena, linker->after.items,
                               job->after_count * sizeof *job->after);
    linker->has_memory &= job->after != NULL;
}

/* Only the first row of each record is chained. False without memory. */
static bool chain_arrays(const struct tq_slurm_listing *listing, struct arrays *arrays)
{
    bool has_memory = (arrays->earlier = calloc(listing->job_count + 1, sizeof *arrays->earlier));
    for (size_t row = 0; has_memory && row < listing->job_count; row++) {
        const struct tq_slurm_listed_job *job = &listing->jobs[row];
        if (!job->array_id || (row > 0 && job[-1].raw_id == job->raw_id))
            continue;
        uint64_t id = (uint64_t)job->array_id;
        if ((arrays->earlier[row] = tq_table_get(&arrays->last_by_id, id)))
            tq_table_remove(&arrays->last_by_id, id, arrays->earlier[row]);
        has_memory = tq_table_add(&arrays->last_by_id, id, row + 1);
    }
    return has_memory;
}

int tq_mirror_link(struct tq_mirror *mirror, struct tq_error *err)
{
    struct linker linker = { .mirror = mirror };
    linker.has_memory = chain_arrays(&mirror->listing, &linker.arrays);
    for (size_t at = 0; linker.has_memory && at < mirror->job_count; at++)
        if ((linker.job = &mirror->jobs[at])->listed)
            link_job(&linker);
    free(linker.after.items);
    tq_table_free(&linker.arrays.last_by_id);
    free(linker.arrays.earlier);
    tq_names_free(&linker.namesakes);
    free(linker.last_of_name.items);
    return linker.has_memory ? 0 : tq_out_of_memory(err);
}
