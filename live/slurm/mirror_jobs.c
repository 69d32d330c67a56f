/* From the listed jobs to the core's. */
#include <stdio.h>
#include <stdlib.h>

#include "config/slurm_files.h"
#include "live/job.h"
#include "live/slurm/asking.h"
#include "live/slurm/mirror_parts.h"
#include "live/slurm/spelling.h"

#define FIRST_HIDDEN_ID (UINT64_C(1) << 32)
#define MOST_RANGES_SHOWN 4

bool tq_slurm_is_set_aside(const struct tq_slurm_listed_job *job)
{
    return job->stage == TQ_SLURM_SUSPENDED && job->priority == 0;
}

/* "17_[4-9,12]". NULL without memory. */
static const char *label_of(struct tq_arena *arena, const struct tq_slurm_listed_job *members,
                            size_t count)
{
    if (count == 1)
        return members->id;
    const char *ranges = "";
    size_t first = 0;
    for (int shown = 0; ranges && first < count && shown < MOST_RANGES_SHOWN; shown++) {
        size_t last = first;
        while (last + 1 < count && members[last + 1].array_index == members[last].array_index + 1)
            last++;
        ranges = tq_slurm_print(arena, "%s%s%lld", ranges, first ? "," : "",
                                (long long)members[first].array_index);
        if (ranges && last > first)
            ranges = tq_slurm_print(arena, "%s-%lld", ranges, (long long)members[last].array_index);
        first = last + 1;
    }
    return ranges ? tq_slurm_print(arena, "%lld_[%s%s]", (long long)members->array_id, ranges,
                                   first < count ? ",..." : "")
                  : NULL;
}

static bool waits_for_somebody(const struct tq_slurm_listed_job *job)
{
    return job->priority == 0 ||
           tq_slurm_is(job->reason, "JobHeld* JobHold* PartitionDown PartitionInactive Invalid* "
                                    "AccountNotAllowed QOSNotAllowed");
}

/* False without memory. */
static bool keep_to_reservation(struct tq_mirror *mirror, const struct tq_mirror_job *job,
                                json_t *terms)
{
    const struct tq_mirror_reservation *own = tq_mirror_reservation_of(mirror, job->listed);
    if (!own)
        return !*job->listed->reservation ||
               tq_mirror_leave_out(mirror, "a reservation that Slurm does not show", job->label);
    const char *guest = tq_mirror_guest(mirror, job->listed);
    tq_json_put_text(terms, "user", guest);
    if (own->is_flexible)
        return guest;
    if (!*job->listed->required_nodes)
        tq_json_put_text(terms, "on_nodes", own->nodes);
    if (own->start_ms > tq_max(job->listed->eligible_ms, mirror->now_ms))
        tq_json_put_number(terms, "hold_until", own->start_ms / TQ_SECOND_MS);
    return guest;
}

/* NULL without memory. */
static json_t *terms_of(struct tq_mirror *mirror, const struct tq_mirror_job *job)
{
    const char *left_out = NULL;
    json_t *terms = tq_slurm_nearest_terms(job->listed, &left_out);
    tq_json_put_text(terms, "command", "true");
    bool has_memory = terms;
    if (job->listed->stage == TQ_SLURM_WAITING) {
        tq_json_put_flag(terms, "hold", waits_for_somebody(job->listed));
        has_memory = has_memory && keep_to_reservation(mirror, job, terms) &&
                     (!left_out || tq_mirror_leave_out(mirror, left_out, job->label));
    } else {
        /* Each such list cuts the site's classes, and this job has its nodes. */
        json_object_del(terms, "on_nodes");
    }
    if (has_memory)
        return terms;
    json_decref(terms);
    return NULL;
}

/* Takes over `terms`. Returns 0, or -1 with `err` filled. */
static int read_terms(struct tq_mirror *mirror, struct tq_mirror_job *job, json_t *terms,
                      struct tq_error *err)
{
    json_t *submission = json_pack("{s:o, s:s}", "job", terms, "directory", "/");
    if (!submission)
        return tq_out_of_memory(err);
    struct tq_live_job *read = tq_live_job_read(submission, err);
    json_decref(submission);
    if (!read)
        return -1;
    bool has_memory = (job->spec = tq_job_spec_copy(&read->structure.spec));
    job->priority = read->priority;
    for (int c = 0; c < TQ_CREDENTIAL_COUNT; c++) {
        const char *name = read->credentials.of[c];
        if (name)
            has_memory &= !!(job->credentials.of[c] =
                                 tq_arena_copy(&mirror->listing.arena, name, strlen(name)));
    }
    tq_live_job_destroy(read);
    mirror->job_count += job->spec != NULL;
    return has_memory ? 0 : tq_out_of_memory(err);
}

