/* What the executor does later: it tells ends and notices, and tries again what could not be done.
 */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "live/local/local.h"
#include "live/system.h"

static void tell_notices(struct tq_local *local)
{
    const struct tq_executor_listener *listener = &local->setting.listener;
    for (size_t i = 0; i < local->notices.count; i++) {
        listener->notice(listener->self, local->notices.items[i]);
        free(local->notices.items[i]);
    }
    local->notices.count = 0;
}

static void attend_to(struct tq_local_attempt *attempt)
{
    if (attempt->state == TQ_LOCAL_PENDING)
        tq_local_try_start(attempt);
    else if (attempt->state == TQ_LOCAL_UNWATCHED)
        tq_local_examine(attempt);
    if (attempt->has_unsent_orders)
        tq_local_send_orders(attempt);
    if (attempt->state == TQ_LOCAL_ENDED)
        tq_local_tell(attempt);
}

/* The listener may add and drop attempts. From the end down, that can only bring one up twice. */
static void on_timer(uv_timer_t *timer)
{
    struct tq_local *local = timer->data;
    tell_notices(local);
    for (size_t i = local->attempts.count; i-- > 0;)
        if (i < local->attempts.count)
            attend_to(local->attempts.items[i]);
    tq_cgroup_pool_expire(&local->cgroups, tq_steady_ms() - TQ_SPARE_CGROUP_MS);
    if (local->cgroups.spares.count)
        tq_local_wake_within(local, TQ_SPARE_CGROUP_MS);
}

/* libuv would run a timer that restarts itself with no delay before anything else, for ever. */
void tq_local_wake_within(struct tq_local *local, uint64_t delay_ms)
{
    uv_timer_t *timer = &local->timer;
    if (!uv_is_active((uv_handle_t *)timer) || uv_timer_get_due_in(timer) > delay_ms + 1)
        uv_timer_start(timer, on_timer, delay_ms + 1, 0);
}

void tq_local_notice(struct tq_local *local, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) >= 0 && !TQ_PUSH(local->notices, text))
        free(text);
    va_end(arguments);
    tq_local_wake_within(local, 0);
}
