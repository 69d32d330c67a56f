#include "live/batch/orders.h"

#include "core/base/array.h"
#include "core/base/units.h"
#include "live/system.h"

/* A relay cannot catch these, or gets them for other causes. */
static const int disguised[] = { SIGKILL, SIGSTOP, SIGTSTP, SIGCONT, SIGTERM, SIGCHLD, SIGPIPE };

_Static_assert(TQ_FIRST_ORDER + TQ_COUNT_OF(disguised) == TQ_BATCH_CHECKPOINT,
               "each has a number of its own");

int tq_batch_signal_for(int signal)
{
    for (int i = 0; i < (int)TQ_COUNT_OF(disguised); i++)
        if (disguised[i] == signal)
            return TQ_FIRST_ORDER + i;
    bool is_of_libc = signal > SIGSYS && signal < SIGRTMIN;
    return signal < TQ_FIRST_ORDER && !is_of_libc ? signal : 0;
}

bool tq_order_stops(int order)
{
    return order >= TQ_BATCH_CHECKPOINT && order <= TQ_BATCH_KILL;
}

static void stop(struct tq_orders *orders, int64_t kill_delay_ms)
{
    int64_t now_ms = tq_steady_ms();
    orders->term_at_ms = tq_min(orders->term_at_ms, now_ms);
    orders->kill_at_ms = tq_min(orders->kill_at_ms, now_ms + kill_delay_ms);
}

static void add_signal(struct tq_orders *orders, int signal)
{
    orders->signals[orders->signal_count++ % TQ_MOST_PENDING_SIGNALS] = (uint8_t)signal;
}

void tq_order_apply(int order, struct tq_orders *orders, int64_t ran_ms)
{
    switch (order) {
    case TQ_BATCH_CHECKPOINT:
        orders->checkpoints = true;
        orders->term_at_ms = tq_min(orders->term_at_ms, tq_steady_ms() + TQ_UNLIMITED_MS);
        break;
    case TQ_ORDER_ABANDON:
        add_signal(orders, TQ_FAILED_ELSEWHERE);
        stop(orders, orders->kill_delay_ms);
        break;
    case TQ_BATCH_STOP:
        stop(orders, orders->kill_delay_ms);
        break;
    case TQ_BATCH_TERM:
        stop(orders, TQ_UNLIMITED_MS);
        break;
    case TQ_BATCH_KILL:
        stop(orders, 0);
        break;
    case TQ_BATCH_FORGET_LIMIT:
        orders->allowed_ms = TQ_NEVER_MS;
        break;
    case TQ_BATCH_TIME_IS_UP:
        orders->allowed_ms = tq_min(orders->allowed_ms, ran_ms - ran_ms % TQ_SECOND_MS);
        break;
    default:
        add_signal(orders, order < TQ_FIRST_ORDER ? order : disguised[order - TQ_FIRST_ORDER]);
    }
}
