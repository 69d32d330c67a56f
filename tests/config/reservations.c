#include "tests/config/support.h"
#include "tests/support/random.h"

#define NODES "nodes: {a: {count: 6, cores: 1}, b: {count: 6, cores: 1}}\n"
#define MARCH_2_MS INT64_C(1772409600000) /* 2026, a Monday */

static void assert_times(const char *keys, unsigned weekdays, int64_t start_ms, int64_t duration_ms)
{
    char yaml[256];
    snprintf(yaml, sizeof yaml, "reservations: [{name: r, %s}]", keys);
    struct tq_config *config = load(yaml);
    const struct tq_reservation *got = config->rules.reservations;
    bool is_right = got->weekdays == weekdays && got->start_ms == start_ms &&
                    got->duration_ms == duration_ms && got->is_dated == (start_ms > MARCH_2_MS / 2);
    if (!is_right)
        fprintf(stderr, "\nmisread %s\n", keys);
    CU_ASSERT(is_right);
    tq_config_destroy(config);
}

static void assert_keys_refused(const char *keys, const char *cause)
{
    char yaml[256];
    snprintf(yaml, sizeof yaml, NODES "reservations:\n  - {name: r, %s}", keys);
    assert_refused(yaml, 3, cause);
}

TEST(one_that_happens_once_starts_at_seconds_or_at_a_date)
{
    const int64_t eight_ms = MARCH_2_MS + 8 * TQ_HOUR_MS;
    assert_times("start: 1000, duration: 500", 0, 1000000, 500000);
    assert_times("start: 2d, end: 3d", 0, 2 * TQ_DAY_MS, TQ_DAY_MS);
    assert_times("start: 2026-03-02T08:00, duration: 8h", 0, eight_ms, 8 * TQ_HOUR_MS);
    assert_times("start: 2 March 2026 8am, end: 2026-03-02 24:00", 0, eight_ms, 16 * TQ_HOUR_MS);
    assert_times("start: 02.03.2026 09:00, end: 2026-03-03, utc_offset: +01:00", 0, eight_ms,
                 15 * TQ_HOUR_MS);
    assert_times("start: 2026-03-02T08:00Z, duration: 1h, utc_offset: -5", 0, eight_ms, TQ_HOUR_MS);
}

TEST(a_standing_one_has_days_and_times_of_day)
{
    const int64_t hour = TQ_HOUR_MS;
    assert_times("days: [tue, Thursday], start: '13:00', end: 17:00:00", 0x0a, 13 * hour, 4 * hour);
    assert_times("days: weekdays, start: 10 pm, end: 6:00", 0x1f, 22 * hour, 8 * hour);
    assert_times("days: weekends, end: 24:00", 0x60, 0, 24 * hour);
    assert_times("days: daily, start: 8:00, end: 8:00", 0x7f, 8 * hour, 24 * hour);
    assert_times("days: fri-mon, duration: 1w, utc_offset: UTC+2", 0x71, -2 * hour, 168 * hour);
    assert_times("days: 'Mon - Wed, sat', start: 23:00, end: 1:00, utc_offset: -0530", 0x27,
                 57 * hour / 2, 2 * hour);
}

TEST(mistakes_in_times)
{
    assert_keys_refused("duration: 1h", "the reservation \"r\" gives no start");
    assert_keys_refused("start: 0", "gives no duration or end");
    assert_keys_refused("start: 0, end: 5, duration: 5", "duration and end are both given");
    assert_keys_refused("start: 9, end: 5", "end 5 is not after start 9");
    assert_keys_refused("start: 9, end: 2026-01-01", "both be dates, or both be seconds");
    assert_keys_refused("start: '13:00', duration: 1h", "is only a time of day");
    assert_keys_refused("start: 01/02/2026, duration: 1h", "the day or the month first");
    assert_keys_refused("start: 2026-02-30, duration: 1h", "neither seconds nor a date");
    assert_keys_refused("start: -1, duration: 1h", "is before 0");
    assert_keys_refused("start: 1e30, duration: 1h", "beyond the year 9999");
    assert_keys_refused("start: 0, duration: 0", "must be at least");
    assert_keys_refused("start: 0, duration: 1h, utc_offset: 1",
                        "utc_offset is for dates and days");
    assert_keys_refused("days: mon, duration: 1h, utc_offset: CET", "not an offset");
    assert_keys_refused("days: mon, start: 13, duration: 1h", "not a time of day");
    assert_keys_refused("days: mon, start: 24:01, duration: 1h", "not a time of day");
    assert_keys_refused("days: mon, duration: 8d", "must be at most 7d");
    assert_keys_refused("days: [t], duration: 1h", "unknown days \"t\"");
    assert_keys_refused("days: mon-, duration: 1h", "unknown days");
    assert_keys_refused("days: [], duration: 1h", "days lacks a value");
}