/* Of `count` rows that share a record. */
static int add_job(struct tq_mirror *mirror, size_t row, size_t count, struct tq_error *err)
{
    const struct tq_slurm_listed_job *listed = &mirror->listing.jobs[row];
    struct tq_mirror_job *job = &mirror->jobs[mirror->job_count];
    bool waits = listed->stage == TQ_SLURM_WAITING;
    const char *comma = strchrnul(listed->partition, ',');
    *job = (struct tq_mirror_job){ .id = (uint64_t)listed->raw_id,
                                   .listed = listed,
                                   .label = label_of(&mirror->listing.arena, listed, count),
                                   .running_count = !waits,
                                   .waiting_count = waits ? (uint32_t)count : 0,
                                   .further_queues = comma + (*comma == ',') };
    if (!job->label ||
        (waits && *comma &&
         !tq_mirror_leave_out(mirror, "partitions after the first that would take it", job->label)))
        return tq_out_of_memory(err);
    if (read_terms(mirror, job, terms_of(mirror, job), err) == 0) {
        for (uint32_t at = 0; at < (waits ? count : 1); at++)
            mirror->places[row + at] = (struct tq_mirror_place){ job, at };
        return 0;
    }
    if (err->kind != TQ_ERROR_INPUT)
        return -1;
    const char *gap = tq_slurm_print(&mirror->listing.arena, "the whole job, since %s", err->cause);
    return gap && tq_mirror_leave_out(mirror, gap, job->label) ? 0 : tq_out_of_memory(err);
}

/* The waiting members of the array whose throttle counts this running one, or NULL. */
static const struct tq_slurm_listed_job *throttled_by(const struct tq_slurm_listing *listing,
                                                      const struct tq_slurm_listed_job *job)
{
    bool is_under_way = job->stage == TQ_SLURM_RUNNING || job->stage == TQ_SLURM_SUSPENDED;
    const struct tq_slurm_listed_job *rest =
        is_under_way && job->array_id ? tq_slurm_find_job(listing, job->array_id) : NULL;
    return rest && rest->stage == TQ_SLURM_WAITING && rest->details.array_throttle ? rest : NULL;
}

static void join_throttled(struct tq_mirror *mirror)
{
    const struct tq_slurm_listing *listing = &mirror->listing;
    for (size_t row = 0; row < listing->job_count; row++) {
        const struct tq_slurm_listed_job *rest = throttled_by(listing, &listing->jobs[row]);
        struct tq_mirror_job *job = rest ? mirror->places[rest - listing->jobs].job : NULL;
        if (job)
            mirror->places[row] = (struct tq_mirror_place){ job, job->running_count++ };
    }
    for (size_t row = 0; row < listing->job_count; row++)
        if (mirror->places[row].job && listing->jobs[row].stage == TQ_SLURM_WAITING)
            mirror->places[row].instance += mirror->places[row].job->running_count;
}

/* One for each node that has anything allocated. The state takes off what listed jobs hold. */
static int add_hidden(struct tq_mirror *mirror, struct tq_error *err)
{
    for (size_t at = 0; at < mirror->listing.node_count; at++) {
        const struct tq_slurm_listed_node *node = &mirror->listing.nodes[at];
        if (node->allocated.of[TQ_MILLICORES] == 0)
            continue;
        struct tq_mirror_job *job = &mirror->jobs[mirror->job_count];
        *job = (struct tq_mirror_job){ .id = FIRST_HIDDEN_ID + at,
                                       .label = "",
                                       .running_count = 1,
                                       .further_queues = "",
                                       .node = node };
        json_t *terms = json_pack("{s:s, s:s, s:b}", "command", "true", "limit", "unlimited",
                                  "preemptible", false);
        if (read_terms(mirror, job, terms, err) != 0)
            return -1;
    }
    return 0;
}

int tq_mirror_gather(struct tq_mirror *mirror, struct tq_error *err)
{
    struct tq_slurm_listing *listing = &mirror->listing;
    mirror->jobs = calloc(listing->job_count + listing->node_count + 1, sizeof *mirror->jobs);
    mirror->places = calloc(listing->job_count + 1, sizeof *mirror->places);
    if (!mirror->jobs || !mirror->places)
        return tq_out_of_memory(err);
    for (size_t row = 0, count; row < listing->job_count; row += count) {
        const struct tq_slurm_listed_job *job = &listing->jobs[row];
        for (count = 1; row + count < listing->job_count && job[count].raw_id == job->raw_id;)
            count++;
        if (job->stage < TQ_SLURM_COMPLETING && !throttled_by(listing, job) &&
            add_job(mirror, row, count, err) != 0)
            return -1;
    }
    join_throttled(mirror);
    return mirror->hides_jobs ? add_hidden(mirror, err) : 0;
}
