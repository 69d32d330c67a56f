/* When reservations hold their nodes, found by walking the calendar. */
#include "tests/core/twin_parts.h"

static bool begins_on(const struct tq_reservation *reservation, int64_t unix_day)
{
    const int64_t thursday = 3;
    return reservation->weekdays >> (unix_day % 7 + 7 + thursday) % 7 & 1;
}

/* TQ_NEVER_MS if it does not begin after that time. */
static int64_t begin_ms(const struct twin *twin, const struct tq_reservation *reservation,
                        int64_t after_ms)
{
    int64_t epoch_ms = twin->rules->epoch_ms;
    if (!reservation->weekdays) {
        int64_t once_ms = reservation->start_ms - (reservation->is_dated ? epoch_ms : 0);
        return once_ms > after_ms ? once_ms : TQ_NEVER_MS;
    }
    for (int64_t day = (after_ms + epoch_ms) / TQ_DAY_MS - 3;; day++) {
        int64_t that_day_ms = day * TQ_DAY_MS + reservation->start_ms - epoch_ms;
        if (that_day_ms > after_ms && begins_on(reservation, day))
            return that_day_ms;
    }
}

/* Of the first time that it holds its nodes and has not ended by then. */
static int64_t unended_begin_ms(const struct twin *twin, const struct tq_reservation *reservation,
                                int64_t time_ms)
{
    return begin_ms(twin, reservation, time_ms - reservation->duration_ms);
}

int64_t twin_reservation_end_ms(const struct twin *twin, int64_t after_ms, bool standing)
{
    int64_t end_ms = TQ_NEVER_MS;
    for (size_t i = 0; i < twin->rules->reservation_count; i++) {
        const struct tq_reservation *reservation = &twin->rules->reservations[i];
        if ((reservation->weekdays != 0) == standing)
            end_ms = tq_min(end_ms, unended_begin_ms(twin, reservation, after_ms) +
                                        reservation->duration_ms);
    }
    return end_ms;
}

void twin_apply_reservations(const struct twin *twin, int64_t start_ms, bool standing_only,
                             struct twin_offer *offer)
{
    const struct twin_job *job = offer->job;
    for (int node = 0; node < TWIN_NODES; node++)
        offer->closes_ms[node] = TQ_NEVER_MS;
    for (size_t i = 0; i < twin->rules->reservation_count; i++) {
        const struct tq_reservation *reservation = &twin->rules->reservations[i];
        if (standing_only && !reservation->weekdays)
            continue;
        int64_t from_ms = unended_begin_ms(twin, reservation, start_ms);
        if (tq_audience_has(&reservation->allowed, &job->who)) {
            if (from_ms <= start_ms && !job->request.prefer)
                offer->preferred |= twin->reserved[i];
            continue;
        }
        if (from_ms < start_ms + job->traits.limit_ms)
            offer->open &= ~twin->reserved[i];
        for (int node = 0; node < TWIN_NODES; node++)
            if (twin_has_node(twin->reserved[i], node))
                offer->closes_ms[node] = tq_min(offer->closes_ms[node], from_ms);
    }
}
