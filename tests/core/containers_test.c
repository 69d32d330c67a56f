#include "core/base/heap.h"
#include "core/base/table.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

#define VALUES 500

static bool holds(const struct tq_table *table, uint64_t key, size_t value)
{
    size_t probes = 0;
    for (size_t found; (found = tq_table_next(table, key, &probes));)
        if (found == value)
            return true;
    return false;
}

TEST(a_table_holds_what_was_added_and_not_removed)
{
    struct tq_table table = { 0 };
    bool is_in[VALUES + 1] = { false };
    struct dice dice = { 2 };
    for (int step = 0; step < 20000; step++) {
        size_t value = (size_t)roll(&dice, 1, VALUES);
        uint64_t key = value / 3;
        REQUIRE(holds(&table, key, value) == is_in[value]);
        if (is_in[value])
            tq_table_remove(&table, key, value);
        else
            REQUIRE(tq_table_add(&table, key, value));
        is_in[value] = !is_in[value];
    }
    tq_table_free(&table);
}

TEST(a_heap_gives_the_least_first)
{
    struct tq_heap heap = { 0 };
    int64_t key_of[VALUES];
    bool is_in[VALUES] = { false };
    struct dice dice = { 3 };
    for (int step = 0; step < 5000; step++) {
        size_t value = (size_t)roll(&dice, 0, VALUES - 1);
        if (is_in[value]) {
            for (size_t other = VALUES; other-- > 0;)
                if (is_in[other] && (key_of[other] < key_of[value] ||
                                     (key_of[other] == key_of[value] && other < value)))
                    value = other;
            REQUIRE(tq_heap_pop(&heap) == value);
        } else {
            key_of[value] = roll(&dice, -30, 30);
            REQUIRE(tq_heap_push(&heap, (struct tq_key){ key_of[value], (int64_t)value }, value));
        }
        is_in[value] = !is_in[value];
    }
    free(heap.items);
}