TEST(mistakes_in_names_and_nodes)
{
    assert_refused("reservations: [{start: 0, end: 1}]", 1, "a reservation gives no name");
    assert_refused("reservations: {r: {start: 0, end: 1}}", 1, "must be a list");
    assert_refused("reservations:\n- {name: r, start: 0, end: 1}\n- {name: r}", 3,
                   "two reservations are named \"r\"");
    assert_keys_refused("start: 0, end: 1, features: a&b", "the reservation \"r\" has no nodes");
    assert_keys_refused("start: 0, end: 1, features: a, count: 7", "has only 6 to choose from");
    char *many = repeat("reservations: [", "{},", 10001, "]");
    assert_refused(many, 1, "more than 10,000 reservations");
    free(many);
}

TEST(a_pool_can_only_be_reserved_whole)
{
    struct tq_error err;
    struct tq_config *config = load("reservations: [{name: r, start: 0, end: 1, user: u1}]");
    REQUIRE(tq_config_use_pool(config, 8, &err) == 0);
    CU_ASSERT_STRING_EQUAL(config->policy.rules->reservations->allowed.of[TQ_USER].names[0], "u1");
    assert_ranges(&config->rules.reservations->nodes, "");
    tq_config_destroy(config);
    assert_refused("reservations: [{name: r, start: 0, end: 1, count: 1}]", 1,
                   "count picks among the site's nodes, but it has none");
    assert_refused("reservations: [{name: r, start: 0, end: 1, nodes: n1}]", 1,
                   "nodes picks among");
}

TEST(a_count_takes_the_last_nodes_that_are_free_then)
{
    struct tq_config *config =
        load(NODES "reservations:\n"
                   "- {name: closed, start: 2026-03-02, duration: 1w}\n"
                   "- {name: named, days: mon, duration: 2h, nodes: [b5, b2]}\n"
                   "- {name: around, days: mon, start: 1:00, duration: 2h, count: 5}\n"
                   "- {name: after, days: mon, start: 3:00, duration: 2h, count: 2, features: b}\n"
                   "- {name: any time, start: 0, duration: 1, count: 1, features: a}\n");
    assert_ranges(&config->rules.reservations[2].nodes, "5-7 8-10 11-12 ");
    assert_ranges(&config->rules.reservations[3].nodes, "10-12 ");
    /* Seconds could fall on any day. */
    assert_ranges(&config->rules.reservations[4].nodes, "4-5 ");
    assert_refused(NODES "reservations:\n- {name: x, start: 0, end: 9, count: 8}\n- {name: y, "
                         "start: 8, end: 20, count: 5}",
                   4, "earlier reservations hold 8 of the 12 nodes of \"y\"");
    tq_config_destroy(config);
}

TEST(a_clash_that_is_only_possible_makes_nodes_a_last_resort_under_any_epoch)
{
    static const char *const epochs[] = { "null", "0", "2026-03-02", "2026-03-06T13:00" };
    for (size_t i = 0; i < TQ_COUNT_OF(epochs); i++) {
        char yaml[1024];
        snprintf(yaml, sizeof yaml,
                 NODES "sim: {epoch: %s}\nreservations:\n"
                       "- {name: possible, start: 0, duration: 1h, count: 10}\n"
                       "- {name: certain, days: fri, duration: 20h, nodes: b6}\n"
                       "- {name: r, days: fri, start: 13:00, duration: 1h, count: 4}\n",
                 epochs[i]);
        struct tq_config *config = load(yaml);
        assert_ranges(&config->rules.reservations[2].nodes, "0-2 9-11 ");
        tq_config_destroy(config);
    }
}

#define HOURS (5 * 7 * 24)
#define NODE_COUNT 12

/* From a Monday's midnight, at which the test's epoch lies. */
static bool is_on(const struct tq_reservation *reservation, int hour)
{
    int64_t since_ms = hour * TQ_HOUR_MS - reservation->start_ms;
    if (!reservation->weekdays) {
        since_ms += reservation->is_dated ? MARCH_2_MS : 0;
        return since_ms >= 0 && since_ms < reservation->duration_ms;
    }
    for (int day = -14; day < HOURS / 24 + 2; day++)
        if (reservation->weekdays >> (day + 14) % 7 & 1 && since_ms >= day * TQ_DAY_MS &&
            since_ms < day * TQ_DAY_MS + reservation->duration_ms)
            return true;
    return false;
}

