#include "workloads/date.h"

#include "tests/support/test.h"

static int64_t date_ms(const char *text, enum tq_date_order order)
{
    struct tq_date date;
    bool is_date = tq_parse_date((struct tq_span){ text, strlen(text) }, &date);
    return is_date ? tq_date_in_order(date, order) : TQ_NO_TIME;
}

TEST(one_instant_in_many_spellings)
{
    static const char *const spellings[] = {
        "2024-02-29T15:05:00Z",
        "2024-02-29 15:05",
        "2024-02-29T16:05:00+01:00",
        "2024-02-29 09:35:00.000 -0530",
        "2024-03-01T00:05:00+09",
        "2024/2/29 15:05:00 UTC",
        "29.02.2024 15:05",
        "29.02.24, 15:05",
        "29/02/2024 15:05",
        "2/29/24 3:05 PM",
        "02-29-2024 03:05:00pm",
        "29-Feb-24 15:05",
        "29 February 2024 15:05",
        "Feb 29, 2024, 3:05 PM",
        "Thursday, February 29, 2024 3:05:00 PM",
        "Thu, 29 Feb 2024 15:05:00 GMT",
    };
    for (size_t at = 0; at < TQ_COUNT_OF(spellings); at++)
        CU_ASSERT_EQUAL(date_ms(spellings[at], TQ_DATE_ORDER_UNKNOWN), INT64_C(1709219100000));
}

TEST(the_edges_of_a_day_and_of_the_calendar)
{
    CU_ASSERT_EQUAL(date_ms("1970-01-02", TQ_DAY_FIRST), TQ_DAY_MS);
    CU_ASSERT_EQUAL(date_ms("1970-01-01 12:00:01.25 AM", TQ_DAY_FIRST), 1250);
    CU_ASSERT_EQUAL(date_ms("1970-01-01 12:00 PM", TQ_DAY_FIRST), 12 * TQ_HOUR_MS);
    CU_ASSERT_EQUAL(date_ms("9999-12-31 23:59:59.999", TQ_DAY_FIRST), TQ_LAST_TIME_MS);
}

TEST(day_and_month_need_an_order_only_where_they_could_swap)
{
    CU_ASSERT_EQUAL(date_ms("01/02/1970", TQ_DATE_ORDER_UNKNOWN), TQ_NO_TIME);
    CU_ASSERT_EQUAL(date_ms("01/02/1970", TQ_DAY_FIRST), 31 * TQ_DAY_MS);
    CU_ASSERT_EQUAL(date_ms("01/02/1970", TQ_MONTH_FIRST), TQ_DAY_MS);
    CU_ASSERT_EQUAL(date_ms("02/02/1970", TQ_DATE_ORDER_UNKNOWN), 32 * TQ_DAY_MS);
    CU_ASSERT_EQUAL(date_ms("13/01/1970", TQ_MONTH_FIRST), TQ_NO_TIME);
}

TEST(what_is_not_a_date)
{
    static const char *const texts[] = { "",
                                         "2023-02-29",
                                         "2024-13-01",
                                         "2024-01-01 25:00",
                                         "2024-01-01 10:00:61",
                                         "2024-01-01 13:00 PM",
                                         "2024-01-01 10:00 CET",
                                         "2024-01-01x",
                                         "12024-01-01" };
    for (size_t at = 0; at < TQ_COUNT_OF(texts); at++)
        CU_ASSERT_EQUAL(date_ms(texts[at], TQ_DAY_FIRST), TQ_NO_TIME);
}
