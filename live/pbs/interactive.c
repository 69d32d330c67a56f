#include "live/pbs/interactive.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "live/paths.h"
#include "live/pbs/bridge.h"
#include "live/pbs/commands.h"
#include "live/pbs/relay.h"
#include "live/pbs/submitter.h"
#include "live/pbs/terminal_link.h"
#include "live/pbs/translate.h"

/* After these, "completed" is said even if the server has not yet seen the end. */
#define MAX_LAST_LOOKS 15

struct tq_pbs_terminal {
    int listener, signals; /* the first is -1 where it needs a bridge */
    char name[TQ_PBS_LINK_NAME_SIZE];
    bool has_command;
    int64_t id;
    const char *label;
};

struct tq_pbs_terminal *tq_pbs_terminal_open(struct tq_pbs_draft *draft, const char *command)
{
    char program[PATH_MAX], name[TQ_PBS_LINK_NAME_SIZE];
    if (!command && !(isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))) {
        (void)tq_pbs_fault(draft, "interactive", "standard input and output must be a terminal");
        return NULL;
    }
    bool is_bridged = tq_pbs_needs_bridge();
    int listener = -1;
    if (!tq_program_path(program, "twinq-pbs") || tq_pbs_link_make_name(name) != 0 ||
        (!is_bridged && (listener = tq_pbs_link_listen(name)) < 0)) {
        (void)tq_failure(&draft->refusal.error, "cannot prepare a terminal: %s", strerror(errno));
        return NULL;
    }
    const char *deed = is_bridged ? TQ_PBS_BRIDGED_TERMINAL_COMMAND : TQ_PBS_TERMINAL_COMMAND;
    char *words[] = { program, (char *)deed, name, (char *)(command ? command : ""), NULL };
    tq_pbs_put(draft->attributes, "executable", tq_pbs_quote_words(draft, words));
    struct tq_pbs_terminal *terminal = tq_pbs_needed(malloc(sizeof *terminal));
    *terminal = (struct tq_pbs_terminal){ listener, -1, .has_command = command != NULL };
    memcpy(terminal->name, name, sizeof name);
    return terminal;
}

void tq_pbs_terminal_close(struct tq_pbs_terminal *terminal)
{
    if (!terminal)
        return;
    if (terminal->listener >= 0)
        close(terminal->listener);
    if (terminal->signals >= 0)
        close(terminal->signals);
    free(terminal);
}

static int abandon(const struct tq_pbs_terminal *terminal)
{
    struct tq_refusal refusal = { 0 };
    json_t *reply = tq_pbs_call_once(
        json_pack("{s:s, s:I}", "op", "cancel", "id", (json_int_t)terminal->id), &refusal);
    if (reply || refusal.kind == TQ_REFUSED_WRONG_STATE)
        tq_pbs_say("job %s deleted", terminal->label);
    else
        tq_pbs_report(&refusal, terminal->label);
    json_decref(reply);
    return -1;
}

/* A further Ctrl-C, or the end of the input, is a yes. */
static bool wants_to_leave(const struct tq_pbs_terminal *terminal)
{
    struct pollfd files[] = { { STDIN_FILENO, POLLIN, 0 }, { terminal->signals, POLLIN, 0 } };
    char answer[256];
    if (!isatty(STDIN_FILENO))
        return true;
    fputs("\nDo you wish to terminate the job and exit (y|[n])? ", stderr);
    while (poll(files, 2, -1) < 0 || files[1].revents)
        if (files[1].revents && tq_pbs_take_signal(terminal->signals) != SIGWINCH)
            return true;
    return read(STDIN_FILENO, answer, sizeof answer) <= 0 || (answer[0] | ' ') == 'y';
}

static bool has_ended_unseen(const struct tq_pbs_terminal *terminal)
{
    bool is_gone;
    json_t *job = tq_pbs_finished_job(terminal->id, &is_gone);
    if (!job && !is_gone)
        return false;
    tq_pbs_say(
        "job %s ended before its session began: %s", terminal->label,
        tq_json_get_text(job, "message", tq_json_get_text(job, "outcome", "it was deleted")));
    json_decref(job);
    return true;
}

