#include "core/base/array.h"
#include "core/base/units.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

#define REFUSED INT64_MIN

static int64_t parsed(bool (*parse)(const char *, size_t, int64_t *), const char *text)
{
    int64_t value;
    return parse(text, strlen(text), &value) ? value : REFUSED;
}

TEST(numbers_are_read_exactly)
{
    CU_ASSERT_EQUAL(parsed(tq_parse_integer, "-42"), -42);
    CU_ASSERT_EQUAL(parsed(tq_parse_integer, "42.00"), 42);
    CU_ASSERT_EQUAL(parsed(tq_parse_integer, "1.5E+3"), 1500);
    CU_ASSERT_EQUAL(parsed(tq_parse_integer, "42.5"), REFUSED);
    CU_ASSERT_EQUAL(parsed(tq_parse_integer, "99999999999999999999999"), INT64_MAX);
    CU_ASSERT_EQUAL(parsed(tq_parse_milli, ".25"), 250);
    CU_ASSERT_EQUAL(parsed(tq_parse_milli, "0.2999999999999999999999999"), 300);
    CU_ASSERT_EQUAL(parsed(tq_parse_milli, "1e-999"), 0);
    CU_ASSERT_EQUAL(parsed(tq_parse_milli, "-1e999"), -INT64_MAX);
    const char *const bad[] = { "", ".", "-", "1e", "1 2", "0x10", "nan", "1,5" };
    for (size_t i = 0; i < TQ_COUNT_OF(bad); i++)
        CU_ASSERT_EQUAL(parsed(tq_parse_milli, bad[i]), REFUSED);
}

TEST(durations_come_in_several_forms)
{
    const char *const ninety_minutes[] = { "5400",
                                           "5400s",
                                           "90m",
                                           "1.5h",
                                           "1h30m",
                                           "1 H 30 M",
                                           "01:30:00",
                                           "0-01:30:00",
                                           "90 Mins",
                                           "1 hour, 30 minutes",
                                           "0 days 01:30:00",
                                           "5400 sec" };
    for (size_t i = 0; i < TQ_COUNT_OF(ninety_minutes); i++)
        CU_ASSERT_EQUAL(parsed(tq_parse_duration, ninety_minutes[i]), 90 * TQ_MINUTE_MS);
    CU_ASSERT_EQUAL(parsed(tq_parse_duration, "1w2d"), 9 * TQ_DAY_MS);
    CU_ASSERT_EQUAL(parsed(tq_parse_duration, "100:00:00.5"), 100 * TQ_HOUR_MS + 500);
    CU_ASSERT_EQUAL(parsed(tq_parse_duration, "9e18d9e18h"), INT64_MAX);
    const char *const bad[] = { "1:30", "2x",  "30m1h",    "1h30",      "0:60:00",
                                "h",    "5ms", "2 months", "1h 0:30:00" };
    for (size_t i = 0; i < TQ_COUNT_OF(bad); i++)
        CU_ASSERT_EQUAL(parsed(tq_parse_duration, bad[i]), REFUSED);
}

TEST(sizes_count_in_powers_of_1024_and_round_up)
{
    CU_ASSERT_EQUAL(parsed(tq_parse_size, "512"), 512);
    CU_ASSERT_EQUAL(parsed(tq_parse_size, "64 gb"), 65536);
    CU_ASSERT_EQUAL(parsed(tq_parse_size, "1.5TiB"), 1572864);
    CU_ASSERT_EQUAL(parsed(tq_parse_size, "1025K"), 2);
    CU_ASSERT_EQUAL(parsed(tq_parse_size, "1048576B"), 1);
    CU_ASSERT_EQUAL(parsed(tq_parse_size, "4Gc"), REFUSED);
}

TEST(what_is_written_reads_back)
{
    struct dice dice = { 4 };
    char text[TQ_NUMBER_TEXT_SIZE];
    for (int i = 0; i < 2000; i++) {
        int64_t value = roll(&dice, -5000, 5000) * (INT64_C(1) << roll(&dice, 0, 45));
        tq_format_integer(text, value);
        CU_ASSERT_EQUAL(parsed(tq_parse_integer, text), value);
        tq_format_milli(text, value);
        CU_ASSERT_EQUAL(parsed(tq_parse_milli, text), value);
        tq_format_size(text, value);
        CU_ASSERT_EQUAL(parsed(tq_parse_size, text), value);
    }
    tq_format_milli(text, -50);
    CU_ASSERT_STRING_EQUAL(text, "-0.05");
}
