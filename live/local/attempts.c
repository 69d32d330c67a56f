/* The attempts that the executor knows, their records, and their orders. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/local/local.h"
#include "live/system.h"

struct tq_local_attempt *tq_local_find(const struct tq_local *local, uint64_t id)
{
    size_t place = tq_table_get(&local->places, id);
    return place ? local->attempts.items[place - 1] : NULL;
}

struct tq_local_attempt *tq_local_add(struct tq_local *local, uint64_t id)
{
    struct tq_local_attempt *attempt = tq_local_find(local, id);
    if (attempt)
        tq_local_drop(attempt);
    attempt = calloc(1, sizeof *attempt);
    if (!attempt || !TQ_RESERVE(local->attempts, local->attempts.count + 1) ||
        !tq_table_add(&local->places, id, local->attempts.count + 1)) {
        free(attempt);
        return NULL;
    }
    attempt->local = local;
    attempt->id = id;
    attempt->state = TQ_LOCAL_UNWATCHED;
    attempt->orders.term_at_ms = attempt->orders.kill_at_ms = TQ_NEVER_MS;
    return local->attempts.items[local->attempts.count++] = attempt;
}

void tq_local_drop(struct tq_local_attempt *attempt)
{
    struct tq_local *local = attempt->local;
    size_t place = tq_table_get(&local->places, attempt->id);
    struct tq_local_attempt *last = local->attempts.items[--local->attempts.count];
    tq_table_remove(&local->places, attempt->id, place);
    if (last != attempt) {
        tq_table_remove(&local->places, last->id, local->attempts.count + 1);
        tq_table_add(&local->places, last->id, place); /* in room that was just freed */
        local->attempts.items[place - 1] = last;
    }
    tq_process_watch_destroy(attempt->watch);
    free(attempt->record);
    free(attempt->scratch_note);
    free(attempt);
}

void tq_local_forget(struct tq_local_attempt *attempt)
{
    struct tq_local *local = attempt->local;
    if (attempt->state < TQ_LOCAL_ENDED) {
        attempt->is_unwanted = true;
        tq_local_stop(attempt, 0, -1, false);
        return;
    }
    local->lost_in_reboot_count -= attempt->is_lost_in_reboot;
    tq_local_remove_record(local, attempt->id);
    tq_local_drop(attempt);
    tq_local_settle_boot(local);
}

static const char *record_name(char name[TQ_NUMBER_TEXT_SIZE], uint64_t id)
{
    tq_format_integer(name, (int64_t)id);
    return name;
}

int tq_local_open_record(const struct tq_local *local, uint64_t id, int flags)
{
    char name[TQ_NUMBER_TEXT_SIZE];
    return openat(local->folder, record_name(name, id), flags | O_CLOEXEC, 0600);
}

void tq_local_remove_record(const struct tq_local *local, uint64_t id)
{
    char name[TQ_NUMBER_TEXT_SIZE];
    unlinkat(local->folder, record_name(name, id), 0);
}

bool tq_local_read_record(const struct tq_local_attempt *attempt, struct tq_record_front *front)
{
    int fd = tq_local_open_record(attempt->local, attempt->id, O_RDONLY);
    bool is_read = fd >= 0 && tq_record_read_front(fd, front);
    if (fd >= 0)
        close(fd);
    return is_read;
}

void tq_local_send_orders(struct tq_local_attempt *attempt)
{
    if (attempt->state != TQ_LOCAL_WATCHED && attempt->state != TQ_LOCAL_UNWATCHED)
        return;
    int fd = tq_local_open_record(attempt->local, attempt->id, O_WRONLY);
    attempt->has_unsent_orders = fd < 0 || !tq_record_write_orders(fd, &attempt->orders);
    if (fd >= 0)
        close(fd);
    if (attempt->has_unsent_orders)
        tq_local_wake_within(attempt->local, TQ_LOOK_AGAIN_MS);
    else if (attempt->watch)
        tq_process_watch_signal(attempt->watch, TQ_ORDERS_SIGNAL);
}

void tq_local_stop(struct tq_local_attempt *attempt, int64_t grace_ms, int64_t kill_delay_ms,
                   bool checkpoints)
{
    struct tq_orders *orders = &attempt->orders;
    if (attempt->state == TQ_LOCAL_PENDING) {
        tq_local_end(attempt, TQ_OUTCOME_CANCELLED, NULL);
        return;
    }
    int64_t delay_ms = kill_delay_ms < 0 ? orders->kill_delay_ms : kill_delay_ms;
    int64_t term_at_ms = tq_steady_ms() + tq_min(tq_max(grace_ms, 0), TQ_UNLIMITED_MS);
    orders->term_at_ms = tq_min(orders->term_at_ms, term_at_ms);
    orders->kill_at_ms = tq_min(orders->kill_at_ms, term_at_ms + tq_min(delay_ms, TQ_UNLIMITED_MS));
    orders->checkpoints |= checkpoints;
    tq_local_send_orders(attempt);
}
