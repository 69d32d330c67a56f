#include "analysis/backlog.h"

#include "tests/support/test.h"

#define STEPS 1000

static bool grows(size_t (*waiting_at)(size_t step))
{
    struct tq_backlog backlog = tq_backlog_over(5000, 5000 + STEPS);
    for (size_t step = 0; step <= STEPS; step++)
        tq_backlog_see(&backlog, 5000 + (int64_t)step, waiting_at(step));
    tq_backlog_see(&backlog, 9000, 0); /* every queue drains once submissions stop */
    return tq_backlog_grows(&backlog);
}

static size_t rising_with_daily_cycles(size_t step)
{
    return step / 4 + step % 50;
}

static size_t ever_higher_bursts(size_t step)
{
    return step % 200 * step;
}

static size_t deep_but_level(size_t step)
{
    return 500 + step % 50;
}

static size_t a_rush_at_the_end(size_t step)
{
    return step > 700 ? step : 0;
}

static size_t rising_from_halfway(size_t step)
{
    return step > 400 ? step - 400 : 0;
}

static size_t a_hump(size_t step)
{
    return step > 400 ? STEPS + 20 - step : 0;
}

static size_t a_few_jobs(size_t step)
{
    return step / 200;
}

TEST(only_a_rising_floor_is_growth)
{
    CU_ASSERT(grows(rising_with_daily_cycles));
    CU_ASSERT(grows(rising_from_halfway));
    CU_ASSERT(!grows(a_hump));
    CU_ASSERT(!grows(ever_higher_bursts));
    CU_ASSERT(!grows(deep_but_level));
    CU_ASSERT(!grows(a_rush_at_the_end));
    CU_ASSERT(!grows(a_few_jobs));
}

TEST(one_batch_is_not_growth)
{
    struct tq_backlog backlog = tq_backlog_over(7, 7);
    tq_backlog_see(&backlog, 7, 100000);
    tq_backlog_see(&backlog, 8, 99999);
    CU_ASSERT(!tq_backlog_grows(&backlog));
}
