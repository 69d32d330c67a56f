#include "live/vnode/life.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/units.h"
#include "live/system.h"
#include "live/vnode/channel.h"
#include "live/vnode/helper.h"
#include "live/vnode/meeting.h"
#include "live/vnode/setup.h"
#include "live/wire.h"

#define FIRST_LOOK_MS 5
#define SLOWEST_LOOK_MS 200
#define COARSEST_STAMP_MS 2000 /* two notes within so long may leave the same one */
#define FOR_EVER (-1)

struct life {
    struct tq_vnode vnode;
    struct tq_vnode_parts parts;
    int signals;
    int64_t meeting_stamp, rewrite_until_ms; /* for the hosts file */
    bool is_ready, has_begun, has_exited;
    bool is_in_grace, is_stopped, is_abandoned;
    int status;            /* of the command */
    const char *complaint; /* or NULL */
};

/* Until the command has begun, other signals are left pending for it. */
static void listen_for_signals(struct life *life)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    if (life->has_begun)
        sigfillset(&signals);
    life->signals = signalfd(life->signals, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    tq_vnode_insist(life->signals >= 0, "listen for", "signals");
}

static void reap(struct life *life)
{
    for (pid_t pid; (pid = waitpid(-1, NULL, WNOHANG)) > 0;) {
        if (pid == life->parts.container_pid) {
            life->parts.container_pid = 0;
            shutdown(life->parts.agent, SHUT_RD); /* its own helpers may hold the other end */
        }
        tq_gate_note_exit(&life->parts.gate, pid);
    }
}

static void tell_others(const struct tq_vnode *vnode, const char *kind)
{
    if (!vnode->is_loose)
        tq_note_post(vnode, kind, vnode->number, NULL);
}

/* Others may have begun already, and would wait for this one. */
static _Noreturn void leave_unbegun(const struct tq_vnode *vnode)
{
    tell_others(vnode, TQ_NOTE_DONE);
    tell_others(vnode, TQ_NOTE_GONE);
    tq_exit_like(W_EXITCODE(0, SIGTERM));
}

/* Only what the launcher has queued is for the job. */
static void take_signal(struct life *life, const struct signalfd_siginfo *signal)
{
    int number = (int)signal->ssi_signo;
    bool is_queued = signal->ssi_code == SI_QUEUE;
    if (number == SIGTERM && !life->has_begun)
        leave_unbegun(&life->vnode);
    if (is_queued) {
        life->is_in_grace |= signal->ssi_int == TQ_SIGNAL_BEGINS_GRACE;
        life->is_abandoned |= signal->ssi_int == TQ_SIGNAL_ABANDONS;
        life->is_stopped |= signal->ssi_int == TQ_SIGNAL_STOPS || life->is_abandoned;
    }
    if (life->has_begun && (is_queued || number == SIGTERM))
        tq_letter_tell(life->parts.agent, TQ_LETTER_SIGNAL, number);
}

static void hear_agent(struct life *life)
{
    struct tq_letter letter;
    if (!tq_letter_receive(life->parts.agent, &letter)) {
        close(life->parts.agent);
        life->parts.agent = -1;
    } else if (letter.kind == TQ_LETTER_READY) {
        life->is_ready = true;
    } else if (letter.kind == TQ_LETTER_NOT_RUN) {
        life->complaint =
            tq_vnode_text("cannot run its command with %s/bin/sh: %s",
                          life->vnode.image ? "the image's " : "", strerror(letter.value));
    } else {
        life->has_exited = true;
        life->status = letter.value;
    }
}

/* Waits so long for something to happen, and sees to it. */
static void attend(struct life *life, int64_t wait_ms)
{
    struct tq_gate *gate = &life->parts.gate;
    bool answers = life->vnode.is_host && life->has_begun && tq_gate_has_room(gate);
    struct pollfd files[] = { { life->parts.agent, POLLIN, 0 },
                              { answers ? gate->listener : -1, POLLIN, 0 },
                              { life->signals, POLLIN, 0 } };
    poll(files, TQ_COUNT_OF(files), (int)tq_min(wait_ms, INT_MAX));
    if (files[0].revents)
        hear_agent(life);
    if (files[1].revents)
        tq_gate_answer(gate, &life->vnode);
    for (struct signalfd_siginfo signal; read(life->signals, &signal, sizeof signal) > 0;)
        take_signal(life, &signal);
    reap(life);
}

static bool has_agent(const struct life *life)
{
    return life->parts.agent >= 0;
}

/* Until every vnode has posted such a note. With `needs_agent`, no longer than this one lives. */
static void await_notes(struct life *life, const char *kind, bool needs_agent)
{
    const struct tq_vnode *vnode = &life->vnode;
    int64_t wait_ms = FIRST_LOOK_MS;
    for (uint32_t number = 0; !vnode->is_loose && number < vnode->count; number++) {
        while (!tq_note_is_there(vnode->meeting, kind, number)) {
            if (life->is_abandoned || (needs_agent && !has_agent(life)))
                return;
            attend(life, wait_ms);
            wait_ms = tq_min(wait_ms + wait_ms / 4, SLOWEST_LOOK_MS);
        }
    }
}

