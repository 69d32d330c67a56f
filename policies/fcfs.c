/* Starts jobs in priority order, and stops at the first that does not fit. */
#include "core/view.h"
#include "policies/registry.h"

static void pass(void *self, struct tq_view *view)
{
    (void)self;
    while (tq_view_start_first(view)) {
    }
}

const struct tq_backfill tq_fcfs = {
    .name = "fcfs",
    .pass = pass,
};
