#include "core/share_ledger.h"

#include <math.h>

#include "core/base/units.h"

#define ERA_HALF_LIVES 256
/* Less counts as none. Above it, scaling by a power of two is exact in however many steps. */
#define FAINTEST 0x1p-800
#define BEYOND_ANY_EXPONENT 4096

static double halved(double amount, int64_t times)
{
    double scaled = ldexp(amount, (int)-tq_min(times, BEYOND_ANY_EXPONENT));
    return scaled < FAINTEST ? 0 : scaled;
}

static bool decays(const struct tq_share_clock *clock)
{
    return clock->window_count == 0 && clock->settings->half_life_ms > 0;
}

/* What usage at a time counts for, against usage at the start of the era. */
static double growth(const struct tq_share_clock *clock, int64_t time_ms)
{
    int64_t half_life_ms = clock->settings->half_life_ms;
    return halved(exp2((double)(time_ms % half_life_ms) / (double)half_life_ms),
                  clock->era * ERA_HALF_LIVES - time_ms / half_life_ms);
}

static double mean_life_ms(const struct tq_share_clock *clock)
{
    return (double)clock->settings->half_life_ms / M_LN2;
}

static double window_weight(const struct tq_share_clock *clock, int64_t then_ms, int64_t now_ms)
{
    int64_t age = now_ms / clock->settings->window_ms - then_ms / clock->settings->window_ms;
    return age < (int64_t)clock->window_count ? clock->weights[age] : 0;
}

void tq_share_clock_init(struct tq_share_clock *clock, const struct tq_fairshare_settings *settings,
                         enum tq_usage_kind kind)
{
    *clock = (struct tq_share_clock){ .settings = settings, .given_weight = 1 };
    if (kind == TQ_USAGE_IN_WINDOWS)
        clock->window_count = (size_t)settings->window_count;
    for (size_t i = 0; i < clock->window_count; i++)
        clock->weights[i] = i ? clock->weights[i - 1] * (double)settings->millidecay / TQ_MILLI : 1;
}

int64_t tq_share_clock_set(struct tq_share_clock *clock, int64_t time_ms)
{
    clock->start_ms = time_ms - time_ms % clock->settings->period_ms;
    int64_t given_ms = tq_min(clock->origin_ms, clock->start_ms);
    if (!decays(clock)) {
        clock->earlier_level = clock->level;
        clock->level = (double)clock->start_ms;
        if (clock->window_count)
            clock->given_weight = window_weight(clock, given_ms, clock->start_ms);
        return 0;
    }
    int64_t eras = clock->start_ms / clock->settings->half_life_ms / ERA_HALF_LIVES - clock->era;
    clock->era += eras;
    clock->earlier_level = halved(clock->level, eras * ERA_HALF_LIVES);
    clock->level = mean_life_ms(clock) * growth(clock, clock->start_ms);
    clock->given_weight = growth(clock, given_ms);
    return eras;
}

static double left_after(const struct tq_share_clock *clock, int64_t duration_ms)
{
    return exp2(-(double)duration_ms / (double)clock->settings->half_life_ms);
}

double tq_share_clock_left_of_given(const struct tq_share_clock *clock, int64_t now_ms)
{
    if (clock->window_count)
        return window_weight(clock, clock->origin_ms, now_ms);
    return decays(clock) ? left_after(clock, now_ms - clock->origin_ms) : 1;
}

/* The usage up to `until_ms` in the window that is `age` before the one that holds it. */
static double used_in(const struct tq_ledger *ledger, const double *windows, int64_t window_ms,
                      int64_t until_ms, int64_t age)
{
    int64_t window = until_ms / window_ms - age;
    int64_t index = ledger->since_ms / window_ms - window;
    int64_t billed_ms =
        tq_min(until_ms, (window + 1) * window_ms) - tq_max(ledger->since_ms, window * window_ms);
    return (index >= 0 ? windows[index] : 0) + ledger->rate * (double)tq_max(billed_ms, 0);
}

static double sum_of_windows(const struct tq_ledger *ledger, const double *windows,
                             const struct tq_share_clock *clock, int64_t until_ms)
{
    double sum = 0;
    for (size_t age = 0; age < clock->window_count; age++)
        sum += clock->weights[age] *
               used_in(ledger, windows, clock->settings->window_ms, until_ms, (int64_t)age);
    return sum;
}

static void accrue_in_windows(const struct tq_ledger *ledger, double *windows,
                              const struct tq_share_clock *clock, int64_t now_ms)
{
    int64_t window_ms = clock->settings->window_ms;
    if (now_ms - ledger->since_ms <= now_ms % window_ms)
        windows[0] += ledger->rate * (double)(now_ms - ledger->since_ms);
    else
        for (size_t age = clock->window_count; age-- > 0;)
            windows[age] = used_in(ledger, windows, window_ms, now_ms, (int64_t)age);
}

static double used_between(const struct tq_ledger *ledger, int64_t start_ms, int64_t until_ms)
{
    return ledger->recent + ledger->rate * (double)(until_ms - tq_max(ledger->since_ms, start_ms));
}

void tq_ledger_set_rate(struct tq_ledger *ledger, double *windows,
                        const struct tq_share_clock *clock, double rate, int64_t now_ms)
{
    if (clock->window_count)
        accrue_in_windows(ledger, windows, clock, now_ms);
    else
        ledger->recent = used_between(ledger, clock->start_ms, now_ms);
    ledger->rate = rate;
    ledger->since_ms = now_ms;
}

void tq_ledger_rescale(struct tq_ledger *ledger, int64_t eras)
{
    ledger->base = halved(ledger->base, eras * ERA_HALF_LIVES);
    ledger->mark = halved(ledger->mark, eras * ERA_HALF_LIVES);
}

static double usage_at(const struct tq_ledger *ledger, double level)
{
    return ledger->base + ledger->steady_rate * (level - ledger->mark);
}

void tq_ledger_close(struct tq_ledger *ledger, const struct tq_share_clock *clock)
{
    if (clock->window_count)
        return;
    int64_t period_ms = clock->settings->period_ms;
    double used = used_between(ledger, clock->start_ms - period_ms, clock->start_ms);
    ledger->recent = 0;
    /* A job that follows its like must round as one long job does. */
    if (ledger->rate == ledger->steady_rate && used == ledger->rate * (double)period_ms)
        return;
    double mean_growth = (clock->level - clock->earlier_level) / (double)period_ms;
    ledger->base = usage_at(ledger, clock->earlier_level) + used * mean_growth;
    ledger->mark = clock->level;
    ledger->steady_rate = ledger->rate;
}

double tq_ledger_read(const struct tq_ledger *ledger, const double *windows,
                      const struct tq_share_clock *clock)
{
    return clock->window_count ? sum_of_windows(ledger, windows, clock, clock->start_ms)
                               : usage_at(ledger, clock->level);
}

double tq_ledger_read_plainly(const struct tq_ledger *ledger, const double *windows,
                              const struct tq_share_clock *clock, int64_t now_ms)
{
    if (clock->window_count)
        return sum_of_windows(ledger, windows, clock, now_ms);
    double earlier = usage_at(ledger, clock->level);
    if (decays(clock))
        earlier *= left_after(clock, now_ms - clock->start_ms) / growth(clock, clock->start_ms);
    return earlier + used_between(ledger, clock->start_ms, now_ms);
}