/* Only on one machine are they known in advance. */
static void follow_addresses(struct life *life)
{
    const struct tq_vnode *vnode = &life->vnode;
    int64_t stamp = vnode->is_host && vnode->address ? tq_meeting_stamp(vnode) : 0;
    if (stamp != life->meeting_stamp)
        life->rewrite_until_ms = tq_steady_ms() + COARSEST_STAMP_MS;
    if (tq_steady_ms() < life->rewrite_until_ms)
        tq_write_hosts(vnode);
    life->meeting_stamp = stamp;
}

static void await_command(struct life *life)
{
    bool expects_others = life->vnode.is_loose && life->vnode.address;
    while (!life->has_exited && has_agent(life)) {
        attend(life, expects_others ? SLOWEST_LOOK_MS : FOR_EVER);
        if (expects_others)
            follow_addresses(life);
    }
}

static void get_ready(struct life *life)
{
    const struct tq_vnode *vnode = &life->vnode;
    tq_vnode_set_up(vnode, &life->parts);
    while (!life->is_ready && (has_agent(life) || life->parts.container_pid))
        attend(life, FOR_EVER);
    if (!life->is_ready)
        tq_vnode_give_up("cannot set up %s: %s",
                         vnode->image ? tq_vnode_text("the image %s", vnode->image) : "its vnode",
                         tq_helper_last_words(vnode, life->parts.container));
    tq_note_post(vnode, TQ_NOTE_READY, vnode->number,
                 vnode->is_host ? &life->parts.gate.card : NULL);
    await_notes(life, TQ_NOTE_READY, true);
    follow_addresses(life);
}

/* The launcher is to hear of the first failure only. */
static void run_command(struct life *life)
{
    static const char *const no_variables[] = { NULL };
    const struct tq_vnode *vnode = &life->vnode;
    life->has_begun = true;
    life->has_exited = !*vnode->command;
    if (!life->has_exited)
        tq_vnode_insist(tq_letter_ask_to_run(life->parts.agent, TQ_LETTER_COMMAND, vnode->command,
                                             no_variables),
                        "start", "its command");
    listen_for_signals(life);
    await_command(life);
    if (vnode->is_loose) {
        tq_card_withdraw(vnode);
        return;
    }
    if (life->status && tq_note_is_there(vnode->meeting, TQ_NOTE_FAILED, 0))
        life->status = 0;
    else if (life->status)
        tq_note_post(vnode, TQ_NOTE_FAILED, 0, NULL);
    tell_others(vnode, TQ_NOTE_DONE);
    await_notes(life, TQ_NOTE_DONE, true);
}

/* In a grace or a stop, the launcher sends TERM and KILL in its own time. */
static void end_leftovers(struct life *life)
{
    int64_t kill_at_ms = TQ_NEVER_MS;
    if (!life->is_in_grace && !life->is_stopped) {
        tq_letter_tell(life->parts.agent, TQ_LETTER_SIGNAL, SIGTERM);
        tq_letter_tell(life->parts.agent, TQ_LETTER_SIGNAL, SIGCONT);
        kill_at_ms = tq_steady_ms() + tq_json_get_number(life->vnode.plan, "kill_delay_ms", 0);
    }
    tq_letter_tell(life->parts.agent, TQ_LETTER_FINISH, 0);
    while (has_agent(life) && tq_steady_ms() < kill_at_ms)
        attend(life, tq_max(kill_at_ms - tq_steady_ms(), 0));
    shutdown(life->parts.agent, SHUT_WR);
    while (life->parts.container_pid)
        attend(life, FOR_EVER);
}

void tq_vnode_live(const char *command)
{
    static struct life life = { .signals = -1 };
    const struct tq_vnode *vnode = &life.vnode;
    fcntl(TQ_VNODE_COMPLAINTS_FD, F_SETFD, FD_CLOEXEC);
    tq_vnode_open(&life.vnode, command);
    listen_for_signals(&life);
    get_ready(&life);
    run_command(&life);
    bool is_lost = !has_agent(&life);
    if (is_lost)
        life.complaint = tq_vnode_text("vnode %" PRIu32 " was killed", vnode->number);
    end_leftovers(&life);
    const char *loss = tq_buckets_finish(life.parts.buckets);
    if (loss)
        life.complaint = loss;
    tell_others(vnode, TQ_NOTE_GONE);
    /* A failure ends the others, who may still be uploading. */
    if ((life.status || life.complaint) && !is_lost)
        await_notes(&life, TQ_NOTE_GONE, false);
    if (life.complaint)
        tq_vnode_give_up("%s", life.complaint);
    tq_exit_like(life.status);
}
