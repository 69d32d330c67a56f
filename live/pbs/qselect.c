/* qselect: the ids of the jobs that match. */
#include <stdio.h>
#include <string.h>

#include "core/base/array.h"
#include "core/base/units.h"
#include "live/pbs/commands.h"
#include "live/pbs/job_search.h"
#include "live/pbs/job_view.h"
#include "live/pbs/syntax.h"

enum {
    BELOW = 1,
    EQUAL = 2,
    ABOVE = 4
};

struct selection {
    struct tq_pbs_search search;
    const char *server, *destination;
    const char *account, *name, *holds, *rerunnable; /* NULL for any */
    unsigned relations;                              /* that a priority may have to this one */
    int64_t priority;
};

static int take_priority(struct selection *selection, const char *text, struct tq_error *err)
{
    static const char *const operators[] = {
        [BELOW] = ".lt.",         [EQUAL] = ".eq.",         [ABOVE] = ".gt.",
        [BELOW | EQUAL] = ".le.", [BELOW | ABOVE] = ".ne.", [ABOVE | EQUAL] = ".ge.",
    };
    const char *number = text;
    selection->relations = EQUAL;
    for (unsigned relations = 1; relations < TQ_COUNT_OF(operators); relations++) {
        if (strncmp(text, operators[relations], 4) == 0) {
            selection->relations = relations;
            number = text + 4;
        }
    }
    if (tq_parse_integer(number, strlen(number), &selection->priority))
        return 0;
    return tq_bad_input(err, "\"%.100s\" is not a priority, such as 10 or .gt.10", text);
}

static int take_option(void *self, int letter, const char *argument, struct tq_error *err)
{
    struct selection *selection = self;
    switch (letter) {
    case 'A':
        selection->account = argument;
        return 0;
    case 'N':
        selection->name = argument;
        return 0;
    case 'q':
        selection->destination = argument;
        return 0;
    case 'h':
        selection->holds = argument;
        return tq_pbs_check_letters(argument, "uosn", err);
    case 'p':
        return take_priority(selection, argument, err);
    case 'r':
        selection->rerunnable = argument;
        return tq_pbs_check_letters(argument, "yn", err);
    case 's':
        selection->search.states = argument;
        return tq_pbs_check_letters(argument, "QHWTRSEC", err);
    case 'u':
        return tq_pbs_read_users(argument, &selection->search.users, err);
    case 'e':
        return 0;
    default:
        return tq_bad_input(err, "twinq does not select by this; `qstat -f -1` shows it");
    }
}

static const struct tq_pbs_syntax syntax = {
    .options =
        (const struct argp_option[]){
            { NULL, 'u', "USERS", 0, "Of these owners", 0 },
            { NULL, 's', "STATES", 0, "In one of these states, such as QW", 0 },
            { NULL, 'q', "QUEUE", 0, "In this queue", 0 },
            { NULL, 'N', "NAME", 0, "With this name", 0 },
            { NULL, 'A', "ACCOUNT", 0, "With this account", 0 },
            { NULL, 'h', "HOLDS", 0, "With just these of the holds u, o and s; n for none", 0 },
            { NULL, 'p', "PRIORITY", 0, "Such as 10, or .gt.10 (also eq, ne, ge, lt and le)", 0 },
            { NULL, 'r', "y|n", 0, "That may be rerun, or not", 0 },
            { NULL, 'e', NULL, 0, "In execution queues, as every job is", 0 },
            { NULL, 'a', "TIME", OPTION_HIDDEN, NULL, 0 },
            { NULL, 'c', "INTERVAL", OPTION_HIDDEN, NULL, 0 },
            { NULL, 'l', "RESOURCES", OPTION_HIDDEN, NULL, 0 },
            { 0 },
        },
    .summary = "Print the ids of the jobs that match every option. An array is listed as its "
               "members.",
    .take = take_option,
};

/* A member also goes by the name of its array. */
static bool has_name(const json_t *job, const char *wanted)
{
    const char *name = tq_json_get_text(job, "name", "");
    const char *suffix = json_object_get(job, "index") ? strrchr(name, '-') : NULL;
    return strcmp(name, wanted) == 0 || (suffix && strlen(wanted) == (size_t)(suffix - name) &&
                                         strncmp(name, wanted, strlen(wanted)) == 0);
}

static bool has_holds(const json_t *job, const char *wanted)
{
    struct tq_pbs_text holds = tq_pbs_hold_types(job);
    return !holds.text[strspn(holds.text, wanted)] && !wanted[strspn(wanted, holds.text)];
}

static bool matches(const struct selection *selection, const json_t *job)
{
    int64_t priority = tq_json_get_number(job, "priority", 0);
    unsigned relation = priority < selection->priority   ? BELOW
                        : priority > selection->priority ? ABOVE
                                                         : EQUAL;
    return (selection->relations & relation) &&
           (!selection->name || has_name(job, selection->name)) &&
           (!selection->holds || has_holds(job, selection->holds)) &&
           (!selection->account || tq_json_says(job, "account", selection->account)) &&
           (!selection->rerunnable ||
            strchr(selection->rerunnable, tq_json_get_flag(job, "is_rerunnable") ? 'y' : 'n'));
}

static int print_match(void *self, json_t *job, struct tq_refusal *refusal)
{
    (void)refusal;
    const struct selection *selection = self;
    if (matches(selection, job))
        puts(tq_pbs_job_id(job, selection->server).text);
    return 0;
}

int tq_qselect_command(int argc, char **argv)
{
    struct selection selection = {
        .search = { .wants_members = true, .visit = print_match, .self = &selection },
        .destination = "",
        .relations = BELOW | EQUAL | ABOVE,
    };
    tq_pbs_read_options(&syntax, argc, argv, &selection);
    struct tq_pbs_contact contact;
    struct tq_refusal refusal = { 0 };
    int status = tq_pbs_contact_open(&contact, &refusal) ? tq_pbs_report(&refusal, NULL) : 0;
    selection.server = contact.server;
    if (status == 0 &&
        tq_pbs_search_queue(&contact, &selection.search, selection.destination, &refusal) != 0)
        status = tq_pbs_report(&refusal, selection.destination);
    tq_pbs_contact_close(&contact);
    json_decref(selection.search.users);
    return status;
}
