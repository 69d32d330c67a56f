/* `reservations`: nodes set aside, once or on some days of each week. */
#include "config/credential_keys.h"
#include "config/node_sets.h"
#include "config/reservation_count.h"
#include "config/time_keys.h"

#define MOST_RESERVATIONS 10000

TQ_VOCABULARY(reservation_keys, "name", "start", "duration", "end", "days", "utc_offset",
              "features", "nodes", "count", TQ_AUDIENCE_KEYS)

static const char *const foreign_names[] = {
    "reservationname", "name",     "starttime", "start", "start_time",  "start",
    "begin",           "start",    "from",      "start", "endtime",     "end",
    "end_time",        "end",      "until",     "end",   "to",          "end",
    "period",          "days",     "repeat",    "days",  "timezone",    "utc_offset",
    "nodecnt",         "count",    "taskcount", "count", "hostlist",    "nodes",
    "nodefeatures",    "features", "userlist",  "users", "accountlist", "accounts",
    "classlist",       "queues",   "qoslist",   "qos",   "partition",   "queues",
    "partitions",      "queues",   NULL
};

static int read_duration(const struct tq_value *map, int64_t most_ms, int64_t *duration_ms,
                         struct tq_error *err)
{
    struct tq_number_key key = { "duration", TQ_NUMBER_DURATION, 1, most_ms };
    return tq_read_number(map, &key, duration_ms, err);
}

static int read_standing(const struct tq_value *map, int64_t offset_ms,
                         struct tq_reservation *reservation, struct tq_error *err)
{
    int64_t end_ms = TQ_NO_TIME;
    reservation->start_ms = -offset_ms;
    if (tq_read_time_of_day(map, "start", offset_ms, &reservation->start_ms, err) != 0 ||
        tq_read_time_of_day(map, "end", offset_ms, &end_ms, err) != 0)
        return -1;
    if (end_ms == TQ_NO_TIME)
        return read_duration(map, TQ_DAYS_A_WEEK * TQ_DAY_MS, &reservation->duration_ms, err);
    /* It ends when the clock next shows that time. */
    reservation->duration_ms = (end_ms - reservation->start_ms) % TQ_DAY_MS;
    if (reservation->duration_ms <= 0)
        reservation->duration_ms += TQ_DAY_MS;
    return 0;
}

static int read_once(const struct tq_value *map, int64_t offset_ms,
                     struct tq_reservation *reservation, struct tq_error *err)
{
    struct tq_moment start = { .time_ms = TQ_NO_TIME };
    struct tq_moment end = start;
    if (tq_read_moment(map, "start", offset_ms, &start, err) != 0 ||
        tq_read_moment(map, "end", offset_ms, &end, err) != 0)
        return -1;
    if (start.time_ms == TQ_NO_TIME)
        return tq_bad_value(err, map, "the reservation \"%.64s\" gives no start",
                            reservation->name);
    if (offset_ms && !start.is_dated)
        return tq_bad_value(err, tq_value_get(map, "utc_offset"),
                            "utc_offset is for dates and days, but start is in seconds");
    reservation->start_ms = start.time_ms;
    reservation->is_dated = start.is_dated;
    if (end.time_ms == TQ_NO_TIME)
        return read_duration(map, TQ_LAST_TIME_MS - start.time_ms, &reservation->duration_ms, err);
    const struct tq_value *where = tq_value_get(map, "end");
    if (end.is_dated != start.is_dated)
        return tq_bad_value(err, where, "start and end must both be dates, or both be seconds");
    reservation->duration_ms = end.time_ms - start.time_ms;
    if (reservation->duration_ms <= 0)
        return tq_bad_value(err, where, "end %.64s is not after start %.64s", where->text,
                            tq_value_get(map, "start")->text);
    return 0;
}

static int read_times(const struct tq_value *map, struct tq_arena *arena,
                      struct tq_reservation *reservation, struct tq_error *err)
{
    int64_t offset_ms = 0;
    if (tq_check_either(map, "duration", "end", err) != 0 ||
        tq_read_utc_offset(map, "utc_offset", &offset_ms, err) != 0 ||
        tq_read_weekdays(map, "days", arena, &reservation->weekdays, err) != 0 ||
        (reservation->weekdays ? read_standing : read_once)(map, offset_ms, reservation, err) != 0)
        return -1;
    if (!reservation->duration_ms)
        return tq_bad_value(err, map, "the reservation \"%.64s\" gives no duration or end",
                            reservation->name);
    return 0;
}

static int read_reservation(struct tq_config *config, const struct tq_value *map,
                            struct tq_names *taken, struct tq_reservation *reservation,
                            struct tq_error *err)
{
    if (tq_check_site_map(map, "a reservation", &tq_reservations_section.keys, err) != 0 ||
        tq_read_unique_name(map, "reservations", taken, &reservation->name, err) != 0)
        return -1;
    if (!reservation->name)
        return tq_bad_value(err, map, "a reservation gives no name");
    if (read_times(map, &config->store->arena, reservation, err) != 0 ||
        tq_read_audience(config->store, map, &reservation->allowed, err) != 0 ||
        tq_read_node_set(config, map, "reservation", reservation->name, &reservation->nodes, err) !=
            0)
        return -1;
    return tq_read_reservation_count(config, map, reservation, err);
}

static int read_reservations(struct tq_config *config, const struct tq_value *list,
                             struct tq_error *err)
{
    if (list->count > MOST_RESERVATIONS)
        return tq_bad_value(err, list->entries[MOST_RESERVATIONS].value,
                            "the site has more than 10,000 reservations");
    struct tq_reservation *reservations =
        tq_arena_alloc(&config->store->arena, list->count * sizeof *reservations);
    if (!reservations)
        return tq_out_of_memory(err);
    config->rules.reservations = reservations;
    config->rules.reservation_count = list->count;
    struct tq_names taken = { 0 };
    int status = 0;
    for (size_t i = 0; status == 0 && i < list->count; i++)
        status = read_reservation(config, list->entries[i].value, &taken, &reservations[i], err);
    tq_names_free(&taken);
    return status;
}

const struct tq_section tq_reservations_section = {
    .name = "reservations",
    .keys = { "in a reservation", reservation_keys, foreign_names, tq_credential_key },
    .is_list = true,
    .read = read_reservations,
};
