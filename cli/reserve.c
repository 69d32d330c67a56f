#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cli/job_text.h"
#include "cli/lists.h"
#include "cli/live_client.h"
#include "config/vocabulary.h"
#include "core/base/units.h"
#include "live/when.h"

#define DATE_SIZE 64

/* Those before OPTION_JSON are keys of a reservation, in the order of `keys`. */
enum {
    OPTION_START = 0x100,
    OPTION_END,
    OPTION_DURATION,
    OPTION_DAYS,
    OPTION_NODES,
    OPTION_FEATURES,
    OPTION_COUNT,
    OPTION_USERS,
    OPTION_ACCOUNTS,
    OPTION_QUEUES,
    OPTION_QOS,
    OPTION_JSON,
};

TQ_VOCABULARY(keys, "start", "end", "duration", "days", "nodes", "features", "count", "users",
              "accounts", "queues", "qos")

enum action {
    LIST,
    MAKE,
    REMOVE,
};

TQ_VOCABULARY(action_names, "list", "make", "remove")

struct order {
    size_t action;
    json_t *request, *reservation;
    bool is_json;
};

static const struct argp_option options[] = {
    { NULL, 0, NULL, 0, "When:", 1 },
    { "start", OPTION_START, "TIME", 0,
      "A date, a time of day, or a duration from now; by default now", 1 },
    { "end", OPTION_END, "TIME", 0, "Likewise", 1 },
    { "duration", OPTION_DURATION, "DURATION", 0, "Instead of an end, such as 4h", 1 },
    { "days", OPTION_DAYS, "DAYS", 0, "Each week: daily, weekdays, mon-thu or mon,fri", 1 },
    { NULL, 0, NULL, 0, "Which nodes, if not all:", 2 },
    { "nodes", OPTION_NODES, "NODES", 0, "Names, such as std[1-4]", 2 },
    { "features", OPTION_FEATURES, "EXPRESSION", 0, "Those with these features", 2 },
    { "count", OPTION_COUNT, "N", 0, "Only so many of them", 2 },
    { NULL, 0, NULL, 0, "For whom; with none of these, for maintenance:", 3 },
    { "users", OPTION_USERS, "NAME,...", 0, "These users' jobs", 3 },
    { "accounts", OPTION_ACCOUNTS, "NAME,...", 0, "Jobs of these accounts", 3 },
    { "queues", OPTION_QUEUES, "NAME,...", 0, "Jobs in these queues", 3 },
    { "qos", OPTION_QOS, "NAME,...", 0, "Jobs with one of these QOS levels", 3 },
    { "json", OPTION_JSON, NULL, 0, "Print JSON", -1 },
    { 0 },
};

static void take_argument(struct argp_state *state, struct order *order, const char *argument)
{
    if (state->arg_num == 0 && tq_find_word(action_names, argument, &order->action))
        return;
    if (state->arg_num == 0 && json_object_size(order->reservation))
        order->action = MAKE;
    if (order->action == LIST || json_object_get(order->request, "name"))
        argp_error(state, "what is \"%s\" for? Write list, make NAME or remove NAME", argument);
    tq_set_from_option(state, order->request, "name", argument);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct order *order = state->input;
    if (key == OPTION_JSON)
        order->is_json = true;
    else if (key == OPTION_DAYS || (key >= OPTION_USERS && key <= OPTION_QOS))
        tq_add_from_option(state, order->reservation, keys((size_t)key - OPTION_START), argument);
    else if (key >= OPTION_START && key < OPTION_USERS)
        tq_set_from_option(state, order->reservation, keys((size_t)key - OPTION_START), argument);
    else if (key == ARGP_KEY_ARG)
        take_argument(state, order, argument);
    else if (key != ARGP_KEY_END)
        return ARGP_ERR_UNKNOWN;
    else if (order->action != MAKE && json_object_size(order->reservation))
        argp_error(state, "those options go with `twinq reserve make NAME`");
    else if (order->action != LIST && !json_object_get(order->request, "name"))
        argp_error(state, "give the reservation's name");
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .args_doc = "[list]\nmake NAME\nremove NAME",
    .doc = "List the server's reservations, or as an operator make or remove one.\v"
           "Times are in your own zone, unless they give one. Making a reservation again replaces "
           "it. It stops no job that already runs.",
};

static int64_t local_offset_ms(int64_t time_ms)
{
    struct tm parts = { 0 };
    localtime_r(&(time_t){ time_ms / TQ_SECOND_MS }, &parts);
    return parts.tm_gmtoff * TQ_SECOND_MS;
}

/* Rewrites an option's time in UTC. `time_ms` comes with the time that it follows. */
static int settle_time(json_t *reservation, const char *option, int64_t now_ms, int64_t *time_ms,
                       struct tq_error *err)
{
    const char *key = option + strlen("--");
    *time_ms = tq_read_when(option, tq_json_get_text(reservation, key, "now"), TQ_FUTURE, now_ms,
                            *time_ms, err);
    if (*time_ms == TQ_NO_TIME)
        return -1;
    char date[DATE_SIZE];
    struct tm parts;
    strftime(date, sizeof date, "%FT%T", gmtime_r(&(time_t){ *time_ms / TQ_SECOND_MS }, &parts));
    json_object_set_new(reservation, key,
                        json_sprintf("%s.%03dZ", date, (int)(*time_ms % TQ_SECOND_MS)));
    return 0;
}