/* Returns the link to the job, or -1 having said why there is none. Where it needs a bridge, it
 * returns 0 with a new `attempt`. */
static int await_start(const struct tq_pbs_terminal *terminal, json_t **attempt)
{
    for (int wait_ms = 0;;) {
        struct pollfd files[] = { { terminal->listener, POLLIN, 0 },
                                  { terminal->signals, POLLIN, 0 } };
        wait_ms = tq_pbs_next_wait_ms(wait_ms);
        if (poll(files, 2, wait_ms) == 0 && has_ended_unseen(terminal))
            return -1;
        int signal = tq_pbs_take_signal(terminal->signals);
        if (signal == SIGINT ? wants_to_leave(terminal) : signal != 0 && signal != SIGWINCH)
            return abandon(terminal);
        if (terminal->listener < 0 && (*attempt = tq_pbs_begun_attempt(terminal->id)))
            return 0;
        int link = terminal->listener < 0 ? -1 : tq_pbs_link_accept(terminal->listener);
        if (link >= 0)
            return link;
    }
}

/* So that a qstat that follows at once agrees. */
static void await_end(const struct tq_pbs_terminal *terminal)
{
    bool is_gone = false;
    json_t *job = NULL;
    for (int looks = 0, wait_ms = 0; looks < MAX_LAST_LOOKS && !job && !is_gone; looks++) {
        wait_ms = tq_pbs_next_wait_ms(wait_ms);
        if (poll(&(struct pollfd){ terminal->signals, POLLIN, 0 }, 1, wait_ms) != 0)
            break;
        job = tq_pbs_finished_job(terminal->id, &is_gone);
    }
    const char *message = tq_json_get_text(job, "message", NULL);
    if (message)
        tq_pbs_say("job %s: %s", terminal->label, message);
    json_decref(job);
}

/* With a command, standard output is that command's alone. */
static void announce(const struct tq_pbs_terminal *terminal, const char *before, const char *after)
{
    FILE *out = terminal->has_command && !isatty(STDOUT_FILENO) ? stderr : stdout;
    fprintf(out, "%s%s%s\n", before, terminal->label, after);
    fflush(out);
}

static int run_session(const struct tq_pbs_terminal *terminal, int link)
{
    int master = tq_pbs_lend_terminal(link);
    if (master < 0)
        tq_pbs_say("cannot give job %s a terminal: %s", terminal->label, strerror(errno));
    else
        announce(terminal, "qsub: job ", " ready\n");
    int status = master < 0 ? -1 : tq_pbs_relay_session(master, link, terminal->signals);
    close(link);
    return status;
}

static int run_bridged_session(const struct tq_pbs_terminal *terminal, json_t *attempt)
{
    announce(terminal, "qsub: job ", " ready\n");
    int status = tq_pbs_cross_bridge(attempt, terminal->name, terminal->signals);
    json_decref(attempt);
    return status < 0 && !has_ended_unseen(terminal) ? abandon(terminal) : status;
}

int tq_pbs_terminal_attend(struct tq_pbs_terminal *terminal, int64_t id, const char *label)
{
    terminal->id = id;
    terminal->label = label;
    terminal->signals = tq_pbs_watch_signals();
    announce(terminal, "qsub: waiting for job ", " to start");
    json_t *attempt = NULL;
    int link = await_start(terminal, &attempt);
    if (link < 0)
        return TQ_PBS_EXIT_FAILURE;
    int status = attempt ? run_bridged_session(terminal, attempt) : run_session(terminal, link);
    if (status < 0)
        return TQ_PBS_EXIT_FAILURE;
    await_end(terminal);
    announce(terminal, "\nqsub: job ", " completed");
    return terminal->has_command ? status : 0;
}
