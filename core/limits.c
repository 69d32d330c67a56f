#include "core/limits.h"

#include "core/flow.h"

struct tq_measures tq_measures_of(const struct tq_shape *shape, int64_t limit_ms)
{
    const int64_t *asked = shape->asked.of;
    return (struct tq_measures){ .of = { [TQ_MEASURE_JOBS] = 1,
                                         [TQ_MEASURE_NODES] = shape->fewest_nodes,
                                         [TQ_MEASURE_MILLICORES] = asked[TQ_MILLICORES],
                                         [TQ_MEASURE_MEMORY_MIB] = asked[TQ_MEMORY_MIB],
                                         [TQ_MEASURE_MILLIGPUS] = asked[TQ_MILLIGPUS] },
                                 .core_time = (tq_wide)asked[TQ_MILLICORES] * limit_ms };
}

struct tq_measures tq_job_measures(const struct tq_job *job)
{
    struct tq_measures measures = tq_measures_of(job->shape, job->hard_limit_ms);
    measures.of[TQ_MEASURE_JOBS] += job->further_instances;
    measures.of[TQ_MEASURE_NODES] =
        tq_max(measures.of[TQ_MEASURE_NODES], measures.of[TQ_MEASURE_JOBS]);
    return measures;
}

enum tq_measure tq_first_excess(const struct tq_measures *amounts, const struct tq_measures *bounds)
{
    for (enum tq_measure measure = 0; measure < TQ_MEASURE_CORE_MS; measure++)
        if (amounts->of[measure] > bounds->of[measure])
            return measure;
    return amounts->core_time > bounds->core_time ? TQ_MEASURE_CORE_MS : TQ_MEASURE_COUNT;
}

static inline void subtract(struct tq_measures *amounts, const struct tq_measures *taken)
{
    for (int m = 0; m < TQ_MEASURE_CORE_MS; m++)
        amounts->of[m] -= taken->of[m];
    amounts->core_time -= taken->core_time;
}

static inline struct tq_measures headroom_of(const struct tq_counter *counter, enum tq_gate gate,
                                             int64_t now_ms)
{
    struct tq_measures headroom = gate == TQ_GATE_OPEN ? counter->soft : counter->hard;
    subtract(&headroom, &counter->used);
    headroom.core_time += (tq_wide)counter->timed_millicores * now_ms;
    return headroom;
}

struct tq_measures tq_counter_headroom(const struct tq_counter *counter, enum tq_gate gate,
                                       int64_t now_ms)
{
    return headroom_of(counter, gate, now_ms);
}

static struct tq_counter *licence_of(const struct tq_party *party, size_t index)
{
    return party->counters[party->counter_count - party->licence_count + index];
}

/* For how many of the party's jobs there are enough of it free. */
static int64_t licensed_jobs(const struct tq_party *party, size_t index)
{
    const struct tq_counter *licence = licence_of(party, index);
    return (licence->hard.of[TQ_MEASURE_JOBS] - licence->used.of[TQ_MEASURE_JOBS]) /
           party->weights[index];
}

const struct tq_counter *tq_lacking_licence(const struct tq_job *job)
{
    for (size_t i = 0; i < job->owner->party->licence_count; i++)
        if (licensed_jobs(job->owner->party, i) <= job->further_instances)
            return licence_of(job->owner->party, i);
    return NULL;
}

bool tq_is_alone_over_limit(const struct tq_job *job)
{
    const struct tq_party *party = job->owner->party;
    struct tq_measures own = tq_job_measures(job);
    for (size_t i = 0; party && i < party->counter_count; i++)
        if (tq_first_excess(&own, &party->counters[i]->hard) != TQ_MEASURE_COUNT)
            return true;
    for (size_t i = 0; party && i < party->licence_count; i++)
        if (own.of[TQ_MEASURE_JOBS] * party->weights[i] >
            licence_of(party, i)->hard.of[TQ_MEASURE_JOBS])
            return true;
    return false;
}