static int settle_times(json_t *reservation, int64_t now_ms, struct tq_error *err)
{
    if (json_object_get(reservation, "days")) {
        int minutes = (int)(local_offset_ms(now_ms) / TQ_MINUTE_MS);
        json_object_set_new(reservation, "utc_offset",
                            json_sprintf("%c%02d:%02d", minutes < 0 ? '-' : '+', abs(minutes) / 60,
                                         abs(minutes) % 60));
        return 0;
    }
    int64_t time_ms = now_ms;
    if (settle_time(reservation, "--start", now_ms, &time_ms, err) != 0)
        return -1;
    return json_object_get(reservation, "end")
               ? settle_time(reservation, "--end", now_ms, &time_ms, err)
               : 0;
}

static int change(const struct order *order, struct tq_client *client, struct tq_refusal *refusal)
{
    json_t *reply = tq_client_call(client, json_pack("{s:s}", "op", "info"), refusal);
    int64_t now_ms = tq_json_get_number(reply, "now_ms", 0);
    json_decref(reply);
    if (!reply ||
        (order->action == MAKE && settle_times(order->reservation, now_ms, &refusal->error) != 0))
        return -1;
    json_object_set(order->request, "reservation",
                    order->action == MAKE ? order->reservation : json_null());
    reply = tq_client_call(client, json_incref(order->request), refusal);
    tq_print_warnings(reply);
    json_decref(reply);
    return reply ? 0 : -1;
}

static void put_audience(struct tq_sheet *sheet, const json_t *reservation)
{
    static const char *const nouns[] = { "", "account ", "queue ", "qos " };
    json_t *all = json_array();
    for (size_t c = 0; c < TQ_COUNT_OF(nouns); c++) {
        const json_t *names = json_object_get(reservation, keys(OPTION_USERS - OPTION_START + c));
        for (size_t i = 0; i < json_array_size(names); i++)
            json_array_append_new(
                all, json_sprintf("%s%s", nouns[c], json_string_value(json_array_get(names, i))));
    }
    if (json_array_size(all))
        tq_sheet_some(sheet, all);
    else
        tq_sheet_text(sheet, "maintenance");
    json_decref(all);
}

static int print_table(const json_t *reservations, struct tq_error *err)
{
    static const char *const columns[] = { "NAME",  "STATE", "START", "END", "DAYS",
                                           "NODES", "FOR",   "FROM",  NULL };
    struct tq_sheet sheet = { 0 };
    for (size_t i = 0; i < json_array_size(reservations); i++) {
        const json_t *reservation = json_array_get(reservations, i);
        tq_sheet_text(&sheet, "%s", tq_json_get_text(reservation, "name", ""));
        tq_sheet_text(&sheet, tq_json_get_flag(reservation, "is_active") ? "active" : "coming");
        tq_sheet_text(&sheet, "%s",
                      tq_show_local_time(tq_json_get_number(reservation, "start_ms", 0)).text);
        tq_sheet_text(&sheet, "%s",
                      tq_show_local_time(tq_json_get_number(reservation, "end_ms", 0)).text);
        if (json_array_size(json_object_get(reservation, "days")) == 7)
            tq_sheet_text(&sheet, "daily");
        else
            tq_sheet_some(&sheet, json_object_get(reservation, "days"));
        if (json_object_get(reservation, "nodes"))
            tq_sheet_some(&sheet, json_object_get(reservation, "nodes"));
        else
            tq_sheet_text(&sheet, "%s", tq_json_get_text(reservation, "features", "all"));
        put_audience(&sheet, reservation);
        tq_sheet_text(&sheet,
                      tq_json_get_flag(reservation, "is_in_site_file") ? "file" : "command");
    }
    return tq_print_sheet(&sheet, columns, err);
}

/* After a change it lists the reservations as they have become. */
static int carry_out(void *self, struct tq_client *client, struct tq_refusal *refusal)
{
    const struct order *order = self;
    if (order->action != LIST && change(order, client, refusal) != 0)
        return -1;
    json_t *site = tq_client_call(client, json_pack("{s:s}", "op", "site"), refusal);
    const json_t *reservations = json_object_get(site, "reservations");
    int status = site ? 0 : -1;
    if (site && order->is_json)
        tq_print_json(reservations);
    else if (json_array_size(reservations))
        status = print_table(reservations, &refusal->error);
    else if (site)
        fputs("There are no reservations.\n", stderr);
    json_decref(site);
    return status;
}

int tq_reserve_command(int argc, char **argv)
{
    struct order order = { .request = json_pack("{s:s}", "op", "reserve"),
                           .reservation = json_object() };
    int status = argp_parse(&parser, argc, argv, 0, NULL, &order) == 0
                     ? tq_live_run(carry_out, &order)
                     : TQ_EXIT_FAILURE;
    json_decref(order.request);
    json_decref(order.reservation);
    return status;
}
