/* Sums up the probes of each leg, and of the whole wait. */
#include <stdlib.h>
#include <string.h>

#include "experiments/explain_inquest.h"

struct weighed {
    struct tq_obstacle obstacle;
    double weight;
};

/* The probes from `first` up to `end`. */
struct range {
    size_t first, end;
};

/* The list has room for one more. It stays in order, the longest first. */
static void add_restraint(struct tq_restraint *list, size_t *count, struct tq_restraint more)
{
    size_t at = 0;
    while (at < *count && !tq_restraints_are_alike(&list[at], &more))
        at++;
    if (at == *count)
        ++*count;
    else
        more.length_ms += list[at].length_ms;
    for (; at > 0 && list[at - 1].length_ms < more.length_ms; at--)
        list[at] = list[at - 1];
    list[at] = more;
}

static int by_row(const void *a, const void *b)
{
    const struct tq_obstacle *x = a, *y = b;
    if (x->row != y->row)
        return x->row < y->row ? -1 : 1;
    return (int)x->resource - (int)y->resource;
}

static int heaviest_first(const void *a, const void *b)
{
    const struct weighed *x = a, *y = b;
    return x->weight != y->weight ? (x->weight < y->weight) - (x->weight > y->weight)
                                  : by_row(a, b);
}

/* Leaves one entry for each job, in the first of its resources. Gives how many there are. */
static size_t join_jobs(struct weighed *all, size_t count)
{
    qsort(all, count, sizeof *all, by_row);
    struct weighed *last = all;
    for (size_t i = 1; i < count; i++) {
        if (all[i].obstacle.row != last->obstacle.row) {
            *++last = all[i];
            continue;
        }
        last->weight += all[i].weight;
        if (all[i].obstacle.resource == last->obstacle.resource)
            last->obstacle.amount = tq_max(last->obstacle.amount, all[i].obstacle.amount);
    }
    return (size_t)(last - all) + 1;
}

/* Weights are whole numbers, so that their sums do not depend on how qsort orders equals. */
static size_t weigh(const struct tq_inquest *inquest, size_t at, struct weighed *out)
{
    const struct tq_probe *probe = &inquest->probes.items[at];
    struct tq_resources capacity = tq_site_capacity(&inquest->timeline->rerun->config->site);
    size_t count = (size_t)tq_min((int64_t)probe->obstacle_count, TQ_HOLDERS_KEPT);
    for (size_t i = 0; i < count; i++) {
        struct tq_holder holder = probe->obstacles[i];
        double share =
            holder.amount ? (double)holder.amount / (double)capacity.of[probe->resource] : 1;
        out[i] = (struct weighed){ { holder.job, probe->resource, holder.amount },
                                   ceil(share * 1000 * (double)tq_probe_length_ms(inquest, at)) };
    }
    return count;
}

static bool name_obstacles(const struct tq_inquest *inquest, struct range range,
                           enum tq_obstacle_role role, struct tq_obstacles *obstacles)
{
    struct weighed *all = calloc((range.end - range.first) * TQ_HOLDERS_KEPT + 1, sizeof *all);
    if (!all)
        return false;
    size_t count = 0;
    for (size_t at = range.first; at < range.end; at++)
        if (inquest->probes.items[at].role == role)
            count += weigh(inquest, at, all + count);
    if (count > 0) {
        count = join_jobs(all, count);
        qsort(all, count, sizeof *all, heaviest_first);
    }
    obstacles->has_more = count > TQ_JOBS_NAMED;
    for (; obstacles->count < count && obstacles->count < TQ_JOBS_NAMED; obstacles->count++)
        obstacles->named[obstacles->count] = all[obstacles->count].obstacle;
    free(all);
    return true;
}