struct tq_measures tq_party_headroom(const struct tq_party *party, enum tq_gate gate,
                                     int64_t now_ms)
{
    struct tq_measures least = headroom_of(party->counters[0], gate, now_ms);
    for (size_t i = 1; i < party->counter_count; i++) {
        struct tq_measures headroom = headroom_of(party->counters[i], gate, now_ms);
        for (int m = 0; m < TQ_MEASURE_CORE_MS; m++)
            least.of[m] = tq_min(least.of[m], headroom.of[m]);
        if (headroom.core_time < least.core_time)
            least.core_time = headroom.core_time;
    }
    for (size_t i = 0; i < party->licence_count; i++)
        least.of[TQ_MEASURE_JOBS] = tq_min(least.of[TQ_MEASURE_JOBS], licensed_jobs(party, i));
    return least;
}

bool tq_job_is_within(const struct tq_job *job, const struct tq_measures *headroom)
{
    struct tq_measures own = tq_job_measures(job);
    return tq_first_excess(&own, headroom) == TQ_MEASURE_COUNT;
}

enum tq_gate tq_limits_gate(const struct tq_job *job, int64_t now_ms)
{
    enum tq_gate gate = TQ_GATE_OPEN;
    for (; gate < TQ_GATE_SHUT; gate++) {
        struct tq_measures headroom = tq_party_headroom(job->owner->party, gate, now_ms);
        if (tq_job_is_within(job, &headroom))
            break;
    }
    return gate;
}

bool tq_limits_are_tight(const struct tq_job *job, int64_t now_ms)
{
    const struct tq_party *party = job->owner->party;
    for (size_t i = 0; i < party->counter_count; i++) {
        const struct tq_counter *counter = party->counters[i];
        struct tq_measures headroom = headroom_of(counter, TQ_GATE_OPEN, now_ms);
        subtract(&headroom, &counter->largest);
        if (!tq_job_is_within(job, &headroom))
            return true;
    }
    return party->licence_count > 0;
}

void tq_party_count_unfinished(const struct tq_party *party, int64_t count)
{
    for (size_t i = 0; party && i < party->counter_count; i++)
        party->counters[i]->unfinished += count;
}

void tq_limits_count_unfinished(const struct tq_job *job, int64_t count)
{
    const struct tq_party *party = job->owner->party;
    struct tq_measures own = tq_job_measures(job);
    tq_party_count_unfinished(party, count);
    for (size_t i = 0; i < party->counter_count; i++) {
        struct tq_counter *counter = party->counters[i];
        for (int m = 0; m < TQ_MEASURE_CORE_MS; m++)
            counter->largest.of[m] = tq_max(counter->largest.of[m], own.of[m]);
        if (own.core_time > counter->largest.core_time)
            counter->largest.core_time = own.core_time;
    }
}

/* Core times too large for a key keep their order no longer, which can only delay a pass. */
static int64_t as_key(tq_wide core_time)
{
    return core_time < 0 ? -1 : core_time < TQ_NEVER_MS ? (int64_t)core_time : TQ_NEVER_MS;
}

void tq_limits_count_queued(struct tq_limits *limits, struct tq_job *job, int64_t count)
{
    struct tq_party *party = job->owner->party;
    /* A task that waits in several locations counts once. */
    bool is_copy = job->task && job->task->head != job;
    for (size_t i = 0; !is_copy && i < party->counter_count; i++)
        party->counters[i]->queued += count;
    if (!party->limits_core_time)
        return;
    if (!party->by_core_time.root)
        tq_tree_insert(&limits->timed, &party->among_timed, (struct tq_key){ 0, party->number });
    struct tq_key key = { as_key(tq_job_measures(job).core_time), job->number };
    if (count > 0)
        tq_tree_insert(&party->by_core_time, &job->ruled->by_core_time, key);
    else
        tq_tree_remove(&party->by_core_time, &job->ruled->by_core_time);
    if (!party->by_core_time.root)
        tq_tree_remove(&limits->timed, &party->among_timed);
}

