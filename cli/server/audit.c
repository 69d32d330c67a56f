#include <argp.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli/live_client.h"
#include "cli/server/commands.h"
#include "core/base/units.h"
#include "live/audit.h"
#include "live/paths.h"
#include "live/server/journal.h"

enum {
    OPTION_JSON = 256
};

static const struct argp_option options[] = {
    { "json", OPTION_JSON, NULL, 0, "Print the result as JSON", 0 },
    { 0 },
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    if (key == ARGP_KEY_ARG)
        argp_error(state, "it takes no arguments; for a state folder, set TWINQ_STATE=%s",
                   argument);
    if (key != OPTION_JSON)
        return ARGP_ERR_UNKNOWN;
    *(bool *)state->input = true;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .doc = "Replay the server's journal through the core, and exit with 0 only if every decision "
           "comes "
           "out the same.\vIt is for operators. With no server running, it reads the store in the "
           "state "
           "folder, and writes nothing to it.",
};

static int read_from_server(void *self, int64_t after, json_t *page, struct tq_error *err)
{
    struct tq_refusal refusal = { 0 };
    json_t *reply = tq_client_call(
        self, json_pack("{s:s, s:I}", "op", "journal", "after", (json_int_t)after), &refusal);
    if (!reply && refusal.kind == TQ_REFUSED_NOT_ALLOWED)
        return tq_failure(err, "only an operator may audit the server");
    if (!reply)
        return tq_failure(err, "%s", refusal.error.cause);
    return json_object_update_new(page, reply) == 0 ? 0 : tq_out_of_memory(err);
}

static int read_from_store(void *self, int64_t after, json_t *page, struct tq_error *err)
{
    tq_journal_read(self, after, page);
    return tq_store_check(self, err);
}

static json_t *audit_store(struct tq_error *err)
{
    char folder[PATH_MAX] = "";
    char path[PATH_MAX + sizeof "/" TQ_STORE_NAME];
    (void)tq_state_folder(folder, true);
    snprintf(path, sizeof path, "%s/" TQ_STORE_NAME, folder);
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        (void)tq_failure(
            err, "%.300s has no server and no store; set TWINQ_STATE to the server's folder",
            folder);
        return NULL;
    }
    struct tq_store *store = tq_store_open(folder, false, err);
    json_t *report = store ? tq_audit(read_from_store, store, err) : NULL;
    tq_store_close(store);
    return report;
}

static void print_place(const json_t *place)
{
    char date[64] = "";
    struct tm parts;
    time_t seconds = tq_json_get_number(place, "time_ms", 0) / TQ_SECOND_MS;
    if (seconds > 0 && localtime_r(&seconds, &parts))
        strftime(date, sizeof date, " (%F %T)", &parts);
    printf("entry %" PRId64 "%s", tq_json_get_number(place, "entry", 0), date);
}

static void print_count(const json_t *report, const char *plural)
{
    int64_t count = tq_json_get_number(report, plural, 0);
    printf("%" PRId64 " %.*s", count, (int)strlen(plural) - (count == 1), plural);
}

static void print_report(const json_t *report)
{
    const json_t *skipped = json_object_get(report, "skipped");
    for (size_t i = 0; i < json_array_size(skipped); i++) {
        fputs("Skipped the segment from ", stdout);
        print_place(json_array_get(skipped, i));
        fputs(", which twinq ", stdout);
        tq_print_plainly(tq_json_get_text(json_array_get(skipped, i), "version", ""), stdout);
        fputs(" wrote.\n", stdout);
    }
    const json_t *difference = json_object_get(report, "difference");
    if (difference) {
        fputs("The audit fails at ", stdout);
        print_place(difference);
        fputs(": ", stdout);
        tq_print_plainly(tq_json_get_text(difference, "message", ""), stdout);
        fputs(".\n", stdout);
    }
    fputs(difference ? "Before that, " : "The audit passes: ", stdout);
    print_count(report, "events");
    fputs(" and ", stdout);
    print_count(report, "decisions");
    fputs(" in ", stdout);
    print_count(report, "segments");
    fputs(" came out the same.\n", stdout);
}

int tq_run_audit(int argc, char **argv)
{
    bool wants_json = false;
    struct tq_error err;
    struct tq_refusal refusal = { 0 };
    if (argp_parse(&parser, argc, argv, 0, NULL, &wants_json) != 0)
        return TQ_EXIT_FAILURE;
    struct tq_client *client = tq_client_connect(&refusal);
    json_t *report = client ? tq_audit(read_from_server, client, &err) : audit_store(&err);
    tq_client_close(client);
    if (!report)
        return tq_report_error(&err);
    if (wants_json)
        tq_print_json(report);
    else
        print_report(report);
    bool has_passed = tq_json_get_flag(report, "passed");
    json_decref(report);
    return has_passed ? TQ_EXIT_SUCCESS : TQ_EXIT_FAILURE;
}