/* Where it is the same throughout, the text that names the other job serves better. */
static void use_full_text(const struct tq_inquest *inquest, struct range range, struct tq_leg *leg)
{
    const char *text = inquest->probes.items[range.first].full_text;
    for (size_t at = range.first; at < range.end; at++)
        if (inquest->probes.items[at].full_text != text)
            return;
    for (size_t i = 0; i < leg->restraints.count; i++) {
        leg->restraints.items[i].is_specific = leg->restraints.items[i].text != text;
        leg->restraints.items[i].text = text;
    }
}

static bool fill_leg(const struct tq_inquest *inquest, struct range range, struct tq_leg *leg)
{
    const struct tq_probe *first = &inquest->probes.items[range.first];
    leg->from_ms = leg->to_ms = first->time_ms;
    leg->begins_exactly = range.first == 0 || first[-1].time_ms == first->time_ms - 1;
    const char *task = NULL;
    bool has_one_task = true;
    for (const struct tq_probe *probe = first; probe < first + range.end - range.first; probe++) {
        has_one_task &= !task || !probe->restraint.task || task == probe->restraint.task;
        task = task ? task : probe->restraint.task;
        leg->first_place = leg->first_place ? leg->first_place : probe->place;
        leg->last_place = probe->place ? probe->place : leg->last_place;
    }
    for (size_t at = range.first; at < range.end; at++) {
        struct tq_restraint restraint = inquest->probes.items[at].restraint;
        restraint.length_ms = tq_probe_length_ms(inquest, at);
        if (!has_one_task || !restraint.task)
            restraint.task = tq_timeline_keep(inquest->timeline, "");
        if (!restraint.task || !TQ_RESERVE(leg->restraints, leg->restraints.count + 1))
            return false;
        add_restraint(leg->restraints.items, &leg->restraints.count, restraint);
        leg->to_ms += restraint.length_ms;
    }
    use_full_text(inquest, range, leg);
    for (enum tq_obstacle_role role = 0; role < TQ_OBSTACLE_ROLE_COUNT; role++)
        if (!name_obstacles(inquest, range, role, &leg->obstacles[role]))
            return false;
    return true;
}

/* Samples may have missed some of the wait, whose length is known. */
static void scale_restraints(struct tq_timeline *timeline, int64_t sampled_ms)
{
    int64_t rest_ms = timeline->waited_ms;
    for (size_t i = timeline->restraints.count; i-- > 0;) {
        int64_t *length_ms = &timeline->restraints.items[i].length_ms;
        *length_ms =
            i ? (int64_t)((tq_wide)*length_ms * timeline->waited_ms / sampled_ms) : rest_ms;
        rest_ms -= *length_ms;
    }
}

static bool sum_up_wait(const struct tq_inquest *inquest)
{
    struct tq_timeline *timeline = inquest->timeline;
    const char *no_task = tq_timeline_keep(timeline, "");
    int64_t sampled_ms = 0;
    for (size_t at = 0; at < inquest->probes.count; at++) {
        struct tq_restraint restraint = inquest->probes.items[at].restraint;
        restraint.length_ms = tq_probe_length_ms(inquest, at);
        restraint.task = no_task;
        if (restraint.is_running) {
            timeline->waited_beside_ms += restraint.text ? restraint.length_ms : 0;
            continue;
        }
        if (!no_task || !TQ_RESERVE(timeline->restraints, timeline->restraints.count + 1))
            return false;
        add_restraint(timeline->restraints.items, &timeline->restraints.count, restraint);
        sampled_ms += restraint.length_ms;
    }
    if (sampled_ms > 0)
        scale_restraints(timeline, sampled_ms);
    return true;
}

bool tq_inquest_sum_up(struct tq_inquest *inquest)
{
    struct tq_timeline *timeline = inquest->timeline;
    for (size_t i = 0; i < timeline->leg_count; i++) {
        struct range range = { inquest->leg_starts[i], i + 1 < timeline->leg_count
                                                           ? inquest->leg_starts[i + 1]
                                                           : inquest->probes.count };
        if (!fill_leg(inquest, range, &timeline->legs[i]))
            return false;
    }
    return sum_up_wait(inquest);
}