static void count_core_time(struct tq_job *job, int64_t count)
{
    const struct tq_party *party = job->owner->party;
    int64_t millicores = count * job->shape->asked.of[TQ_MILLICORES];
    for (size_t i = 0; i < party->counter_count; i++) {
        struct tq_counter *counter = party->counters[i];
        counter->timed_millicores += millicores;
        counter->used.core_time += (tq_wide)millicores * (job->start_ms + job->hard_limit_ms);
    }
    job->has_core_time = count > 0;
}

void tq_limits_count_suspended(const struct tq_job *job, int64_t count)
{
    const struct tq_party *party = job->owner->party;
    for (size_t i = 0; party && party->limits_core_time && i < party->counter_count; i++)
        party->counters[i]->used.core_time += count * tq_job_measures(job).core_time;
}

void tq_limits_stop_clock(struct tq_job *job)
{
    if (job->has_core_time)
        count_core_time(job, -1);
}

void tq_limits_count_running(struct tq_job *job, int64_t count)
{
    const struct tq_party *party = job->owner->party;
    struct tq_measures own = tq_job_measures(job);
    for (size_t i = 0; i < party->counter_count; i++)
        for (int m = 0; m < TQ_MEASURE_CORE_MS; m++)
            party->counters[i]->used.of[m] += count * own.of[m];
    for (size_t i = 0; i < party->licence_count; i++)
        licence_of(party, i)->used.of[TQ_MEASURE_JOBS] +=
            count * own.of[TQ_MEASURE_JOBS] * (party->weights[i] - 1);
    if (count > 0 && party->limits_core_time)
        count_core_time(job, count);
    else
        tq_limits_stop_clock(job);
}

/* The job that is least over its limits on core time is the first to come within them. */
static int64_t opening_ms(const struct tq_party *party, enum tq_gate gate, int64_t now_ms)
{
    tq_wide room = tq_party_headroom(party, gate, now_ms).core_time;
    const struct tq_link *next =
        tq_tree_first_after(&party->by_core_time, (struct tq_key){ as_key(room), INT64_MAX });
    if (!next)
        return TQ_NEVER_MS;
    tq_wide wanted = tq_job_measures(TQ_RULED_JOB(next, by_core_time)).core_time;
    tq_wide wait_ms = 0;
    for (size_t i = 0; i < party->counter_count; i++) {
        const struct tq_counter *counter = party->counters[i];
        const struct tq_measures *bounds = gate == TQ_GATE_OPEN ? &counter->soft : &counter->hard;
        tq_wide excess = wanted - tq_counter_headroom(counter, gate, now_ms).core_time;
        if (wanted > bounds->core_time || (excess > 0 && counter->timed_millicores == 0))
            return TQ_NEVER_MS;
        if (excess > 0 && (excess - 1) / counter->timed_millicores + 1 > wait_ms)
            wait_ms = (excess - 1) / counter->timed_millicores + 1;
    }
    return wait_ms > TQ_UNLIMITED_MS ? TQ_NEVER_MS : now_ms + (int64_t)wait_ms;
}

int64_t tq_limits_next_opening_ms(const struct tq_limits *limits, int64_t now_ms)
{
    int64_t first_ms = TQ_NEVER_MS;
    for (struct tq_link *link = limits->timed.first; link; link = tq_link_step(link, TQ_RIGHT)) {
        const struct tq_party *party = TQ_OWNER(link, struct tq_party, among_timed);
        first_ms = tq_min(first_ms, opening_ms(party, TQ_GATE_OPEN, now_ms));
        if (limits->has_soft)
            first_ms = tq_min(first_ms, opening_ms(party, TQ_GATE_SOFT, now_ms));
    }
    return first_ms;
}