static unsigned nodes_of(const struct tq_reservation *reservation)
{
    unsigned nodes = 0;
    for (size_t i = 0; i < reservation->nodes.range_count; i++)
        nodes |=
            (1U << reservation->nodes.ranges[i].end) - (1U << reservation->nodes.ranges[i].first);
    return nodes;
}

static bool is_in_seconds(const struct tq_reservation *reservation)
{
    return !reservation->weekdays && !reservation->is_dated;
}

static unsigned perhaps_held_before(const struct tq_reservation *all, size_t index)
{
    unsigned held = 0;
    for (size_t other = 0; other < index; other++)
        if (is_in_seconds(&all[other]) != is_in_seconds(&all[index]))
            held |= nodes_of(&all[other]);
    return held;
}

static unsigned with_last_nodes(unsigned chosen, int count, unsigned unfit)
{
    for (int node = NODE_COUNT - 1; node >= 0 && __builtin_popcount(chosen) < count; node--)
        chosen |= 1U << node & ~unfit;
    return chosen;
}

static unsigned held_before(const struct tq_reservation *all, size_t index)
{
    unsigned held = 0;
    for (int hour = 0; hour < HOURS; hour++)
        for (size_t other = 0; other < index && is_on(&all[index], hour); other++)
            if (is_on(&all[other], hour) &&
                is_in_seconds(&all[other]) == is_in_seconds(&all[index]))
                held |= nodes_of(&all[other]);
    return held;
}

static void put_random_times(FILE *out, struct dice *dice)
{
    static const char *const days[] = { "mon", "sun", "[tue, sat]", "wed-fri", "daily" };
    int hour = (int)roll(dice, 0, 23);
    fprintf(out, "duration: %dh, ", (int)roll(dice, 1, one_in(dice, 4) ? 168 : 12));
    if (one_in(dice, 2))
        fprintf(out, "days: %s, start: '%d:00', utc_offset: %d", days[roll(dice, 0, 4)], hour,
                (int)roll(dice, -12, 12));
    else if (one_in(dice, 2))
        fprintf(out, "start: 2026-03-%02dT%02d:00", (int)roll(dice, 2, 16), hour);
    else
        fprintf(out, "start: %dh", (int)roll(dice, 0, 14) * 24 + hour);
}

TEST(counts_agree_with_a_search_of_every_hour_and_node)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct dice dice = { seed };
        int counts[5];
        char yaml[2048];
        FILE *out = fmemopen(yaml, sizeof yaml, "w");
        REQUIRE(out);
        fputs(NODES "sim: {epoch: 2026-03-02}\nreservations:\n", out);
        for (size_t i = 0; i < TQ_COUNT_OF(counts); i++) {
            counts[i] = (int)roll(&dice, 0, 2);
            fprintf(out, "- {name: r%zu, ", i);
            put_random_times(out, &dice);
            if (counts[i])
                fprintf(out, ", count: %d, nodes: 'a[1-5],b[1-6]'}\n", counts[i]);
            else
                fprintf(out, ", nodes: b%d}\n", (int)roll(&dice, 1, 6));
        }
        REQUIRE(fclose(out) == 0);
        struct tq_config *config = load(yaml);
        for (size_t i = 0; i < TQ_COUNT_OF(counts); i++) {
            unsigned unfit = held_before(config->rules.reservations, i) | 1U << 5;
            unsigned doubtful = perhaps_held_before(config->rules.reservations, i);
            unsigned wanted = with_last_nodes(0, counts[i], unfit | doubtful);
            wanted = with_last_nodes(wanted, counts[i], unfit);
            CU_ASSERT(!counts[i] || nodes_of(&config->rules.reservations[i]) == wanted);
        }
        tq_config_destroy(config);
    }
}

TEST(the_epoch_is_a_date_or_unix_seconds)
{
    static const char *const sites[] = { "sim: {epoch: 2026-03-02}", "sim: {epoch: 1772409600}" };
    for (size_t i = 0; i < TQ_COUNT_OF(sites); i++) {
        struct tq_config *config = load(sites[i]);
        CU_ASSERT(config->epoch_ms == MARCH_2_MS && config->rules.epoch_ms == MARCH_2_MS);
        CU_ASSERT_PTR_NULL(config->policy.rules);
        tq_config_destroy(config);
    }
    struct tq_config *config = load("sim: {unknown_queues: default}");
    CU_ASSERT(config->epoch_ms == TQ_NO_TIME && config->unknown_queues == TQ_UNKNOWN_DEFAULT);
    tq_config_destroy(config);
}
