/* twinq events: prints what has happened, and what happens next. */
#include <stdlib.h>
#include <string.h>

#include "cli/follower.h"
#include "cli/job_choice.h"
#include "cli/job_text.h"
#include "cli/lists.h"
#include "cli/live_client.h"
#include "config/vocabulary.h"
#include "core/base/units.h"

/* Before it follows all jobs, as `tail -f` does. */
#define RECENT_EVENTS 10

enum {
    OPTION_KIND = 0x300,
    OPTION_AFTER
};

TQ_VOCABULARY(kinds, "submitted", "modified", "held", "released", "finished", "started", "stopping",
              "suspended", "resumed", "ended", "dropped", "node", "reserved", "reloaded", "notice")

struct listing {
    struct tq_job_choices choices;
    bool follows;
    int64_t after; /* -1 if not given */
    json_t *request;
    struct tq_follower follower;
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp sets the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct listing *listing = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &listing->choices;
        return 0;
    case 'f':
        listing->follows = true;
        return 0;
    case OPTION_KIND:
        tq_add_words_from_option(state, listing->request, "kinds", argument, "--kind", kinds);
        return 0;
    case OPTION_AFTER:
        if (!tq_parse_integer(argument, strlen(argument), &listing->after) || listing->after < 0)
            argp_error(state, "--after takes the id of an event, or 0");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp events_argp = {
    .options =
        (const struct argp_option[]){
            { "follow", 'f', NULL, 0, "Go on printing events as they come", 0 },
            { "kind", OPTION_KIND, "KIND,...", 0, "Only those, as in started,finished", 0 },
            { "after", OPTION_AFTER, "ID", 0, "Start after that event; 0 for the first", 0 },
            { 0 },
        },
    .parser = parse_option,
    .args_doc = "[JOB...]",
    .doc = "Print the server's events, or those of some jobs.\vWith --follow and no job it starts "
           "with the last ten. It carries on after a restart of the server, and misses nothing. "
           "With --json each event is an object on a line of its own.",
    .children = (const struct argp_child[]){ { &tq_job_choices_argp, 0, NULL, 0 }, { 0 } },
};

/* "job 17[3] task 2 (ann) on std1*8" */
static struct tq_items show_subject(const json_t *event)
{
    struct tq_items words = { "" };
    tq_items_add(&words, "", "job %lld", (long long)tq_json_get_number(event, "job", 0));
    if (json_object_get(event, "index"))
        tq_items_add(&words, "", "[%lld]", (long long)tq_json_get_number(event, "index", 0));
    if (tq_json_get_number(event, "count", 1) > 1)
        tq_items_add(&words, " ", "and %lld more",
                     (long long)tq_json_get_number(event, "count", 1) - 1);
    if (tq_json_get_number(event, "task", 0) > 0)
        tq_items_add(&words, " ", "task %lld", (long long)tq_json_get_number(event, "task", 0) + 1);
    if (tq_json_get_number(event, "attempt", 0) > 1)
        tq_items_add(&words, " ", "attempt %lld",
                     (long long)tq_json_get_number(event, "attempt", 0));
    tq_items_add(&words, " ", "(%s)", tq_json_get_text(event, "user", ""));
    if (json_object_get(event, "nodes"))
        tq_items_add(&words, " on ", "%s", tq_json_get_text(event, "nodes", ""));
    return words;
}

static void print_event(const json_t *event)
{
    bool is_of_job = json_object_get(event, "job");
    struct tq_items words = { "" };
    tq_items_add(&words, "", "%s",
                 is_of_job ? show_subject(event).text : tq_json_get_text(event, "nodes", ""));
    struct tq_items rest =
        json_object_get(event, "outcome") ? tq_show_ending(event) : tq_show_cause(event);
    if (*rest.text)
        tq_items_add(&words, ": ", "%s", rest.text);
    if (!is_of_job && json_object_get(event, "user"))
        tq_items_add(&words, " ", "(%s)", tq_json_get_text(event, "user", ""));
    printf("%s  %-9s  ", tq_show_local_time(tq_json_get_number(event, "time_ms", TQ_NO_TIME)).text,
           tq_json_get_text(event, "kind", ""));
    tq_print_plainly(words.text, stdout);
}

/* Moves `after` on. */
static int print_page(struct listing *listing, struct tq_refusal *refusal)
{
    tq_json_put_number(listing->request, "after", listing->after);
    json_t *reply = tq_follower_call(&listing->follower, json_incref(listing->request), refusal);
    const json_t *events = json_object_get(reply, "events");
    for (size_t i = 0; i < json_array_size(events); i++) {
        if (listing->choices.json)
            json_dumpf(json_array_get(events, i), stdout, JSON_COMPACT);
        else
            print_event(json_array_get(events, i));
        putchar('\n');
    }
    listing->after = tq_json_get_number(reply, "next", listing->after);
    json_decref(reply);
    return reply ? tq_flush_output(&refusal->error) : -1;
}

static int check_jobs(struct listing *listing, struct tq_refusal *refusal)
{
    json_t *jobs = tq_follower_gather(
        &listing->follower,
        json_pack("{s:s, s:o}", "op", "jobs", "ids", tq_job_choices_ids(&listing->choices)), "jobs",
        refusal);
    int status = jobs ? tq_check_all_known(&listing->choices, jobs, refusal) : -1;
    json_decref(jobs);
    return status;
}

static int list_events(struct listing *listing, struct tq_refusal *refusal)
{
    int64_t latest = tq_follower_latest_event(&listing->follower, refusal);
    bool has_jobs = listing->choices.list.count > 0;
    if (latest < 0 || (has_jobs && check_jobs(listing, refusal) < 0))
        return -1;
    if (listing->after < 0)
        listing->after = listing->follows && !has_jobs ? tq_max(latest - RECENT_EVENTS, 0) : 0;
    listing->after = tq_min(listing->after, latest);
    if (has_jobs)
        json_object_set_new(listing->request, "ids", tq_job_choices_ids(&listing->choices));
    tq_json_put_flag(listing->request, "wait", listing->follows);
    while (listing->follows || listing->after < latest)
        if (print_page(listing, refusal) < 0)
            return -1;
    return 0;
}

int tq_events_command(int argc, char **argv)
{
    struct listing listing = { .after = -1, .request = json_pack("{s:s}", "op", "events") };
    struct tq_refusal refusal = { 0 };
    int status = argp_parse(&events_argp, argc, argv, 0, NULL, &listing) == 0
                     ? list_events(&listing, &refusal)
                     : tq_out_of_memory(&refusal.error);
    tq_client_close(listing.follower.client);
    json_decref(listing.request);
    free(listing.choices.list.items);
    return status < 0 ? tq_report_refusal(&refusal) : TQ_EXIT_SUCCESS;
}
