/* What reading large traces quickly rests on, each against the plain way of doing it. */
#include <stdlib.h>

#include "core/base/table.h"
#include "tests/workloads/traces.h"
#include "workloads/byte_mask.h"
#include "workloads/hash_index.h"
#include "workloads/radix_sort.h"
#include "workloads/sacct_record.h"

static int compare_keyed(const void *left, const void *right)
{
    const struct tq_keyed *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

TEST(the_radix_sort_agrees_with_qsort_whichever_bits_differ)
{
    struct tq_keyed items[100], expected[TQ_COUNT_OF(items)];
    uint64_t draw = 1;
    for (size_t count = 0; count <= TQ_COUNT_OF(items); count++) {
        uint64_t bits = count % 10 ? UINT64_MAX << count % 64 >> count * 7 % 64 : 0;
        for (size_t at = 0; at < count; at++) {
            draw = tq_hash_word(draw, at);
            expected[at] = items[at] = (struct tq_keyed){ (int64_t)((draw & bits) - 5), at };
        }
        qsort(expected, count, sizeof *expected, compare_keyed);
        REQUIRE(tq_radix_sort(items, count));
        REQUIRE(memcmp(items, expected, count * sizeof *items) == 0);
    }
}

TEST(an_index_and_its_copy_give_every_value_of_a_hash)
{
    const uint32_t hashes = 500, values = 3 * hashes;
    struct tq_hash_index index = { 0 }, copy = { 0 };
    for (uint32_t value = 0; value < values; value++) /* some pass the end of the entries */
        REQUIRE(tq_index_add(&index, ~(value % hashes), value + 1));
    REQUIRE(tq_index_copy(&copy, &index));
    free(index.entries);
    for (uint32_t hash = 0; hash <= hashes; hash++) {
        size_t probes = 0;
        uint32_t sum = 0;
        for (uint32_t value; (value = tq_index_next(&copy, ~hash, &probes));)
            sum += value;
        REQUIRE(sum == (hash < hashes ? 3 * (hash + 1 + hashes) : 0));
    }
    free(copy.entries);
}

TEST(a_mask_agrees_with_looking_at_each_byte)
{
    for (size_t length = 1; length < 150; length++) {
        char *text = malloc(length); /* so that reading beyond it is caught */
        REQUIRE(text);
        for (size_t at = 0; at < length; at++)
            text[at] = "|a\xfc"[tq_hash_word(length, at) % 3];
        for (size_t from = 0; from <= length; from++) {
            size_t count = length - from < TQ_MASK_BYTES ? length - from : TQ_MASK_BYTES;
            CU_ASSERT_EQUAL(tq_byte_mask((struct tq_span){ text, length }, from, '|'),
                            tq_plain_mask(text + from, count, '|'));
        }
        free(text);
    }
}

TEST(ten_digits_and_clocks_are_read_as_in_general_with_any_byte_anywhere)
{
    for (size_t at = 0; at < 10; at++)
        for (int byte = 0; byte < 256; byte++) {
            char digits[] = "1798197430", clock[] = "19:07:65";
            digits[at] = clock[3 + at % 5] = (char)byte;
            struct tq_span number = { digits, 10 }, duration = { clock, 8 };
            REQUIRE(tq_sacct_ten_digits(number) == tq_log_count(number));
            REQUIRE(tq_sacct_duration_ms(duration, 1) == tq_log_duration_ms(duration));
        }
}

TEST(the_29th_of_february_is_a_time_only_in_a_leap_year)
{
    int64_t time_ms;
    CU_ASSERT_EQUAL(tq_sacct_time(tq_log_span("2024-02-29T00:00:01"), 0, &time_ms),
                    TQ_SACCT_TIME_READ);
    CU_ASSERT_EQUAL(time_ms, INT64_C(1709164801000));
    CU_ASSERT_EQUAL(tq_sacct_time(tq_log_span("2025-02-29T00:00:01"), 0, &time_ms),
                    TQ_SACCT_TIME_UNREADABLE);
}
