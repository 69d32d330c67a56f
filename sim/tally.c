#include "sim/tally.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct holdings {
    tq_wide of[TQ_MEASURE_CORE_MS];
    tq_wide millicores_times_end_ms; /* with the cores, gives the core time left at any moment */
};

struct tq_tally {
    const struct tq_limit *limit;
    int64_t waiting, submitted;
    struct holdings least, most;
};

void tq_tallies_free(struct tq_tallies *tallies)
{
    tq_names_free(&tallies->keys);
    free(tallies->all.items);
}

static bool applies(const struct tq_limit *limit, const struct tq_identity *who)
{
    for (enum tq_credential c = 0; c < TQ_CREDENTIAL_COUNT; c++)
        if (limit->only.of[c].count > 0 && !tq_audience_entry(&limit->only, c, who))
            return false;
    return !tq_audience_has(&limit->except, who);
}

static const char *counted_as(const struct tq_limit *limit, const struct tq_identity *who,
                              enum tq_credential credential)
{
    if (!(limit->per >> credential & 1))
        return "";
    const char *listed = tq_audience_entry(&limit->only, credential, who);
    return listed ? listed : who->names.of[credential];
}

/* TQ_NO_NAME without memory. */
static size_t find_tally(struct tq_tallies *tallies, const struct tq_rules *rules, size_t index,
                         const struct tq_identity *who)
{
    const struct tq_limit *limit = &rules->limits[index];
    const char *user = counted_as(limit, who, TQ_USER);
    const char *account = counted_as(limit, who, TQ_ACCOUNT);
    const char *queue = counted_as(limit, who, TQ_QUEUE);
    char *key = NULL;
    if (!TQ_RESERVE(tallies->all, tallies->all.count + 1) ||
        asprintf(&key, "%zu %zu %zu %zu %s%s%s%s", index, strlen(user), strlen(account),
                 strlen(queue), user, account, queue, counted_as(limit, who, TQ_QOS)) < 0)
        return TQ_NO_NAME;
    size_t number = tq_names_add(&tallies->keys, key);
    free(key);
    if (number == tallies->all.count)
        tallies->all.items[tallies->all.count++] = (struct tq_tally){ .limit = limit };
    return number;
}

bool tq_tallies_find(struct tq_tallies *tallies, const struct tq_rules *rules,
                     struct tq_ticket *ticket)
{
    ticket->tallies.count = 0;
    for (size_t i = 0; i < rules->limit_count; i++) {
        if (!applies(&rules->limits[i], &ticket->who))
            continue;
        size_t number = find_tally(tallies, rules, i, &ticket->who);
        if (number == TQ_NO_NAME || !TQ_PUSH(ticket->tallies, number))
            return false;
    }
    return true;
}

void tq_tallies_count_waiting(struct tq_tallies *tallies, const struct tq_ticket *ticket, int jobs)
{
    for (size_t i = 0; i < ticket->tallies.count; i++)
        tallies->all.items[ticket->tallies.items[i]].waiting += jobs;
}

void tq_tallies_count_submitted(struct tq_tallies *tallies, const struct tq_ticket *ticket,
                                int jobs)
{
    for (size_t i = 0; i < ticket->tallies.count; i++)
        tallies->all.items[ticket->tallies.items[i]].submitted += jobs;
}

static void hold(struct holdings *holdings, const int64_t *amounts, int64_t end_ms, int jobs)
{
    for (int m = 0; m < TQ_MEASURE_CORE_MS; m++)
        holdings->of[m] += (tq_wide)amounts[m] * jobs;
    holdings->millicores_times_end_ms += (tq_wide)amounts[TQ_MEASURE_MILLICORES] * end_ms * jobs;
}

static void add_running(struct tq_tally *tally, const struct tq_ticket *ticket, int64_t start_ms,
                        int jobs)
{
    hold(&tally->least, ticket->least, start_ms + ticket->limit_ms, jobs);
    hold(&tally->most, ticket->most, start_ms + ticket->limit_ms, jobs);
}

void tq_tallies_count_running(struct tq_tallies *tallies, const struct tq_ticket *ticket,
                              int64_t start_ms, int jobs)
{
    for (size_t i = 0; i < ticket->tallies.count; i++)
        add_running(&tallies->all.items[ticket->tallies.items[i]], ticket, start_ms, jobs);
}

static bool is_within(const struct holdings *holdings, const int64_t *bounds, int64_t now_ms)
{
    for (int m = 0; m < TQ_MEASURE_CORE_MS; m++)
        if (bounds[m] != TQ_NO_BOUND && holdings->of[m] > bounds[m])
            return false;
    tq_wide left = holdings->millicores_times_end_ms - holdings->of[TQ_MEASURE_MILLICORES] * now_ms;
    return bounds[TQ_MEASURE_CORE_MS] == TQ_NO_BOUND ||
           left <= (tq_wide)bounds[TQ_MEASURE_CORE_MS] * TQ_MILLI;
}

static enum tq_answer test_tally(const struct tq_tallies *tallies, struct tq_tally tally,
                                 const struct tq_ticket *ticket, enum tq_tally_test test,
                                 int64_t now_ms)
{
    const struct tq_limit *limit = tally.limit;
    if (test == TQ_WITHIN_WAITING)
        return tally.waiting < limit->most_waiting ? TQ_YES : TQ_NO;
    if (test == TQ_WITHIN_SUBMITTED)
        return tally.submitted < limit->most_submitted ? TQ_YES : TQ_NO;
    if (test == TQ_WITHIN_ANY_WAITING)
        return limit->most_waiting == TQ_NO_BOUND ? TQ_YES : TQ_NO;
    if (test == TQ_WITHIN_HARD_ALONE)
        tally = (struct tq_tally){ 0 };
    int64_t bounds[TQ_MEASURE_COUNT];
    memcpy(bounds, test == TQ_WITHIN_SOFT ? limit->soft : limit->hard, sizeof bounds);
    if (test == TQ_WITHIN_HARD_BUT_TIME)
        bounds[TQ_MEASURE_CORE_MS] = TQ_NO_BOUND;
    /* A job past its limit counts for less than nothing, so the sum may be too low. */
    bool may_be_more = tallies->jobs_overrun && bounds[TQ_MEASURE_CORE_MS] != TQ_NO_BOUND &&
                       tally.least.of[TQ_MEASURE_JOBS] > 0;
    add_running(&tally, ticket, now_ms, 1);
    return tq_answer_of(!may_be_more && is_within(&tally.most, bounds, now_ms),
                        is_within(&tally.least, bounds, now_ms));
}

enum tq_answer tq_tallies_test(const struct tq_tallies *tallies, const struct tq_ticket *ticket,
                               enum tq_tally_test test, int64_t now_ms)
{
    enum tq_answer answer = TQ_YES;
    for (size_t i = 0; i < ticket->tallies.count; i++) {
        struct tq_tally tally = tallies->all.items[ticket->tallies.items[i]];
        answer = tq_both(answer, test_tally(tallies, tally, ticket, test, now_ms));
    }
    return answer;
}
