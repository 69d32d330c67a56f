/* Finds the counters that apply to an owner. */
#include <stdlib.h>

#include "core/limits.h"

#define UNBOUNDED ((tq_wide)1 << 120)

/* A licence is a limit on running jobs, towards which a job may count several times. */
static struct tq_limit as_limit(const struct tq_licence *licence)
{
    struct tq_limit limit = { .name = licence->name,
                              .most_waiting = TQ_NO_BOUND,
                              .most_submitted = TQ_NO_BOUND };
    for (int m = 0; m < TQ_MEASURE_COUNT; m++)
        limit.soft[m] = limit.hard[m] = m == TQ_MEASURE_JOBS ? licence->count : TQ_NO_BOUND;
    return limit;
}

static bool add_counter(struct tq_limits *limits, const struct tq_limit *limit);

bool tq_limits_init(struct tq_limits *limits, const struct tq_rules *rules)
{
    *limits = (struct tq_limits){ .rules = rules,
                                  .are_any = rules->limit_count + rules->licence_count > 0,
                                  .licences =
                                      calloc(rules->licence_count + 1, sizeof *limits->licences) };
    for (size_t i = 0; i < rules->limit_count; i++)
        for (int m = 0; m < TQ_MEASURE_COUNT; m++)
            limits->has_soft |= rules->limits[i].soft[m] < rules->limits[i].hard[m];
    /* The first counters are the licences'. */
    for (size_t i = 0; limits->licences && i < rules->licence_count; i++) {
        limits->licences[i] = as_limit(&rules->licences[i]);
        if (tq_tuples_add(&limits->counter_keys, &i, 1) == TQ_NO_NAME ||
            !add_counter(limits, &limits->licences[i]))
            return false;
    }
    return limits->licences != NULL;
}

void tq_limits_free(struct tq_limits *limits)
{
    for (size_t i = 0; i < limits->counters.count; i++)
        free(limits->counters.items[i]);
    for (size_t i = 0; i < limits->parties.count; i++)
        free(limits->parties.items[i]);
    for (size_t i = 0; i < limits->buckets.count; i++)
        free(limits->buckets.items[i]);
    free(limits->licences);
    free(limits->counters.items);
    free(limits->parties.items);
    free(limits->buckets.items);
    free(limits->spare_buckets.items);
    tq_names_free(&limits->names);
    tq_tuples_free(&limits->counter_keys);
    tq_tuples_free(&limits->party_keys);
}

static bool applies(const struct tq_limit *limit, const struct tq_identity *who)
{
    return tq_audience_has_in_each(&limit->only, who) && !tq_audience_has(&limit->except, who);
}

static tq_wide as_core_time(int64_t core_ms)
{
    return core_ms == TQ_NO_BOUND ? UNBOUNDED : (tq_wide)core_ms * TQ_MILLI;
}

static bool add_counter(struct tq_limits *limits, const struct tq_limit *limit)
{
    struct tq_counter *counter = calloc(1, sizeof *counter);
    if (!counter || !TQ_PUSH(limits->counters, counter)) {
        free(counter);
        return false;
    }
    counter->limit = limit;
    for (int m = 0; m < TQ_MEASURE_CORE_MS; m++) {
        counter->soft.of[m] = tq_min(limit->soft[m], limit->hard[m]);
        counter->hard.of[m] = limit->hard[m];
    }
    counter->soft.core_time =
        as_core_time(tq_min(limit->soft[TQ_MEASURE_CORE_MS], limit->hard[TQ_MEASURE_CORE_MS]));
    counter->hard.core_time = as_core_time(limit->hard[TQ_MEASURE_CORE_MS]);
    return true;
}

/* The number of the limit's counter for this identity; TQ_NO_NAME without memory. */
static size_t counter_of(struct tq_limits *limits, size_t limit_index,
                         const struct tq_identity *who)
{
    const struct tq_limit *limit = &limits->rules->limits[limit_index];
    size_t key[1 + TQ_CREDENTIAL_COUNT] = { limit_index };
    for (enum tq_credential c = 0; c < TQ_CREDENTIAL_COUNT; c++) {
        if (!(limit->per >> c & 1))
            continue;
        const char *listed = tq_audience_entry(&limit->only, c, who);
        key[1 + c] = tq_names_add(&limits->names, listed ? listed : who->names.of[c]);
        if (key[1 + c] == TQ_NO_NAME)
            return TQ_NO_NAME;
    }
    size_t number = tq_tuples_add(&limits->counter_keys, key, TQ_COUNT_OF(key));
    return number == limits->counters.count && !add_counter(limits, limit) ? TQ_NO_NAME : number;
}

/* `key` has the numbers of `count` counters, and then the weights of the last of them. */
static bool add_party(struct tq_limits *limits, const size_t *key, size_t count,
                      size_t licence_count)
{
    struct tq_party *party = calloc(1, sizeof *party + count * sizeof(struct tq_counter *) +
                                           licence_count * sizeof *party->weights);
    if (!party || !TQ_PUSH(limits->parties, party)) {
        free(party);
        return false;
    }
    party->number = (int64_t)limits->parties.count;
    party->counter_count = count;
    party->licence_count = licence_count;
    party->weights = (int64_t *)(party->counters + count);
    for (size_t i = 0; i < licence_count; i++)
        party->weights[i] = (int64_t)key[count + i];
    for (size_t i = 0; i < count; i++) {
        const struct tq_counter *counter = party->counters[i] = limits->counters.items[key[i]];
        party->limits_waiting |= counter->limit->most_waiting != TQ_NO_BOUND;
        party->limits_core_time |= counter->soft.core_time != UNBOUNDED;
    }
    return true;
}

/* `key` has room for all that could go into it. */
static bool find_party(struct tq_limits *limits, const struct tq_identity *who,
                       struct tq_licence_list licences, size_t *key, struct tq_party **party)
{
    size_t count = 0;
    for (size_t i = 0; i < limits->rules->limit_count; i++)
        if (applies(&limits->rules->limits[i], who) &&
            (key[count++] = counter_of(limits, i, who)) == TQ_NO_NAME)
            return false;
    for (size_t i = 0; i < licences.count; i++, count++) {
        key[count] = licences.pairs[2 * i];
        key[count + licences.count] = licences.pairs[2 * i + 1];
    }
    if (count == 0)
        return true;
    key[count + licences.count] = licences.count;
    size_t number = tq_tuples_add(&limits->party_keys, key, count + licences.count + 1);
    if (number == TQ_NO_NAME ||
        (number == limits->parties.count && !add_party(limits, key, count, licences.count)))
        return false;
    *party = limits->parties.items[number];
    return true;
}

bool tq_licensed_party_of(struct tq_limits *limits, const struct tq_identity *who,
                          struct tq_licence_list licences, struct tq_party **party)
{
    *party = NULL;
    size_t *key = calloc(limits->rules->limit_count + 2 * licences.count + 1, sizeof *key);
    bool had_memory = key && find_party(limits, who, licences, key, party);
    free(key);
    return had_memory;
}

bool tq_party_of(struct tq_limits *limits, const struct tq_identity *who, struct tq_party **party)
{
    return tq_licensed_party_of(limits, who, (struct tq_licence_list){ 0 }, party);
}
